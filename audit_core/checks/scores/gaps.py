"""Gaps between groups in their scores. Scores have no agreed band, so a real and notable gap is a warning.

All of an audit's score gaps share one allowance of false alarms, apart from that of the decisions.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...metrics.counts import WIDEST_SCORE_GAP
from ...registry import describe
from ...result import UNDEFINED, WARNING, Entry, Finding, Measurement
from ...result.formatting import show, show_interval
from ...result.words import Words
from ...stats import auc, means
from ...stats.rates import Estimate
from ...stats.significance import holm_level
from ...text import capitalised
from ..fairness.comparators import deciding, pairs_tried


@dataclass(frozen=True)
class Gauge:
    """One way in which two groups' scores can differ. Its functions take their `Moments` or their `Auc`."""

    metric: str
    contrast: Callable[[Any, Any, float], Estimate]
    test: Callable[[Any, Any], float]
    notable: float
    sentence: str
    """Says it of `ours` and `theirs`, the two groups' figures, and of the gap's `size` and `way`."""


_SPREAD = "{size} standard deviations {way} {other} ({ours} against {theirs}; interval {interval})"
_APART = "{ours}, against {theirs} for {other} (interval of the difference {interval})"
MEAN = Gauge("standardised_mean_difference", means.standardised, means.welch, 0.2, f"scores {_SPREAD}")
ERROR = Gauge("error_difference", means.standardised, means.welch, 0.2, f"errors (score minus target) {_SPREAD}")
ABSOLUTE_ERROR = Gauge(
    "absolute_error_ratio",
    means.ratio,
    means.welch,
    1.25,
    "scores miss the target by {ours} on average, against {theirs} for {other} (interval of the ratio {interval})",
)
AUC = Gauge("auc_difference", auc.difference, auc.test, 0.05, f"ranked less well by the score: its AUC is {_APART}")
CALIBRATION = Gauge(
    "calibration_difference",
    means.difference,
    means.welch,
    0.05,
    f"scored less kindly for what really happens: their observed rate less their score is {_APART}",
)


GAUGES = {gauge.metric: gauge for gauge in (MEAN, ERROR, ABSOLUTE_ERROR, AUC, CALIBRATION)}


@dataclass
class ScoreTable:
    place: Measurement
    gauge: Gauge
    groups: Mapping[str, Any]
    better: int
    """1 where a higher figure is better for the person, and -1 where a lower one is."""
    comparators: Sequence[str]
    reference: str
    words: Words

    @property
    def tried(self) -> int:
        return pairs_tried(len(self.groups), sum(group in self.groups for group in self.comparators))

    def _standing(self, group: str) -> tuple[float, float]:
        return self.better * self.groups[group].mean, self.groups[group].n

    @cached_property
    def ahead(self) -> dict[str, dict[str, float]]:
        """For each group, the comparators that fare better and can decide, with their p-values."""
        best = deciding({group: self._standing(group) for group in self.comparators if group in self.groups})
        return {
            group: {
                other: self.gauge.test(ours, self.groups[other])
                for other in best
                if self._standing(group)[0] < self._standing(other)[0]
            }
            for group, ours in self.groups.items()
        }

    def _figure(self, group: str, other: str, confidence: float) -> Measurement:
        estimate = self.gauge.contrast(self.groups[group], self.groups[other], confidence)
        return self.place.at(group=group).of(self.gauge.metric, *estimate, n=self.groups[group].n).at(against=other)

    def entries(self, level: float, confidence: float) -> Iterator[Entry]:
        for group, ahead in self.ahead.items():
            real = [self._figure(group, other, confidence) for other, p_value in ahead.items() if p_value <= level]
            # Where nobody differs within either group there is no unit to measure in, and the gap is total.
            notable = [figure for figure in real if figure.value is None or abs(figure.value) >= self.gauge.notable]
            worst = max(notable, key=lambda f: (f.against == self.reference, abs(f.value or 0)), default=None)
            own = worst is not None and worst.against == self.reference and worst.value is not None
            if group != self.reference and self.reference in self.groups:
                row = self._figure(group, self.reference, confidence)
                yield row.at(against="", verdict=WARNING if own else UNDEFINED if row.value is None else "")
                if row.value is None and not worst:
                    yield self._finding(row, "undefined_ratio", UNDEFINED)
            if worst:
                if not own:
                    yield worst.at(metric=WIDEST_SCORE_GAP, item=worst.metric, verdict=WARNING)
                yield self._finding(worst, "score_gap", WARNING)

    def _finding(self, figure: Measurement, code: str, verdict: str) -> Finding:
        ours, theirs = (show("mean_score", self.groups[name].mean) for name in (figure.group, figure.against))
        who = capitalised(self.words.people(figure.attribute, figure.group))
        other = self.words.other(figure.attribute, figure.against)
        if figure.value is None:
            message = (
                f"{who}: {ours}, and {other} always {theirs}. The {describe(figure.metric).label} is undefined, as "
                "there is no spread to measure by."
            )
            return figure.finding(code, verdict, message, 0.5)
        said = self.gauge.sentence.format(
            ours=ours,
            theirs=theirs,
            other=other,
            size=show(figure.metric, abs(figure.value)),
            way="below" if figure.value < 0 else "above",
            interval=show_interval(figure),
        )
        weight = min(0.5, abs(figure.value) / self.gauge.notable / 10)
        return figure.finding(code, verdict, f"{who}: {said}.", weight)


def judged(tables: Sequence[ScoreTable], confidence: float) -> Iterator[Entry]:
    p_values = [p_value for table in tables for found in table.ahead.values() for p_value in found.values()]
    level = holm_level(p_values, sum(table.tried for table in tables), 1 - confidence)
    for table in tables:
        yield from table.entries(level, confidence)
