"""A comparison in a few sentences."""

import math
from collections import Counter
from collections.abc import Iterator

from ..registry import describe
from ..result import FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Finding, Measurement
from ..result.formatting import figure_name, show
from ..stats.changes import CHANGED, GONE, IMPROVED, INCOMPARABLE, NEW, NOISE, REAL, SAME, WORSENED
from ..text import counted, listed
from .changes import Change, Comparison, hidden_by_loss, is_diluted
from .flags import is_flag, lifted, raised
from .recorded import Recorded

NOTHING_COMPARABLE = "nothing_comparable"
TOLD = 3
"""Changes of each kind that get a sentence."""

STANDING = {
    "unchanged_but_flagged": ("No change beyond noise, but flagged", (NOISE, SAME)),
    "flagged_uncompared": ("Flagged, with no trend to give", (INCOMPARABLE, NEW)),
}
"""The findings on flags that have not moved, by their codes."""
_OPENINGS = {WORSENED: "Worse", IMPROVED: "Better", CHANGED: "Changed, for neither better nor worse"}


def name_of(figure: Measurement) -> str:
    if figure.dimension != "checklist":
        return figure_name(figure)
    return f"{figure.variant} {describe(figure.metric).label}" + (f" for {figure.item}" if figure.item else "")


def rank(change: Change) -> float:
    return describe(change.figure.metric).judged or math.inf


def weightiest_first(change: Change) -> tuple[bool, bool, float, float]:
    return not change.is_headline, change.intersection, rank(change), -abs(change.change.value or 0)


def findings(comparison: Comparison) -> Iterator[Finding]:
    """Flags that came or went lead. Then what got worse and better, and what is still flagged."""
    ordered = sorted(comparison.changes, key=weightiest_first)
    fresh, ended = (sorted(find(comparison), key=weightiest_first) for find in (raised, lifted))
    fresh += [c for c in ordered if c.trend == NEW and c.figure.verdict == FLAGGED and not is_flag(c.figure)]
    yield from _first([_raised(comparison, c) for c in fresh[:TOLD]], len(fresh), "newly flagged")
    yield from _first([_lifted(comparison, c) for c in ended[:TOLD]], len(ended), "no longer flagged")
    key = comparison.matching.names.key
    told = {key(change.figure) for change in (*fresh, *ended)}
    by_trend: dict[str, list[Change]] = {}
    for change in ordered:
        by_trend.setdefault(change.trend, []).append(change)
    for trend in (WORSENED, IMPROVED, CHANGED):
        untold = [c for c in by_trend.get(trend, []) if key(c.figure) not in told and (c.is_main or trend != CHANGED)]
        chosen = ([change for change in untold if change.is_headline] or untold)[:TOLD]
        yield from _first([_moved(comparison, change) for change in chosen], len(untold), f"{trend} too")
    compared = {WORSENED, IMPROVED, CHANGED, NOISE, SAME}
    ratios = {change.trend for change in comparison.changes if change.is_main}
    if not by_trend.keys() & compared:
        yield Finding(NOTHING_COMPARABLE, UNDEFINED, "No figure of these two audits can be compared.")
    elif comparison.later.kind == "audit" and ratios - {NEW} and not ratios & compared:
        yield Finding(NOTHING_COMPARABLE, UNDEFINED, "None of the judged ratios of these two audits can be compared.")
    elif not (by_trend.keys() & {WORSENED, IMPROVED} or fresh or ended):
        yield Finding("no_change", "", _calm(by_trend))
    flags = [c for c in ordered if _is_standing_flag(c) and key(c.figure) not in told]
    for code, (opening, trends) in STANDING.items():
        if still := [name_of(change.figure) for change in flags if change.trend in trends]:
            yield Finding(code, FLAGGED, f"{opening}: {listed(still, TOLD)}.")
    reasons = Counter(c.reason for c in by_trend.get(INCOMPARABLE, []) if c.is_headline)
    if gone := sum(c.is_headline for c in by_trend.get(GONE, [])):
        reasons["the later audit no longer has such a group or figure"] = gone
    for reason, number in reasons.most_common():
        yield Finding("not_comparable", UNDEFINED, f"{counted(number, 'main figure')} cannot be compared: {reason}.")


def _is_standing_flag(change: Change) -> bool:
    return is_flag(change.figure) or (change.figure.verdict == FLAGGED and change.is_headline)


def _calm(by_trend: dict[str, list[Change]]) -> str:
    compared = {change.figure.dimension for trend in (CHANGED, NOISE, SAME) for change in by_trend.get(trend, [])}
    if compared == {"checklist"} and any(c.figure.dimension != "checklist" for cs in by_trend.values() for c in cs):
        return "Only the checklists can be compared, and their scores got neither better nor worse."
    if NOISE in by_trend:
        return (
            "Nothing got better or worse by more than sampling noise. "
            "With small groups, only a large change would show."
        )
    moved = CHANGED in by_trend or any(change.change.value for change in by_trend.get(SAME, []))
    return "Nothing got better or worse." if moved else "Every comparable figure is the same."


def _first(told: list[Finding], of: int, what: str) -> list[Finding]:
    """The last sentence says how many go untold."""
    if of <= len(told):
        return told
    more = f" {counted(of - len(told), 'other figure')} {what}."
    return [*told[:-1], told[-1]._replace(message=told[-1].message + more)]


def _went(figure: Measurement, old: Measurement, new: Measurement, against: Recorded | None) -> str:
    kind = describe(figure.metric).reference
    reference = against.reference(figure, kind) if against and kind else None
    words = f"{name_of(figure)} went from {show(figure.metric, old.value)} to {show(figure.metric, new.value)}"
    return words + (f" against {reference.group}" if reference else "")


def _forward(comparison: Comparison, change: Change) -> str:
    """The reference is named where the reader could take it for another."""
    figure, matching = change.figure, comparison.matching
    named = figure.item or matching.other_reference(figure)
    return _went(figure, change.previous or figure, figure, matching.later if named else None)


def _moved(comparison: Comparison, change: Change) -> Finding:
    figure, trend = change.figure, change.trend
    message = f"{_OPENINGS[trend]}: {_forward(comparison, change)}{', and is flagged' * (figure.verdict == FLAGGED)}."
    return figure.finding(trend, WARNING if trend == WORSENED else "", message)


def _raised(comparison: Comparison, change: Change) -> Finding:
    figure = change.figure
    if figure.withheld:
        message = f"Flagged now, with no flag shown earlier: {name_of(figure)}. Its figures are withheld."
        return figure.finding("newly_flagged", FLAGGED, message)
    stands = f"{name_of(figure)} is {show(figure.metric, figure.value)}"
    if change.trend == NEW:
        return figure.finding(NEW, FLAGGED, f"New, with nothing to compare it with: {stands}.")
    if change.trend == WORSENED:
        return _moved(comparison, change)
    if change.trend != INCOMPARABLE:
        stands = _forward(comparison, change) + ", a change that chance could explain" * (change.trend not in REAL)
    return figure.finding("newly_flagged", FLAGGED, f"Newly flagged: {stands}.")


def _lifted(comparison: Comparison, back: Change) -> Finding:
    """A flag also goes when there are fewer people, so only a real change is called better."""
    old, new = back.figure, back.previous
    if old.withheld:
        message = f"Flagged earlier, with no flag shown now: {name_of(old)}. Its figures are withheld."
        return old.finding("flag_lapsed", INCONCLUSIVE, message)
    if new and back.trend != INCOMPARABLE:
        words = _went(old, old, new, comparison.matching.earlier)
    else:
        words = f"{name_of(old)} was {show(old.metric, old.value)}"
    doubts = (doubt(comparison.matching, old, comparison.matching.earlier) for doubt in (hidden_by_loss, is_diluted))
    if back.trend == WORSENED and not any(doubts):
        return old.finding(IMPROVED, "", f"Better: {words}, and is no longer flagged.")
    return old.finding("flag_lapsed", INCONCLUSIVE, f"No longer flagged, but not shown to be better: {words}.")
