"""Reads a history that is no longer as it was written: saved again by a spreadsheet, or damaged."""

import csv
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ..errors import InputError
from ..files import decode, long_csv_cells
from ..result import VERDICTS
from .cells import cell_number, cell_text, number_cell, text_cell
from .records import AT, COLUMNS, FORMAT, FORMATS, KEEP, RECORDS, Records, apply, no_records, numbers_in
from .saves import CLOSING, EDITED, RECORD, Save, sealed

_HEADER = re.compile(r'([,;\t|])[ "]*record[ "]*(?:\1|$)', re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffd]")
_QUOTED_ROW = re.compile(r'"\d,')
_CHECK = re.compile(r"(x[0-9a-f]{8})(?:t(-?\d*))?")
_DECIMAL_COMMA = re.compile(r"-?(?:0,\d+|[\d.]+,(?:\d{1,2}|\d{4,}))(?:[eE].*|\s*%)?")
_FRACTION = re.compile(r"-?0\.\d+")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[,.'’\s]\d{3})+")
_TITLE_LINES = 20
_MOST_LINES = 100


@dataclass
class Resaved:
    """What could be read, as saves in the form in which this release writes them."""

    saves: list[tuple[str, Save]] = field(default_factory=list)
    damage: list[tuple[int, str]] = field(default_factory=list)
    """Line numbers, each with what is wrong there."""
    unfinished: bool = False
    additions: bool = False
    """Someone has added titles or columns, which the saves do not hold."""


@long_csv_cells()
def read_resaved(content: bytes, name: str) -> Resaved | None:
    """None if the file has no history's header."""
    lines = list(_lines(content, name))
    if lines and lines[0].strip('";') == ",".join(COLUMNS) and (";" in lines[0] or any(map(_QUOTED_ROW.match, lines))):
        # A spreadsheet that expects semicolons has taken each row for one cell, and quoted it again.
        lines = [";".join(next(csv.reader([line], delimiter=";"), ())).rstrip(";") for line in lines]
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        if found := _HEADER.search(line):
            header = [cell.casefold() for cell in _cells(line, found[1])]
            if {"format", "audit", "record"} <= set(header):
                rows = [(n, _cells(text, found[1])) for n, text in _rows(lines, number, found[1])]
                reader = _Reader(name, header, number, [(n, cells) for n, cells in rows if any(cells)])
                reader.reading.additions |= any(t.strip(',; \t"') and "sep=" not in t for t in lines[: number - 1])
                return reader.read()
    return None


def _lines(content: bytes, name: str) -> Iterator[str]:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = decode(content, name).encode()
    # Line by line, so that one damaged byte does not change how every other line is read.
    for line in content.splitlines():
        try:
            yield line.decode("utf-8").lstrip("\ufeff").rstrip("\x1a")
        except UnicodeDecodeError:
            yield line.decode("cp1252", "replace")


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, str]]:
    """A cell may have been given a line break, but a stray quote must not swallow the rows after it."""
    new_row = re.compile(rf'"?\d"?{re.escape(delimiter)}')
    row, first = "", start + 1
    for number, line in enumerate(lines[start:], start + 1):
        if row.count('"') % 2 and number - first < _MOST_LINES and not new_row.match(line):
            row += f"\n{line}"
        else:
            yield first, row
            row, first = line, number
    yield first, row


def _cells(line: str, delimiter: str) -> list[str]:
    if _CONTROL.search(line):
        return ["?"]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return ["?"]


class _Reader:
    def __init__(self, name: str, header: list[str], line: int, rows: list[tuple[int, list[str]]]) -> None:
        self.reading = Resaved()
        self.rows = []
        absent = [column for column in COLUMNS if column not in header]
        order = [header.index(column) if column in header else len(header) for column in COLUMNS]
        added = [position for position, column in enumerate(header) if column not in COLUMNS]
        for number, cells in rows:
            if [cell.casefold() for cell in cells[:3]] == header[:3]:
                continue
            cells += [""] * (len(header) + 1 - len(cells))
            _refuse_newer(cells[order[0]], cells[order[2]], name)
            self.reading.additions |= any(cells[position] for position in added)
            self.rows.append((number, [cells[position] for position in order], any(cells[len(header) :])))
        if absent:
            self.reading.damage.append((line, f"the column '{absent[0]}' is missing"))
            self.rows = []
        numbers = (cells[AT[name]] for _, cells, _ in self.rows for name in numbers_in(cells[RECORD]))
        self.decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, numbers))
        self.states: dict[tuple[str, str], Records] = {}
        self.numbers: dict[str, int] = {}
        self.edited: set[str] = set()

    def read(self) -> Resaved:
        pending: list[tuple[int, list[str]]] = []
        for line, cells, too_long in self.rows:
            try:
                if too_long:
                    raise ValueError("the row has too many cells")
                cells = self._tidy(cells)
                if cells[RECORD] == CLOSING:
                    rows, pending = pending, []
                    self._close(rows, cells)
                else:
                    pending.append((line, cells))
            except ValueError as error:
                self.reading.damage.append((line, str(error)))
        self.reading.unfinished = bool(pending)
        return self.reading

    def _tidy(self, cells: list[str]) -> list[str]:
        version = re.fullmatch(r"(\d)(?:[.,]0+)?(?:[eE]\+?0+)?", cells[AT["format"]])
        if not version or version[1] not in FORMATS or cells[RECORD] not in (*RECORDS, KEEP, CLOSING):
            raise ValueError("this is not a row of a history")
        tidy = [text_cell(cell_text(cell)) if cell else "" for cell in cells]
        tidy[AT["format"]] = version[1]
        if cells[RECORD] in ("measurement", "finding") and cells[AT["verdict"]] not in ("", *VERDICTS):
            raise ValueError(f"'{cells[AT['verdict']][:40]}' is not a verdict")
        if cells[RECORD] == "finding" and not cells[AT["value"]]:
            raise ValueError("the finding's weight is missing")
        for name in numbers_in(cells[RECORD]):
            if cell := cells[AT[name]]:
                # A weighted rate's counts have fractions, which we write behind an apostrophe.
                is_weighted = name in ("code", "text") and cell.startswith("'")
                tidy[AT[name]] = self._number(cell, whole=not (is_weighted or name in ("value", "low", "high")))
        return tidy

    def _number(self, cell: str, whole: bool) -> str:
        text = cell.removeprefix("'").replace("−", "-")
        if cell.startswith("'"):
            text = text.replace(",", ".")
        # Where the spreadsheet took a number with a point for text, it is still as we wrote it.
        as_written = cell.startswith("'") or _FRACTION.fullmatch(text)
        mark, other = ",." if self.decimal_comma and not as_written else ".,"
        integer, _, fraction = (text, "", "") if whole and _GROUPED.fullmatch(text) else text.partition(mark)
        if _GROUPED.fullmatch(integer):
            integer = re.sub(r"[^-\d]", "", integer)
        text = f"{integer}.{fraction}" if fraction else integer.replace(other, ".")
        with suppress(ValueError):
            number = float(text[:-1] + "e-2") if text.endswith("%") else cell_number(text)
            # We write infinity behind an apostrophe; a bare one was typed in.
            if cell.startswith("'") or math.isfinite(number or 0):
                return number_cell(number)
        raise ValueError(f"'{cell[:40]}' is not a number")

    def _close(self, pending: list[tuple[int, list[str]]], closing: list[str]) -> None:
        audit_id, check = closing[1], _CHECK.fullmatch(closing[AT["check"]])
        if not check or not closing[AT["n"]].isdigit():
            raise ValueError("the row that closes a save is incomplete")
        # Rows beyond the count belong to an earlier save whose closing row was lost.
        lost = max(0, len(pending) - int(closing[AT["n"]]))
        if lost:
            self.reading.damage.append((pending[0][0], "the rows from here on belong to no complete save"))
            if pending[lost - 1][1][1] == audit_id:
                return
        rows = [cells for _, cells in pending[lost:]]
        if len(rows) < int(closing[AT["n"]]) or any(cells[1] != audit_id for cells in rows):
            raise ValueError("rows of the save that ends here have been removed or moved")
        number = self.numbers.get(audit_id, 0) + 1
        if closing[AT["value"]] != str(number):
            raise ValueError("an earlier save of this audit is missing or repeated")
        try:
            for cells in rows:
                apply(self.states.setdefault((audit_id, cells[AT["format"]]), no_records()), cells)
        except (LookupError, ValueError):
            raise ValueError("the save that ends here changes rows that are not there") from None
        self.numbers[audit_id] = number
        self.reading.saves.append((cell_text(audit_id), self._sealed(rows, closing, check)))

    def _sealed(self, rows: list[list[str]], closing: list[str], check: re.Match[str]) -> bytes:
        """The save as we would write it, marked if that is not how it once was."""
        if check[2] not in (None, "", "-") and not closing[AT["created"]].endswith("Z"):
            moment = datetime.fromtimestamp(int(check[2][:11]), UTC)
            closing[AT["created"]] = text_cell(moment.strftime("%Y-%m-%dT%H:%M:%SZ"))
        save = sealed(rows, closing)
        if closing[1] in self.edited or not save.rpartition(b",")[2].startswith(check[1].encode()):
            self.edited.add(closing[1])
            closing[AT["code"]] = EDITED
            return sealed(rows, closing)
        return save


def _refuse_newer(version: str, record: str, name: str) -> None:
    if record and version.isdecimal() and len(version) < 5 and int(version) > FORMAT:
        raise InputError(
            f"{name} is in history format {version}, from a newer audit-tui; this one reads up to format {FORMAT}.",
            remedy="Upgrade audit-tui, or use another history file. This one has not been changed.",
        )
