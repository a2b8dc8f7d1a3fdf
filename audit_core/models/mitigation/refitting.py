"""Fitting the paper's mitigations with Fairlearn, and reweighing."""

import hashlib
import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from fairlearn import reductions
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import has_fit_parameter

from ...errors import InputError
from ...progress import checkpoint
from ..deciders import Mixture, RandomisedClassifier
from ..model import Model
from ..training.fitting import fit
from ..training.train import FEWEST_OF_EACH
from ..variants import REWEIGHING, THRESHOLDS, UNMITIGATED
from .thresholds import best_thresholds

MOMENTS = {
    "demographic_parity": reductions.DemographicParity,
    "equalized_odds": reductions.EqualizedOdds,
    "tpr_parity": reductions.TruePositiveRateParity,
    "fpr_parity": reductions.FalsePositiveRateParity,
}
MOST_GROUPS = 20


def require_mitigable(model: Model) -> None:
    if not len(model.split.test):
        raise InputError(
            f"Mitigating {model.name} needs a label with at least {FEWEST_OF_EACH} rows of each value.",
            remedy="Name it with --label, or leave mitigation out.",
        )
    refittable = isinstance(model.classifier, BaseEstimator) and not isinstance(model.classifier, RandomisedClassifier)
    if not (refittable and has_fit_parameter(model.classifier, "sample_weight")):
        raise InputError(
            f"{model.name} cannot be mitigated, because it cannot be refitted with sample weights.",
            remedy="Leave mitigation out, or add a model to train, such as a tree (`--model tree --mitigate tree`).",
        )


def mitigate(model: Model, attribute: str, variant: str) -> Model:
    """The model with this mitigation for this attribute. Only the classifier is refitted."""
    with model.blamed("be refitted"):
        return model if variant == UNMITIGATED else _mitigated(model, attribute, variant)


def _mitigated(model: Model, attribute: str, variant: str) -> Model:
    started, training = time.thread_time(), model.split.training
    if variant == THRESHOLDS:
        best = best_thresholds(model, attribute)
        return replace(best, seconds=(model.seconds or 0) + time.thread_time() - started)
    label, groups = model.label[training].astype(int), pd.factorize(model.groups(attribute)[training], sort=True)[0]
    cache = FitCache(model.classifier, model.encode(model.rows[training]), model.seed)
    if variant == REWEIGHING:
        classifier, _ = cache.fitted(label, reweigh(label, groups))
    else:
        if cache.convex and not model.loaded:  # A reduction starts with equal weights, as training did.
            cache.keep(label, np.ones(len(label)), model.classifier)
        # Fairlearn gets row numbers in place of rows, so that it never checks, copies or encodes them.
        reduction = reductions.ExponentiatedGradient(CachedEstimator(cache), MOMENTS[variant]())
        reduction.fit(np.arange(len(training))[:, None], label, sensitive_features=groups)
        classifier = Mixture.of(reduction)
        classifier.members = [getattr(member, "classifier", member) for member in classifier.members]
    seconds = time.thread_time() - started
    return replace(model, classifier=classifier, named=(1,), seconds=seconds, fits=len(cache.fits), notes=())


def reweigh(label: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Kamiran and Calders' weights, under which the label is independent of the group."""
    cells = pd.DataFrame({"label": label, "group": groups})
    by_label, by_group, by_both = (
        cells.groupby(keys).transform("size") for keys in ("label", "group", ["label", "group"])
    )
    return (by_label * by_group / (by_both * len(cells))).to_numpy()


class FitCache:
    """Fits of one classifier to the training rows. The reduction asks for many of them more than once."""

    def __init__(self, classifier: Any, encoded: Any, seed: int) -> None:
        self.unfitted, self.encoded = clone(classifier), encoded
        for parameter, value in {"random_state": seed, "n_jobs": None, "verbose": 0}.items():
            names = [name for name in self.unfitted.get_params() if name.rpartition("__")[2] == parameter]
            self.unfitted.set_params(**dict.fromkeys(names, value))
        # Weights often differ only by rounding. That can break a tree's ties, but it does not move a convex fit.
        self.convex = type(classifier) is LogisticRegression
        self.fits: dict[bytes, tuple[Any, np.ndarray]] = {}

    def _key(self, label: np.ndarray, weights: np.ndarray) -> bytes:
        return hashlib.sha256(label.tobytes() + (weights.round(10) if self.convex else weights).tobytes()).digest()

    def keep(self, label: np.ndarray, weights: np.ndarray, classifier: Any) -> None:
        self.fits[self._key(label, weights)] = classifier, classifier.predict(self.encoded).astype(np.int8)

    def fitted(self, label: np.ndarray, weights: np.ndarray) -> tuple[Any, np.ndarray]:
        """The fitted classifier and its decisions on the training rows."""
        if (key := self._key(label, weights)) not in self.fits:
            self.keep(label, weights, fit(clone(self.unfitted), self.encoded, label, sample_weight=weights))
        checkpoint(1 - 0.97 ** len(self.fits))  # How many fits it will take is not known beforehand.
        return self.fits[key]


class CachedEstimator:
    """What the reduction fits in place of the classifier."""

    def __init__(self, cache: FitCache) -> None:
        self.cache = cache

    def __sklearn_clone__(self) -> "CachedEstimator":
        return CachedEstimator(self.cache)

    def fit(self, _: Any, label: pd.Series, sample_weight: pd.Series) -> "CachedEstimator":
        self.classifier, self.decisions = self.cache.fitted(label.to_numpy(), sample_weight.to_numpy())
        return self

    def predict(self, _: Any) -> np.ndarray:
        return self.decisions.astype(int)
