"""Fitting on several threads, so that each result still depends on its own seed alone."""

import threading
from contextlib import nullcontext
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from ...progress import checkpoint

LIBLINEAR_LOCK = threading.Lock()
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
    with LIBLINEAR_LOCK if takes_turns(classifier) else nullcontext():
        checkpoint()
        classifier.fit(encoded, label, **weights)
    return classifier
