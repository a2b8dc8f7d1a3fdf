"""Which rows to explain, so that a rare group, or the few rows that one feature decides, are not missed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...stats.rates import Estimate, critical
from ..model import Model

RARE = 0.1
"""A feature that moves under this share of the rows has those rows sampled as a group of their own."""
MOST_PROBES = 400_000
"""Rows times features that are tried in order to find them."""
FEWEST_AT_ONCE = 2000


class Drawn(NamedTuple):
    """A stratified sample."""

    positions: np.ndarray
    stratum: np.ndarray
    weight: np.ndarray
    """How many rows each stands for."""

    def among(self, chosen: np.ndarray) -> "Drawn":
        return Drawn._make(column[chosen] for column in self)

    def mean(self, sizes: np.ndarray, confidence: float) -> Estimate:
        """Sizes that are all 0 say nothing of how large another row's could be, so they get no interval."""
        if sizes.max() < 1e-9:
            return Estimate(0.0)
        total, mean = self.weight.sum(), float(np.average(sizes, weights=self.weight))
        variance = 0.0
        for stratum in np.unique(self.stratum):
            own, part = sizes[self.stratum == stratum], self.weight[self.stratum == stratum].sum() / total
            # The second term is there since the strata's own shares come from a sample.
            variance += part**2 * own.var() / max(1, len(own) - 1) + part * (own.mean() - mean) ** 2 / total
        half = critical(confidence) * float(variance) ** 0.5
        return Estimate(mean, max(0.0, mean - half), mean + half)


def draw(model: Model, most: int) -> Drawn:
    """About `most` held-out rows, and up to twice as many again. A row's stratum is the rarest group that it is in."""
    rows = model.unseen
    stratum, rarest = np.zeros(len(rows), int), np.full(len(rows), len(rows) + 1)
    for number, members in enumerate(_groups(model, rows), 1):
        rarer = members & (members.sum() < rarest)
        stratum[rarer], rarest[rarer] = number, members.sum()
    strata, random = np.unique(stratum), np.random.default_rng([model.seed, 1])
    fewest = max(2, min(max(20, most // 10), 2 * most // len(strata)))
    parts = []
    for each in strata:
        members = rows[stratum == each]
        size = min(len(members), max(fewest, round(most * len(members) / len(rows))))
        parts.append((random.choice(members, size, False), np.full(size, each), np.full(size, len(members) / size)))
    drawn = Drawn._make(map(np.concatenate, zip(*parts, strict=True)))
    return drawn.among(np.argsort(drawn.positions))


def _groups(model: Model, rows: np.ndarray) -> Iterator[np.ndarray]:
    for attribute in model.sample.groups:
        codes = model.sample.groups[attribute].cat.codes.to_numpy()[rows]
        yield from (codes == code for code in np.unique(codes))
    tried = model.rows[rows[: MOST_PROBES // model.rows.shape[1]]]
    score = model.outputs(tried).score
    size, too_many = max(FEWEST_AT_ONCE, len(tried) // 8), RARE * len(tried)
    for feature in range(tried.shape[1]):
        moved, others = np.zeros(len(tried), bool), np.roll(tried[:, feature], 1)
        for start in range(0, len(tried), size):
            some = slice(start, start + size)
            swapped = tried[some].copy()
            swapped[:, feature] = others[some]
            moved[some] = ~np.isclose(model.outputs(swapped).score, score[some], rtol=1e-6, atol=1e-9)
            if moved.sum() >= too_many:  # Most features show it in their first rows.
                break
        if 0 < moved.sum() < too_many:
            yield np.pad(moved, (0, len(rows) - len(tried)))
