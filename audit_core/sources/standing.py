"""Where each outlet stands among the others, and the verdict on that."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from ..result import CLEAR, FLAGGED, INCONCLUSIVE, WARNING
from .divergence import LEVEL, Distances, divergences, p_values

LARGE, FAR = 0.15, 0.5
"""Shares of the distance between two articles, which makes one rule serve every encoder."""
TIMES_USUAL = 1.5
"""No two outlets write alike, so a large divergence must also stand out among the others'."""
LEAST_ARTICLES = 5


class OutletStanding(NamedTuple):
    outlet: str
    event: str
    """Empty for all events together."""
    articles: int
    draws: Any
    usual: float
    """The median divergence among the other outlets."""
    spread: float
    may_be_style: bool
    p_value: float | None = None

    @property
    def divergence(self) -> float:
        return float(self.draws[0].clip(0, 1))

    @property
    def chance(self) -> float:
        """What 95 in 100 random draws stay under."""
        return float(np.quantile(self.draws[1:], 0.95).clip(0, 1))

    @property
    def large(self) -> float:
        # So many times as far, or so many times less similar: the first alone could lie beyond 1.
        standing_out = min(TIMES_USUAL * self.usual, 1 - (1 - self.usual) / TIMES_USUAL)
        return max(LARGE * self.spread, standing_out + 1e-9, 0.001)

    @property
    def verdict(self) -> str:
        if self.p_value is None:
            return INCONCLUSIVE
        far = max(FAR * self.spread, 0.001)
        if self.p_value <= LEVEL and self.divergence >= min(self.large, far):
            return FLAGGED if self.divergence - self.chance > self.large and not self.may_be_style else WARNING
        return CLEAR if self.divergence + self.chance < min(self.large, far) else INCONCLUSIVE


def standings(
    found: Distances, outlets: Sequence[str], articles: Any, event: str, usable: Any = True
) -> Iterator[OutletStanding]:
    """The standing of each outlet that can be compared with another, not yet tested.

    `usable` leaves out the pairs whose distance holds a style that should not count, unless an outlet has no others.
    """
    comparable = (found.weight > 0) & usable
    may_be_style = ~comparable.any(axis=1)
    comparable[may_be_style] = found.weight[may_be_style] > 0
    # A handful of articles is too unsteady to be anyone's reference, where there are better ones.
    steady = articles >= LEAST_ARTICLES
    references = comparable & steady if steady.sum() >= 3 else comparable
    references = np.where(references.any(axis=1, keepdims=True), references, comparable)
    draws = divergences(found.distance, references)
    for position in np.flatnonzero(comparable.any(axis=1)).tolist():
        usual = median(draws[0, references[position]].clip(0, 1).tolist())
        yield OutletStanding(
            outlets[position],
            event,
            int(articles[position]),
            draws[:, position],
            usual,
            found.spread,
            bool(may_be_style[position]),
        )


def tested(family: list[OutletStanding]) -> list[OutletStanding]:
    """With p-values that allow for the whole family having been tried."""
    enough = [each.draws for each in family if each.articles >= LEAST_ARTICLES]
    found = iter(p_values(np.column_stack(enough)).tolist() if enough else ())
    return [each._replace(p_value=next(found)) if each.articles >= LEAST_ARTICLES else each for each in family]
