"""Export: a report to hand over, or every figure as JSON or CSV."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Static

from audit_core.errors import InputError
from audit_core.export import SMALLEST
from audit_core.export.blocks import Document
from audit_core.export.documents import document
from audit_core.export.reports import REPORT_ENDINGS, TEMPLATES, check_target, write_document
from audit_core.export.selection import gather
from audit_core.export.statements import STATEMENTS, statements, with_statements
from audit_core.files import write_private
from audit_core.history import SavedAudit
from audit_core.result import Audit, Measurement
from audit_core.text import csv_text

from ..widgets.dialogs import Ask, Choose, Confirm, Dialog
from ..widgets.menu import Choice, Menu
from ..widgets.pane import plain
from .saving import typed_path, unused

FIGURES: dict[str, Callable[[Audit], str]] = {
    "json": lambda audit: json.dumps(audit.to_dict(), allow_nan=False) + "\n",
    "csv": lambda audit: csv_text([Measurement._fields, *audit.measurements]),
}
CONTENTS = TEMPLATES | {"json": "every figure and finding, for scripts", "csv": "every figure, for a spreadsheet"}
FORMATS = {".html": "HTML, for a browser or for printing to PDF", ".md": "Markdown, for a wiki or a repository"}
_HELP = {
    "write": "The file is readable by you alone.",
    "what": "A report is for people; JSON and CSV hold every figure, small groups included.",
    "format": "Either is one file that needs nothing else.",
    "file": "Where to write it.",
    "small": "A report travels, and the outcomes of a few people can identify them.",
}


class ExportScreen(Dialog):
    DEFAULT_CSS = "ExportScreen .hint { height: 2; margin: 1 0 0 0; padding: 0 2; }"

    def __init__(self, audit: Audit) -> None:
        super().__init__("Export")
        self.audit, self.what, self.ending, self.withholding = audit, "audit", ".html", True
        self.named: Path | None = None

    @property
    def path(self) -> Path:
        if self.named:
            return self.named
        name = f"results.{self.what}" if self.what in FIGURES else f"{self.what}-report{self.ending}"
        return Path(unused(self.session.folder / name))

    def body(self) -> ComposeResult:
        yield Menu()
        yield Static(classes="hint")

    def on_mount(self) -> None:
        self.draw()

    def draw(self) -> None:
        rows = [
            Choice("write", plain("Write it", "bold"), self.path.name),
            Choice("what", "What", plain(f"{self.what}: {CONTENTS[self.what]}")),
            Choice("file", "File", plain(str(self.path))),
        ]
        if self.what in TEMPLATES:
            made, small = statements(self.audit), f"withhold the outcomes of groups under {SMALLEST}"
            rows.insert(2, Choice("format", "Format", plain(FORMATS[self.ending])))
            rows.append(Choice("small", "Small groups", plain(small if self.withholding else "show everything")))
            rows += [Choice(None, ""), Choice(None, "Your statements", "kept with the audit")]
            rows += [
                Choice(name, statement.label, plain(made[name]) if name in made else "not stated")
                for name, statement in STATEMENTS.items()
                if self.what in statement.templates
            ]
        menu = self.query_one(Menu)
        menu.styles.height = len(rows)
        menu.show(rows)

    def on_menu_moved(self, event: Menu.Moved) -> None:
        hint = STATEMENTS[event.value].help if event.value in STATEMENTS else _HELP.get(event.value, "")
        self.query_one(".hint", Static).update(plain(hint, "dim"))

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        match event.value:
            case "write":
                self._confirm_replacing()
            case "what":
                choices = [Choice(name, name, meaning) for name, meaning in CONTENTS.items()]
                self.shell.ask(Choose("What to export", choices, self.what), self._set_what)
            case "format":
                self.ending = ".md" if self.ending == ".html" else ".html"
                self.named = self.named and self.named.with_suffix(self.ending)
            case "file":
                self.shell.ask(Ask("File", str(self.path), check=self._checked), self._set_file)
            case "small":
                self.withholding = not self.withholding
            case name:
                label, help, _ = STATEMENTS[name]
                text = statements(self.audit).get(name) or self._stated_before(name)
                ask = Ask(label, text, help, lambda typed: with_statements(self.audit, {name: typed}))
                self.shell.ask(ask, partial(self._state, name))
        self.draw()

    def _set_what(self, what: str) -> None:
        self.what = what
        self.named = self.named and self.named.with_suffix(f".{what}" if what in FIGURES else self.ending)
        self.draw()

    def _checked(self, typed: str) -> Path:
        path, endings = typed_path(typed), (f".{self.what}",) if self.what in FIGURES else REPORT_ENDINGS
        check_target(path, self.session.path, *self.audit.settings.data, endings=endings)
        return path

    def _set_file(self, typed: str) -> None:
        self.named = self._checked(typed)
        if self.what in TEMPLATES:
            self.ending = ".html" if self.named.suffix.lower().startswith(".htm") else ".md"
        self.draw()

    def _listing(self) -> Sequence[SavedAudit]:
        with suppress(InputError):  # The audit in hand can be exported even if its history cannot be read.
            return self.session.history.listing()
        return ()

    def _stated_before(self, name: str) -> str:
        """Offered for the auditor to confirm; a report never takes it over unasked."""
        earlier = gather(self._listing(), self.audit).earlier
        return statements(earlier).get(name, "") if earlier else ""

    def _state(self, name: str, text: str) -> None:
        self.audit = with_statements(self.audit, {name: text})
        if self.audit.id == self.session.audit.id:
            self.session.audit = with_statements(self.session.audit, {name: text})
            self.session.save()
        else:
            self.session.add(self.audit)
        self.shell.changed()
        self.draw()

    def _unless_declined(self, question: Confirm | None, then: Callable[[], object]) -> None:
        if question:
            self.shell.ask(question, lambda yes: yes and then())
        else:
            then()

    def _confirm_replacing(self) -> None:
        question = Confirm("Replace the file?", f"{self.path} already exists.", "Yes, replace it")
        self._unless_declined(question if self.path.is_file() else None, self._prepare)

    def _prepare(self) -> None:
        audit, what, path, listing = self.audit, self.what, self.path, self._listing()
        smallest = SMALLEST if self.withholding else 0

        def made(_: object) -> Document | str:
            self._checked(str(path))
            return FIGURES[what](audit) if what in FIGURES else document(gather(listing, audit), what, smallest)

        self.shell.work("Preparing the export", made, partial(self._confirm_notices, path))

    def _confirm_notices(self, path: Path, made: Document | str) -> None:
        notices = () if isinstance(made, str) else made.notices
        question = Confirm("Before it is written", "\n \n".join(notices), f"Yes, write {path.name}", self.withholding)
        self._unless_declined(question if notices else None, lambda: self._write(path, made))

    def _write(self, path: Path, made: Document | str) -> None:
        def written(_: object) -> None:
            self.close()
            self.shell.tell(f"Wrote {path}.")

        write = partial(write_private, path, made) if isinstance(made, str) else partial(write_document, made, path)
        self.shell.work("Writing the export", lambda _: write(), written)
