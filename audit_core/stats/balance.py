"""How evenly people are spread over groups (Mecati et al.)."""

import math
from collections.abc import Sequence
from fractions import Fraction

LEVELS = {"gini": 0.40, "shannon": 0.50, "simpson": 0.30, "imbalance_ratio": 0.15}
"""An index under its level is a sign of risk."""


def indexes(counts: Sequence[float]) -> dict[str, float | None]:
    classes, total = len(counts), sum(counts)
    found: dict[str, float | None] = dict.fromkeys((*LEVELS, "majority_ratio"))
    if total:
        found["imbalance_ratio"] = min(counts) / max(counts)
        found["majority_ratio"] = max(counts) / min(counts) if min(counts) else None
    if total and classes > 1:
        # In whole numbers, so that an index exactly at its level is not rounded to just under it.
        exact = [Fraction(count) if isinstance(count, float) else int(count) for count in counts]
        squares, squared = sum(count**2 for count in exact), sum(exact) ** 2
        found["gini"] = float(classes * (squared - squares) / ((classes - 1) * squared))
        found["shannon"] = min(1.0, math.fsum(n / total * math.log(total / n) for n in counts if n) / math.log(classes))
        found["simpson"] = float((squared - squares) / ((classes - 1) * squares))
    return found
