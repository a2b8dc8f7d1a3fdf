"""Finds the most striking combination of up to three conditions. It proposes; other rows decide.

With conditions as columns of 0 and 1, one matrix product counts the people in every pair of them.
"""

from collections.abc import Callable, Sequence
from math import log
from typing import Any, NamedTuple

import numpy as np

from ...result.words import Words
from .conditions import SMALLEST, SliceCondition

BEAM = 150
"""Pairs of ordinary conditions that are tried with a third."""
EXCESS = 0.1
EXCESS_RATIO = 1.25
"""Harm is beyond what was expected at ten points more, or a quarter more."""

Wide = Callable[[Any, Any], Any]
"""Whether a rate of harm is far enough above another to matter; takes arrays."""


class Candidate(NamedTuple):
    conditions: tuple[SliceCondition, ...]
    group: SliceCondition | None
    """The protected group that is compared with others who meet the conditions."""
    merit: float
    """The squared z statistic, less a price for each condition that keeps chance trimmings out."""

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row of the sample, whether it is in the slice, and whether it is in the comparison."""
        inside = np.logical_and.reduce([each.holds for each in self.named])
        setting = np.logical_and.reduce([each.holds for each in self.conditions]) if self.group else True
        return inside, setting & ~inside

    @property
    def named(self) -> tuple[SliceCondition, ...]:
        return (self.group, *self.conditions) if self.group else self.conditions

    @property
    def words(self) -> str:
        return " and ".join(each.words for each in self.named)

    def said(self, words: Words) -> str:
        return " and ".join(each.said(words) for each in self.named)


def beyond(harmed: Any, expected: Any, size: Any) -> Any:
    return (harmed - expected > EXCESS * size) | (harmed > EXCESS_RATIO * expected)


class Search:
    def __init__(
        self, plain: Sequence[SliceCondition], groups: Sequence[SliceCondition], tick: Callable[[], None]
    ) -> None:
        self.plain, self.groups, self.tick = plain, groups, tick
        self.conditions = [*plain, *groups]
        # The first column always holds, so pairs include single conditions and none.
        self.holds = np.ascontiguousarray(
            np.array([np.ones_like(self.conditions[0].holds), *(each.holds for each in self.conditions)]).T
        )
        self.price = 1.5 * log(1 + len(self.conditions))
        real = np.arange(self.holds.shape[1]) > 0
        self.pair_prices = self.price * (real[:, None].astype(float) + real - np.diag(real))

    def _chosen(self, *columns: int) -> tuple[SliceCondition, ...]:
        return tuple(self.conditions[column - 1] for column in sorted(set(columns) - {0}))

    def _counts(self, rows: np.ndarray, harm: np.ndarray) -> np.ndarray:
        """The people and the harmed in each pair of conditions. Whole numbers, so float32 is exact."""
        self.tick()
        parts = (self.holds[rows[harm[rows] == state]].astype(np.float32) for state in (0, 1))
        spared, harmed = (part.T @ part for part in parts)
        return np.array([spared + harmed, harmed], float)

    def along_groups(self, rows: np.ndarray, harm: np.ndarray, wide: Wide) -> Candidate | None:
        """Every protected group under every pair of other conditions, against the others who meet them."""
        everyone, leads = self._counts(rows, harm), []
        for group in self.groups:
            theirs = self._counts(rows[group.holds[rows]], harm)
            merit = _squared_z(theirs, everyone, wide) - self.pair_prices
            first, second = np.unravel_index(merit.argmax(), merit.shape)
            leads.append(Candidate(self._chosen(int(first), int(second)), group, float(merit[first, second])))
        return max((lead for lead in leads if lead.merit > 0), key=lambda lead: lead.merit, default=None)

    def along_features(self, rows: np.ndarray, harm: np.ndarray, expected: np.ndarray, wide: Wide) -> Candidate | None:
        """Ordinary conditions under which harm is commoner than elsewhere, and commoner than expected."""
        width = 1 + len(self.plain)
        holds = self.holds[rows, :width].astype(np.float32)
        everyone = np.array([len(rows), harm[rows].sum()], float)[:, None, None]
        # In 255ths, which float32 adds exactly for up to 65,000 rows, so that no machine picks another slice.
        hoped = np.round(255 * expected[rows]).astype(np.float32)[:, None]

        def merits(firsts: np.ndarray, prices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """For every size of gap, and for the gaps that matter."""
            self.tick()
            size, harmed = (firsts[some].T @ holds[some] for some in (slice(None), harm[rows] == 1))
            size, due = size.astype(float), ((firsts * hoped).T @ holds).astype(float) / 255
            squared = np.maximum(harmed - due, 0) ** 2 / (due * (1 - due / np.maximum(size, 1)) + 1) - prices
            matters = (_squared_z(np.array([size, harmed]), everyone, wide) > 0) & beyond(harmed, due, size)
            return np.where(size >= SMALLEST, squared, -np.inf), np.where(matters, squared, -np.inf)

        prices = self.pair_prices[:width, :width]
        promising, pairs = merits(holds, prices)
        first, second = np.triu_indices(width)
        beam = np.argsort(-promising[first, second], kind="stable")[:BEAM]
        first, second = first[beam], second[beam]
        _, triples = merits(holds[:, first] * holds[:, second], prices[first, second][:, None] + prices[0])
        if triples.max() > pairs.max():
            pair, third = np.unravel_index(triples.argmax(), triples.shape)
            columns: Any = (first[pair], second[pair], third)
        else:
            columns = np.unravel_index(pairs.argmax(), pairs.shape)
        merit = float(max(triples.max(), pairs.max()))
        return Candidate(self._chosen(*map(int, columns)), None, merit) if merit > 0 else None


def _squared_z(inside: np.ndarray, everyone: np.ndarray, wide: Wide) -> np.ndarray:
    """From counts of people and of the harmed; 0 where a side is too small or the gap does not matter."""
    (size, harmed), (others, others_harmed), (total, all_harmed) = inside, everyone - inside, everyone
    with np.errstate(divide="ignore", invalid="ignore"):
        rate, their_rate = harmed / size, others_harmed / others
        squared = (rate - their_rate) ** 2 * size * others * total / (all_harmed * (total - all_harmed))
        return np.where((size >= SMALLEST) & (others >= SMALLEST) & wide(rate, their_rate), squared, 0)
