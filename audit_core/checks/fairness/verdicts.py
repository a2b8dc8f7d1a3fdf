"""Ratios against a reference group, and the verdicts on them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...metrics.counts import MIN_REFERENCE
from ...result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Measurement
from ...stats.rates import Rate, below, critical, limits
from ...stats.significance import Gap, holm


def eligible(sizes: Mapping[str, int], unknown: Collection[str]) -> list[str]:
    """The groups that may be picked as a reference: the known ones, and of those the large ones if any are."""
    known = [group for group, size in sizes.items() if size and group not in unknown]
    return [group for group in known if sizes[group] >= MIN_REFERENCE] or known


def default_reference(rates: Mapping[str, Rate], unknown: Collection[str], confidence: float) -> str | None:
    """The group whose favourable rate has the highest lower bound: the highest rate is often a small, lucky group's."""
    groups = eligible({group: rate.people for group, rate in rates.items()}, unknown)
    return max(groups, key=lambda g: (limits(rates[g], confidence)[1], rates[g].people), default=None)


@dataclass(slots=True)
class Disparity:
    """One ratio that awaits its verdict, which depends on how many others the audit tests."""

    figure: Measurement
    group: Rate
    reference: Rate
    gap: Gap | None
    band: float
    two_sided: bool = False
    """Whether ratios above the inverse of the band are outside it too."""
    tries: float = 1.0
    """The tests that this one stands for: more than one where the reference was picked from the data."""
    pooled: bool = True
    """Whether the ratio is that of the two rates, and not one adjusted over strata."""
    significant: bool = False

    @property
    def outside(self) -> bool:
        if not self.pooled:
            return self.figure.value is not None and self.figure.value < self.band - 1e-12
        under = below(self.group, self.reference, self.band)
        return under or (self.two_sided and below(self.reference, self.group, self.band))

    @property
    def upper(self) -> float:
        return 1 / self.band if self.two_sided else math.inf

    @property
    def verdict(self) -> str:
        _, low, high = self.figure.estimate
        if low is None or high is None:
            return UNDEFINED
        if self.outside:
            return FLAGGED if self.significant else INCONCLUSIVE
        if self.band <= low and high <= self.upper:
            return CLEAR
        return WARNING if self.significant else INCONCLUSIVE

    def growth_to_settle(self, confidence: float, tests: int) -> float | None:
        """By about what factor both groups must grow, at these same rates, to get a verdict."""
        value, low, high = self.figure.estimate
        if value is None or low is None or high is None or not self.gap:
            return None
        if self.outside:
            strict = critical(1 - (1 - confidence) / tests)
            seen = critical(1 - self.gap.p_value) if 1e-12 < self.gap.p_value < 0.9 else abs(self.gap.z or 0)
            return (strict / seen) ** 2 if seen else None
        sides = [(value / low, value / self.band)] + ([(high / value, self.upper / value)] if self.two_sided else [])
        if any(room < 1.001 for _, room in sides):
            return None
        return max((math.log(reach) / math.log(room)) ** 2 for reach, room in sides)


def decide(comparisons: Sequence[Disparity], confidence: float) -> int:
    """Mark the gaps that are significant after Holm's correction, and return the number of tests."""
    tested = [(each, each.gap.p_value) for each in comparisons if each.gap]
    tests = max(1, round(sum(each.tries for each, _ in tested)))
    for (each, _), adjusted in zip(tested, holm([p_value for _, p_value in tested], tests), strict=True):
        each.significant = adjusted <= 1 - confidence
    return tests
