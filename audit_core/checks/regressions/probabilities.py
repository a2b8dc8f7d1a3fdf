"""Balance and raw rates of an attribute that is given as probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ...counting.cases import Cases, Membership
from ...counting.tally import AttributeTallies
from ...metrics.counts import LINEAR, WEIGHTED
from ...metrics.outcome_kinds import DECISIONS, LABELS, OutcomeKind
from ...metrics.regressions import ESTIMATED, PROBABILITIES
from ...result import UNDEFINED, Entry, Fact, Measurement
from ...stats.rates import Estimate, Rate, limits, ratio
from ...stats.significance import Gap, gap, two_sided
from ..context import Context
from ..fairness import sentences
from ..fairness.adjusted import sides_of
from ..fairness.pairs import RateTable
from ..fairness.references import Breakdown, breakdown
from ..fairness.treatment import against_reference
from .groups import Groups, as_tallied

WILDEST = 0.25
"""The standard error beyond which a rate is no figure."""


def _given(cases: Cases) -> list[Membership]:
    return [each for each in cases.attributes if each.is_columns]


def expected_groups(context: Context) -> Iterator[tuple[AttributeTallies, list[Rate], list[Fact]]]:
    """Each attribute's sizes, which are the sums of its probabilities, with its shares and what it was made from."""
    cases = context.cases
    for attribute in _given(cases):
        groups = Groups.of(cases, attribute, np.zeros(len(cases.rows)), True)
        everyone, effective = sum(groups.people), float(groups.effective.sum())
        shares = [Rate(each * effective, effective, everyone) for each in (groups.mass / groups.mass.sum()).tolist()]
        facts = [Fact(PROBABILITIES, ", ".join(attribute.groups), attribute.name)]
        facts += [Fact(ESTIMATED, "from probabilities", attribute.name)] * attribute.is_estimated
        yield as_tallied(attribute, groups.people), shares, facts


@dataclass(frozen=True, kw_only=True)
class _Estimated(Breakdown):
    linear: dict[str, Rate]

    def lower_bound(self, group: str) -> float:
        return limits(self.linear[group], self.settings.confidence)[1]


class LinearRates(RateTable):
    """Each group's favourable rate, from the regression of the outcome on the probabilities."""

    def __init__(self, context: Context, kind: OutcomeKind, place: Measurement, attribute: Membership, outcome: Any):
        self.groups = groups = Groups.of(context.cases, attribute, outcome, True, is_rate=True)
        self.positions = {name: at for at, name in enumerate(attribute.groups)}
        usable = groups.recordable if attribute.is_estimated else groups.told_apart
        rates = {
            name: groups.rate(at) if at in usable and groups.means.groups.error(at) <= WILDEST else Rate(0, 0, 0)
            for name, at in self.positions.items()
        }
        tallied = as_tallied(attribute, [rate.people for rate in rates.values()])
        each = breakdown(
            tallied, kind, context.settings, place.at(variant=LINEAR), context.references, words=context.words
        )
        each = _Estimated(*(getattr(each, field.name) for field in fields(Breakdown)), linear=rates)
        super().__init__(each, sides_of(each), rates)

    def _correlation(self, group: str, other: str) -> float:
        """It is below 0: what the fit gives to one group, it takes from another."""
        means, ours, theirs = self.groups.means.groups, self.positions[group], self.positions[other]
        errors = means.error(ours) * means.error(theirs)
        return float(means.covariance[ours, theirs] / errors) if errors > 1e-18 and ours != theirs else 0.0

    def test(self, group: str, other: str) -> Gap | None:
        ours, theirs = self.rates[group], self.rates[other]
        if not (ours.people and theirs.people):
            return None
        pooled = gap(ours, theirs)
        apart, error = self.groups.means.groups.difference(self.positions[group], self.positions[other])
        # The pooled test is the safer for a few people, and the robust one for rates that are correlated.
        robust = (
            Gap(apart / error, two_sided(apart / error)) if error > 1e-9 and self._correlation(group, other) else pooled
        )
        return max(robust, pooled, key=lambda each: each.p_value)

    def contrast(self, group: str, other: str, good: bool) -> tuple[Rate, Rate, Estimate]:
        ours, theirs, _ = super().contrast(group, other, good)
        return ours, theirs, ratio(ours, theirs, self.each.settings.confidence, self._correlation(group, other))

    def entries(self) -> Iterator[Entry]:
        each, groups, settings = self.each, self.groups, self.each.settings
        sums = groups.matrix.terms[0].sums(groups.matrix.sampling.mass * groups.outcome)
        weighted = {name: float(sums[at] / groups.mass[at]) for name, at in self.positions.items() if groups.people[at]}
        for name, rate in self.rates.items():
            place, size = each.place.at(group=name), groups.people[self.positions[name]]
            if rate.people:
                yield place.of_rate(each.kind.rate, rate.side(settings.helps), settings.confidence)
            else:
                yield place.of(each.kind.rate, n=size, verdict=UNDEFINED)
            if name in weighted:
                place = place.at(variant=WEIGHTED)
                yield place.of(each.kind.rate, weighted[name] if settings.helps else 1 - weighted[name], n=size)
                if weighted.get(each.reference):
                    figure = place.of(each.kind.ratio, weighted[name] / weighted[each.reference], n=size)
                    yield figure.at(against=each.reference)
        if vague := [name for name in weighted if not self.rates[name].people]:
            message = (
                f"{sentences.scope_of(each)}, the probabilities say too little about "
                f"{each.words.groups(each.place.attribute, vague)} to give a rate of {each.kind.noun}s."
            )
            yield each.place.at(metric=each.kind.rate).finding("undefined_rate", UNDEFINED, message, 1)
        if each.reference in each.sizes:
            yield from against_reference(self, ())
            yield from sentences.summary(self)
            yield from sentences.all_clear(self)


def linear_rates(context: Context) -> Iterator[LinearRates]:
    cases = context.cases
    outcomes = [(LABELS, "", cases.label)] * (cases.label is not None)
    outcomes += [(DECISIONS, model, values) for (model, step), values in cases.decisions.items() if not step]
    for attribute in _given(cases):
        for kind, model, values in outcomes:
            if (np.isfinite(values) & attribute.known).any():
                yield LinearRates(context, kind, Measurement(model=model), attribute, values)
