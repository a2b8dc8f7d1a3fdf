"""The summary for a board: two pages at most, in everyday words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..comparison.reaudit import Reaudit
from ..result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Audit
from ..text import capitalised
from ..views.scoreboard import attribute_scores
from ..views.types import Note, ProblemList, ProblemRow, Score, Scoreboard, ScoreRow
from . import opening
from .actions import plan_of
from .agenda import Item, the_rest
from .blocks import Block, Details, Notice, Signature
from .fitting import clipped, height
from .leading_chart import leading_chart
from .scope import scope
from .statements import STATEMENTS, statements

MOST_PROBLEMS = 8
CONCLUSION_LINES = 12
_SCOPE = ("Organisation", "Purpose", "Period", "Data", "Compared by")
_ASIDE = re.compile(r" \([^()]*\bratio [^()]*\)")
_JARGON = re.compile(r"(?i)\b(ratios?|intervals?|AUC|association|standard deviations?|noise|band|z|p|Also in)\b")
_HEADINGS = {"Fairness": "Outcomes", "Errors": "Mistakes"}
_WORDS = {INCONCLUSIVE: "cannot tell", UNDEFINED: "not measured"}
_KEY = (
    "Flagged: a wide gap that chance does not explain. Warning: a sign of risk. Clear: no wide gap. "
    "Cannot tell: too little evidence either way."
)
_CAVEAT = (
    "The groups differ in how often the outcome really happens. A system that makes mistakes then cannot both wrong "
    "every group equally often and be equally reliable for each. Which matters more is a judgement."
)
_LIMITS = (
    "A gap does not show its cause, and nothing here is a legal opinion. The full report has the evidence, the method "
    "and the limits."
)


def board_summary(
    audit: Audit, items: Sequence[Item], since: Reaudit | None, withheld: bool, room: float
) -> tuple[list[Block], list[str]]:
    """Its blocks, within `room` lines, and what the auditor should know was cut to fit."""
    made = statements(audit)
    said = made.get("conclusion", "")
    conclusion = clipped(said, CONCLUSION_LINES, 0.95)
    covered = [(name, clipped(text, 2, 0.75)) for name, text in scope(audit).pairs if name in _SCOPE]
    chart = leading_chart(audit, [item.problem for item in items if item.is_found], rates_only=True)
    top: list[Block] = [
        *opening.edited(audit),
        Note(opening.headline(audit, withheld), strong=True),
        *([Notice(f"{STATEMENTS['conclusion'].label}.", conclusion)] if said else []),
        Details("", tuple(covered)),
        *_scores(audit, since),
        *([chart] if chart else []),
    ]
    end: list[Block] = [
        Note(f"{opening.unsettled(audit)} {_LIMITS} Record {audit.id}.".strip(), faint=True),
        Signature(clipped(made.get("auditor", ""), 1, 0.5)),
    ]

    def pages(count: int) -> list[Block]:
        title = opening.list_title(items, since)
        problems = ProblemList(title, tuple(map(_row, items[:count])), the_rest(items, count, "the full report"))
        having = opening.with_caveat(items[:count])
        caveat = [Notice(f"On {opening.numbers(having)}.", _CAVEAT)] if having else []
        return [*top, *([problems] if items else []), *caveat, *end]

    chosen = sum(bool(item.review.rank) for item in items)
    most = chosen if chosen and not since else max(chosen, MOST_PROBLEMS)
    count = next((count for count in range(most, 0, -1) if height(pages(count)) <= room), 0)
    cut = ["The conclusion is cut short, to keep to two pages."] * (conclusion != clipped(said, len(said)))
    cut += [f"Two pages have room for {count} of the {chosen} problems that you chose."] * (count < chosen)
    return pages(count), cut


def _row(item: Item) -> ProblemRow:
    row = item.numbered
    plain = [text for text in (_ASIDE.sub("", each) for each in row.detail) if not _JARGON.search(text)]
    recommendation, owner, due, response = (clipped(text, 2, 0.75) for text in plan_of(item))
    plan = (
        recommendation and (f"Recommended: {recommendation}" if item.review.recommendation else recommendation),
        ", ".join(filter(None, (owner and f"Owner: {clipped(owner, 1, 0.3)}", due and f"by {clipped(due, 1, 0.3)}"))),
        response and f"Management: {response}",
    )
    texts = (clipped(" ".join(plain), 2, 0.8), *plan)
    detail = tuple(capitalised(text) + "." * (text[-1] not in ".…!?") for text in texts if text)
    return replace(row, headline=clipped(row.headline, 2, 0.75), detail=detail, note=clipped(row.note, 2, 0.7))


def _scores(audit: Audit, since: Reaudit | None) -> Iterator[Block]:
    if audit.kind == "audit":
        board = attribute_scores(audit, since, "Since the last audit", opening.MOST_ATTRIBUTES)
        # The first score is that of balance, which says how the data is made up and not how anyone is treated.
        rows = tuple(ScoreRow(row.name, tuple(map(_in_words, row.scores[1:]))) for row in board.rows)
        headings = (
            next((new for old, new in _HEADINGS.items() if each.startswith(old)), each) for each in board.columns
        )
        more = "".join(re.findall(r"\d+ more attributes[^.]*\. ?", board.note))
        if rows and rows[0].scores:
            columns = ("Compared by", *list(headings)[2:])
            yield opening.short_names(Scoreboard(columns, rows, f"{more.strip()} {_KEY}".strip(), "At a glance"))
    if (trust := opening.trust(audit, since)).rows:
        note = "From the organisation's own answers, which were not checked."
        more = f" {len(trust.rows) - opening.MOST_ATTRIBUTES} more are in the full report."
        rows = trust.rows[: opening.MOST_ATTRIBUTES]
        yield replace(trust, rows=rows, note=note + more * (len(rows) < len(trust.rows)))


def _in_words(score: Score) -> Score:
    if score.tone in (FLAGGED, WARNING):
        return Score(whose=score.whose, word=score.tone, tone=score.tone)
    is_verdict = score.tone in (CLEAR, INCONCLUSIVE) or score.word == UNDEFINED
    return Score(word=_WORDS.get(score.tone, score.tone) if is_verdict else score.word, tone=score.tone)
