"""The frame of the app: the steps along the top, one pane, and the keys along the bottom."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Static

from ..widgets.dialogs import Choose
from ..widgets.foot import Foot
from ..widgets.menu import Choice
from ..widgets.pane import InApp, plain
from ..widgets.tabs import TAB_KEYS, Deck


class MorePane(Deck):
    BINDINGS = TAB_KEYS
    PANES: ClassVar = {
        "models": ("Models", "model", "ModelPane"),
        "study": ("Imbalance study", "study", "StudyPane"),
        "sources": ("News sources", "sources", "SourcesPane"),
    }

    def compose(self) -> ComposeResult:
        yield self.tabs


class Steps(Deck):
    DEFAULT_CSS = """
    Steps > Horizontal { height: 1; }
    Steps #saved { width: auto; padding-right: 1; }
    """
    PANES: ClassVar = {
        "data": ("Data", "data", "DataPane"),
        "columns": ("Columns", "columns", "ColumnsPane"),
        "results": ("Results", "results", "ResultsPane"),
        "checklists": ("Checklists", "checklists", "ChecklistsPane"),
        "more": ("More", "main", "MorePane"),
        "history": ("History", "history", "HistoryPane"),
    }

    def compose(self) -> ComposeResult:
        self.tabs.current_style = "bold reverse"
        with Horizontal():
            yield self.tabs
            yield Static(id="saved")

    def titles(self) -> dict[str, str]:
        titles, session = super().titles(), self.session
        titles["data"] += " ✓" * bool(session.table or session.measured)
        titles["columns"] += " ✓" * (session.measured and not session.stale)
        if session.audit.answers:
            titles["checklists"] += " {}/{}".format(*session.answered())
        return titles

    def draw(self) -> None:
        super().draw()
        self.query_one("#saved", Static).update(self._saved())

    def _saved(self) -> Text:
        session = self.session
        if session.failure:
            return plain("NOT SAVED", "bold reverse red")
        if session.demo:
            return plain("synthetic demo", "dim")
        name = plain(session.path.name, "dim")
        name.truncate(max(8, self.app.size.width - 72), overflow="ellipsis")
        return name.append(" saved") if session.saved else Text()


class Commands(Choose):
    def on_mount(self) -> None:
        self.menu.action_filter()


class MainScreen(InApp, Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "export", "export"),
        Binding("tab", "step(1)", "next"),
        Binding("shift+tab", "step(-1)", show=False),
        Binding("escape", "back", show=False),
        Binding("question_mark", "app.keys", show=False),
        Binding("ctrl+s", "app.save_elsewhere", show=False),
        *(Binding(str(n), f"app.go('{name}')", show=False) for n, name in enumerate(Steps.PANES, 1)),
        Binding("ctrl+p", "commands", "commands", show=False, tooltip="Search all commands"),
        Binding("f1", "app.keys", "all keys", show=False, tooltip="List every key"),
        Binding("ctrl+q", "app.quit", "quit", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.steps = Steps()

    def compose(self) -> ComposeResult:
        yield self.steps
        yield Foot()

    def on_mount(self) -> None:
        self.app.call_later(self.shell.begin)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "export" or bool(self.steps.exported().measurements)

    async def action_step(self, step: int) -> None:
        """Through the widgets of this pane, and then on to the next step."""
        chain = self.focus_chain
        position = chain.index(self.focused) + step if self.focused in chain else -1
        if 0 <= position < len(chain):
            self.set_focus(chain[position])
        else:
            await self.steps.action_turn(step)

    async def action_back(self) -> None:
        if self.steps.current in ("columns", "results"):
            await self.steps.action_turn(-1)

    def action_export(self) -> None:
        from .export import ExportScreen

        self.app.push_screen(ExportScreen(self.steps.exported()))

    def action_command(self) -> None:
        from .saving import ShowCommand

        self.app.push_screen(
            ShowCommand(self.session.audit.settings if self.session.measured else self.session.settings)
        )

    def action_commands(self) -> None:
        choices = [Choice(command, title, detail) for title, detail, command in self._commands()]
        self.shell.ask(Commands("Commands", choices), self.app.call_later)

    def _commands(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        shell, session = self.shell, self.session
        pane = self.steps.panes[self.steps.current]
        for node, binding, _, _ in self.active_bindings.values():
            if binding.tooltip and pane in node.ancestors_with_self:
                yield binding.tooltip, f"Key {binding.key}", partial(self.app.run_action, binding.action, node)
        for number, (name, (title, _, _)) in enumerate(Steps.PANES.items(), 1):
            yield f"Go to {title}", f"Key {number}", partial(shell.go, name)
        for name, (title, _, _) in MorePane.PANES.items():
            yield f"Go to {title}", "Under More", partial(shell.go, "more", name)
        yield "Open other data", "A file, a folder, a database or Spark", partial(shell.go, "data", "pick")
        yield "Save to another history file", "Key ctrl+s", shell.action_save_elsewhere
        if session.settings.data:
            yield "Run the audit", "With the settings under Columns", shell.run_audit
        if session.audit.measurements:
            yield "Export", "A report, or the figures", self.action_export
            yield (
                "New audit",
                "The same settings, with answers carried over",
                partial(shell.repeat, session.audit),
            )
        if session.measured:
            from .results import filled_sections

            for name, title in filled_sections(session.audit).items():
                yield f"Results: {title}", "", partial(shell.go, "results", name)
        yield "List every key", "Key f1", shell.action_keys
        yield "Quit", "Key ctrl+q", shell.action_quit
