"""One rate of every group against every comparator, and how an audit's false alarms are shared out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...metrics.counts import WIDEST, WIDEST_IN_STRATUM
from ...result import CLEAR, INCONCLUSIVE, SERIOUS, UNDEFINED, Measurement, severity
from ...stats.rates import Estimate, Rate, below, ratio
from ...stats.significance import Gap, gap, holm_level
from .comparators import deciding, pairs_tried
from .references import Breakdown
from .verdicts import Disparity, Side

MAIN_SHARE, OTHER_SHARE = 3, 1
"""Fifths of the false alarms: for the main question, and each for further questions and for intersections."""


class RateTable:
    """Its rates are turned so that higher is better for the person. A finding prefers the first of its sides."""

    pooled = True

    def __init__(self, each: Breakdown, sides: tuple[Side, Side], rates: dict[str, Rate]) -> None:
        self.each, self.sides, self.rates = each, sides, rates
        self.comparators = dict.fromkeys(group for group in each.comparators if rates[group].people)
        self.tried = pairs_tried(sum(1 for rate in rates.values() if rate.people), len(self.comparators))
        if each.place.variant in each.settings.steps and {rate.value for rate in rates.values()} <= {1, None}:
            self.tried = 0  # Everyone passed.
        self.level = 0.0
        """The p-value up to which a gap is significant, once `share_out` has set it."""
        self._gaps: dict[tuple[str, str], Gap | None] = {}
        self._disparities: dict[tuple[str, str, bool], Disparity] = {}

    def standing(self, group: str) -> tuple[float, float]:
        return self.rates[group].value or 0, self.rates[group].effective

    def behind(self, group: str, other: str) -> bool:
        return below(self.rates[group], self.rates[other], 1)

    def test(self, group: str, other: str) -> Gap | None:
        ours, theirs = self.rates[group], self.rates[other]
        return gap(ours, theirs) if ours.people and theirs.people else None

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        rates = self.rates if good else self._opposites
        return rates[group], rates[other], ratio(rates[group], rates[other], self.each.settings.confidence)

    @cached_property
    def _opposites(self) -> dict[str, Rate]:
        return {group: rate.opposite for group, rate in self.rates.items()}

    def gap(self, group: str, other: str) -> Gap | None:
        if (group, other) not in self._gaps:
            self._gaps[group, other] = self.test(group, other)
        return self._gaps[group, other]

    @cached_property
    def ahead(self) -> dict[str, dict[str, float]]:
        """For each group, the comparators that fare better and can decide its verdict, with their p-values."""
        best = deciding({group: self.standing(group) for group in self.comparators})
        return {
            group: {c: found.p_value for c in best if self.behind(group, c) and (found := self.gap(group, c))}
            for group in self.rates
        }

    def disparity(self, group: str, other: str, side: Side) -> Disparity:
        if found := self._disparities.get(key := (group, other, side.good)):
            return found
        ours, theirs, (value, low, high) = self.contrast(*key)
        place = self.each.place
        figure = place.at(
            group=group, metric=side.metric, value=value, low=low, high=high, n=ours.people, against=other
        )
        tested, behind = self.gap(group, other), self.behind(group, other)
        stagewise = None if side.is_error else self.each.stagewise
        shift = stagewise.shift(group, other, place.item, side.good) if stagewise else 1
        found = Disparity(figure, side, ours, theirs, tested, self.level, behind, self.pooled, shift)
        return self._disparities.setdefault(key, found)

    def _worst_on(self, group: str, side: Side, surely_ahead: Sequence[str]) -> Disparity | None:
        """The comparison that says most against this group's lot. The reference's wins a tie."""
        each = self.each
        telling = []
        for other in dict.fromkeys([each.reference, *surely_ahead, each.best if side.is_impact else ""]):
            if other and other != group:
                found = self.disparity(group, other, side)
                if found.verdict == INCONCLUSIVE or (found.verdict in SERIOUS and found.behind):
                    telling.append(found)
        if len(telling) < 2:
            return telling[0] if telling else None
        return min(
            telling, key=lambda d: (severity(d.verdict), d.figure.against != each.reference, -sure_gap(d.figure))
        )

    @cached_property
    def worst(self) -> dict[str, list[Disparity]]:
        """Of each group that is, or may be, worse off: that comparison on each side, the more telling first."""
        found = {}
        for group in self.rates:
            surely_ahead = [other for other, p_value in self.ahead[group].items() if p_value <= self.level]
            if both := [d for side in self.sides if (d := self._worst_on(group, side, surely_ahead))]:
                found[group] = sorted(both, key=lambda d: severity(d.verdict))
        return found

    def _leads(self, group: str, side: Side) -> bool:
        back = self.disparity(self.each.reference, group, side)
        return back.behind and back.verdict in SERIOUS

    def _is_unsettled(self, disparity: Disparity) -> bool:
        is_passed = disparity.verdict in (CLEAR, UNDEFINED)
        return is_passed and disparity.could_warn and not self.each.settings.kept.earlier_verdicts

    @cached_property
    def unsettled(self) -> list[Disparity]:
        """Of the other groups, the adverse ratios to the reference that more people could give a warning."""
        rest = (group for group in self.rates if group not in self.worst)
        found = (self.disparity(group, self.each.reference, side) for group in rest for side in self.sides)
        return list(filter(self._is_unsettled, found))

    def rows(self, group: str) -> Iterator[Measurement]:
        """Both sides against the reference, and what a comparator shows to be worse than they do."""
        reference = self.each.reference
        for side in self.sides:
            disparity = self.disparity(group, reference, side)
            figure, verdict = disparity.figure, disparity.verdict
            if self._is_unsettled(disparity):
                verdict = INCONCLUSIVE
            elif figure.value is None:
                verdict = UNDEFINED
            elif group == reference:
                figure, verdict = figure.of(figure.metric, 1.0, n=figure.n), ""
            elif verdict in SERIOUS and not disparity.behind and group not in self.comparators:
                verdict = ""  # Nobody is tested against this group, so its lead is no finding.
            elif verdict == CLEAR and disparity.significant and self._leads(group, side):
                verdict = ""  # It is the reference that is worse off, as its own row shows.
            yield figure.at(verdict=verdict, against="")
        for disparity in self.worst.get(group, ()):
            figure = disparity.figure
            if figure.against != reference or figure.value is None:
                metric = WIDEST_IN_STRATUM[disparity.side.good] if figure.item else WIDEST
                yield figure.at(metric=metric, item=figure.item or figure.metric, verdict=disparity.verdict)


def sure_gap(figure: Measurement) -> float:
    """How far a ratio is from 1 at the near end of its interval, from 0 to 1."""
    if figure.low is None or figure.high is None:
        return 0.0
    return 1 - min(figure.high, 1 / max(figure.low, 1e-9), 1)


def share_out(main: Sequence[Sequence[RateTable]], others: Sequence[RateTable], confidence: float) -> int:
    """Set each table's level of significance, and return the number of tests.

    Each main family has a share of its own. Holm's correction runs inside a share, and an empty one passes to the rest.
    """
    families: dict[bool, list[RateTable]] = defaultdict(list)
    for table in others:
        if table.tried:
            families[table.each.attribute.is_pair].append(table)
    asked = [family for family in main if any(table.tried for table in family)]
    shares = [(MAIN_SHARE / len(asked), family) for family in asked]
    shares += [(OTHER_SHARE, family) for family in families.values()]
    for share, family in shares:
        p_values = [p_value for table in family for found in table.ahead.values() for p_value in found.values()]
        allowance = (1 - confidence) * share / sum(each for each, _ in shares)
        level = holm_level(p_values, sum(table.tried for table in family), allowance)
        for table in family:
            table.level = level
    return sum(table.tried for family in (*main, others) for table in family)
