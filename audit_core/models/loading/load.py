"""Fitting the user's own model to the data: its columns by name, its classes by the user's labels."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...counting.sample import Sample
from ...errors import InputError
from ...result import WARNING, Entry, Fact, Finding
from ...settings import Settings
from ...text import fold, listed
from ..deciders import Cutoff, RandomisedClassifier, uncut
from ..model import Model, Split
from ..space import Space
from ..training.encoding import Encode
from ..training.train import can_split, feature_names, split
from . import boosters
from .blame import blaming
from .booster_inputs import Casts, cast, casts_for
from .categories import as_categories, as_trained, known_categories, unknown_values
from .onnx import OnnxClassifier
from .own import OwnModel, classifies
from .scorers import BlackBox, Scorer, decides


def load(file: OwnModel, sample: Sample, names: list[str] | None, settings: Settings) -> Model:
    """`names` is what the model calls the sample's features, which come in the model's order."""
    name, notes = file.name, list[Entry]()
    by_name = names or isinstance(file.classifier, BlackBox)
    frame = sample.features if by_name else sample.features[feature_names(sample)]
    if not by_name:
        notes.append(_by_position(file, list(frame)))
    names = names or list(frame)
    known = dict(known_categories(file.first_step, names))
    with blaming(name, "decide on these rows"):
        _, rows, encode = _adapted(file, frame, names, known, {})
        encoded = encode(rows)
        casts = casts_for(name, file.classifier, encoded, list(known))
    known = _passed_on(encoded, casts, names) | known
    space, rows, encode = _adapted(file, frame, names, known, casts)

    with blaming(name, "decide on these rows"):
        if isinstance(file.classifier, OnnxClassifier):
            file.classifier.learn_classes(encode(rows))
        elif isinstance(file.classifier, BlackBox):
            file.classifier.learn(encode(rows), settings)
        classifier, named = _deciding(file, sample, settings)
        model = Model(
            name=name,
            sample=sample,
            space=space,
            rows=rows,
            split=_split(sample, settings.seed),
            steps=file.steps,
            encode=encode,
            read=partial(_read, file, names, known, casts),
            classifier=classifier,
            seed=settings.seed,
            named=named,
            file_bytes=file.size,
            unsaved=not file.size,
            notes=(*notes, *unknown_values(name, space, names, known), *_identity(file, classifier, settings)),
        )
        if not decides(classifier):
            classifier.scores(encode(rows))
    return model


def _deciding(file: OwnModel, sample: Sample, settings: Settings) -> tuple[Any, tuple[Any, ...]]:
    """The classifier at the user's cut-off, and its classes that mean the named outcome."""
    given, cutoff = file.classifier, settings.cutoff
    if not classifies(given):
        if settings.model_outcome:
            raise InputError(
                f"{file.name} gives scores, so none of its answers is '{settings.model_outcome}' (`--model-outcome`).",
                remedy="Higher scores mean the named outcome, unless you say that lower ones do (`--lower-scores`).",
            )
        return Scorer(given, cutoff, settings.lower_scores), (1,)
    if settings.lower_scores and not settings.score:
        raise InputError(
            f"{file.name} answers with classes, so it has no lower scores (`--lower-scores`).",
            remedy="Take that away, and say which class means the named outcome (`--model-outcome`).",
        )
    named = _named_classes(file, sample, settings)
    if cutoff is None:
        return given, named
    if not hasattr(given, "predict_proba") or isinstance(given, RandomisedClassifier) or len(named) > 1:
        raise InputError(
            f"{file.name} gives no single chance of the named outcome to cut.",
            remedy="Take the cut-off away (`--model-threshold`).",
        )
    if not 0 < cutoff <= 1:
        raise InputError(
            f"{file.name} gives chances, so its cut-off cannot be {cutoff:g} (`--model-threshold`).",
            remedy="Give a number above 0, up to 1.",
        )
    return Cutoff(uncut(given), named[0], cutoff), named


def _passed_on(encoded: Any, casts: Casts, names: list[str]) -> dict[str, list[Any]]:
    """The columns that reach a booster as categories under their own names, with the values that it knows."""
    found = {}
    for at, each in casts.items():
        column = str(encoded.columns[at])
        if (name := column if column in names else column.partition("__")[2]) in names:
            found[name] = getattr(each, "categories", [])
    return found


def _adapted(
    file: OwnModel, frame: pd.DataFrame, names: list[str], known: dict[str, list[Any]], casts: Casts
) -> tuple[Space, np.ndarray, Encode]:
    coded = [ours for ours, theirs in zip(frame, names, strict=True) if theirs in known]
    frame = frame.apply(lambda column: as_categories(column) if column.name in coded else column)
    space = Space.of(frame)
    # No closures: the app sends the model to another process to be refitted.
    return space, space.matrix(frame), partial(_encode, as_trained(space, names, known), file.steps, casts)


def _encode(spelled: Encode, steps: list[tuple[str, Any]], casts: Casts, rows: np.ndarray) -> Any:
    encoded = spelled(rows)
    for _, step in steps:
        encoded = step.transform(encoded)
    return cast(encoded, casts)


def _read(file: OwnModel, names: list[str], known: dict[str, list[Any]], casts: Casts, frame: pd.DataFrame) -> Any:
    _, rows, encode = _adapted(file, frame, names, known, casts)
    return encode(rows)


def _identity(file: OwnModel, classifier: Any, settings: Settings) -> Iterator[Entry]:
    yield Fact("model", file.about, file.name)
    if file.digest:
        yield Fact("sha256", file.digest, file.name)
    outcome, lower = settings.outcome[0], isinstance(classifier, Scorer) and classifier.lower
    if not decides(classifier):
        rule = f"{'Lower' if lower else 'Higher'} scores mean '{outcome}'. Without a cut-off, no decisions are judged."
        yield Fact("rule", rule, file.name)
    elif isinstance(classifier, Scorer | Cutoff) and settings.cutoff is not None:
        at = f"{'score' if isinstance(classifier, Scorer) else 'chance'} of {settings.model_threshold}"
        yield Fact("rule", f"It gives '{outcome}' at a {at} or {'less' if lower else 'more'}.", file.name)
        yield from _side_of_cutoff(file.name, classifier, settings)
    elif isinstance(classifier, Cutoff):
        rule = f"Its own cut-off gives its class '{classifier.positive}' from a chance of {classifier.threshold:.4f}."
        yield Fact("rule", rule, file.name)


def _side_of_cutoff(name: str, classifier: Any, settings: Settings) -> Iterator[Finding]:
    """A model's maker nearly always cuts the chance of class 1. Recorded decisions would show a slip by themselves."""
    is_checked = len(settings.prediction) == 1 and not settings.other_decisions
    if is_checked or not isinstance(classifier, Cutoff) or classifier.classes_.tolist() != [0, 1]:
        return
    if classifier.positive == 0 and classifier.threshold != 0.5:
        given, turned = f"{classifier.threshold:g}", f"{1 - classifier.threshold:g}"
        message = (
            f"The cut-off of {given} was applied to the chance of class 0, so {name} gives class 1 only above a chance "
            f"of {turned}. If yours is {given} on the chance of class 1, another policy was audited: give {turned}."
        )
        yield Finding("model_cutoff_side", WARNING, message, "fairness", name)


def _split(sample: Sample, seed: int) -> Split:
    if sample.label is not None and can_split(sample.label):
        with suppress(InputError):  # Too few people to split: the model is audited on all rows in any case.
            return split(sample.label, seed, sample.person)
    nobody = np.empty(0, int)
    return Split(np.random.default_rng(seed).permutation(len(sample.features)), nobody, nobody)


def _by_position(file: OwnModel, columns: list[str]) -> Finding:
    name, wanted = file.name, getattr(file.first_step, "n_features_in_", len(columns))
    if boosters.native(file.first_step) is not None:
        wanted = boosters.width(file.first_step)
    if isinstance(wanted, int) and wanted != len(columns):
        raise InputError(
            f"{name} takes {wanted} unnamed columns, and the data has {len(columns)}: {listed(columns, 12)}.",
            remedy="Leave others out with --exclude, or save the model with its preprocessing and names.",
        )
    return Finding(
        "model_columns_by_position",
        WARNING,
        f"{name} does not name its columns, so it got them in the file's order: {listed(columns, 8)}. "
        "If it was trained on another order, every figure about it is wrong.",
        "fairness",
        name,
    )


def _named_classes(file: OwnModel, sample: Sample, settings: Settings) -> tuple[Any, ...]:
    classes = {fold(str(each)): each for each in file.classifier.classes_}
    wanted = {fold(value) for value in ([settings.model_outcome] if settings.model_outcome else settings.outcome)}
    others = {fold(value) for value in (sample.outcomes[0], *settings.other)}
    # With labels 1 and 2, a model's class 1 of 0 and 1 may mean either.
    agree = bool(settings.model_outcome) or sample.label is None or set(classes) <= wanted | others
    if not (agree and wanted & set(classes)):
        raise InputError(
            f"{file.name} answers {listed(map(str, classes.values()))}, which does not match the "
            f"outcomes here ({listed(filter(None, sample.outcomes)) or settings.outcome[0]}).",
            remedy=f"Say which of its answers means '{settings.outcome[0]}' with --model-outcome.",
        )
    return tuple(value for text, value in classes.items() if text in wanted)
