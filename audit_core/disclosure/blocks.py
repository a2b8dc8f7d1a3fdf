"""The parts of large linked tables that hang together, such as one group with its intersections and strata."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

WIDE = 24
"""A sum of more parts runs across blocks."""
NEARBY = 200
"""Cells that are enough to find most changes in."""


class Blocks:
    def __init__(self, sums: Sequence[tuple[int, Sequence[int]]], equations: Any) -> None:
        import numpy as np
        from scipy.sparse.csgraph import connected_components

        narrowest: dict[int, int] = {}
        for row in sorted(range(len(sums)), key=lambda row: len(sums[row][1]), reverse=True):
            narrowest.update(dict.fromkeys(sums[row][1], row))
        # A cell of a table that is wide both ways goes with its shorter side.
        times = Counter(part for _, parts in sums for part in parts)
        binding = np.array([len(parts) <= WIDE for _, parts in sums], bool)
        binding[[row for part, row in narrowest.items() if times[part] > 1]] = True
        self.binding = binding
        members = abs(equations)
        inner, self.across = members[np.flatnonzero(binding)], members[np.flatnonzero(~binding)]
        _, self.block = connected_components(inner.T @ inner, directed=False)
        self.sizes = np.bincount(self.block)
        self.needed = np.zeros(len(self.sizes))

    def _own(self, secret: Sequence[int]) -> Any:
        import numpy as np

        return np.isin(self.block, self.block[list(secret)])

    def alone(self, secret: Sequence[int]) -> tuple[Any, Any]:
        """The cells of the secret's blocks, and which sums stay inside blocks."""
        return self._own(secret).nonzero()[0], self.binding

    def remember(self, secret: Sequence[int], moved: Any) -> None:
        """Note the other blocks that a search of all cells had to move. What was scarce once will be needed again."""
        self.needed[self.block[moved & ~self._own(secret)]] += 1

    def around(self, secret: Sequence[int], hidden: Any, random: Any) -> Any:
        """The cells of the secret's blocks, of some that were needed before, and of some with much hidden already."""
        import numpy as np

        own = self._own(secret)
        sharing = self.across.T @ (self.across @ own > 0) > 0
        promise = np.bincount(self.block, sharing * (hidden + 0.1)) / self.sizes
        enough = max(NEARBY, 4 * own.sum())
        chosen = np.zeros(len(self.sizes), bool)
        for weights in (promise, self.needed):
            order = np.argsort(-weights * random.random(len(weights)), kind="stable")[: np.count_nonzero(weights)]
            chosen[order[np.cumsum(self.sizes[order]) <= enough]] = True
        return np.flatnonzero(own | chosen[self.block])
