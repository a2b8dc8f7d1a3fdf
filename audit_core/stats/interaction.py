"""Whether people who are in two groups at once fare worse than those groups explain."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .rates import Rate


class Interaction(NamedTuple):
    expected: float
    """The rate that the two groups explain."""
    z: float
    """Negative where the rate falls short of that."""


class _Scale(NamedTuple):
    link: Callable[[float], float]
    inverse: Callable[[float], float]
    slope: Callable[[float], float]


_SCALES = (
    _Scale(lambda p: p, lambda x: x, lambda p: 1),
    _Scale(math.log, math.exp, lambda p: 1 / p),
    _Scale(lambda p: math.log(p / (1 - p)), lambda x: 1 / (1 + math.exp(-x)), lambda p: 1 / (p * (1 - p))),
)
"""Two effects can add, multiply the rate, or multiply the odds."""


def interaction(both: Rate, first: Rate, second: Rate, everyone: Rate) -> Interaction | None:
    """Wald's test of the two-by-two interaction, on whichever scale explains a low rate best.

    `first`, `second` and `everyone` include the people in `both`. None if a corner of the table is empty.
    """
    signs = ((1, 0, 0, 0), (-1, 1, 0, 0), (-1, 0, 1, 0), (1, -1, -1, 1))
    rates = both, first, second, everyone
    if not all(rate.effective for rate in rates):
        return None
    sizes = [sum(sign * rate.people for sign, rate in zip(row, rates, strict=True)) for row in signs]
    cases = [sum(sign * rate.cases for sign, rate in zip(row, rates, strict=True)) for row in signs]
    if min(sizes) <= 0:
        return None
    shares = [(min(max(hits, 0), size) + 0.5) / (size + 1) for hits, size in zip(cases, sizes, strict=True)]
    design_effect = max(rate.people / rate.effective for rate in rates)

    def on(scale: _Scale) -> Interaction:
        own, only_first, only_second, neither = map(scale.link, shares)
        expected = only_first + only_second - neither
        variance = sum(scale.slope(p) ** 2 * p * (1 - p) / size for p, size in zip(shares, sizes, strict=True))
        return Interaction(scale.inverse(expected), (own - expected) / math.sqrt(design_effect * variance))

    found = [on(scale) for scale in _SCALES]
    return Interaction(min(each.expected for each in found), max(each.z for each in found))
