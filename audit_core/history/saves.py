"""A save is some rows and a closing row with their checksum, so a file is indexed without being parsed."""

import zlib
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ..result import FLAGGED, VERDICTS, WARNING, Audit, Fact, worst
from ..result.groups import Parts, folded, intersections
from ..settings import Settings
from ..text import counted
from .cells import cell_text, from_lines, to_lines
from .format1 import migrated
from .records import (
    AT,
    COLUMNS,
    FORMAT,
    FORMATS,
    RECORDS,
    Records,
    audit_of,
    changes,
    no_records,
    records_of,
    row,
    settings_of,
)
from .rows import SavedRows, other_groups, other_metrics

RECORD = AT["record"]
HEADER = to_lines([COLUMNS])
CLOSING = "saved"
DRAFT = "draft"
"""The kind of an audit that has settings, but neither results nor answers of its own yet."""
EDITED = "edited"
"""The fact that an audit gets once another program has changed its rows, if only by rounding."""

_ROW_STARTS = tuple(f"{number},".encode() for number in FORMATS)
_CLOSING_CELL = f",{CLOSING},".encode()
_EDITED_TEXT = (
    "Another program changed this audit's rows in the history file. A spreadsheet rounds figures; "
    "verifying the audit shows whether they still agree with the data."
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
    def description(self) -> str:
        return f"edited, {self.summary}" if self.edited else self.summary

    @property
    def is_current(self) -> bool:
        """Whether its last save is in the format that this release writes."""
        return self._closing[AT["format"]] == str(FORMAT)

    @property
    def revision(self) -> int:
        """Goes up with each save that changes more than the user's place."""
        return sum(bytes(save).count(b"\n", 0, -1) > 0 for save in self.saves[1:])

    @cached_property
    def _rows(self) -> SavedRows:
        """The first save in a new format holds the whole audit, so those in an older one no longer count."""
        start = f"{self._closing[AT['format']]},".encode()
        return SavedRows(save for save in self.saves if save[: len(start)] == start)

    @cached_property
    def records(self) -> Records:
        return self._only(*RECORDS)

    def _only(self, *wanted: str) -> Records:
        return no_records() | {record: self._rows.of(record) for record in wanted}

    @cached_property
    def settings(self) -> Settings:
        return settings_of(self._rows.of("setting"))[0]

    @cached_property
    def facts(self) -> dict[str, str]:
        return {fact.key: fact.text for fact in map(Fact._make, self._rows.of("fact"))}

    @cached_property
    def rows_read(self) -> float | None:
        figures = {"measurement": self._rows.figures(other_metrics(["rows_read"]))}
        return audit_of(no_records() | figures, self.settings).rows_read

    @property
    def has_reviews(self) -> bool:
        return "review" in self._rows

    @cached_property
    def outline(self) -> Audit:
        """Its groups, findings and reviews, which are a small part of its rows."""
        return audit_of(self._only("group", "part", "finding", "review", "action"), self.settings, id=self.id)

    def with_figures_of(self, groups: Set[Parts]) -> Audit:
        """Enough of the audit to tell the gaps between these groups, whose parts are folded."""
        attributes = self.outline.attributes
        singles = {(each.name, group): ((each.name, group),) for each in attributes for group in each.groups}
        names = {name for (_, name), parts in (singles | intersections(attributes)).items() if folded(parts) in groups}
        return self._excerpt(other_groups(names, ["reference", "count"]))

    def with_metrics(self, metrics: Set[str]) -> Audit:
        """Its questions and answers, and at least these metrics for everyone and for single attributes."""
        pairs = {name for name, _ in self._rows.of("part")}
        return self._excerpt(other_metrics(metrics, pairs), "checklist", "question", "answer")

    def _excerpt(self, unwanted: bytes, *lists: str) -> Audit:
        if not self.is_current:
            return self.audit
        records = self._only("fact", "group", "part", "comparator", *lists)
        return self._audit_of(records | {"measurement": self._rows.figures(unwanted)}, self.settings)

    @cached_property
    def audit(self) -> Audit:
        audit = self._audit_of(self.records)
        return audit if self.is_current else migrated(audit)

    def _audit_of(self, records: Records, settings: Settings | None = None) -> Audit:
        edited = [Fact(EDITED, _EDITED_TEXT)] if self.edited else []
        return audit_of(
            records | {"fact": [*records["fact"], *edited]},
            settings,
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
    rows = list(changes(audit.id, saved.records if saved and saved.is_current else no_records(), records))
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
    """An audit in a few words: 'german.data, 2 flagged problems, 41 answers'."""
    verdicts = [problem.verdict for problem in audit.problems]
    amounts = (
        (verdicts.count(FLAGGED), "flagged problem", ""),
        (verdicts.count(WARNING), "warning", ""),
        (len({(each.checklist, each.question) for each in audit.answers if each.answer}), "answer", ""),
    )
    return ", ".join([subject(audit), *(counted(*amount) for amount in amounts if amount[0])])


def subject(audit: Audit) -> str:
    """What was audited, by its short name."""
    source = audit.facts.get("source") or next(iter(audit.settings.without_secrets().data), "")
    return audit.settings.table or Path(source).name or ("checklists" if audit.answers else "no data")


def sealed(rows: Sequence[Sequence[str]], closing: list[str]) -> bytes:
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
        if not content.startswith(_ROW_STARTS, line):
            break
        saves.append((cell_text(content[content.index(b",", line) + 1 : found].decode()), view[start:position]))
        start = position
    return saves, start


def is_unfinished(tail: bytes) -> bool:
    """Whether these last bytes of a file are the start of a save, as a killed process leaves it."""
    # After a power cut, some file systems fill the unwritten part with zeros.
    *whole, partial = tail.rstrip(b"\0").split(b"\n")
    lines_are_ours = all(
        line.startswith(_ROW_STARTS) and line.endswith(b",,,,,") and b"\0" not in line for line in whole
    )
    return lines_are_ours and any(start.startswith(partial[: len(start)]) for start in _ROW_STARTS)


def oldest_first(audits: Iterable[SavedAudit]) -> list[SavedAudit]:
    return sorted(audits, key=lambda saved: saved.created)


def with_results(listing: Sequence[SavedAudit]) -> Sequence[SavedAudit]:
    """Without the app's drafts, which hold only settings, unless there is nothing else."""
    return [saved for saved in listing if saved.kind != DRAFT] or listing
