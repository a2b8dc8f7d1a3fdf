"""Like with like: the same comparison inside each level of a legitimate factor, and over all levels together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...metrics.counts import ADJUSTED, FEWEST
from ...result import INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Entry, Finding, severity
from ...result.formatting import show, show_interval
from ...text import listed
from .adjusted import Adjusted, OverStrata, listed_strata, outcome_table
from .decisions import rate_of
from .pairs import RateTable
from .pooled import pooled_entries
from .references import Breakdown
from .sentences import by_leaving, cases, percent, weight, weight_of, what, who, whom
from .verdicts import Disparity

if TYPE_CHECKING:
    from .many_pools import Arrayed, PoolSearch


class Strata:
    """An attribute's adjusted ratios and, for a single attribute, its pooled tests and its ratios in each stratum."""

    def __init__(self, whole: RateTable) -> None:
        self.whole, each = whole, whole.each
        self.adjusted: Adjusted | None = None
        self._arrayed: Arrayed | None = None
        self._search: PoolSearch | None = None
        self._listed: list[RateTable] = []
        if each.reference and each.sizes and each.attribute.pools:
            # At a stage, so few of an intersection share a pool that its tests would only cost power.
            if not (each.attribute.is_pair and each.place.variant in each.settings.steps):
                self._of_many_pools()
        elif each.reference and each.attribute.strata:
            self.adjusted = Adjusted(whole, listed_strata(each))
            levels = () if each.attribute.is_pair else each.attribute.strata
            self._listed = [outcome_table(each.in_stratum(level)) for level in levels]
        self.tables = [*self._listed, *filter(None, [self.adjusted, self._search])]

    def _of_many_pools(self) -> None:
        from .many_pools import Arrayed, PoolSearch

        self._arrayed = Arrayed(self.whole.each)
        self.adjusted = adjusted = Adjusted(self.whole, self._arrayed)
        if not self.whole.each.attribute.is_pair:
            self._search = PoolSearch(self.whole, self._arrayed.members)
        # Worked out now, while the arrays are at hand.
        for group in adjusted.ahead:
            for other in (adjusted.each.reference, adjusted.each.best):
                adjusted.gap(group, other)
        self._arrayed.release()

    @property
    def levels(self) -> list[RateTable]:
        """The strata that are recorded. Of many pools, they are known only once false alarms are shared out."""
        return self._search.shown if self._search else self._listed

    def entries(self) -> Iterator[Entry]:
        for table in self.levels:
            each = table.each
            for group, tally in each.groups.items():
                yield rate_of(each.place.at(group=group), each.kind.rate, tally, each.settings.confidence)
        for table in (table for table in (*self.levels, self.adjusted) if table and table.each.reference):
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
        if not self.whole.each.attribute.is_pair:
            yield from self._pooled(self.adjusted.over if self.adjusted else listed_strata(self.whole.each))
        if self._search:
            yield from self._search.entries()
        if self._arrayed:
            self._arrayed.release()

    def _pooled(self, over: OverStrata) -> Iterator[Entry]:
        """Each group against the comparator that shows its gap, or else the reference."""
        each, table = self.whole.each, self.adjusted or self.whole
        for group in each.sizes:
            telling = _real_gap(table, group) or _real_gap(self.whole, group)
            other = telling.figure.against if telling else table.each.reference
            if group != other:
                yield from pooled_entries(each, group, other, over.pooled_tests(group, other))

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
                why = "no level has both groups and someone of the second with that outcome"
                if self._arrayed and not like.gap:
                    why = f"the levels that have both groups hold under {FEWEST} people of one of them"
                message = (
                    f"{who(each, group)}: cannot be compared with {whom(each, other)} within {_factor(each)}, as {why}."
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
        f"there (ratio {show(figure.metric, figure.value)}).{by_leaving(disparity)}"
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
    message += by_leaving(adjusted)
    if (left := pooled.group.people - adjusted.group.people) > 0:
        message += f" It leaves out {left:,} with nobody to compare with."
    return figure.finding(code, verdict, message, weight(each, figure) - 0.05)
