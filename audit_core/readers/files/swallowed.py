"""Two stray quotes are valid CSV for one long cell. This tells such a cell from a real note of several lines."""

import re
from collections.abc import Sequence

from ..conventions import Record

LINE_END = re.compile(r"\r\n|\r|\n")
_DIGITS = re.compile(r"\d+")


class RowShape:
    """What a file's rows look like, learnt from its first ones. `padded` rows have a space after each separator."""

    def __init__(self, rows: Sequence[Record], width: int, separator: str, padded: bool) -> None:
        self._width, self._separator, self._padded = width, separator, padded
        self._usual: dict[int, set[str]] = {}
        whole = [row[:width] for row in rows if len(row) >= width]
        for position, column in enumerate(zip(*whole, strict=True)):
            values = [_pattern(cell) for cell in column if cell.strip() and not LINE_END.search(cell)]
            # Names and free text say nothing of what the next row will hold.
            if values and len(set(values)) <= max(2, len(values) / 2):
                self._usual[position] = set(values)

    def swallowed(self, record: Record) -> bool:
        return any(self._holds_rows(record, at) for at, cell in enumerate(record) if "\n" in cell or "\r" in cell)

    def _holds_rows(self, record: Record, position: int) -> bool:
        cell, width = record[position], max(self._width, len(record))
        first, *middle, last = map(self._fields, LINE_END.split(cell))
        middle = [fields for fields in middle if fields != [""]]
        rows = [fields for fields in middle if len(fields) == width]
        # The cell would begin with the end of one row and end with the start of another: together, one more row.
        ends_fit = len(first) == width - position and len(last) == position + 1
        regular = ends_fit and len(rows) == len(middle)
        if ends_fit:
            rows.append([*last[:-1], "", *first[1:]])
        if not self._padded and self._separator in cell:
            rows = [row for row in rows if not _is_prose(row)]
        evidence = [self._usual_values(row, record) for row in rows]
        if any(sum(usual) >= max(1 if regular else 2, len(usual) / 2) for usual in evidence):
            return True
        # A row with a separator too many or too few still begins, or ends, as the others do.
        beginnings = [fields[: position or width] for fields in middle] + [last[:-1][:position]]
        if any(self._is_usual(part, record) for part in (*beginnings, [""] * (position + 1) + first[1:])):
            return True
        if not (regular and rows and self._separator in cell):
            return False
        ditto_marks = first[0] == last[-1] == ""
        if self._padded or self._separator == " ":
            # Sentences are spaced alike, so it takes more lines of one shape to show rows.
            return ditto_marks or len(rows) > 4
        # One line can have a row's shape by chance, so its values may speak against it.
        return ditto_marks or len(rows) > 1 or not evidence[0] or any(evidence[0])

    def _is_usual(self, part: Record, neighbour: Record) -> bool:
        if not self._padded and _is_prose([field for field in part if field]):
            return False
        usual = self._usual_values([*part, *[""] * self._width], neighbour)
        return sum(usual) >= max(2, 0.75 * len(usual))

    def _fields(self, line: str) -> Record:
        return re.split(" +", line) if self._separator == " " else line.split(self._separator)

    def _usual_values(self, row: Record, neighbour: Record) -> list[bool]:
        """For each value that can tell, whether it is usual for its column. A sorted file has new ones further on."""
        return [
            _pattern(row[at]) in values or [row[at].strip()] == neighbour[at : at + 1]
            for at, values in self._usual.items()
            if row[at].strip()
        ]


def _pattern(cell: str) -> str:
    return _DIGITS.sub("0", cell.strip())


def _is_prose(fields: Record) -> bool:
    """Sentences have a space after a comma. The field that begins a line has no comma before it."""
    spaced = sum(field.startswith(" ") for field in fields)
    return spaced > 0 and 2 * spaced >= len(fields) - 1
