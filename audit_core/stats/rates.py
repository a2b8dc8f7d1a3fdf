"""Rates, their intervals and the test of a gap. Plain Python, because importing SciPy outlasts an audit."""

import math
from functools import cache, lru_cache
from statistics import NormalDist
from typing import NamedTuple


class Rate(NamedTuple):
    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def opposite(self) -> "Rate":
        return Rate(self.total - self.hits, self.total)


class Estimate(NamedTuple):
    """A value and its interval, named as in a measurement."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class Gap(NamedTuple):
    z: float | None
    p_value: float


@cache
def critical(confidence: float) -> float:
    """The two-sided normal quantile: 1.96 for 0.95."""
    return NormalDist().inv_cdf(0.5 + confidence / 2)


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


@lru_cache(maxsize=4096)
def limits(rate: Rate, confidence: float) -> tuple[float, float, float]:
    """A defined rate with the ends of its Wilson interval."""
    z2 = critical(confidence) ** 2
    hits, total = rate
    centre = (hits + z2 / 2) / (total + z2)
    half = math.sqrt(z2 * (hits * (total - hits) / total + z2 / 4)) / (total + z2)
    return hits / total, centre - half if hits else 0.0, centre + half if hits < total else 1.0


def wilson(rate: Rate, confidence: float) -> Estimate:
    return Estimate(*limits(rate, confidence)) if rate.total else Estimate()


def difference(group: Rate, reference: Rate, confidence: float) -> Estimate:
    """Group minus reference, with Newcombe's interval from the two Wilson intervals."""
    if not (group.total and reference.total):
        return Estimate()
    (p1, l1, u1), (p2, l2, u2) = limits(group, confidence), limits(reference, confidence)
    return Estimate(p1 - p2, p1 - p2 - math.hypot(p1 - l1, u2 - p2), p1 - p2 + math.hypot(u1 - p1, p2 - l2))


def ratio(group: Rate, reference: Rate, confidence: float) -> Estimate:
    """Group over reference, with Donner and Zou's interval from the two Wilson intervals."""
    if not (group.total and reference.hits):
        return Estimate()
    (p1, l1, u1), (p2, l2, u2) = limits(group, confidence), limits(reference, confidence)
    both = p1 * p2
    lower = l1 * (2 * p1 - l1)
    low = lower / (both + math.sqrt(max(0, both**2 - lower * u2 * (2 * p2 - u2)))) if lower else 0.0
    upper = l2 * (2 * p2 - l2)
    high = (both + math.sqrt(max(0, both**2 - upper * u1 * (2 * p1 - u1)))) / upper
    return Estimate(group.hits * reference.total / (group.total * reference.hits), low, high)


def gap(group: Rate, reference: Rate) -> Gap:
    """The pooled z test of two defined rates, or Fisher's exact test where an expected count is under 5."""
    total, hits = group.total + reference.total, group.hits + reference.hits
    if hits in (0, total):
        return Gap(None, 1.0)
    variance = hits * (total - hits) / (total * group.total * reference.total)
    z = (group.hits / group.total - reference.hits / reference.total) / math.sqrt(variance)
    if min(group.total, reference.total) * min(hits, total - hits) < 5 * total:
        return Gap(z, fisher(group, reference))
    return Gap(z, two_sided(z))


@lru_cache(maxsize=4096)
def fisher(group: Rate, reference: Rate) -> float:
    """Two-sided: the chance of any table with these margins that is no likelier than this one."""
    hits = group.hits + reference.hits
    total = group.total + reference.total
    mode = (group.total + 1) * (hits + 1) // (total + 2)
    # Chances relative to the likeliest table, outwards from it until they vanish.
    chances = {mode: 1.0}
    k, chance = mode, 1.0
    while chance > 1e-300:
        chance *= (hits - k) * (group.total - k) / ((k + 1) * (reference.total - hits + k + 1))
        k += 1
        chances[k] = chance
    k, chance = mode, 1.0
    while chance > 1e-300:
        chance *= k * (reference.total - hits + k) / ((hits - k + 1) * (group.total - k + 1))
        k -= 1
        chances[k] = chance
    observed = chances.get(group.hits, 0.0) * (1 + 1e-9)
    return min(1.0, sum(each for each in chances.values() if each <= observed) / sum(chances.values()))


def holm(p_values: list[float], tried: int = 0) -> list[float]:
    """Holm's adjusted p-values, in the order given. Tests that were `tried` but not given count as p = 1."""
    adjusted = [1.0] * len(p_values)
    remaining, floor = max(tried, len(p_values)), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[position] = max(floor, min(1.0, p_values[position] * (remaining - rank)))
    return adjusted
