"""Whether groups are treated alike, in the labels and in the decisions, judged together as one family of tests."""

from collections.abc import Iterator, Sequence

from ...counting.tally import AttributeTallies
from ...metrics.outcome_kinds import DECISIONS, LABELS
from ...result import CLEAR, FLAGGED, UNDEFINED, WARNING, Entry, Fact, Measurement
from ...settings import Settings
from ...stats.confusion import Tally
from ...stats.rates import Rate, below, difference, ratio
from . import sentences, strata
from .decisions import RATES, decision_figures, rate_of
from .labels import label_figures
from .references import Breakdown, breakdown, named_references
from .verdicts import Disparity, decide

ERROR_RATES = ("fpr", "fnr", "fdr")


def treatment(
    attributes: Sequence[AttributeTallies],
    settings: Settings,
    model: str = "",
    variant: str = "",
    labels: bool = True,
    decisions: bool = True,
) -> Iterator[Entry]:
    """Label bias and group fairness, with intervals, tests, verdicts and findings."""
    everyone = Tally.total(attributes[0].groups.values())
    labelled = bool(everyone.rate("base_rate").people)
    kinds = ([LABELS] if labels and labelled else []) + (
        [DECISIONS] if decisions and bool(everyone.rate("selection_rate").people) else []
    )
    named = named_references(attributes, settings)
    place = Measurement(model=model, variant=variant)
    breakdowns = [breakdown(attribute, kind, settings, place, named) for kind in kinds for attribute in attributes]
    pooled = [list(_comparisons(each, labelled)) for each in breakdowns]
    layered = [list(strata.comparisons(each)) for each in breakdowns]
    tests = decide([comparison for found in pooled + layered for comparison in found], settings.confidence)
    if breakdowns and not model:
        yield Fact("tests", str(tests))
        for kind in kinds:
            overall = (kind.rate, *(RATES if kind is DECISIONS and labelled else ()))
            yield from (rate_of(place.at(dimension=kind.dimension), m, everyone, settings.confidence) for m in overall)
    for each, comparisons, within in zip(breakdowns, pooled, layered, strict=True):
        if each.kind is LABELS:
            yield from label_figures(each.place, each.attribute, settings.confidence)
        else:
            yield from decision_figures(each.place, each.attribute, labelled, settings.confidence)
        yield from _reference(each, labelled)
        for comparison in comparisons:
            yield from _judged(each, comparison, tests)
        yield from sentences.summary(each, comparisons, tests)
        yield from strata.entries(each, within, comparisons)


def _error_rates(each: Breakdown, labelled: bool) -> tuple[str, ...]:
    return ERROR_RATES if each.kind is DECISIONS and labelled else ()


def _comparisons(each: Breakdown, labelled: bool) -> Iterator[Disparity]:
    if not each.reference:
        return
    groups = each.attribute.groups
    reference, among = groups[each.reference], len(each.rates(groups))
    for group, tally in groups.items():
        if group != each.reference and (tally.people or not each.attribute.is_pair):
            place = each.place.at(group=group)
            yield each.compare(place, each.kind.ratio, each.favourable(tally), each.favourable(reference), among)
            for rate in _error_rates(each, labelled):
                yield each.compare(place, f"{rate}_ratio", tally.rate(rate), reference.rate(rate), among)


def _reference(each: Breakdown, labelled: bool) -> Iterator[Entry]:
    """The reference is named, and stands in every table at a ratio of 1."""
    if not each.reference:
        return
    place, tally = each.place.at(group=each.reference), each.attribute.groups[each.reference]
    favourable = each.favourable(tally)
    yield place.of("reference", 1, n=favourable.people)
    rates = {each.kind.ratio: favourable} | {f"{m}_ratio": tally.rate(m) for m in _error_rates(each, labelled)}
    for metric, rate in rates.items():
        yield place.of(metric, 1.0 if rate.hits else None, n=rate.people, verdict="" if rate.hits else UNDEFINED)
    if each.kind is LABELS and favourable.people:
        yield place.of("mean_difference", 0.0, n=favourable.people)


def _judged(each: Breakdown, comparison: Disparity, tests: int) -> Iterator[Entry]:
    figure = comparison.figure.at(verdict=comparison.verdict)
    yield figure
    if comparison.gap:
        tested = figure.at(item=figure.metric)
        size = comparison.group.people + comparison.reference.people
        yield tested.of("z", comparison.gap.z, n=size)
        yield tested.of("p_value", comparison.gap.p_value, n=size)
        if figure.metric == each.kind.ratio:
            yield from _beside_impact(each, comparison, figure)


def _beside_impact(each: Breakdown, comparison: Disparity, figure: Measurement) -> Iterator[Entry]:
    group, reference, confidence = comparison.group, comparison.reference, each.settings.confidence
    if each.kind is LABELS:
        yield figure.of("mean_difference", *difference(group, reference, confidence), n=group.people)
    short = int(below(group, reference, 0.8)) if reference.hits else None
    yield figure.of("below_four_fifths", short, n=group.people)
    if figure.verdict in (FLAGGED, WARNING) and (shortfall := sentences.shortfall(comparison)) > 0:
        _, most, least = (-group.people * (end or 0) for end in difference(group, reference, confidence))
        yield figure.of("shortfall", shortfall, least, most, n=group.people)
    adverse = figure.of("adverse_ratio", *ratio(group.opposite, reference.opposite, confidence), n=group.people)
    limit = 1 / each.settings.impact_band
    if adverse.low is None or adverse.high is None:
        verdict = UNDEFINED
    elif comparison.significant and adverse.low > limit:
        verdict = WARNING
    else:
        verdict = CLEAR if adverse.high <= limit else ""
    adverse = adverse.at(verdict=verdict)
    yield adverse
    if figure.verdict not in (FLAGGED, WARNING):
        yield from sentences.rare_harm(each, comparison, adverse)
    yield from _unknown_cases(each, comparison, figure)


def _unknown_cases(each: Breakdown, comparison: Disparity, figure: Measurement) -> Iterator[Entry]:
    """The ratio if the people of unknown group were all placed so as to lower it most, or to raise it most."""
    attribute = each.attribute
    if attribute.is_pair or not attribute.unknown or {figure.group, each.reference} & attribute.unknown:
        return
    unknown = each.favourable(Tally.total(attribute.groups[group] for group in attribute.unknown))
    if not unknown.people:
        return
    group, reference = comparison.group, comparison.reference

    def lowered(rate: Rate) -> Rate:
        return Rate.pooled([rate, unknown.only(hits=False)])

    def raised(rate: Rate) -> Rate:
        return Rate.pooled([rate, unknown.only(hits=True)])

    worst, best = (
        ratio(top, bottom, each.settings.confidence).value
        for top, bottom in ((lowered(group), raised(reference)), (raised(group), lowered(reference)))
    )
    yield figure.of("worst_case_ratio", worst, n=group.people + unknown.people)
    yield figure.of("best_case_ratio", best, n=group.people + unknown.people)
    if worst is not None and best is not None and worst < comparison.band <= best:
        yield sentences.unknown_matters(each, figure, unknown.people, worst, best)
