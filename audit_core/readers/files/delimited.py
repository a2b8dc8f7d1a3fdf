"""Delimited text. DuckDB reads a clean file where it lies; any other is first copied into a clean form."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TextIO

from ...errors import InputError
from ...files import file_encoding, long_csv_cells
from ...progress import stoppable
from ...settings.reading import ReadingOptions
from ...text import counted, fold_name, listed
from ..conventions import Record, decimal_mark, filled, find_layout, footer_rows
from ..signatures import last_bytes
from ..workspace import Workspace, literal
from .csv_records import SEPARATORS, split_hint
from .decoding import assumed, named_encoding
from .dialect import MAX_ROW, QUOTED, csv_reader, find_separator, named_separator, parse
from .lines import count_lines, empty_lines_at_end
from .part import Part, aliases
from .swallowed import LINE_END, RowShape

_TOO_LONG = f"is longer than the limit of {MAX_ROW:,} characters"
_HEAD_LINES = 200
_UNDECODED = re.compile("[\udc80-\udcff]")
_ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass
class _Survey:
    """What the lines below the header are, apart from totals and notes at the end."""

    rows: int = 0
    blank: int = 0
    headers: int = 0
    further_lines: int = 0
    """Those of a row after its first."""
    longest: int = 0
    """Characters in a row."""


class DelimitedPart(Part):
    has_filler = True

    heeds: tuple[str, ...] = ("columns", "delimiter", "encoding", "header_row")

    def __init__(self, workspace: Workspace, path: Path, name: str, options: ReadingOptions) -> None:
        self.workspace, self.path, self.name = workspace, path, name
        self.encoding = named_encoding(options.encoding) or file_encoding(path, name)
        self._encoding_is_guessed = not options.encoding
        self._repaired = False
        self._survey: _Survey | None = None
        with self._open() as file:
            head = "".join(islice(self._lines(file), options.header_row + _HEAD_LINES))
        if head.count("\0") * 4 > len(head):
            raise InputError(
                f"{name} is not text.",
                "If it is UTF-16 with no mark, set the encoding to utf-16-le (`--encoding utf-16-le`).",
            )
        hint, head = split_hint(head)
        self.separator = named_separator(options.delimiter) or hint or find_separator(workspace, head, options)
        records = parse(head, self.separator)
        self.layout = layout = find_layout(records, name, options.header_row, options.columns)
        self.header = layout.header
        first_row = records[layout.start - 1 if layout.header else layout.start]
        if options.columns and not filled(first_row) <= len(options.columns) <= layout.width:
            raise InputError(
                f"--columns gives {counted(len(options.columns), 'name')}, but {name} has "
                f"{counted(layout.width, 'column')}.",
                remedy="Give one name for each column, and check --delimiter.",
            )
        super().__init__(name, options.columns or _trimmed(layout.header, records[layout.start :]), "", "")
        self._top = records[: layout.start + 10]
        self._renamed = bool(options.columns) and self.row_with(*options.columns) == 0
        self._repeat = [] if layout.like_data else [_as_name(cell) for cell in self.header[: min(8, len(self.columns))]]
        self._learn_shape(head, records)
        self.decimal = decimal_mark(records[layout.start : layout.start + 50], self.separator)
        self._footers = footer_rows(self._tail(), records)
        if self._footers or f'{self.separator}  "' in head:
            self.repair()
        elif self.encoding == "utf-8" and layout.start <= 1 and not (layout.titles or _further_lines(records[0])):
            self._read_from(path, self.separator, skip=layout.start)
        else:
            self._copy()
        self._describe()

    def _describe(self) -> None:
        word = next((word for word, mark in SEPARATORS.items() if mark == self.separator), repr(self.separator))
        header = "a header row" if self.header else "no header row"
        self.notes = [f"{_ENCODINGS.get(self.encoding, self.encoding)} text, separated by {word}, with {header}."]
        if self._encoding_is_guessed and not self.encoding.startswith("utf"):
            self.notes.append(assumed(_ENCODINGS[self.encoding]))
        self.notes += self.skipped()

    def skipped(self) -> list[str]:
        survey = self._survey or _Survey(blank=empty_lines_at_end(self._text[0]))
        notes = [f"Skipped {counted(self.layout.titles, 'title row')}."] if self.layout.titles else []
        filler = [
            counted(n, kind) for n, kind in ((survey.blank, "blank row"), (survey.headers, "repeated header")) if n
        ]
        if filler:
            notes.append(f"Skipped {listed(filler)}.")
        if self._footers:
            notes.append(f"Skipped {counted(self._footers, 'row')} of totals or notes at the end.")
        if survey.further_lines:
            notes.append(f"Cells with line breaks take up {counted(survey.further_lines, 'further line')}.")
        return notes

    def row_with(self, *names: str) -> int:
        """The number of the first row near the top that holds these names, or 0."""
        wanted = set(map(fold_name, names))
        return next((number for number, row in enumerate(self._top, 1) if wanted <= set(map(fold_name, row))), 0)

    def _open(self, errors: str = "replace") -> TextIO:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return self.path.open(encoding=encoding, errors=errors, newline="")

    def _lines(self, file: TextIO) -> Iterator[str]:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW + 2), ""), 1):
            if len(line) > MAX_ROW and len(line.rstrip("\r\n")) > MAX_ROW:
                raise self._malformed(number, _TOO_LONG)
            yield line

    def _learn_shape(self, head: str, records: Sequence[Record]) -> None:
        bare = "".join(LINE_END.split(QUOTED.sub("x", head))[self.layout.titles :])
        padded = 2 * bare.count(self.separator + " ") > bare.count(self.separator)
        self._shape = RowShape(records[self.layout.start :], self.layout.width, self.separator, padded)
        # The titles and the header are read only here.
        line = 1
        for record in records[: self.layout.start]:
            self._check_quotes(line, record)
            line += 1 + _further_lines(record)

    def _check_quotes(self, line: int, record: Record) -> None:
        if self._shape.swallowed(record):
            raise self._malformed(
                line,
                "has a quote that swallows the next rows into one cell",
                "Remove the stray quote or write out the ditto mark. If the cell is a real note, put it on one line.",
            )

    def _tail(self) -> list[Record]:
        lines = last_bytes(self.path).decode(self.encoding, "replace").splitlines()
        while lines and not lines[-1].strip(self.separator + ' "'):
            lines.pop()
        # An odd number of quotes means the end of a cell that spans lines.
        last = takewhile(lambda line: line.count('"') % 2 == 0, reversed(lines[-10:]))
        return [next(iter(parse(line, self.separator)), []) for line in last][::-1]

    def _read_from(self, path: Path, separator: str, skip: int = 0, longest: int = 0) -> None:
        self._text = path, skip
        # Everything is pinned and read as text: DuckDB's guesses round numbers and drop rows.
        columns = ", ".join(f"c{position}: 'VARCHAR'" for position in range(len(self.columns)))
        # DuckDB's limit is in bytes, of which a character takes up to four, and a field has three around it.
        size = 4 * longest + 3 * len(self.columns) + 2
        room = f"max_line_size = {size}, buffer_size = {4 * size}, " if size > MAX_ROW else ""
        self.source = (
            f"read_csv({self.workspace.alias(path)}, auto_detect = false, header = false, skip = {skip}, "
            f"delim = {literal(separator)}, quote = '\"', escape = '\"', strict_mode = true, "
            f"allow_quoted_nulls = false, compression = 'none', {room}columns = {{{columns}}})"
        )

    def select(self, clean: bool) -> str:
        if not clean or self._repaired:
            return self.source
        # In a table of one column, `""` is a blank value and an empty line is nothing.
        filler = f"trim(concat({aliases(len(self.columns))})) = ''" if len(self.columns) > 1 else "c0 IS NULL"
        if len(self._repeat) > 1:
            same = (f"lower(trim(concat(c{at}), ' \ufeff')) = {literal(name)}" for at, name in enumerate(self._repeat))
            filler += f" OR ({' AND '.join(same)})"
        return f"(SELECT * FROM {self.source} WHERE NOT ({filler}))"

    def _copy(self) -> None:
        """The data rows alone, in UTF-8."""
        try:
            with self._open("strict") as file, long_csv_cells():
                self._skip_to_data(self._lines(file))
                self._read_from(self.workspace.utf8_copy(file), self.separator)
        except UnicodeError:
            self.repair()

    def _skip_to_data(self, lines: Iterator[str]) -> int:
        """Reads past the titles and the header, and says how many lines they take."""
        above = csv_reader(lines, self.separator)
        list(islice(above, self.layout.start))
        return above.line_num

    def measure(self) -> int:
        """Its lines below the header, each of which is a row unless `explain` finds otherwise."""
        if self._survey:
            return self._survey.rows
        path, skip = self._text
        return count_lines(path) - skip

    def explain(self) -> int:
        if not self._survey:
            deque(self._data_rows(), maxlen=0)
        return self.measure()

    def repair(self) -> bool:
        """Write the rows out one by one, which copes with mixed line ends and names a faulty line."""
        if self._repaired:
            return False
        copy = self.workspace.new_file()
        with copy.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out, quoting=csv.QUOTE_ALL)
            # DuckDB takes the first line end for the file's, even one inside quotes.
            writer.writerow(range(len(self.columns)))
            writer.writerows(self._data_rows())
        self._read_from(copy, ",", skip=1, longest=self._survey.longest if self._survey else 0)
        self._repaired = True
        return True

    def _data_rows(self) -> Iterator[Record]:
        """The rows as a second parser reads them. Every other line is accounted for in the survey, or refused."""
        if self._encoding_is_guessed:
            self.encoding = file_encoding(self.path, self.name, settle=True)
        survey, width, repeat = _Survey(), len(self.columns), self._repeat
        held: deque[tuple[int, Record]] = deque()
        with self._open("surrogateescape") as file, long_csv_cells(MAX_ROW):
            for numbered in stoppable(self._strict_records(file, survey)):
                held.append(numbered)
                if len(held) <= self._footers:
                    continue
                line, record = held.popleft()
                if len(record) != width:
                    if len(record) < width or filled(record[width:]):
                        raise self._misshapen(line, len(record))
                    record = record[:width]
                if len(repeat) > 1 and _as_name(record[0]) == repeat[0] and list(map(_as_name, record[:8])) == repeat:
                    if self._renamed:
                        remedy = "If the file has no header, leave out --header-row; if it has, leave out --columns."
                        raise self._malformed(line, "equals the row given as the header, and could be data", remedy)
                    survey.headers += 1
                else:
                    survey.rows += 1
                    yield record
        self._survey = survey
        self._describe()

    def _strict_records(self, file: TextIO, survey: _Survey) -> Iterator[tuple[int, Record]]:
        """Each row that is not blank, with the line that it starts on."""
        lines = self._lines(file)
        above = self._skip_to_data(lines)
        reader, line = csv_reader(lines, self.separator, strict=True), above + 1
        try:
            for record in reader:
                text = "".join(record)
                if not text.isascii() and _UNDECODED.search(text):
                    remedy = "Save the whole file as UTF-8, or set --encoding."
                    raise self._malformed(line, f"is not in {self.encoding}", remedy)
                if len(text) > survey.longest:
                    survey.longest = len(text)
                    if len(text) > MAX_ROW:
                        raise self._malformed(line, _TOO_LONG)
                if further := above + reader.line_num - line:
                    self._check_quotes(line, record)
                    survey.further_lines += further
                if text.strip() or (record and len(self.columns) == 1):
                    yield line, record
                else:
                    survey.blank += 1
                line += further + 1
        except csv.Error as error:
            fault = f"has a quote out of place or a cell past the limit of {MAX_ROW:,} characters"
            raise self._malformed(line, fault) from error

    def _misshapen(self, line: int, fields: int) -> InputError:
        return self._malformed(line, f"has {counted(fields, 'field')}, not {len(self.columns)}")

    def _malformed(self, line: int, fault: str, remedy: str = "") -> InputError:
        return InputError(
            f"Line {line:,} of {self.name} {fault}.",
            remedy or "Correct or remove that line; text that holds the separator needs double quotes.",
        )


def _further_lines(record: Record) -> int:
    return sum(len(LINE_END.findall(cell)) for cell in record)


def _as_name(cell: str) -> str:
    return cell.strip(" \ufeff").lower()


def _trimmed(header: Record, body: Sequence[Record]) -> Record:
    """The header without the nameless, empty columns that trailing separators leave."""
    width = len(header)
    while not header[width - 1].strip() and not any(filled(record[width - 1 : width]) for record in body):
        width -= 1
    return header[:width]
