"""A save is some rows and a closing row with their checksum, so a file is indexed without being parsed."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ..result import FLAGGED, VERDICTS, WARNING, Audit, worst
from ..settings import Settings
from ..text import counted
from .cells import cell_text, from_lines, to_lines
from .records import AT, COLUMNS, FORMAT, Records, apply, audit_of, changes, no_records, records_of, row

HEADER = to_lines([COLUMNS])
CLOSING = "saved"
EDITED = "edited"
"""The fact that an audit gets once another program has changed its rows, if only by rounding."""

_ROW_START = f"{FORMAT},".encode()
_CLOSING_CELL = f",{CLOSING},".encode()
_EDITED_TEXT = (
    "Another program changed this audit's rows in the history file. A spreadsheet rounds figures; "
    "audit-tui verify shows whether they still agree with the data."
)

Save = bytes | memoryview


class SavedAudit:
    """One audit in a history. What a list shows is cheap; `audit` parses its rows on first use."""

    def __init__(self, audit_id: str, saves: Sequence[Save]) -> None:
        self.id = audit_id
        self.saves = saves

    @cached_property
    def _closing(self) -> list[str]:
        last = bytes(self.saves[-1])
        (cells,) = from_lines(last[last.rfind(b"\n", 0, -1) + 1 :])
        return [cell_text(cell) for cell in cells]

    @property
    def created(self) -> str:
        return self._closing[AT["created"]]

    @property
    def kind(self) -> str:
        return self._closing[AT["kind"]]

    @property
    def verdict(self) -> str:
        return self._closing[AT["verdict"]]

    @property
    def summary(self) -> str:
        return self._closing[AT["text"]]

    @property
    def revision(self) -> int:
        """Goes up with each save that changes more than the user's place."""
        return sum(bytes(save).count(b"\n", 0, -1) > 0 for save in self.saves[1:])

    @cached_property
    def records(self) -> Records:
        records = no_records()
        for cells in from_lines(b"".join(self.saves)):
            if cells[2] != CLOSING:
                apply(records, cells)
        return records

    @property
    def settings(self) -> Settings:
        """Without parsing the other rows."""
        records = no_records()
        lines = [line for line in b"".join(self.saves).splitlines(keepends=True) if b",setting," in line]
        for cells in from_lines(b"".join(lines)):
            if cells[2] == "setting" or (cells[2], cells[AT["item"]]) == ("keep", "setting"):
                apply(records, cells)
        return audit_of(records).settings

    @cached_property
    def audit(self) -> Audit:
        return audit_of(
            self.records | {"fact": self.records["fact"] + [(EDITED, _EDITED_TEXT)] * self.edited},
            id=self.id,
            created=self.created,
            kind=self.kind,
            version=self._closing[AT["release"]],
            place=self._closing[AT["place"]],
        )

    @property
    def edited(self) -> bool:
        return self._closing[AT["code"]] == EDITED


def with_save(saved: SavedAudit | None, audit: Audit) -> SavedAudit:
    """A saved audit with one more save, which holds what has changed."""
    earlier = saved.saves if saved else ()
    records = records_of(audit)
    rows = list(changes(audit.id, saved.records if saved else no_records(), records))
    closing = row(
        audit.id,
        CLOSING,
        value=len(earlier) + 1,
        n=len(rows),
        verdict=worst(audit.verdicts() & set(VERDICTS)),
        code=EDITED if saved and saved.edited else "",
        text=summary(audit),
        created=audit.created,
        kind=audit.kind,
        release=audit.version,
        place=audit.place,
    )
    result = SavedAudit(audit.id, (*earlier, sealed(rows, closing)))
    # What was just written need not be parsed again.
    result.records = records
    if not result.edited:
        result.audit = replace(audit, settings=audit.settings.without_secrets())
    return result


def summary(audit: Audit) -> str:
    """An audit in a few words: 'german.data, 2 flagged, 41 answers'."""
    verdicts = [finding.verdict for finding in audit.findings]
    amounts = (
        (verdicts.count(FLAGGED), "flagged", "flagged"),
        (verdicts.count(WARNING), "warning", ""),
        (sum(bool(answer.answer) for answer in audit.answers), "answer", ""),
    )
    return ", ".join([subject(audit), *(counted(*amount) for amount in amounts if amount[0])])


def subject(audit: Audit) -> str:
    """What was audited, by its short name."""
    source = audit.facts.get("source") or next(iter(audit.settings.without_secrets().data), "")
    return audit.settings.table or Path(source).name or ("checklists" if audit.answers else "no data")


def sealed(rows: list[list[str]], closing: list[str]) -> bytes:
    """A whole save. Its last cell repeats the audit's date in a form that nothing reformats."""
    body = to_lines([*rows, [*closing[:-1], ""]])[:-1]
    seconds = ""
    with suppress(ValueError):
        created = datetime.strptime(cell_text(closing[AT["created"]]), "%Y-%m-%dT%H:%M:%S%z")
        seconds = f"t{created.timestamp():.0f}"
    return body + f"x{zlib.crc32(body):08x}{seconds}\n".encode()


def scan(content: bytes) -> tuple[list[tuple[str, Save]], int]:
    """The saves from the top of a file that are exactly as they were written, and where they end."""
    if not content.startswith(HEADER):
        return [], 0
    view, saves = memoryview(content), list[tuple[str, Save]]()
    start = position = len(HEADER)
    while (found := content.find(_CLOSING_CELL, position)) > 0:
        line = content.rfind(b"\n", 0, found) + 1
        position = content.find(b"\n", found) + 1
        if not position:
            break
        if content.count(b",", line, found) > 1:
            continue
        check = content.rfind(b",", line, position) + 1
        if not content.startswith(b"x%08x" % zlib.crc32(view[start:check]), check):
            break
        if not content.startswith(_ROW_START, line):
            break
        saves.append((cell_text(content[line + len(_ROW_START) : found].decode()), view[start:position]))
        start = position
    return saves, start


def is_unfinished(tail: bytes) -> bool:
    """Whether these last bytes of a file are the start of a save, as a killed process leaves it."""
    # After a power cut, some file systems fill the unwritten part with zeros.
    *whole, partial = tail.rstrip(b"\0").split(b"\n")
    lines_are_ours = all(
        line.startswith(_ROW_START) and line.endswith(b",,,,,") and b"\0" not in line for line in whole
    )
    return lines_are_ours and _ROW_START.startswith(partial[: len(_ROW_START)])
