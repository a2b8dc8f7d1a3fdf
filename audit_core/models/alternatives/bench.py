"""The rows of one search, and fitting any candidate to them. A fit depends on its recipe alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ...checks.proxies.check import association
from ...counting.features import levels
from ...counting.names import likely_protected
from ...errors import InputError
from ...settings import Settings
from ...text import fold_name
from .. import refitting
from ..deciders import Cutoff, threshold_for, uncut
from ..loading import boosters
from ..model import Model
from ..training.stopping import fit_stoppably
from ..training.train import FEWEST_OF_EACH
from .confirming import Decided
from .gaps import HeldOut
from .parts import Held, MarginCutoff
from .recipes import Recipe, name_used

BANDS = 10


class NoSearch(InputError):
    """This model or this data allows no search."""


def refuse(model: Model, reason: str, remedy: str = "Audit it as it is.") -> NoSearch:
    return NoSearch(f"No alternative to {model.name} was searched for, because {reason}.", remedy)


class Bench:
    def __init__(self, model: Model, settings: Settings) -> None:
        if reason := refitting.why_not_refittable(model):
            raise refuse(model, reason, "Ask its maker for a search, or search among models that are trained here.")
        if model.sample.person is not None:
            raise refuse(model, "the search counts every row as one person", "Leave out the person and the weight.")
        if not len(model.split.test):
            raise refuse(model, f"it takes a label with {FEWEST_OF_EACH} rows of each value", "Name one (`--label`).")
        self.model, self.control, self.helps = model, refitting.control(model), settings.helps
        self.training, self.validation = refitting.training_and_validation(model)
        self.test = refitting.audited_rows(model, model.split.test)
        self.named = refitting.own_classes(model)[1]
        given = {fold_name(name) for each in settings.probabilities for name in each.columns}
        self.protected = [
            name
            for name in model.space.names
            if name in model.sample.protected or likely_protected(name) or fold_name(name) in given
        ]
        """No candidate uses these, whether or not this audit is about them."""
        estimator = uncut(model.classifier)
        self.is_bare = bool(
            boosters.library(estimator)
            and estimator.get_params().get("booster") != "gblinear"
            and not model.steps
            and isinstance(self.training.encoded, pd.DataFrame)
        )
        """Trees never split on a column that was constant in training, so these need no step to hold it."""

    def people(self, rows: refitting.LabelledRows) -> HeldOut:
        return HeldOut(rows.groups, self.model.sample.unknown, rows.label == self.helps)

    def proxies(self, attributes: Sequence[str]) -> list[str]:
        """The features that a candidate may use, with those that tell most of a group first."""
        features, groups = self.training.features, self.training.groups
        allowed = (name for name in self.model.space.names if name not in self.protected)
        banded = {name: levels(features[name], BANDS) for name in allowed if features[name].nunique(dropna=False) > 1}

        def ranked(attribute: str) -> list[str]:
            codes = pd.factorize(groups[attribute], use_na_sentinel=False)[0]
            return sorted(banded, key=lambda name: association(banded[name], codes, 0.95).value or 0, reverse=True)

        # The attributes take turns, or one with many proxies would crowd out another's only one.
        return list(dict.fromkeys(chain(*zip(*map(ranked, attributes), strict=True))))

    def blank(self, recipe: Recipe | None) -> Any:
        """An unfitted classifier. Without a recipe it is the baseline's, which keeps the model's own cut-off."""
        whole = refitting.unfitted(self.control)
        estimator = uncut(whole)
        if recipe is None:
            return whole
        seed = {} if recipe.seed is None else {name_used(estimator.get_params(), "random_state"): recipe.seed}
        return estimator.set_params(**dict(recipe.settings), **seed)

    def unused(self, recipe: Recipe | None) -> list[str]:
        return [] if recipe is None else [*self.protected, *recipe.dropped]

    def fitted(self, recipe: Recipe | None, blank: Any = None) -> Model:
        """Before its cut-off is set."""
        model, encoded, unused = self.model, self.training.encoded, self.unused(recipe)
        if unused and self.is_bare:
            encoded = encoded.copy()
            for at in map(model.space.names.index, unused):
                column = encoded.iloc[:, at]
                encoded.isetitem(at, column.array.take(np.full(len(column), column.notna().argmax())))
        elif unused:
            model = _holding(model, {name: _usual(self.training.features[name]) for name in unused})
            encoded = self.encoded(model, self.training)
        with model.blamed("be refitted"):
            classifier = fit_stoppably(self.blank(recipe) if blank is None else blank, encoded, self.training.target)
        return replace(model, classifier=classifier, seconds=0.0, notes=())

    def encoded(self, model: Model, rows: refitting.LabelledRows) -> Any:
        with model.blamed("read rows that have a column held at one value"):
            return model.read(rows.features) if len(model.steps) > len(self.model.steps) else rows.encoded

    def score(self, model: Model, encoded: Any) -> np.ndarray:
        """What a cut-off is applied to. Higher speaks for the named outcome."""
        estimator = uncut(model.classifier)
        second = estimator.classes_[1] == self.named
        with model.blamed("score these rows"):
            if hasattr(estimator, "predict_proba"):
                return np.asarray(estimator.predict_proba(encoded), float)[:, int(second)]
            return np.ravel(estimator.decision_function(encoded)) * (1 if second else -1)

    def decided(self, model: Model, rows: refitting.LabelledRows) -> Decided:
        """By the model's own `predict`, as an exported file decides."""
        encoded = self.encoded(model, rows)
        with model.blamed("decide on these rows"):
            named = np.ravel(model.classifier.predict(encoded)) == self.named
        return self._turned(self.score(model, encoded), named)

    def at_rate(self, score: np.ndarray, approval: float) -> tuple[float, Decided]:
        threshold = threshold_for(score, approval if self.helps else 1 - approval)
        return threshold, self._turned(score, score >= threshold)

    def with_cutoff(self, model: Model, approval: float) -> tuple[Model, Decided]:
        """One cut-off for everybody, which approves this share of the validation rows."""
        threshold, decided = self.at_rate(self.score(model, self.encoded(model, self.validation)), approval)
        kind = Cutoff if hasattr(model.classifier, "predict_proba") else MarginCutoff
        positive = self.named.item() if isinstance(self.named, np.generic) else self.named
        return replace(model, classifier=kind(model.classifier, positive, threshold)), decided

    def _turned(self, score: np.ndarray, named: np.ndarray) -> Decided:
        return Decided(score, named) if self.helps else Decided(-score, ~named)


def _usual(column: pd.Series) -> Any:
    """A value that the data holds, so that the model's own steps know it."""
    known = column.dropna()
    if known.empty:
        return np.nan
    return float(known.quantile(0.5, "lower")) if column.dtype.kind == "f" else str(known.mode().iloc[0])


def _holding(model: Model, values: dict[str, Any]) -> Model:
    held = Held(model.space.names, values)
    read = partial(_after, held.transform, model.read)
    steps = [(f"held {len(model.steps)}", held), *model.steps]
    return replace(model, steps=steps, read=read, encode=partial(_after, model.space.frame, read))


def _after(first: Callable[[Any], Any], second: Callable[[Any], Any], given: Any) -> Any:
    """Unlike a closure, a `partial` of this can be pickled, and so reused."""
    return second(first(given))
