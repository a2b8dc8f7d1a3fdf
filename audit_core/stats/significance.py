"""Tests of a gap between two rates, and the correction for making many."""

import math
from functools import lru_cache
from typing import NamedTuple

from .rates import Rate


class Gap(NamedTuple):
    z: float | None
    p_value: float


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def student(t: float, freedom: float) -> float:
    """Two-sided. Wallace's normal approximation to Student's t spares the import of SciPy."""
    return two_sided((8 * freedom + 1) / (8 * freedom + 3) * math.sqrt(freedom * math.log1p(t * t / freedom)))


def gap(group: Rate, reference: Rate) -> Gap:
    """The pooled z test of two defined rates, or Fisher's exact test where an expected count is under 5."""
    (ours, our_size, _), (theirs, their_size, _) = group, reference
    total, hits = our_size + their_size, ours + theirs
    if hits in (0, total):
        return Gap(None, 1.0)
    variance = hits * (total - hits) / (total * our_size * their_size)
    z = (ours / our_size - theirs / their_size) / math.sqrt(variance)
    few = min(our_size, their_size) * min(hits, total - hits) < 5 * total
    return Gap(z, max(fisher(group, reference) if few else two_sided(z), group.least_p_value(reference)))


def fisher(group: Rate, reference: Rate) -> float:
    """Two-sided: the chance of any table with these margins that is no likelier than this one."""
    return _fisher(round(group.hits), round(group.effective), round(reference.hits), round(reference.effective))


@lru_cache(maxsize=4096)
def _fisher(seen: int, ours: int, their_hits: int, theirs: int) -> float:
    hits, total = seen + their_hits, ours + theirs
    mode = (ours + 1) * (hits + 1) // (total + 2)
    # Chances relative to the likeliest table, outwards from it until they vanish.
    chances = {mode: 1.0}
    k, chance = mode, 1.0
    while chance > 1e-300:
        chance *= (hits - k) * (ours - k) / ((k + 1) * (theirs - hits + k + 1))
        k += 1
        chances[k] = chance
    k, chance = mode, 1.0
    while chance > 1e-300:
        chance *= k * (theirs - hits + k) / ((hits - k + 1) * (ours - k + 1))
        k -= 1
        chances[k] = chance
    observed = chances.get(seen, 0.0) * (1 + 1e-9)
    return min(1.0, sum(each for each in chances.values() if each <= observed) / sum(chances.values()))


def holm(p_values: list[float], tried: int = 0) -> list[float]:
    """Holm's adjusted p-values, in the order given. Tests that were `tried` but not given count as p = 1."""
    adjusted = [1.0] * len(p_values)
    remaining, floor = max(tried, len(p_values)), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[position] = max(floor, min(1.0, p_values[position] * (remaining - rank)))
    return adjusted


def holm_level(p_values: list[float], tried: int, allowance: float) -> float:
    """The p-value up to which Holm's method rejects, for any of the tests that were tried."""
    possible = [p_value for p_value in p_values if p_value <= allowance]
    rejected = sum(adjusted <= allowance for adjusted in holm(possible, max(tried, len(p_values))))
    return allowance / max(1, tried - rejected)
