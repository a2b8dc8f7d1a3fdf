"""A user's model as it came: from a file, from Python or as a command."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.base import is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ...errors import InputError
from ...settings import Settings
from ...text import listed
from .. import requested
from ..alternatives.parts import Held
from ..deciders import Mixture, Thresholds, uncut
from . import boosters
from .blame import INSTEAD, blaming, file_kind
from .booster_inputs import plain
from .categories import branches
from .command import ScoringCommand
from .formats import parts_of, restore
from .onnx import OnnxClassifier
from .scorers import BlackBox


@dataclass(frozen=True)
class OwnModel:
    """What predicts, apart from the fitted steps that come before it."""

    name: str
    steps: list[tuple[str, Any]]
    classifier: Any
    """Or a regressor, or a black box."""
    about: str
    size: int = 0
    digest: str = ""

    @classmethod
    def of(cls, source: Path | requested.Unsaved, settings: Settings, trust_model: bool) -> "OwnModel":
        if isinstance(source, Path):
            return cls.read(source, trust_model)
        name = source.name
        if source.is_command:
            command = ScoringCommand(settings.model_command, settings.model_timeout)
            about = f"your scoring command ({settings.without_secrets().model_command})"
            return cls(name, [], BlackBox("the scoring command", command, {}), about)
        given = settings.in_person.objects[name]
        if callable(given) and not hasattr(given, "predict"):
            return cls(name, [], BlackBox(name, given, settings.in_person.categories), "your function, from Python")
        steps, classifier = _taken_apart(name, given)
        return cls(name, steps, classifier, f"your {type(classifier).__name__}, from Python")

    @classmethod
    def read(cls, path: Path, trust_model: bool) -> "OwnModel":
        if not trust_model:
            requested.require_harmless([path])
        content, form = requested.read(path), file_kind(path)
        steps, classifier = _taken_apart(str(path), restore(path, content, trust_model))
        kind = "model" if isinstance(classifier, OnnxClassifier) else type(uncut(classifier)).__name__
        about = f"your {kind}, read from {'an' if form == boosters.XGBOOST else 'a'} {form} file"
        if form == boosters.XGBOOST:
            about += " (which keeps few training settings, so a refit takes its rounds, depth and rate from its trees)"
        return cls(path.name, steps, classifier, about, len(content), hashlib.sha256(content).hexdigest())

    @property
    def first_step(self) -> Any:
        """The part that is handed the columns."""
        if steps := [step for _, step in self.steps if not isinstance(step, Held)]:
            return steps[0]
        if isinstance(self.classifier, Mixture):
            # A constant member takes any columns, and so names none.
            return min(map(uncut, self.classifier.members), key=lambda member: isinstance(member, DummyClassifier))
        return uncut(self.classifier)

    def columns(self, available: Sequence[str]) -> list[str] | None:
        """The model's columns in its own order, or None if it knows them only by position."""
        if isinstance(self.classifier, OnnxClassifier):
            return self.classifier.columns_among(available)
        if boosters.native(self.first_step) is not None:
            names = boosters.feature_names(self.first_step)
        else:
            names = list(getattr(self.first_step, "feature_names_in_", ()))
        if not names:
            return None
        if any(boosters.library(part) == boosters.LIGHTGBM for part in parts_of(self.first_step)):
            names = [self._with_spaces(name, available) for name in names]
        if isinstance(self.first_step, ColumnTransformer):  # It also lists the columns that it drops.
            used = {name for part, chosen in branches(self.first_step, names) if part != "drop" for name in chosen}
            return [name for name in names if name in used]
        return names

    def _with_spaces(self, name: str, available: Sequence[str]) -> str:
        matches = [column for column in available if plain(column) == name]
        if len(matches) > 1:
            raise InputError(
                f"{self.name} takes {name}, which could be {listed(matches)}: LightGBM stores no spaces.",
                remedy="Rename the column that it does not take.",
            )
        return matches[0] if matches else name


def _unwrap(whole: Any) -> tuple[list[tuple[str, Any]], Any]:
    whole = getattr(whole, "best_estimator_", whole)
    if type(whole) is not Pipeline:
        return [], whole
    inner, classifier = _unwrap(whole.steps[-1][1])
    active = [step for step in whole.steps[:-1] if step[1] not in (None, "passthrough")]
    return [*active, *((f"inner {name}", step) for name, step in inner)], classifier


def classifies(model: Any) -> bool:
    classes = getattr(model, "classes_", None)
    return classes is not None and len(classes) > 0


def _taken_apart(name: str, whole: Any) -> tuple[list[tuple[str, Any]], Any]:
    steps, last = _unwrap(whole)
    with blaming(name, "be used"):
        last = boosters.as_estimator(last)
    if type(last).__name__ == "ExponentiatedGradient":
        last = Mixture.of(last)
    if isinstance(last, Thresholds) or type(last).__name__ == "ThresholdOptimizer":
        raise InputError(f"{name} needs each person's group beside the features.", f"Please {INSTEAD}.")
    if not (isinstance(last, OnnxClassifier) or classifies(last) or _regresses(last)):
        raise InputError(
            f"{name} holds a {type(last).__name__}, which is not a fitted classifier or regressor.",
            remedy=f"Give the fitted model or its pipeline, or {INSTEAD}.",
        )
    return steps, last


def _regresses(model: Any) -> bool:
    if boosters.library(model):
        return True
    with suppress(AttributeError, TypeError, NotFittedError):
        check_is_fitted(model)
        return bool(is_regressor(model))
    return False
