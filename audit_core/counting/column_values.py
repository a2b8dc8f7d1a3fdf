"""A look at single columns while the user makes up their mind. Each column is counted once at most."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError
from ..readers.table import SourceTable
from ..result import MISSING
from ..settings import Settings
from ..settings.auditing import NOBODY
from ..settings.conditions import Condition
from ..settings.specs import GroupBy
from ..stats.confusion import NAMED, OTHER, UNKNOWN
from ..text import merge_spellings
from . import ages, scope
from .conditions import meets
from .dates import Days
from .groups import MAX_GROUPS, Grouping, column_of, grouping
from .numbers import Cells
from .outcomes import outcomes
from .profile import ColumnProfile, profiled_rows
from .steps import stages
from .sum_suggestions import MOST_ROWS, WHOLES, RowSums, ShareColumn, row_sums, share_column

MOST_OFFERED = 5000
_WHO = ("protected", "group", "known", "missing", "decimal", "where", "age_on", "date_order", "count")


class Matches(NamedTuple):
    """Rows."""

    total: int
    each: list[int]
    every: int
    some: int


class Passes(NamedTuple):
    """Rows. Those who withdrew at a stage, or whose result there is not known, are not among those it judged."""

    stage: str
    passed: int
    judged: int


class Category(NamedTuple):
    attribute: str
    group: str
    share: float


class ColumnValues:
    """Its methods query the table, so they belong in a job. Its attributes are what they have found."""

    def __init__(self, table: SourceTable) -> None:
        self.table = table
        self.profile: list[ColumnProfile] = []
        self.values: dict[str, list[tuple[str, int]]] = {}
        self._counts: dict[frozenset[str], str] = {}
        self._first_rows: Sequence[Sequence[str | None]] = ()

    def _cells(self, columns: list[str], settings: Settings) -> Cells:
        if not (self.table.counted(columns) or (key := frozenset(columns)) in self._counts):
            self._counts[key] = self.table.count(list(dict.fromkeys(columns)))
        name = self._counts.get(frozenset(columns)) or self.table.counted(columns)
        return Cells.of(self.table, name, settings, columns)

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

    def _shares(self, column: str) -> ShareColumn:
        self._first_rows = self._first_rows or self.table.preview(0, min(MOST_ROWS, profiled_rows(self.table)))
        at = list(self.table.columns).index(self.table.find(column))
        if not (found := share_column(column, [row[at] for row in self._first_rows])):
            raise InputError(f"{column} does not hold probabilities, percentages, or yes and no.")
        return found

    def sums(self, columns: Sequence[str]) -> tuple[RowSums, list[float]]:
        """How well these columns add up in the first rows, and each one's share of them all."""
        members = list(map(self._shares, columns))
        total = sum(each.total for each in members) or 1
        sums = min((row_sums(members, whole) for whole in WHOLES), key=lambda each: (-each.adding_up, each.error))
        return sums, [each.total / total for each in members]

    def to_tick(self, column: str) -> list[tuple[str, int]]:
        """The commonest values, with their rows."""
        return merge_spellings(self._cells([column], Settings()).spellings(column, MOST_OFFERED))

    def matches(self, settings: Settings, conditions: Sequence[Condition]) -> Matches:
        """How many rows meet each of one or more conditions, all of them, and any."""
        columns = [column_of(self.table, each) for each in conditions]
        if any(ages.is_birth(self.table, settings, column) for column in columns):
            columns += ages.on_column(self.table, settings)
        cells = self._cells(columns, settings)
        days = Days(cells)
        tests = [meets(cells, each, days) for each in conditions]
        asked = ("true", *tests, " AND ".join(tests), " OR ".join(tests))
        sums = ", ".join(f"coalesce(sum(n) FILTER ({test}), 0)" for test in asked)
        [(total, *each, every, some)] = self.table.workspace.rows(f"SELECT {sums} FROM {days.joined(cells.name)}")
        return Matches(total, each, every, some)

    def passes(self, settings: Settings) -> list[Passes]:
        """Of each stage, as an audit would count them."""
        settings = settings.implied()
        if not scope.asks_of_births(self.table, settings):
            settings = settings.updated({"age_on": ""})
        columns = [column_of(self.table, each) for each in settings.stage]
        spelled = [column for column, each in zip(columns, settings.stage, strict=True) if not each.listing]
        spelled += [self.table.find(settings.label)] if settings.label else []
        columns += spelled
        cells = scope.narrowed(self._cells([*columns, *scope.columns_for(self.table, settings)], settings), columns, ())
        _, steps = stages(cells, dict(zip(spelled, outcomes(cells, spelled), strict=True)))
        found = []
        for name, step in steps.items():
            rows = dict(cells.rows(f"{step.decision.sql}, sum(n)", f"WHERE {step.reached or 'true'} GROUP BY 1"))
            rows.pop(UNKNOWN, None)
            found.append(Passes(name, rows.get(NAMED if settings.helps else OTHER, 0), sum(rows.values())))
        return found

    def categories_under(self, settings: Settings, share: float) -> list[Category]:
        """The known groups with less than this share of the assessments in scope."""
        from .counts import count

        counts = count(self.table, settings.only(_WHO).updated({"person": NOBODY}))
        everyone = counts.everyone.people
        return [
            Category(attribute.name, group, tally.people / everyone)
            for attribute in counts.attributes
            for group, tally in attribute.groups.items()
            if not attribute.is_pair and group not in attribute.unknown and 0 < tally.people < share * everyone
        ]
