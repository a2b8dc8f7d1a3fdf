"""The summary for a board: two pages at most, in everyday words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..comparison.reaudit import Reaudit
from ..result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Audit
from ..result.problems.reviews import ACTION
from ..text import capitalised, counted, listed, printable
from ..views.alike import verdicts_among_alike
from ..views.scoreboard import attribute_scores
from ..views.sections import section
from ..views.types import Note, ProblemList, ProblemRow, Row, Score, Scoreboard, ScoreRow, Table
from . import opening
from .actions import action_plan, plan_row
from .agenda import Item, the_rest
from .blocks import Block, Chapter, Details, Notice, Signature
from .fitting import clipped, height
from .leading_chart import leading_chart
from .scope import scope
from .statements import STATEMENTS, statements

MOST_PROBLEMS = 8
FEWEST_BESIDE_A_CHART = 2
CONCLUSION_LINES, PLAN_LINES = 10, 7
_SCOPE = (
    "Organisation",
    "Purpose",
    "Period",
    "Data",
    "Scope",
    "Compared by",
    "Model",
    "Controls",
    "Prices",
    "Pay",
    "Withdrew, where",
    "Judged with",
)
_ASIDE = re.compile(r" \([^()]*\b(ratio|interval) [^()]*\)")
_JARGON = re.compile(
    r"(?i)\b(ratios?|intervals?|AUC|association|standard deviations?|noise|band|z|p|Also in|Also where)\b"
)
_HEADINGS = {"Fairness": "Outcomes", "Errors": "Mistakes", "Pay": "Pay"}
_WORDS = {INCONCLUSIVE: "cannot tell", UNDEFINED: "not measured"}
_KEY = (
    "Flagged: a wide gap that chance does not explain. Warning: a sign of risk. Clear: no wide gap. "
    "Cannot tell: too little evidence either way."
)
_CAVEAT = (
    "The groups differ in how often the outcome really happens. An imperfect system can then make its mistakes equally "
    "often in each group, or have its decisions be equally reliable for each, but not both. Which matters more is a "
    "judgement."
)
_LIMITS = (
    "A gap does not show its cause, and nothing here is a legal opinion. The full report has the evidence, the method "
    "and the limits."
)


def board_summary(
    audit: Audit, items: Sequence[Item], since: Reaudit | None, withheld: bool, room: float
) -> tuple[tuple[Chapter, ...], list[str]]:
    """Its chapters, within `room` lines, and what the auditor should know was cut to fit."""
    made = statements(audit)
    said = made.get("conclusion", "")
    conclusion = clipped(said, CONCLUSION_LINES, 0.95)
    covered = [(name, clipped(text, 2, 0.75)) for name, text in scope(audit).pairs if name in _SCOPE]
    chart = leading_chart(audit, [item.problem for item in items if item.is_found], rates_only=True)
    top: list[Block] = [
        *opening.edited(audit),
        Note(opening.headline(audit, withheld, since), strong=True),
        *([Notice(f"{STATEMENTS['conclusion'].label}.", conclusion)] if said else []),
        Details("", tuple(covered)),
        *_scores(audit, since),
        *_directive(audit),
    ]
    end = (
        Note(f"{opening.unsettled(audit, withheld)} {_LIMITS} Record {audit.id}.".strip(), faint=True),
        Signature(clipped(made.get("auditor", ""), 1, 0.5)),
    )

    def pages(count: int, drawn: bool) -> tuple[Chapter, ...]:
        blocks = [*top, chart] if chart and drawn else [*top]
        if items:
            rows, rest = tuple(map(_row, items[:count])), the_rest(items, count, "the full report")
            blocks.append(ProblemList(opening.list_title(items, since), rows, rest))
        if having := opening.with_caveat(items[:count]):
            blocks.append(Notice(f"On {opening.numbers(having)}.", _CAVEAT))
        first, plan = Chapter("summary", "Summary", tuple(blocks)), action_plan(items[:count], PLAN_LINES)
        *before, last = [first, plan] if plan.blocks else [first]
        return (*before, replace(last, blocks=(*last.blocks, *end)))

    def fits(count: int, drawn: bool) -> bool:
        return height(block for chapter in pages(count, drawn) for block in chapter.blocks) <= room

    chosen = sum(bool(item.review.rank) for item in items)
    most = min(chosen if chosen and not since else len(items), MOST_PROBLEMS)
    drawn = fits(min(most, FEWEST_BESIDE_A_CHART), drawn=True)
    count = next((count for count in range(most, 0, -1) if fits(count, drawn)), 0)
    cut = []
    if conclusion != printable(said):
        cut.append("The conclusion is cut short, to keep to two pages.")
    if count < chosen:
        cut.append(f"Two pages have room for {count} of the {chosen} problems that you chose.")
    if any(_is_cut(item) for item in items[:count]):
        cut.append("Long notes and actions are cut short, to keep to two pages.")
    return pages(count, drawn), cut


def _row(item: Item) -> ProblemRow:
    row = item.numbered
    plain = [text for text in (_ASIDE.sub("", each) for each in row.detail) if not _JARGON.search(text)]
    if row.caution not in " ".join(plain):
        plain.insert(0, capitalised(row.caution))
    detail = (clipped(" ".join(plain), 2, 0.8),) if plain else ()
    return replace(row, headline=clipped(row.headline, 2, 0.75), detail=detail, note=clipped(row.note, 2, 0.7))


def _is_cut(item: Item) -> bool:
    own = (item.row.note, *(getattr(item.review, name) for name in ACTION))
    shown = (_row(item).note, *plan_row(item, PLAN_LINES).cells[1:])
    return any(text and printable(text) != cut for text, cut in zip(own, shown, strict=True))


def _scores(audit: Audit, since: Reaudit | None) -> Iterator[Block]:
    if audit.kind == "audit":
        board = attribute_scores(audit, since, "Since the last audit", opening.MOST_ATTRIBUTES)
        # The first score is that of balance, which says how the data is made up and not how anyone is treated.
        rows = tuple(ScoreRow(row.name, tuple(map(_in_words, row.scores[1:]))) for row in board.rows)
        headings = (
            next((new for old, new in _HEADINGS.items() if each.startswith(old)), each) for each in board.columns
        )
        more = "".join(re.findall(r"\d+ more attributes[^.]*\. ?", board.note))
        columns = ("Compared by", *list(headings)[2:])
        if any((verdicts := verdicts_among_alike(audit)).values()):
            further = (
                _in_words(Score(word=each, tone=each))
                for each in (verdicts.get(row.about[0].attribute, "") for row in board.rows)
            )
            rows = tuple(replace(row, scores=(*row.scores, each)) for row, each in zip(rows, further, strict=True))
            columns += ("Among people who are alike" if audit.settings.control else "Prices",)
        if rows and rows[0].scores:
            yield opening.short_names(Scoreboard(columns, rows, f"{more.strip()} {_KEY}".strip(), "At a glance"))
    if (trust := opening.trust(audit, since)).rows:
        yield replace(trust, note=f"{trust.note} From answers to checklists, which were not checked.".strip())


def _directive(audit: Audit) -> Iterator[Table]:
    """The pay figures that an employer in the EU must report, with one line for all categories of worker."""
    if not (tables := [view for view in section(audit, "directive").views if isinstance(view, Table)]):
        return
    whole, *by_category = tables
    *rows, last = whole.rows
    for categories in by_category:
        measured = [row for row in categories.rows if row.cells[-1]]
        wide = [row.cells[0] for row in measured if row.cells[-1] == "yes"]
        said = f"5% or more in {len(wide)} of the {counted(len(measured), 'category', 'categories')} with a figure"
        last = Row((last.cells[0], clipped(f"{said}: {listed(wide, 4)}" if wide else said, 2, 0.5)))
    if not by_category and audit.settings.within:
        last = Row((last.cells[0], "too few people"))
    note = "Gaps are how much less women are paid, as a share of men's pay."
    yield replace(whole, rows=(*rows, last), note=note)


def _in_words(score: Score) -> Score:
    if score.tone in (FLAGGED, WARNING):
        return Score(word=score.tone, tone=score.tone)
    is_verdict = score.tone in (CLEAR, INCONCLUSIVE) or score.word == UNDEFINED
    return Score(word=_WORDS.get(score.tone, score.tone) if is_verdict else score.word, tone=score.tone)
