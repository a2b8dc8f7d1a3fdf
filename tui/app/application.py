"""The terminal app: what happens between the steps."""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.screen import Screen

from audit_core.errors import Individuals, InputError, explained
from audit_core.history import DamagedHistory, History
from audit_core.history.saves import HEADER
from audit_core.progress import Progress
from audit_core.readers.signatures import starts_with
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.settings.editing import is_a_day, vouched_for, without_idle_day
from audit_core.settings.labels import without_options

from ..jobs.child_process import load_ahead
from ..jobs.runner import Jobs
from ..screens.base import BaseApp
from ..screens.counted import failing
from ..screens.main import MainScreen
from ..screens.saving import SaveElsewhere, recover, save_elsewhere
from ..session import Session
from ..textual_internals import NoTracebackApp
from ..widgets.browser import PickFile
from ..widgets.dialogs import Confirm, Dialog
from ..widgets.menu import Choice
from ..widgets.text import plain
from .opening import Opener
from .status import INTERVAL, status_line
from .terminal import Driver
from .typeahead import Typeahead

AUDITING = "Auditing"


class AuditApp(BaseApp, NoTracebackApp):
    TITLE = "audit-tui"
    # The main screen opens the palette itself: Textual would also open it over a dialog.
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "styles.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "stop", show=False, priority=True),
        Binding("ctrl+q", "quit", show=False, priority=True),
        Binding("f1", "keys", show=False),
    ]
    opener: Opener

    def __init__(self, session: Session, resume: bool = False, ascii: bool = False) -> None:
        super().__init__(driver_class=Driver, ansi_color=True)
        self.theme = "ansi-dark"
        self.session, self.ascii, self._resuming = session, ascii, resume
        self.animation_level = "none"
        self.jobs = Jobs(self.call_later, self.fail, self._job_ended)
        self.opener = Opener(self)
        self.typeahead = Typeahead(self)
        self._told, self._told_at = "", 0.0
        self.main = MainScreen()
        self._told_of_failure = False
        self._own_history = session.path

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        self.set_interval(INTERVAL, self._show_status)
        self.run_worker(self.typeahead.release())

    async def on_event(self, event: events.Event) -> None:
        if not self.typeahead.holds(event):
            await super().on_event(event)

    async def on_main_screen_ready(self) -> None:
        if self.session.settings.has_model:
            load_ahead("audit_core.models.check")
        if self._resuming:
            self.resume_file()
        elif self.session.demo:
            self.start_demo(self.session.demo)
        elif self.session.settings.data:
            self.opener.open(self.session.settings)
        if not self.session.place:
            await self.main.steps.open_tab("data")

    def changed(self) -> None:
        """Redraw, after the session has changed and has been saved."""
        self.main.steps.draw()
        if self.session.failure and not self._told_of_failure:
            self.action_save_elsewhere()
        self._told_of_failure = bool(self.session.failure)

    def revise(self, settings: Settings) -> None:
        from audit_core.counting.suggestions import gives_ages

        dates = [each.name for each in self.session.profile if gives_ages(each)]
        super().revise(without_idle_day(self.session.settings, settings, dates))

    def tell(self, text: str) -> None:
        self._told, self._told_at = text, time.monotonic()
        self._show_status()

    def _show_status(self) -> None:
        self.status = status_line(self.jobs.active, self._told, self._told_at)

    def _job_ended(self, completed: bool) -> None:
        self._show_status()
        if not (completed or self.jobs.active):
            self.changed()

    def go(self, step: str, tab: str = "") -> None:
        self.call_next(self.action_go, f"{step}/{tab}".removesuffix("/"))

    async def action_go(self, place: str) -> None:
        await self.main.steps.open_tab(place)
        self.note_place()

    def place(self) -> str:
        return self.main.steps.tab

    def note_place(self) -> None:
        self.session.place = self.place()
        if self.main.steps.current in ("data", "columns", "more"):
            self.opener.reopen()
        # A large audit takes a while to write, and can be read meanwhile. Quitting and a hang-up save it themselves.
        self.call_after_refresh(self._save)

    def _save(self) -> None:
        self.session.save()
        self.changed()

    def open_picked(self, name: str) -> None:
        """Open what the user has just chosen: data, or a history to go on with."""
        if self.session.demo:
            # The user's own data belongs in the user's own history, not in one that is thrown away.
            self._leave_audit()
            self.session = Session(Settings(), self._own_history, self.session.scratch)
        if starts_with(name, HEADER):
            self.session.history = History(name)
            self.resume_file()
        else:
            self.opener.open_named(name)

    def _leave_audit(self) -> None:
        self.jobs.cancel(AUDITING)
        self.opener.put_away()

    def run_audit(self, tab: str = "overview", trust_model: bool = False) -> None:
        audit = partial(self._audit, self.main.steps.current, tab, trust_model)
        read = partial(self.session.read_last_audit, self.session.settings)
        self.jobs.start(AUDITING, lambda _: read(), lambda _: self.opener.need(audit, afresh=True), alone=True)

    def fail(self, error: InputError) -> None:
        if not (isinstance(error, Individuals) and error.doubted):
            super().fail(error)
            return

        def vouch(_: object) -> None:
            self.revise(vouched_for(self.session.settings, error.doubted))
            self.tell(f"The values of {error.doubted} now count as groups. Press r to run the audit.")

        text = f"{error.cause} If it says whose row it is, choose it as 'Person' under Columns."
        self.ask(Confirm("Do many people share each value?", text, "Yes, they are groups"), vouch)

    def _audit(self, origin: str, tab: str, trust_model: bool) -> None:
        self.session.take_earlier_words()
        table, settings = self.session.table, self.session.continuing(self.session.settings)
        inputs = self.session.inputs(settings)

        def run_here(progress: Progress) -> Audit:
            from audit_core.runner import run

            return run(settings, table, progress)

        def done(audit: Audit) -> None:
            before, outdated = self.session.audit.id if self.session.measured else "", self.session.outdated
            self.session.adopt(audit, settings, inputs)
            if self.session.audit.id == before:
                self.tell("The audit was run again, and the results are the same.")
            elif outdated:
                self.tell("A file had changed and was read afresh. The earlier results are in History.")
            # Someone who has gone on to answer questions must not have the keys change under their hands.
            if self.main.steps.current == origin:
                self.go("results", tab)
            else:
                self.tell("The results are ready: press 3.")
                self._save()

        if settings.has_model or settings.checks:
            from ..jobs.auditing import audit

            job = self.jobs.start_in_child(AUDITING, audit, settings, trust_model, self.session.path, done=done)
        else:
            job = self.jobs.start(AUDITING, run_here, done)
        job.failed = failing(self, partial(self.run_audit, tab, trust_model))

    def resume(self, audit: Audit) -> None:
        self._leave_audit()
        self.session.resume(audit)
        self.go(self.session.place)

    def resume_file(self) -> None:
        try:
            if self.session.history.imported:
                self.session.import_into(self.session.folder / "last.csv")
                self.tell(f"The web questionnaire's results were copied to {self.session.path.name}.")
                self.go("history")
                return
            self.resume(self.session.last_worked_on())
            self.tell(without_options(" ".join(self.session.history.notes)))
        except DamagedHistory as error:
            recover(self, error)
        except InputError as error:
            self.fail(error)

    def repeat(self, audit: Audit) -> None:
        def start(name: str | Path) -> None:
            self._leave_audit()
            self.session.repeat(audit, str(name))
            self.go("columns" if name else "checklists")
            said = ["Earlier answers are carried over for review."] if audit.answers else []
            if audit.settings.where or is_a_day(audit.settings.age_on):
                said.insert(0, f"Check {'the scope' if audit.settings.where else 'the day that ages are taken on'}.")
            self.tell(" ".join(["A new audit.", *said]) if said else "")

        if audit.settings.data and not self.session.demo:
            same = Choice(audit.settings.data[0], "The same data", ", ".join(audit.settings.data))
            self.ask(PickFile("New audit with the same settings: on which data?", offers=[same]), start)
        else:
            start("".join(audit.settings.data[:1]))

    def start_demo(self, kind: str) -> None:
        from .demo import prepare

        def done(audit: Audit) -> None:
            if self.session is demo:
                demo.audit = audit
                self.opener.open(audit.settings, then=self.run_audit)

        scratch = self.session.scratch
        folder = Path(scratch.enter_context(tempfile.TemporaryDirectory(prefix="audit-tui-")))
        self.opener.put_away()
        if not self.session.demo:
            self._own_history = self.session.path
        demo = self.session = Session(Settings(), folder / "demo-history.csv", scratch, demo=kind)
        self.jobs.start("Making the synthetic demo data", partial(prepare, demo.history, kind), done)
        self.changed()

    def action_save_elsewhere(self) -> None:
        save_elsewhere(self)

    def action_keys(self) -> None:
        from ..widgets.views import ShowViews
        from .keys import key_views

        self.push_screen(ShowViews("Keys", key_views()))

    def action_stop(self) -> None:
        for job in self.jobs.active:
            job.cancel()
        self.tell("Stopped." if self.jobs.active else "Nothing is running. Press ctrl+q to quit.")

    async def action_quit(self, at_once: bool = False) -> None:
        if isinstance(self.screen, Dialog):
            self.screen.hand_over(self.screen.written())
        self.session.place = self.place()
        self.session.save()
        if self.session.at_risk and not (at_once or isinstance(self.screen, SaveElsewhere)):
            self.action_save_elsewhere()
        else:
            self.exit()

    def last_words(self, error: Exception) -> Text:
        return plain(str(explained(error)))

    def clear_up(self) -> None:
        if self.session.saving:  # A fault in drawing new results must not lose them.
            self.session.save()
        if self.jobs.shut_down() and self.session.table:
            self.session.table.close()
