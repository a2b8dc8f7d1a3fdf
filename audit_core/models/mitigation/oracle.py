"""Answers a reduction's questions: what would the classifier decide, if fitted to these labels and weights?

Fairlearn keeps an answer only if its weighted error is below that of all that it has kept, and uses few of those.
"""

import hashlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from ...progress import checkpoint
from ..training.stopping import fit_stoppably
from .splits import Splits

SURELY_BETTER = 1e-6
"""A fall in the weighted error rate that is well above Fairlearn's precision."""


class _Answer(NamedTuple):
    decisions: np.ndarray
    """On the training rows."""
    classifier: Any = None
    """None where the decisions were foreseen without a fit."""


class Oracle:
    def __init__(self, blank: Any, encoded: Any, classes: np.ndarray) -> None:
        self.blank, self.encoded, self.classes = blank, encoded, classes
        # Weights often differ only by rounding. That can break a tree's ties, but it does not move a convex fit.
        self.convex = type(blank) is LogisticRegression
        self.splits: Splits | None = None
        self.answers: dict[bytes, _Answer] = {}
        """Many questions are asked more than once."""
        self._surely_kept: list[np.ndarray] = []

    def _key(self, label: np.ndarray, weights: np.ndarray) -> bytes:
        return hashlib.sha256(label.tobytes() + (weights.round(10) if self.convex else weights).tobytes()).digest()

    def keep(self, label: np.ndarray, weights: np.ndarray, classifier: Any) -> None:
        self.answers[self._key(label, weights)] = self._answer_of(classifier)

    def answer(self, label: np.ndarray, weights: np.ndarray) -> _Answer:
        if (key := self._key(label, weights)) not in self.answers:
            self.answers[key] = self._new_answer(label, weights)
        checkpoint(1 - 0.97 ** len(self.answers))  # How many it will take is not known beforehand.
        return self.answers[key]

    def fitted(self, label: np.ndarray, weights: np.ndarray) -> Any:
        return fit_stoppably(clone(self.blank), self.encoded, self.classes[label], sample_weight=weights)

    def _answer_of(self, classifier: Any) -> _Answer:
        return _Answer(np.ravel(classifier.predict(self.encoded)) == self.classes[1], classifier)

    def _new_answer(self, label: np.ndarray, weights: np.ndarray) -> _Answer:
        if self.splits is None:
            return self._answer_of(self.fitted(label, weights))

        def error(decisions: np.ndarray) -> float:
            return float((decisions != label) @ weights / weights.sum())

        found = self.splits.foresee(label, weights)
        # How a tie is broken does not matter to an answer that is discarded even at its best.
        if found and (
            found.certain or any(error(each) <= error(found.decisions) + 1e-12 for each in self._surely_kept)
        ):
            answer = _Answer(found.decisions)
        else:
            answer = self._answer_of(self.fitted(label, weights))
        bar = error(answer.decisions) + SURELY_BETTER
        if all(error(each.decisions) > bar for each in self.answers.values()):
            self._surely_kept.append(answer.decisions)
        return answer


class StandIn:
    """What the reduction fits in place of the classifier."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle

    def __sklearn_clone__(self) -> "StandIn":
        return StandIn(self.oracle)

    def fit(self, _: Any, label: pd.Series, sample_weight: pd.Series) -> "StandIn":
        self.asked = label.to_numpy(), sample_weight.to_numpy()
        self.answer = self.oracle.answer(*self.asked)
        return self

    def predict(self, _: Any) -> np.ndarray:
        return self.answer.decisions.astype(int)

    def classifier(self) -> Any:
        return self.oracle.fitted(*self.asked) if self.answer.classifier is None else self.answer.classifier
