"""The model's answers before and after a change of group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...counting.sample import Sample
from ...stats.confusion import CELLS, NAMED, OTHER, UNKNOWN
from ...stats.design import DesignTally, Rows
from ...stats.rates import Rate
from ..deciders import Outputs
from ..loading.scorers import decides
from ..model import Model
from ..training.train import people_at

ROUNDING = 1e-6
"""A score has moved if it differs by more than this share of the scores' size, which single precision can tell."""


class Regrouped(NamedTuple):
    """One group's audited rows, asked about as members of another."""

    group: str
    target: str
    positions: np.ndarray
    change: np.ndarray
    """In each row's chance of the favourable decision: -1, 0 or 1 without a lot. For a mere score, its direction."""
    score_moved: np.ndarray
    steady: bool
    """Whether the model gave the unchanged rows the same answers twice."""

    @property
    def gain(self) -> np.ndarray:
        return np.maximum(self.change, 0)

    @property
    def loss(self) -> np.ndarray:
        return np.maximum(-self.change, 0)


def counted_rows(model: Model) -> np.ndarray:
    """The audited rows, less those that weigh nothing."""
    weight = model.sample.weight
    return model.audited if weight is None else model.audited[weight[model.audited] > 0]


def moves(model: Model, attribute: str, reference: str, columns: list[int], helps: bool) -> Iterator[Regrouped]:
    """Each group to the reference, and then the reference to each other group."""
    groups, audited = model.groups(attribute), counted_rows(model)
    first = model.answers if decides(model.classifier) else _answers(model, model.rows)
    weight = np.ones(len(groups)) if model.sample.weight is None else model.sample.weight
    present = set(groups[weight > 0])
    others = [group for group in model.sample.groups[attribute].cat.categories if group in present - {reference}]
    random, size = np.random.default_rng(model.seed), np.abs(first.score).max()
    for group in (*others, reference):
        if not len(positions := audited[groups[audited] == group]):
            continue
        # Asked again unchanged, so that a model's own noise is not put down to the group.
        before = _answers(model, model.rows[positions])
        noise = Outputs(*(np.abs(again - once[positions]).max() for again, once in zip(before, first, strict=True)))
        steady = bool(noise.chance < 1e-9 and noise.score <= ROUNDING * size)
        _, person = np.unique(_people(model.sample, positions), return_inverse=True)
        for target in others if group == reference else [reference]:
            members = np.flatnonzero(groups == target)
            donors = random.choice(members, person.max() + 1, p=weight[members] / weight[members].sum())
            altered = model.rows[positions]
            altered[:, columns] = model.rows[np.ix_(donors[person], columns)]
            after = _answers(model, altered)
            moved = np.abs(after.score - before.score) > ROUNDING * size + 10 * noise.score
            change = (after.chance - before.chance).round(9)
            if not decides(model.classifier):
                change = np.sign(after.score - before.score) * moved
            yield Regrouped(group, target, positions, change * (1 if helps else -1), moved, steady)


def _answers(model: Model, rows: np.ndarray) -> Outputs:
    if decides(model.classifier):
        return model.outputs(rows)
    with model.blamed("score these rows, or altered ones"):
        return Outputs(np.zeros(len(rows)), model.classifier.decision_function(model.encode(rows)))


def _people(sample: Sample, positions: np.ndarray) -> np.ndarray:
    """A number for each row's person."""
    return positions if sample.person is None else people_at(sample.person, positions)


def share(sample: Sample, positions: np.ndarray, hits: np.ndarray, misses: np.ndarray | None = None) -> Rate:
    """A rate that allows for weights and repeated people. A row can count partly for it and partly against."""
    hits = hits.astype(float)
    misses = 1 - hits if misses is None else misses
    parts = np.concatenate([hits, misses])
    if sample.person is None or not parts.any():
        return Rate(float(hits.sum()), round(float(parts.sum()), 9), int(np.count_nonzero(hits + misses)))
    person, weight = np.tile(_people(sample, positions), 2), np.tile(sample.weight[positions], 2)
    cell = np.repeat([CELLS.index((UNKNOWN, state)) for state in (NAMED, OTHER)], len(hits))
    order = np.argsort(person, kind="stable")
    rows = Rows(person, np.ones(len(parts), int), parts, weight * parts, cell).at(order[parts[order] > 0])
    return DesignTally.among(rows, np.arange(len(rows.person))).rate("selection_rate")
