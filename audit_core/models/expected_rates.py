"""Gaps between groups from each row's chance of the named outcome, so that no figure depends on a lot."""

import numpy as np

from ..progress import checkpoint
from ..stats.parity import gap_estimates, gaps
from ..stats.rates import Estimate, Rate, critical

RESAMPLES = 2000


def expected(chance: np.ndarray) -> Rate:
    """Wilson's interval is a little wide for such a rate, since chances vary less than lots."""
    return Rate.counted(float(chance.sum()), len(chance))


def mean_of(values: np.ndarray, confidence: float) -> Estimate:
    """With its normal interval."""
    mean, half = float(values.mean()), critical(confidence) * float(values.std()) / max(1, len(values) - 1) ** 0.5
    return Estimate(mean, mean - half, mean + half)


def left_to_lot(chance: np.ndarray) -> float:
    return float(((chance > 0) & (chance < 1)).mean())


def expected_gaps(
    chance: np.ndarray, label: np.ndarray, groups: np.ndarray, confidence: float = 0.95
) -> dict[str, Estimate]:
    """The two differences and the bias measure."""
    members = [groups == group for group in sorted(set(groups))]

    selection, tpr, fpr = (
        [expected(chance[each & among]) for each in members] for among in (True, label == 1, label == 0)
    )
    return gap_estimates(selection, tpr, fpr, confidence)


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
    # Each group's sums among everyone, among positives and among negatives.
    tables = np.stack([sums.sum(axis=3), sums[..., 1], sums[..., 0]], axis=2).tolist()

    def bias(selected: list[list[float]], people: list[list[float]]) -> float | None:
        pairs = zip(selected, people, strict=True)
        return gaps(*([hits / n for hits, n in zip(*pair, strict=True) if n] for pair in pairs)).bias

    return np.array([[bias(selected, people) for selected in variants] for people, *variants in tables], float)
