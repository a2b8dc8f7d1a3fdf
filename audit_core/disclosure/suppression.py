"""Which further cells of some linked tables must be hidden, so that small ones cannot be worked out.

A cell is safe when there is another set of counts, with the same sums and the same visible cells, in which
its own count differs. A linear programme finds the cheapest such change, and all that it moves is hidden.
In large tables it looks near the secret first. A change that leaves all other cells alone is as good a proof.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ..progress import checkpoint
from .blocks import NEARBY, Blocks

Key = TypeVar("Key", bound=Hashable)
_NUDGE = 1e-3
_STRAINED = 50
"""The price of moving a count past nobody or everybody for a secret that is told anyway, in units of its worth."""
_DEAR = 40
"""How much more than the cheapest change a nearby one may cost. Under `_STRAINED`, so it never protects less."""
_TRIES = 3
_PAYING = 100
"""Searching all cells pays while each change protects a secret for every so many of them."""
Secret = tuple[int, ...]
"""Cells whose sum must not be known."""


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
    safe: set[Secret] = set()
    while exposed := [each for each in dict.fromkeys((*own, *tables.too_few())) if each not in safe]:
        tables.protect(exposed)
        safe.update(exposed)
    return hidden | {keys[at] for at in range(len(keys)) if tables.hidden[at] and tables.worth[at]}


class _Tables:
    def __init__(
        self, cells: list[CellCount], sums: list[tuple[int, list[int]]], hidden: set[int], smallest: int
    ) -> None:
        import numpy as np

        self.cells, self.sums, self.smallest = cells, sums, smallest
        self.hidden = np.array([at in hidden or not cell.worth for at, cell in enumerate(cells)], bool)
        self.equations = self._matrix([parts for _, parts in sums]) - self._matrix([[at] for at, _ in sums])
        people, hits, worth = np.array(cells, dtype=float).T
        self.free = np.tile(np.isfinite(worth), 2)
        self.worth = np.where(np.isfinite(worth), worth, 0)
        # A count can rise only if someone lacks the outcome, and fall only if someone has it.
        self.room = np.concatenate([people - hits > 0.49, hits > 0.49])
        self.random = np.random.default_rng(0)
        self.columns = self.equations.tocsc()
        self.blocks = Blocks(sums, self.equations)
        self.wholes: dict[int, list[int]] = defaultdict(list)
        for whole, parts in sums:
            for part in parts:
                self.wholes[part].append(whole)

    def _matrix(self, rows: Sequence[Sequence[int]]) -> Any:
        from scipy.sparse import csr_array

        places = [at for at, row in enumerate(rows) for _ in row], [at for row in rows for at in row]
        return csr_array(([1.0] * len(places[0]), places), shape=(len(rows), len(self.cells)))

    def too_few(self) -> list[Secret]:
        """Each small cell, and the hidden parts of any sum where even together they are too few people."""
        alone = ((at,) for at, hidden in enumerate(self.hidden) if hidden)
        together = (tuple(at for at in parts if self.hidden[at]) for _, parts in self.sums)
        sets = dict.fromkeys((*alone, *together))
        return [each for each in sets if 0 < sum(self.cells[at].people for at in each) < self.smallest]

    def _told_by_a_whole(self, secret: Secret) -> bool:
        """If a visible group all had one outcome, so had its parts. That is no reason to hide the group."""

        def tells(whole: int) -> bool:
            return not self.hidden[whole] and not (self.room[whole] and self.room[whole + len(self.cells)])

        return all(any(map(tells, self.wholes[part])) for part in secret)

    def _fixed(self) -> set[Secret]:
        """The cells that must be shown, and what they add up from. No hiding protects these."""
        shown = {(at,) for at in range(len(self.cells)) if not self.free[at]}
        return shown | {tuple(parts) for whole, parts in self.sums if (whole,) in shown}

    def protect(self, exposed: list[Secret]) -> None:
        """Hide what it takes to protect each of these in turn."""
        import numpy as np

        secrets, fixed = self._matrix(exposed).tocsc(), self._fixed()
        pending, nearby = np.ones(len(exposed), bool), False
        for at, secret in enumerate(exposed):
            if not pending[at] or secret in fixed:
                continue
            checkpoint()
            change = self._change(secret, secrets, pending, nearby)
            self.hidden |= abs(change) > 1e-6
            before, pending[at] = pending.sum(), False
            # A change that could not have happened leaves the other secrets as exposed as they were.
            if self._is_possible(change):
                pending &= abs(secrets @ change) <= 0.99
            nearby |= len(self.cells) > max(2 * NEARBY, _PAYING * (before - pending.sum()))

    def _is_possible(self, change: Any) -> bool:
        rises, falls = self.room.reshape(2, -1)
        return not ((change > 1e-6) & ~rises | (change < -1e-6) & ~falls).any()

    def _change(self, secret: Secret, secrets: Any, pending: Any, nearby: bool) -> Any:
        """How each count moves, so that the secret's moves by one."""
        import numpy as np

        # A slight pull on the other secrets lets one change protect many, where that costs nothing.
        nudges = np.zeros(len(pending))
        nudges[pending] = self.random.uniform(-_NUDGE, _NUDGE, pending.sum())
        cost, pull, told = self.worth * ~self.hidden, nudges @ secrets, self._told_by_a_whole(secret)
        prices = np.concatenate([cost + pull, cost - pull]) + _NUDGE / 100
        prices += ~self.room * (_STRAINED * max(1, self.worth[list(secret)].max()) if told else self.worth.sum())
        floor = None
        for _ in range(_TRIES if nearby else 0):
            price, change = self._cheapest(secret, prices, self.blocks.around(secret, self.hidden, self.random))
            if price >= _DEAR and floor is None:
                # Freed of the sums that run across blocks, the secret's own give a price that no change can beat.
                floor, _ = self._cheapest(secret, prices, *self.blocks.alone(secret))
            if price <= _DEAR + (floor or 0):
                return change
        _, change = self._cheapest(secret, prices, np.arange(len(self.cells)))
        if nearby:
            self.blocks.remember(secret, abs(change) > 1e-6)
        return change

    def _cheapest(self, secret: Secret, prices: Any, cells: Any, kept: Any = True) -> tuple[float, Any]:
        """The price and the change that moves only these cells and leaves the `kept` sums true, if there is one."""
        import numpy as np
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import csc_array

        entries = self.columns[:, cells].tocoo()
        binds = np.broadcast_to(kept, len(self.sums))[entries.row]
        sums, rows = np.unique(entries.row[binds], return_inverse=True)
        # The last equation is the secret's.
        own = np.searchsorted(cells, secret)
        rows, columns = np.append(rows, [len(sums)] * len(own)), np.append(entries.col[binds], own)
        signs = np.append(entries.data[binds], [1] * len(own))
        places = np.tile(rows, 2), np.append(columns, columns + len(cells))
        both_ways = csc_array((np.append(signs, -signs), places), shape=(len(sums) + 1, 2 * len(cells)))
        moves = np.append(cells, cells + len(self.cells))
        least, change = np.inf, np.zeros(len(self.cells))
        for direction in (1, -1) if self.room[list(secret)].any() else (-1, 1):
            if least < 0.5 + max(0, prices[np.add(secret, len(self.cells) * (direction < 0))].min()):
                break
            totals = np.append(np.zeros(len(sums)), direction)
            solved = milp(
                prices[moves],
                constraints=LinearConstraint(both_ways, totals, totals),
                bounds=Bounds(0, self.free[moves]),
                options={"presolve": False},
            )
            if solved.success and solved.fun < least:
                least, change[cells] = solved.fun, np.subtract(*np.split(solved.x, 2))
        return least, change
