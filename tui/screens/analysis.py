"""What the study and the source audit share: a form, and then results that stand beside the current audit."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from audit_core.history.choosing import when
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.views.sections import section

from ..widgets.menu import Choice, Menu
from ..widgets.text import paragraphs, plain
from ..widgets.views import ViewList
from .base import Pane
from .settings import SettingRows


class AnalysisPane(Pane):
    DEFAULT_CSS = "AnalysisPane > .about { padding: 0 2 1 2; } AnalysisPane > Menu { height: auto; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "settings", "settings"),
        Binding("s,escape", "results", "results", key_display="s"),
    ]
    KIND: ClassVar[str]
    """Of the audits shown here, and the name of their section."""
    ABOUT: ClassVar[str]
    FIELDS: ClassVar[tuple[str, ...]]
    RUN: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.about, self.menu, self.list = Static(classes="about"), Menu(), ViewList()
        self.editing = False
        self.chosen: dict[str, Any] = {}
        """Kept out of the session's settings, where they would make the current audit look out of date."""
        if (last := self.result) and last.settings.data == self.session.settings.data:
            self.chosen = {field: getattr(last.settings, field) for field in self.FIELDS}

    def compose(self) -> ComposeResult:
        yield from (self.about, self.menu, self.menu.help_line, self.list)

    def start(self) -> None:
        """Called once the table is open."""
        raise NotImplementedError

    @property
    def settings(self) -> Settings:
        return self.session.settings.updated(self.chosen)

    @property
    def result(self) -> Audit | None:
        return self.session.latest(self.KIND)

    def status(self) -> str:
        """What the run would be made on, or what is missing."""
        return f"Data: {self.session.table.name}" if self.session.table else "Open a file in Data first."

    def draw(self) -> None:
        result = None if self.editing else self.result
        self.list.display = result is not None
        self.menu.display = self.menu.help_line.display = result is None
        if result:
            # The history may hold a run on other data than is open now.
            self.about.update(plain(f"{result.facts.get('source', '')}, {when(result.created)} UTC", "dim"))
            self.list.show(section(result, self.KIND).views, result)
        else:
            self.about.update(paragraphs(self.ABOUT, plain(self.status(), "dim")))
            run = Choice("run", plain(self.RUN, "bold"), action=lambda: self.app.opener.need(self.start))
            self.menu.show([*map(SettingRows(self.app, self.settings, self._choose).row, self.FIELDS), run])
        self.refresh_bindings()

    def _choose(self, **fields: Any) -> None:
        self.chosen |= fields
        self.draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"settings": self.list.display, "results": self.editing}.get(action, True)

    def _turn(self, editing: bool) -> None:
        self.editing = editing
        self.draw()
        if self.is_on_screen:
            self.take_focus()

    def action_settings(self) -> None:
        self._turn(editing=True)

    def action_results(self) -> None:
        self._turn(editing=False)

    def keep(self, audit: Audit) -> None:
        self.session.add(self.session.following(audit))
        self.app.changed()
        self.action_results()

    def exported(self) -> Audit:
        return self.result or super().exported()
