"""A comparison in a few sentences, and in the shape that scripts read."""

import math
from collections import Counter
from collections.abc import Iterator

from ..registry import describe
from ..result import FLAGGED, UNDEFINED, WARNING, Finding, Measurement
from ..result.formatting import figure_name, show
from ..stats.changes import CHANGED, GONE, IMPROVED, INCOMPARABLE, NEW, NOISE, SAME, WORSENED
from ..text import counted, listed
from .changes import Change, Comparison

NOTHING_COMPARABLE = "nothing_comparable"
TOLD = 3
"""Changes of each kind that get a sentence."""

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
    by_trend: dict[str, list[Change]] = {}
    for change in sorted(comparison.changes, key=weightiest_first):
        by_trend.setdefault(change.trend, []).append(change)
    yield from _told(WORSENED, by_trend.get(WORSENED, []))
    arrivals = [change for change in by_trend.get(NEW, []) if change.figure.verdict == FLAGGED]
    for change in arrivals[:TOLD]:
        figure = change.figure
        message = f"New, with nothing to compare it with: {name_of(figure)} is {show(figure.metric, figure.value)}."
        yield figure.finding(NEW, FLAGGED, message)
    yield from _told(IMPROVED, by_trend.get(IMPROVED, []))
    yield from _told(CHANGED, [c for c in by_trend.get(CHANGED, []) if c.is_main])
    compared = {WORSENED, IMPROVED, CHANGED, NOISE, SAME}
    ratios = {change.trend for change in comparison.changes if change.is_main}
    if not by_trend.keys() & compared:
        yield Finding(NOTHING_COMPARABLE, UNDEFINED, "No figure of these two audits can be compared.")
    elif comparison.later.kind == "audit" and ratios - {NEW} and not ratios & compared:
        yield Finding(NOTHING_COMPARABLE, UNDEFINED, "None of the judged ratios of these two audits can be compared.")
    elif not (by_trend.keys() & {WORSENED, IMPROVED} or arrivals):
        yield Finding("no_change", "", _calm(by_trend))
    if still := [c for t in (NOISE, SAME) for c in by_trend.get(t, []) if _is_flagged_headline(c)]:
        message = f"No change beyond noise, but flagged: {listed((name_of(c.figure) for c in still), TOLD)}."
        yield Finding("unchanged_but_flagged", FLAGGED, message)
    reasons = Counter(c.reason for c in by_trend.get(INCOMPARABLE, []) if c.is_headline)
    if gone := sum(c.is_headline for c in by_trend.get(GONE, [])):
        reasons["the later audit no longer has such a group or figure"] = gone
    for reason, number in reasons.most_common():
        yield Finding("not_comparable", UNDEFINED, f"{counted(number, 'main figure')} cannot be compared: {reason}.")


def _is_flagged_headline(change: Change) -> bool:
    return change.figure.verdict == FLAGGED and change.is_headline


def _calm(by_trend: dict[str, list[Change]]) -> str:
    compared = {change.figure.dimension for trend in (CHANGED, NOISE, SAME) for change in by_trend.get(trend, [])}
    if compared == {"checklist"} and any(c.figure.dimension != "checklist" for cs in by_trend.values() for c in cs):
        return "Only the checklists can be compared, and their scores got neither better nor worse."
    if NOISE in by_trend:
        return (
            "Nothing got better or worse by more than sampling noise. "
            "With small groups, only a large change would show."
        )
    return "Nothing got better or worse." if CHANGED in by_trend else "Every comparable figure is the same."


def _told(trend: str, changes: list[Change]) -> Iterator[Finding]:
    verdict = WARNING if trend == WORSENED else ""
    headlines = [change for change in changes if change.is_headline]
    told = (headlines or changes)[:TOLD]
    for change in told:
        figure, previous = change.figure, change.previous or change.figure
        message = (
            f"{_OPENINGS[trend]}: {name_of(figure)} went from {show(figure.metric, previous.value)} "
            f"to {show(figure.metric, figure.value)}{', and is flagged' if figure.verdict == FLAGGED else ''}."
        )
        if change is told[-1] and len(changes) > len(told):
            message += f" {counted(len(changes) - len(told), 'other figure')} {trend} too."
        yield figure.finding(trend, verdict, message)
