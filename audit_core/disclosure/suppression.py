"""Which further cells of some linked tables must be hidden, so that small ones cannot be worked out.

A cell is safe when there is another set of counts, with the same sums and the same visible cells, in which
its own count differs. A linear programme finds the cheapest such change, and all that it moves is hidden.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ..progress import checkpoint

Key = TypeVar("Key", bound=Hashable)
_NUDGE = 1e-3
_STRAINED = 50
"""The price of moving a count past nobody or everybody for a secret that is told anyway, in units of its worth."""


class CellCount(NamedTuple):
    people: int
    hits: float
    """How many of them had the outcome."""
    worth: float
    """What the reader loses if it is hidden; 0 for a cell that is not shown anyway, infinite if it must be."""


def cover(
    cells: Mapping[Key, CellCount],
    sums: Sequence[tuple[Key, Sequence[Key]]],
    hidden: set[Key],
    secret: set[Key],
    smallest: int,
) -> set[Key]:
    """`hidden`, with enough other cells to protect the secret ones and any sum of under `smallest` people."""
    keys = list(cells)
    place = {key: at for at, key in enumerate(keys)}
    rows = [(place[whole], [place[part] for part in parts]) for whole, parts in sums]
    tables = _Tables(list(cells.values()), rows, {place[key] for key in hidden if key in place}, smallest)
    # The costliest first: what protects a whole group often protects its parts too.
    own = sorted(((place[key],) for key in secret if key in place), key=lambda at: (-tables.worth[at], at))
    safe: set[tuple[int, ...]] = set()
    while exposed := [each for each in dict.fromkeys((*own, *tables.too_few())) if each not in safe]:
        while exposed:
            checkpoint()
            safe.update(tables.protect(exposed))
            exposed = [each for each in exposed if each not in safe]
    return hidden | {keys[at] for at in tables.hidden if tables.worth[at]}


class _Tables:
    def __init__(
        self, cells: list[CellCount], sums: list[tuple[int, list[int]]], hidden: set[int], smallest: int
    ) -> None:
        import numpy as np

        self.cells, self.sums, self.smallest = cells, sums, smallest
        self.hidden = hidden | {at for at, cell in enumerate(cells) if not cell.worth}
        self.equations = self._matrix([parts for _, parts in sums]) - self._matrix([[at] for at, _ in sums])
        people, hits, worth = np.array(cells, dtype=float).T
        self.free = np.tile(np.isfinite(worth), 2)
        self.worth = np.where(np.isfinite(worth), worth, 0)
        # A count can rise only if someone lacks the outcome, and fall only if someone has it.
        self.room = np.concatenate([people - hits > 0.49, hits > 0.49])
        self.random = np.random.default_rng(0)

    def _matrix(self, rows: Sequence[Sequence[int]]) -> Any:
        from scipy.sparse import csr_array

        places = [at for at, row in enumerate(rows) for _ in row], [at for row in rows for at in row]
        return csr_array(([1.0] * len(places[0]), places), shape=(len(rows), len(self.cells)))

    def too_few(self) -> list[tuple[int, ...]]:
        """Each small cell, and the hidden parts of any sum where even together they are too few people."""
        alone = ((at,) for at in sorted(self.hidden))
        together = (tuple(at for at in parts if at in self.hidden) for _, parts in self.sums)
        sets = dict.fromkeys((*alone, *together))
        return [each for each in sets if 0 < sum(self.cells[at].people for at in each) < self.smallest]

    def _told_by_a_whole(self, secret: tuple[int, ...]) -> bool:
        """If a visible group all had one outcome, so had its parts. That is no reason to hide the group."""
        told = {
            part
            for whole, parts in self.sums
            if whole not in self.hidden and not (self.room[whole] and self.room[whole + len(self.cells)])
            for part in parts
        }
        return told.issuperset(secret)

    def protect(self, exposed: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """Hide what it takes to protect the first of these, and say which are now safe."""
        import numpy as np
        from scipy.optimize import linprog
        from scipy.sparse import hstack, vstack

        secrets = self._matrix(exposed)
        cost = self.worth.copy()
        cost[list(self.hidden)] = 0
        # A slight pull on the other secrets lets one change protect many, where that costs nothing.
        pull = self.random.uniform(-_NUDGE, _NUDGE, len(exposed)) @ secrets
        prices = np.concatenate([cost + pull, cost - pull]) + _NUDGE / 100
        told = self._told_by_a_whole(exposed[0])
        prices += ~self.room * (_STRAINED * max(1, self.worth[list(exposed[0])].max()) if told else self.worth.sum())
        equations = vstack([self.equations, secrets[[0]]])
        best: tuple[float, Any] = (np.inf, np.zeros(len(cost)))
        rises_first = self.room[list(exposed[0])].any()
        for direction in (1, -1) if rises_first else (-1, 1):
            solved = linprog(
                prices,
                A_eq=hstack([equations, -equations]),
                b_eq=[0] * len(self.sums) + [direction],
                bounds=np.column_stack([0 * self.free, self.free]),
            )
            if solved.success and solved.fun < best[0]:
                best = solved.fun, np.subtract(*np.split(solved.x, 2))
            if best[0] < 0.5:
                break
        self.hidden.update(np.flatnonzero(abs(best[1]) > 1e-6).tolist())
        # A change that could not have happened leaves the other secrets as exposed as they were.
        if (np.concatenate([best[1], -best[1]])[~self.room] > 1e-6).any():
            return exposed[:1]
        return [exposed[0], *(exposed[at] for at in np.flatnonzero(abs(secrets @ best[1]) > 0.99))]
