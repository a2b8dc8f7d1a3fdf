"""The seeded 70/15/15 split, and training one of the five kinds on it."""

import time
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from ...counting.sample import Sample
from ...errors import InputError
from ...result import Fact
from ...reuse import reusable
from ...settings import Settings
from ..model import Model, Split
from ..space import Space
from . import kinds
from .encoding import Encode, Encoder
from .fitting import LIBLINEAR_LOCK, fit

FEWEST_OF_EACH = 10
MOST_FEATURES, MOST_ENCODED, MOST_CELLS = 500, 2000, 20_000_000
STRENGTHS = (100.0, 10.0, 1.0, 0.1)


def can_split(label: np.ndarray | None) -> bool:
    return label is not None and min((label == 0).sum(), (label == 1).sum()) >= FEWEST_OF_EACH


def people_at(person: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A number for each of these rows' person. A row without one stands alone."""
    return np.where(person[positions] == 0, -1 - positions, person[positions])


def favoured(label: np.ndarray, helps: bool) -> np.ndarray:
    """1 for the favourable outcome. Splits and fits go by this, so that it does not matter which outcome is named."""
    return label if helps else 1 - label


def split(label: np.ndarray, seed: int, person: np.ndarray | None = None) -> Split:
    """Stratified by the label. Rows without one are in no part, and all of a person's rows are in one."""
    known = np.flatnonzero(~np.isnan(label))
    if person is not None and person.any():
        _, owner = np.unique(people_at(person, known), return_inverse=True)
        usual = (np.bincount(owner, label[known]) / np.bincount(owner) > label[known].mean()).astype(float)
        if not can_split(usual):
            raise InputError(
                f"Splitting rows for a model needs at least {FEWEST_OF_EACH} people with each value of the label.",
                remedy="Use more people, or check --person.",
            )
        # Shuffled, as later steps take the first rows of a part for a sample of it.
        order = np.random.default_rng(seed).permutation(len(known))
        return Split(*(known[order][np.isin(owner[order], part)] for part in split(usual, seed)))
    training, rest = train_test_split(known, test_size=0.3, stratify=label[known], random_state=seed)
    return Split(training, *train_test_split(rest, test_size=0.5, stratify=label[rest], random_state=seed))


def require_trainable(sample: Sample) -> None:
    if not can_split(sample.label):
        raise InputError(
            f"Training a model needs at least {FEWEST_OF_EACH} rows with each value of the label.",
            remedy="Use more rows, check --label and the named outcome, or raise --model-rows.",
        )
    if not any(sample.features[name].nunique(dropna=False) > 1 for name in feature_names(sample)):
        raise InputError(
            "No column is left for a model to learn from.",
            remedy="Use a file that has the features, or exclude fewer columns.",
        )


def most_rows(sample: Sample) -> int:
    """How many rows fit in memory once their categories are encoded."""
    columns = [sample.features[name] for name in feature_names(sample)]
    width = sum(
        1 if each.dtype == float else min(each.nunique(dropna=False), kinds.MOST_CATEGORIES) for each in columns
    )
    if len(columns) > MOST_FEATURES or width > MOST_ENCODED:
        raise InputError(
            f"The data has {len(columns):,} features, or {width:,} columns once categories are encoded. "
            f"Training takes at most {MOST_FEATURES:,} and {MOST_ENCODED:,}.",
            remedy="Leave some out with --exclude, or audit a model of your own.",
        )
    return MOST_CELLS // width


def feature_names(sample: Sample) -> list[str]:
    return [name for name in sample.features if name not in sample.identifiers]


def _through_kernel(kernel: Any, encoder: Encoder, rows: np.ndarray) -> Any:
    return kernel.transform(encoder(rows))


def train(kind: str, sample: Sample, settings: Settings) -> Model:
    assert sample.label is not None
    frame, target = sample.features[feature_names(sample)], favoured(sample.label, settings.helps)
    return _fitted(kind, frame, target, sample.person, settings)(
        sample=sample, named=(int(settings.helps),), helps=settings.helps
    )


@reusable
def _fitted(
    kind: str, frame: pd.DataFrame, target: np.ndarray, person: np.ndarray | None, settings: Settings
) -> "partial[Model]":
    """All of a model but its sample, since a fit does not depend on how people are grouped."""
    seed = settings.seed
    space, parts = Space.of(frame), split(target, seed, person)
    rows, known = space.matrix(frame), frame.iloc[parts.training]
    label = target[parts.training].astype(int)

    started = time.thread_time()
    pipeline = kinds.pipeline(kind, known, seed, settings.tree_depth)
    encoded = pipeline[:-1].fit_transform(known)
    encoder, kernel = Encoder(pipeline[0], space), pipeline.named_steps.get("kernel")
    encode: Encode = partial(_through_kernel, kernel, encoder) if kernel else encoder

    if kind == "logistic":
        validation, truth = encode(rows[parts.validation]), target[parts.validation]
        tried = {
            f"{penalty} penalty with C = {1 / strength:g}": fit(kinds.logistic(seed, penalty, strength), encoded, label)
            for penalty in ("L2", "L1")
            for strength in STRENGTHS
        }
        choice = min(tried, key=lambda name: log_loss(truth, tried[name].predict_proba(validation)))
        classifier, about = tried[choice], f"logistic regression, {choice} (lowest validation log loss)"
    else:
        # Our SVM draws nothing, but it would reseed the generator under a logistic model that trains beside it.
        with LIBLINEAR_LOCK if kind == "svm" else nullcontext():
            classifier, about = fit(pipeline[-1], encoded, label), kinds.describe(kind, settings.tree_depth)
    return partial(
        Model,
        name=kind,
        space=space,
        rows=rows,
        split=parts,
        steps=pipeline.steps[:-1],
        encode=encode,
        read=pipeline[:-1].transform,
        classifier=classifier,
        seed=seed,
        seconds=time.thread_time() - started,
        notes=(Fact("model", about, kind),),
    )
