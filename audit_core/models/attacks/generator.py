"""The paper's attack: a generator that is trained in rounds against a surrogate hardened on its output.

The surrogate imitates the audited model's decisions on training rows. The generator is a network that
predicts, for a row, how far each allowed move would shift that surrogate, and makes the strongest moves.
It then alters unseen rows in one shot, knowing only their present decision.
"""

import numpy as np
from scipy.special import logit
from sklearn.neural_network import MLPClassifier, MLPRegressor

from ...progress import checkpoint
from ..model import BATCH, Model
from ..training.encoding import Encoder
from ..training.kinds import preprocessing
from .moves import Budget, Moves

ROUNDS = 4
QUERIED_ROWS = 2000
"""Training rows on which the audited model is asked for its decision."""
PROBES = 30_000
"""Altered rows that the surrogate is asked about in each round."""


class Generator:
    def __init__(self, model: Model, budget: Budget, seed: int) -> None:
        self.moves = Moves(model.space, budget)
        rows = model.rows[model.typical[:QUERIED_ROWS]]
        decided = model.outputs(rows).chance >= 0.5
        self.encode = Encoder(preprocessing(frame := model.space.frame(rows)).fit(frame), model.space)
        shape = {"learning_rate_init": 0.01, "random_state": seed}
        self.surrogate = MLPClassifier((32,), alpha=1.0, **shape)
        self.network = MLPRegressor(hidden_layer_sizes=(64,), alpha=0.1, **shape)

        probed = rows[: max(50, PROBES // len(self.moves))]
        self._fit_surrogate(rows, decided, 30)
        shifts = np.zeros((len(probed), len(self.moves)))
        for done in range(ROUNDS):
            checkpoint(done / ROUNDS)
            if done:
                altered = self.alter(rows, decided, budget.features)
                self._fit_surrogate(np.vstack([rows, altered]), np.tile(decided, 2), 3)
            # It plays against every surrogate so far; against the last alone, it would unlearn what works.
            shifts += self._shifts(probed)
            encoded, target = self.encode(probed), (shifts / (shifts.std() or 1.0)).squeeze()
            for _ in range(25):
                self.network.partial_fit(encoded, target)

    def alter(self, rows: np.ndarray, decided: np.ndarray, most: int) -> np.ndarray:
        """Rows with at most `most` changes, aimed at the opposite of `decided`."""
        shifts = self.network.predict(self.encode(rows)).reshape(len(rows), -1)
        return self.moves.best(rows, np.where(decided[:, None], -shifts, shifts), most)

    def _fit_surrogate(self, rows: np.ndarray, decided: np.ndarray, epochs: int) -> None:
        encoded = self.encode(rows)
        for _ in range(epochs):
            checkpoint()
            self.surrogate.partial_fit(encoded, decided, classes=[False, True])

    def _shifts(self, rows: np.ndarray) -> np.ndarray:
        """How each move changes the surrogate's log-odds for each row."""
        odds = []
        for some in np.array_split(rows, min(len(rows), 1 + len(rows) * len(self.moves) // BATCH)):
            checkpoint()
            picks = np.tile(np.arange(len(self.moves))[:, None], (len(some), 1, 1))
            altered = self.moves.apply(some, picks).reshape(-1, rows.shape[1])
            chance = self.surrogate.predict_proba(self.encode(altered))[:, 1]
            odds.append(logit(chance.clip(1e-12, 1 - 1e-12)).reshape(len(some), -1))
        every = np.vstack(odds)
        return every - every[:, :1]


def generate(model: Model, rows: np.ndarray, budget: Budget, seed: int) -> np.ndarray:
    """Altered rows with at most 1, 2, ... changed features, as [budget, row, feature]."""
    generator, decided = Generator(model, budget, seed), model.outputs(rows).chance >= 0.5
    return np.stack([generator.alter(rows, decided, most) for most in range(1, budget.features + 1)])


def noise(model: Model, rows: np.ndarray, budget: Budget, seed: int) -> np.ndarray:
    """The baseline: random moves that use the whole budget."""
    moves = Moves(model.space, budget)
    random = np.random.default_rng(seed)
    # The whole part picks the features, each with equal chance, and the fraction picks the move.
    ranks = random.permuted(np.tile(np.arange(1, rows.shape[1] + 1), (len(rows), 1)), axis=1)
    merit = (ranks[:, moves.feature] + random.random((len(rows), len(moves)))) * moves.whole_way
    return np.stack([moves.best(rows, merit, most) for most in range(1, budget.features + 1)])
