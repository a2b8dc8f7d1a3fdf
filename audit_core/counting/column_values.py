"""ColumnValues at single columns while the user makes up their mind. Each column is counted once at most."""

from ..readers.table import SourceTable
from ..result import MISSING
from ..settings import Settings
from ..settings.specs import GroupBy
from ..text import merge_spellings
from .groups import MAX_GROUPS, Grouping, column_of, grouping
from .numbers import Cells
from .profile import ColumnProfile


class ColumnValues:
    """Its methods query the table, so they belong in a job. Its attributes are what they have found."""

    def __init__(self, table: SourceTable) -> None:
        self.table = table
        self.profile: list[ColumnProfile] = []
        self.values: dict[str, list[tuple[str, int]]] = {}
        self._counts: dict[str, str] = {}

    def _cells(self, column: str, settings: Settings) -> Cells:
        if not (self.table.counted([column]) or column in self._counts):
            self._counts[column] = self.table.count([column])
        return Cells(self.table, self._counts.get(column) or self.table.counted([column]), settings)

    def find_values(self, columns: list[str]) -> dict[str, list[tuple[str, int]]]:
        for column in columns:
            if column not in self.values:
                self.values[column] = merge_spellings(self._cells(column, Settings()).spellings(column, MAX_GROUPS))
        return {column: self.values[column] for column in columns}

    def groups(self, settings: Settings, protected: GroupBy) -> tuple[list[tuple[str, int]], Grouping]:
        """The groups that an audit would make of one `--protected`, with their rows, and how they were made."""
        cells = self._cells(column_of(self.table, protected), settings)
        found = grouping(cells, protected)
        rows = dict(cells.rows(f"{found.sql}, sum(n)", "GROUP BY 1"))
        groups = [(group, rows.get(at, 0)) for at, group in enumerate(found.groups) if group != MISSING or at in rows]
        return groups, found
