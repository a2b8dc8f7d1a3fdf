"""The interval of an area under the ROC curve."""

import math

from .rates import Estimate, critical


def auc_interval(auc: float, positives: int, negatives: int, confidence: float) -> Estimate:
    """Newcombe's score interval, which keeps a width where the AUC is 0 or 1."""
    half = (positives + negatives) / 2 - 1

    def error(x: float) -> float:
        return math.sqrt(x * (1 - x) * (1 + half * ((1 - x) / (2 - x) + x / (1 + x))) / (positives * negatives))

    ends = []
    for outer in (0.0, 1.0):
        inner = auc
        for _ in range(50):
            middle = (inner + outer) / 2
            inner, outer = (
                (middle, outer) if abs(auc - middle) < critical(confidence) * error(middle) else (inner, middle)
            )
        ends.append(inner)
    return Estimate(auc, *ends)
