"""The chapters that a report adds to the sections of an audit."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..checks.fairness.verdicts import Side
from ..metrics.regressions import DIMENSIONS, ESTIMATED
from ..registry import describe
from ..result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Audit, Finding
from ..result.formatting import show_day
from ..settings.labels import without_options
from ..version import VERSION
from ..views.types import Boxes, HeatMap, Lines, Note, ProblemList, Table
from .agenda import agenda, the_rest
from .blocks import Block, Chapter, Details, Findings, Notice, Points, Signature
from .opening import edited
from .statements import NOT_STATED, STATEMENT, stated, statements

MAIN_PROBLEMS = 3
_FACTS = {
    "sha256": "SHA-256",
    "source": "Data",
    "cuts": "Band edges",
    "rules": "Revision of the rules",
    "reading": "How it was read",
    "ll144": "Local Law 144",
    "counts_sha256": "SHA-256 of the counts",
    "probabilities": "Columns of probabilities",
    "control": "Control entered as",
    "tests": "Tests corrected for",
}
_COMMANDS = {"audit": "run", "study": "study", "sources": "sources"}
_HEADINGS = {
    FLAGGED: "Flagged",
    WARNING: "Warnings",
    INCONCLUSIVE: "Inconclusive",
    UNDEFINED: "Could not be measured",
    CLEAR: "Clear",
    "": "Notes",
}
LIMITS = (
    "The figures describe the rows that were audited, and hold for other people only as far as those rows "
    "represent them. Intervals allow for chance, not for mistaken records or a skewed sample.",
    "A gap between groups does not show its cause. The law on such gaps differs by place and changes, and "
    "nothing here is a legal opinion.",
    "Only the attributes named were examined. A clear result for them says nothing about others, and an "
    "inconclusive one is not a clear one.",
    "Error rates take the recorded outcomes as true. If those were biased, or are known only for people who "
    "were accepted, the error rates inherit that.",
    "Checklist answers and the auditor's statements are declared, not checked, and are never blended with "
    "measured figures.",
)


def day(audit: Audit) -> str:
    return show_day(audit.day)


def reviewed(title: str, findings: Iterable[Finding], audit: Audit) -> Findings:
    reviews = {review.key: review for review in audit.reviews}
    return Findings(title, tuple((finding, reviews.get(finding.key)) for finding in findings))


def main_points(audit: Audit) -> Iterator[Block]:
    """For a report whose first page is about something else."""
    yield from edited(audit)
    if items := agenda(audit):
        shown = sum(bool(item.review.rank) for item in items) or MAIN_PROBLEMS
        rows = tuple(item.row for item in items[:shown])
        yield ProblemList("Main problems", rows, the_rest(items, shown, "the chapter on problems"))
    yield from (Notice(f"{label}.", text) for label, text in stated(audit, "conclusion"))


def findings(audit: Audit, opening: Sequence[Block]) -> Chapter:
    blocks: list[Block] = [
        reviewed(title, own, audit)
        for verdict, title in _HEADINGS.items()
        if (own := [finding for finding in audit.findings if finding.verdict == verdict])
    ]
    return Chapter(
        "findings", "Findings", (*opening, *(blocks or [Note("This audit raised no findings.")])), in_appendix=True
    )


def method(audit: Audit, shown: Iterable[Chapter], reasons_required: bool) -> Chapter:
    blank = NOT_STATED if reasons_required else ""
    blocks: list[Block] = []
    if reasons := stated(audit, "metric_reasons", "threshold_reasons", blank=blank):
        blocks.append(Details("The auditor's reasons", tuple(reasons)))
    if audit.select("bias") or audit.select("fairness"):
        blocks += _verdicts(audit)
    if any(audit.select(name) for name in DIMENSIONS):
        blocks.append(Note(_regressions(audit)))
    metrics = (describe(name) for name in dict.fromkeys(_metrics(shown)))
    terms = tuple(
        (each.label[:1].upper() + each.label[1:], each.definition + (f" ({each.source})" if each.source else ""))
        for each in metrics
        if each.definition and each.unit != "count"
    )
    blocks += [Details("What the figures mean", terms)] if terms else []
    return Chapter("method", "Method", tuple(blocks), in_appendix=True)


def _verdicts(audit: Audit) -> list[Block]:
    settings = audit.settings
    return [
        Note(
            "Ratios are shown against a reference group, which every table names. Findings do not depend on it: "
            "each group is tested against every known group of 30 or more, other than a catch-all. Rates have "
            f"{settings.confidence * 100:g}% Wilson intervals, and ratios and differences have intervals built "
            "from those. A gap is tested with the pooled z test, or with Fisher's exact test where counts are "
            f"small. The band is {settings.impact_band:g} or more for impact ratios, and {settings.error_band:g} "
            f"to {1 / settings.error_band:.3g} for ratios of error rates and of their complements. The unfavourable "
            f"outcome is outside it from {Side('', False, settings.impact_band).upper:.3g} times as often."
        ),
        *map(Note, _sample_sizes(audit)),
        Details(
            "Verdicts on a ratio",
            (
                (
                    "Flagged",
                    "Outside the band, and significant after Holm's correction, which favours overall decision rates.",
                ),
                (
                    "Warning",
                    "The gap is real, but its estimate is inside the band, or it is under one person in a thousand.",
                ),
                ("Clear", "The whole interval lies inside the band."),
                ("Inconclusive", "None of these: the data cannot settle it."),
                ("Undefined", "It cannot be computed, as when nobody in a group had the outcome it needs."),
            ),
        ),
    ]


def _sample_sizes(audit: Audit) -> Iterator[str]:
    """Where a rate is not a plain count of independent people."""
    if audit.fact("person") or audit.fact("weight"):
        yield (
            "Rows that have weights, or belong to one person, are not independent. So intervals and tests use an "
            "effective sample size, which comes from the variance between people."
        )
    if audit.facts_named(ESTIMATED):
        yield (
            "Where groups are known only as probabilities, nobody is put in a group. A group's rate is its coefficient "
            "in a regression of the outcome on those, and its sample size is the one that its robust error implies."
        )


def _regressions(audit: Audit) -> str:
    errors = "clustered by person" if audit.fact("person") else "robust (HC0 for decisions, HC3 for amounts)"
    return (
        "Controlled decisions come from a logistic regression without a penalty, amounts from least squares, and "
        f"controlled pay from least squares on its logarithm, with one fit for each attribute. Errors are {errors}. "
        "Each control's part of a gap is that of Oaxaca and Blinder, with the pooled fit. Each group is tested against "
        "every comparator by Student's t, with Holm's correction. A gap that is significant is a warning. It is "
        f"flagged from an odds ratio of {1 / audit.settings.impact_band:.3g} or a pay gap of 5%, and clear if its "
        "whole interval stays short of that, or of a tenth of an amount's standard deviation."
    )


def _metrics(chapters: Iterable[Chapter]) -> Iterator[str]:
    for block in (block for chapter in chapters for block in chapter.blocks):
        if isinstance(block, Table):
            yield from (figure.metric for row in block.rows for figure in row.about)
        elif isinstance(block, HeatMap | Boxes | Lines):
            yield block.metric


def limits(audit: Audit, withheld: str) -> Chapter:
    """It closes the body, so it has the signature."""
    sentences = (*(LIMITS if audit.kind in _COMMANDS else LIMITS[-1:]), *filter(None, [withheld]))
    record = Note(f"This report, with its appendices, is on record {audit.id} of {day(audit)}.")
    signature = Signature(statements(audit).get("auditor", ""))
    return Chapter("limits", "Limits and signature", (Points("", sentences), record, signature))


def provenance(audits: Sequence[Audit]) -> Chapter:
    blocks: list[Block] = [Details(f"{_named(each)} of {day(each)}", tuple(_origin(each))) for each in audits]
    checking = f" With the history and the data, 'audit-tui verify' recomputes audit {audits[0].id} offline."
    note = f"Written by audit-tui {VERSION} from the history file alone." + (
        checking if audits[0].kind in _COMMANDS else ""
    )
    return Chapter("provenance", "Provenance", (*blocks, Note(note)), in_appendix=True)


def _named(audit: Audit) -> str:
    names = {"checklist": "Checklist", "study": "Imbalance study", "sources": "News sources"}
    return names.get(audit.kind, "Audit")


def _origin(audit: Audit) -> Iterator[tuple[str, str]]:
    yield "Record", f"{audit.id}, made at {audit.created} by audit-tui {audit.version}"
    for fact in audit.provenance:
        if fact.text and fact.name != STATEMENT:
            label = _FACTS.get(fact.name, fact.name.replace("_", " ").capitalize())
            text = without_options(fact.text) if fact.name == "reading" else fact.text
            if fact.name in ("meaning", "stage") and re.match(r"'[^']*[^\W\d]", text):
                text += ", in upper or lower case"  # The values are recorded as they are matched.
            yield ", ".join(filter(None, (label, fact.about, fact.attribute))), text
    if audit.kind in _COMMANDS and audit.settings.data:
        yield "Command", audit.settings.command(_COMMANDS[audit.kind])
