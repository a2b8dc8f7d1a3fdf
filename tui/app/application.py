"""The terminal app: what happens between the steps, and how it starts and ends."""

import shlex
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.reactive import var
from textual.screen import Screen

from audit_core.errors import InputError
from audit_core.history import DamagedHistory
from audit_core.progress import Progress
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.text import printable

from ..render.alphabet import only_ascii
from ..screens.main import MainScreen
from ..widgets.dialogs import Dialog, PickFile, ShowViews
from ..widgets.menu import Choice
from .opening import Opener
from .session import Session
from .shell import Shell
from .terminal import Driver

AUDITING = "Auditing"


def run_apart(settings: Settings, trust_model: bool, progress: Progress) -> Audit:
    from audit_core.runner import run

    return run(settings, progress=progress, trust_model=trust_model)


class AuditApp(Shell):
    TITLE = "audit-tui"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "styles.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "stop", show=False, priority=True),
        Binding("ctrl+q", "quit", show=False, priority=True),
        Binding("f1", "keys", show=False),
    ]

    revision = var(0)
    """Goes up whenever the session changes."""

    def __init__(self, session: Session, resume: bool = False, ascii: bool = False) -> None:
        super().__init__(driver_class=Driver, ansi_color=True)
        self.theme = "ansi-dark"
        self.session, self.ascii, self._resuming = session, ascii, resume
        self.opener = Opener(self)
        self.main = MainScreen()
        self._told_of_failure = False
        self._own_history = session.path

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    async def begin(self) -> None:
        """Called once the frame is there."""
        if self._resuming:
            self.resume_file()
        elif self.session.demo:
            self.start_demo()
        elif self.session.settings.data:
            self.opener.open(self.session.settings)
        if not self.session.place:
            await self.main.steps.open_tab("data")

    def changed(self) -> None:
        """Redraw, after the session has changed and has been saved."""
        self.revision += 1
        self.main.steps.draw()
        if self.session.failure and not self._told_of_failure:
            self.action_save_elsewhere()
        self._told_of_failure = bool(self.session.failure)

    def change(self, **fields: Any) -> None:
        self.revise(self.session.settings.updated(fields))

    def revise(self, settings: Settings) -> None:
        self.session.settings = settings
        self.session.save()
        self.changed()

    def go(self, step: str, tab: str = "") -> None:
        self.call_next(self.action_go, f"{step}/{tab}".removesuffix("/"))

    async def action_go(self, place: str) -> None:
        await self.main.steps.open_tab(place)
        self.note_place()

    def note_place(self) -> None:
        self.session.place = self.main.steps.tab
        if self.main.steps.current in ("data", "columns", "more"):
            self.opener.reopen()
        self.session.save()
        self.changed()

    def run_audit(self, tab: str = "overview", trust_model: bool = False) -> None:
        settings, table = self.session.settings, self.session.table
        if table is None:
            self.opener.need(partial(self.run_audit, tab, trust_model))
            return
        origin = self.main.steps.current

        def run_here(progress: Progress) -> Audit:
            from audit_core.runner import run

            return run(settings, table, progress)

        def done(audit: Audit) -> None:
            self.session.adopt(audit, settings)
            # Someone who has gone on to answer questions must not have the keys change under their hands.
            if self.main.steps.current == origin:
                self.go("results", tab)
            else:
                self.tell("The results are ready: press 3.")
                self.changed()

        if settings.model or settings.checks:
            self.work_apart(AUDITING, run_apart, settings, trust_model, done=done)
        else:
            self.work(AUDITING, run_here, done)

    def add(self, audit: Audit) -> None:
        self.session.add(audit)
        self.changed()

    def inspect(self, audit: Audit) -> None:
        from ..screens.results import EarlierResults

        self.push_screen(EarlierResults(audit))

    def resume(self, audit: Audit) -> None:
        self.cancel(AUDITING)
        self.opener.put_away()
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
            self.tell(" ".join(self.session.history.notes))
        except DamagedHistory as error:
            from ..screens.saving import Recover

            self.push_screen(Recover(error))
        except InputError as error:
            self.fail(error)

    def repeat(self, audit: Audit) -> None:
        def start(name: str | Path) -> None:
            self.cancel(AUDITING)
            self.opener.put_away()
            self.session.repeat(audit, str(name))
            self.go("columns" if name else "checklists")
            self.tell("A new audit. Earlier answers are carried over for review." * bool(audit.answers))

        if audit.settings.data and not self.session.demo:
            same = Choice(audit.settings.data[0], "The same data", ", ".join(audit.settings.data))
            self.ask(PickFile("New audit with the same settings: on which data?", offers=[same]), start)
        else:
            start("".join(audit.settings.data[:1]))

    def start_demo(self) -> None:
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
        demo = self.session = Session(Settings(), folder / "demo-history.csv", scratch, demo=True)
        self.work("Making the synthetic demo data", partial(prepare, demo.history), done)
        self.changed()

    def leave_demo(self) -> None:
        """The user's own data belongs in the user's own history, not in one that is thrown away."""
        if self.session.demo:
            self.cancel(AUDITING)
            self.opener.put_away()
            self.session = Session(Settings(), self._own_history, self.session.scratch)

    def action_save_elsewhere(self) -> None:
        from ..screens.saving import SaveElsewhere

        self.push_screen(SaveElsewhere(self.session))

    def action_keys(self) -> None:
        from .keys import key_views

        self.push_screen(ShowViews("Keys", key_views()))

    async def action_quit(self, at_once: bool = False) -> None:
        from ..screens.saving import SaveElsewhere

        if isinstance(self.screen, Dialog):
            self.screen.hand_over(self.screen.written())
        self.session.place = self.main.steps.tab
        self.session.save()
        if self.session.at_risk and not (at_once or isinstance(self.screen, SaveElsewhere)):
            self.action_save_elsewhere()
        else:
            self.exit()

    def clear_up(self) -> None:
        if self.end_jobs() and self.session.table:
            self.session.table.close()


def launch(settings: Settings, history: Path, resume: bool, demo: bool, ascii: bool) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "The app needs a terminal, and its input or output is not one.",
            remedy="Over SSH, connect with 'ssh -t'. In a script or a pipe, use 'audit-tui run'.",
        )
    with ExitStack() as scratch:
        session = Session(settings.anchored(), history, scratch, demo)
        if resume:
            session.check_resumable()
        app = AuditApp(session, resume, ascii or only_ascii())
        try:
            app.run()
        finally:
            app.clear_up()
    if app.return_code:
        raise SystemExit(app.return_code)
    if app.session.saved and not (app.session.demo or app.session.failure):
        with suppress(OSError):  # The terminal may be gone.
            print(
                f"Saved. To go on: audit-tui --resume {printable(shlex.quote(str(app.session.path)))}",
                flush=True,
            )
