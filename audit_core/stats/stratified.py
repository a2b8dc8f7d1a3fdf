"""Two rates of plain counts compared within strata, and over all strata together."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .homogeneity import Homogeneity, breslow_day, variance_of
from .rates import Estimate, Rate, critical, ratio
from .significance import Gap, gap, two_sided

Pair = tuple[Rate, Rate]


class Parity(NamedTuple):
    """A group's favourable outcomes against those that it would expect in its pools."""

    z: float | None
    shortfall: float


class RatioSums(NamedTuple):
    """The sums over strata behind Mantel and Haenszel's ratio, and Greenland and Robins' interval."""

    top: float
    bottom: float
    spread: float

    def estimate(self, confidence: float, rates: Callable[[], Pair]) -> Estimate:
        top, bottom, spread = self
        if not bottom:
            return Estimate()
        if not (top and spread > 0):
            # With no successes, or nothing else, that interval has no width. Wilson's still has.
            return ratio(*rates(), confidence)._replace(value=top / bottom)
        reach = math.exp(critical(confidence) * math.sqrt(spread / (top * bottom)))
        return Estimate(top / bottom, top / bottom / reach, top / bottom * reach)


def ratio_terms(a: Any, n1: Any, c: Any, n0: Any) -> tuple[Any, Any, Any]:
    """What `a` of `n1` against `c` of `n0` add to those sums: in one stratum, or in arrays of them."""
    size = n1 + n0
    return a * n0 / size, c * n1 / size, (n1 * n0 * (a + c) - a * c * size) / size**2


class Excess(NamedTuple):
    """The group's hits beyond those expected, summed over strata."""

    hits: float
    variance: float
    step: float = 1.0
    """What one person's outcome adds."""

    @property
    def z(self) -> float | None:
        return self.hits / math.sqrt(self.variance) if self.variance > 0 else None

    @property
    def test(self) -> Gap:
        """With a continuity correction for thin strata."""
        z = self._replace(hits=math.copysign(max(0.0, abs(self.hits) - self.step / 2), self.hits)).z
        return Gap(z, 1.0 if z is None else two_sided(z))


def excess_terms(a: Any, n1: Any, c: Any, n0: Any) -> tuple[Any, Any]:
    """Observed less expected, and the hypergeometric variance: in one stratum, or in arrays of them."""
    size = n1 + n0
    return a - n1 * (a + c) / size, n1 * n0 * (a + c) * (size - a - c) / (size**2 * (size - 1))


def _summed(terms: Callable[..., Sequence[float]], pairs: Sequence[Pair]) -> list[float]:
    totals = [0.0, 0.0, 0.0]
    for (a, n1, _), (c, n0, _) in pairs:
        for at, term in enumerate(terms(a, n1, c, n0)):
            totals[at] += term
    return totals


def _excess(pairs: Sequence[Pair]) -> Excess:
    hits, variance, _ = _summed(excess_terms, pairs)
    return Excess(hits, variance)


def mantel_haenszel(pairs: Sequence[Pair], confidence: float) -> Estimate:
    """The common ratio of group to reference over strata, with Greenland and Robins' interval."""
    return RatioSums(*_summed(ratio_terms, pairs)).estimate(confidence, lambda: pooled(pairs))


def cochran_mantel_haenszel(pairs: Sequence[Pair]) -> Gap:
    """The test that the common ratio is 1, with a continuity correction for thin strata."""
    if len(pairs) == 1:
        return gap(*pairs[0])
    return _excess(pairs).test


def pooled(pairs: Sequence[Pair]) -> Pair:
    return Rate.pooled(group for group, _ in pairs), Rate.pooled(reference for _, reference in pairs)


class PooledTests(NamedTuple):
    parity: Parity
    homogeneity: Homogeneity | None
    pools: int
    """Those that have both groups."""
    people: tuple[int, int]
    """Of each group, in those pools."""


def pooled_tests(pairs: Sequence[Pair]) -> PooledTests:
    excess, people = _excess(pairs), (sum(each.people for each, _ in pairs), sum(each.people for _, each in pairs))
    tables = sorted(((a, n1, c, n0) for (a, n1, _), (c, n0, _) in pairs), key=lambda each: -each[1] - each[3])
    homogeneity = breslow_day(tables, sum(map(variance_of, tables)))
    return PooledTests(Parity(excess.z, 0 - excess.hits), homogeneity, len(pairs), people)
