"""Two audits side by side: each figure's change, and whether it is more than noise."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..checks.fairness.decisions import RATES
from ..checks.fairness.strata import ADJUSTED
from ..history.saves import EDITED
from ..metrics import describe
from ..result import Audit, Measurement
from ..stats import changes as change_tests
from ..stats.changes import CHANGED, GONE, IMPROVED, INCOMPARABLE, NEW, NOISE, SAME, WORSENED, Shift
from ..stats.rates import Estimate
from .matching import OTHER_REFERENCE, Matching
from .other_changes import OtherChange, other_changes
from .recorded import BESIDE_A_RATIO, CONTRASTS, COUNTED_RATES, Recorded, key_of, restated, table_of
from .verify import close

FIELDS = (*Measurement._fields, "previous", "change", "change_low", "change_high", "trend", "reason")
ERROR_RATIOS = ("fpr_ratio", "fnr_ratio", "fdr_ratio")
JUDGED = ("impact_ratio", ADJUSTED, "disparate_impact", *ERROR_RATIOS)
"""The ratios that an audit gives its verdicts on, the weightiest first."""

_HEADCOUNTS = (
    *("rows_read", "rows_used", "rows_excluded", "people", "count", "unknown", "articles"),
    *("positives", "negatives", "selected", "tp", "fp", "tn", "fn"),
)


class Change(NamedTuple):
    figure: Measurement
    """As in the later audit; without a value if it is gone."""
    previous: Measurement | None
    """As in the earlier audit, against the later one's reference group."""
    trend: str
    change: Estimate = Estimate()
    reason: str = ""
    """Why it is not comparable."""

    def row(self) -> tuple[Any, ...]:
        """The values of FIELDS."""
        return (*self.figure, self.previous.value if self.previous else None, *self.change, self.trend, self.reason)


@dataclass(frozen=True)
class Comparison:
    earlier: Audit
    later: Audit
    changes: tuple[Change, ...]
    other_changes: tuple[OtherChange, ...]
    """What else changed."""
    same_rows: bool
    tests: int
    """How many changes were tested against noise."""

    def trends(self) -> set[str]:
        return {change.trend for change in self.changes}


def is_main(figure: Measurement) -> bool:
    """A judged ratio of one attribute's whole group."""
    return figure.metric in JUDGED and not (figure.item or figure.variant or " & " in figure.attribute)


def compare(earlier: Audit, later: Audit) -> Comparison:
    matching = Matching(Recorded(earlier), Recorded(later))
    judge = _Judge(matching)
    changes = judge.settle([judge.first_look(figure) for figure in later.measurements])
    changes = _without_trade_offs(changes)
    for key, previous in matching.earlier.figures.items():
        if key not in matching.later.figures:
            # What the earlier audit said of today's reference group has not gone: it has no counterpart.
            displaced = matching.other_reference(previous) and key[3] in matching.later.groups(previous)
            trend, reason = (INCOMPARABLE, OTHER_REFERENCE) if displaced else (GONE, "")
            changes.append(Change(previous.of(previous.metric), previous, trend, reason=reason))
    return Comparison(
        earlier, later, tuple(changes), tuple(other_changes(matching)), matching.same_rows, len(judge.shifts)
    )


def _without_trade_offs(changes: list[Change]) -> list[Change]:
    """A threshold trades one kind of error for the other, so accuracy says if that is better or worse."""
    overall = {change.figure[:6]: change.trend for change in changes if change.figure.metric == "accuracy"}

    def is_traded(change: Change) -> bool:
        figure, trend = change.figure, change.trend
        return figure.metric in RATES and trend in (IMPROVED, WORSENED) and overall.get(figure[:6]) != trend

    return [change._replace(trend=CHANGED) if is_traded(change) else change for change in changes]


class _Judge:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self.earlier, self.later = matching.earlier, matching.later
        self.confidence = matching.new.confidence
        self.rounded = any(EDITED in each.audit.facts for each in (self.earlier, self.later))
        self.shifts: dict[Measurement, Shift] = {}
        self._summaries: set[Measurement] = set()
        self._variances: dict[object, list[dict[str, float]]] = {}

    def first_look(self, figure: Measurement) -> Change:
        """All but the test against noise, which depends on how many others there are."""
        previous, obstacle = self.matching.match(figure)
        if obstacle or not previous:
            return Change(figure, previous, INCOMPARABLE if obstacle else NEW, reason=obstacle)
        if figure.value is None or previous.value is None:
            return Change(figure, previous, SAME)
        same = close(previous.value, figure.value, self.rounded)
        change = 0 if same else figure.value - previous.value
        if self.matching.is_exact(figure):
            trend = change_tests.direction(
                describe(figure.metric).better, Estimate(previous.value), Estimate(figure.value)
            )
            return Change(figure, previous, SAME if same else trend, Estimate(change, change, change))
        if figure.metric in BESIDE_A_RATIO or (same and figure.low is None):
            return Change(figure, previous, SAME if same else NOISE, Estimate(change))
        shift = self._shift(previous, figure, change)
        if shift and not same:
            self.shifts[figure] = shift
        if not (shift or same):
            return Change(figure, previous, INCOMPARABLE, reason="it has no interval to tell change from noise")
        estimate = shift.at(self.confidence)._replace(value=change) if shift else Estimate(change)
        return Change(figure, previous, SAME if same else NOISE, estimate)

    def _shift(self, previous: Measurement, figure: Measurement, change: float) -> Shift | None:
        both = (self.earlier, self.later)
        if figure.metric in _HEADCOUNTS:
            return change_tests.of_variance(change, (previous.value or 0) + (figure.value or 0))
        if figure.metric in COUNTED_RATES and figure.low is not None and figure.dimension != "mitigation":
            old, new = (each.rate(figure) for each in both)
            if old and new:
                return change_tests.of_rates(old, new)
        if figure.metric in CONTRASTS and (reference := self.later.reference(figure)):
            before, after = (each.rates(figure, reference) for each in both)
            if before and after:
                return change_tests.of_contrasts(CONTRASTS[figure.metric].combine, before, after)
        if figure.low is not None and previous.low is not None:
            levels = (self.matching.old.confidence, self.confidence)
            return change_tests.of_intervals(Estimate(*previous[7:10]), Estimate(*figure[7:10]), levels)
        if figure.attribute and not figure.group:
            if table_of(figure) not in self._variances:
                self._variances[table_of(figure)] = [each.variances(figure) for each in both]
            variances = [found.get(figure.metric) for found in self._variances[table_of(figure)]]
            if None not in variances:
                self._summaries.add(figure)
                return change_tests.of_variance(change, sum(filter(None, variances)))
        return None

    def settle(self, changes: list[Change]) -> list[Change]:
        families = [{f: shift for f, shift in self.shifts.items() if is_main(f) == main} for main in (True, False)]
        real = set() if self.matching.only_redrawn else change_tests.beyond_noise(families, self.confidence)
        # The widest gap in a table grows as its groups shrink, so it needs a real change in one of its rates.
        moved = {
            table_of(figure.at(variant=""))
            for figure in real
            if figure.metric in COUNTED_RATES or figure.metric in CONTRASTS
        }
        real -= {figure for figure in self._summaries if table_of(figure.at(variant="")) not in moved}
        real_keys = set(map(key_of, real))

        def settled(change: Change) -> Change:
            figure, previous = change.figure, change.previous
            if change.trend != NOISE or not previous:
                return change
            if figure.metric in BESIDE_A_RATIO:
                return change._replace(trend=CHANGED) if key_of(restated(figure)) in real_keys else change
            if figure not in real:
                return change
            estimates = (Estimate(*each[7:10]) for each in (previous, figure))
            return change._replace(trend=change_tests.direction(describe(figure.metric).better, *estimates))

        return [settled(change) for change in changes]
