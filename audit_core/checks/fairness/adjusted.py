"""Mantel and Haenszel's ratios, over the strata that have both groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Protocol

from ...metrics.counts import ADJUSTED, ADJUSTED_ADVERSE
from ...stats import stratified
from ...stats.confusion import Tally
from ...stats.rates import Estimate, Rate, ratio
from ...stats.significance import Gap, gap
from .pairs import RateTable
from .references import Breakdown
from .verdicts import Side


def sides_of(each: Breakdown) -> tuple[Side, Side]:
    band = each.settings.impact_band
    return Side(each.kind.ratio, True, band), Side("adverse_ratio", False, band)


def outcome_table(each: Breakdown, kind: type[RateTable] = RateTable) -> RateTable:
    return kind(each, sides_of(each), {group: each.favourable(tally) for group, tally in each.groups.items()})


class OverStrata(Protocol):
    """Compares groups over all strata. A test is None where two groups share none."""

    def against_all(self, group: str) -> Estimate: ...

    def test(self, group: str, other: str) -> Gap | None: ...

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]: ...

    def pooled_tests(self, group: str, other: str) -> stratified.PooledTests | None: ...


class Listed:
    """Strata that each have their tallies. Without any, everyone is in one."""

    def __init__(self, each: Breakdown) -> None:
        self.each, self.confidence = each, each.settings.confidence
        self.levels = [each.rates(groups) for groups in each.attribute.strata.values() or [each.groups]]
        self._standings: dict[str, Estimate] = {}

    @cached_property
    def _totals(self) -> list[Rate]:
        return [self.each.favourable(Tally.total(groups.values())) for groups in self.each.attribute.strata.values()]

    def _pairs(self, group: str, other: str) -> list[stratified.Pair]:
        return [(rates[group], rates[other]) for rates in self.levels if group in rates and other in rates]

    def _ratio(self, pairs: Sequence[stratified.Pair]) -> Estimate:
        return stratified.mantel_haenszel(pairs, self.confidence)

    def against_all(self, group: str) -> Estimate:
        if group not in self._standings:
            levels = zip(self.levels, self._totals, strict=True)
            self._standings[group] = self._ratio([(rates[group], total) for rates, total in levels if group in rates])
        return self._standings[group]

    def test(self, group: str, other: str) -> Gap | None:
        return stratified.cochran_mantel_haenszel(pairs) if (pairs := self._pairs(group, other)) else None

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        pairs = [pair if good else (pair[0].opposite, pair[1].opposite) for pair in self._pairs(group, other)]
        return *stratified.pooled(pairs), self._ratio(pairs)

    def pooled_tests(self, group: str, other: str) -> stratified.PooledTests | None:
        return stratified.pooled_tests(pairs) if (pairs := self._pairs(group, other)) else None


class ListedWithDesign(Listed):
    """Where rows have weights or people repeat, the strata are not independent samples of their stated sizes.

    So two groups are compared by their rates at one mix of strata. Those take a pass over the people, and are kept.
    """

    def __init__(self, each: Breakdown) -> None:
        super().__init__(each)
        self._kept: dict[tuple[object, str, str], stratified.Pair] = {}

    def _over(
        self, combine: Callable[[Sequence[stratified.Pair]], stratified.Pair], group: str, other: str
    ) -> stratified.Pair:
        if (combine, group, other) not in self._kept:
            ours, theirs = combine(self._pairs(group, other))
            self._kept[combine, group, other], self._kept[combine, other, group] = (ours, theirs), (theirs, ours)
        return self._kept[combine, group, other]

    @staticmethod
    def _standardised(pairs: Sequence[stratified.Pair]) -> stratified.Pair:
        from ...stats.design import standardised

        return standardised(pairs) if pairs else stratified.pooled(pairs)

    def _ratio(self, pairs: Sequence[stratified.Pair]) -> Estimate:
        return ratio(*self._standardised(pairs), self.confidence)

    def test(self, group: str, other: str) -> Gap | None:
        if len(pairs := self._pairs(group, other)) < 2:
            return gap(*pairs[0]) if pairs else None
        return gap(*self._over(self._standardised, group, other))

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        plain, alike = (self._over(combine, group, other) for combine in (stratified.pooled, self._standardised))
        ours, theirs, *mixed = (rate.side(good) for rate in (*plain, *alike))
        return ours, theirs, ratio(mixed[0], mixed[1], self.confidence)

    def pooled_tests(self, group: str, other: str) -> stratified.PooledTests | None:
        from ...stats.pools import Members, matched

        if not (pairs := self._pairs(group, other)):
            return None
        ours, theirs = (Members.of_rates(side) for side in zip(*pairs, strict=True))
        return matched(ours, theirs, homogeneity=True).tests


def listed_strata(each: Breakdown) -> Listed:
    return ListedWithDesign(each) if any(tally.has_design for tally in each.groups.values()) else Listed(each)


@dataclass(frozen=True, kw_only=True)
class _LikeWithLike(Breakdown):
    """The whole attribute, where the best group is the one that fares best beside the others in its strata."""

    over: OverStrata

    @property
    def marker(self) -> str:
        return ADJUSTED

    def lower_bound(self, group: str) -> float:
        return self.over.against_all(group).low or 0


class Adjusted(RateTable):
    pooled = False

    def __init__(self, whole: RateTable, over: OverStrata) -> None:
        self.over = over
        like = _LikeWithLike(*(getattr(whole.each, each.name) for each in fields(Breakdown)), over=over)
        self._contrasts: dict[tuple[str, str, bool], tuple[Rate, Rate, Estimate]] = {}
        band = whole.each.settings.impact_band
        sides = Side(ADJUSTED, True, band), Side(ADJUSTED_ADVERSE, False, band)
        super().__init__(like, sides, {group: whole.rates[group] for group in whole.each.sizes})

    def standing(self, group: str) -> tuple[float, float]:
        return self.over.against_all(group).value or 0, self.rates[group].effective

    def behind(self, group: str, other: str) -> bool:
        value = self.contrast(group, other, True)[2].value
        return value is not None and value < 1 - 1e-12

    def test(self, group: str, other: str) -> Gap | None:
        return self.over.test(group, other)

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        if (key := (group, other, good)) not in self._contrasts:
            self._contrasts[key] = self.over.contrast(*key)
        return self._contrasts[key]
