"""Exact TreeSHAP of LightGBM, XGBoost and CatBoost, from each library's own contributions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

from ...progress import checkpoint
from ..deciders import has_margin, uncut
from ..loading import boosters
from ..loading.scorers import Scorer
from ..model import Model
from ..training.encoding import dense, owners

BATCH = 200
"""Rows in one call, during which nothing can be cancelled."""
TOLERANCE = 1e-4
"""XGBoost works in single precision."""


class Boosted(NamedTuple):
    """A booster's raw sum, times `slope` plus `shift`, is the model's score or else the log-odds of that."""

    model: Model
    owner: np.ndarray
    log_odds: bool
    slope: float
    shift: float

    @classmethod
    def of(cls, model: Model, trial: np.ndarray) -> "Boosted | None":
        """None where its values cannot be those of the original columns, or do not add up to the score."""
        if len(model.classifier.classes_) != 2 or (owner := _owners(model, trial)) is None:
            return None
        rows = trial[:BATCH]
        if (found := _contributions(model, rows)) is None or found.shape[1] != len(owner) + 1:
            return None
        raw, score = found.sum(axis=1), model.outputs(rows).score
        # Near 0 and 1 a chance has lost the digits that its log-odds need.
        usable = (score > 0.01) & (score < 0.99) & (not has_margin(model.classifier))
        for log_odds, ours, theirs in ((True, raw[usable], logit(score[usable])), (False, raw, score)):
            if len(ours) and np.ptp(ours) > TOLERANCE:
                slope, shift = np.polyfit(ours, theirs, 1)
                line = slope * raw + shift
                if np.allclose(expit(line) if log_odds else line, score, 0, TOLERANCE * np.abs(score).max()):
                    return cls(model, owner, log_odds, float(slope), float(shift))
        return None

    def explain(self, rows: np.ndarray) -> tuple[float, np.ndarray] | None:
        """The base value, and [row, feature], for the named outcome."""
        found = _contributions(self.model, rows)
        if found is None or np.abs(found[:, :-1][:, self.owner < 0]).max(initial=0) > TOLERANCE:
            return None
        summed = found[:, :-1] @ (self.owner[:, None] == np.arange(rows.shape[1]))
        return self.slope * float(found[0, -1]) + self.shift, self.slope * summed


def booster_in(model: Model) -> Any:
    """The booster's estimator that gives a model its scores, or None."""
    own = model.classifier
    scoring = own.base if isinstance(own, Scorer) else uncut(own)
    return scoring if boosters.library(scoring) else None


def _contributions(model: Model, rows: np.ndarray) -> np.ndarray | None:
    """[row, encoded column], with the base value last. None for a kind of tree that its library cannot explain."""
    parts = []
    for start in range(0, len(rows), BATCH):
        checkpoint(start / len(rows))
        encoded = model.encode(rows[start : start + BATCH])
        try:
            parts.append(dense(_from_library(booster_in(model), encoded)))
        except Exception:  # Each library has errors of its own, and sampling still works.
            return None
    return np.concatenate(parts)


def _from_library(classifier: Any, encoded: Any) -> Any:
    booster = boosters.native(classifier)
    if boosters.library(booster) == boosters.LIGHTGBM:
        return booster.predict(encoded, pred_contrib=True)
    if boosters.library(booster) == boosters.CATBOOST:
        import catboost

        pool = catboost.Pool(encoded, cat_features=booster.get_cat_feature_indices())
        return booster.get_feature_importance(pool, type="ShapValues")
    import xgboost

    types = None if isinstance(encoded, pd.DataFrame) else classifier.feature_types
    matrix = xgboost.DMatrix(encoded, missing=classifier.missing, enable_categorical=True, feature_types=types)
    rounds = int(booster.attr("best_iteration") or -1) + 1
    return booster.predict(matrix, pred_contribs=True, iteration_range=(0, rounds), validate_features=False)


def _owners(model: Model, trial: np.ndarray) -> np.ndarray | None:
    if not model.steps:
        return np.arange(trial.shape[1])
    found = owners(lambda rows: _as_numbers(model.encode(rows)), trial)
    if found is None or (found >= 0).all():
        return found
    # An indicator that these rows never set still has contributions, and only its name tells whose it is.
    names = model.space.names
    for at, name in enumerate(_encoded_names(model)[: len(found)]):
        whose = [each for each in names if f"{name.rpartition('__')[2]}_".startswith(f"{each}_")]
        if found[at] < 0 and whose:
            found[at] = names.index(max(whose, key=len))
    return found


def _encoded_names(model: Model) -> list[str]:
    names = None
    try:
        for _, step in model.steps:
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):
        return []
    return [] if names is None else list(map(str, names))


def _as_numbers(encoded: Any) -> Any:
    """Boosters also take text and categories. Any numbers will do that differ where those do."""
    if sparse.issparse(encoded) or (isinstance(encoded, np.ndarray) and encoded.dtype != object):
        return encoded
    return np.column_stack([pd.util.hash_pandas_object(each, index=False) for _, each in pd.DataFrame(encoded).items()])
