"""Whether a figure really moved between two samples. Comparisons of audits and of periods both decide here."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from .rates import Estimate, Rate, critical, difference
from .significance import gap, two_sided

IMPROVED, WORSENED, CHANGED, NOISE = "improved", "worsened", "changed", "within noise"
SAME, INCOMPARABLE, NEW, GONE = "same", "not comparable", "new", "gone"
REAL = (WORSENED, IMPROVED, CHANGED)
TRENDS = (*REAL, NOISE, SAME, INCOMPARABLE, NEW, GONE)
LEAST = 0.01 - 1e-12
"""The smallest change in a ratio that is a trend, less what floating point can take off it."""

Key = TypeVar("Key", bound=Hashable)


class Shift(NamedTuple):
    """Later minus earlier."""

    at: Callable[[float], Estimate]
    """With its interval at any confidence level."""
    p_value: Callable[[], float] = lambda: 0.0
    """A second test: far out in the tails, Wilson's interval is too sure about a handful of people."""


def of_rates(earlier: Rate, later: Rate) -> Shift:
    return Shift(lambda level: difference(later, earlier, level), lambda: gap(later, earlier).p_value)


def of_contrasts(
    contrast: Callable[[Rate, Rate, float], Estimate], earlier: Sequence[Rate], later: Sequence[Rate]
) -> Shift:
    """For the ratio or difference of a group's rate and its reference's."""

    def p_value() -> float:
        """Wald's test with one hit and one miss added to each rate, as Agresti and Caffo do."""
        change = variance = 0.0
        for sign, (hits, total, _) in zip((-1, 1, 1, -1), (*earlier, *later), strict=True):
            rate = (hits + 1) / (total + 2)
            change += sign * (rate if contrast is difference else math.log(rate))
            variance += (1 - rate) / (total + 2) * (rate if contrast is difference else 1 / rate)
        return two_sided(change / math.sqrt(variance))

    return Shift(lambda level: _apart(*(contrast(a, b, level) for a, b in (earlier, later))), p_value)


def of_intervals(earlier: Estimate, later: Estimate, levels: tuple[float, float]) -> Shift:
    """For figures known only by their intervals, which are stretched to the level asked for."""
    return Shift(
        lambda level: _apart(
            _stretched(earlier, critical(level) / critical(levels[0])),
            _stretched(later, critical(level) / critical(levels[1])),
        )
    )


def of_variance(change: float, variance: float) -> Shift:
    def at(level: float) -> Estimate:
        margin = critical(level) * math.sqrt(variance)
        return Estimate(change, change - margin, change + margin)

    return Shift(at)


def _stretched(estimate: Estimate, factor: float) -> Estimate:
    value, low, high = estimate
    if value is None or low is None or high is None:
        return Estimate(value)
    return Estimate(value, value - factor * max(0, value - low), value + factor * max(0, high - value))


def _apart(earlier: Estimate, later: Estimate) -> Estimate:
    """The difference of two independent estimates, with the interval recovered from theirs (MOVER)."""
    (old, old_low, old_high), (new, new_low, new_high) = earlier, later
    if old is None or new is None:
        return Estimate()
    if old_low is None or old_high is None or new_low is None or new_high is None:
        return Estimate(new - old)
    down, up = math.hypot(new - new_low, old_high - old), math.hypot(new_high - new, old - old_low)
    return Estimate(new - old, new - old - down, new - old + up)


def _excludes_zero(estimate: Estimate) -> bool:
    return estimate.low is not None and estimate.high is not None and not estimate.low <= 0 <= estimate.high


def is_real(shift: Shift, risk: float) -> bool:
    return _excludes_zero(shift.at(1 - risk)) and shift.p_value() <= risk


def beyond_noise(families: Sequence[Mapping[Key, Shift]], confidence: float) -> set[Key]:
    """The shifts that stay clear of zero after Bonferroni's correction.

    Each family gets an equal share of the risk, so a few judged figures are not drowned by many details.
    """
    filled = [family for family in families if family]
    risks = [(family, (1 - confidence) / len(filled) / len(family)) for family in filled]
    return {key for family, risk in risks for key, shift in family.items() if is_real(shift, risk)}


def direction(better: str, earlier: Estimate, later: Estimate) -> str:
    """What a real change means, given which way is better. Estimates without an interval are taken as exact."""
    if not better or earlier.value is None or later.value is None:
        return CHANGED
    if better in ("higher", "lower"):
        return IMPROVED if (later.value > earlier.value) == (better == "higher") else WORSENED
    centre = int(better == "one")
    crossed = (earlier.value - centre) * (later.value - centre) < 0
    growth = _apart(*(_distance(estimate, centre) for estimate in (earlier, later)))
    # A gap that has swapped sides may be no smaller and no larger.
    if not growth.value or (crossed and growth.low is not None and not _excludes_zero(growth)):
        return CHANGED
    return WORSENED if growth.value > 0 else IMPROVED


def _distance(estimate: Estimate, centre: int) -> Estimate:
    """How far from parity, turned to be positive. Half and double are equally far from a ratio of 1."""
    value, low, high = (end if end is None or not centre else math.log(max(end, 1e-12)) for end in estimate)
    if value is None or value >= 0:
        return Estimate(value, low, high)
    return Estimate(-value, None if high is None else -high, None if low is None else -low)
