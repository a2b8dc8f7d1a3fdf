"""Shrinking and growing groups. The features are encoded, and each person's neighbours found, only once."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from ..errors import InputError
from ..models.training.kinds import preprocessing

MOST_VALUES = 20_000_000
NEIGHBOURS = 5
KEPT_NEIGHBOURS = 20
"""Enough that five are nearly always left once the test part is set aside."""


class People(NamedTuple):
    features: Any
    label: Any
    group: Any

    def take(self, rows: Any) -> "People":
        return People(*(np.take(each, rows, axis=0) for each in self))


class Population(NamedTuple):
    people: People
    category: Any
    """For each encoded feature: the number of the category that it is part of, or -1 for a quantity."""
    neighbours: Any
    """For each person: the nearest others in the same group, the nearest first, padded with -1."""
    classes: int


def prepare(features: pd.DataFrame, label: Any, group: Any, model_sees_group: bool) -> Population:
    """`group` numbers each person's group from 0, without gaps."""
    classes = int(group.max()) + 1
    blocks, category = [], []
    for number, name in enumerate(features):
        column = features[[name]].set_axis(["column"], axis=1)
        blocks.append(np.asarray(preprocessing(column).fit_transform(column), dtype=float))
        # A quantity's further column says that it is blank, which is yes or no and never in between.
        category += [-1 if features[name].dtype.kind == "f" else number] + [number] * (blocks[-1].shape[1] - 1)
        if len(group) * len(category) > MOST_VALUES:
            raise InputError(
                f"Once encoded, the features exceed the study's limit of {MOST_VALUES:,} values.",
                "Leave columns out with --exclude, or lower --model-rows.",
            )
    if model_sees_group:
        blocks.append(np.eye(classes)[group])
        category += [-1] * classes  # Both parents are of one group.
    encoded = np.ascontiguousarray(np.hstack(blocks), dtype=np.float32)  # Halves the time of each fit.

    neighbours = np.full((len(group), KEPT_NEIGHBOURS), -1)
    for members in (np.flatnonzero(group == each) for each in range(classes)):
        if others := min(KEPT_NEIGHBOURS, len(members) - 1):
            search = NearestNeighbors(n_neighbors=others, algorithm="brute").fit(encoded[members])
            neighbours[members, :others] = members[search.kneighbors(return_distance=False)]
    return Population(People(encoded, label.astype(np.int8), group), np.array(category), neighbours, classes)


def resample(population: Population, rows: Any, sizes: list[int], random: np.random.Generator) -> People:
    """Groups of these sizes, made from these rows alone: the real people first, then the synthetic ones."""
    kept, parents = [], []
    groups = population.people.group[rows]
    for group, size in enumerate(sizes):
        members = random.permutation(rows[groups == group])
        kept.append(members[:size])
        parents.append(np.resize(members, max(0, size - len(members))))
    first = np.concatenate(parents)
    made = population.people.take(np.concatenate([*kept, first]))
    second = _partners(population, rows, first, random)

    # SMOTE: a point on the line between two neighbours, with each category from one or the other.
    synthetic = slice(len(made.label) - len(first), None)
    step = np.take(population.people.features, second, axis=0)
    step -= made.features[synthetic]
    along = random.random((len(first), 1), dtype=np.float32)
    if (highest := population.category.max()) >= 0:
        coins = random.integers(2, size=(len(first), highest + 1), dtype=bool)
        along = np.where(population.category < 0, along, coins[:, population.category])
    step *= along
    made.features[synthetic] += step
    made.label[synthetic] = population.people.label[np.where(random.random(len(first)) < 0.5, first, second)]
    return made


def _partners(population: Population, rows: Any, parents: Any, random: np.random.Generator) -> Any:
    """For each parent, one of its five nearest among these rows; itself, if it is alone in its group."""
    if len(rows) == len(population.neighbours):
        near = population.neighbours[:, :NEIGHBOURS][parents]
    else:
        allowed = np.zeros(len(population.neighbours) + 1, dtype=bool)  # The last is for the padding.
        allowed[rows] = True
        near = population.neighbours[parents]
        near[~allowed[near]] = -1
        near = np.take_along_axis(near, np.argsort(near < 0, axis=1, kind="stable")[:, :NEIGHBOURS], axis=1)
    choice = (random.random(len(parents)) * (near >= 0).sum(axis=1)).astype(int)
    chosen = near[np.arange(len(parents)), choice]
    return np.where(chosen < 0, parents, chosen)
