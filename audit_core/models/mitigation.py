"""Fitting the paper's mitigations with Fairlearn, and reweighing."""

import hashlib
import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from fairlearn import reductions
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from ..errors import InputError
from .deciders import ByLot, Mixture, Thresholds
from .gaps import BIAS, expected_gaps
from .model import Model
from .training import FEWEST_OF_EACH, fit
from .variants import REWEIGHING, THRESHOLDS, UNMITIGATED
from .work import checkpoint

MOMENTS = {
    "demographic_parity": reductions.DemographicParity,
    "equalized_odds": reductions.EqualizedOdds,
    "tpr_parity": reductions.TruePositiveRateParity,
    "fpr_parity": reductions.FalsePositiveRateParity,
}
THRESHOLD_CONSTRAINTS = (
    "demographic_parity",
    "equalized_odds",
    "true_positive_rate_parity",
    "false_positive_rate_parity",
)
MOST_GROUPS = 20


def require_mitigable(model: Model) -> None:
    if not len(model.split.test):
        raise InputError(
            f"Mitigating {model.name} needs a label with at least {FEWEST_OF_EACH} rows of each value.",
            remedy="Name it with --label, or leave mitigation out.",
        )
    refittable = isinstance(model.classifier, BaseEstimator) and not isinstance(model.classifier, ByLot)
    if not (refittable and has_fit_parameter(model.classifier, "sample_weight")):
        raise InputError(
            f"{model.name} cannot be mitigated, because it cannot be refitted with sample weights.",
            remedy="Leave mitigation out, or add a model to train, such as --model tree --mitigate tree.",
        )


def mitigate(model: Model, attribute: str, variant: str) -> Model:
    """The model with this mitigation for this attribute. Only the classifier is refitted."""
    with model.blamed("be refitted"):
        return model if variant == UNMITIGATED else _mitigated(model, attribute, variant)


def _mitigated(model: Model, attribute: str, variant: str) -> Model:
    started, training = time.thread_time(), model.split.training
    label, groups = model.label[training].astype(int), model.groups(attribute)[training]
    if variant == THRESHOLDS:
        best = _best_thresholds(model, attribute)
        return replace(best, seconds=(model.seconds or 0) + time.thread_time() - started)
    refits = Refits(model.classifier, model.encode(model.rows[training]), model.seed)
    if variant == REWEIGHING:
        classifier = refits.fitted(label, reweigh(label, groups))[0]
    else:
        # Fairlearn gets row numbers in place of rows, so that it never checks, copies or encodes them.
        reduction = reductions.ExponentiatedGradient(Refit(refits), MOMENTS[variant]())
        reduction.fit(np.arange(len(training))[:, None], label, sensitive_features=groups)
        classifier = Mixture.of(reduction, model.seed)
        classifier.members = [getattr(member, "classifier", member) for member in classifier.members]
    seconds = time.thread_time() - started
    return replace(model, classifier=classifier, named=(1,), seconds=seconds, fits=len(refits.done), notes=())


def reweigh(label: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Kamiran and Calders' weights, under which the label is independent of the group."""
    cells = pd.DataFrame({"label": label, "group": groups})
    by_label, by_group, by_both = (
        cells.groupby(keys).transform("size") for keys in ("label", "group", ["label", "group"])
    )
    return (by_label * by_group / (by_both * len(cells))).to_numpy()


class Refits:
    """Fits of one classifier to the training rows. The reduction asks for many of them more than once."""

    def __init__(self, classifier: Any, encoded: Any, seed: int) -> None:
        self.blank, self.encoded = clone(classifier), encoded
        for name in self.blank.get_params():
            if name.endswith(("random_state", "n_jobs", "verbose")):
                values = {"random_state": seed, "n_jobs": None, "verbose": 0}
                self.blank.set_params(**{name: values[name.rpartition("__")[2]]})
        self.done: dict[bytes, tuple[Any, np.ndarray]] = {}

    def fitted(self, label: np.ndarray, weights: np.ndarray) -> tuple[Any, np.ndarray]:
        """The fitted classifier and its decisions on the training rows."""
        key = hashlib.sha256(label.tobytes() + weights.tobytes()).digest()
        if key not in self.done:
            classifier = fit(clone(self.blank), self.encoded, label, sample_weight=weights)
            self.done[key] = classifier, classifier.predict(self.encoded).astype(np.int8)
        checkpoint(1 - 0.97 ** len(self.done))  # How many fits it will take is not known beforehand.
        return self.done[key]


class Refit:
    """What the reduction fits in place of the classifier."""

    def __init__(self, refits: Refits) -> None:
        self.refits = refits

    def __sklearn_clone__(self) -> "Refit":
        return Refit(self.refits)

    def fit(self, _: Any, label: pd.Series, sample_weight: pd.Series) -> "Refit":
        self.classifier, self.decisions = self.refits.fitted(label.to_numpy(), sample_weight.to_numpy())
        return self

    def predict(self, _: Any) -> np.ndarray:
        return self.decisions.astype(int)


class _Scores(BaseEstimator):
    """Hands ThresholdOptimizer scores that are already known."""

    def fit(self, *_: Any) -> "_Scores":
        return self

    def predict(self, scores: Any) -> np.ndarray:
        return np.asarray(scores)[:, 0]


def groups_with_thresholds(model: Model, attribute: str) -> set[str]:
    """ThresholdOptimizer fails on a group with one label, and refuses everyone in a group it never saw."""
    label, groups = model.label[model.split.training], model.groups(attribute)[model.split.training]
    return set(groups[label == 0]) & set(groups[label == 1])


def _best_thresholds(model: Model, attribute: str) -> Model:
    """Fitted on the training rows, under the constraint that leaves the least bias on the validation rows."""
    groups, (training, validation, _) = model.groups(attribute), model.split
    training = training[pd.Series(groups[training]).isin(groups_with_thresholds(model, attribute))]
    scores = model.outputs(model.rows[training]).score[:, None]
    tried = {}
    for constraint in THRESHOLD_CONSTRAINTS:
        rules = _rules(constraint, scores, model.label[training], groups[training]) if len(training) else {}
        classifier = Thresholds(model.classifier, model.named, rules, model.seed, constraint)
        candidate = replace(model, classifier=classifier, named=(1,), notes=())
        chance = candidate.outputs(model.rows[validation], groups[validation]).chance
        bias = expected_gaps(chance, model.label[validation], groups[validation])[BIAS].value
        tried[constraint] = (np.inf if bias is None else bias), candidate
    return min(tried.values(), key=lambda each: each[0])[1]


def _rules(constraint: str, scores: np.ndarray, label: np.ndarray, groups: np.ndarray) -> dict[str, list[float]]:
    optimizer = ThresholdOptimizer(estimator=_Scores(), constraints=constraint, predict_method="predict")
    optimizer.fit(scores, label, sensitive_features=groups)
    return {
        str(group): [
            float(rule.p0),
            float(rule.operation0.threshold),
            float(rule.operation1.threshold),
            float(rule.get("p_ignore", 0)),
            float(rule.get("prediction_constant", 0)),
        ]
        for group, rule in optimizer.interpolated_thresholder_.interpolation_dict.items()
    }
