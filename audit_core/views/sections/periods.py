"""Periods: how each group's ratio moved within one decision log."""

from collections.abc import Iterator

from ...checks.periods import DIMENSION, OVERALL, halves, span_name
from ...metrics.metric import PERIODS
from ...registry import describe
from ...result import Audit, Measurement
from ...result.formatting import WITHHELD, show_figure
from ...stats.changes import INCOMPARABLE, NOISE, REAL
from ..comparison import MOST_LINES, show_change
from ..types import Lines, Note, Row, Scale, Series, Table, View

RATIOS = {"impact_ratio": "", "disparate_impact": "", "fpr_ratio": "FPR ratio", "fnr_ratio": "FNR ratio"}
DETAILED = 2
"""Groups per attribute whose every period is listed: those that really changed, then the lowest."""


def views(audit: Audit) -> Iterator[View]:
    figures = audit.select(DIMENSION)
    if not figures:
        return
    found = [finding for finding in audit.findings if finding.dimension == DIMENSION]
    yield from (Note(finding.message, finding if finding.verdict else None) for finding in found)
    if not found:
        yield Note("No ratio moved between periods by more than noise. In small groups only a large change shows.")
    periods = list(audit.levels(PERIODS))
    for reference in audit.select(DIMENSION, metric="reference"):
        yield from _Attribute(audit, reference, periods).views()


class _Attribute:
    def __init__(self, audit: Audit, reference: Measurement, periods: list[str]) -> None:
        self.reference, self.periods, self.band = reference, periods, audit.settings.impact_band
        own = audit.select(DIMENSION, attribute=reference.attribute)
        self.figures = {(m.variant, m.group, m.item, m.metric): m for m in own}
        self.groups = list(dict.fromkeys(m.group for m in own if m.metric in RATIOS))
        self.metrics = [metric for metric in RATIOS if any(m.metric == metric for m in own)]

    def views(self) -> Iterator[View]:
        if not self.metrics:
            return
        main, name = self.metrics[0], self.reference.attribute
        earlier, later = map(span_name, halves(self.periods))
        yield Table(
            f"{name}, against {self.reference.group}",
            ("group", "change", "trend"),
            tuple(self._summary(group, metric) for metric in self.metrics for group in self.groups),
            note=f"The change sets {later} against {earlier}. Trends allow for the number of comparisons.",
        )
        ranked = sorted(self.groups, key=lambda group: self._interest(group, main))
        # The lowest, and any other that really moved or was surely under the band.
        interest = {group: self._interest(group, main) for group in ranked[1:]}
        drawn = [*ranked[:1], *(group for group, (still, high) in interest.items() if not still or high < self.band)]
        yield Lines(
            f"{describe(main).label.capitalize()} for {name}",
            tuple(Series(group, self._values(group, main)) for group in drawn[:MOST_LINES]),
            main,
            x_labels=tuple(self.periods),
            marks=(self.band, 1),
        )
        yield from (self._by_period(group, main) for group in ranked[:DETAILED])

    def _values(self, group: str, metric: str) -> tuple[float | None, ...]:
        found = (self.figures.get(("", group, period, metric)) for period in self.periods)
        return tuple(figure.value if figure else None for figure in found)

    def _trend(self, group: str, item: str, metric: str) -> str:
        if (metric, group, item, "change") not in self.figures:
            return INCOMPARABLE if item == OVERALL else ""
        return next((trend for trend in REAL if (metric, group, item, trend) in self.figures), NOISE)

    def _interest(self, group: str, metric: str) -> tuple[bool, float]:
        moved = any(self._trend(group, item, metric) in REAL for item in (OVERALL, *self.periods))
        found = (self.figures.get(("", group, period, metric)) for period in self.periods)
        return not moved, min((figure.high for figure in found if figure and figure.high), default=float("inf"))

    def _summary(self, group: str, metric: str) -> Row:
        change = self.figures.get((metric, group, OVERALL, "change"))
        moved = "" if not change else WITHHELD if change.withheld else show_change(metric, change.estimate)
        name = group if metric == self.metrics[0] else f"{group}, {RATIOS[metric]}"
        cells = (name, moved, self._trend(group, OVERALL, metric))
        return Row(cells, (change,) if change else (), spark=self._values(group, metric))

    def _by_period(self, group: str, metric: str) -> Table:
        rows = tuple(
            Row(
                (period, f"{figure.n:,}", show_figure(figure), self._trend(group, period, metric)),
                (figure,),
                bar=figure,
            )
            for period in self.periods
            if (figure := self.figures.get(("", group, period, metric)))
        )
        columns = ("period", "people", describe(metric).label, "since the one before")
        return Table(f"{self.reference.attribute} {group}", columns, rows, Scale(0, 1.5, (self.band, 1)))
