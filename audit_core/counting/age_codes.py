"""The numbers in a column of ages that are nobody's age, and stand for 'not known'."""

from typing import NamedTuple

from ..metrics.counts import NO_AGES, OLDEST
from ..readers.table import SourceTable
from ..text import plain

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
"""Even among children, a 0 is a code if it is this many times as common as all their other ages together."""


class _Spread(NamedTuple):
    """Of a column's numbers, apart from the usual codes. Each range has its different values, and its rows."""

    lowest: list[float] | None
    rows: int
    adult_values: int
    child_values: int
    child_rows: int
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
    def has_too_old(self) -> bool:
        """Slips, and at most one code. More would be ages in months or days."""
        return 0 < self.old_rows <= self.old_heap_rows + STRAY * self.rows and 2 * self.old_rows < self.rows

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
    child = f"FILTER (x > 0 AND x < {CHILDHOOD})"
    [(lowest, *counts)] = table.workspace.rows(
        f"SELECT min(x, {FEW + 1}) FILTER (x < 0), sum(n), count(*) FILTER (x >= {CHILDHOOD}), count(*) {child}, "
        f"sum(n) {child}, count(*) FILTER (x < 0 AND x > -{CHILDHOOD}), sum(n) FILTER (x < 0), max(n) FILTER (x < 0), "
        f"sum(n) FILTER (x = 0), sum(n) FILTER (x > {OLDEST}), max(n) FILTER (x > {OLDEST}) "
        f"FROM ({values}) WHERE isfinite(x) AND x NOT IN ({', '.join(NO_AGES)})"
    )
    return _Spread(lowest, *(each or 0 for each in counts))


def age_codes(table: SourceTable, relation: str, column: str) -> frozenset[str]:
    """The usual codes, and those that the rows show: negative numbers, a 0 among adults, and a few too old."""
    if (key := (relation, column)) not in table.age_codes:
        spread, found = _spread(table, relation, column), list(NO_AGES)
        if spread.adult_values and not spread.is_centred:
            negative = spread.lowest or []
            whole = [plain(each) for each in negative[-FEW:] if each.is_integer()]
            found += [*whole, *[NEGATIVE] * (len(whole) < len(negative)), *["0"] * spread.zero_is_code]
        found += [TOO_OLD] * (spread.has_too_old and spread.adult_values > FEW)
        table.age_codes[key] = frozenset(found)
    return table.age_codes[key]
