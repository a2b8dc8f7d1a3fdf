"""Two audits side by side, and trends over many."""

from collections.abc import Iterator, Sequence

from ..comparison.changes import ERROR_RATIOS, Change, Comparison, compare
from ..comparison.matching import Matching
from ..comparison.other_changes import changed_answers
from ..comparison.recorded import Recorded, is_number
from ..comparison.summary import findings, is_headline, name_of, rank, weightiest_first
from ..history.choosing import when
from ..history.saves import subject
from ..metrics import describe, show
from ..result import FLAGGED, Audit, Measurement
from ..stats.changes import GONE, IMPROVED, NEW, REAL, SAME, WORSENED
from ..stats.rates import Estimate
from ..text import counted
from .sections.checklists import answered, checklist_of, radar
from .types import Lines, Note, Row, Series, Table, View

MOST_ROWS = 15
MOST_LINES = 5


def views(earlier: Audit, later: Audit) -> list[View]:
    return list(comparison_views(compare(earlier, later)))


def comparison_views(comparison: Comparison, everything: bool = False) -> Iterator[View]:
    earlier, later = comparison.earlier, comparison.later
    yield Note(f"From {_title(earlier)} to {_title(later)}.")
    yield from (Note(finding.message, finding if finding.verdict else None) for finding in findings(comparison))
    if comparison.other_changes:
        rows = tuple(Row(tuple(each)) for each in comparison.other_changes)
        yield Table("What else changed", ("what", "earlier", "later"), rows)
    measured = [change for change in comparison.changes if change.figure.dimension != "checklist"]
    main = [change for change in measured if is_headline(change.figure) and not _is_reference(change.figure)]
    yield from _tables(main, _how_judged(comparison))
    rest = [change for change in measured if not is_headline(change.figure)]
    if everything:
        yield from _tables(rest, "")
    elif real := sorted(filter(_is_telling, rest), key=weightiest_first):
        more = len(real) - MOST_ROWS
        note = f"{more:,} more: audit-tui compare --all lists every figure." if more > 0 else ""
        yield _table("Other real changes", "figure", [(name_of(c.figure), c) for c in real[:MOST_ROWS]], note)
    yield from _checklists(comparison)


def _title(audit: Audit) -> str:
    return f"{when(audit.created)} ({subject(audit)}{', imported' * (audit.kind == 'imported')})"


def _is_reference(figure: Measurement) -> bool:
    return bool(figure.group) and figure.value == 1 and figure.low is None


def _is_telling(change: Change) -> bool:
    """Counts and test statistics only restate the rates."""
    if change.trend in (WORSENED, IMPROVED):
        return True
    return change.trend in REAL and describe(change.figure.metric).unit == "rate"


def _how_judged(comparison: Comparison) -> str:
    if comparison.same_rows and not comparison.tests:
        return "Both audits read the very same rows, so every difference is real."
    if not comparison.tests:
        return ""
    return (
        f"Each change has its own {comparison.later.settings.confidence * 100:g}% interval. To count as a trend "
        f"it must also survive correction for all {comparison.tests:,} comparisons."
    )


def _tables(changes: list[Change], note: str) -> Iterator[Table]:
    """One table per metric, with the note under the last."""
    by_metric: dict[tuple[str, ...], list[Change]] = {}
    for change in sorted(changes, key=rank):
        figure = change.figure
        by_metric.setdefault((figure.metric, figure.dimension, figure.model, figure.variant), []).append(change)
    for number, ((metric, dimension, *details), found) in enumerate(by_metric.items(), 1):
        label = describe(metric).label
        title = ", ".join(filter(None, (label[0].upper() + label[1:], *details)))
        rows = [(" ".join(filter(None, change.figure[3:6])) or "everyone", change) for change in found]
        yield _table(title if note else f"{title} ({dimension})", "group", rows, note * (number == len(by_metric)))


def _table(title: str, first: str, changes: Sequence[tuple[str, Change]], note: str = "") -> Table:
    rows = []
    for name, (figure, previous, trend, change, _) in changes:
        before = show(figure.metric, previous.value) if previous else ""
        after = "" if trend == GONE else show(figure.metric, figure.value)
        moved = "" if trend == SAME else show_change(figure.metric, change)
        rows.append(Row((name, before, after, moved, trend), (figure,), figure.verdict))
    reasons = dict.fromkeys(change.reason for _, change in changes if change.reason)
    note = " ".join([*(f"Not comparable: {reason}." for reason in reasons), note]).strip()
    return Table(title, (first, "earlier", "later", "change", "trend"), tuple(rows), note=note)


def show_change(metric: str, change: Estimate) -> str:
    """'+0.12 (0.05 to 0.19)', or without the interval where there is no noise."""
    value, low, high = change
    if value is None:
        return ""
    if not is_number(value):
        return show(metric, value)
    unit = describe(metric).unit

    def number(each: float, sign: str = "") -> str:
        if unit == "rate":
            return f"{each * 100:{sign}z.1f}"
        return f"{each:{sign}z,.{0 if unit == 'count' else 2 if unit == 'ratio' else 3}f}"

    interval = f" ({number(low)} to {number(high)})" if low is not None and high is not None and low != high else ""
    return number(value, "+") + " pp" * (unit == "rate") + interval


def _checklists(comparison: Comparison) -> Iterator[View]:
    earlier, later = comparison.earlier, comparison.later
    changed = list(changed_answers(earlier, later))
    for name in answered(later):
        scores = [
            (change.figure.item or "Overall", change)
            for change in comparison.changes
            if change.figure[:7:2] == ("checklist", name, "", "score")
        ]
        if all(change.trend == NEW for _, change in scores):
            continue
        title = checklist_of(later, name).title
        shown = [(item, change) for item, change in scores if change.trend != SAME or item == "Overall"]
        yield _table(title, "category", shown, "Self-declared scores. Unchanged categories are left out.")
        yield radar(later, name, [earlier])
        if rows := tuple(
            Row((each.text, each.earlier or "unanswered", each.later or "unanswered", each.note))
            for each in changed
            if each.checklist == name
        ):
            yield Table(f"{title}: changed answers", ("question", "earlier", "later", "note"), rows)


def trend_views(audits: Sequence[Audit]) -> list[View]:
    """The main figures of the last audit, followed back through the others (oldest first)."""
    if len(audits) < 2:
        return []
    last = Recorded(audits[-1])
    followed = [
        figure
        for figure in last.audit.measurements
        if is_headline(figure) and figure.value is not None and not _is_reference(figure)
    ]
    values: dict[Measurement, list[float | None]] = {figure: [] for figure in followed}
    for audit in audits:
        matching = Matching(Recorded(audit), last)
        for figure, series in values.items():
            previous, obstacle = matching.match(figure)
            series.append(previous.value if previous and not obstacle and is_number(previous.value) else None)
    values = {figure: series for figure, series in values.items() if sum(v is not None for v in series) > 1}
    if not values:
        return [Note("The last audit shares no comparable figure with the earlier ones.")]
    return list(_trends(audits, values))


def _trends(audits: Sequence[Audit], values: dict[Measurement, list[float | None]]) -> Iterator[View]:
    starts = {f: next(at for at, value in enumerate(series) if value is not None) for f, series in values.items()}
    since = {at: {c.figure: c for c in compare(audits[at], audits[-1]).changes} for at in set(starts.values())}
    changes = sorted((since[at][f] for f, at in starts.items()), key=lambda c: (c.trend not in REAL, rank(c)))
    # Error ratios would triple the table, and are listed where there is something to see.
    changes = [
        c for c in changes if c.figure.metric not in ERROR_RATIOS or c.trend in REAL or c.figure.verdict == FLAGGED
    ]
    days = tuple(audit.created[:10] for audit in audits)
    if len(set(days)) < len(days):
        days = tuple(when(audit.created) for audit in audits)
    yield Note(f"{counted(len(audits), 'audit')} from {days[0]} to {days[-1]}.")
    rows = tuple(
        Row(
            (name_of(f), show(f.metric, values[f][starts[f]]), show(f.metric, f.value), trend),
            (f,),
            f.verdict if f.verdict == FLAGGED else "",
            spark=tuple(values[f]),
        )
        for f, _, trend, _, _ in changes
    )
    note = (
        "Every audit is set against the last one's reference groups; a gap is an audit that is not comparable. "
        "The trend is from first to last."
    )
    yield Table("Trends", ("figure", "first", "last", "trend"), rows, note=note)
    for metric in ("impact_ratio", "disparate_impact", "score"):
        figures = [figure for figure in values if figure.metric == metric]
        if figures and not (metric == "disparate_impact" and any(f.metric == "impact_ratio" for f in values)):
            lowest = sorted(figures, key=lambda figure: (figure.verdict == "inconclusive", figure.value or 0))
            series = tuple(
                Series(" ".join(filter(None, figure[1:5])), tuple(values[figure])) for figure in lowest[:MOST_LINES]
            )
            marks = () if metric == "score" else (audits[-1].settings.impact_band, 1)
            title = f"{describe(metric).label.capitalize()} by audit"
            yield Lines(title, series, metric, x_labels=days, marks=marks)
