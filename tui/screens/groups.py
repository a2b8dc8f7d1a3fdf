"""One protected attribute's groups: bands, joins and the reference."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from audit_core.result import MISSING
from audit_core.settings import Settings, editing
from audit_core.text import counted, listed

from ..widgets.dialogs import Ask, Dialog, ticked_label
from ..widgets.menu import Choice, Menu
from ..widgets.pane import plain
from .outcome import ValueMenu


class GroupsDialog(Dialog):
    DEFAULT_CLASSES = "tall"
    DEFAULT_CSS = "GroupsDialog #lead { padding: 0 2 1 2; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "bands", "bands"),
        Binding("space", "tick", "tick"),
        Binding("g", "join", "join"),
        Binding("u", "undo", "undo join"),
        Binding("r", "reference", "reference"),
    ]

    def __init__(self, column: str) -> None:
        super().__init__(f"The groups of {column}")
        self.column, self.menu = column, ValueMenu()
        self.groups: list[tuple[str, int]] = []
        self.edges: tuple[float, ...] = ()
        self.ticked: list[str] = []

    def body(self) -> ComposeResult:
        yield Static(id="lead")
        yield self.menu

    def on_mount(self) -> None:
        self._try(self.session.settings)

    def _try(self, settings: Settings) -> None:
        """Settings are kept only once the groups could be made with them."""
        column_values = self.session.column_values
        typed = editing.protected_by_column(settings, self.session.columns)[self.column]

        def done(found: tuple[list[tuple[str, int]], tuple[float, ...]]) -> None:
            (self.groups, self.edges), self.ticked = found, []
            self.shell.revise(settings)
            if self.is_attached:
                self._draw()

        if column_values:
            self.shell.work("Counting the groups", lambda _: column_values.groups(settings, typed), done)

    @property
    def _reference(self) -> str:
        return "".join(editing.after(self.session.settings.reference, self.column, "=")[-1:])

    def _joined(self, group: str) -> list[str]:
        joins = editing.after(self.session.settings.group, self.column, ":")
        return [join.removeprefix(f"{group}=") for join in joins if join.startswith(f"{group}=")]

    def _rows(self) -> Iterator[Choice]:
        total = sum(rows for _, rows in self.groups)
        for group, rows in self.groups:
            size = f"{counted(rows, 'row'):>{len(counted(total, 'row'))}} {rows / (total or 1):6.1%}  "
            marks = Text.assemble(size, ("reference  " * (group == self._reference), "bold cyan"))
            label = group if self.edges else ticked_label(group in self.ticked, group)
            yield Choice(group, label, marks.append_text(plain(",".join(self._joined(group)), "dim")))

    def _draw(self) -> None:
        typed = editing.protected_by_column(self.session.settings, self.session.columns)[self.column]
        lead = "Tick values with space and press g to join them. "
        if self.edges:
            lead = "" if editing.after([typed], self.column, ":") else "Cut into quartiles; b sets your own cuts. "
        if not self._reference:
            lead += "The group that is treated best becomes the reference, unless you choose one with r."
        self.query_one("#lead", Static).update(plain(lead or f"The others are compared with {self._reference}."))
        self.menu.show(self._rows())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        group = self.menu.value
        is_text = any(each.name == self.column and each.kind != "number" for each in self.session.profile)
        joinable = group not in (None, MISSING) and not self.edges
        return {
            "bands": bool(self.edges) or not is_text,
            "tick": joinable,
            "join": joinable,
            "undo": bool(group and self._joined(group)),
            "reference": group not in (None, MISSING),
        }.get(action, True)

    def action_bands(self) -> None:
        typed = editing.protected_by_column(self.session.settings, self.session.columns)[self.column]
        banded = partial(editing.with_bands, self.session.settings, self.session.columns, self.column)
        help = "25, 45 gives the bands <25, 25 to <45 and >=45. Leave it empty for quartiles."
        dialog = Ask(f"Cut {self.column} at", "".join(editing.after([typed], self.column, ":")), help, banded)
        self.shell.ask(dialog, lambda cuts: self._try(banded(cuts)))

    def action_tick(self) -> None:
        group = self.menu.value
        self.ticked = [each for each in self.ticked if each != group] + [group] * (group not in self.ticked)
        self._draw()
        self.menu.action_move(1)

    def action_join(self) -> None:
        groups = self.ticked or [self.menu.value]
        joined = partial(editing.with_join, self.session.settings, self.column, groups=groups)
        self.shell.ask(
            Ask("Name of the group", "", f"For {listed(groups)}.", joined),
            lambda name: self._try(joined(name)),
        )

    def action_undo(self) -> None:
        self._try(editing.without_join(self.session.settings, self.column, self.menu.value))

    def action_reference(self) -> None:
        group = "" if self.menu.value == self._reference else self.menu.value
        self.shell.revise(editing.with_reference(self.session.settings, self.column, group))
        self._draw()

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        self.close()
