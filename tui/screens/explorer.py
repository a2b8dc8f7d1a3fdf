"""The threshold explorer: arrow keys move the cut, and the figures follow."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.settings import Settings
from audit_core.views.thresholds import Exploration

from ..widgets.dialogs import Dialog
from ..widgets.text import paragraphs, plain
from ..widgets.views import ViewList
from .base import BaseApp


def explore(app: BaseApp) -> None:
    def audit(chosen: Settings) -> None:
        app.revise(chosen)
        app.run_audit()

    def show(found: Exploration) -> None:
        app.ask(ThresholdExplorer(found), audit)

    settings = app.session.settings
    if table := app.session.table:
        app.jobs.start("Working out every cut", lambda _: Exploration(table, settings), show)


class ThresholdExplorer(Dialog):
    DEFAULT_CLASSES = "tall"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "move(1)", "move the cut"),
        Binding("left,h", "move(-1)", show=False),
        Binding(
            "pageup,shift+right",
            "move(10)",
            "by ten",
            show=False,
            key_display="pgup/pgdn",
            priority=True,
            tooltip="Move by ten cuts",
        ),
        Binding("pagedown,shift+left", "move(-10)", show=False, priority=True),
        Binding("enter", "apply", "audit at this cut", priority=True),
    ]

    def __init__(self, exploration: Exploration) -> None:
        super().__init__("Threshold explorer", "Cut")
        self.exploration, self.list = exploration, ViewList()

    def body(self) -> ComposeResult:
        yield self.list

    def on_resize(self) -> None:
        self.action_move(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.list.typing

    def action_move(self, steps: int) -> None:
        found = self.exploration
        found.move(steps)
        rule, figures = found.headline()
        width = max(10, self.app.size.width - 8)
        at = round(found.position / max(1, len(found.cuts) - 1) * (width - 1))
        slider = Text.assemble(("─" * at, "dim"), ("●", "bold cyan"), ("─" * (width - at - 1), "dim"))
        self.lead.update(paragraphs(rule, slider, plain(figures, "bold")))
        self.list.show(found.views())

    def action_apply(self) -> None:
        self.close(self.exploration.applied())
