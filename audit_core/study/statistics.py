"""What the runs add up to. Seeds of one permutation resemble each other, so they are not counted as evidence
of what another permutation would give."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from ..stats.rates import Estimate
from .runs import Run
from .shapes import BALANCE, SKEWED, TRAINING, distinct

MOST_BLOCKS = 10


def column(runs: Sequence[Run], field: str, position: int) -> Any:
    """One figure of every run, NaN where it is undefined."""
    return np.array([getattr(run, field)[position] for run in runs], dtype=float)


def expected_worst(values: Any, runs: int) -> float:
    """The mean, over every choice of this many runs, of the worst among them."""
    chosen = min(runs, len(values))
    chance = stats.hypergeom.pmf(chosen, len(values), np.arange(len(values) + 1), chosen)
    return float(np.sort(values) @ np.diff(chance))


def spearman(runs: Sequence[Run], index: int, gap: int, confidence: float) -> Estimate:
    balance, unfairness = column(runs, "balance", index), column(runs, "gaps", gap)
    defined = ~np.isnan(balance + unfairness)

    def correlation(kept: Any) -> float:
        x, y = balance[kept & defined], unfairness[kept & defined]
        if len(x) < 3 or not (np.ptp(x) and np.ptp(y)):
            return math.nan
        return np.corrcoef(stats.rankdata(x), stats.rankdata(y))[0, 1]

    value = float(correlation(defined))
    if math.isnan(value):
        return Estimate()
    # On Fisher's scale, so that the interval stays between -1 and 1.
    half_width = _half_width(runs, lambda kept: _fisher_z(correlation(kept)), {BALANCE}, confidence)
    if half_width is None:
        return Estimate(value)
    low, high = (math.tanh(_fisher_z(value) + side * half_width) for side in (-1, 1))
    return Estimate(value, min(low, value), max(high, value))


def _fisher_z(correlation: float) -> float:
    return float(np.arctanh(np.clip(correlation, -0.999999, 0.999999)))


def effect(every: Sequence[Run], gap: int, confidence: float) -> Estimate:
    """The gap beyond chance under the skewed shapes, less that under Balance.

    A real gap and sampling noise add as squares. Subtracting the shuffled gap itself would take too much
    from the shapes with small groups, and so hide what imbalance does.
    """
    runs = [run for run in every if run.arrangement.shape in (*SKEWED, BALANCE)]
    excess = column(runs, "gaps", gap) ** 2 - column(runs, "shuffled", gap) ** 2
    even = np.array([run.arrangement.shape == BALANCE for run in runs], dtype=bool)
    defined = ~np.isnan(excess)
    if not ((defined & even).any() and (defined & ~even).any()):
        return Estimate()

    def rise(kept: Any) -> float:
        skewed, balanced = excess[kept & defined & ~even], excess[kept & defined & even]
        return skewed.mean() - balanced.mean() if len(skewed) and len(balanced) else math.nan

    # Noise can put the squares under 0. Cutting them off there would shrink the interval to a sure-looking point.
    start = max(0.0, excess[defined & even].mean())

    def as_gap(squares: float) -> float:
        return math.copysign(math.sqrt(abs(start + squares)), start + squares) - math.sqrt(start)

    # Where every permutation of a shape was run, no other could have been drawn, and only the seeds vary.
    tried = [each.shape for each in {run.arrangement for run in runs}]
    complete = {shape for shape in tried if tried.count(shape) == distinct(shape, len(runs[0].training))}
    value, half_width = rise(defined), _half_width(runs, rise, complete, confidence)
    if half_width is None:
        return Estimate(as_gap(value))
    return Estimate(as_gap(value), as_gap(value - half_width), as_gap(value + half_width))


def sample_noise(runs: Sequence[Run], gap: int) -> float:
    """The gap that chance leaves in the data itself, which no number of seeds averages away.

    It is about that of a test part, scaled from 30% of the people to all of them.
    """
    shuffled = column([run for run in runs if run.arrangement.shape in SKEWED], "shuffled", gap)
    return math.sqrt((1 - TRAINING) * np.nanmean(shuffled**2))


def _half_width(
    runs: Sequence[Run], statistic: Callable[[Any], float], by_seed: set[str], confidence: float
) -> float | None:
    """From a jackknife that leaves out one permutation of one shape at a time.

    The shapes in `by_seed` lose a block of seeds instead. None if a shape has only one unit.
    """
    shapes = np.array([run.arrangement.shape for run in runs])
    units = [run.repeat if run.arrangement.shape in by_seed else run.arrangement.number for run in runs]
    blocks = np.array(units) % MOST_BLOCKS
    variance = uncertainty = 0.0
    for shape in np.unique(shapes):
        own = shapes == shape
        without = np.array([statistic(~(own & (blocks == block))) for block in np.unique(blocks[own])])
        if len(without) < 2 or np.isnan(without).any():
            return None
        part = (len(without) - 1) * without.var()
        variance, uncertainty = variance + part, uncertainty + part**2 / (len(without) - 1)
    if not uncertainty:
        return 0.0
    return float(stats.t.ppf(0.5 + confidence / 2, variance**2 / uncertainty) * math.sqrt(variance))
