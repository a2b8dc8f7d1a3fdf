"""The chapters on every problem: its evidence, and what is to be done about it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..comparison.reaudit import FIXED
from ..result import Audit
from ..text import counted
from ..views.evidence import of_problem
from ..views.types import Note, ProblemList, Row, Table
from .agenda import Item
from .blocks import Block, Chapter
from .fitting import PLAN_COLUMNS, clipped

MOST_GAPS, MOST_SENTENCES = 5, 2
_HEADINGS = ("recommendation", "owner", "date", "management's response")
MOST_WITH_EVIDENCE = 20
"""Past so many problems, a table for each would bury the rest of the report."""


def problems(audit: Audit, items: Sequence[Item]) -> Chapter:
    blocks: list[Block] = []
    for item in items:
        blocks.append(ProblemList("", (item.numbered,)))
        if item.is_found and item.number <= MOST_WITH_EVIDENCE:
            blocks += _evidence(audit, item)
    key = Note(
        "A problem gathers the flags and warnings that have one subject. Under each are its main figures; every "
        "finding is in the appendix.",
        faint=True,
    )
    return Chapter("problems", "Problems", (key, *blocks) if blocks else ())


def _evidence(audit: Audit, item: Item) -> Iterator[Block]:
    views = list(of_problem(audit, item.problem, item.review))
    if gaps := next((view for view in views if isinstance(view, Table) and not view.scale), None):
        more = len(gaps.rows) - MOST_GAPS
        note = f"And {counted(more, 'more gap')}." if more > 0 else ""
        yield replace(gaps, title="", rows=gaps.rows[:MOST_GAPS], note=note)
    else:
        # The headline speaks of the first.
        told = [Note(view.text, faint=True) for view in views if isinstance(view, Note) and view.finding][1:]
        yield from told[:MOST_SENTENCES]


def plan_of(item: Item) -> tuple[str, str, str, str]:
    """Recommendation, owner, date and response. What is fixed needs no suggestion."""
    review = item.review
    suggestion = "" if item.row.tag == FIXED else f"Suggested: {item.problem.next_step}"
    return review.recommendation or suggestion, review.owner, review.due, review.response


def plan_row(item: Item, most_lines: float = 0) -> Row:
    """With `most_lines`, each text is cut to so many lines of its column."""
    plan = zip(plan_of(item), PLAN_COLUMNS[1:], strict=True)
    texts = (clipped(text, most_lines, share) if most_lines else text for text, share in plan)
    return Row((clipped(item.numbered.headline, 1.1), *texts))


def action_plan(items: Sequence[Item], most_lines: float = 0) -> Chapter:
    rows = tuple(plan_row(item, most_lines) for item in items if any(plan_of(item)))
    suggests = any(plan_of(item)[0] != item.review.recommendation for item in items)
    note = "“Suggested” marks the usual next step for that kind of problem, where the auditor has written none."
    table = Table("", ("problem", *_HEADINGS), rows, note=note * suggests)
    return Chapter("actions", "Action plan", (table,) if rows else ())
