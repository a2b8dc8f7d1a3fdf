"""The changes that a budget allows. Attacks and counterfactuals are made of these alone, so all are valid."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..space import Feature, Space
from ..training.kinds import MOST_CATEGORIES


class Budget(NamedTuple):
    features: int
    """How many may change."""
    distance: float
    """How far a number may move, in standard deviations; always at least one step of its last digit."""
    queries: int
    fixed: frozenset[str]
    shares: tuple[float, ...] = (1.0, 0.5, 0.25)
    """The parts of the distance that are tried, up and down."""


class Moves:
    """A move sets one category or shifts one number. Move 0 changes nothing."""

    def __init__(self, space: Space, budget: Budget) -> None:
        self.space = space
        found = [
            (position, amount, whole_way)
            for position, feature in enumerate(space.features)
            if feature.name not in budget.fixed
            for amount, whole_way in _amounts(feature, budget)
        ]
        self.feature, self.amount, self.whole_way = map(np.array, zip((0, 0.0, False), *found, strict=True))

    def __len__(self) -> int:
        return len(self.feature)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """What each move makes of its feature in each row. A blank number stays blank."""
        values = np.tile(self.amount.astype(float), (len(rows), 1))
        for position, feature in enumerate(self.space.features):
            if feature.categories is None:
                mine = self.feature == position
                shifted = (rows[:, [position]] + self.amount[mine]).round(feature.decimals)
                values[:, mine] = shifted.clip(feature.low, feature.high)
        values[:, 0] = rows[:, 0]
        return values

    def apply(self, rows: np.ndarray, picks: np.ndarray) -> np.ndarray:
        """`picks[row, candidate]` lists moves; the result has each candidate as an altered row."""
        values = self.values(rows)
        altered = np.repeat(rows[:, None, :], picks.shape[1], axis=1)
        row, candidate = np.arange(len(rows))[:, None], np.arange(picks.shape[1])
        for step in np.moveaxis(picks, 2, 0):
            altered[row, candidate, self.feature[step]] = values[row, step]
        return altered

    def best(self, rows: np.ndarray, merit: np.ndarray, most: int) -> np.ndarray:
        """Each row after its `most` moves of highest positive merit, on different features."""
        idle = self.values(rows) == rows[:, self.feature]
        merit = np.where(idle, 0.0, merit)
        merit[:, 0] = 0.0
        picks = []
        for _ in range(most):
            picks.append(merit.argmax(axis=1))
            merit = np.where(self.feature == self.feature[picks[-1], None], 0.0, merit)
        # Idle picks are the last found, and must come first so as not to undo a real one.
        return self.apply(rows, np.stack(picks[::-1], axis=1)[:, None, :])[:, 0]


def reach(feature: Feature, distance: float) -> float:
    """The furthest that a number may move."""
    step = 10.0**-feature.decimals
    return max(1, int(min(distance * feature.deviation, feature.high - feature.low) / step + 1e-9)) * step


def _amounts(feature: Feature, budget: Budget) -> Iterator[tuple[float, bool]]:
    if feature.categories is not None:
        if len(feature.categories) > 1:
            yield from ((code, True) for code in range(min(len(feature.categories), MOST_CATEGORIES)))
    elif feature.low < feature.high:
        furthest = reach(feature, budget.distance)
        sizes = {round(furthest * share, feature.decimals) for share in budget.shares} - {0.0}
        yield from ((sign * size, size == max(sizes)) for size in sorted(sizes) for sign in (1, -1))
