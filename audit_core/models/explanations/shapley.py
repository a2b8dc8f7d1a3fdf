"""Shapley values over the original columns, signed so that positive speaks for the favourable outcome."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ...progress import checkpoint
from ..deciders import RandomisedClassifier, ask, has_margin
from ..loading import boosters
from ..model import Model
from ..training.encoding import Encoder, dense, owners
from .boosted import Boosted, booster_in

_LINEAR = (LogisticRegression, LinearSVC, RidgeClassifier, SGDClassifier)
_TREES = (
    DecisionTreeClassifier,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
    ensemble.GradientBoostingClassifier,
    ensemble.HistGradientBoostingClassifier,
)
BACKGROUND = 25
"""Training rows that stand for a typical case where the values have to be sampled."""
COALITIONS = 300
NODES = 500_000
"""Rows times tree nodes in one call. shap holds the interpreter's lock, so nothing can be cancelled meanwhile."""


class Contributions(NamedTuple):
    base: float
    values: np.ndarray
    """[row, feature]. With `base` they add up to the row's output."""
    exact: bool


class Shapley:
    def __init__(self, model: Model, helps: bool) -> None:
        self.model, self.helps = model, helps
        self.background = model.rows[model.typical[:1000]]
        self._boosted = Boosted.of(model, self._trial_rows) if booster_in(model) is not None else None
        self._log_odds = bool(self._boosted and self._boosted.log_odds)
        """A booster's contributions add up to log-odds, so those take the place of its chances."""
        self.is_margin = has_margin(model.classifier) or isinstance(model.classifier, RandomisedClassifier)

    @property
    def unit(self) -> str:
        classifier = self.model.classifier
        is_logistic = isinstance(classifier, LogisticRegression) or boosters.library(classifier) == boosters.LIGHTGBM
        if self._log_odds or (is_logistic and self.is_margin):
            return "log-odds"
        return "score" if self.is_margin else "probability"

    def output(self, rows: np.ndarray) -> np.ndarray:
        """The model's score for the favourable outcome."""
        return self._in_favour(self.model.outputs(rows).score)

    def _in_favour(self, score: np.ndarray) -> np.ndarray:
        if self._log_odds:
            return logit(score.clip(1e-12, 1 - 1e-12)) * (1 if self.helps else -1)
        return score if self.helps else (0 if self.is_margin else 1) - score

    def explain(self, rows: np.ndarray) -> Contributions:
        return self.exactly(rows) or self._sampled(rows)

    def exactly(self, rows: np.ndarray) -> Contributions | None:
        """For trees and linear models whose every encoded column comes from one original column."""
        if self._boosted and (own := self._boosted.explain(rows)):
            turned = (0 if self.is_margin or self._log_odds else 1) - own[0], -own[1]
            return Contributions(*(own if self.helps else turned), exact=True)
        if self._exact is None:
            return None
        explainer, owner = self._exact
        classifier, given = self.model.classifier, self.model.encode(rows)
        encoded, output = dense(given), self._in_favour(ask(classifier, given, self.model.named).score)
        size, options = len(rows), {}
        if isinstance(classifier, _TREES):
            size, options = max(1, NODES // int(explainer.model.num_nodes.sum())), {"check_additivity": False}
        parts = []
        for start in range(0, len(rows), size):
            checkpoint(start / len(rows))
            parts.append(explainer.shap_values(encoded[start : start + size], **options))
        values, base = np.concatenate(parts), np.atleast_1d(explainer.expected_value)
        favourable = np.array([(each in self.model.named) == self.helps for each in classifier.classes_])
        weights = favourable.astype(float) if values.ndim == 3 else np.array([1.0 if favourable[1] else -1.0])
        summed = (np.atleast_3d(values) @ weights) @ (owner[:, None] == np.arange(rows.shape[1]))
        found = Contributions(float(base @ weights), summed, exact=True)
        # This also catches a pipeline whose columns mix in a way that the trial rows did not show.
        return found if np.allclose(found.base + summed.sum(axis=1), output, atol=1e-6) else None

    @cached_property
    def _exact(self) -> tuple[Any, np.ndarray] | None:
        classifier = self.model.classifier
        if type(classifier) not in _LINEAR + _TREES or len(classifier.classes_) != 2:
            return None
        # shap would read a split on categories as a split on numbers.
        if getattr(classifier, "is_categorical_", None) is not None:
            return None
        # It also raises on boosting that starts from anything but the prior.
        if getattr(classifier, "init", None) is not None:
            return None
        encode = self.model.encode
        owner = encode.owners if isinstance(encode, Encoder) else owners(encode, self._trial_rows)
        if owner is None:
            return None
        import shap  # It takes longer to import than a booster takes to explain itself.

        if isinstance(classifier, _TREES):
            return shap.TreeExplainer(classifier), owner
        average = dense(encode(self.background)).mean(axis=0, keepdims=True)
        return shap.LinearExplainer(classifier, average), owner

    @cached_property
    def _trial_rows(self) -> np.ndarray:
        """Rows in which every category and every blank of the sample occurs."""
        picks = [self.model.typical[:50]]
        for column, is_number in zip(self.model.rows.T, self.model.space.is_number, strict=True):
            kinds = np.isnan(column) + 2 * (column > np.nanmin(column, initial=np.inf)) if is_number else column
            picks.append(np.unique(kinds, return_index=True)[1][:200])
        return self.model.rows[np.unique(np.concatenate(picks))]

    def _sampled(self, rows: np.ndarray) -> Contributions:
        import shap

        explainer = shap.KernelExplainer(self.output, self.background[:BACKGROUND])
        coalitions = max(COALITIONS, 10 * rows.shape[1])
        found: list[np.ndarray] = []
        # shap draws from NumPy's global generator. Seeding it per row makes a case independent of the rest.
        state = np.random.get_state()
        try:
            for row in rows:
                checkpoint(len(found) / len(rows))
                np.random.seed(self.model.seed)
                # By default shap would keep ten features and give the others 0.
                found.append(explainer.shap_values(row, nsamples=coalitions, l1_reg=False, silent=True))
        finally:
            np.random.set_state(state)
        return Contributions(float(explainer.expected_value), np.array(found), exact=False)
