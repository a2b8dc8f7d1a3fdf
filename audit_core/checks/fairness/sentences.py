"""Findings about treatment, in plain words."""

from collections.abc import Iterator, Sequence

from ...metrics.outcome_kinds import LABELS
from ...registry import describe
from ...result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Finding, Measurement
from ...result.formatting import show, show_interval
from ...stats.rates import Rate, below, difference
from ...text import counted, listed, people
from .references import Breakdown
from .verdicts import Disparity

MOST_UNSETTLED = 6
"""Inconclusive groups of one table that get a finding each; more share one."""
FEW = 30
"""Under this many people a rate is given as a count."""
UNEVENLY_MISSING = 0.05
"""By how much two groups' shares of missing outcomes must surely differ to earn a warning."""
MOST_NAMED = 40
"""Flagged or warned groups of one table that get a finding each."""


def who(each: Breakdown, group: str) -> str:
    """The opening of a sentence about a group."""
    place = each.place
    opening = f"Under the {place.model} model, people" if place.model else "People"
    opening = f"In the {place.variant} rows, people" if place.variant else opening
    return f"{opening} with {place.attribute} '{group}'"


def what(each: Breakdown, metric: str) -> str:
    """What happens to people at the rate behind a ratio."""
    named = each.settings.direction
    verb = "have" if each.kind is LABELS else "get"
    return {
        "fpr_ratio": f"wrongly get the {named} decision",
        "fnr_ratio": f"wrongly {'miss' if each.settings.helps else 'escape'} the {named} decision",
        "fdr_ratio": f"who get the {named} decision get it wrongly",
        "adverse_ratio": f"{verb} the unfavourable {each.kind.noun}",
    }.get(metric, f"{verb} the favourable {each.kind.noun}")


def percent(rate: Rate) -> str:
    return show("selection_rate", rate.value) if rate.people >= FEW else f"{rate.cases:.0f} of {rate.people}"


def cases(rate: Rate) -> str:
    return percent(rate) + (" of cases" if rate.people >= FEW else " cases")


def times(each: Breakdown, figure: Measurement, group: Rate, reference: Rate) -> str:
    opening = f"{who(each, figure.group)} {what(each, figure.metric)}"
    if figure.value is None:
        return f"{opening} in {cases(group)}, and those with '{each.reference}' never do."
    return (
        f"{opening} {show(figure.metric, figure.value)} times as often as those with '{each.reference}' "
        f"({percent(group)} against {percent(reference)}; ratio {show_interval(figure)})."
    )


def shortfall(comparison: Disparity) -> float:
    """How many more people would have had the favourable outcome at the reference's rate."""
    group = comparison.group
    return group.people * (comparison.reference.value or 0) - group.cases


def weight(each: Breakdown, figure: Measurement) -> float:
    """Single attributes before pairs, impact before errors, decisions before labels; then the surer, wider gap."""
    sure = 1.0 if figure.low is None or figure.high is None else min(figure.high, 1 / max(figure.low, 1e-9), 1)
    rank = (
        4 * (not each.attribute.is_pair) + 2 * (not describe(figure.metric).is_error_ratio) + (each.kind is not LABELS)
    )
    return (1 + rank + 1 - sure) / 9


def band_of(comparison: Disparity) -> str:
    low = f"{comparison.band:g}"
    return f"outside {low} to {comparison.upper:.3g}" if comparison.two_sided else f"under {low}"


def _about(each: Breakdown, comparison: Disparity, tests: int) -> Finding:
    figure, verdict = comparison.figure, comparison.verdict
    message = times(each, figure, comparison.group, comparison.reference)
    if verdict == FLAGGED and not comparison.two_sided:
        message += f" That is a shortfall of about {people(shortfall(comparison))}."
    elif verdict == WARNING:
        message += f" The gap is real, and the ratio may be {band_of(comparison)}."
    elif verdict == INCONCLUSIVE:
        state = "is {}, but chance could explain it" if comparison.outside else "is not {}, but could be"
        message += f" The ratio {state.format(band_of(comparison))}"
        growth = comparison.growth_to_settle(each.settings.confidence, tests)
        if growth and growth < 1000:
            more = counted(
                max(1.0, float(f"{(growth - 1) * comparison.group.people:.2g}")), "more person", "more people"
            )
            message += f"; about {more} in this group, with the reference growing in step, would settle it"
        else:
            message += "; it is too near the edge for more people to settle it"
        message += "."
    code = "error_gap" if comparison.two_sided else "label_gap" if each.kind is LABELS else "impact_gap"
    return figure.finding(code, verdict, message, weight(each, figure) + comparison.outside * (verdict == INCONCLUSIVE))


def summary(each: Breakdown, comparisons: Sequence[Disparity], tests: int) -> Iterator[Finding]:
    """One finding per gap, and one per table for what is unsettled, undefined or clear."""
    for metric in dict.fromkeys(comparison.figure.metric for comparison in comparisons):
        table = [c for c in comparisons if c.figure.metric == metric and each.attribute.groups[c.figure.group].people]
        by_verdict: dict[str, list[Disparity]] = {}
        for comparison in table:
            by_verdict.setdefault(comparison.verdict, []).append(comparison)
        place = each.place.at(metric=metric)
        for verdict, found in by_verdict.items():
            if verdict == CLEAR:
                continue
            found.sort(key=lambda c: (not c.outside, -weight(each, c.figure)))
            own = {FLAGGED: MOST_NAMED, WARNING: MOST_NAMED}.get(verdict, 0)
            if verdict == INCONCLUSIVE and metric == each.kind.ratio and not each.attribute.is_pair:
                own = MOST_UNSETTLED
            yield from (_about(each, comparison, tests) for comparison in found[:own])
            if found[own:]:
                yield _together(each, place, verdict, found[own:])
        beyond = [finding for comparison in table for finding in _beyond_the_ratio(each, comparison)]
        yield from beyond[:MOST_NAMED]
        if set(by_verdict) == {CLEAR} and not beyond and metric == each.kind.ratio and not each.attribute.is_pair:
            message = (
                f"{_scope(each)}, no group's {describe(metric).label} against '{each.reference}' is "
                f"{band_of(table[0])}, even at the low end of its interval."
            )
            yield place.finding("within_band", CLEAR, message)


def _scope(each: Breakdown) -> str:
    return f"For {each.place.attribute}" + (f" in the {each.place.model} model" if each.place.model else "")


def _together(each: Breakdown, place: Measurement, verdict: str, found: Sequence[Disparity]) -> Finding:
    names = listed((f"'{comparison.figure.group}'" for comparison in found), 4)
    opening = f"{_scope(each)}, the {describe(place.metric).label} of {names}"
    if verdict == UNDEFINED:
        why = (
            f"the rate of the reference '{each.reference}' is 0"
            if found[0].gap
            else "there is nobody to take the rate from"
        )
        return place.finding("undefined_ratio", verdict, f"{opening} is undefined: {why}.")
    if verdict == INCONCLUSIVE:
        outside = sum(comparison.outside for comparison in found)
        which = f"{outside:,} of the {len(found):,} estimates {'is' if outside == 1 else 'are'}"
        if len(found) == 1 or not outside:
            which = "No estimate is" if len(found) > 1 else "The estimate is" if outside else "The estimate is not"
        message = f"{opening} is unsettled: there are too few people to tell. {which} {band_of(found[0])}."
        return place.finding("unsettled", verdict, message, 0.05 * outside / len(found))
    return place.finding(f"more_{verdict}", verdict, f"{opening} has the same verdict; the tables list them all.")


def _beyond_the_ratio(each: Breakdown, comparison: Disparity) -> Iterator[Finding]:
    """Real gaps that the verdict on the ratio cannot show."""
    figure, group, reference = comparison.figure, comparison.group, comparison.reference
    if not comparison.two_sided:
        yield from _uneven_gaps_in_data(each, comparison)
    if not (comparison.significant and below(reference, group, comparison.band)):
        return
    message = times(each, figure, group, reference)
    if not comparison.two_sided and figure.group not in each.attribute.unknown:
        message += f" It is the reference that is worse off: against this group its ratio is {band_of(comparison)}."
        yield figure.finding("reference_worse_off", FLAGGED, message, weight(each, figure))
    elif comparison.two_sided and figure.value is None:
        yield figure.finding("error_gap", FLAGGED, f"{message} The gap is real.", weight(each, figure))


def _uneven_gaps_in_data(each: Breakdown, comparison: Disparity) -> Iterator[Finding]:
    """Outcomes that are missing more in one group can make, or hide, a gap among the rest."""
    figure = comparison.figure
    ours, theirs = (each.attribute.groups[name].people for name in (figure.group, each.reference))
    lacking = (
        Rate.counted(ours - comparison.group.people, ours),
        Rate.counted(theirs - comparison.reference.people, theirs),
    )
    if each.attribute.is_pair or not (lacking[0].hits or lacking[1].hits):
        return
    _, low, high = difference(*lacking, each.settings.confidence)
    if low is not None and high is not None and max(low, -high) > UNEVENLY_MISSING:
        message = (
            f"{who(each, figure.group)} have no {each.kind.noun} in {cases(lacking[0])}, against "
            f"{percent(lacking[1])} for '{each.reference}'. The {describe(figure.metric).label} covers only the rest, "
            "and could be far from the truth."
        )
        yield figure.finding("uneven_missing", WARNING, message, weight(each, figure))


def rare_harm(each: Breakdown, comparison: Disparity, adverse: Measurement) -> Iterator[Finding]:
    group, reference = comparison.group.opposite, comparison.reference.opposite
    if adverse.verdict == WARNING or (adverse.value is None and comparison.significant):
        message = f"{times(each, adverse, group, reference)} The {describe(each.kind.ratio).label} hides this."
        yield adverse.finding("rare_harm", WARNING, message, weight(each, adverse))


def unknown_matters(each: Breakdown, figure: Measurement, unknown: int, worst: float, best: float) -> Finding:
    message = (
        f"{_scope(each)}, the {people(unknown)} of unknown group could put the {describe(figure.metric).label} of "
        f"'{figure.group}' anywhere from {show(figure.metric, worst)} to {show(figure.metric, best)}, "
        f"on either side of {each.settings.impact_band:g}."
    )
    return figure.finding("unknown_could_decide", INCONCLUSIVE, message, 0.1)
