"""How well membership of a group can be guessed from the features, for people whom the classifier has not seen."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...counting.features import banded, is_number, levels
from ...reuse import reusable
from ...stats import additive_model

FOLDS = 3
BANDS = 16
PASSES = 6
"""The order of people settles long before their chances do."""
PAIRED_FEATURES = 24
"""The features, strongest first, whose pairs are tried."""
PAIRED_LEVELS = 12
PAIRED_ROWS = 10_000
"""Enough to choose the pairs; they are then fitted on all rows."""
PAIRS = 6


def auc(is_member: np.ndarray, score: np.ndarray) -> float:
    """The chance that a member scores above a non-member, with ties counting half."""
    others, theirs = np.sort(score[~is_member]), np.sort(score[is_member])
    doubled_wins = np.searchsorted(others, theirs, "left").sum() + np.searchsorted(others, theirs, "right").sum()
    return float(doubled_wins / (2 * len(others) * len(theirs)))


class GroupClassifier:
    """An additive model of each feature, the best linear blend of the numbers, and the most telling pairs."""

    def __init__(self, features: pd.DataFrame, seed: int) -> None:
        self.seed = seed
        self.terms = [levels(features[name], BANDS) for name in features]
        self.coarse = [_commonest(levels(features[name], 4)) for name in features]
        numbers = features[[name for name in features if is_number(features[name])]]
        # Clipped, so that a few stray values do not set a column's scale.
        low, high = numbers.quantile(0.005, interpolation="higher"), numbers.quantile(0.995, interpolation="lower")
        numbers = numbers.clip(low, high, axis=1) / (high - low)
        self.numbers = np.nan_to_num(((numbers - numbers.mean()) / numbers.std()).to_numpy(float), posinf=0, neginf=0)

    @reusable
    def cross_validated(self, is_member: np.ndarray, progress: Callable[[float], None]) -> float:
        """The mean AUC of the folds, each guessed from the others."""
        order = np.random.default_rng(self.seed).permutation(len(is_member))
        fold = np.empty(len(order), int)
        fold[order[np.argsort(is_member[order], kind="stable")]] = np.arange(len(order)) % FOLDS

        def held_out(number: int) -> float:
            known, unseen = order[fold[order] != number], fold == number
            terms = [*self._blend(is_member, known), *self.terms, *self._pairs(is_member, known[:PAIRED_ROWS])]
            guess = additive_model.fit(terms, is_member, known, lambda: progress(number / FOLDS), PASSES)
            return auc(is_member[unseen], guess[unseen])

        with threadpool_limits(1):  # More BLAS threads are slower at this size, and change the last digits.
            return sum(map(held_out, range(FOLDS))) / FOLDS

    def _blend(self, is_member: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
        """Bands lose a small difference between two related numbers, which a straight line keeps."""
        numbers, truth = self.numbers[known], is_member[known]
        width = numbers.shape[1]
        if not 1 < width < len(known) / 20:
            return []
        slopes = np.linalg.solve(numbers.T @ numbers + np.eye(width), numbers.T @ (truth - truth.mean()))
        return [banded(self.numbers @ slopes, BANDS)]

    def _pairs(self, is_member: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
        """The crossed features that say most beyond what the two say apart."""
        truth, coarse = is_member[known], [codes[known] for codes in self.coarse]

        def strength(codes: np.ndarray, chance: np.ndarray) -> float:
            pull, weight = np.bincount(codes, truth - chance), np.bincount(codes, chance * (1 - chance))
            return additive_model.signal(pull, weight) / np.sqrt(2 * max(1, int(np.count_nonzero(weight))))

        flat = np.full(len(truth), truth.mean())
        strongest = sorted(range(len(coarse)), key=lambda at: -strength(coarse[at], flat))[:PAIRED_FEATURES]
        terms = [coarse[at] for at in strongest]
        apart = additive_model.chances(additive_model.fit(terms, truth, np.arange(len(truth)), passes=PASSES))
        gains = {(a, b): strength(coarse[a] * PAIRED_LEVELS + coarse[b], apart) for a, b in combinations(strongest, 2)}
        best = sorted((pair for pair in gains if gains[pair] > 4), key=lambda pair: -gains[pair])[:PAIRS]
        return [self.coarse[a] * PAIRED_LEVELS + self.coarse[b] for a, b in best]


def _commonest(codes: np.ndarray) -> np.ndarray:
    """Levels by rank, with the rarer ones as one."""
    rank = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(rank, PAIRED_LEVELS - 1)[codes]
