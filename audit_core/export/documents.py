"""The templates: which chapters each has, and what the auditor is told before it is written."""

from collections import Counter
from collections.abc import Sequence

from ..comparison.own_scores import without_own_scores
from ..errors import InputError
from ..history.saves import subject
from ..result import FLAGGED, WARNING, Audit
from ..result.worded import worded
from ..text import capitalised, counted, listed
from ..views.scorecard import scorecard
from ..views.types import Note
from . import actions, ai_act, chapters
from .agenda import Item, agenda
from .blocks import Block, Chapter, Document, Notice, Points, Totals
from .board import board_summary
from .fitting import PAGE, TWO_PAGES, clipped, title_height
from .ll144 import public_summary
from .opening import first_page
from .results import results
from .scope import rows_left_out, scope
from .selection import Selection
from .shown import Shown, as_shown
from .statements import STATEMENTS, statements

_REASONS = ("metric_reasons", "threshold_reasons")


def document(selection: Selection, template: str, smallest: int) -> Document:
    whole = without_own_scores(selection.with_checklists)
    if not whole.measurements:
        raise InputError("This audit has no results to report.", remedy="Run it, or answer a checklist, first.")
    made = statements(whole)
    title = made.get("system") or (
        "Automated employment decision tool" if template == "ll144" else capitalised(subject(whole))
    )
    byline = chapters.day(whole) + (f" · {made['auditor']}" if "auditor" in made else "")
    if template == "ll144":
        return Document("Bias audit: summary of results", title, byline, *public_summary(whole, smallest))

    shown = as_shown(selection, smallest)
    audit, items, notices = shown.audit, agenda(shown.audit, shown.since), [*shown.notices]
    policy = _policy(smallest) if shown.withholds else ""
    by_key = {finding.key for finding in audit.findings}
    printed = [*(item.review for item in items), *(review for review in audit.reviews if review.key in by_key)]
    notices += shown.discretion.told(whole, selection.earlier, printed)
    if template == "summary":
        title, byline = clipped(title, 2, 0.4), clipped(byline, 1)
        parts, cut = board_summary(audit, items, shown.since, shown.withholds, TWO_PAGES - title_height(title, byline))
        return Document("Audit summary", title, byline, parts, (*notices, *cut))

    rest = _after_the_first_page(shown, items, selection, policy, reasons_required=template == "ai-act")
    if template == "audit":
        remarks: list[Block] = []
        if not shown.since and (moved := [each.text for each in shown.changes if isinstance(each, Note)][1:3]):
            remarks.append(Points("Since the last audit", tuple(moved)))
        blocks = first_page(audit, items, shown.since, remarks, shown.withholds, PAGE - title_height(title, byline))
        opening = Chapter("summary", "Summary", tuple(blocks))
        return Document("Audit report", title, byline, (opening, *_filled(rest)), tuple(notices))
    if lacking := [STATEMENTS[name].label.lower() for name in _REASONS if name not in made]:
        notices.append(f"Not stated, and marked so in the report: {listed(lacking)}.")
    return Document(
        "Evidence for the EU AI Act", title, byline, (*_ai_act(audit, policy), *_filled(rest)), tuple(notices)
    )


def _filled(every: tuple[Chapter, ...]) -> list[Chapter]:
    return [chapter for chapter in every if chapter.blocks]


def _after_the_first_page(
    shown: Shown, items: Sequence[Item], selection: Selection, policy: str, reasons_required: bool
) -> tuple[Chapter, ...]:
    audit = shown.audit
    figures = [
        *results(shown.own, selection.apart),
        Chapter("changes", "Changes since the last audit", shown.changes, in_appendix=audit.kind == "audit"),
    ]
    every = (
        actions.problems(audit, items),
        actions.action_plan(items),
        *figures,
        rows_left_out(shown.own),
        chapters.limits(audit, policy),
        chapters.findings(audit, (scorecard(worded(audit)),) if audit.kind == "audit" else ()),
        chapters.method(audit, figures, reasons_required),
        chapters.provenance([shown.own, *selection.others]),
    )
    return tuple(sorted(every, key=lambda chapter: chapter.in_appendix))


def _policy(smallest: int) -> str:
    return (
        f"Outcomes of groups of fewer than {smallest} people are withheld, with every finding about them, and so "
        "are figures that would give them away. A withheld figure is neither good nor bad."
    )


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
        scope(audit),
        *([Notice("Small groups.", policy)] if policy else []),
    ]
    key = Note(
        "The subjects are short labels; the Act's own text decides. An item is attested only if questions "
        "ask for that very thing, and each has a confirmed yes that no person or measurement contradicts. "
        "Figures from models trained for the audit do not count as measurements of the system."
    )
    return [Chapter("summary", "Summary", tuple(opening)), Chapter("evidence", "Evidence map", (key, *articles))]
