"""Whether people who are alike have the same label."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ..counting.features import drawn, is_number, left_out
from ..counting.sample import Sample
from ..errors import Skipped
from ..metrics.counts import TRAINING
from ..progress import Progress, quiet
from ..result import Entry, Fact, Measurement
from ..result.formatting import show
from ..reuse import reusable
from ..stats.neighbours import nearest
from .context import Context

NEIGHBOURS = 5
SAMPLE = 50_000
MOST_CATEGORIES = 100
MOST_WORK = 100 * SAMPLE**2
"""Rows squared times encoded columns: a wide table gets fewer rows."""
LARGEST = 1e100
"""Some exports write the largest float for 'not known', and its square overflows."""


def check(context: Context) -> Iterator[Entry]:
    if not context.settings.label:
        raise Skipped("it needs a label")
    sample, seed = context.sample(SAMPLE), context.settings.seed
    rows = _chosen(sample, np.arange(len(sample)), seed)
    points, label = _points(sample, rows), sample.label[rows]
    place = Measurement("bias")
    by_chance = 1 - 2 * label.mean() * (1 - label.mean()) * (NEIGHBOURS - 1) / NEIGHBOURS * len(rows) / (len(rows) - 1)
    yield place.of("consistency", standardised(points, label, context.progress), n=len(rows))
    yield place.at(variant="unscaled").of("consistency", unscaled(points, label, context.progress), n=len(rows))
    yield place.of("consistency_by_chance", float(by_chance), n=len(rows))

    features, labelled = _features(sample), context.counts.everyone.rate("base_rate").people
    yield Fact("features", ", ".join(features), "consistency")
    yield Fact(
        "sample",
        f"Consistency is measured on {drawn(len(rows), labelled, seed)} with a label; the same labels dealt at "
        f"random would give {show('consistency', by_chance)}."
        + (
            " Neighbours are further apart in a sample, so compare only figures from samples of one size."
            if len(rows) < labelled
            else ""
        )
        + left_out(
            (context.words.column(name) for name in sample.features if name not in features),
            f"as identifiers, or for having over {MOST_CATEGORIES} categories",
        ),
        "consistency",
    )


def of_training(sample: Sample, training: np.ndarray, seed: int, progress: Progress = quiet) -> Iterator[Measurement]:
    """The standardised consistency of a model's training rows, or nothing where it cannot be measured."""
    try:
        rows = _chosen(sample, training, seed)
    except Skipped:
        return
    value = standardised(_points(sample, rows), sample.label[rows], progress)
    yield Measurement("bias", variant=TRAINING).of("consistency", value, n=len(rows))


def _features(sample: Sample) -> list[str]:
    named = ((name, values) for name, values in sample.features.items() if name not in sample.identifiers)
    return [name for name, values in named if is_number(values) or len(values.cat.categories) <= MOST_CATEGORIES]


def _chosen(sample: Sample, rows: np.ndarray, seed: int) -> np.ndarray:
    """The labelled ones among these rows, in the source's order, and no more than can be compared in seconds."""
    rows = rows[~np.isnan(sample.label[rows])]
    if len(rows) <= NEIGHBOURS:
        raise Skipped(f"it needs more than {NEIGHBOURS} people with a label.")
    columns = [sample.features[name] for name in _features(sample)]
    if not any(values.iloc[rows].nunique(dropna=False) > 1 for values in columns):
        raise Skipped("no feature differs between people, so nobody is nearer than anyone else.")
    width = sum(1 if is_number(values) else len(values.cat.categories) for values in columns)
    return np.sort(np.random.default_rng(seed).permutation(rows)[: min(SAMPLE, int((MOST_WORK / width) ** 0.5))])


def _points(sample: Sample, rows: np.ndarray) -> np.ndarray:
    """Laid out as AIF360 does: numbers and two-valued protected columns, then an indicator for each category."""
    frame = sample.features[_features(sample)].iloc[rows]
    for name, values in frame.items():
        if is_number(values):
            frame[name] = values.fillna(values.median() if values.count() else 0.0).clip(-LARGEST, LARGEST)
        elif name in sample.protected and len(values.cat.categories) == 2 and not values.hasnans:
            frame[name] = values.cat.codes
    return np.ascontiguousarray(pd.get_dummies(frame).to_numpy(float))


@reusable
def standardised(points: np.ndarray, label: np.ndarray, progress: Progress = quiet) -> float:
    """Every column counts alike, and people who tie for the last places share them, so row order has no say."""
    distinct, which = _distinct(points)
    people = np.bincount(which)
    varied = distinct[:, np.ptp(distinct, axis=0) > 0]
    centred = (varied - np.average(varied, axis=0, weights=people)) / np.ptp(varied, axis=0)
    scaled = centred / np.sqrt(np.average(centred**2, axis=0, weights=people))
    near, _ = _neighbourhoods(scaled, which, label, "Measuring consistency", progress)
    return float(1 - np.abs(label - near).mean())


@reusable
def unscaled(points: np.ndarray, label: np.ndarray, progress: Progress = quiet) -> float:
    """AIF360's figure. Its ball tree is slow, and is asked only where its way of breaking a tie matters."""
    step = "Measuring unscaled consistency"
    distinct, which = _distinct(points)
    near, tied = _neighbourhoods(distinct - np.median(distinct, axis=0), which, label, step, progress)
    if tied.any():
        from sklearn.neighbors import BallTree  # It takes as long to import as a small table takes to measure.

        tree, theirs = BallTree(points, leaf_size=30), np.zeros(len(distinct))
        batches = np.array_split(np.flatnonzero(tied), 1 + tied.sum() // 200)
        for done, batch in enumerate(batches):
            progress(f"{step}: ties", done / len(batches))
            theirs[batch] = label[tree.query(distinct[batch], NEIGHBOURS, return_distance=False)].mean(axis=1)
        near = np.where(tied[which], theirs[which], near)
    return float(1 - np.abs(label - near).mean())


def _distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows, and each row's place among them. Compared as bytes, which is many times quicker."""
    cleaned = np.ascontiguousarray(points + 0.0)  # Adding zero makes -0.0 into 0.0.
    as_bytes = cleaned.view((np.void, cleaned.strides[0])).ravel()
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    return cleaned[first], which


def _neighbourhoods(
    distinct: np.ndarray, which: np.ndarray, label: np.ndarray, step: str, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean label among its nearest, and for each distinct point whether that hangs on a tie."""
    people, positives = np.bincount(which), np.bincount(which, label)
    near, tied = np.zeros(len(distinct)), np.zeros(len(distinct), bool)
    with threadpool_limits(1):  # On a busy server, BLAS threads spend longer waiting for each other than they save.
        for batch, slack, place, other, squared in nearest(distinct, NEIGHBOURS, partial(progress, step)):
            crowd, named = people[other], positives[other]
            upto, firsts = crowd.cumsum(), np.searchsorted(place, np.arange(len(batch)))
            beyond = squared - squared[np.searchsorted(upto, (upto - crowd)[firsts] + NEIGHBOURS)][place]
            nearer, level = beyond < -slack[place], np.abs(beyond) <= slack[place]
            places, rivals = NEIGHBOURS - np.bincount(place, crowd * nearer), np.bincount(place, crowd * level)
            share = np.bincount(place, named * level) / rivals
            near[batch] = (np.bincount(place, named * nearer) + places * share) / NEIGHBOURS
            tied[batch] = (rivals > places) & (share > 0) & (share < 1)
    # In a crowd of identical people, each is still one of their own neighbours.
    others = (positives[which] - label) / np.maximum(people[which] - 1, 1)
    return np.where(people[which] > NEIGHBOURS, (label + (NEIGHBOURS - 1) * others) / NEIGHBOURS, near[which]), tied
