"""What an audit covers, and the rows that it leaves out."""

from collections.abc import Iterator

from ..history.saves import subject
from ..metrics.counts import OUTSIDE
from ..metrics.metric import PERIODS
from ..metrics.regressions import ESTIMATED, SAMPLE
from ..result import MISSING, Audit
from ..text import capitalised, counted, listed, parse_number, plain
from ..views.sections import section
from ..views.sections.overview import conditions, unusual_limits
from ..views.types import Note, Table
from .blocks import Block, Chapter, Details
from .statements import NOT_STATED, STATEMENTS, stated, statements


def scope(audit: Audit) -> Details:
    settings, words = audit.settings, audit.words
    compared = ", ".join(
        words.column(name) + " (from probabilities)" * bool(audit.fact(ESTIMATED, name))
        for name in settings.attribute_names
    )
    within = listed(words.column(each.column) for each in settings.within)
    labelled = settings.label and _has_outcome(audit, settings.label)
    coded = all(parse_number(value) is not None for value in settings.outcome)
    pairs = [
        *stated(audit, "organisation", "purpose"),
        (STATEMENTS["period"].label, period(audit)),
        ("Data", _data(audit)),
        *stated(audit, "data_source"),
        ("Scope", conditions(audit)),
        ("Compared by", compared),
        ("Age taken on", words.column(settings.age_on)),
        ("Categories of worker" if settings.pay and not settings.decides else "Like with like by", within),
        ("Controls", ", ".join(words.column(each.column) for each in settings.control)),
        ("Prices", ", ".join(map(words.column, settings.price))),
        ("Pay", " plus ".join(map(words.column, filter(None, (settings.pay, settings.variable_pay))))),
        ("Model", _models(audit)),
        ("Regressions on", audit.fact(SAMPLE)),
        ("Decision", _outcome(audit, words.decided(), _decision(audit), coded and bool(settings.prediction))),
        ("Withdrew, where", "; or ".join(each.said() for each in settings.withdrew)),
        ("Recorded outcome", _outcome(audit, words.labelled(), labelled, coded)),
        ("Judged with", capitalised(unusual_limits(audit))),
        ("People told apart by", words.column(audit.fact("person"))),
        ("Weighted by", words.column(audit.fact("weight"))),
    ]
    return Details("", tuple(pair for pair in pairs if pair[1]))


def period(audit: Audit) -> str:
    """The auditor's, or else the span of the dates in the data."""
    periods = [level for level in audit.levels(PERIODS) if level != MISSING]
    span = " to ".join(dict.fromkeys(periods[:1] + periods[-1:]))
    return statements(audit).get("period") or span or NOT_STATED


def _rows(audit: Audit, metric: str) -> float:
    return next((each.value or 0 for each in audit.select("data", metric=metric, item="")), 0)


def _data(audit: Audit) -> str:
    read, left_out = _rows(audit, "rows_read"), _rows(audit, "rows_excluded")
    if not read:
        return subject(audit) if audit.settings.data else ""
    reasons = audit.select("data", metric="rows_excluded")
    outside = sum(each.value or 0 for each in reasons if each.item.startswith(OUTSIDE))
    less = ((outside, "outside the scope"), (left_out - outside, "left out of some figures"))
    said = ", ".join(f"{rows:,.0f} {why}" for rows, why in less if rows)
    return f"{subject(audit)}: {counted(read, 'row')}, {said or 'none left out'}"


def _models(audit: Audit) -> str:
    """The user's own, each with its cut-off, on which all its figures depend."""
    rules = audit.facts_named("rule")
    return " ".join(f"{name}. {rule}" for name, rule in rules.items() if name)


def _has_outcome(audit: Audit, *columns: str) -> str:
    values = " or ".join(f"“{value}”" for value in audit.words.outcome)
    return values and f"{', or '.join(map(audit.words.column, columns))} is {values}"


def _decision(audit: Audit) -> str:
    settings = audit.settings
    if settings.stage:
        return f"passed {listed(map(audit.words.stage, settings.steps), 12)}"
    if settings.selected or settings.top or settings.classes:
        column, meaning = next(iter(reversed(audit.facts_named("meaning").items())), ("", ""))
        column, where = audit.words.column(column), meaning.partition(", against ")[0]
        return f"counted in {column}" if settings.selected else f"{column} is {where}"
    if settings.prediction:
        return _has_outcome(audit, *settings.prediction)
    if not (settings.score and settings.threshold):
        return ""
    side, cut = "below" if settings.lower_scores else "above", settings.threshold.cut
    where = f"{side} its median" if cut is None else f"at or {side} {plain(cut)}"
    return f"{audit.words.column(settings.score)} is {where}"


def _outcome(audit: Audit, said: str, where: str, coded: bool) -> str:
    """An outcome that has a name does without its code, which is under Provenance."""
    direction = audit.settings.direction
    if f"the {direction} " in said:
        return where and f"{capitalised(said)}, where {where}"
    return where and f"{capitalised(said)}{'' if coded else f' ({where})'}, which is {direction} for the person"


def rows_left_out(audit: Audit) -> Chapter:
    return Chapter("ledger", "Rows used and left out", tuple(_ledger(audit)))


def _ledger(audit: Audit) -> Iterator[Block]:
    # How the file was read is under Provenance.
    views = [view for view in section(audit, "ledger").views if not isinstance(view, Note) or view.finding]
    if _rows(audit, "rows_excluded"):
        yield from (view for view in views if isinstance(view, Table))
        yield Note("A row is left out only of the figures that need what it lacks.", faint=True)
        yield Details("", tuple(stated(audit, "rows_reason", blank=NOT_STATED)))
    elif views:
        yield Note(f"No row was left out: the audit uses {counted(_rows(audit, 'rows_read'), 'row')}.")
        yield from (Details("", (pair,)) for pair in stated(audit, "rows_reason"))
    yield from (view for view in views if isinstance(view, Note) and not _repeats_the_table(view))


def _repeats_the_table(note: Note) -> bool:
    return bool(note.finding and note.finding.code == "rows_excluded")
