"""Opening data in the app: in the background, asking for whatever the file leaves open."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from audit_core.errors import InputError
from audit_core.history import History
from audit_core.history.saves import HEADER
from audit_core.progress import Progress
from audit_core.secrets import HIDDEN, is_address
from audit_core.settings import Settings
from audit_core.text import listed

from .recent import remember

if TYPE_CHECKING:
    from audit_core.counting.column_values import ColumnValues

    from .application import AuditApp

OPENING, PROFILING = "Opening the data", "Looking at the columns"
Then = Callable[[], object]


def is_remote(settings: Settings) -> bool:
    return any(map(is_address, settings.data))


def _starts_with(name: str, signature: bytes) -> bool:
    with suppress(OSError, ValueError):
        if Path(name).is_file():
            with Path(name).open("rb") as file:
                return file.read(len(signature)) == signature
    return False


def _open(settings: Settings) -> "ColumnValues":
    from audit_core.counting.column_values import ColumnValues
    from audit_core.readers import open_table

    if "-" in settings.data:
        raise InputError("The app cannot read standard input.", "Save it to a file, or use 'audit-tui run -'.")
    return ColumnValues(open_table(settings))


class Opener:
    def __init__(self, app: "AuditApp") -> None:
        self.app = app
        self.problem = ""
        """Why the data of a resumed audit is not open."""

    def pick(self, name: str) -> None:
        """Open what the user has just chosen: data, or a history to go on with."""
        self.app.leave_demo()
        session = self.app.session
        if _starts_with(name, HEADER):
            session.history = History(name)
            self.app.resume_file()
            return
        if _starts_with(name, b"SQLite format 3\0"):
            name = f"sqlite:///{name}"
        same = Settings(data=(name,)).without_secrets().data == session.settings.without_secrets().data
        # Settings that came from a spec or an earlier audit are waiting for their data.
        waiting = not (session.measured or session.table)
        settings = replace(session.settings if same or waiting else Settings(), data=(name,))
        self.open(settings if is_address(name) else replace(settings, table="", query=""))

    def open(self, settings: Settings, then: Then | None = None, quietly: bool = False) -> None:
        def failed(error: InputError) -> None:
            if quietly:
                self.problem = error.cause
                self.app.changed()
            else:
                self._ask(settings, error, then)

        self.app.work_alone(
            OPENING, lambda: _open(settings), lambda column_values: self._use(column_values, settings, then), failed
        )

    def _use(self, column_values: "ColumnValues", settings: Settings, then: Then | None) -> None:
        from audit_core.counting.profile import profile
        from audit_core.settings.editing import absent_columns, reading_of

        session = self.app.session
        if absent := absent_columns(settings, column_values.table.columns):
            settings = Settings().updated(reading_of(settings))
            self.app.tell(f"This data has no {listed(absent)}, so the columns must be chosen anew.")
        self.put_away()
        session.use(column_values, settings)
        if not session.demo:
            remember(settings.data[0])
        self.app.changed()

        def look(progress: Progress) -> None:
            column_values.profile = profile(column_values.table)

        if then:
            then()
        self.app.work(PROFILING, look, lambda _: self._suggest(column_values))

    def _suggest(self, column_values: "ColumnValues") -> None:
        from audit_core.counting.suggestions import protected_columns

        session = self.app.session
        if column_values is session.column_values and not (session.settings.protected or session.measured):
            likely = [name for name, ground in protected_columns(column_values.profile).items() if ground.likely]
            self.app.change(protected=likely)
        else:
            self.app.changed()

    def put_away(self) -> None:
        """Close the table, once the work that uses it has stopped."""
        self.problem = ""
        table, self.app.session.column_values = self.app.session.table, None
        self.app.cancel(OPENING)
        if table:
            for job in self.app.jobs:
                if not job.partial:
                    job.cancel()
            self.app.in_turn(table.close)

    def reopen(self) -> None:
        """Open a resumed audit's file when it is first needed. Nothing is connected to unasked."""
        session = self.app.session
        if session.settings.data and not (session.table or self.problem or self.app.busy_with(OPENING)):
            if is_remote(session.settings):
                self.problem = "The database or cluster is not connected."
            else:
                self.open(session.settings, quietly=True)

    def need(self, then: Then) -> None:
        """Go on once the table is open."""
        settings = self.app.session.settings
        if self.app.session.table:
            then()
        elif not settings.data:
            self.app.go("data")
            self.app.tell("Open some data first.")
        elif is_remote(settings) and HIDDEN in settings.data[0]:
            from ..screens.reading import AskPassword

            self.app.ask(AskPassword(settings), lambda connected: self.open(connected, then))
        else:
            self.open(settings, then)

    def _ask(self, settings: Settings, error: InputError, then: Then | None) -> None:
        from audit_core.readers import NoHeader

        from ..screens.reading import AskNames

        if isinstance(error, NoHeader):
            self.app.ask(AskNames(settings, error), lambda named: self.open(named, then))
        elif is_remote(settings) or all(Path(name).exists() for name in settings.data):
            self.ask_reading(settings, str(error), then)
        else:
            self.app.fail(error)

    def ask_reading(self, settings: Settings, reason: str = "", then: Then | None = None) -> None:
        from ..screens.reading import ReadingDialog

        self.app.ask(ReadingDialog(settings, reason), lambda changed: self.open(changed, then))
