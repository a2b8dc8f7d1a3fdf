"""A look at single columns while the user makes up their mind. Each column is counted once at most."""

from ..readers.table import SourceTable
from ..result import MISSING
from ..settings import Settings
from ..settings.specs import GroupBy
from ..text import merge_spellings
from . import scope
from .groups import MAX_GROUPS, Grouping, column_of, grouping
from .numbers import Cells
from .profile import ColumnProfile


class ColumnValues:
    """Its methods query the table, so they belong in a job. Its attributes are what they have found."""

    def __init__(self, table: SourceTable) -> None:
        self.table = table
        self.profile: list[ColumnProfile] = []
        self.values: dict[str, list[tuple[str, int]]] = {}
        self._counts: dict[frozenset[str], str] = {}

    def _cells(self, columns: list[str], settings: Settings) -> Cells:
        if not (self.table.counted(columns) or (key := frozenset(columns)) in self._counts):
            self._counts[key] = self.table.count(list(dict.fromkeys(columns)))
        return Cells(self.table, self._counts.get(frozenset(columns)) or self.table.counted(columns), settings)

    def find_values(self, columns: list[str]) -> dict[str, list[tuple[str, int]]]:
        for column in columns:
            if column not in self.values:
                self.values[column] = merge_spellings(self._cells([column], Settings()).spellings(column, MAX_GROUPS))
        return {column: self.values[column] for column in columns}

    def groups(self, settings: Settings, protected: GroupBy) -> tuple[list[tuple[str, int]], Grouping]:
        """The groups that an audit would make of one `--protected`, with their rows, and how they were made."""
        column = column_of(self.table, protected)
        cells = self._cells([column, *scope.columns_for(self.table, settings)], settings)
        cells = scope.narrowed(cells, [column], [protected])
        found = grouping(cells, protected)
        rows = dict(cells.rows(f"{found.sql}, sum(n)", "GROUP BY 1"))
        groups = [(group, rows.get(at, 0)) for at, group in enumerate(found.groups) if group != MISSING or at in rows]
        return groups, found
