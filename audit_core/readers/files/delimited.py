"""Delimited text. DuckDB reads a clean file where it lies; any other is first copied into a clean form."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, TextIO

import duckdb

from ...errors import InputError
from ...files import file_encoding, long_csv_cells
from ...progress import stoppable
from ...settings.reading import ReadingOptions
from ...text import counted
from ..conventions import Record, decimal_mark, filled, find_layout, footer_rows, usual_width
from ..workspace import Workspace, literal
from .csv_records import SEPARATORS, split_hint
from .part import Part, aliases

MAX_ROW = 2_000_000
"""Characters in one row, and so in one cell."""
_BLOCK = 1 << 16
_HEAD_LINES = 200
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"[^"]*(?:""[^"]*)*(?:"|\Z)')
_UNDECODED = re.compile("[\udc80-\udcff]")
_ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}


class DelimitedPart(Part):
    has_filler = True

    heeds: tuple[str, ...] = ("columns", "delimiter", "encoding", "header_row")

    def __init__(self, workspace: Workspace, path: Path, name: str, options: ReadingOptions) -> None:
        self.workspace, self.path, self.name = workspace, path, name
        self.encoding = _named_encoding(options.encoding) or file_encoding(path, name)
        self._encoding_is_guessed = not options.encoding
        self._repaired = False
        with self._open() as file:
            head = "".join(islice(self._lines(file), options.header_row + _HEAD_LINES))
        if head.count("\0") * 4 > len(head):
            raise InputError(f"{name} is not text.", "If it is UTF-16 with no mark, give --encoding utf-16-le.")
        hint, head = split_hint(head)
        self.separator = _named_separator(options.delimiter) or hint or self._separator(head, options)
        records = _parse(head, self.separator)
        self._check_ditto_marks(records)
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
        self.decimal = decimal_mark(records[layout.start : layout.start + 50], self.separator)
        self._footers = footer_rows(self._tail(), records)
        if self._footers or f'{self.separator}  "' in head:
            self.repair()
        elif self.encoding == "utf-8" and layout.start <= 1 and not layout.titles:
            self._read_from(path, self.separator, skip=layout.start)
        else:
            self._copy()
        self._describe()

    def _describe(self) -> None:
        word = next((word for word, mark in SEPARATORS.items() if mark == self.separator), repr(self.separator))
        header = "a header row" if self.header else "no header row"
        self.notes = [f"{_ENCODINGS.get(self.encoding, self.encoding)} text, separated by {word}, with {header}."]
        self.notes += self.skipped()

    def skipped(self) -> list[str]:
        notes = [f"Skipped {counted(self.layout.titles, 'title row')}."] if self.layout.titles else []
        if self._footers:
            notes.append(f"Skipped {counted(self._footers, 'row')} of totals or notes at the end.")
        return notes

    def _open(self, errors: str = "replace") -> TextIO:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return self.path.open(encoding=encoding, errors=errors, newline="")

    def _lines(self, file: TextIO) -> Iterator[str]:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW), ""), 1):
            if len(line) == MAX_ROW:
                raise self._malformed(number, f"is longer than the limit of {MAX_ROW:,} characters")
            yield line

    def _separator(self, head: str, options: ReadingOptions) -> str:
        sample = self.workspace.new_file()
        # What is inside quotes says nothing of the separator, and the head may end in the middle of it.
        rows = (
            line
            for line in _QUOTED.sub("x", head).splitlines()[max(0, options.header_row - 1) :]
            if line.strip(" ,;\t|")
        )
        sample.write_text("\n".join(rows), encoding="utf-8")
        try:
            [(found,)] = self.workspace.rows(
                f"SELECT Delimiter FROM sniff_csv({literal(str(sample))}, ignore_errors = true, "
                "all_varchar = true, quote = '\"', escape = '\"', comment = '')"
            )
        except duckdb.InvalidInputException:
            found = ","
        if usual_width(_parse(head, found)) > 1 or len(options.columns) == 1:
            return found
        # DuckDB never proposes a space, which in a file of one column is part of the values.
        widths = [filled(record) for record in _parse(head, " ") if filled(record)]
        usual = max(widths, key=widths.count, default=1)
        regular = widths.count(usual) >= 0.75 * len(widths)
        return " " if regular and usual > 1 and (usual > 2 or widths[0] == usual) else found

    def _check_ditto_marks(self, records: Sequence[Record]) -> None:
        """Two lone quotes are valid CSV for one long cell, which would swallow the rows between them."""
        for number, record in enumerate(records, 1):
            for cell in record:
                whole = "\n" in cell and cell.count(self.separator) == (len(record) - 1) * cell.count("\n")
                if whole and len(record) > 1 and cell[0] in f"{self.separator}\r\n":
                    raise self._malformed(
                        number, "has a lone quote that swallows the next rows", "Write the value out."
                    )

    def _tail(self) -> list[Record]:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - _BLOCK))
            lines = file.read().decode(self.encoding, "replace").splitlines()
        while lines and not lines[-1].strip(self.separator + ' "'):
            lines.pop()
        # An odd number of quotes means the end of a cell that spans lines.
        last = takewhile(lambda line: line.count('"') % 2 == 0, reversed(lines[-10:]))
        return [next(iter(_parse(line, self.separator)), []) for line in last][::-1]

    def _read_from(self, path: Path, separator: str, skip: int = 0) -> None:
        # Everything is pinned and read as text: DuckDB's guesses round numbers and drop rows.
        columns = ", ".join(f"c{position}: 'VARCHAR'" for position in range(len(self.columns)))
        self.source = (
            f"read_csv({self.workspace.alias(path)}, auto_detect = false, header = false, skip = {skip}, "
            f"delim = {literal(separator)}, quote = '\"', escape = '\"', strict_mode = true, "
            f"allow_quoted_nulls = false, compression = 'none', columns = {{{columns}}})"
        )

    def select(self, clean: bool) -> str:
        if not clean:
            return self.source
        # In a table of one column, `""` is a blank value and an empty line is nothing.
        filler = f"trim(concat({aliases(len(self.columns))})) = ''" if len(self.columns) > 1 else "c0 IS NULL"
        names = list(enumerate(self.header[: min(8, len(self.columns))]))
        if len(names) > 1:
            same = (f"trim(concat(c{at}), ' \ufeff') = {literal(name.strip())}" for at, name in names)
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
        above = _reader(lines, self.separator)
        list(islice(above, self.layout.start))
        return above.line_num

    @long_csv_cells(MAX_ROW)
    def repair(self) -> bool:
        """Go through the rows one by one, which copes with mixed line ends and names a faulty line."""
        if self._repaired:
            return False
        if self._encoding_is_guessed:
            self.encoding = file_encoding(self.path, self.name, settle=True)
        copy = self.workspace.new_file()
        with self._open("surrogateescape") as file, copy.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out, quoting=csv.QUOTE_ALL)
            # DuckDB takes the first line end for the file's, even one inside quotes.
            writer.writerow(self.columns)
            width = len(self.columns)
            held: deque[tuple[int, Record]] = deque()
            for numbered in stoppable(self._strict_records(file)):
                held.append(numbered)
                if len(held) > self._footers:
                    line, record = held.popleft()
                    if len(record) < width or (len(record) > width and filled(record[width:])):
                        raise self._malformed(line, f"has {counted(len(record), 'field')}, not {width}")
                    writer.writerow(record[:width])
        self._read_from(copy, ",", skip=1)
        self._repaired = True
        self._describe()
        return True

    def _strict_records(self, file: TextIO) -> Iterator[tuple[int, Record]]:
        """Each row that is not blank, with the line that it starts on."""
        lines = self._lines(file)
        above = self._skip_to_data(lines)
        reader, line = _reader(lines, self.separator, strict=True), above + 1
        try:
            for record in reader:
                text = "".join(record)
                if not text.isascii() and _UNDECODED.search(text):
                    remedy = "Save the whole file as UTF-8, or give --encoding."
                    raise self._malformed(line, f"is not in {self.encoding}", remedy)
                if text.strip() or (record and len(self.columns) == 1):
                    yield line, record
                line = above + reader.line_num + 1
        except csv.Error as error:
            fault = f"has a quote out of place or a cell past the limit of {MAX_ROW:,} characters"
            raise self._malformed(line, fault) from error

    def _malformed(self, line: int, fault: str, remedy: str = "") -> InputError:
        return InputError(
            f"Line {line:,} of {self.name} {fault}.",
            remedy or "Correct or remove that line; text that holds the separator needs double quotes.",
        )


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


@long_csv_cells()
def _parse(text: str, separator: str) -> list[Record]:
    return list(_reader(io.StringIO(text[: 4 * MAX_ROW], newline=""), separator))


def _trimmed(header: Record, body: Sequence[Record]) -> Record:
    """The header without the nameless, empty columns that trailing separators leave."""
    width = len(header)
    while not header[width - 1].strip() and not any(filled(record[width - 1 : width]) for record in body):
        width -= 1
    return header[:width]


def _named_encoding(name: str) -> str:
    try:
        "".encode(name or "utf-8")
    except LookupError as error:
        raise InputError(f"There is no encoding named '{name}'.", "Try utf-8, utf-16 or cp1252.") from error
    return codecs.lookup(name).name.removesuffix("-sig") if name else ""


def _named_separator(name: str) -> str:
    separator = {**SEPARATORS, "\\t": "\t", "pipe": "|"}.get(name.lower(), name)
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise InputError(f"--delimiter cannot be '{name}'.", f"Give one character, or {', '.join(SEPARATORS)}.")
    return separator
