"""The public summary of a bias audit under New York City's Local Law 144."""

from ..errors import InputError
from ..metrics.counts import SCORING, SELECTION
from ..result import MISSING, Audit
from ..result.formatting import show
from ..text import listed
from ..views.sections import section
from .blocks import Block, Chapter, Details, Notice, Points, Signature
from .chapters import day, stated
from .statements import NOT_STATED, STATEMENTS, statements

_NOTES = (
    "A selection rate is the share of a category that was selected. A scoring rate is the share that scored "
    "better than the median of everyone assessed.",
    "People whose category is not known are counted under each table, and are in none of its rates.",
    "A ratio that rests on few people can move a great deal by chance.",
    "This summary gives figures. It does not say whether the tool meets this or any other law, nor whether the "
    "auditor is independent as the law requires.",
)


def public_summary(audit: Audit, smallest: int) -> tuple[tuple[Chapter, ...], tuple[str, ...]]:
    """Its chapters, and what the auditor must know before it is written. It names no file, since it is public."""
    figures = [figure for figure in audit.select("fairness") if figure.variant in (SELECTION, SCORING)]
    if not figures:
        raise InputError(
            "This audit has no Local Law 144 tables.",
            remedy="Run it again with --ll144, a decision or a score, and --protected for sex and race/ethnicity.",
        )
    required = ["data_source", "first_use"] + ["exclusion_reason"] * any(f.metric == "left_out" for f in figures)
    missing = [STATEMENTS[name].label.lower() for name in required if name not in statements(audit)]
    if any(finding.code == "ll144_incomplete" for finding in audit.findings):
        missing.append("the tables for both sex and race/ethnicity and their intersection")
    assessed = next(figure.n for figure in figures if figure.metric == "unknown")
    facts = (
        *stated(audit, "organisation", "purpose", "auditor"),
        ("Date of the bias audit", day(audit)),
        *stated(audit, *required, blank=NOT_STATED),
        ("People assessed", show("count", assessed)),
        ("Record", f"{audit.id}, made by audit-tui {audit.version}"),
    )
    opening: list[Block] = [Details("Under New York City's Local Law 144 of 2021", facts)]
    notices = []
    if missing:
        opening.insert(0, Notice("Not ready to publish.", f"Required, and still missing: {listed(missing)}."))
        notices.append(f"Required by Local Law 144, and still missing: {listed(missing)}.")
    if small := _disclosed(audit, smallest):
        notices.append(
            f"Local Law 144 requires every category's rate, so this summary shows, or lets a reader work out, the "
            f"outcomes of fewer than {smallest} people: {listed(small, 6)}."
        )
    return (
        Chapter("summary", "Summary", tuple(opening)),
        Chapter("results", "Results", section(audit, "ll144").views),
        Chapter("notes", "Notes", (Points("", _NOTES), Signature(statements(audit).get("auditor", "")))),
    ), tuple(notices)


def _disclosed(audit: Audit, smallest: int) -> list[str]:
    """Small categories, and small intersections with an unknown part, which the other tables give away."""
    rates = [f for f in audit.select("fairness", metric="selection_rate", item="") if f.variant in (SELECTION, SCORING)]
    few = [f for f in rates if f.n and f.n < smallest]
    few += [
        figure
        for figure in audit.select("balance", metric="count")
        if figure.n and figure.n < smallest and audit.is_pair(figure.attribute)
        if [group for _, group in audit.parts(figure.attribute, figure.group)].count(MISSING) == 1
    ]
    return list(dict.fromkeys(f"{figure.attribute} '{figure.group}'" for figure in few))
