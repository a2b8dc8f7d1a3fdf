"""What the study and the source audit share: a form, and then results that stand beside the current audit."""

from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from audit_core.history.choosing import when
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.views.sections import section

from ..widgets.form import Action, SettingsForm, edit, setting_row
from ..widgets.menu import Choice, Menu
from ..widgets.pane import Pane, paragraphs, plain
from ..widgets.views import ViewList


class SideForm(SettingsForm):
    """Keeps its choices to itself: in the session's settings they would make the current audit look out of date."""

    def __init__(self, *fields: str, action: Action) -> None:
        super().__init__(*fields, actions=[action])
        self.chosen: dict[str, Any] = {}

    @property
    def settings(self) -> Settings:
        return self.session.settings.updated(self.chosen)

    def _row(self, field: str) -> Choice:
        return setting_row(self.settings, field)

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if (field := event.value) in self.fields:
            event.stop().prevent_default()
            edit(self, self.settings, field, str(self._row(field).label), partial(self._set, field))

    def _set(self, field: str, value: Any) -> None:
        self.chosen[field] = value
        self.draw()


class SidePane(Pane):
    DEFAULT_CSS = "SidePane > .about { height: auto; padding: 0 2 1 2; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "settings", "settings"),
        Binding("s,escape", "results", "results", key_display="s"),
    ]
    KIND: ClassVar[str]
    """Of the audits shown here, and the name of their section."""
    ABOUT: ClassVar[str]

    editing = False

    def form(self) -> SideForm:
        raise NotImplementedError

    @property
    def settings(self) -> Settings:
        return self.query_one(SideForm).settings

    def on_mount(self) -> None:
        form, last = self.query_one(SideForm), self.result
        if last and last.settings.data == self.session.settings.data:
            form.chosen = {field: getattr(last.settings, field) for field in form.fields}
            form.draw()

    def compose(self) -> ComposeResult:
        yield Static(classes="about")
        yield self.form()
        yield ViewList()

    @property
    def result(self) -> Audit | None:
        return self.session.latest(self.KIND)

    def status(self) -> str:
        """What the run would be made on, or what is missing."""
        return f"Data: {self.session.table.name}" if self.session.table else "Open a file in Data first."

    def draw(self) -> None:
        result, results, about = self.result, self.query_one(ViewList), self.query_one(".about", Static)
        results.display = result is not None and not self.editing
        self.query_one(SideForm).display = not results.display
        if result and results.display:
            # The history may hold a run on other data than is open now.
            made = f"{result.facts.get('source', '')}, {when(result.created)} UTC"
            about.update(plain(made, "dim"))
            results.show(section(result, self.KIND).views, result)
        else:
            about.update(paragraphs(self.ABOUT, plain(self.status(), "dim")))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        showing = self.query_one(ViewList).display
        return {"settings": showing, "results": self.editing}.get(action, True)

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
        self.shell.add(audit)
        self.action_results()

    def exported(self) -> Audit:
        return self.result or super().exported()
