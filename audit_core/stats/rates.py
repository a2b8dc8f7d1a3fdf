"""Rates, their contrasts and their intervals. Plain Python, because importing SciPy outlasts an audit."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from statistics import NormalDist
from typing import NamedTuple


class Rate(NamedTuple):
    """An estimate, the sample size behind its interval, and the whole people behind it.

    The two sizes are equal for independent rows of equal weight. Intervals and tests use only the effective
    one; what is said of people, and the rules for small groups, use only the people.
    """

    hits: float
    """The numerator: the estimate times the effective sample size."""
    effective: float
    people: int

    @classmethod
    def counted(cls, hits: float, people: int) -> "Rate":
        """Of independent people who count alike."""
        return Rate(hits, people, people)

    @classmethod
    def pooled(cls, rates: Iterable["Rate"]) -> "Rate":
        every = list(rates)
        return next((each for each in every if each.has_design), Rate)._pool(every)

    @classmethod
    def _pool(cls, rates: Sequence["Rate"]) -> "Rate":
        return Rate._make(map(sum, zip(Rate(0, 0, 0), *rates, strict=True)))

    @property
    def has_design(self) -> bool:
        """Whether it is of weighted or repeated rows, and knows its people. Such rates do not simply add up."""
        return False

    @property
    def value(self) -> float | None:
        return self.hits / self.effective if self.effective else None

    @property
    def misses(self) -> float:
        return self.effective - self.hits

    @property
    def cases(self) -> float:
        """How many of the people the estimate stands for."""
        return self.hits if self.effective == self.people else self.hits * self.people / self.effective

    @property
    def opposite(self) -> "Rate":
        return Rate(self.misses, self.effective, self.people)

    def side(self, hits: bool) -> "Rate":
        """Itself, or the rate of its misses."""
        return self if hits else self.opposite

    def only(self, hits: bool) -> "Rate":
        """Its hits alone, or its misses alone, to be pooled with another rate."""
        size = round(self.side(hits).cases)
        return Rate.counted(size * hits, size)

    def least_p_value(self, other: "Rate") -> float:
        """The lowest p-value that a gap between the two may be given, where effective sizes are only estimates."""
        return 0.0


class Estimate(NamedTuple):
    """A value and its interval, named as in a measurement."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@cache
def critical(confidence: float) -> float:
    """The two-sided normal quantile: 1.96 for 0.95."""
    return NormalDist().inv_cdf(0.5 + confidence / 2)


def limits(rate: Rate, confidence: float) -> tuple[float, float, float]:
    """A defined rate with the ends of its Wilson interval."""
    return _limits(rate.hits, rate.effective, confidence)


@lru_cache(maxsize=4096)
def _limits(hits: float, total: float, confidence: float) -> tuple[float, float, float]:
    """Cached by the numbers, since a rate of weighted rows would keep all of its audit's rows in memory."""
    z2 = critical(confidence) ** 2
    centre = (hits + z2 / 2) / (total + z2)
    half = math.sqrt(z2 * (hits * (total - hits) / total + z2 / 4)) / (total + z2)
    # Under very uneven weights the subtraction leaves only rounding error; the product of the two ends is exact.
    low = centre - half if hits > 1e-4 else hits * hits / total / (total + z2) / (centre + half)
    return hits / total, low, centre + half if hits < total else 1.0


def wilson(rate: Rate, confidence: float) -> Estimate:
    return Estimate(*limits(rate, confidence)) if rate.effective else Estimate()


def difference(group: Rate, reference: Rate, confidence: float) -> Estimate:
    """Group minus reference, with Newcombe's interval from the two Wilson intervals."""
    if not (group.effective and reference.effective):
        return Estimate()
    return subtracted(limits(group, confidence), limits(reference, confidence))


def subtracted(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """The difference of two independent estimates, each given with the ends of its interval."""
    (p1, l1, u1), (p2, l2, u2) = first, second
    return Estimate(p1 - p2, p1 - p2 - math.hypot(p1 - l1, u2 - p2), p1 - p2 + math.hypot(u1 - p1, p2 - l2))


def ratio(group: Rate, reference: Rate, confidence: float, correlation: float = 0.0) -> Estimate:
    """Group over reference, with Donner and Zou's interval from the two Wilson intervals."""
    if not (group.effective and reference.hits):
        return Estimate()
    (p1, l1, u1), (p2, l2, u2) = limits(group, confidence), limits(reference, confidence)
    both = p1 * p2 - correlation * (p1 - l1) * (u2 - p2)
    lower = l1 * (2 * p1 - l1)
    low = lower / (both + math.sqrt(max(0, both**2 - lower * u2 * (2 * p2 - u2)))) if lower else 0.0
    both = p1 * p2 - correlation * (u1 - p1) * (p2 - l2)
    upper = l2 * (2 * p2 - l2)
    high = (both + math.sqrt(max(0, both**2 - upper * u1 * (2 * p1 - u1)))) / upper
    return Estimate(group.hits * reference.effective / (group.effective * reference.hits), low, high)


@cache
def _exact(band: float) -> tuple[int, int]:
    return Fraction(repr(band)).as_integer_ratio()


def below(group: Rate, reference: Rate, band: float) -> bool:
    """Whether their ratio is under the band. In whole numbers: in floating point (3/5) / (3/4) falls just under 0.8."""
    numerator, denominator = _exact(band)
    ours = denominator * group.hits * reference.effective
    theirs = numerator * reference.hits * group.effective
    return ours < theirs and (isinstance(ours + theirs, int) or not math.isclose(ours, theirs, rel_tol=1e-12))
