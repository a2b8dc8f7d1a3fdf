"""A search for small changes that flip a decision. It sees only the model's outputs, within a query limit.

It tries single moves, then adds one move at a time: every promising move to the best row so far, which is
optimal for a linear model, and random moves to rows that made the model react, which crosses a tree's
plateaus. Among the rows that flip it keeps the one that changes least.
"""

import numpy as np

from ...progress import checkpoint
from ..model import Model
from .moves import Budget, Moves

CELLS = 1_000_000
"""Numbers in the candidate rows that are held at once."""
FLIPPED = 2.0
"""Added to the merit of a row that flips, which puts it above any that does not."""


def search(model: Model, rows: np.ndarray, budget: Budget, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """The best altered rows with at most 1, 2, ... changed features, as [budget, row, feature]."""
    moves = Moves(model.space, budget)
    if len(moves) == 1:
        return np.tile(rows, (budget.features, 1, 1))
    random = np.random.default_rng(seed)
    size = max(1, CELLS // (rows.shape[1] * budget.queries))
    found = []
    for start in range(0, len(rows), size):
        checkpoint(start / len(rows))
        some = slice(start, start + size)
        found.append(_Search(model, moves, rows[some], None if groups is None else groups[some]).run(budget, random))
    return np.concatenate(found, axis=1)


class _Search:
    def __init__(self, model: Model, moves: Moves, rows: np.ndarray, groups: np.ndarray | None) -> None:
        self.model, self.moves, self.rows, self.groups = model, moves, rows, groups
        self.chance, self.score = model.outputs(rows, groups)
        self.direction = np.where(self.chance >= 0.5, -1.0, 1.0)

    def run(self, budget: Budget, random: np.random.Generator) -> np.ndarray:
        everyone = np.arange(len(self.rows))
        left = budget.queries - 1
        # Where the queries do not cover every move, whole-way moves go first.
        order = 1 + np.lexsort((random.random(len(self.moves) - 1), ~self.moves.whole_way[1:]))
        singles = order[: left if budget.features == 1 else left // 2]
        allowance = (left - len(singles)) // max(1, budget.features - 1)

        picks = np.tile(singles[:, None], (len(self.rows), 1, 1))
        merit = self.merit(everyone, picks)
        promising = singles[np.argsort(-merit, axis=1, kind="stable")][:, : allowance // 2]
        best, best_merit = np.zeros((len(self.rows), 0), int), np.zeros(len(self.rows))
        active, found = everyone, []
        for level in range(1, budget.features + 1):
            if level > 1 and len(active):
                picks = self.extend(best[active], promising[active], picks, merit, allowance, random)
                merit = self.merit(active, picks)
            best = np.pad(best, ((0, 0), (1, 0)))
            if len(active):
                top = merit.argmax(axis=1)
                better = np.flatnonzero(merit.max(axis=1) > best_merit[active])
                best[active[better]] = picks[better, top[better]]
                best_merit[active[better]] = merit[better, top[better]]
                going = best_merit[active] < FLIPPED
                active, picks, merit = active[going], picks[going], merit[going]
            found.append(self.moves.apply(self.rows, best[:, None, :])[:, 0])
        return np.stack(found)

    def extend(
        self,
        best: np.ndarray,
        promising: np.ndarray,
        picks: np.ndarray,
        merit: np.ndarray,
        allowance: int,
        random: np.random.Generator,
    ) -> np.ndarray:
        """The next candidates, each with one move more."""
        greedy = np.repeat(best[:, None, :], promising.shape[1], axis=1)
        weights = np.where(merit > 0, 20.0, np.where(merit < 0, 5.0, 1.0))
        count = allowance - promising.shape[1]
        parents = np.array([random.choice(len(each), count, p=each / each.sum()) for each in weights])
        earlier = np.concatenate([greedy, np.take_along_axis(picks, parents[:, :, None], axis=1)], axis=1)
        added = np.concatenate([promising, random.integers(1, len(self.moves), parents.shape)], axis=1)
        return np.concatenate([earlier, added[:, :, None]], axis=2)

    def merit(self, which: np.ndarray, picks: np.ndarray) -> np.ndarray:
        """How far each candidate moves the decision, with the score as a tie-breaker."""
        rows, (count, each) = self.rows[which], picks.shape[:2]
        altered = self.moves.apply(rows, picks)
        groups = None if self.groups is None else np.repeat(self.groups[which], each)
        outputs = self.model.outputs(altered.reshape(count * each, -1), groups)
        chance, score = (output.reshape(count, each) for output in outputs)
        direction = self.direction[which, None]
        score_gain = direction * (score - self.score[which, None])
        merit = direction * (chance - self.chance[which, None]) + 1e-6 * score_gain / (1 + np.abs(score_gain))
        row, candidate = np.nonzero(chance == (direction > 0))
        size = self.model.space.changes(rows[row], altered[row, candidate]).sum(axis=1)
        merit[row, candidate] = FLIPPED + 1 / (1 + size)
        return merit
