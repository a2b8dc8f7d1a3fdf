"""A ratio between two groups, and the verdict on it."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from ...result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Measurement
from ...stats.rates import Rate, below, critical
from ...stats.significance import Gap

TINY = 0.001
"""A gap in rates under this is at most a warning, except for the favourable outcome itself."""
ADVERSE_LIMIT = 2


@dataclass(frozen=True)
class Side:
    """A rate or its complement. A ratio near 1 on one side can hide a large one on the other."""

    metric: str
    good: bool
    """Whether more of it is better for the person."""
    band: float
    is_error: bool = False

    @cached_property
    def is_impact(self) -> bool:
        return self.good and not self.is_error

    @cached_property
    def is_adverse(self) -> bool:
        return not (self.good or self.is_error)

    @cached_property
    def lower(self) -> float:
        return 0 if self.is_adverse else self.band

    @cached_property
    def upper(self) -> float:
        return math.inf if self.is_impact else max(1 / self.band, 1 if self.is_error else ADVERSE_LIMIT)


@dataclass(slots=True)
class Disparity:
    """A group against the one that its figure names in `against`."""

    figure: Measurement
    side: Side
    group: Rate
    other: Rate
    gap: Gap | None
    level: float
    """The p-value up to which its gap is significant."""
    behind: bool = False
    """Whether the group is the one that is worse off."""
    pooled: bool = True
    """Whether the ratio is that of the two rates, and not one adjusted over strata."""
    shift: float = 1
    """What the ratio would be multiplied by, had nobody left between the stages."""
    significant: bool = field(init=False)
    verdict: str = field(init=False)

    def __post_init__(self) -> None:
        self.significant = self.gap is not None and self.gap.p_value <= self.level
        self.verdict = self._verdict()

    @property
    def outside(self) -> bool:
        side, value = self.side, self.figure.value
        if value is None:
            return self.behind and not side.good
        if not self.pooled:
            return not side.lower - 1e-12 <= value < side.upper - 1e-12
        if side.is_adverse:
            return not below(self.group, self.other, side.upper)
        return below(self.group, self.other, side.band) or (side.is_error and below(self.other, self.group, side.band))

    @property
    def tiny(self) -> bool:
        return not self.side.is_impact and abs((self.group.value or 0) - (self.other.value or 0)) < TINY - 1e-12

    @property
    def could_warn(self) -> bool:
        """Whether it is an adverse ratio that more people at these same rates would give a warning."""
        if self.figure.value is None:
            return self.side.is_adverse and self.behind
        return self.side.is_adverse and self.figure.value > 1 / self.side.band + 1e-12

    @property
    def stagewise(self) -> float | None:
        """The ratio had nobody left, where that alone brings it inside the band."""
        value = self.figure.value
        if value is None or self.shift == 1 or not self.outside:
            return None
        return value * self.shift if self.side.lower <= value * self.shift < self.side.upper else None

    def _verdict(self) -> str:
        side, low, high = self.side, self.figure.low, self.figure.high
        if self.significant and self.outside:
            return WARNING if self.tiny or self.stagewise is not None else FLAGGED
        if low is None or high is None:
            return UNDEFINED
        if self.significant and side.is_adverse and low > 1 / side.band:
            return WARNING
        if side.lower <= low and high <= side.upper:
            return CLEAR
        return WARNING if self.significant and (self.behind or side.is_error) else INCONCLUSIVE

    def growth_to_settle(self) -> float | None:
        """By about what factor both groups must grow, at these same rates, to get a verdict."""
        value, low, high = self.figure.estimate
        if value is None or low is None or high is None or not self.gap:
            return None
        if self.outside:
            seen = critical(1 - self.gap.p_value) if 1e-12 < self.gap.p_value < 0.9 else abs(self.gap.z or 0)
            return (critical(1 - self.level) / seen) ** 2 if seen else None
        sides = [(value / low, value / self.side.lower)] if self.side.lower else []
        sides += [(high / value, self.side.upper / value)] if value and not self.side.is_impact else []
        if not sides or any(room < 1.001 for _, room in sides):
            return None
        return max((math.log(reach) / math.log(room)) ** 2 for reach, room in sides)
