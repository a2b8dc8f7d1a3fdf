"""Rough fits of ensembles, to tell which candidates deserve a full one.

A trial has a fifth of the trees and takes longer steps, which comes nearer to the finished model than its first rounds
do. It can pass over a good candidate. It cannot make a claim: only full fits are chosen, confirmed or exported.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from ...progress import checkpoint
from ..deciders import uncut
from ..loading import boosters
from ..model import Model
from .bench import Bench
from .recipes import Recipe, name_used

FEWEST_ROUNDS, MOST_IN_TRIAL, SHORTER = 50, 40, 5
LONGEST_STEP = 0.4
MOST_BINS = 63

Trial = Callable[[Recipe | None], np.ndarray]
"""A rough fit's scores for the validation rows."""


def trial_for(bench: Bench, baseline: Model) -> Trial | None:
    """None where a rough fit would save little."""
    estimator = uncut(baseline.classifier)
    if _rounds(estimator)[1] < FEWEST_ROUNDS:
        return None
    if bench.is_bare and boosters.library(estimator) == boosters.LIGHTGBM:
        return _SharedBins(bench, estimator)

    def trial(recipe: Recipe | None) -> np.ndarray:
        blank = uncut(bench.blank(recipe))
        model = bench.fitted(recipe, blank.set_params(**_shortened(blank)))
        return bench.score(model, bench.encoded(model, bench.validation))

    return trial


def _rounds(estimator: Any) -> tuple[str, int]:
    given = estimator.get_params()
    name = "max_iter" if type(estimator).__name__.startswith("HistGradient") else name_used(given, "n_estimators")
    return name, given.get(name) or 0


def _shortened(estimator: Any) -> dict[str, float]:
    given, (name, rounds) = estimator.get_params(), _rounds(estimator)
    fewer, step = max(1, min(rounds // SHORTER, MOST_IN_TRIAL)), name_used(given, "learning_rate")
    if not (rate := given.get(step)):
        return {name: fewer}
    return {name: fewer, step: max(rate, min(rate * rounds / fewer, LONGEST_STEP))}


class _SharedBins:
    """LightGBM's trials bin the rows once and coarsely, and leave a feature out by giving its splits no gain."""

    def __init__(self, bench: Bench, baseline: Any) -> None:
        import lightgbm

        self.bench, self.lock, rows = bench, threading.Lock(), bench.training
        self.settings = baseline.booster_.params | {"feature_pre_filter": False, "metric": "none"}
        self.settings["max_bin"] = min(self.settings.get("max_bin", MOST_BINS), MOST_BINS)
        self.flipped = baseline.classes_[1] != bench.named
        weights = compute_sample_weight(baseline.class_weight, rows.target) if baseline.class_weight else None
        label = (rows.target == baseline.classes_[1]).astype(int)
        coded: Any = self.settings.pop("categorical_column", None) or "auto"
        self.bins = lightgbm.Dataset(
            rows.encoded, label, weight=weights, params=self.settings, categorical_feature=coded
        ).construct()

    def __call__(self, recipe: Recipe | None) -> np.ndarray:
        import lightgbm

        blank, unused = uncut(self.bench.blank(recipe)), self.bench.unused(recipe)
        changes: dict[str, Any] = dict(recipe.settings if recipe else ()) | _shortened(blank)
        if recipe and recipe.seed is not None:
            changes[name_used(blank.get_params(), "random_state")] = recipe.seed
        changes["feature_contri"] = [float(name not in unused) for name in self.bench.model.space.names]
        rounds = changes.pop(_rounds(blank)[0])
        with self.lock:
            booster = lightgbm.Booster(self.settings | changes, self.bins)
        for _ in range(rounds):
            checkpoint()
            booster.update()
        margin = np.asarray(booster.predict(self.bench.validation.encoded, raw_score=True, num_threads=1))
        return -margin if self.flipped else margin
