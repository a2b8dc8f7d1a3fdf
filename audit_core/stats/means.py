"""Means, and the standardised difference of two."""

import math
from typing import NamedTuple

from .rates import Estimate, critical


class Moments(NamedTuple):
    n: int
    mean: float
    variance: float

    def estimate(self, confidence: float) -> Estimate:
        return _around(self.mean, math.sqrt(self.variance / self.n), self.n - 1, confidence)


def _around(value: float, error: float, freedom: int, confidence: float) -> Estimate:
    if freedom < 1:
        return Estimate(value)
    if freedom < 50:
        from scipy.special import stdtrit

        reach = float(stdtrit(freedom, 0.5 + confidence / 2))
    else:
        # Fisher's expansion of Student's quantile, which spares most audits the import of SciPy.
        z = critical(confidence)
        terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
        reach = z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    return Estimate(value, value - reach * error, value + reach * error)


def standardised(group: Moments, reference: Moments, confidence: float) -> Estimate:
    """Cohen's d: the gap in means over the pooled standard deviation."""
    freedom = group.n + reference.n - 2
    pooled = ((group.n - 1) * group.variance + (reference.n - 1) * reference.variance) / max(freedom, 1)
    if pooled <= 1e-24 * max(group.mean**2, reference.mean**2):
        return Estimate()
    d = (group.mean - reference.mean) / math.sqrt(pooled)
    spread = sum((each.variance if each.n > 1 else pooled) / each.n for each in (group, reference)) / pooled
    error = math.sqrt(spread + d * d / (2 * freedom))
    return _around(d, error, max(1, min(group.n, reference.n) - 1), confidence)
