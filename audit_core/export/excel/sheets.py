"""The blocks that get a sheet of their own, as columns of text and numbers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...views import geometry
from ...views.tables import as_table
from ...views.types import Boxes, HeatMap, Lines, Note, ProblemList, Radar, Scoreboard, Table
from ..blocks import Block, Details, Findings, Requirements
from .numbers import SheetColumn, columns, figures

Tabular = Table | Radar | HeatMap | Boxes | Lines | Scoreboard | ProblemList | Findings | Requirements


class Sheet(NamedTuple):
    title: str
    columns: tuple[SheetColumn, ...]
    note: str = ""
    shades: Sequence[Sequence[float | None]] = ()


def gathered(blocks: Sequence[Block]) -> Iterator[Block]:
    """A chapter's problems as one list. A table that stood under one of them is named after it."""
    lists = [block for block in blocks if isinstance(block, ProblemList)]
    under = ""
    for block in blocks:
        if isinstance(block, ProblemList):
            under = block.rows[0].headline if len(block.rows) == 1 else ""
            if block is lists[0]:
                note = " ".join(each.note for each in lists if each.note)
                yield replace(block, rows=tuple(row for each in lists for row in each.rows), note=note)
        elif under and isinstance(block, Table) and not block.title:
            yield replace(block, title=f"Problem {under}")
        elif under and isinstance(block, Note) and block.faint:
            yield Details("", ((f"Problem {under}", block.text),))
        else:
            yield block


def sheet_of(block: Tabular) -> Sheet:
    match block:
        case Table():
            found = tuple(columns(block))
            if any(verdicts := tuple(row.verdict for row in block.rows)):
                found += (SheetColumn("verdict", verdicts, is_verdicts=True),)
            return Sheet(block.title, found, block.note)
        case Scoreboard():
            return Sheet(block.title or block.columns[0], tuple(_scores(block)), block.note)
        case ProblemList():
            rows = ((r.tag, r.headline, " ".join(r.detail), r.fate, r.status, r.note) for r in block.rows)
            headings = ("verdict", "problem", "evidence", "since the last audit", "status", "note")
            return Sheet(block.title or "Problems", _texts(headings, rows), block.note)
        case Findings():
            found_rows = (
                (found.verdict or "note", found.message, *((review.status, review.note) if review else ("", "")))
                for found, review in block.findings
            )
            return Sheet(block.title, _texts(("verdict", "finding", "status", "note"), found_rows))
        case Requirements():
            items = (
                (
                    i.reference,
                    i.topic,
                    i.status,
                    "\n".join(f"{e.label}: {e.text}".removeprefix(": ") for e in i.evidence),
                )
                for i in block.items
            )
            return Sheet(block.title, _texts(("item", "subject", "status", "evidence"), items))
        case HeatMap():
            shades, meaning = geometry.shades(block)
            return Sheet(block.title, tuple(_chart(block)), f"{block.note} {meaning}".strip(), shades=shades)
    return Sheet(block.title, tuple(_chart(block)), block.note)


def _texts(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> tuple[SheetColumn, ...]:
    """Without the columns that nothing stands in."""
    found = [
        SheetColumn(heading, cells, is_verdicts=heading in ("verdict", "status"))
        for heading, cells in zip(headings, zip(*rows, strict=True), strict=False)
    ]
    return tuple(column for column in found if any(column.cells))


def _chart(chart: Radar | HeatMap | Boxes | Lines) -> list[SheetColumn]:
    table = as_table(chart)
    found = list(columns(table, is_chart=True))
    if isinstance(chart, Lines):
        at = 0 if chart.joined else 1
        heading, places = table.columns[at], tuple(row.cells[at] for row in table.rows)
        found[at : at + 1] = [SheetColumn(heading, places)] if chart.x_labels else figures(heading, places)
    return found


def _scores(board: Scoreboard) -> Iterator[SheetColumn]:
    yield SheetColumn(board.columns[0], tuple(row.name for row in board.rows))
    for at, heading in enumerate(board.columns[1:]):
        scores = [row.scores[at] for row in board.rows]
        has_figures = any(score.text for score in scores)
        if has_figures:
            yield from figures(heading or "score", [score.text for score in scores])
        if any(whose := tuple(score.whose for score in scores)):
            yield SheetColumn("group", whose)
        if any(words := tuple(score.word for score in scores)):
            yield SheetColumn("verdict" if has_figures else heading or "change", words, is_verdicts=True)
