"""What scikit-learn's decision tree would decide on its own training rows, found without fitting it.

A reduction asks that of dozens of trees and keeps two or three. scikit-learn sorts every column anew in every node, one
comparison at a time; here ranks are sorted as whole numbers, which is many times quicker. Among equally good splits
scikit-learn chooses by rounding error, so all of those are followed, and the answer says whether they agree.
"""

from typing import Any, NamedTuple

import numpy as np

from ...progress import checkpoint

TIE = 1e-9
"""As a share of a node's weight: far above any rounding error."""
LIGHTEST = 1e-6
"""scikit-learn drops a row that weighs nothing, and may overlook one that weighs next to nothing."""
CLOSEST = 2e-7
"""It takes values that are within half of this for one."""
MOST_NODES = 400
"""Beyond this, as in a deep tree, following every tie takes longer than a fit."""
WHOLE = 2.0**61
"""A node's weight. NumPy's running sums of whole numbers are eight times as quick, and at this scale as precise."""
BLOCK = 16_384
"""Values that are worked on at once, so that they stay in the processor's cache."""


class Foreseen(NamedTuple):
    decisions: np.ndarray
    """Of the tree with the least weighted error, among those that the ties allow."""
    certain: bool
    """Whether all those trees decide alike."""


class _UnforeseeableError(Exception):
    pass


class Splits:
    """For a tree that differs from the default in depth and size of leaves alone, and rows without blanks.

    Rows in one of the `cells` have the same label and weight in every fit.
    """

    def __init__(self, tree: Any, encoded: np.ndarray, cells: np.ndarray) -> None:
        self.depth, self.smallest = tree.max_depth, tree.min_samples_leaf
        _, self.firsts, self.cells = np.unique(cells, return_index=True, return_inverse=True)
        self.bits = len(self.firsts).bit_length()
        self.values, keys, indicators = [], [], []
        for column in encoded.T:
            values, ranks = np.unique(column.astype(np.float32), return_inverse=True)
            if len(values) == 2 and values[1] - values[0] > CLOSEST:
                indicators.append(ranks == 1)
            elif len(values) > 1:
                self.values.append(values)
                keys.append((ranks << self.bits | self.cells).astype(np.int32))
        self.keys = np.array(keys, np.int32).reshape(-1, len(cells))
        """[column, row]: the rank and then the cell, so that sorting takes the cell along."""
        self.indicators = np.array(indicators, bool).reshape(-1, len(cells)).T.copy()

    def foresee(self, label: np.ndarray, weights: np.ndarray) -> Foreseen | None:
        """None where only a fit can tell."""
        if weights.min() < LIGHTEST:
            return None
        own, weight, visits = label[self.firsts] == 1, weights[self.firsts], iter(range(MOST_NODES))

        def grown(rows: np.ndarray, depth: int) -> Foreseen:
            cells = self.cells[rows]
            masses = weight * np.bincount(cells, minlength=len(weight))
            total, named = masses.sum(), masses[own].sum()
            sides = []
            if depth < self.depth and len(rows) >= 2 * self.smallest and masses[own].any() and masses[~own].any():
                if next(visits, None) is None:
                    raise _UnforeseeableError
                shares = np.where(masses > 0, weight / total, 0)
                sides = self._best(rows, (np.array([shares, shares * (own - named / total)]) * WHOLE).astype(np.int64))
            if not sides:
                return Foreseen(np.full(len(rows), 2 * named > total), abs(2 * named - total) > TIE * total)
            options, certain = np.empty((len(sides), len(rows)), bool), True
            for option, left in zip(options, sides, strict=True):
                for side in (left, ~left):
                    option[side], sure = grown(rows[side], depth + 1)
                    certain &= sure
            best = options[((options != own[cells]) @ weight[cells]).argmin()]
            return Foreseen(best, certain and bool((options == best).all()))

        try:
            return grown(np.arange(len(label)), 0)
        except _UnforeseeableError:
            return None

    def _best(self, rows: np.ndarray, parts: np.ndarray) -> list[np.ndarray]:
        """One side of each best split. `parts` holds the weight, and then the weighted residual, of a cell's row."""
        checkpoint()
        marked, cells = self.indicators[rows], self.cells[rows]
        counts = np.array([marked[cells == cell].sum(axis=0, dtype=np.int32) for cell in range(len(self.firsts))])
        allowed = np.minimum(sizes := counts.sum(axis=0), len(rows) - sizes) >= self.smallest
        of_indicators = allowed * _gain(*np.where(allowed, parts @ counts, WHOLE / 2))
        size = max(1, BLOCK // len(rows))
        blocks = (self.keys[start : start + size].take(rows, axis=1) for start in range(0, len(self.keys), size))
        of_numbers = np.concatenate([np.empty(0), *(self._gains(keys, parts).max(axis=1) for keys in blocks)])
        if not (best := max(of_indicators.max(initial=0), of_numbers.max(initial=0))):
            return []
        if (enough := best - TIE) <= 2 * TIE:  # Whether it splits at all hangs on rounding.
            raise _UnforeseeableError
        sides = list(marked.T[of_indicators >= enough])
        for column in np.flatnonzero(of_numbers >= enough):
            keys = self.keys[column].take(rows)
            gains = self._gains(ordered := keys[None].copy(), parts)[0]
            for at in np.flatnonzero(gains >= enough) + self.smallest:
                if np.ptp(self.values[column][ordered[0, at - 1 : at + 1] >> self.bits]) <= CLOSEST:
                    raise _UnforeseeableError
                sides.append(keys < ordered[0, at])
        return list({(side ^ side[0]).tobytes(): side for side in sides}.values())

    def _gains(self, keys: np.ndarray, parts: np.ndarray) -> np.ndarray:
        """Sorts each column's keys in place, and gives the gain of each cut that leaves two leaves. 0 within a tie."""
        keys.sort()
        first, last, mask = self.smallest - 1, keys.shape[1] - self.smallest, (1 << self.bits) - 1
        cells = (keys & mask).astype(np.intp)
        gains = _gain(*(part.take(cells).cumsum(axis=1)[:, first:last].astype(float) for part in parts))
        gains *= keys[:, first + 1 : last + 1] > keys[:, first:last] | mask
        return gains


def _gain(weight: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Half the fall in Gini impurity, from the sums on one side. Never 0, which stands for no cut."""
    return residual**2 / (weight * (WHOLE - weight)) + TIE
