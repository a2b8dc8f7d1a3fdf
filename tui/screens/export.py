"""Export: a report to hand over, or every figure as JSON or CSV."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult

from audit_core.errors import InputError
from audit_core.export import SMALLEST
from audit_core.export.figures import of_audit
from audit_core.export.formats import FIGURE_FORMATS, FORMATS, REPORT_FORMATS, format_of, rendered
from audit_core.export.reports import TEMPLATES
from audit_core.export.selection import gather
from audit_core.export.statements import STATEMENTS, statements, with_statements
from audit_core.files import write_private
from audit_core.history import SavedAudit
from audit_core.history.carry_over import last_like
from audit_core.progress import Progress
from audit_core.result import Audit
from audit_core.result.measurement import FIELDS
from audit_core.targets import check_target

from ..jobs.child_process import load_ahead, portable
from ..widgets.dialogs import Ask, Choose, Confirm
from ..widgets.menu import Choice, Menu
from ..widgets.prose import AskParagraph
from ..widgets.text import plain
from .base import SessionDialog
from .files import confirm_replacing, typed_path, unused

CONTENTS = TEMPLATES | {name: FORMATS[name].purpose for name in FIGURE_FORMATS}
PREPARING = "Preparing the export"
_PARAGRAPHS = ("conclusion", "metric_reasons", "threshold_reasons")
_HELP = {
    "write": "The file is readable by you alone.",
    "what": "A report is for people; JSON and CSV hold every figure, small groups included.",
    "format": "Each is one file that needs nothing else.",
    "file": "Where to write it.",
    "small": "A report travels, and the outcomes of a few people can identify them.",
}


class Export(NamedTuple):
    content: str | bytes
    notices: Sequence[str] = ()


def prepare(
    audit: Audit, listing: Sequence[SavedAudit], what: str, path: Path, smallest: int, progress: Progress
) -> Export:
    """Runs in a child process, which writes nothing and so can be killed at any moment."""
    if what not in TEMPLATES:
        return Export(FORMATS[what].render(of_audit(audit)))
    from audit_core.export.documents import document

    made = document(gather(listing, audit), what, smallest)
    return Export(rendered(made, path), made.notices)


class ExportDialog(SessionDialog):
    DEFAULT_CSS = "ExportDialog .help-line { height: 3; padding-top: 1; }"

    def __init__(self, audit: Audit) -> None:
        super().__init__("Export")
        self.audit, self.what, self.format, self.withholding = audit, "audit", REPORT_FORMATS[0], True
        self.named: Path | None = None
        self.menu = Menu(self._rows())

    @property
    def path(self) -> Path:
        if self.named:
            return self.named
        stem = f"{self.what}-report" if self.what in TEMPLATES else "results"
        return Path(unused(self.session.folder / (stem + self.ending)))

    @property
    def ending(self) -> str:
        return FORMATS[self.format if self.what in TEMPLATES else self.what].endings[0]

    def body(self) -> ComposeResult:
        yield self.menu
        yield self.menu.help_line

    def on_mount(self) -> None:
        load_ahead("audit_core.export.documents")

    def draw(self) -> None:
        self.menu.show(self._rows())

    def _rows(self) -> Iterator[Choice]:
        yield Choice("write", plain("Write it", "bold"), self.path.name, _HELP["write"], self._start)
        yield Choice("what", "What", plain(f"{self.what}: {CONTENTS[self.what]}"), _HELP["what"], self._ask_what)
        if self.what in TEMPLATES:
            yield Choice("format", "Format", plain(FORMATS[self.format].purpose), _HELP["format"], self._ask_format)
        yield Choice("file", "File", plain(str(self.path)), _HELP["file"], self._ask_file)
        if self.what in TEMPLATES:
            small = f"withhold the outcomes of groups under {SMALLEST}" if self.withholding else "show everything"
            about = _HELP["small"]
            if self.what == "ll144":
                small = "all shown" + f"; ask first if one is under {SMALLEST}" * self.withholding
                about = "Local Law 144 requires every category's rate, so this summary withholds nothing."
            yield Choice("small", "Small groups", plain(small), about, self._turn_withholding)
            yield from (Choice(None, ""), Choice(None, "Your statements", "kept with the audit"))
            made = statements(self.audit)
            for name, statement in STATEMENTS.items():
                if self.what in statement.templates:
                    text = plain(made[name]) if name in made else "not stated"
                    yield Choice(name, statement.label, text, statement.help, partial(self._ask_statement, name))

    def _ask_format(self) -> None:
        def keep(name: str) -> None:
            self.format = name
            self.named = self.named and self.named.with_suffix(self.ending)
            self.draw()

        choices = (Choice(name, FORMATS[name].endings[0], FORMATS[name].purpose) for name in REPORT_FORMATS)
        self.app.ask(Choose("Format", choices, self.format), keep)

    def _turn_withholding(self) -> None:
        self.withholding = not self.withholding
        self.draw()

    def _ask_what(self) -> None:
        def keep(what: str) -> None:
            self.what = what
            self.named = self.named and self.named.with_suffix(self.ending)
            self.draw()
            if what == "ll144" and not self.audit.settings.ll144 and self._can_run_again:
                self._offer_the_tables()

        self.app.ask(Choose("What to export", map(Choice, CONTENTS, CONTENTS, CONTENTS.values()), self.what), keep)

    @property
    def _can_run_again(self) -> bool:
        return self.audit.id == self.session.audit.id and self.session.measured and not self.session.stale

    def _offer_the_tables(self) -> None:
        def run(_: object) -> None:
            self.app.change(ll144=True)
            self.close()
            self.app.run_audit("ll144")

        text = "This audit was run without the tables of Local Law 144, which the summary is made of."
        self.app.ask(Confirm("Add the tables?", text, "Yes, run it again with them", harmless=True), run)

    def _checked(self, typed: str) -> Path:
        path = typed_path(typed)
        name = format_of(path, REPORT_FORMATS if self.what in TEMPLATES else [self.what])
        check_target(path, self.audit.settings, self.session.path, FIELDS if name == "csv" else ())
        return path

    def _ask_file(self) -> None:
        def keep(path: Path) -> None:
            self.named = path
            if self.what in TEMPLATES:
                self.format = format_of(path, REPORT_FORMATS)
            self.draw()

        self.app.ask(Ask("File", str(self.path), accept=self._checked), keep)

    def _listing(self) -> Sequence[SavedAudit]:
        with suppress(InputError):  # The audit in hand can be exported even if its history cannot be read.
            return self.session.history.listing()
        return ()

    def _stated_before(self, name: str) -> str:
        """Offered for the auditor to confirm; a report never takes it over unasked."""
        others = [saved for saved in self._listing() if saved.id != self.audit.id]
        earlier = last_like(others, self.audit.settings) or gather(self._listing(), self.audit).earlier
        return statements(earlier).get(name, "") if earlier else ""

    def _ask_statement(self, name: str) -> None:
        text = statements(self.audit).get(name) or self._stated_before(name)
        ask = AskParagraph if name in _PARAGRAPHS else Ask
        self.app.push_screen(ask(STATEMENTS[name].label, text, STATEMENTS[name].help, partial(self._state, name)))

    def _state(self, name: str, text: str) -> None:
        self.audit = with_statements(self.audit, {name: text})
        if self.audit.id == self.session.audit.id:
            self.session.audit = with_statements(self.session.audit, {name: text})
            self.session.save()
        else:
            self.session.add(self.audit)
        self.app.changed()
        self.draw()

    def _start(self) -> None:
        if not self._preparing:
            confirm_replacing(self.app, self.path, self._prepare)

    @property
    def _preparing(self) -> bool:
        return self.app.jobs.busy_with(PREPARING)

    def _prepare(self) -> None:
        path, withholding = self.path, self.withholding

        def done(made: Export) -> None:
            write = partial(self._write, path, made.content)
            if made.notices:
                text, yes = "\n \n".join(made.notices), f"Yes, write {path.name}"
                self.app.ask(Confirm("Before it is written", text, yes, withholding), lambda _: write())
            else:
                write()

        try:
            self._checked(str(path))
        except InputError as error:
            self.app.fail(error)
            return
        listing = portable(self._listing()) if self.what in TEMPLATES else []
        arguments = self.audit, listing, self.what, path, SMALLEST if withholding else 0
        self.job = self.app.jobs.start_in_child(PREPARING, prepare, *arguments, done=done)

    def _write(self, path: Path, content: str | bytes) -> None:
        # Not as a job: it is brief, and quitting in the middle would leave a temporary file behind.
        write_private(path, content)
        self.close()
        self.app.tell(f"Wrote {path}.")

    def leave(self) -> None:
        if self._preparing:
            self.app.tell("The export was stopped, and nothing was written.")
        super().leave()
