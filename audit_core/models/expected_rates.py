"""Gaps between groups from each row's chance of the named outcome, so that no figure depends on a lot."""

from itertools import combinations

import numpy as np

from ..checks.fairness.decisions import bias_measure
from ..progress import checkpoint
from ..stats.rates import Estimate, Rate, critical, difference

RESAMPLES = 2000
PARITY, ODDS, BIAS = "demographic_parity_difference", "equalized_odds_difference", "bias_measure"


def expected(chance: np.ndarray) -> Rate:
    """Wilson's interval is a little wide for such a rate, since chances vary less than lots."""
    return Rate(float(chance.sum()), len(chance))  # type: ignore[arg-type]


def mean_of(values: np.ndarray, confidence: float) -> Estimate:
    """With its normal interval."""
    mean, half = float(values.mean()), critical(confidence) * float(values.std()) / max(1, len(values) - 1) ** 0.5
    return Estimate(mean, mean - half, mean + half)


def left_to_lot(chance: np.ndarray) -> float:
    return float(((chance > 0) & (chance < 1)).mean())


def expected_gaps(
    chance: np.ndarray, label: np.ndarray, groups: np.ndarray, confidence: float = 0.95
) -> dict[str, Estimate]:
    """The two differences and the bias measure. Groups whose rate is undefined are left out."""
    members = [groups == group for group in sorted(set(groups))]

    def pairs(among: np.ndarray | bool) -> list[tuple[Rate, Rate]]:
        rates = (expected(chance[each & among]) for each in members)
        return list(combinations((rate for rate in rates if rate.total), 2))

    parity = _widest(pairs(True), confidence)
    positives, negatives = pairs(label == 1), pairs(label == 0)
    odds = _widest(positives + negatives if positives and negatives else [], confidence)
    if parity.value is None or odds.value is None:
        return {PARITY: parity, ODDS: odds, BIAS: Estimate()}
    return {
        PARITY: parity,
        ODDS: odds,
        BIAS: Estimate(*bias_measure(np.array(parity), np.array(odds)).tolist()),
    }


def _widest(pairs: list[tuple[Rate, Rate]], confidence: float) -> Estimate:
    """From intervals that hold for all pairs at once. A bootstrap of the widest gap would never reach 0."""
    if not pairs:
        return Estimate()
    level = 1 - (1 - confidence) / len(pairs)
    value, low, high = np.array([difference(one, other, level) for one, other in pairs]).T
    ends = np.abs(value).max(), max(0.0, low.max(), -high.min()), max(high.max(), -low.min())
    return Estimate(*map(float, ends))


def resampled_bias(chances: np.ndarray, label: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """The bias measure of each variant in each resample of the rows, as [resample, variant].

    All variants see the same resamples: their errors are largely shared, and cancel in a difference.
    """
    names, codes = np.unique(groups, return_inverse=True)
    size, cell = len(label), 2 * codes + label.astype(int)
    random, found = np.random.default_rng(seed), []
    for _ in range(RESAMPLES):
        checkpoint()
        times = np.bincount(random.integers(size, size=size), minlength=size)
        found.append([np.bincount(cell, times * each, 2 * len(names)) for each in (1, *chances)])
    sums = np.reshape(found, (RESAMPLES, -1, len(names), 2))
    people, selected = sums[:, :1], sums[:, 1:]

    def widest(hits: np.ndarray, total: np.ndarray) -> np.ndarray:
        rates = hits / np.where(total > 0, total, np.nan)
        return np.fmax.reduce(rates, axis=2) - np.fmin.reduce(rates, axis=2)

    odds = np.fmax.reduce(widest(selected, people), axis=2)
    return bias_measure(widest(selected.sum(axis=3), people.sum(axis=3)), odds)
