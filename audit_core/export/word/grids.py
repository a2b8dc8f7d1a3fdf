"""Tables in a Word file: their cells, their bars, and widths that fit the page."""

from collections.abc import Iterator, Sequence

from ...result import Measurement
from ...result.formatting import WITHHELD
from ...views import geometry
from ...views.tables import as_table, cells_of, figure_columns
from ...views.types import Boxes, HeatMap, Row, Scale, Score, Scoreboard, Table
from .. import palette, svg
from ..pages import _across_pages as across_pages
from .file import CELL_MARGIN, TABLE_SIZE, TEXT_WIDTH, Inline, Para, Span, TableCell, WordFile
from .pictures import Picture

LONGEST_WORD = 90
"""In points. A longer word may be broken."""
_BADGE = 68
_STRIP_SCALE = 0.68
_SCORE_SCALE = 0.3


def cell(*parts: Inline, style: str = "TableText", ground: str = "") -> TableCell:
    return TableCell([Para(style, parts)], ground)


def badge(word: str) -> Span:
    colours = palette.badge(word)
    return Span(f" {word} ".replace(" ", "\xa0") if word else "", "Verdict", colours.text, colours.ground)


def heading(file: WordFile, title: str) -> None:
    if title:
        file.paragraph("Heading2", title)


def aside(file: WordFile, text: str) -> None:
    if text:
        file.paragraph("Aside", text)


def table(file: WordFile, whole: Table) -> None:
    for _, part in across_pages(whole):
        barred = [row.bar for row in part.rows if row.bar]
        if part.scale and barred:
            ticks = svg.strip_ticks(geometry.scale_axis(part.scale), barred[0].metric)
            _grid(file, part, [ticks, *(svg.bar(row, part.scale) for row in part.rows)])
        else:
            _grid(file, part)


def boxes(file: WordFile, chart: Boxes) -> None:
    axis = geometry.box_axis(chart)
    _grid(file, as_table(chart), [svg.strip_ticks(axis, chart.metric), *svg.boxes(chart, axis)])


def heat_map(file: WordFile, chart: HeatMap) -> None:
    shades, meaning = geometry.shades(chart)
    for start, part in across_pages(as_table(chart)):
        _grid(file, part, shades=[row[start - 1 : start + len(part.columns) - 2] for row in shades])
    aside(file, meaning)


def _grid(file: WordFile, part: Table, strips: Sequence[str] = (), shades: Sequence[Sequence[float | None]] = ()) -> None:
    """`strips` are pictures for a last column, the first of them its axis."""
    are_figures = figure_columns(part)
    header = [
        cell(name, style="TableFigureHeading" if is_figures else "TableHeading")
        for name, is_figures in zip(part.columns, are_figures, strict=True)
    ]
    rows = [
        list(map(_text_cell, cells_of(part, row), are_figures, (None, *(shades[at] if shades else [None] * len(header)))))
        for at, row in enumerate(part.rows)
    ]

    def add_column(name: Inline, contents: Iterator[Inline]) -> None:
        header.append(cell(name, style="TableHeading"))
        for row, content in zip(rows, contents, strict=True):
            row.append(cell(content))

    if any(row.spark for row in part.rows):
        add_column("over time", (Picture(svg.spark(row.spark), f"Trend of {row.cells[0]}") for row in part.rows))
    if any(row.verdict for row in part.rows):
        add_column("verdict", (badge(row.verdict) for row in part.rows))
    if strips:
        drawn = (_strip(strip, row) for strip, row in zip(strips[1:], part.rows, strict=True))
        add_column(Picture(strips[0], "The scale of the bars below", _STRIP_SCALE), drawn)
    heading(file, part.title)
    file.table(widths(header, rows, len(header) - len(part.columns)), rows, header, keep=bool(part.note))
    aside(file, part.note)


def _strip(strip: str, row: Row) -> Inline:
    return Picture(strip, "Drawn to scale: " + ", ".join(filter(None, row.cells)), _STRIP_SCALE) if strip else ""


def _text_cell(text: str, is_figure: bool, darkness: float | None) -> TableCell:
    style = "TableFigure" if is_figure else "TableText"
    if darkness is None:
        return cell(Span(text, "Withheld" if text == WITHHELD else ""), style=style)
    colours = palette.shade(darkness)
    return cell(Span(text, colour=colours.text), style=style, ground=colours.ground)


def scoreboard(file: WordFile, board: Scoreboard) -> None:
    header = [cell(name, style="TableHeading") for name in board.columns]
    rows = [[cell(Span(row.name, "Strong")), *(cell(*_score(each)) for each in row.scores)] for row in board.rows]
    heading(file, board.title)
    file.table(widths(header, rows), rows, header, keep=bool(board.note))
    aside(file, board.note)


def _score(score: Score) -> Iterator[Inline]:
    if score.fill is not None:
        row = Row((), verdict=score.tone, bar=Measurement(value=score.fill))
        yield from (Picture(svg.bar(row, Scale(0, 1, filled=True)), f"A bar at {score.text}", _SCORE_SCALE), " ")
    yield Span(score.text and f"{score.text} ", "Strong")
    yield Span(score.whose and f"{score.whose} ", "Soft")
    yield Span(score.word, "Strong", palette.colour("soft", score.tone))


def widths(header: Sequence[TableCell], rows: Sequence[Sequence[TableCell]], fixed: int = 0) -> list[float]:
    """First what each column needs, then the rest to those whose text would wrap.

    The last `fixed` columns neither grow nor shrink, so that verdicts and bars line up from table to table.
    """
    least, most = [], []
    for top, *cells in zip(header, *rows, strict=True):
        (word, whole), needs = _needs(top), [_needs(each) for each in cells]
        least.append(max([word, *(each[0] for each in needs)]))
        most.append(max([least[-1], min(whole, 1.5 * LONGEST_WORD), *(min(each[1], TEXT_WIDTH) for each in needs)]))
    if sum(least) < TEXT_WIDTH < sum(most):
        share = (TEXT_WIDTH - sum(least)) / (sum(most) - sum(least))
        return [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    growing = len(most) - fixed
    if sum(most) > TEXT_WIDTH:
        share = (TEXT_WIDTH - sum(least[growing:])) / sum(least[:growing])
        return [width * share for width in least[:growing]] + least[growing:]
    # The eye cannot follow a row of two cells across a whole page.
    spare = max(0, TEXT_WIDTH * (0.55 if len(most) == 2 else 1) - sum(most))
    return [width + spare / growing * (at < growing) for at, width in enumerate(most)]


def _needs(content: TableCell) -> tuple[float, float]:
    """The width of what cannot be broken, and of the whole on one line."""
    least = most = 0.0
    for paragraph in content.paragraphs:
        whole = 0.0
        for part in paragraph.parts:
            if isinstance(part, Picture):
                length = word = part.size[0]
            else:
                text = part if isinstance(part, str) else part.text
                is_badge = isinstance(part, Span) and part.style == "Verdict"
                length = max(_length(text), _BADGE) if is_badge else _length(text)
                is_whole = is_badge or paragraph.style == "TableFigure"
                word = min(length if is_whole else max(map(_length, text.split()), default=0), LONGEST_WORD)
            least, whole = max(least, word), whole + length
        most = max(most, whole)
    return least + CELL_MARGIN, most + CELL_MARGIN


def _length(text: str) -> float:
    return svg._length(text) * TABLE_SIZE / 12
