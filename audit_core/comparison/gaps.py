"""One gap, between the same two groups, in two audits. Neither audit's reference matters."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ..checks.scores.gaps import GAUGES
from ..metrics import regressions
from ..metrics.counts import LIKE_WITH_LIKE_RATIOS, LINEAR
from ..registry import describe
from ..result import CLEAR, Audit, Measurement, gauges
from ..result.contrasts import kind_of
from ..result.widest import is_reference, is_widest, underlying
from ..settings import Settings
from ..stats import changes as change_tests
from ..stats.changes import CHANGED, IMPROVED, INCOMPARABLE, LEAST, NOISE, SAME, WORSENED, Shift
from ..stats.rates import Estimate, critical, ratio
from .cautions import diluted
from .changes import is_main
from .matching import UNMEASURED, Matching
from .recorded import Names, Rates, Recorded, low_is_bad, rates_then_and_now
from .unknowns import lost_people

LIMITS = ("impact_band", "error_band", "confidence")


class Move(NamedTuple):
    place: Measurement
    trend: str
    before: Estimate = Estimate()
    after: Estimate = Estimate()
    closed: bool = False
    """Its whole interval now lies inside the band."""
    reason: str = ""
    """Why it is not comparable."""
    is_hidden: bool = False
    """That is because people who lost their group or outcome could account for its narrowing."""
    harms: tuple[Rates, Rates] | None = None
    """The two groups' rates of the harm, then and now, where the ratio alone would mislead."""

    @property
    def widened(self) -> bool:
        """Whether it is further from parity than it was."""
        if describe(self.place.metric).better == "zero":
            return abs(self.after.value or 0) > abs(self.before.value or 0)
        before, after = (min(each.value, 1 / each.value) if each.value else 0 for each in (self.before, self.after))
        return after < before


class GapsOverTime:
    def __init__(self, earlier: Audit, later: Audit, flagged_under: Settings | None = None) -> None:
        names = Names((earlier, later))
        self.matching = Matching(Recorded(earlier, names), Recorded(later, names))
        self.settings = later.settings
        both = flagged_under or earlier.settings, later.settings
        # The stricter of each, or a gap could be closed by changing a setting.
        self.confidence = max(each.confidence for each in both)
        self.impact_band = max(each.impact_band for each in both)
        self.error_band = max(each.error_band for each in both)

    @property
    def is_laxer(self) -> bool:
        """Whether the later audit asks less before it calls a gap clear."""
        return any(getattr(self.settings, name) < getattr(self, name) for name in LIMITS)

    @cached_property
    def _risk(self) -> float:
        """What a comparison of the two audits allows each main figure, so that both call the same changes real."""
        later = self.matching.later.audit
        judged = (each for each in later.measurements if each.value is not None and not is_reference(each))
        tests = sum(is_main(each, later.is_pair(each.attribute)) for each in judged)
        return (1 - self.confidence) / 2 / max(1, tests)

    def move(self, place: Measurement) -> Move:
        """`place` names the group that is, or was, worse off, and in `against` its comparator."""
        both = self.matching.earlier, self.matching.later
        if reason := self.matching.unlike(place) or self.matching.unlike(place.at(group=place.against or place.group)):
            return Move(place, INCOMPARABLE, reason=reason)
        before, after = (self._estimate(each, place) for each in both)
        if place.metric == "adverse_ratio" and place.against and None in (before.value, after.value):
            return self._by_other_side(place, after)
        if before.value is None or after.value is None:
            hidden = any((found := each.find(place)) and found.withheld for each in both)
            return Move(place, INCOMPARABLE, before, after, reason="it is withheld" if hidden else UNMEASURED)
        trend, closed = self._trend(place, before, after), self._is_closed(place, after)
        if (trend == IMPROVED or closed) and (loss := lost_people(*both, place)):
            stays_closed = loss.rates and self._is_inside(place, ratio(*loss.rates, self.confidence))
            if loss.hides_half or (closed and not stays_closed):
                return Move(place, INCOMPARABLE, before, after, reason=loss.reason, is_hidden=True)
        if trend == IMPROVED and not closed and (harms := diluted(*both, place)):
            return Move(place, CHANGED, before, after, harms=harms)
        return Move(place, trend, before, after, closed)

    def _by_other_side(self, place: Measurement, after: Estimate) -> Move:
        """An adverse ratio has no value against a rate of 0, but the impact ratio of the same two groups has."""
        move = self.move(place.at(metric=kind_of(place).ratio))
        rates = self.matching.later.rates(place, place.at(group=place.against))
        is_gone = bool(rates and not rates[0].hits) or (after.value is not None and self._is_closed(place, after))
        harms = rates_then_and_now(self.matching.earlier, self.matching.later, place)
        return move._replace(closed=move.closed and is_gone, harms=harms)

    def _estimate(self, audit: Recorded, place: Measurement) -> Estimate:
        other, confidence = place.at(group=place.against), audit.audit.settings.confidence
        if place.against and describe(place.metric).contrast and place.variant != LINEAR:
            rates = audit.rates(place, other)
            return ratio(*rates, confidence) if rates else Estimate()
        for figure in audit.of_group(place):
            if audit.names.key(underlying(figure)) == audit.names.key(place) and self._is_against(audit, figure, other):
                return figure.estimate
        if place.against and place.metric in LIKE_WITH_LIKE_RATIOS:
            return redone.estimate if (redone := audit.against(place, other)) else Estimate()
        ours, theirs = audit.find(place), audit.find(other)
        if ours and theirs and place.metric in regressions.GAUGES:
            return gauges.between(ours, theirs)
        if ours and theirs and place.variant == LINEAR and ours.low != 0 and theirs.low != 0:
            # Ratios to one reference divide, as those of controlled rates do.
            return gauges.between(*(each.at(metric="controlled_impact_ratio") for each in (ours, theirs)))
        # The group may now be the reference, so that the gap stands in the other's row.
        back = audit.find(other) if place.metric in GAUGES and self._is_against(audit, other, place) else None
        if not back or back.value is None or back.low is None or back.high is None:
            return Estimate()
        if describe(place.metric).better == "zero":
            return Estimate(-back.value, -back.high, -back.low)
        return Estimate(1 / back.value, 1 / back.high, 1 / back.low) if back.low > 0 else Estimate()

    def _is_against(self, audit: Recorded, figure: Measurement, other: Measurement) -> bool:
        if not other.group or not (kind := describe(underlying(figure).metric).reference):
            return True
        comparator = figure.at(group=figure.against) if is_widest(figure) else audit.reference(figure, kind)
        return comparator is not None and audit.names.group(comparator) == audit.names.group(other)

    def _shift(self, place: Measurement, before: Estimate, after: Estimate) -> Shift | None:
        earlier, later = self.matching.earlier, self.matching.later
        old, new = (each.rates(place, place.at(group=place.against)) for each in (earlier, later))
        if old and new:
            return change_tests.of_contrasts(ratio, old, new)
        if before.low is None or after.low is None:
            return None
        return change_tests.of_intervals(before, after, (self.matching.old.confidence, self.settings.confidence))

    def _trend(self, place: Measurement, before: Estimate, after: Estimate) -> str:
        old, new = before.value or 0, after.value or 0
        if abs(new - old) < (1e-12 if describe(place.metric).unit == "amount" else LEAST):
            return SAME if self.matching.is_exact(place) or old == new else NOISE
        if not self.matching.is_exact(place):
            shift = self._shift(place, before, after)
            if self.matching.only_redrawn or not shift or not change_tests.is_real(shift, self._risk):
                return NOISE
        metric = describe(place.metric)
        if metric.better in ("higher", "lower"):
            return change_tests.direction(metric.better, before, after)
        # Seen from the group's side, so a gap that closes and overshoots has got better.
        centre = int(metric.better == "one")
        if metric.name in regressions.GAUGES:
            return IMPROVED if gauges.worse(self.settings, place) * (new - old) < 0 else WORSENED
        is_low = max((old - centre, new - centre), key=abs) < 0 if metric.name in GAUGES else self._low_is_bad(place)
        return IMPROVED if (new > old) == is_low else WORSENED

    def _low_is_bad(self, place: Measurement) -> bool:
        return low_is_bad(place.metric, self.settings.helps)

    def _at_strictest(self, place: Measurement, after: Estimate) -> Estimate:
        value, low, high = after
        if self.confidence == self.settings.confidence or value is None or low is None or high is None:
            return after
        if describe(place.metric).contrast and (
            rates := self.matching.later.rates(place, place.at(group=place.against))
        ):
            return ratio(*rates, self.confidence)
        wider = critical(self.confidence) / critical(self.settings.confidence)
        if describe(place.metric).better == "zero" or value <= 0:
            return Estimate(value, value - (value - low) * wider, value + (high - value) * wider)
        return Estimate(value, value * (low / value) ** wider, value * (high / value) ** wider)

    def _is_closed(self, place: Measurement, after: Estimate) -> bool:
        return self._is_inside(place, self._at_strictest(place, after))

    def _is_inside(self, place: Measurement, estimate: Estimate) -> bool:
        metric, (_, low, high) = describe(place.metric), estimate
        if not (place.against and low is not None and high is not None):
            found = self.matching.later.find(place)
            return found is not None and found.verdict == CLEAR and not self.is_laxer
        if place.metric in regressions.GAUGES:
            strictest = replace(self.settings, impact_band=self.impact_band)
            edge = gauges.limit(strictest, place, self.matching.later.find)
            return not any(gauges.is_beyond(strictest, place, end, edge) for end in (low, high))
        if gauge := GAUGES.get(place.metric):
            return high < gauge.notable and (metric.better == "one" or -gauge.notable < low)
        band = self.error_band if metric.is_error_ratio else self.impact_band
        return low >= band if self._low_is_bad(place) else high <= 1 / band
