"""The numbers in a column of ages that are nobody's age, and stand for 'not known'."""

from collections.abc import Mapping
from typing import NamedTuple

from ..metrics.counts import NO_AGES, OLDEST
from ..readers.table import SourceTable
from ..text import plain
from .names import names_an_age_in_years

NEGATIVE, TOO_OLD = "<0", f">{OLDEST}"
RANGES = frozenset((NEGATIVE, TOO_OLD))
"""Each stands among the codes for every number that it describes."""
CHILDHOOD = 14
"""Years. Numbers that never reach this may be codes of bands, or on another scale."""
FEW = 12
"""Different values. So many negative ones are listed, and no more adult ones are the edges of bands."""
STRAY = 0.02
"""The share of rows that slips of the hand can account for."""
HEAP = 10
"""A possible age is a code if it is this many times as common as all its neighbours together."""
NEIGHBOURS = {1: range(2, CHILDHOOD), 98: range(90, 98), 99: range(90, 98)}
"""The usual codes that are possible ages too, each with the ages that real people of that age would come with."""


def heaps(rows: Mapping[int, float]) -> set[int]:
    """Those of NEIGHBOURS that stand alone, given the rows of each age in whole years."""
    return {
        code for code, near in NEIGHBOURS.items() if rows.get(code, 0) > HEAP * sum((rows.get(x, 0) for x in near), 1)
    }


class _Spread(NamedTuple):
    """Of a column's numbers, apart from the usual codes. Each range has its different values, and its rows."""

    lowest: list[float] | None
    years: dict[int, int]
    """The rows of each possible age over 0, in whole years."""
    rows: int
    adult_values: int
    child_values: int
    mirrored_values: int
    """Those as far under 0 as a child's age is over it."""
    negative_rows: int
    heap_rows: int
    """Of the commonest negative value."""
    zero_rows: int
    old_rows: int
    """Over the oldest age."""
    old_heap_rows: int

    @property
    def heaps(self) -> set[int]:
        return heaps(self.years) if self.adult_values > FEW else set()

    def between(self, first: int, end: int) -> int:
        return sum(self.years.get(age, 0) for age in set(range(first, end)) - self.heaps)

    @property
    def child_rows(self) -> int:
        return self.between(0, CHILDHOOD)

    @property
    def are_adults(self) -> bool:
        """The age of a thing starts at 0, and one in months or days runs on past 100."""
        outside = max(self.child_rows, self.between(100, OLDEST + 1))
        return self.adult_values > FEW and outside <= STRAY * self.rows and 2 * self.old_rows < self.rows

    @property
    def has_too_old(self) -> bool:
        """Unless they are adults', only slips and one code. More would be ages in months or days."""
        are_few = self.old_rows <= self.old_heap_rows + STRAY * self.rows and 2 * self.old_rows < self.rows
        return self.old_rows > 0 and self.adult_values > FEW and (are_few or self.are_adults)

    @property
    def is_centred(self) -> bool:
        """Whether the numbers run on through 0, and past the codes of one digit, as an age less its mean does."""
        runs_on = 2 * self.mirrored_values >= self.child_values and min(self.lowest or [0]) < -9
        return runs_on and min(self.child_rows, self.negative_rows - self.heap_rows) > STRAY * self.rows

    @property
    def zero_is_code(self) -> bool:
        times = HEAP if self.child_rows > STRAY * self.rows else 1
        return self.adult_values > FEW and self.zero_rows > times * self.child_rows


def as_number(table: SourceTable, column: str) -> str:
    """SQL that is good enough to tell a code, before the column's decimal mark is known."""
    text = table.local(column)
    return f"coalesce(TRY_CAST({text} AS DOUBLE), TRY_CAST(replace({text}, ',', '.') AS DOUBLE))"


def _spread(table: SourceTable, relation: str, column: str) -> _Spread:
    # All fractions between two whole numbers count as one value, so that unrounded ages stay few.
    values = (
        "SELECT CASE WHEN age = floor(age) THEN age ELSE floor(age) + 0.5 END AS x, sum(n) AS n "
        f"FROM (SELECT {as_number(table, column)} AS age, n FROM {relation}) GROUP BY 1"
    )
    [(lowest, possible, *counts)] = table.workspace.rows(
        f"SELECT min(x, {FEW + 1}) FILTER (x < 0), list((x, n)) FILTER (x > 0 AND x <= {OLDEST}), sum(n), "
        f"count(*) FILTER (x >= {CHILDHOOD}), count(*) FILTER (x > 0 AND x < {CHILDHOOD}), "
        f"count(*) FILTER (x < 0 AND x > -{CHILDHOOD}), sum(n) FILTER (x < 0), max(n) FILTER (x < 0), "
        f"sum(n) FILTER (x = 0), sum(n) FILTER (x > {OLDEST}), max(n) FILTER (x > {OLDEST}) "
        f"FROM ({values}) WHERE isfinite(x) AND x NOT IN ({', '.join(NO_AGES)})"
    )
    years: dict[int, int] = {}
    for age, rows in possible or ():
        years[int(age)] = years.get(int(age), 0) + rows
    return _Spread(lowest, years, *(each or 0 for each in counts))


def _codes(spread: _Spread) -> frozenset[str]:
    found = [*NO_AGES, *map(str, spread.heaps), *[TOO_OLD] * spread.has_too_old]
    if spread.adult_values and not spread.is_centred:
        negative = spread.lowest or []
        whole = [plain(each) for each in negative[-FEW:] if each.is_integer()]
        found += [*whole, *[NEGATIVE] * (len(whole) < len(negative)), *["0"] * spread.zero_is_code]
    return frozenset(found)


def age_codes(table: SourceTable, relation: str, column: str) -> frozenset[str]:
    """The usual codes, and those that the rows show. Where its name leaves a doubt, only among adults' ages."""
    if (key := (relation, column)) not in table.age_codes:
        spread = _spread(table, relation, column)
        table.age_codes[key] = _codes(spread) if names_an_age_in_years(column) or spread.are_adults else frozenset()
    return table.age_codes[key]
