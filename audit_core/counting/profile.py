"""A first look at a table's columns, before any of them has a role."""

from collections import Counter
from typing import NamedTuple

from ..readers.conventions import marks
from ..readers.table import SourceTable
from ..settings import Settings
from ..text import NOT_KNOWN, fold, merge_spellings
from .dates import is_date
from .numbers import Cells

PROFILED_VALUES = 400_000
"""Rows times columns that the profile looks at, so that it is quick on any table."""


class ColumnProfile(NamedTuple):
    name: str
    kind: str
    """number, date, text or empty."""
    distinct: int
    blanks: int
    rows: int
    """The first rows, which these figures are about."""
    complete: bool
    """Whether those are all the rows."""
    examples: tuple[str, ...]


def profile(table: SourceTable) -> list[ColumnProfile]:
    limit = max(200, PROFILED_VALUES // len(table.columns))
    rows = table.preview(0, limit + 1)
    columns = list(zip(*rows[:limit], strict=True)) or [()] * len(table.columns)
    found = []
    for name, cells in zip(table.columns, columns, strict=True):
        written = Counter(cells)
        blanks = sum(written.pop(text) for text in list(written) if not text or text.isspace())
        common = [text.strip() for text, _ in written.most_common(200)]
        distinct = len(set(map(fold, written))) if len(written) < 2000 else len(written)
        known = [text for text in common if fold(text) not in NOT_KNOWN]
        kind = "number" if all(map(marks, known)) else "date" if all(map(is_date, known[:20])) else "text"
        kind = kind if common else "empty"
        found.append(ColumnProfile(name, kind, distinct, blanks, len(cells), len(rows) <= limit, tuple(common[:5])))
    return found


def values(table: SourceTable, column: str, limit: int = 1000) -> list[tuple[str, int]]:
    """A column's commonest values over all rows, each with its rows. Blank is the empty text."""
    found = table.find(column)
    with table.workspace.lock:
        cells = table.counted([found]) or table.count([found])
        return merge_spellings(Cells(table, cells, Settings()).spellings(found, limit))
