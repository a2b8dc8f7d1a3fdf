"""The views that are tables in a Word file, with their bars."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...result import INCONCLUSIVE, SERIOUS
from ...result.formatting import WITHHELD
from ...stats.changes import IMPROVED, WORSENED
from ...views import geometry
from ...views.tables import as_table, cells_of, figure_columns
from ...views.types import Boxes, HeatMap, Row, Score, Scoreboard, Table
from .. import palette, svg
from ..pages import across_pages
from .content import Inline, Picture, Span, TableCell, cell
from .file import FINDING_INDENT, TEXT_WIDTH, WordFile
from .widths import fitted

_STRIP_SCALE = 0.65
_METER = '<svg class="{}" viewBox="0 0 88 9">{}</svg>'


class _Layout(NamedTuple):
    style: str = "ReportTable"
    indent: float = 0
    shares: tuple[float, ...] = ()
    """Of the width, for the first columns."""
    is_form: bool = False
    """Its cells are all text, even those that start like a figure."""


_PLAIN = _Layout()
_BY_CHAPTER = {
    "problems": _Layout("ReportEvidence", FINDING_INDENT, (0.28,)),
    "actions": _Layout("ReportForm", 0, (0.22, 0.3, 0.13, 0.11), is_form=True),
}


def heading(file: WordFile, title: str) -> None:
    if title:
        file.paragraph("Heading2", title)


def aside(file: WordFile, text: str, indented: bool = False) -> None:
    if text:
        file.paragraph("FindingAside" if indented else "Aside", text)


def word(text: str, tone: str) -> Span:
    """A verdict or trend, in its colour."""
    return Span(text, "Strong" if tone in (*SERIOUS, IMPROVED, WORSENED) else "", palette.colour("soft", tone))


def table(file: WordFile, whole: Table, chapter: str = "") -> None:
    for _, part in across_pages(whole):
        barred = [row.bar for row in part.rows if row.bar]
        if part.scale and barred:
            ticks = svg.strip_ticks(geometry.scale_axis(part.scale), barred[0].metric)
            _grid(file, part, [ticks, *(svg.bar(row, part.scale) for row in part.rows)])
        else:
            _grid(file, part, layout=_BY_CHAPTER.get(chapter, _PLAIN))


def boxes(file: WordFile, chart: Boxes) -> None:
    axis = geometry.box_axis(chart)
    _grid(file, as_table(chart), [svg.strip_ticks(axis, chart.metric), *svg.boxes(chart, axis)])


def heat_map(file: WordFile, chart: HeatMap) -> None:
    shades, meaning = geometry.shades(chart)
    for start, part in across_pages(as_table(chart)):
        _grid(file, part, shades=[row[start - 1 :] for row in shades])
    aside(file, meaning)


def _grid(
    file: WordFile,
    part: Table,
    strips: Sequence[str] = (),
    shades: Sequence[Sequence[float | None]] = (),
    layout: _Layout = _PLAIN,
) -> None:
    """`strips` are pictures for a last column, the first of them its axis."""
    are_figures = [each and not layout.is_form for each in figure_columns(part)]
    header = list(map(_heading_cell, part.columns, are_figures))
    rows = [
        list(map(_text_cell, cells_of(part, row), are_figures, [None, *shades[at]] if shades else [None] * len(header)))
        for at, row in enumerate(part.rows)
    ]

    def add_column(name: Inline, contents: Iterable[Inline]) -> None:
        header.append(cell(name, style="TableHeading"))
        for row, content in zip(rows, contents, strict=True):
            row.append(cell(content))

    if any(row.spark for row in part.rows):
        add_column(
            "over time", (Picture(svg.spark(row.spark), f"Trend of {row.cells[0]}", _STRIP_SCALE) for row in part.rows)
        )
    if any(row.verdict for row in part.rows):
        add_column("verdict", (word(row.verdict, row.verdict) for row in part.rows))
    if strips:
        add_column(Picture(strips[0], "The scale of the bars below", _STRIP_SCALE), map(_strip, strips[1:], part.rows))
    room, given = TEXT_WIDTH - layout.indent, len(layout.shares)
    widths = [room * share for share in layout.shares]
    widths += fitted([row[given:] for row in (header, *rows)], room - sum(widths), len(header) - len(part.columns))
    heading(file, part.title)
    file.table(widths, rows, header, layout.style, layout.indent, keep=bool(part.note))
    aside(file, part.note, bool(layout.indent))


def _strip(strip: str, row: Row) -> Inline:
    return Picture(strip, "Drawn to scale: " + ", ".join(filter(None, row.cells)), _STRIP_SCALE) if strip else ""


def _heading_cell(text: str, is_figure: bool) -> TableCell:
    return cell(text, style="TableFigureHeading" if is_figure else "TableHeading")


def _text_cell(text: str, is_figure: bool, darkness: float | None) -> TableCell:
    style = "TableFigure" if is_figure else "TableText"
    if darkness is not None:
        colours = palette.shade(darkness)
        return cell(Span(text, colour=colours.text), style=style, ground=colours.ground)
    if text.startswith("  "):
        return cell(text.lstrip(), style="TableDetail")
    return cell(Span(text, "Withheld" if text == WITHHELD else ""), style=style)


def scoreboard(file: WordFile, board: Scoreboard) -> None:
    header, rows = [_heading_cell(board.columns[0], False)], [[cell(row.name)] for row in board.rows]
    for at, name in enumerate(board.columns[1:]):
        scores = [row.scores[at] for row in board.rows]
        barred = any(score.fill is not None for score in scores)
        are_figures = not barred and any(score.text for score in scores) and not any(score.word for score in scores)
        header.append(
            cell(name, style="TableScoreHeading")._replace(span=3) if barred else _heading_cell(name, are_figures)
        )
        for row, score in zip(rows, scores, strict=True):
            row += _score(score, barred, are_figures)
    heading(file, board.title)
    file.table(fitted([header, *rows], TEXT_WIDTH), rows, header, keep=bool(board.note))
    aside(file, board.note)


def _score(score: Score, barred: bool, is_figure: bool) -> Iterator[TableCell]:
    remark = (word(score.word, score.tone), "  " if score.word and score.whose else "", score.whose)
    if barred:
        tone = score.tone if score.tone in (*SERIOUS, INCONCLUSIVE) else ""
        meter = svg.meter(score.fill, tone)
        yield cell(score.text, style="TableScore")
        yield cell(Picture(_METER.format(tone, meter), f"A bar at {score.text}") if meter else "")
        yield cell(*remark)
    else:
        gap = " " if score.text and (score.word or score.whose) else ""
        yield cell(score.text, gap, *remark, style="TableFigure" if is_figure else "TableText")
