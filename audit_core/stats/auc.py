"""An area under the ROC curve: its interval, and the gap between two."""

import math
from functools import lru_cache
from typing import NamedTuple

from .rates import Estimate, critical, subtracted
from .significance import two_sided


class Auc(NamedTuple):
    mean: float
    """Over all pairs of a positive and a negative, how often the positive ranks higher."""
    positives: int
    negatives: int

    @property
    def n(self) -> int:
        return self.positives + self.negatives

    def variance(self, truth: float) -> float:
        """Hanley and McNeil's, in Newcombe's symmetric form."""
        shape = (1 - truth) / (2 - truth) + truth / (1 + truth)
        return truth * (1 - truth) * (1 + (self.n / 2 - 1) * shape) / (self.positives * self.negatives)


@lru_cache(maxsize=4096)
def auc_interval(auc: float, positives: int, negatives: int, confidence: float) -> Estimate:
    """Newcombe's score interval, which keeps a width where the AUC is 0 or 1."""
    variance, ends = Auc(auc, positives, negatives).variance, []
    for outer in (0.0, 1.0):
        inner = auc
        for _ in range(50):
            middle = (inner + outer) / 2
            holds = abs(auc - middle) < critical(confidence) * math.sqrt(variance(middle))
            inner, outer = (middle, outer) if holds else (inner, middle)
        ends.append(inner)
    return Estimate(auc, *ends)


def difference(group: Auc, other: Auc, confidence: float) -> Estimate:
    ours, theirs = ([end or 0.0 for end in auc_interval(*each, confidence)] for each in (group, other))
    return subtracted(ours, theirs)


def test(group: Auc, other: Auc) -> float:
    """The p-value of the score test, in which each area counts by its precision."""
    weights = [1 / each.variance(0.5) for each in (group, other)]
    common = (weights[0] * group.mean + weights[1] * other.mean) / sum(weights)
    variance = group.variance(common) + other.variance(common)
    return two_sided((group.mean - other.mean) / math.sqrt(variance)) if variance > 0 else 1.0
