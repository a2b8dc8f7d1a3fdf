"""Opening data in the app: in the background, asking for whatever the file leaves open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit_core.errors import InputError
from audit_core.progress import Progress
from audit_core.readers.signatures import is_sqlite
from audit_core.secrets import HIDDEN, is_address
from audit_core.settings import Settings
from audit_core.settings.labels import without_options
from audit_core.text import listed

from ..jobs.child_process import end_waiting_child
from ..screens.base import BaseApp
from ..screens.reading import ReadingDialog, is_remote, names_dialog, password_dialog
from ..screens.recent import remember
from ..stamps import Stamp, data_files, stamp

if TYPE_CHECKING:
    from audit_core.counting.column_values import ColumnValues

OPENING, PROFILING = "Opening the data", "Looking at the columns"
Then = Callable[[], object]


class Opened(NamedTuple):
    column_values: "ColumnValues"
    files: Stamp


def _open(settings: Settings, history: Path, progress: Progress) -> Opened:
    from audit_core.counting.column_values import ColumnValues
    from audit_core.readers import open_table

    if "-" in settings.data:
        raise InputError("The app cannot read standard input.", "Save it to a file, and open that.")
    files = stamp(data_files(settings), history)
    return Opened(ColumnValues(open_table(settings)), files)


class Opener:
    def __init__(self, app: BaseApp) -> None:
        self.app = app
        self.why_closed = ""
        """Why the data of a resumed audit is not open."""
        self._files: Stamp = frozenset()

    def open_named(self, name: str) -> None:
        session = self.app.session
        if is_sqlite(name):
            name = f"sqlite:///{name}"
        same = Settings(data=(name,)).without_secrets().data == session.settings.without_secrets().data
        # Settings that came from a spec or an earlier audit are waiting for their data.
        waiting = not (session.measured or session.table)
        settings = replace(session.settings if same or waiting else Settings(), data=(name,))
        self.open(settings if is_address(name) else replace(settings, table="", query=""))

    def open(self, settings: Settings, then: Then | None = None, quietly: bool = False) -> None:
        def failed(error: InputError) -> None:
            if quietly:
                self.why_closed = without_options(error.cause)
                self.app.changed()
            else:
                self._ask(settings, error, then)

        # Alone, since it needs no open table and so need not wait for the jobs that use one.
        work = partial(_open, settings, self.app.session.path)
        self.app.jobs.start(OPENING, work, partial(self._use, settings, then), failed, alone=True)

    def _use(self, settings: Settings, then: Then | None, opened: Opened) -> None:
        from audit_core.settings.editing import absent_columns, reading_of

        session, (column_values, self._files) = self.app.session, opened
        again = reading_of(settings) == reading_of(session.settings)
        if again:
            settings = session.settings  # With whatever was chosen meanwhile.
        if absent := absent_columns(settings, column_values.table.columns):
            settings = Settings().updated(reading_of(settings))
            self.app.tell(f"This data has no {listed(absent)}, so the columns must be chosen anew.")
            then = then and partial(self.app.go, "columns")
        earlier = session.column_values
        if again and earlier and is_remote(settings) and earlier.table.columns == column_values.table.columns:
            # It only describes the columns, and would cost the server another query for every run.
            column_values.profile = earlier.profile
        if again:
            self._close()
        else:
            self.put_away()
        session.use(column_values, settings)
        if not session.demo:
            remember(settings.data[0])
        self.app.changed()

        if then:
            then()
        if not column_values.profile:
            # Jobs run in turn, and the first page of rows is asked for only once the screen is drawn.
            self.app.call_after_refresh(self._profile, column_values)

    def _profile(self, column_values: "ColumnValues") -> None:
        from audit_core.counting.profile import profile

        def look(progress: Progress) -> None:
            column_values.profile = profile(column_values.table)

        if column_values is self.app.session.column_values:
            self.app.jobs.start(PROFILING, look, lambda _: self._suggest(column_values))

    def _suggest(self, column_values: "ColumnValues") -> None:
        from audit_core.counting.suggestions import with_likely_attributes

        session = self.app.session
        if column_values is session.column_values and not (session.settings.attribute_names or session.measured):
            self.app.revise(with_likely_attributes(session.settings, column_values.profile))
        else:
            self.app.changed()

    def put_away(self) -> None:
        """Stop the work on this data, and close it."""
        self.app.jobs.cancel(OPENING)
        if self.app.session.table:
            for job in self.app.jobs.active:
                if not job.keeps_partial_result:
                    job.cancel()
            self.app.jobs.in_turn(end_waiting_child)  # It may hold rows of this data.
        self._close()

    def _close(self) -> None:
        """After the jobs that are waiting for the table."""
        self.why_closed = ""
        table, self.app.session.column_values = self.app.session.table, None
        if table:
            self.app.jobs.in_turn(table.close)

    def _close_if_changed(self) -> None:
        session = self.app.session
        if session.table and self._files != (now := stamp(data_files(session.settings), session.path)):
            self._close()
            name = Path(str(min(self._files ^ now)[0])).name
            self.app.tell(f"{name} has changed, so the data is read afresh." if now else "")
            self.app.changed()

    def reopen(self) -> None:
        """Open a resumed audit's file when it is first needed, or a changed one. Nothing is connected to unasked."""
        self._close_if_changed()
        session = self.app.session
        if session.settings.data and not (session.table or self.why_closed or self.app.jobs.busy_with(OPENING)):
            if is_remote(session.settings):
                self.why_closed = "The database or cluster is not connected."
            else:
                self.open(session.settings, quietly=True)

    def need(self, then: Then, afresh: bool = False) -> None:
        """Go on once the table is open, and is what the files hold now.

        A database or Spark does not show that it has changed: `afresh` drops whatever it has answered so far.
        """
        self._close_if_changed()
        settings = self.app.session.settings
        if self.app.session.table and not (afresh and is_remote(settings)):
            then()
        elif not settings.data:
            self.app.go("data")
            self.app.tell("Open some data first.")
        elif is_remote(settings) and HIDDEN in settings.data[0]:
            self.app.ask(password_dialog(settings), lambda connected: self.open(connected, then))
        else:
            self.open(settings, then)

    def _ask(self, settings: Settings, error: InputError, then: Then | None) -> None:
        from audit_core.readers import NoHeader

        if isinstance(error, NoHeader):
            self.app.ask(names_dialog(settings, error.width), lambda named: self.open(named, then))
        elif is_remote(settings) or all(Path(name).exists() for name in settings.data):
            self.ask_reading(settings, without_options(str(error)), then)
        else:
            self.app.fail(error)

    def ask_reading(self, settings: Settings, reason: str = "", then: Then | None = None) -> None:
        self.app.ask(ReadingDialog(settings, reason), lambda changed: self.open(changed, then))
