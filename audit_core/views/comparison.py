"""Two audits side by side, and trends over many."""

from collections.abc import Iterator, Sequence

from ..comparison.changes import Change, Comparison, compare
from ..comparison.other_changes import changed_answers
from ..comparison.reaudit import BETTER, FIXED, Carried, Reaudit
from ..comparison.summary import STANDING, findings, name_of, rank, weightiest_first
from ..comparison.trends import Trend, trends, whole
from ..history.baseline import Run
from ..history.choosing import when
from ..history.saves import subject
from ..registry import describe
from ..result import FLAGGED, INCONCLUSIVE, SERIOUS, Audit
from ..result.formatting import amount, label_of, show, show_figure, variant_of
from ..result.widest import is_reference
from ..result.worded import in_words_of, worded
from ..stats.changes import GONE, IMPROVED, INCOMPARABLE, NEW, NOISE, REAL, SAME, WORSENED
from ..stats.rates import Estimate
from ..text import counted
from .sections.checklists import answered, checklist_of, radar
from .sections.overview import problem_list
from .types import Lines, Note, Row, Series, Table, View

MOST_ROWS = 15
MOST_LINES = 3
MOST_MAIN = 40


def views(earlier: Audit, later: Audit) -> list[View]:
    """The figures alone. A report follows the problems itself."""
    return list(comparison_views(compare(earlier, later), with_problems=False))


def comparison_views(
    comparison: Comparison, everything: bool = False, with_problems: bool = True, carried: Sequence[Carried] = ()
) -> Iterator[View]:
    earlier, later = comparison.earlier, comparison.later
    yield Note(f"From {_title(earlier)} to {_title(later)}.")
    followed, told = with_problems and earlier.kind == later.kind == "audit", set[str]()
    if followed and (problems := problem_list(later, since := Reaudit(earlier, later, carried))).rows:
        yield problems
        # One problem shows in many figures. What got worse is always spelt out.
        told = {*STANDING, *(IMPROVED for each in since.problems if each.fate in (FIXED, BETTER))}
    if later.words.renames:
        comparison = compare(in_words_of(later, earlier), worded(later))
    untold = (finding for finding in findings(comparison) if finding.code not in told)
    yield from (Note(finding.message, finding if finding.verdict else None) for finding in untold)
    if comparison.other_changes:
        rows = tuple(Row(tuple(each)) for each in comparison.other_changes)
        yield Table("What else changed", ("what", "earlier", "later"), rows)
    measured = [change for change in comparison.changes if change.figure.dimension != "checklist"]
    main = [change for change in measured if change.is_headline and not is_reference(change.figure)]
    listed = _worth_listing(main) if with_problems and not everything and len(main) > MOST_MAIN else main
    unlisted = len(main) - len(listed)
    others = f" {unlisted:,} more main figures have no real change and no flag; the comparison as CSV has them."
    yield from _tables(listed, (_how_judged(comparison) + others * bool(unlisted)).strip())
    rest = [change for change in measured if not change.is_headline]
    if everything:
        yield from _tables(rest, "")
    elif real := sorted(filter(_is_telling, rest), key=weightiest_first):
        more = len(real) - MOST_ROWS
        note = f"{more:,} more are not listed here. The comparison as CSV has every figure." if more > 0 else ""
        yield _table("Other real changes", "figure", [(name_of(c.figure), c) for c in real[:MOST_ROWS]], note)
    yield from _checklists(comparison)


def _title(audit: Audit) -> str:
    return f"{when(audit.created)} ({subject(audit)}{', imported' if audit.kind == 'imported' else ''})"


def _worth_listing(main: list[Change]) -> list[Change]:
    """The leading ratio of every group, and of the other figures those that moved, came, went or are flagged."""
    leading = min((rank(change), bool(variant_of(change.figure))) for change in main)
    return [
        change
        for change in main
        if (rank(change), bool(variant_of(change.figure))) == leading
        or change.trend not in (SAME, NOISE)
        or any(each and each.verdict in SERIOUS for each in (change.figure, change.previous))
    ]


def _is_telling(change: Change) -> bool:
    """Counts and test statistics only restate the rates."""
    if change.trend in (WORSENED, IMPROVED):
        return True
    return change.trend in REAL and describe(change.figure.metric).unit == "rate"


def _how_judged(comparison: Comparison) -> str:
    if comparison.same_rows and not comparison.tests:
        return "Both audits read the very same rows, so every difference is real. Under 0.01 in a ratio is no trend."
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
        by_metric.setdefault((figure.metric, figure.dimension, figure.model, variant_of(figure)), []).append(change)
    for number, ((_, dimension, *details), found) in enumerate(by_metric.items(), 1):
        label = label_of(found[0].figure)
        title = ", ".join(filter(None, (label[0].upper() + label[1:], *details)))
        rows = [
            (
                " ".join(filter(None, (change.figure.attribute, change.figure.group, change.figure.item)))
                or "everyone",
                change,
            )
            for change in found
        ]
        yield _table(
            title if note else f"{title} ({dimension})", "group", rows, note if number == len(by_metric) else ""
        )


def _table(title: str, first: str, changes: Sequence[tuple[str, Change]], note: str = "") -> Table:
    rows = []
    for name, change in changes:
        figure, trend = change.figure, change.trend
        before = show_figure(change.previous) if change.previous else ""
        after = "" if trend == GONE else show_figure(figure)
        moved = "" if trend == SAME and not change.change.value else show_change(figure.metric, change.change)
        rows.append(Row((name, before, after, moved, trend), (figure,), figure.verdict))
    reasons = dict.fromkeys(change.reason for _, change in changes if change.reason)
    note = " ".join([*(f"Not comparable: {reason}." for reason in reasons), note]).strip()
    return Table(title, (first, "earlier", "later", "change", "trend"), tuple(rows), note=note)


def show_change(metric: str, change: Estimate) -> str:
    """'+0.12 (0.05 to 0.19)', or without the interval where there is no noise."""
    value, low, high = change
    if value is None:
        return ""
    unit = describe(metric).unit

    def number(each: float, sign: str = "") -> str:
        if unit in ("rate", "points"):
            return f"{each * 100:{sign}z.1f}"
        if unit == "amount":
            return sign * (each >= 0) + amount(each)
        return f"{each:{sign}z,.{0 if unit == 'count' else 2 if unit == 'ratio' else 3}f}"

    interval = f" ({number(low)} to {number(high)})" if low is not None and high is not None and low != high else ""
    return number(value, "+") + (" pp" if unit in ("rate", "points") else "") + interval


def _checklists(comparison: Comparison) -> Iterator[View]:
    earlier, later = comparison.earlier, comparison.later
    changed = list(changed_answers(earlier, later))
    for name in answered(later):
        scores = [
            (change.figure.item or "Overall", change)
            for change in comparison.changes
            if (change.figure.dimension, change.figure.variant, change.figure.metric) == ("checklist", name, "score")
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


def trend_views(audits: Sequence[Run]) -> list[View]:
    """The main figures of the last audit, followed back through the others (oldest first)."""
    if len(audits) < 2:
        return []
    last = whole(audits[-1])
    if found := trends(audits, lambda audit: in_words_of(last, audit) if last.words.renames else audit):
        return list(_trends([audit.created for audit in audits], worded(last), found))
    return [Note("The last audit shares no comparable figure with the earlier ones.")]


def _trends(created: Sequence[str], last: Audit, found: list[Trend]) -> Iterator[View]:
    days = tuple(each[:10] for each in created)
    if len(set(days)) < len(days):
        days = tuple(map(when, created))
    yield Note(f"{counted(len(days), 'audit')} from {days[0]} to {days[-1]}.")
    metrics = {each.figure.metric for each in found}
    for metric in ("impact_ratio" if "impact_ratio" in metrics else "disparate_impact", "score"):
        if drawn := _telling([each for each in found if each.figure.metric == metric], last):
            series = tuple(map(_line, drawn))
            marks = () if metric == "score" else (last.settings.impact_band, 1)
            yield Lines(f"{describe(metric).label.capitalize()} by audit", series, metric, x_labels=days, marks=marks)
    rows = []
    for figure, values, change in sorted(found, key=lambda each: (each.change.trend not in REAL, rank(each.change))):
        flag = FLAGGED if figure.verdict == FLAGGED else ""
        # Error ratios would triple the table, and are listed where there is something to see.
        if flag or change.trend in REAL or not describe(figure.metric).is_error_ratio:
            first = show(figure.metric, next(value for value in values if value is not None))
            rows.append(Row((name_of(figure), first, show_figure(figure), change.trend), (figure,), flag, spark=values))
    note = (
        "Every audit is set against the last one's reference groups; a gap is an audit that is not comparable. "
        "The trend is from first to last."
    )
    yield Table("Trends", ("figure", "first", "last", "trend"), tuple(rows), note=note)


def _line(trend: Trend) -> Series:
    figure, doubt = trend.figure, f"({INCOMPARABLE}: {trend.change.reason})" * (trend.change.trend == INCOMPARABLE)
    name = " ".join(filter(None, (figure.model, figure.variant, figure.attribute, figure.group, doubt)))
    return Series(name, trend.values)


def _telling(found: list[Trend], last: Audit) -> list[Trend]:
    """The few lines worth drawing: ratios that are or were flagged or have really moved, or else the lowest."""
    if not found or found[0].figure.dimension == "checklist":
        return found[:MOST_LINES]

    def rank(each: Trend) -> tuple[bool, bool, float]:
        figure = each.figure
        unsure = figure.verdict == INCONCLUSIVE or bool(last.unknown_parts(figure.attribute, figure.group))
        was_flagged = bool(each.change.previous and each.change.previous.verdict == FLAGGED)
        return not (figure.verdict in SERIOUS or was_flagged or each.change.trend in REAL), unsure, figure.value or 0

    first, *rest = sorted(found, key=rank)
    return [first, *(each for each in rest if not rank(each)[0])][:MOST_LINES]
