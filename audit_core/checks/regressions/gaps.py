"""One regression's gaps between groups: their figures, their tests and their verdicts."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...metrics.counts import MIN_REFERENCE
from ...metrics.regressions import GAUGES, PAY, WALKS
from ...registry import describe
from ...result import CLEAR, FLAGGED, INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Measurement, gauges, severity
from ...settings import Settings
from ...stats.rates import Estimate, critical
from ...stats.regression import Estimates, Fit
from ...stats.significance import holm_level, student
from ..fairness.comparators import pairs_tried
from .groups import Groups

TOO_UNCERTAIN = "the data say too little about them"
NO_OVERLAP = "they hardly overlap in the controls, so there are no like people to compare"


@dataclass
class GapTable:
    settings: Settings
    place: Measurement
    groups: Groups
    reference: str
    estimates: Mapping[str, Estimates]
    """By metric, on its working scale. The first is the one that is tested."""
    wildest: float
    """The standard error of the first, beyond which a gap is no figure."""
    spread: Measurement | None = None
    """An amount's standard deviation."""
    judged: bool = True
    lacking: Mapping[int, str] = field(default_factory=dict)
    """Why some groups have no figure."""
    unsteady: Collection[int] = ()
    """Those with too few events for a test."""
    overlap: Callable[[int, int], bool] = lambda group, other: True
    scatter: Callable[[], float] = lambda: 0.0
    """Of an amount, everyone's standard deviation around the fit, on the working scale."""
    inflation: Callable[[int, int], float] = lambda group, other: 1.0
    """How many times the controls widen a gap's variance, by leaving fewer people who can be compared."""
    level: float = 0.0
    """The p-value up to which a gap is significant, once `share_out` has set it."""
    _obstacles: dict[frozenset[int], str] = field(default_factory=dict)

    @property
    def lead(self) -> str:
        return next(iter(self.estimates))

    @property
    def names(self) -> Sequence[str]:
        return self.groups.attribute.groups

    @cached_property
    def usable(self) -> list[int]:
        return [group for group in self.groups.recordable if group not in self.lacking]

    @cached_property
    def comparators(self) -> list[int]:
        return self.groups.comparators(self.usable)

    @property
    def tried(self) -> int:
        return pairs_tried(len(self.usable), len(self.comparators)) * self.judged

    def obstacle(self, group: int, other: int) -> str:
        """Why two groups' gap has no figure."""
        if (pair := frozenset((group, other))) not in self._obstacles:
            reason = self.lacking.get(group) or self.lacking.get(other) or ""
            if not reason and not self.overlap(group, other):
                reason = NO_OVERLAP
            elif not reason and not self.estimates[self.lead].difference(group, other)[1] <= self.wildest:
                reason = TOO_UNCERTAIN
            self._obstacles[pair] = reason
        return self._obstacles[pair]

    @cached_property
    def _scatter(self) -> float:
        return self.scatter()

    def _sizes(self, group: int, other: int) -> Any:
        return self.groups.effective[[group, other]] / self.inflation(group, other)

    def _least_error(self, group: int, other: int) -> float:
        """A few people may all be on one step of a scale, so a verdict takes them to vary as much as everyone does."""
        sizes = self._sizes(group, other)
        return self._scatter * math.sqrt((1 / sizes).sum()) if sizes.min() < MIN_REFERENCE else 0.0

    def figure(self, group: int, other: int, metric: str = "", least_error: float = 0.0) -> Measurement:
        metric = metric or self.lead
        apart, error = self.estimates[metric].difference(group, other)
        found = gauges.estimate(metric, apart, critical(self.settings.confidence) * max(error, least_error))
        estimate = found if math.isfinite(apart + error) else Estimate()
        place = self.place.at(group=self.names[group])
        return place.of(metric, *estimate, n=self.groups.people[group]).at(against=self.names[other])

    def p_value(self, group: int, other: int) -> float:
        """By Student's t on the smaller group's size, since robust errors are too sure of a few people."""
        apart, error = self.estimates[self.lead].difference(group, other)
        freedom = min(self._sizes(group, other)) - 1
        if group in self.unsteady or other in self.unsteady or freedom < 1 or not abs(apart) > 1e-9 * self.wildest:
            return 1.0
        return student(apart / max(error, self._least_error(group, other), 1e-12 * self.wildest), float(freedom))

    @cached_property
    def ahead(self) -> dict[int, dict[int, float]]:
        """For each group, the comparators that fare better, with their p-values."""
        return {
            group: {
                other: p_value
                for other in self.comparators
                if other != group and gauges.is_behind(self.settings, self.figure(group, other))
                if (p_value := self.p_value(group, other)) < 0.5 and not self.obstacle(group, other)
            }
            for group in self.usable
            if self.judged
        }

    def verdict(self, group: int, other: int, metric: str = "") -> str:
        """That of the first metric takes account of the others that are judged."""
        metrics = (
            [metric] if metric not in ("", self.lead) else [each for each in self.estimates if describe(each).judged]
        )
        least_error = self._least_error(group, other)
        figures = [self.figure(group, other, each, least_error) for each in metrics if describe(each).judged]
        if not (self.judged and figures) or self.ahead[other].get(group, 1) <= self.level:
            return ""  # If it is the other group that is worse off, its own row says so.

        def beyond(figure: Measurement, value: float | None) -> bool:
            edge = gauges.limit(self.settings, figure, lambda _: self.spread)
            return value is None or gauges.is_beyond(self.settings, figure, value, edge)

        if self.ahead[group].get(other, 1) <= self.level:
            return (
                FLAGGED if any(GAUGES[each.metric].worse and beyond(each, each.value) for each in figures) else WARNING
            )
        is_sure = group not in self.unsteady and other not in self.unsteady
        # A pay gap is one whichever way it runs, and between two groups the other has no row to say so.
        ways = ((group, other), (other, group)) if self.place.dimension == PAY else ((group, other),)
        figures += (self.figure(*way, "", least_error) for way in ways[1:])
        if (walk := WALKS.get(metric or self.lead)) and walk.corrected in self.estimates:
            figures += (self.figure(*way, walk.corrected, least_error).at(metric=self.lead) for way in ways)
        if is_sure and not any(beyond(each, gauges.bad_end(self.settings, each)) for each in figures):
            return CLEAR
        return INCONCLUSIVE

    @property
    def position(self) -> int | None:
        """Of the reference, if it has enough people here."""
        return next((group for group in self.groups.recordable if self.names[group] == self.reference), None)

    @cached_property
    def compared(self) -> list[int]:
        """The groups whose gap to the reference has a figure."""
        if (reference := self.position) is None:
            return []
        return [group for group in self.usable if group != reference and not self.obstacle(group, reference)]

    def figures(self) -> Iterator[Measurement]:
        """Each group against the reference, and against a comparator that shows it to be worse off than that does."""
        reference = self.position
        for group in self.groups.recordable:
            own = self.place.at(group=self.names[group], n=self.groups.people[group])
            verdict = ""
            if group == reference:
                yield from (own.of(each, GAUGES[each].shown(0), n=own.n) for each in self.estimates)
            elif reference is None or self.obstacle(group, reference):
                yield own.of(self.lead, n=own.n, verdict=UNDEFINED * self.judged).at(against=self.reference)
            else:
                rows = [self.figure(group, reference, each) for each in self.estimates]
                yield from (row.at(verdict=self.verdict(group, reference, row.metric)) for row in rows)
                verdict = self.verdict(group, reference)
                if self.judged and not own.item:
                    yield own.at(item=self.lead).of("p_value", self.p_value(group, reference), n=own.n)
            yield from self._widest(group, verdict)

    def _widest(self, group: int, verdict: str) -> Iterator[Measurement]:
        others = sorted(self.ahead.get(group, {}).items(), key=lambda each: each[1])
        found = (self.figure(group, other).at(verdict=self.verdict(group, other)) for other, _ in others)
        worst = min(found, key=lambda figure: severity(figure.verdict), default=None)
        if worst and worst.verdict in SERIOUS and severity(worst.verdict) < severity(verdict):
            yield gauges.as_widest(worst)


def share_out(families: Sequence[Sequence[GapTable]], confidence: float) -> None:
    """Each family of tests gets an equal share of the false alarms, and Holm's correction runs inside it."""
    tested = [family for family in families if any(table.tried for table in family)]
    for family in tested:
        p_values = [p_value for table in family for found in table.ahead.values() for p_value in found.values()]
        level = holm_level(p_values, sum(table.tried for table in family), (1 - confidence) / len(tested))
        for table in family:
            table.level = level


def scatter(fit: Fit, outcome: Any, relative: bool = False) -> float:
    """The standard deviation of a least-squares fit's residuals or, if `relative`, of their shares of its values."""
    fitted, sampling = fit.matrix.times(fit.coefficients), fit.matrix.sampling
    residuals = (outcome - fitted) / (np.maximum(fitted, outcome.min()) if relative else 1)
    rows = sampling.copies.sum()
    return math.sqrt(np.average(residuals**2, weights=sampling.mass) * rows / max(rows - len(fit.columns.kept), 1))


def levels(table: GapTable, metric: str, means: Estimates) -> Iterator[Measurement]:
    """Each group's own mean, unless the probabilities say too little about it."""
    tested = table.estimates[table.lead]
    for group in table.usable:
        if tested.error(group) <= table.wildest:
            value, reach = float(means.values[group]), critical(table.settings.confidence) * means.error(group)
            place = table.place.at(group=table.names[group])
            yield place.of(metric, value, value - reach, value + reach, table.groups.people[group])
