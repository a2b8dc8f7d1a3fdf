"""Whether pools share one odds ratio: Breslow and Day's test, with Tarone's correction."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Table = tuple[float, float, float, float]
"""One group's hits and size, then the other's."""
LEAST_EXPECTED = 2
"""In each of a pool's four cells. With fewer, its term has a longer tail than chi-square."""
MOST_DRIFT = 0.1
"""A pool of N adds about 1/(N - 1) too much. Their sum may be this many standard deviations of the statistic."""
LEAST_COVERED = 0.5
"""Of the pooled test's variance, what the tested pools must hold to speak for the rest."""


class Homogeneity(NamedTuple):
    chi_square: float
    p_value: float
    pools: int
    """Those that were large enough to be tested."""


def breslow_day(tables: Iterable[Table], variance: float) -> Homogeneity | None:
    """Of `tables`, largest first, out of pools with this sum of `variance_of`. None if it cannot be trusted."""
    kept = list(_large_enough(tables))
    if len(kept) < 2:
        return None
    odds = _common_odds(kept)
    kept = [table for table in kept if min(_fitted(table, odds)) >= LEAST_EXPECTED] if odds else []
    if len(kept) < 2 or sum(map(variance_of, kept)) < LEAST_COVERED * variance or not (odds := _common_odds(kept)):
        return None
    fitted = [_fitted(table, odds) for table in kept]
    apart = [table[0] - cells[0] for table, cells in zip(kept, fitted, strict=True)]
    variances = [1 / sum(1 / cell for cell in cells) for cells in fitted]
    squares = sum(each**2 / own for each, own in zip(apart, variances, strict=True))
    statistic = max(0.0, squares - sum(apart) ** 2 / sum(variances))
    return Homogeneity(statistic, chi_square_tail(statistic, len(kept) - 1), len(kept))


def variance_of(table: Table) -> float:
    """For large pools. Plain arithmetic, so that the four may be arrays."""
    a, n1, c, n0 = table
    return n1 * n0 * (a + c) * (n1 + n0 - a - c) / (n1 + n0) ** 3


def _large_enough(tables: Iterable[Table]) -> Iterator[Table]:
    """Chosen by their margins alone, which say nothing of the gap."""
    drift, pools = 0.0, 0
    for a, n1, c, n0 in tables:
        size = n1 + n0
        if min(n1, n0) * min(a + c, size - a - c) >= LEAST_EXPECTED * size:
            drift, pools = drift + 1 / (size - 1), pools + 1
            if drift > MOST_DRIFT * math.sqrt(2 * pools):
                return
            yield a, n1, c, n0


def _common_odds(tables: Sequence[Table]) -> float:
    """Mantel and Haenszel's odds ratio, and 0 where it is 0 or has no end."""
    top = sum(a * (n0 - c) / (n1 + n0) for a, n1, c, n0 in tables)
    bottom = sum(c * (n1 - a) / (n1 + n0) for a, n1, c, n0 in tables)
    return top / bottom if top > 0 and bottom > 0 else 0.0


def _fitted(table: Table, odds: float) -> Table:
    """The four cells that have its margins and this odds ratio."""
    a, n1, c, n0 = table
    hits = a + c
    middle = n0 - hits + odds * (n1 + hits)
    # The form of the quadratic's root that holds at odds of 1 too.
    first = 2 * odds * n1 * hits / (middle + math.sqrt(max(0.0, middle**2 + 4 * (1 - odds) * odds * n1 * hits)))
    return first, n1 - first, hits - first, n0 - hits + first


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The finite series for whole degrees of freedom, since importing SciPy outlasts an audit."""
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (at + odd / 2 for at in range(freedom // 2))
    series = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, series + odd * math.erfc(math.sqrt(half)))
