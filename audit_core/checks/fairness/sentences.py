"""Findings about treatment, in plain words."""

from collections.abc import Iterator, Sequence

from ...metrics.counts import TRAINING, UNEVEN_MISSING
from ...metrics.outcome_kinds import LABELS
from ...registry import describe
from ...result import CLEAR, INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Finding, Measurement
from ...result.formatting import left_between_stages, show, show_interval
from ...stats.rates import Rate, difference
from ...text import capitalised, counted, people
from .pairs import RateTable, sure_gap
from .references import Breakdown
from .verdicts import Disparity, Side

MOST_UNSETTLED = 6
"""Inconclusive groups of one table that get a finding each; more share one."""
FEW = 30
"""Under this many people a rate is given as a count."""
UNEVENLY_MISSING = 0.05
"""By how much two groups' shares of missing outcomes must surely differ to earn a warning."""
MOST_NAMED = 40
"""Flagged or warned groups of one table that get a finding each."""


def who(each: Breakdown, group: str, level: str = "") -> str:
    """The opening of a sentence about a group, perhaps in one stratum."""
    place, words = each.place, each.words
    parts = [words.people(place.attribute, group)]
    factor = each.settings.factor
    parts += [f"at {stage}"] if (stage := words.stage(place.variant)) else []
    parts += [f"where {words.column(factor)} is {words.group(factor, level)}"] if level else []
    parts += [f"under {words.decider(place.model)}"] if place.model else []
    parts += [f"in the {place.variant} rows"] if place.variant == TRAINING else []
    return capitalised(", ".join(parts))


def whom(each: Breakdown, group: str) -> str:
    """The group that another is set against."""
    return each.words.other(each.place.attribute, group)


def what(each: Breakdown, metric: str) -> str:
    """What happens to people at the rate behind a ratio."""
    if describe(metric).is_error_ratio:
        return each.words.error(metric)
    named = (metric != "adverse_ratio") == each.settings.helps
    return each.words.labelled(named) if each.kind is LABELS else each.words.decided(named)


def percent(rate: Rate) -> str:
    return show("selection_rate", rate.value) if rate.people >= FEW else f"{rate.cases:.0f} of {rate.people}"


def cases(rate: Rate) -> str:
    return percent(rate) + (" of cases" if rate.people >= FEW else " cases")


def times(each: Breakdown, disparity: Disparity) -> str:
    figure = disparity.figure
    opening, other = f"{who(each, figure.group)}: {what(each, figure.metric)}", whom(each, figure.against)
    if figure.value is None:
        return f"{opening} in {cases(disparity.group)}, which never happens to {other}."
    return (
        f"{opening} {show(figure.metric, figure.value)} times as often as {other} "
        f"({percent(disparity.group)} against {percent(disparity.other)}; interval {show_interval(figure)})."
    )


def shortfall(disparity: Disparity) -> float:
    """How many more people would have had the favourable outcome at the other group's rate."""
    return disparity.group.people * (disparity.other.value or 0) - disparity.group.cases


def weight(each: Breakdown, figure: Measurement) -> float:
    """Single attributes before pairs, impact before errors, decisions before labels; then the surer, wider gap."""
    rank = (
        4 * (not each.attribute.is_pair) + 2 * (not describe(figure.metric).is_error_ratio) + (each.kind is not LABELS)
    )
    return (1 + rank + sure_gap(figure)) / 9


def weight_of(each: Breakdown, disparity: Disparity, otherwise: float) -> float:
    """Stages come before all else, the plainest gap first: that is where a group is held back."""
    if not (each.words.stage(each.place.variant) and disparity.verdict in SERIOUS) or each.attribute.is_pair:
        return otherwise
    evidence = abs(disparity.gap.z or 0) if disparity.gap else 0
    return 1 + evidence / (evidence + 10)


def band_of(side: Side) -> str:
    if side.is_adverse:
        return f"{side.upper:.3g} or more"
    return f"outside {side.band:g} to {side.upper:.3g}" if side.is_error else f"under {side.band:g}"


def by_leaving(disparity: Disparity) -> str:
    return "" if disparity.stagewise is None else f" {left_between_stages(disparity.stagewise)}"


def _about(each: Breakdown, disparity: Disparity) -> Finding:
    figure, side, verdict = disparity.figure, disparity.side, disparity.verdict
    message = times(each, disparity)
    if verdict == INCONCLUSIVE:
        state = "is {}, but chance could explain it" if disparity.outside else "is not {}, but could be"
        message += f" The ratio {state.format(band_of(side))}; {_to_settle(disparity)}."
    elif disparity.stagewise is not None:
        message += by_leaving(disparity)
    elif verdict == WARNING and disparity.outside:
        message += " The gap is real, but under one person in a thousand."
    elif side.is_adverse:
        message += f" The {describe(each.kind.ratio).label} understates this."
    elif verdict == WARNING:
        message += f" The gap is real, and the ratio may be {band_of(side)}."
    elif side.is_impact:
        message += f" That is a shortfall of about {people(shortfall(disparity))}."
    code = "label_gap" if each.kind is LABELS else "impact_gap"
    code = "error_gap" if side.is_error else "rare_harm" if side.is_adverse else code
    usual = weight(each, figure) + disparity.outside * (verdict == INCONCLUSIVE)
    return figure.finding(code, verdict, message, weight_of(each, disparity, usual))


def _to_settle(disparity: Disparity) -> str:
    growth = disparity.growth_to_settle()
    if not growth or growth >= 1000:
        return "it is too near the edge for more people to settle it"
    more = counted(max(1.0, float(f"{(growth - 1) * disparity.group.people:.2g}")), "more person", "more people")
    return f"about {more} in this group, with the other growing in step, would settle it"


def summary(table: RateTable) -> Iterator[Finding]:
    """One finding for each group that is worse off, and one per table for what is unsettled or undefined."""
    each, side = table.each, table.sides[0]
    alike: dict[tuple[str, Side], list[Disparity]] = {}
    for first, *_ in table.worst.values():
        alike.setdefault((first.verdict, first.side), []).append(first)
    others = [group for group, tally in each.groups.items() if tally.people and group != each.reference]
    for row in (table.disparity(group, each.reference, side) for group in others):
        if row.verdict == UNDEFINED:
            alike.setdefault((UNDEFINED, side), []).append(row)
    for row in table.unsettled:
        alike.setdefault((INCONCLUSIVE, row.side), []).append(row)
    for (verdict, judged), found in alike.items():
        found.sort(key=lambda d: (d.verdict != verdict, not d.outside, -sure_gap(d.figure)))
        own = MOST_NAMED if verdict in SERIOUS else 0
        if verdict == INCONCLUSIVE and not (judged.is_error or each.attribute.is_pair):
            own = min(MOST_UNSETTLED, sum(d.verdict == verdict and (judged.is_impact or d.outside) for d in found))
        yield from (_about(each, disparity) for disparity in found[:own])
        if found[own:]:
            yield _together(each, verdict, found[own:])


def all_clear(table: RateTable) -> Iterator[Finding]:
    each, side = table.each, table.sides[0]
    verdicts = {table.disparity(group, each.reference, side).verdict for group in each.sizes if group != each.reference}
    if verdicts == {CLEAR} and not (table.worst or table.unsettled) and not each.attribute.is_pair:
        message = (
            f"{scope_of(each)}, no group's {describe(side.metric).label} against {whom(each, each.reference)} is "
            f"{band_of(side)}, even at the low end of its interval."
        )
        yield each.place.at(metric=side.metric).finding("within_band", CLEAR, message)


def scope_of(each: Breakdown) -> str:
    place, words = each.place, each.words
    step = words.where(place.variant, "") or (f"and {place.variant}" if place.variant in each.settings.steps else "")
    return " ".join(
        filter(None, (f"For {words.column(place.attribute)}", step, place.model and f"in {words.decider(place.model)}"))
    )


def _together(each: Breakdown, verdict: str, found: Sequence[Disparity]) -> Finding:
    place = each.place.at(metric=found[0].side.metric)
    names = each.words.groups(place.attribute, (disparity.figure.group for disparity in found), 4)
    opening = f"{scope_of(each)}, the {describe(place.metric).label} of {names}"
    if verdict == UNDEFINED:
        why = (
            f"the rate of the reference, {whom(each, each.reference)}, is 0"
            if found[0].gap
            else "there is nobody to take the rate from"
        )
        return place.finding("undefined_ratio", verdict, f"{opening} is undefined: {why}.")
    if verdict == INCONCLUSIVE:
        if len(found) == 1 and found[0].verdict != verdict:
            message = f"{times(each, found[0])} Too few people to tell: more, at these rates, would settle it."
            return found[0].figure.finding("unsettled", verdict, message)
        outside = sum(disparity.outside for disparity in found)
        which = f"{outside:,} of the {len(found):,} estimates {'is' if outside == 1 else 'are'}"
        if len(found) == 1 or not outside:
            which = "No estimate is" if len(found) > 1 else "The estimate is" if outside else "The estimate is not"
        message = f"{opening} is unsettled: there are too few people to tell. {which} {band_of(found[0].side)}."
        return place.finding("unsettled", verdict, message, 0.05 * outside / len(found))
    return place.finding(f"more_{verdict}", verdict, f"{opening} has the same verdict; the tables list them all.")


def untested_lead(each: Breakdown, groups: Sequence[str], highest: str) -> Finding:
    names = each.words.groups(each.place.attribute, groups, 4)
    message = (
        f"{scope_of(each)}, the favourable {each.kind.noun} goes to {names} under four fifths as often as to "
        f"{whom(each, highest)}, which is small or a catch-all. Name it as the reference to test that gap."
    )
    return each.place.at(metric="below_four_fifths").finding("four_fifths", INCONCLUSIVE, message, 1)


def kept_reference(each: Breakdown) -> Iterator[Finding]:
    if not (each.named or each.attribute.is_pair) and each.reference != each.best:
        message = (
            f"{scope_of(each)}, the reference of the {each.kind.noun}s stays {whom(each, each.reference)}, "
            "as in the earlier audit."
        )
        yield each.place.finding("reference_kept", "", message)


def _undecided(each: Breakdown, group: str) -> Rate:
    tally = each.groups[group]
    if each.settings.withdrew:
        return tally.rate("undecided_if_other")
    return Rate.counted(tally.people - each.sizes[group], tally.people)


def uneven_missing(each: Breakdown) -> Iterator[Finding]:
    """Outcomes that are missing more in one group can make, or hide, a gap among the rest."""
    # Withdrawals have a finding of their own, and only the stages' tallies tell them apart.
    if each.attribute.is_pair or not each.best or (each.settings.withdrew and not each.words.stage(each.place.variant)):
        return
    lacking = {group: _undecided(each, group) for group in each.sizes}
    pairs: dict[str, str] = {}
    for group in sorted(lacking, key=lambda name: -lacking[name].people):
        _, low, high = difference(lacking[group], lacking[each.best], each.settings.confidence)
        if low is not None and high is not None and max(low, -high) > UNEVENLY_MISSING:
            # The group that lacks more is named once, against the largest that it differs from.
            is_named = low > 0 or each.settings.kept.earlier_verdicts
            pairs.setdefault(*((group, each.best) if is_named else (each.best, group)))
    for group, other in pairs.items():
        place = each.place.at(group=group, metric=each.kind.ratio, against=other)
        message = (
            f"{who(each, group)}: no {each.kind.noun} in {cases(lacking[group])}, against {percent(lacking[other])} "
            f"for {whom(each, other)}. The {describe(place.metric).label} covers only the rest, and could be "
            "far from the truth."
        )
        yield place.finding(UNEVEN_MISSING, WARNING, message, weight(each, place))


def unknown_matters(each: Breakdown, figure: Measurement, unknown: int, worst: float, best: float) -> Finding:
    message = (
        f"{scope_of(each)}, the {people(unknown)} of unknown group could put the {describe(figure.metric).label} of "
        f"{whom(each, figure.group)} anywhere from {show(figure.metric, worst)} to {show(figure.metric, best)}, "
        f"on either side of {each.settings.impact_band:g}."
    )
    return figure.finding("unknown_could_decide", INCONCLUSIVE, message, 0.1)
