"""Fitting on several threads, so that each result still depends on its own seed alone."""

import threading
from contextlib import ExitStack
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ...progress import checkpoint

GENERATOR = threading.Lock()
"""liblinear and libsvm keep one random generator per process, which each of their fits seeds anew."""


def takes_turns(classifier: Any) -> bool:
    """Whether it, or an estimator inside it, draws from that generator."""
    return any(
        getattr(part, "solver", "") == "liblinear"
        or hasattr(part, "probability")
        or (isinstance(part, LinearSVC) and (part.dual or part.penalty == "l1" or part.multi_class != "ovr"))
        for part in (classifier, *classifier.get_params().values())
    )


def fit(classifier: Any, encoded: Any, label: np.ndarray, **weights: Any) -> Any:
    checkpoint()
    with ExitStack() as held:
        if takes_turns(classifier) and type(classifier) is LogisticRegression:
            held.callback(setattr, classifier, "random_state", classifier.random_state)
            classifier.random_state = _WaitingSeed(classifier.random_state, held)
        elif takes_turns(classifier):
            held.enter_context(GENERATOR)
        classifier.fit(encoded, label, **weights)
    return classifier


class _WaitingSeed(np.random.RandomState):
    """Waits for its turn only when the solver's seed is drawn, so the checks of the input need not wait."""

    def __init__(self, seed: int, held: ExitStack) -> None:
        super().__init__(seed)
        self.held: ExitStack | None = held

    def randint(self, *limits: Any, **options: Any) -> Any:
        if self.held:
            self.held.enter_context(GENERATOR)
            self.held = None
            checkpoint()
        return super().randint(*limits, **options)
