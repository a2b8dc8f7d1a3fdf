"""The three templates: which chapters each has, and what the auditor is told before it is written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ..comparison.own_scores import without_own_scores
from ..disclosure.withholding import Withheld, comparable, withhold
from ..errors import InputError
from ..history.saves import subject
from ..result import FLAGGED, SERIOUS, WARNING, Audit, worst_first
from ..text import counted, listed
from ..views import comparison
from ..views.geometry import series_points
from ..views.scorecard import scorecard
from ..views.sections import TITLES, section
from ..views.types import Lines, Note, View
from . import ai_act, chapters
from .blocks import Block, Chapter, Document, Notice, Totals
from .ll144 import public_summary, without_levels
from .selection import APART, Selection
from .statements import STATEMENTS, statements

_REASONS = ("metric_reasons", "threshold_reasons")


def document(selection: Selection, template: str, smallest: int) -> Document:
    whole = without_own_scores(selection.with_checklists)
    if not whole.measurements:
        raise InputError("This audit has no results to report.", remedy="Run it, or answer a checklist, first.")
    made = statements(whole)
    title = made.get("system") or ("Automated employment decision tool" if template == "ll144" else subject(whole))
    byline = chapters.day(whole) + (f" · {made['auditor']}" if "auditor" in made else "")
    if template == "ll144":
        return Document("Bias audit: summary of results", title, byline, *public_summary(whole, smallest))

    notices, earlier = [], selection.earlier and without_own_scores(selection.earlier)
    if smallest:
        earlier = earlier and without_levels(earlier)
        if (overall := without_levels(whole)) is not whole:
            whole = overall
            notices.append("The Local Law 144 tables for each level are left out; the ll144 template has them.")
    withheld = withhold(whole, smallest)
    apart = [other for other in selection.others if other.kind in APART]
    everything = (finding for each in (withheld.audit, *apart) for finding in each.findings)
    reviews = tuple(review for each in (*apart, whole) for review in each.reviews)
    audit = replace(withheld.audit, findings=worst_first(everything), reviews=reviews)
    changes = tuple(_changes(earlier, whole, withheld, smallest))
    body = [*_sections(withheld.audit, apart)]
    # The row ledger closes the results.
    at = len(body) - any(chapter.name == "ledger" for chapter in body)
    body[at:at] = [Chapter("changes", "Changes since the last audit", changes)] if changes else []
    policy = _policy(smallest) if withheld.audit is not whole else ""
    card = (scorecard(audit),) if audit.kind == "audit" else ()
    rest = (
        chapters.findings(audit, card),
        *body,
        chapters.method(audit, body, reasons_required=template == "ai-act"),
        chapters.limits(policy),
        chapters.provenance([withheld.audit, *selection.others]),
    )
    notices += _told(withheld, smallest)
    if template == "audit":
        opening = Chapter("summary", "Summary", tuple(chapters.summary(audit, changes, policy)))
        return Document("Audit report", title, byline, (opening, *_filled(rest)), tuple(notices))
    if lacking := [STATEMENTS[name].label.lower() for name in _REASONS if name not in made]:
        notices.append(f"Not stated, and marked so in the report: {listed(lacking)}.")
    return Document(
        "Evidence for the EU AI Act", title, byline, (*_ai_act(audit, policy), *_filled(rest)), tuple(notices)
    )


def _filled(every: tuple[Chapter, ...]) -> list[Chapter]:
    return [chapter for chapter in every if chapter.blocks]


def _sections(audit: Audit, apart: list[Audit]) -> Iterator[Chapter]:
    for name in TITLES:
        source = next((other for other in reversed(apart) if other.kind == name), audit)
        if name not in ("overview", "findings") and (found := section(source, name)).views:
            yield Chapter(name, found.title, tuple(map(_without_empty_series, found.views)))


def _without_empty_series(view: View) -> View:
    if not isinstance(view, Lines):
        return view
    if series := tuple(each for each in view.series if any(series_points(each))):
        return replace(view, series=series)
    return Note(f"{view.title}: not drawn, as its figures are withheld or undefined.")


def _changes(earlier: Audit | None, later: Audit, withheld: Withheld, smallest: int) -> Iterator[Block]:
    if earlier:
        before, after = comparable(earlier, later, withheld, smallest)
        yield from comparison.views(before, after)
        if sum(not figure.withheld for figure in after.measurements) < len(later.measurements):
            yield Notice("Not everything is compared.", "A figure that either audit must withhold is left out.")


def _policy(smallest: int) -> str:
    return (
        f"Outcomes of groups of fewer than {smallest} people are withheld, with every finding about them, and so "
        "are figures that would give them away. A withheld figure is neither good nor bad."
    )


def _told(withheld: Withheld, smallest: int) -> Iterator[str]:
    if withheld.small:
        yield f"Withheld, as fewer than {smallest} people: {listed(withheld.small, 4)}."
    if withheld.protecting:
        yield f"Withheld so that those cannot be worked out: {listed(withheld.protecting, 4)}."
    if serious := sum(finding.verdict in SERIOUS for finding in withheld.unreported):
        left_out = counted(serious, "flag or warning", "flags or warnings")
        yield f"The report leaves out {left_out} about small groups; the app shows them."


def _ai_act(audit: Audit, policy: str) -> list[Chapter]:
    articles = ai_act.evidence_map(audit)
    statuses = Counter(item.status for article in articles for item in article.items)
    verdicts = Counter(finding.verdict for finding in audit.findings)
    opening: list[Block] = [
        Note(
            f"This report sets one audit against {statuses.total()} items of Articles 9, 10, 12 to 15, 26 and 27 "
            "and Annex IV of Regulation (EU) 2024/1689, which apply to high-risk AI systems. Articles 26 and 27 are "
            "for those who deploy one, and Article 27 only for some of them."
        ),
        Notice(
            "This is evidence, not a certificate.",
            "It is no conformity assessment and no legal opinion, and it does not decide whether the system is "
            "high-risk. An item that is measured or attested is not thereby met.",
        ),
        Totals(
            tuple(
                (statuses[status], status, meaning) for status, meaning in ai_act.MEANINGS.items() if statuses[status]
            )
        ),
        Note(
            f"The audit itself has {counted(verdicts[FLAGGED], 'flagged finding')} and "
            f"{counted(verdicts[WARNING], 'warning')}."
        ),
        *chapters.main_points(audit),
        chapters.scope(audit),
        *([Notice("Small groups.", policy)] if policy else []),
    ]
    key = Note(
        "The subjects are short labels; the Act's own text decides. An item is attested only if every answer "
        "given for it is a confirmed yes that no person or measurement contradicts. Figures from models trained for "
        "the audit do not count as measurements of the system."
    )
    return [Chapter("summary", "Summary", tuple(opening)), Chapter("evidence", "Evidence map", (key, *articles))]
