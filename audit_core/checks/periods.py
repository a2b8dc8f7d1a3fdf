"""Trends within one dated decision log, from the same single pass, judged as two audits would be."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..errors import Skipped
from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..registry import describe
from ..result import WARNING, Entry, Finding, Measurement
from ..result.formatting import show
from ..result.words import Words
from ..stats import changes as change_tests
from ..stats.confusion import Tally
from ..stats.rates import Estimate, Rate, ratio
from .context import Context
from .fairness.decisions import rate_of
from .fairness.references import Breakdown, breakdown, named_references

DIMENSION = "periods"
OVERALL = "overall"
"""The item of a change from the earlier half of the periods to the later half."""


class Step(NamedTuple):
    """One ratio before and after, each as the group's rate and the reference's."""

    place: Measurement
    spans: tuple[Sequence[str], Sequence[str]]
    earlier: tuple[Rate, Rate]
    later: tuple[Rate, Rate]


def check(context: Context) -> Iterator[Entry]:
    settings, counts = context.settings, context.counts
    everyone = counts.everyone
    if not (everyone.rate("selection_rate").people or everyone.rate("base_rate").people):
        raise Skipped("they need a decision, a threshold or a label")
    if len(counts.attributes[0].periods) < 2:
        raise Skipped("the dates fall in fewer than two periods")
    kind = DECISIONS if everyone.rate("selection_rate").people else LABELS
    errors = ("fpr", "fnr") if everyone.rate("accuracy").people else ()
    named = named_references(counts.attributes, settings)
    steps: list[Step] = []
    for attribute in counts.attributes:
        # One reference for the whole log, or a change of reference would look like a change of treatment.
        if not attribute.is_pair and (each := breakdown(attribute, kind, settings, Measurement(), named)).reference:
            yield from _figures(each, errors)
            steps += _steps(each, errors)
    yield from _judged(steps, kind.ratio, settings.confidence, context.words)


def _rates(each: Breakdown, group: str, periods: Sequence[str], error: str) -> tuple[Rate, Rate]:
    ours, theirs = (
        Tally.total(each.attribute.periods[period].get(name, Tally()) for period in periods)
        for name in (group, each.reference)
    )
    return (ours.rate(error), theirs.rate(error)) if error else (each.favourable(ours), each.favourable(theirs))


def _ratio_name(each: Breakdown, error: str) -> str:
    return f"{error}_ratio" if error else each.kind.ratio


def _figures(each: Breakdown, errors: tuple[str, ...]) -> Iterator[Measurement]:
    place, confidence = each.place.at(dimension=DIMENSION), each.settings.confidence
    yield place.at(group=each.reference).of("reference", 1)
    for period, groups in each.attribute.periods.items():
        for group, tally in groups.items():
            here = place.at(group=group, item=period)
            yield from (rate_of(here, metric, tally, confidence) for metric in (each.kind.rate, *errors))
            for error in ("", *errors) if group != each.reference else ():
                ours, theirs = _rates(each, group, [period], error)
                yield here.of(_ratio_name(each, error), *ratio(ours, theirs, confidence), n=ours.people)


def halves(periods: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """A slow drift is noise from each period to the next, but shows between these."""
    return periods[: len(periods) // 2], periods[-(len(periods) // 2) :]


def _steps(each: Breakdown, errors: tuple[str, ...]) -> Iterator[Step]:
    periods = list(each.attribute.periods)
    spans = {OVERALL: halves(periods)}
    if len(periods) > 2:
        spans |= {later: ([earlier], [later]) for earlier, later in pairwise(periods)}
    for group in each.attribute.groups:
        for error in ("", *errors) if group != each.reference else ():
            for item, span in spans.items():
                earlier, later = (_rates(each, group, side, error) for side in span)
                if all(ours.people and theirs.hits for ours, theirs in (earlier, later)):
                    metric = _ratio_name(each, error)
                    place = each.place.at(dimension=DIMENSION, variant=metric, group=group, item=item)
                    yield Step(place, span, earlier, later)


def _judged(steps: list[Step], main: str, confidence: float, words: Words) -> Iterator[Entry]:
    shifts = {step.place: change_tests.of_contrasts(ratio, step.earlier, step.later) for step in steps}
    families = [
        {place: shift for place, shift in shifts.items() if ((place.variant, place.item) == (main, OVERALL)) == weighty}
        for weighty in (True, False)
    ]
    real = change_tests.beyond_noise(families, confidence)
    for step in steps:
        # The smaller side, so that a report which withholds that period's figure withholds this too.
        size = min(step.earlier[0].people, step.later[0].people)
        change = shifts[step.place].at(confidence)
        yield step.place.of("change", *change, n=size)
        if step.place in real and abs(change.value or 0) >= change_tests.LEAST:
            before, after = (ratio(*rates, confidence) for rates in (step.earlier, step.later))
            trend = change_tests.direction(describe(step.place.variant).better, before, after)
            yield step.place.of(trend, 1, n=size)
            yield _finding(step, trend, before, after, main, words)


def span_name(periods: Sequence[str]) -> str:
    return periods[0] if len(periods) == 1 else f"{periods[0]} to {periods[-1]}"


def _finding(step: Step, trend: str, before: Estimate, after: Estimate, main: str, words: Words) -> Finding:
    place, metric = step.place, step.place.variant
    message = (
        f"The {describe(metric).label} for {words.people(place.attribute, place.group)} {trend}: "
        f"{show(metric, before.value)} in {span_name(step.spans[0])}, then "
        f"{show(metric, after.value)} in {span_name(step.spans[1])}. That is more than noise."
    )
    verdict = WARNING if trend == change_tests.WORSENED else ""
    weight = 0.3 + 0.2 * (metric == main) + 0.1 * (place.item == OVERALL)
    return place.at(metric="change").finding(f"period_{trend}", verdict, message, weight)
