"""Fitting a model again: on which rows, and in its own classes.

Class weights, monotone constraints and the like speak of the model's own classes, so an outcome is never recoded.
"""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from ..errors import InputError
from .deciders import Cutoff, RandomisedClassifier, ask, threshold_for, uncut
from .loading import boosters
from .model import Model
from .training.stopping import fit_stoppably
from .training.train import favoured, split

_QUIET = {
    boosters.LIGHTGBM: {"n_jobs": 1, "verbose": -1},
    boosters.XGBOOST: {"n_jobs": 1, "verbosity": 0},
    boosters.CATBOOST: {"thread_count": 1, "allow_writing_files": False},
}
"""Fits run side by side, each on one thread."""
RATE_SLACK, BEYOND_NOISE = 0.01, 3
"""A refit's rate has drifted if it is off by this share of the rows, and by this many standard errors."""


@dataclass(frozen=True)
class LabelledRows:
    """Rows with a label, from the audited data or from the file of training rows."""

    features: pd.DataFrame
    """In the columns of `Model.space`. Those of a file may hold further categories."""
    encoded: Any
    """What the model's classifier takes."""
    label: np.ndarray
    """1 for the named outcome, and 0 for the other."""
    target: np.ndarray
    """The label in the model's own classes: what to fit to."""
    groups: pd.DataFrame

    def __len__(self) -> int:
        return len(self.label)

    def groups_of(self, attribute: str) -> np.ndarray:
        return self.groups[attribute].to_numpy(object)


def own_classes(model: Model) -> np.ndarray:
    """The model's classes for the other and the named outcome, so that a label picks its class."""
    classes = np.asarray(model.classifier.classes_)
    named = np.array([each in model.named for each in classes])
    return classes[[named.argmin(), named.argmax()]]


def favoured_classes(model: Model) -> np.ndarray:
    """Its classes for the unfavourable and the favourable outcome."""
    return own_classes(model)[:: 1 if model.helps else -1]


def training_sample(model: Model) -> tuple[np.ndarray, pd.DataFrame]:
    """The labels and groups of `training_rows`, without the work of encoding them."""
    if model.training is None:
        return model.label[model.split.training], model.sample.groups.iloc[model.split.training]
    known = ~np.isnan(model.training.label)
    return model.training.label[known], model.training.groups[known]


def audited_rows(model: Model, positions: np.ndarray) -> LabelledRows:
    """Some of the sample's labelled rows, such as `model.split.test`."""
    rows, label = model.rows[positions], model.label[positions].astype(int)
    groups = model.sample.groups.iloc[positions].reset_index(drop=True)
    return LabelledRows(model.space.frame(rows), model.encode(rows), label, own_classes(model)[label], groups)


def training_rows(model: Model) -> LabelledRows:
    """All the rows of `--train` in their own order, or else the training part of the audited rows."""
    if model.training is None:
        return audited_rows(model, model.split.training)
    return _file_rows(model, np.flatnonzero(~np.isnan(model.training.label)))


def training_and_validation(model: Model) -> tuple[LabelledRows, LabelledRows]:
    """Rows to fit on, and others to choose on. Neither holds a row of `model.split.test`."""
    if model.training is None:
        return audited_rows(model, model.split.training), audited_rows(model, model.split.validation)
    training, *rest = split(favoured(model.training.label, model.helps), model.seed, model.training.person)
    return _file_rows(model, training), _file_rows(model, np.concatenate(rest))


def _file_rows(model: Model, positions: np.ndarray) -> LabelledRows:
    assert model.training is not None
    features, groups = (
        frame.iloc[positions].reset_index(drop=True) for frame in (model.training.features, model.training.groups)
    )
    label = model.training.label[positions].astype(int)
    with model.blamed("read the training rows"):
        return LabelledRows(features, model.read(features), label, own_classes(model)[label], groups)


def why_not_refittable(model: Model) -> str:
    """Empty if it can be refitted with sample weights."""
    inner = uncut(model.classifier)
    clonable = hasattr(inner, "get_params") and not isinstance(inner, RandomisedClassifier)
    if not (clonable and hasattr(inner, "fit") and has_fit_parameter(inner, "sample_weight")):
        return "it cannot be refitted with sample weights"
    if len(inner.classes_) > 2:
        return f"it has {len(inner.classes_)} classes, and a refit on two outcomes would be another kind of model"
    return ""


def control(model: Model) -> Model:
    """The model fitted to the training rows as they are. Every other refit starts from this one.

    Weights of rows, oversampling and some files' class weights are not stored, and they shift every chance. Where a
    refit would so approve another share of people, it gets the cut-off at which it approves as many as the model.
    """
    if not model.loaded:
        return model
    training = training_rows(model)
    plain = refit(model, training)
    if not hasattr(model.classifier, "predict_proba"):
        return plain
    rows = training if model.training is not None else audited_rows(model, model.split.validation)
    with model.blamed("be compared with its refit"):
        own, again = (ask(each.classifier, rows.encoded, model.named).chance for each in (model, plain))
        drift = abs((again - own).sum())
        if drift <= max(RATE_SLACK * len(rows), BEYOND_NOISE * np.abs(again - own).sum() ** 0.5):
            return plain
        estimator, named = uncut(plain.classifier), own_classes(model).tolist()[1]
        chances = np.asarray(estimator.predict_proba(rows.encoded), float)[:, list(estimator.classes_).index(named)]
    cutoff = threshold_for(chances, float(own.mean()))
    return replace(plain, classifier=Cutoff(estimator, named, cutoff), moved_cutoff=cutoff)


def said_of_cutoff(plain: Model) -> str:
    """For a finding about a control."""
    if plain.moved_cutoff is None:
        return ""
    return (
        f"Refitted, {plain.name} would approve another share of people: something of its training, such as weights, "
        f"is not stored. Refits keep its share by giving '{plain.outcomes[1]}' from a chance of "
        f"{plain.moved_cutoff:.2f}."
    )


def unfitted(model: Model) -> Any:
    """A copy of the classifier with its own settings, seed and cut-off, that fits quietly on one thread."""
    if reason := why_not_refittable(model):
        raise InputError(f"{model.name} cannot be fitted again, because {reason}.", "Audit it as it is.")
    blank = clone(model.classifier)
    inner = uncut(blank)
    if booster := boosters.library(inner):
        inner.set_params(**_QUIET[booster])
        if booster == boosters.LIGHTGBM and not inner.get_params().get("force_col_wise"):
            inner.set_params(force_row_wise=True)  # Otherwise it chooses by the clock, and sums in another order.
        return blank
    for name, value in inner.get_params().items():
        match name.rpartition("__")[2]:
            case "random_state" if not isinstance(value, int):
                inner.set_params(**{name: model.seed})
            case "n_jobs" if value is not None:
                inner.set_params(**{name: 1})
            case "verbose" if value and value > 0:
                inner.set_params(**{name: 0})
    return blank


def refit(model: Model, rows: LabelledRows, weights: np.ndarray | None = None) -> Model:
    """The model with its last step fitted to these rows."""
    started, weighted = time.thread_time(), {} if weights is None else {"sample_weight": weights}
    with model.blamed("be refitted"):
        fitted = fit_stoppably(unfitted(model), rows.encoded, rows.target, **weighted)
    return replace(model, classifier=fitted, seconds=time.thread_time() - started, fits=1, notes=())
