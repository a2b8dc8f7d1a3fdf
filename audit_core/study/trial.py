"""One run: split, resample, fit, and measure."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ..models.training.kinds import estimator, pipeline
from ..settings import Settings
from ..stats.balance import indexes
from ..stats.confusion import Tally
from ..stats.parity import summaries
from .resampling import People, Population, resample
from .runs import Run
from .shapes import GAPS, INDEXES, OBSERVED, SHAPES, TRAINING, Arrangement, sizes

NEWTON_FEATURES = 200
"""A Newton step takes time in the square of the features."""


Maker = Callable[[int, int], Any]
"""Gives an unfitted model, from a number of rows and a seed."""


def model_maker(kind: str, people: People, depth: int) -> Maker:
    def make(rows: int, seed: int) -> Any:
        _, *after_encoding = pipeline(kind, pd.DataFrame(index=range(rows)), seed, depth).steps
        return Pipeline(after_encoding)

    if kind != "logistic" or people.features.shape[1] > NEWTON_FEATURES:
        return make
    # There is one optimum, wherever the search starts: from the fit on everyone it is a few Newton steps away.
    start = estimator(kind, 0).set_params(solver="newton-cholesky", warm_start=True)
    start.fit(people.features, people.label)
    return lambda rows, seed: deepcopy(start)


def trial(population: Population, make: Maker, settings: Settings, arrangement: Arrangement, repeat: int) -> Run:
    # Each run has its own stream, so it is the same whenever and wherever it is made.
    shape = (*SHAPES, OBSERVED).index(arrangement.shape)
    random = np.random.default_rng([settings.seed, shape, arrangement.number, repeat])
    training, test = parts(population, arrangement, not settings.resample_first, random)
    if training.label.min() == training.label.max():
        decision = np.full_like(test.label, training.label[0])
    else:
        model = make(len(training.label), int(random.integers(2**31)))
        decision = model.fit(training.features, training.label).predict(test.features)
    counts = np.bincount(training.group, minlength=population.classes).tolist()
    balance = indexes(counts)
    return Run(
        arrangement,
        repeat,
        tuple(counts),
        tuple(balance[index] for index in INDEXES),
        gaps(test.group, test.label, decision),
        gaps(random.permutation(test.group), test.label, decision),
        bool(decision.min() == decision.max()),
    )


def parts(
    population: Population, arrangement: Arrangement, split_first: bool, random: np.random.Generator
) -> tuple[People, People]:
    """The training part and the test part."""
    people = population.people
    rows = np.arange(len(people.label))
    if split_first:
        # Group by group, so that each has someone in the training part to grow from.
        halves = [_split(rows[people.group == group], random) for group in range(population.classes)]
        training, test = (np.concatenate(half) for half in zip(*halves, strict=True))
        if arrangement.weights:
            grown = resample(population, training, sizes(arrangement.weights, len(training)), random)
            return grown, people.take(test)
    else:
        if arrangement.weights:
            people = resample(population, rows, sizes(arrangement.weights, len(rows)), random)
        training, test = _split(rows, random)
    return people.take(training), people.take(test)


def _split(rows: Any, random: np.random.Generator) -> list[Any]:
    return np.split(random.permutation(rows), [round(TRAINING * len(rows))])


def gaps(group: Any, label: Any, decision: Any) -> tuple[float | None, ...]:
    shape = (group.max() + 1, 2, 2)
    cells = np.bincount(np.ravel_multi_index((group, label, decision), shape), minlength=np.prod(shape)).reshape(shape)
    found = summaries(Tally.of({cell: int(people) for cell, people in np.ndenumerate(each)}) for each in cells)
    return tuple(found[gap] for gap in GAPS)
