"""Thousands of pools: every one is in the like-with-like figures, and only those that matter are named."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np

from ...counting.pools import Pools
from ...metrics.counts import FEWEST
from ...result import SERIOUS, Entry
from ...stats.pools import Matched, Members, matched, shared_pools
from ...stats.rates import Estimate, Rate, critical
from ...stats.significance import Gap, fisher
from ...stats.stratified import PooledTests, RatioSums, ratio_terms
from ...text import counted, fold
from .adjusted import outcome_table
from .pairs import RateTable
from .references import Breakdown
from .sentences import scope_of

MOST_SIGNIFICANT, LARGEST_SHORTFALLS = 20, 3
"""The pools that are shown of each attribute and decision."""
_NOBODY = Rate.counted(0, 0)


class Arrayed:
    """Compares groups over pools that are arrays. A few people who share a pool are not compared: that shows them."""

    def __init__(self, each: Breakdown) -> None:
        self.each, self.confidence = each, each.settings.confidence
        self._members: dict[str, Members] = {}
        self._matched: dict[tuple[str, str], Matched | None] = {}

    @property
    def members(self) -> dict[str, Members]:
        self._members = self._members or self.each.attribute.pools.members(
            self.each.kind.rate, self.each.settings.helps
        )
        return self._members

    def release(self) -> None:
        """So that only one attribute's arrays are held at a time. What was worked out from them is kept."""
        self._members = {}

    @cached_property
    def _standings(self) -> dict[str, Estimate]:
        hits, size, people = np.zeros((3, len(self.each.attribute.pools.levels)))
        for own in self.members.values():
            hits[own.pool] += own.hits
            size[own.pool] += own.size
            people[own.pool] += own.people

        def standing(group: str) -> Estimate:
            own = self.members[group]
            top, bottom, spread = (float(each.sum()) for each in ratio_terms(*own[1:3], hits[own.pool], size[own.pool]))
            sums = RatioSums(top, bottom, spread * float(size.sum() / people.sum()))
            return sums.estimate(self.confidence, lambda: (_NOBODY, _NOBODY))

        return {group: standing(group) for group in self.each.comparators}

    def against_all(self, group: str) -> Estimate:
        return self._standings[group]

    def _match(self, group: str, other: str) -> Matched | None:
        if (group, other) not in self._matched:
            ours, theirs = self.members.get(group), self.members.get(other)
            found = None
            if ours and theirs and len((shared := shared_pools(ours, theirs))[0]):
                found = matched(ours, theirs, group != other and not self.each.attribute.is_pair, shared)
            found = found if found and min(rate.people for rate in found.rates) >= FEWEST else None
            self._matched[other, group], self._matched[group, other] = found and found.turned, found
        return self._matched[group, other]

    def test(self, group: str, other: str) -> Gap | None:
        return found.excess.test if (found := self._match(group, other)) else None

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        if not (found := self._match(group, other)):
            return _NOBODY, _NOBODY, Estimate()
        return *found.sides(good), found.ratio(good, self.confidence)

    def pooled_tests(self, group: str, other: str) -> PooledTests | None:
        return found.tests if (found := self._match(group, other)) else None


class _InPool(RateTable):
    def test(self, group: str, other: str) -> Gap | None:
        """So far into the tail, the z test alone is much too ready, so a gap must pass Fisher's too."""
        found = super().test(group, other)
        return found and found._replace(p_value=max(found.p_value, fisher(self.rates[group], self.rates[other])))


class PoolSearch(RateTable):
    """Stands for the tests in every pool while false alarms are shared out, and then finds the pools that matter.

    Together they weigh as much as one table, so their number takes no power from the audit's other tests.
    A pool is looked at only if two groups have five people each there, so no pool of a few is ever named.
    """

    def __init__(self, whole: RateTable, members: dict[str, Members]) -> None:
        super().__init__(whole.each, whole.sides, whole.rates)
        self.ahead = {}
        self.pools: Pools = whole.each.attribute.pools
        present = np.bincount(np.concatenate([own.pool for own in members.values()]), minlength=len(self.pools.levels))
        self.present, self.unmatched = int((present > 0).sum()), int((present == 1).sum())
        self.z, self.shortfall = np.full((2, len(present)), -1.0)
        for pool, z, shortfall in _gaps(members, whole.each.attribute.unknown):
            np.maximum.at(self.z, pool, z)
            np.maximum.at(self.shortfall, pool, shortfall)
        groups = present[self.z >= 0]
        self.tests = int((groups * (groups - 1) // 2).sum())
        self.tried = min(self.tried, self.tests)

    @property
    def _level_in_pool(self) -> float:
        return self.level * self.tried / max(1, self.tests)

    def _table(self, pool: int) -> RateTable:
        place = self.each.place.at(item=self.pools.levels[pool])
        table = outcome_table(replace(self.each, place=place, groups=self.pools.tallies(pool)), _InPool)
        table.level = self._level_in_pool
        return table

    @cached_property
    def _significant(self) -> dict[int, RateTable]:
        """The plainest, and one more if there are others."""
        candidates = _highest(self.z, critical(1 - max(self._level_in_pool, 1e-15)) * (1 - 1e-6)) if self.tried else []
        tables = ((pool, self._table(pool)) for pool in candidates)
        found = (each for each in tables if any(first.verdict in SERIOUS for first, *_ in each[1].worst.values()))
        return dict(islice(found, MOST_SIGNIFICANT + 1))

    def _followed(self) -> list[int]:
        """Those that the earlier audit showed, so that a gap can be seen to have closed."""
        own = tuple(map(fold, self.each.place.key[:4]))
        shown = {key[5] for key in self.each.settings.kept.groups if key[:4] == own}
        tested = np.flatnonzero(self.z >= 0).tolist() if shown else []
        return [pool for pool in tested if fold(self.pools.levels[pool]) in shown]

    @cached_property
    def shown(self) -> list[RateTable]:
        significant = list(self._significant)
        largest = _highest(self.shortfall, 1)[:LARGEST_SHORTFALLS]
        chosen = sorted({*significant[:MOST_SIGNIFICANT], *largest, *self._followed()})
        return [self._significant.get(pool) or self._table(pool) for pool in chosen]

    def entries(self) -> Iterator[Entry]:
        each, hidden = self.each, self.present - len(self.shown)
        counts = {"pools": self.present, "pools_unmatched": self.unmatched, "pools_not_shown": hidden}
        yield from (each.place.of(metric, value) for metric, value in counts.items())
        if self._significant or not each.place.variant:
            message = (
                f"{scope_of(each)}, the {each.kind.noun}s fall in {counted(self.present, 'pool')} of "
                f"{each.words.column(each.settings.factor)}, and {self.unmatched:,} of them had nobody to compare "
                f"with. The like-with-like figures draw on all the rest. {self._tested_alone()} Not shown: {hidden:,}."
            )
            yield each.place.at(metric="pools").finding("many_pools", "", message)

    def _tested_alone(self) -> str:
        tested, found = int((self.z >= 0).sum()), len(self._significant)
        if not tested:
            return "None is large enough to be tested alone."
        number = f"over {MOST_SIGNIFICANT}" if found > MOST_SIGNIFICANT else found or "none"
        whole = " in the overall rate" * bool(self.each.settings.stage and not self.each.place.variant)
        return (
            f"Of {tested:,} large enough to be tested alone, {number} {'have' if found > 1 else 'has'} a significant "
            f"gap{whole}, allowing for so many tests."
        )


def _highest(values: Any, least: float) -> list[int]:
    """The positions of those that reach it, highest first. Rounded, so that the last bit breaks no tie."""
    found = np.flatnonzero(values >= least)
    return list(found[np.argsort(-values[found].round(9), kind="stable")].tolist())


def _gaps(members: dict[str, Members], unknown: frozenset[str]) -> Iterator[tuple[Any, Any, Any]]:
    """For every two groups that are large enough in a pool: its size of z, and the shortfall of a known one."""
    cells = []
    for group, own in members.items():
        rows = own.size**2 / own.design.squares if own.design else own.size
        columns = own.pool, own.hits / own.size, rows, own.people, np.full(len(rows), group not in unknown)
        cells.append([column[own.people >= FEWEST] for column in columns])
    joined = [np.concatenate(each) for each in zip(*cells, strict=True)]
    order = np.argsort(joined[0], kind="stable")
    pool, rate, rows, people, known = (column[order] for column in joined)
    for apart in count(1):
        one = np.flatnonzero(pool[:-apart] == pool[apart:])
        if not len(one):
            return
        other = one + apart
        size, gap = rows[one] + rows[other], np.abs(rate[one] - rate[other])
        common = (rate[one] * rows[one] + rate[other] * rows[other]) / size
        variance = np.maximum(common * (1 - common), 1e-300) * size / (rows[one] * rows[other])
        shortfall = gap * people[one] * people[other] / (people[one] + people[other])
        yield pool[one], gap / np.sqrt(variance), shortfall * (known[one] & known[other])
