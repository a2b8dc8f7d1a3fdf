"""What screens are built on, and what they can ask of the app. It names no screen, so that all can import it."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Protocol

from textual import getters
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from audit_core.errors import InputError
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.settings.naming import without_outdated

from ..jobs.runner import Job, Jobs
from ..session import Session
from ..widgets.dialogs import Dialog, ErrorDialog
from ..widgets.host import WidgetHost
from ..widgets.tabs import TabBar


class DataOpener(Protocol):
    why_closed: str

    def need(self, then: Callable[[], object], afresh: bool = False) -> None: ...
    def reopen(self) -> None: ...
    def ask_reading(self, settings: Settings, reason: str) -> None: ...


class BaseApp(WidgetHost):
    session: Session
    jobs: Jobs
    opener: DataOpener

    def ask(self, dialog: Dialog, then: Callable[[Any], object]) -> None:
        """Show a dialog, and hand its answer to `then` unless the user went back."""

        def answered(answer: Any) -> None:
            try:
                if answer is not None:
                    then(answer)
            except InputError as error:
                self.fail(error)

        dialog.hand_over = answered
        self.push_screen(dialog, answered)

    def fail(self, error: InputError) -> None:
        self.push_screen(ErrorDialog(error))

    def change(self, **fields: Any) -> None:
        self.revise(self.session.settings.updated(fields))

    def revise(self, settings: Settings) -> None:
        self.session.settings = without_outdated(self.session.settings, settings)
        self.session.save()
        self.changed()

    @abstractmethod
    def changed(self) -> None: ...
    @abstractmethod
    def tell(self, text: str) -> None: ...
    @abstractmethod
    def go(self, step: str, tab: str = "") -> None: ...
    @abstractmethod
    def place(self) -> str: ...
    @abstractmethod
    def note_place(self) -> None: ...
    @abstractmethod
    def open_picked(self, name: str) -> None: ...
    @abstractmethod
    def run_audit(self, tab: str = "overview", trust_model: bool = False) -> None: ...
    @abstractmethod
    def resume(self, audit: Audit) -> None: ...
    @abstractmethod
    def resume_file(self) -> None: ...
    @abstractmethod
    def repeat(self, audit: Audit) -> None: ...
    @abstractmethod
    def start_demo(self, kind: str) -> None: ...


class SessionDialog(Dialog):
    app = getters.app(BaseApp)
    job: Job | None = None
    """Work that is of use to this dialog alone. It is stopped when the dialog closes, and never calls back."""

    def leave(self) -> None:
        if self.job:
            self.job.cancel()

    @property
    def session(self) -> Session:
        return self.app.session


class Pane(Vertical):
    """A step or a tab. Mounted when it is first shown."""

    app = getters.app(BaseApp)

    @property
    def session(self) -> Session:
        return self.app.session

    def draw(self) -> None:
        """Called when the pane is shown, and whenever the session changes while it is."""

    def exported(self) -> Audit:
        return self.session.audit

    @property
    def tab(self) -> str:
        """The place inside this pane that a resumed audit returns to."""
        return ""

    async def open_tab(self, tab: str) -> None:
        """Go to a place that `tab` gave."""

    def take_focus(self) -> None:
        chain = [widget for widget in self.screen.focus_chain if self in widget.ancestors_with_self]
        if self.screen.focused not in chain:
            self.screen.set_focus(chain[0] if chain else None)


TAB_KEYS: list[BindingType] = [Binding("right,l", "turn(1)", "tabs"), Binding("left,h", "turn(-1)", show=False)]


class TabbedPane(Pane):
    current: str

    def __init__(self) -> None:
        super().__init__()
        self.tabs = TabBar()

    @property
    def tab(self) -> str:
        return self.current

    async def action_turn(self, step: int) -> None:
        if self.current in (names := list(self.tabs.titles)):
            self.app.tell("")  # The last message was about the tab that is left.
            await self.open_tab(names[(names.index(self.current) + step) % len(names)])
            self.app.note_place()

    async def on_tab_bar_clicked(self, event: TabBar.Clicked) -> None:
        event.stop()
        await self.action_turn(event.index - list(self.tabs.titles).index(self.current))
