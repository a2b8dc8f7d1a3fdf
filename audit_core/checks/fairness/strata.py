"""Like with like: the same comparison inside each level of a legitimate factor, and over all levels together."""

from collections.abc import Iterator, Sequence

from ...metrics.counts import ADJUSTED
from ...result import FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Entry, Finding
from ...result.formatting import show, show_interval
from ...stats import stratified
from ...stats.rates import Rate
from .decisions import rate_of
from .references import Breakdown
from .sentences import cases, percent, weight, what, who
from .verdicts import Disparity


def comparisons(each: Breakdown) -> Iterator[Disparity]:
    """Each group's adjusted ratio and, for a single attribute, its ratio in each stratum."""
    if not (each.attribute.strata and each.reference):
        return
    levels = {level: each.rates(groups) for level, groups in each.attribute.strata.items()}
    everyone = each.rates(each.attribute.groups)
    for group in everyone:
        if group == each.reference:
            continue
        place = each.place.at(group=group)
        both = {
            level: (r[group], r[each.reference]) for level, r in levels.items() if {group, each.reference} <= r.keys()
        }
        pairs = list(both.values())
        ours, theirs = stratified.pooled(pairs)
        yield Disparity(
            figure=place.of(ADJUSTED, *stratified.mantel_haenszel(pairs, each.settings.confidence), n=ours.people),
            group=ours,
            reference=theirs,
            gap=stratified.cochran_mantel_haenszel(pairs) if pairs else None,
            band=each.settings.impact_band,
            tries=each.tries(len(everyone)),
            pooled=False,
        )
        for level, rates in levels.items():
            if group in rates and not each.attribute.is_pair:
                reference = rates.get(each.reference, Rate.counted(0, 0))
                yield each.compare(place.at(item=level), each.kind.ratio, rates[group], reference, len(everyone))


def entries(each: Breakdown, within: Sequence[Disparity], pooled: Sequence[Disparity]) -> Iterator[Entry]:
    if not each.attribute.is_pair:
        for level, groups in each.attribute.strata.items():
            for group, tally in groups.items():
                yield rate_of(each.place.at(group=group, item=level), each.kind.rate, tally, each.settings.confidence)
    overall = {c.figure.group: c for c in pooled if c.figure.metric == each.kind.ratio}
    for comparison in within:
        figure = comparison.figure.at(verdict=comparison.verdict)
        yield figure
        if figure.metric != ADJUSTED:
            yield from _in_stratum(each, comparison)
            continue
        if comparison.gap:
            yield figure.at(item=ADJUSTED).of("p_value", comparison.gap.p_value, n=figure.n)
        yield from _pooling(each, comparison, overall[figure.group])


def _against_reference(comparison: Disparity) -> bool:
    """Whether it is the reference that is really worse off, by more than the band allows."""
    value = comparison.figure.value
    return comparison.significant and (value is None or value > 1 / comparison.band)


def _in_stratum(each: Breakdown, comparison: Disparity) -> Iterator[Finding]:
    figure = comparison.figure
    verdict = WARNING if _against_reference(comparison) else comparison.verdict
    if verdict in (FLAGGED, WARNING):
        message = (
            f"{who(each, figure.group)} and {each.settings.factor} '{figure.item}' {what(each, figure.metric)} in "
            f"{cases(comparison.group)}, against {percent(comparison.reference)} for '{each.reference}' "
            f"there (ratio {show(figure.metric, figure.value)})."
        )
        yield figure.finding("stratum_gap", verdict, message, weight(each, figure) / 2)


def _pooling(each: Breakdown, adjusted: Disparity, pooled: Disparity) -> Iterator[Finding]:
    figure, within = adjusted.figure, each.settings.factor
    if figure.value is None or pooled.figure.value is None:
        if not each.attribute.is_pair:
            why = "no level has both groups and a favourable outcome for the reference"
            message = f"{who(each, figure.group)} cannot be compared with '{each.reference}' within {within}: {why}."
            yield figure.finding("no_like_with_like", UNDEFINED, message)
        return
    verdict, was_gap = adjusted.verdict, pooled.verdict in (FLAGGED, WARNING)
    if (figure.value - 1) * (pooled.figure.value - 1) < 0 and (pooled.significant or adjusted.significant):
        code, words = "pooling_reverses", "Pooling reverses the gap."
        verdict = FLAGGED if verdict == FLAGGED else WARNING
    elif (verdict == FLAGGED and pooled.verdict != FLAGGED) or (verdict == WARNING and not was_gap):
        code, words = "pooling_hides", "Pooling hides this gap."
    elif _against_reference(adjusted):
        code, words, verdict = "pooling_hides", "Like with like, it is the reference that is worse off.", WARNING
    elif was_gap and verdict in (FLAGGED, WARNING):
        code, words = "gap_remains", f"The gap remains when {within} is allowed for."
    elif was_gap and verdict == INCONCLUSIVE:
        code, words = "gap_unsettled", f"There are too few people to tell whether {within} accounts for the gap."
    elif was_gap:
        code, words = (
            "pooling_explains",
            f"The gap narrows once {within} is allowed for; check that this is a legitimate factor.",
        )
        verdict = WARNING
    else:
        return
    message = (
        f"{who(each, figure.group)} {what(each, ADJUSTED)} {show(ADJUSTED, figure.value)} times as often as those with "
        f"'{each.reference}' and the same {within} (ratio {show_interval(figure)}), against "
        f"{show(ADJUSTED, pooled.figure.value)} pooled. {words}"
    )
    if (left := pooled.group.people - adjusted.group.people) > 0:
        message += f" It leaves out {left:,} with nobody to compare with."
    yield figure.finding(code, verdict, message, weight(each, figure) - 0.05)
