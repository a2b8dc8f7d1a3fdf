"""Two audits side by side: each figure's change, and whether it is more than noise."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..history.saves import EDITED
from ..metrics.metric import Role
from ..registry import describe, dimension
from ..result import CLEAR, FLAGGED, Audit, Measurement
from ..result.measurement import FIELDS
from ..result.steps import is_experiment
from ..result.widest import is_widest, underlying
from ..stats import changes as change_tests
from ..stats.changes import CHANGED, GONE, IMPROVED, INCOMPARABLE, NEW, NOISE, REAL, SAME, WORSENED, Shift
from ..stats.rates import Estimate
from .cautions import diluted
from .matching import OTHER_COMPARATOR, OTHER_REFERENCE, OWN_COMPARATOR, Matching, has_own_comparator
from .other_changes import OtherChange, other_changes
from .own_scores import has_extremes, own_scores
from .recorded import Names, Recorded, combining, restated
from .slight import slight
from .unknowns import lost_people
from .verify import close

CHANGE_FIELDS = (*FIELDS, "previous", "change", "change_low", "change_high", "trend", "reason")


def is_main(figure: Measurement, intersection: bool) -> bool:
    """A judged ratio of one attribute's whole group."""
    metric = describe(figure.metric)
    followed = Role.COMPLEMENT not in metric.role or figure.verdict == FLAGGED
    return bool(metric.judged) and followed and not (figure.item or is_experiment(figure) or intersection)


def is_headline(figure: Measurement, intersection: bool) -> bool:
    """The figures that a reader follows from audit to audit. A checklist's name is its variant."""
    whole = not (figure.attribute or figure.item) and (not figure.variant or figure.dimension == "checklist")
    return is_main(figure, intersection) or (whole and Role.HEADLINE in describe(figure.metric).role)


class Change(NamedTuple):
    figure: Measurement
    """As in the later audit; without a value if it is gone."""
    previous: Measurement | None
    """As in the earlier audit, against the later one's reference group."""
    trend: str
    change: Estimate = Estimate()
    reason: str = ""
    """Why it is not comparable."""
    intersection: bool = False

    @property
    def is_main(self) -> bool:
        return is_main(self.figure, self.intersection)

    @property
    def is_headline(self) -> bool:
        return is_headline(self.figure, self.intersection)

    def row(self) -> tuple[Any, ...]:
        """The values of CHANGE_FIELDS."""
        return (
            *self.figure.row(),
            self.previous.value if self.previous else None,
            *self.change,
            self.trend,
            self.reason,
        )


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
    matching: Matching = field(compare=False, repr=False)

    def __repr__(self) -> str:
        trends = Counter(change.trend for change in self.changes if change.trend)
        told = ", ".join(f"{number:,} {trend}" for trend, number in sorted(trends.items())) or "no figures"
        return f"<Comparison of {self.earlier.id} with {self.later.id}: {told}>"

    def trends(self) -> set[str]:
        return {change.trend for change in self.changes}


def compare(earlier: Audit, later: Audit) -> Comparison:
    names = Names((earlier, later))
    matching = Matching(Recorded(earlier, names), Recorded(later, names))
    judge = _Judge(matching)
    changes = judge.settle([judge.first_look(figure) for figure in later.measurements])
    changes = _without_dilution(_without_slight(_without_trade_offs(changes), names), matching)
    changes = _without_losses(changes, matching)
    retired = own_scores(earlier.measurements) if has_extremes(earlier) else set()
    for key, previous in matching.earlier.figures.items():
        if key not in matching.later.figures and not previous.withheld and previous.key not in retired:
            # What the earlier audit said of today's reference group has not gone: it has no counterpart.
            why = OTHER_COMPARATOR if is_widest(previous) else OTHER_REFERENCE * matching.other_reference(previous)
            why = OWN_COMPARATOR if has_own_comparator(previous) else why
            displaced = why and names.group(previous) in matching.later.groups(previous)
            trend, reason = (INCOMPARABLE, why) if displaced else (GONE, "")
            intersection = earlier.is_pair(previous.attribute)
            changes.append(Change(previous.of(previous.metric), previous, trend, Estimate(), reason, intersection))
    return Comparison(
        earlier, later, tuple(changes), tuple(other_changes(matching)), matching.same_rows, len(judge.shifts), matching
    )


def _without_slight(changes: list[Change], names: Names) -> list[Change]:
    real = [(c.figure, c.previous.value or 0, c.figure.value or 0) for c in changes if c.trend in REAL and c.previous]
    found = slight([move for move in real if move[0].dimension != "checklist"], names)
    return [change._replace(trend=SAME) if change.figure in found else change for change in changes]


def _without_losses(changes: list[Change], matching: Matching) -> list[Change]:
    """Where lost people may be what narrowed a main gap, nothing of that group, or of its attribute, is better."""
    parts, own, shared = matching.names.group, dict[Measurement, str](), dict[tuple[str, str], str]()
    for change in changes:
        figure = change.figure
        is_gap = change.trend == IMPROVED and describe(figure.metric).judged and not is_experiment(figure)
        if is_gap and (reason := hidden_by_loss(matching, figure, matching.later)):
            own[figure] = reason
            if not (figure.item or change.intersection):
                shared |= dict.fromkeys((*parts(figure), *parts(figure.at(group=""))), reason)

    def told(change: Change) -> Change:
        reasons = (own.get(change.figure), *map(shared.get, parts(change.figure))) if change.trend == IMPROVED else ()
        reason = next(filter(None, reasons), "")
        return change._replace(trend=INCOMPARABLE, reason=reason) if reason else change

    return list(map(told, changes)) if own else changes


def _gap_of(figure: Measurement, source: Recorded) -> Measurement:
    """Its place, with its comparator named."""
    place, kind = underlying(figure), describe(figure.metric).reference
    reference = source.reference(place, kind) if kind else None
    return place.at(against=place.against or (reference.group if reference else ""))


def hidden_by_loss(matching: Matching, figure: Measurement, source: Recorded) -> str:
    """Why a figure of either audit, its `source`, may only seem to have got better."""
    loss = lost_people(matching.earlier, matching.later, _gap_of(figure, source))
    return loss.reason if loss and loss.hides_half else ""


def is_diluted(matching: Matching, figure: Measurement, source: Recorded) -> bool:
    """Whether a ratio of either audit, its `source`, has narrowed only because the harm is commoner in both groups."""
    return bool(diluted(matching.earlier, matching.later, _gap_of(figure, source)))


def _without_dilution(changes: list[Change], matching: Matching) -> list[Change]:
    def is_mixed(change: Change) -> bool:
        is_better = change.trend == IMPROVED and describe(change.figure.metric).better == "one"
        return is_better and change.figure.verdict != CLEAR and is_diluted(matching, change.figure, matching.later)

    return [change._replace(trend=CHANGED) if is_mixed(change) else change for change in changes]


def _without_trade_offs(changes: list[Change]) -> list[Change]:
    """A threshold trades one kind of error for the other, so accuracy says if that is better or worse."""
    overall = {change.figure.key: change.trend for change in changes if change.figure.metric == "accuracy"}

    def is_traded(change: Change) -> bool:
        figure, trend = change.figure, change.trend
        is_rate = trend in (IMPROVED, WORSENED) and Role.TALLIED in describe(figure.metric).role
        return is_rate and overall.get(figure.at(metric="accuracy").key) != trend

    return [change._replace(trend=CHANGED) if is_traded(change) else change for change in changes]


def _direction(better: str, earlier: Estimate, later: Estimate) -> str:
    """Of a real change. A gap that closes has got better, even if its estimate lands just past parity."""
    trend = change_tests.direction(better, earlier, later)
    if trend != CHANGED or better not in ("one", "zero"):
        return trend

    def closes(gap: Estimate, to: Estimate) -> bool:
        """The new interval holds parity, and nothing as wide as the old gap."""
        if to.low is None or to.high is None or not to.low <= int(better == "one") <= to.high:
            return False
        ends = (change_tests.direction(better, Estimate(gap.value), Estimate(end)) for end in (to.low, to.high))
        return set(ends) == {IMPROVED}

    return IMPROVED if closes(earlier, later) else WORSENED if closes(later, earlier) else CHANGED


class _Judge:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self.earlier, self.later, self.names = matching.earlier, matching.later, matching.names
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
        if Role.RESTATES in describe(figure.metric).role or (same and figure.low is None):
            return Change(figure, previous, SAME if same else NOISE, Estimate(change))
        shift = self._shift(previous, figure, change)
        if shift and not same:
            self.shifts[figure] = shift
        if not (shift or same):
            return Change(figure, previous, INCOMPARABLE, reason="it has no interval to tell change from noise")
        estimate = shift.at(self.confidence)._replace(value=change) if shift else Estimate(change)
        return Change(figure, previous, SAME if same else NOISE, estimate)

    def _shift(self, previous: Measurement, figure: Measurement, change: float) -> Shift | None:
        both, metric = (self.earlier, self.later), describe(figure.metric)
        if Role.HEADCOUNT in metric.role:
            return change_tests.of_variance(change, (previous.value or 0) + (figure.value or 0))
        if Role.TALLIED in metric.role and dimension(figure.dimension).counted and previous.rate and figure.rate:
            return change_tests.of_rates(previous.rate, figure.rate)
        if metric.contrast and (reference := self.later.reference(figure)):
            before, after = (each.rates(figure, reference) for each in both)
            if before and after:
                return change_tests.of_contrasts(combining(metric.contrast), before, after)
        if figure.low is not None and previous.low is not None:
            levels = (self.matching.old.confidence, self.confidence)
            return change_tests.of_intervals(previous.estimate, figure.estimate, levels)
        if figure.attribute and not figure.group:
            if self.names.table(figure) not in self._variances:
                self._variances[self.names.table(figure)] = [each.variances(figure) for each in both]
            variances = [found.get(figure.metric) for found in self._variances[self.names.table(figure)]]
            if None not in variances:
                self._summaries.add(figure)
                return change_tests.of_variance(change, sum(filter(None, variances)))
        return None

    def settle(self, changes: list[Change]) -> list[Change]:
        families = [
            {f: shift for f, shift in self.shifts.items() if self._is_main(f) == main} for main in (True, False)
        ]
        real = set() if self.matching.only_redrawn else change_tests.beyond_noise(families, self.confidence)
        # The widest gap in a table grows as its groups shrink, so it needs a real change in one of its rates.
        moved = {
            self.names.table(figure.at(variant=""))
            for figure in real
            if Role.TALLIED in describe(figure.metric).role or describe(figure.metric).contrast
        }
        real -= {figure for figure in self._summaries if self.names.table(figure.at(variant="")) not in moved}
        real_keys = set(map(self.names.key, real))

        def settled(change: Change) -> Change:
            figure, previous = change.figure, change.previous
            if change.trend != NOISE or not previous:
                return change
            if Role.RESTATES in describe(figure.metric).role:
                return change._replace(trend=CHANGED) if self.names.key(restated(figure)) in real_keys else change
            if figure not in real:
                return change
            return change._replace(trend=_direction(describe(figure.metric).better, previous.estimate, figure.estimate))

        pairs = {each.name for each in self.later.audit.attributes if each.parts}
        return [settled(change)._replace(intersection=change.figure.attribute in pairs) for change in changes]

    def _is_main(self, figure: Measurement) -> bool:
        return is_main(figure, self.later.audit.is_pair(figure.attribute))
