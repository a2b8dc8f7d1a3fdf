"""The chapters that a report adds to the sections of an audit."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..checks.fairness.verdicts import Side
from ..history.saves import EDITED, subject
from ..registry import describe
from ..result import CLEAR, FLAGGED, INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Audit, Finding, worst_first
from ..result.formatting import show_day
from ..text import counted
from ..version import VERSION
from ..views.types import Boxes, HeatMap, Lines, Note, Table
from .blocks import Block, Chapter, Details, Findings, Notice, Points, Signature, Totals
from .statements import NOT_STATED, STATEMENT, STATEMENTS, statements

SUMMARY_LETTERS, SUMMARY_FINDINGS = 900, 5
"""How much of the findings fits on the first page."""

_FACTS = {
    "sha256": "SHA-256",
    "source": "Data",
    "cuts": "Band edges",
    "reading": "How it was read",
    "ll144": "Local Law 144",
    "counts_sha256": "SHA-256 of the counts",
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


def stated(audit: Audit, *names: str, blank: str = "") -> list[tuple[str, str]]:
    """Labelled statements. Those not made are left out, unless there is a word for the blank."""
    made = statements(audit)
    return [(STATEMENTS[name].label, made.get(name, blank)) for name in names if blank or name in made]


def reviewed(title: str, findings: Iterable[Finding], audit: Audit) -> Findings:
    reviews = {review.key: review for review in audit.reviews}
    return Findings(title, tuple((finding, reviews.get(finding.key)) for finding in findings))


def scope(audit: Audit) -> Details:
    settings = audit.settings
    used = next((each.value for each in audit.select("data", metric="rows_used", item="")), None)
    pairs = [
        *stated(audit, "organisation", "purpose"),
        ("Data", subject(audit) + (f", {counted(used, 'row')}" if used else "")),
        *stated(audit, "data_source"),
        ("Compared by", ", ".join(each.column for each in settings.protected)),
        ("Outcome", audit.facts.get("rule", "")),
        ("People told apart by", audit.fact("person")),
        ("Weighted by", audit.fact("weight")),
    ]
    return Details("What was audited", tuple(pair for pair in pairs if pair[1]))


def summary(audit: Audit, changes: Sequence[Block], withheld: str) -> Iterator[Block]:
    found = Counter(finding.verdict for finding in audit.findings)
    yield Note(_headline(audit, found, bool(withheld)))
    yield Totals(
        (
            (found[FLAGGED], FLAGGED, "Outside the accepted band, and unlikely to be chance."),
            (found[WARNING], WARNING, "A sign of risk that deserves a closer look."),
            (found[INCONCLUSIVE], INCONCLUSIVE, "Too little evidence to say either way."),
            (found[UNDEFINED], UNDEFINED, "Could not be measured with this data."),
        )
    )
    yield from main_points(audit)
    if sentences := [block.text for block in changes if isinstance(block, Note)][1:3]:
        yield Points("Since the last audit", tuple(sentences))
    yield scope(audit)
    if withheld:
        yield Notice("Small groups.", withheld)


def main_points(audit: Audit) -> Iterator[Block]:
    if EDITED in audit.facts:
        yield Notice("The record was edited.", audit.facts[EDITED])
    serious = [finding for finding in audit.findings if finding.verdict in SERIOUS]
    if leading := _leading(serious or [each for each in audit.findings if each.verdict]):
        part = f" ({len(leading)} of {len(serious)})" if len(serious) > len(leading) else ""
        yield reviewed(f"Main findings{part}", leading, audit)
    yield from (Notice(f"{label}.", text) for label, text in stated(audit, "conclusion"))


def _headline(audit: Audit, found: Counter[str], withheld: bool) -> str:
    if found[FLAGGED]:
        return (
            f"This audit has {counted(found[FLAGGED], 'flagged finding')}. A flag calls for an explanation or a "
            "remedy; it is not a legal conclusion."
        )
    if not any(each.verdict for each in audit.measurements if each.dimension in ("bias", "fairness")):
        return "This report makes no judgement on how outcomes differ between groups."
    among = " among the groups large enough to report" if withheld else ""
    return (
        f"Nothing is flagged{among}. That is not proof of equal "
        "treatment: it holds for the groups and figures "
        "examined here" + (", and the findings below still need attention." if set(found) - {CLEAR, ""} else ".")
    )


def _leading(findings: list[Finding]) -> list[Finding]:
    """The worst, but only one of a kind for each attribute, so that one problem does not fill the page."""
    kinds: dict[tuple[str, ...], Finding] = {}
    for finding in worst_first(findings):
        kinds.setdefault((finding.code, finding.verdict, finding.attribute), finding)
    shown = list(kinds.values())[:SUMMARY_FINDINGS]
    while len(shown) > 1 and sum(len(finding.message) for finding in shown) > SUMMARY_LETTERS:
        shown.pop()
    return shown


def findings(audit: Audit, opening: Sequence[Block]) -> Chapter:
    blocks: list[Block] = [
        reviewed(title, own, audit)
        for verdict, title in _HEADINGS.items()
        if (own := [finding for finding in audit.findings if finding.verdict == verdict])
    ]
    return Chapter("findings", "Findings", (*opening, *(blocks or [Note("This audit raised no findings.")])))


def method(audit: Audit, shown: Iterable[Chapter], reasons_required: bool) -> Chapter:
    blank = NOT_STATED if reasons_required else ""
    blocks: list[Block] = []
    if reasons := stated(audit, "metric_reasons", "threshold_reasons", blank=blank):
        blocks.append(Details("The auditor's reasons", tuple(reasons)))
    if audit.select("bias") or audit.select("fairness"):
        blocks += _verdicts(audit)
    metrics = (describe(name) for name in dict.fromkeys(_metrics(shown)))
    terms = tuple(
        (each.label[:1].upper() + each.label[1:], each.definition + (f" ({each.source})" if each.source else ""))
        for each in metrics
        if each.definition and each.unit != "count"
    )
    return Chapter("method", "Method", (*blocks, *([Details("What the figures mean", terms)] if terms else [])))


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


def _metrics(chapters: Iterable[Chapter]) -> Iterator[str]:
    for block in (block for chapter in chapters for block in chapter.blocks):
        if isinstance(block, Table):
            yield from (figure.metric for row in block.rows for figure in row.about)
        elif isinstance(block, HeatMap | Boxes | Lines):
            yield block.metric


def limits(withheld: str) -> Chapter:
    return Chapter("limits", "Limits", (Points("", (*LIMITS, *filter(None, [withheld]))),))


def provenance(audits: Sequence[Audit]) -> Chapter:
    blocks: list[Block] = [Details(f"{_named(each)} of {day(each)}", tuple(_origin(each))) for each in audits]
    checking = f" With the history and the data, 'audit-tui verify' recomputes audit {audits[0].id} offline."
    note = f"Written by audit-tui {VERSION} from the history file alone." + (
        checking if audits[0].kind in _COMMANDS else ""
    )
    signature = Signature(statements(audits[0]).get("auditor", ""))
    return Chapter("provenance", "Provenance", (*blocks, Note(note), signature))


def _named(audit: Audit) -> str:
    names = {"checklist": "Checklist", "study": "Imbalance study", "sources": "News sources"}
    return names.get(audit.kind, "Audit")


def _origin(audit: Audit) -> Iterator[tuple[str, str]]:
    yield "Record", f"{audit.id}, made at {audit.created} by audit-tui {audit.version}"
    for fact in audit.provenance:
        if fact.text and fact.name != STATEMENT:
            label = _FACTS.get(fact.name, fact.name.replace("_", " ").capitalize())
            yield ", ".join(filter(None, (label, fact.about, fact.attribute))), fact.text
    if audit.kind in _COMMANDS and audit.settings.data:
        yield "Command", audit.settings.command(_COMMANDS[audit.kind])
