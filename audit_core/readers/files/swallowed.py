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
        whole = [row for row in rows if len(row) == width]
        for position, column in enumerate(zip(*whole, strict=True)):
            values = [_pattern(cell) for cell in column if cell.strip() and not LINE_END.search(cell)]
            # Names and free text say nothing of what the next row will hold.
            if values and len(set(values)) <= max(2, len(values) / 2):
                self._usual[position] = set(values)

    def swallowed(self, record: Record) -> bool:
        return any(self._holds_rows(cell, at) for at, cell in enumerate(record) if "\n" in cell or "\r" in cell)

    def _holds_rows(self, cell: str, position: int) -> bool:
        first, *middle, last = map(self._fields, LINE_END.split(cell))
        middle = [fields for fields in middle if fields != [""]]
        rows = [fields for fields in middle if len(fields) == self._width]
        # The cell would begin with the end of one row and end with the start of another: together, one more row.
        ends_fit = len(first) == self._width - position and len(last) == position + 1
        regular = ends_fit and len(rows) == len(middle)
        if ends_fit:
            rows.append([*last[:-1], "", *first[1:]])
        if not self._padded and self._separator in cell:
            rows = [row for row in rows if not _is_prose(row)]
        familiar = max(map(self._familiar, rows), default=0)
        if familiar >= (1 if regular else 2):
            return True
        separators = cell.count(self._separator)
        by_shape_alone = regular and bool(rows) and not self._padded and self._separator != " "
        return by_shape_alone and separators >= (2 if self._usual else 1)

    def _fields(self, line: str) -> Record:
        return re.split(" +", line) if self._separator == " " else line.split(self._separator)

    def _familiar(self, row: Record) -> int:
        """How many values are usual for their columns, or 0 if most are not."""
        usual = [_pattern(row[at]) in values for at, values in self._usual.items() if row[at].strip()]
        return sum(usual) if 2 * sum(usual) >= len(usual) else 0


def _pattern(cell: str) -> str:
    return _DIGITS.sub("0", cell.strip())


def _is_prose(fields: Record) -> bool:
    """Sentences have a space after a comma. The field that begins a line has no comma before it."""
    spaced = sum(field.startswith(" ") for field in fields)
    return spaced > 0 and 2 * spaced >= len(fields) - 1
