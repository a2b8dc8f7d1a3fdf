"""Fitting the paper's mitigations with Fairlearn, and reweighing."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from fairlearn import reductions
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from ...errors import InputError
from ..deciders import Mixture
from ..model import Model
from ..refitting import LabelledRows, control, favoured_classes, refit, training_rows, unfitted, why_not_refittable
from ..training.train import FEWEST_OF_EACH, favoured
from ..variants import BOUND, REFITTED, REWEIGHING, THRESHOLDS, UNMITIGATED
from .oracle import Oracle, StandIn
from .splits import Splits
from .thresholds import best_thresholds

MOMENTS = {
    "demographic_parity": reductions.DemographicParity,
    "equalized_odds": reductions.EqualizedOdds,
    "tpr_parity": reductions.TruePositiveRateParity,
    "fpr_parity": reductions.FalsePositiveRateParity,
}
_MIRRORED = {"tpr_parity": "fpr_parity", "fpr_parity": "tpr_parity"}
"""One outcome's true positive rate is 1 minus the other's false positive rate."""
MOST_GROUPS = 20


def require_mitigable(model: Model) -> None:
    if not len(model.split.test):
        raise InputError(
            f"Mitigating {model.name} needs a label with at least {FEWEST_OF_EACH} rows of each value.",
            remedy="Name it with --label, or leave mitigation out.",
        )
    if reason := why_not_refittable(model):
        raise InputError(
            f"{model.name} cannot be mitigated, because {reason}.",
            remedy="Leave mitigation out, or add a model to train, such as a tree (`--model tree --mitigate tree`).",
        )


def mitigate(model: Model, attribute: str, variant: str, plain: Model | None = None) -> Model:
    """The model with this mitigation for this attribute. Only the classifier is refitted.

    `plain` is its control, where that is at hand.
    """
    if variant == UNMITIGATED:
        return model
    plain = plain or control(model)
    if variant == REFITTED:
        return plain
    with model.blamed("be refitted"):
        if variant == THRESHOLDS:
            started = time.thread_time()
            best = best_thresholds(plain, attribute)
            return replace(best, seconds=(plain.seconds or 0) + time.thread_time() - started)
        rows = training_rows(model)
        groups = pd.factorize(rows.groups_of(attribute), sort=True)[0]
        if variant == REWEIGHING:
            return refit(plain, rows, reweigh(rows.label, groups))
        return _reduced(plain, rows, groups, variant)


def _reduced(model: Model, rows: LabelledRows, groups: np.ndarray, variant: str) -> Model:
    """Fairlearn works on 1 for the favourable outcome. Its labels become the model's classes before any fit."""
    started, label, classes = time.thread_time(), favoured(rows.label, model.helps), favoured_classes(model)
    oracle = Oracle(unfitted(model), rows.encoded, classes)
    if not model.loaded and type(model.classifier) is DecisionTreeClassifier:
        oracle.splits = Splits(model.classifier, rows.encoded, 2 * groups + label)
    elif not model.loaded and oracle.convex:  # A reduction starts with equal weights, as training did.
        oracle.keep(label, np.ones(len(label)), model.classifier)
    moment = _remembering(MOMENTS[variant if model.helps else _MIRRORED.get(variant, variant)])
    # Fairlearn gets row numbers in place of rows, so that it never checks, copies or encodes them.
    reduction = reductions.ExponentiatedGradient(StandIn(oracle), moment)
    reduction.fit(np.arange(len(rows))[:, None], label, sensitive_features=groups)
    found = Mixture.of(reduction)
    members = [
        # Where every row is relabelled alike, Fairlearn puts in a constant of its own.
        each.classifier() if isinstance(each, StandIn) else DummyClassifier().fit([[0]], classes[[each.constant]])
        for each in found.members
    ]
    classifier = Mixture(members, found.weights, tuple(classes[1:].tolist())).answering(classes)
    seconds = time.thread_time() - started
    return replace(model, classifier=classifier, seconds=seconds, fits=len(oracle.answers), notes=())


def _remembering(kind: Any) -> Any:
    """Fairlearn projects each vector of multipliers several times, which on a small table is a third of its work."""
    projected: dict[bytes, pd.Series] = {}

    class Remembering(kind):
        def project_lambda(self, multipliers: pd.Series) -> pd.Series:
            if (key := multipliers.to_numpy().tobytes()) not in projected:
                projected[key] = super().project_lambda(multipliers)
            return projected[key]

    return Remembering(difference_bound=BOUND)


def reweigh(label: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Kamiran and Calders' weights, under which the label is independent of the group."""
    cells = pd.DataFrame({"label": label, "group": groups})
    by_label, by_group, by_both = (
        cells.groupby(keys).transform("size") for keys in ("label", "group", ["label", "group"])
    )
    return (by_label * by_group / (by_both * len(cells))).to_numpy()
