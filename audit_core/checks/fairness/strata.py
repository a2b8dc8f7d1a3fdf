"""Like with like: the same comparison inside each level of a legitimate factor, and over all levels together."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

from ...metrics.counts import ADJUSTED, ADJUSTED_ADVERSE
from ...result import INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Entry, Finding, severity
from ...result.formatting import show, show_interval
from ...stats import stratified
from ...stats.confusion import Tally
from ...stats.rates import Estimate, Rate
from ...stats.significance import Gap
from ...text import listed
from .decisions import rate_of
from .pairs import RateTable
from .references import Breakdown
from .sentences import cases, percent, weight, weight_of, what, who, whom
from .verdicts import Disparity, Side


def outcome_table(each: Breakdown) -> RateTable:
    band = each.settings.impact_band
    sides = Side(each.kind.ratio, True, band), Side("adverse_ratio", False, band)
    return RateTable(each, sides, {group: each.favourable(tally) for group, tally in each.groups.items()})


@dataclass(frozen=True)
class _LikeWithLike(Breakdown):
    """The whole attribute, where the best group is the one that fares best beside the others in its strata."""

    @property
    def marker(self) -> str:
        return ADJUSTED

    @cached_property
    def levels(self) -> list[dict[str, Rate]]:
        return [self.rates(groups) for groups in self.attribute.strata.values()]

    @cached_property
    def _totals(self) -> list[Rate]:
        return [self.favourable(Tally.total(groups.values())) for groups in self.attribute.strata.values()]

    def against_all(self, group: str) -> Estimate:
        pairs = [
            (rates[group], total) for rates, total in zip(self.levels, self._totals, strict=True) if group in rates
        ]
        return stratified.mantel_haenszel(pairs, self.settings.confidence)

    def lower_bound(self, group: str) -> float:
        return self.against_all(group).low or 0


class _Adjusted(RateTable):
    """Mantel and Haenszel's ratios, over the strata that have both groups."""

    pooled = False

    def __init__(self, whole: RateTable) -> None:
        self.like = _LikeWithLike(*(getattr(whole.each, each.name) for each in fields(Breakdown)))
        self._contrasts: dict[tuple[str, str, bool], tuple[Rate, Rate, Estimate]] = {}
        band = whole.each.settings.impact_band
        sides = Side(ADJUSTED, True, band), Side(ADJUSTED_ADVERSE, False, band)
        super().__init__(self.like, sides, {group: whole.rates[group] for group in whole.each.sizes})

    def _pairs(self, group: str, other: str) -> list[stratified.Pair]:
        return [(rates[group], rates[other]) for rates in self.like.levels if group in rates and other in rates]

    def standing(self, group: str) -> tuple[float, float]:
        return self.like.against_all(group).value or 0, self.rates[group].effective

    def behind(self, group: str, other: str) -> bool:
        value = self.contrast(group, other, True)[2].value
        return value is not None and value < 1 - 1e-12

    def test(self, group: str, other: str) -> Gap | None:
        return stratified.cochran_mantel_haenszel(pairs) if (pairs := self._pairs(group, other)) else None

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        if (key := (group, other, good)) not in self._contrasts:
            pairs = [pair if good else (pair[0].opposite, pair[1].opposite) for pair in self._pairs(group, other)]
            estimate = stratified.mantel_haenszel(pairs, self.each.settings.confidence)
            self._contrasts[key] = (*stratified.pooled(pairs), estimate)
        return self._contrasts[key]


class Strata:
    """An attribute's adjusted ratios and, for a single attribute, its ratios in each stratum."""

    def __init__(self, whole: RateTable) -> None:
        self.whole, each = whole, whole.each
        self.adjusted = _Adjusted(whole) if each.attribute.strata and each.reference else None
        levels = each.attribute.strata if self.adjusted and not each.attribute.is_pair else ()
        self.levels = [outcome_table(each.in_stratum(level)) for level in levels]
        self.tables = [*self.levels, *filter(None, [self.adjusted])]

    def entries(self) -> Iterator[Entry]:
        for table in self.levels:
            each = table.each
            for group, tally in each.groups.items():
                yield rate_of(each.place.at(group=group), each.kind.rate, tally, each.settings.confidence)
        for table in (table for table in self.tables if table.each.reference):
            each = table.each
            yield each.place.at(group=each.reference, item=each.marker).of(
                "reference", 1, n=each.sizes.get(each.reference, 0)
            )
            yield from (figure for group in each.sizes for figure in table.rows(group))
            if table is not self.adjusted:
                yield from (_in_stratum(each, first) for first, *_ in table.worst.values() if first.verdict in SERIOUS)
        if self.adjusted and self.adjusted.each.reference:
            for group in self.adjusted.rates:
                yield from self._over_all(self.adjusted, group)

    def _over_all(self, table: RateTable, group: str) -> Iterator[Entry]:
        each = table.each
        row = table.disparity(group, each.reference, table.sides[0])
        if group != each.reference and row.gap:
            yield row.figure.at(item=ADJUSTED).of("p_value", row.gap.p_value, n=row.figure.n)
        adjusted, pooled = (_real_gap(found, group) for found in (table, self.whole))
        telling = adjusted or pooled
        other, at = (telling.figure.against, int(not telling.side.good)) if telling else (each.reference, 0)
        like, plain = (found.disparity(group, other, found.sides[at]) for found in (table, self.whole))
        if like.figure.value is None and not adjusted:
            if group != other and not each.attribute.is_pair:
                message = (
                    f"{who(each, group)}: cannot be compared with {whom(each, other)} within {_factor(each)}, as no "
                    "level has both groups and someone of the second with that outcome."
                )
                yield like.figure.finding("no_like_with_like", UNDEFINED, message)
        elif telling:
            yield _pooling(each, like, plain, pooled.verdict if pooled else "")


def _real_gap(table: RateTable, group: str) -> Disparity | None:
    return next((each for each in table.worst.get(group, ()) if each.verdict in SERIOUS), None)


def _factor(each: Breakdown) -> str:
    return listed(each.words.column(factor.column) for factor in each.settings.within)


def _in_stratum(each: Breakdown, disparity: Disparity) -> Finding:
    figure = disparity.figure
    message = (
        f"{who(each, figure.group, figure.item)}: {what(each, figure.metric)} in "
        f"{cases(disparity.group)}, against {percent(disparity.other)} for {whom(each, figure.against)} "
        f"there (ratio {show(figure.metric, figure.value)})."
    )
    return figure.finding(
        "stratum_gap", disparity.verdict, message, weight_of(each, disparity, weight(each, figure) / 2)
    )


def _pooling(each: Breakdown, adjusted: Disparity, pooled: Disparity, pooled_verdict: str) -> Finding:
    """What allowing for the factor does to a gap that is real with or without it."""
    figure, within, verdict = adjusted.figure, _factor(each), adjusted.verdict
    real = adjusted.behind and verdict in SERIOUS
    if adjusted.behind != pooled.behind and 1 not in (figure.value, pooled.figure.value):
        code, words, verdict = "pooling_reverses", "Pooling reverses the gap.", verdict if real else WARNING
    elif real and severity(verdict) < severity(pooled_verdict):
        code, words = "pooling_hides", "Pooling hides this gap."
    elif real:
        code, words = "gap_remains", f"The gap remains when {within} is allowed for."
    elif verdict == INCONCLUSIVE:
        code, words = "gap_unsettled", f"There are too few people to tell whether {within} accounts for the gap."
    else:
        code, verdict = "pooling_explains", WARNING
        words = f"The gap narrows once {within} is allowed for; check that this is a legitimate factor."
    opening = f"{who(each, figure.group)}: {what(each, pooled.figure.metric)}"
    other = whom(each, figure.against)
    if figure.value is None:
        message = f"{opening}, which never happens to {other} with the same {within}. {words}"
    else:
        message = (
            f"{opening} {show(ADJUSTED, figure.value)} times as often as {other} with the same "
            f"{within} (interval {show_interval(figure)}), against {show(ADJUSTED, pooled.figure.value)} "
            f"pooled. {words}"
        )
    if (left := pooled.group.people - adjusted.group.people) > 0:
        message += f" It leaves out {left:,} with nobody to compare with."
    return figure.finding(code, verdict, message, weight(each, figure) - 0.05)
