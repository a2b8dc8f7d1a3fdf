"""Tables that never scroll sideways or cut a figure.

When room runs out, headings fold, then the written interval gives way to the bar that draws it, then the bar
goes, then names fold and are clipped, and last of all the columns continue in a second table underneath.
A text that would fold onto three lines or more runs on under the figures beside it.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.text import Span, Text

from audit_core.views.geometry import Axis, scale_axis, tick_text
from audit_core.views.tables import cells_of, figure_columns
from audit_core.views.types import Table

from . import strips
from .pen import VERDICT_STYLES, Line, Pen, size
from .strips import Piece

GAP = 2
SHORTEST_BAR, GOOD_BAR, LONGEST_BAR = 11, 21, 51
NARROW_NAME, ROOMY_NAME = 12, 28
NAME_LINES, TEXT_LINES = 3, 12


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    figures: bool = False
    styles: Sequence[str] = ()
    rigid: bool = False
    """Set to the left like text, yet never folded."""


class Strip(NamedTuple):
    """The drawing at the end of each row."""

    axis: Axis
    metric: str
    paint: Callable[[int, int], list[Piece]]
    """Given a row's number and a width."""


def columns_of(table: Table, pen: Pen) -> list[Column]:
    grid = [cells_of(table, row) for row in table.rows]
    columns = [
        Column(pen.write(heading), [pen.write(cells[index]) for cells in grid], figures)
        for index, (heading, figures) in enumerate(zip(table.columns, figure_columns(table), strict=False))
    ]
    if any(row.spark for row in table.rows):
        sparks = [strips.spark(row.spark, pen) for row in table.rows]
        columns.append(Column("", sparks, styles=["cyan"] * len(sparks), rigid=True))
    if any(row.verdict for row in table.rows):
        styles = [VERDICT_STYLES.get(row.verdict, "") for row in table.rows]
        columns.append(Column("", [pen.write(row.verdict) for row in table.rows], styles=styles, rigid=True))
    return columns


def table_lines(table: Table, pen: Pen) -> list[Line]:
    scale, strip = table.scale, None
    metric = next((row.bar.metric for row in table.rows if row.bar), None)
    if scale and metric is not None:
        strip = Strip(scale_axis(scale), metric, lambda at, w: strips.bar(table.rows[at], scale, w, pen))
    return grid_lines(table, columns_of(table, pen), strip, pen)


def grid_lines(table: Table, columns: list[Column], strip: Strip | None, pen: Pen) -> list[Line]:
    if not (table.rows and columns):
        return []
    content = [max(map(size, column.cells)) for column in columns]
    natural = [max(wide, size(column.heading)) for column, wide in zip(columns, content, strict=True)]
    folded = [max(wide, _folded(column.heading)) for column, wide in zip(columns, content, strict=True)]
    if strip:
        roomy = _narrowed(columns, folded, ROOMY_NAME)
        for widths, least in ((natural, GOOD_BAR), (folded, SHORTEST_BAR), (roomy, SHORTEST_BAR)):
            if (room := pen.width - _total(widths) - GAP) >= least:
                return _drawn(table, columns, widths, pen, strip, min(room, LONGEST_BAR))
        kept = [at for at, column in enumerate(columns) if not column.heading.endswith("% interval")]
        widths = [roomy[at] for at in kept]
        if (room := pen.width - _total(widths) - GAP) >= SHORTEST_BAR:
            return _drawn(table, [columns[at] for at in kept], widths, pen, strip, min(room, LONGEST_BAR))
    if _total(natural) <= pen.width:
        return _drawn(table, columns, natural, pen)
    drawn: list[Line] = []
    judged = any(row.verdict for row in table.rows)
    for block in _blocks(_narrowed(columns, folded, NARROW_NAME), pen.width, judged):
        chosen, widths = [columns[at] for at in block], [folded[at] for at in block]
        fitting = (_narrowed(chosen, widths, limit) for limit in range(pen.width, 1, -1))
        widths = next((each for each in fitting if _total(each) <= pen.width), _narrowed(chosen, widths, 2))
        drawn += ([Line(Text())] if drawn else []) + _drawn(table, chosen, widths, pen)
    return drawn


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def _folded(heading: str) -> int:
    """The width of a heading on two lines, within reason."""
    words = heading.split()
    halves = (max(size(" ".join(words[:at])), size(" ".join(words[at:]))) for at in range(len(words)))
    return min(min(halves, default=0), 16)


def _narrowed(columns: Sequence[Column], widths: Sequence[int], limit: int) -> list[int]:
    return [w if c.figures or c.rigid else min(w, limit) for c, w in zip(columns, widths, strict=True)]


def _blocks(widths: Sequence[int], room: int, judged: bool) -> list[list[int]]:
    """Which columns go in each table. All repeat the first; the verdict stays with the leading figures."""
    verdict = [len(widths) - 1] * judged
    blocks = [[0, *verdict]]
    for at in range(1, len(widths) - judged):
        if len(blocks[-1]) > 1 and _total([widths[each] for each in (*blocks[-1], at)]) > room:
            blocks.append([0])
        blocks[-1].append(at)
    return [sorted(block) for block in blocks]


def _drawn(
    table: Table, columns: list[Column], widths: list[int], pen: Pen, strip: Strip | None = None, bar: int = 0
) -> list[Line]:
    def pieces(cells: Sequence[str], styles: Sequence[str]) -> list[Piece]:
        return [
            (_padded(cell, width, column.figures), style)
            for cell, width, column, style in zip(cells, widths, columns, styles, strict=True)
        ]

    folds = [pen.wrap(c.heading, width, NAME_LINES)[::-1] for c, width in zip(columns, widths, strict=True)]
    headings = [pieces(cells, ["dim"] * len(cells)) for cells in zip_longest(*folds, fillvalue="")][::-1]
    if strip:
        labels = [(tick, tick_text(strip.metric, tick)) for tick in strip.axis.ticks]
        headings[-1].append((strips.ticks(strip.axis, labels, bar), "dim"))
    drawn = [Line(text) for text in map(text_of, headings) if text]
    limits = [NAME_LINES] + [TEXT_LINES] * (len(columns) - 1)
    last = max(at for at, column in enumerate(columns) if not (at and (column.figures or column.rigid)))
    for at, row in enumerate(table.rows):
        styles = [column.styles[at] if column.styles else "" for column in columns]
        folds = [pen.wrap(c.cells[at], w, most) for c, w, most in zip(columns, widths, limits, strict=True)]
        if last and len(folds[last]) > 2:
            folds[last][1:] = _run_on(columns[last].cells[at], folds[last], _total(widths[last:]), pen)
        first, *rest = (pieces(cells, styles) for cells in zip_longest(*folds, fillvalue=""))
        drawn.append(Line(text_of(first + (strip.paint(at, bar) if strip else [])), row.about, selectable=True))
        drawn += [Line(text_of(each), row.about) for each in rest]
    return drawn


def _run_on(cell: str, folded: list[str], width: int, pen: Pen) -> list[str]:
    """A cell's later lines, which can use the room under the figures to their right."""
    return pen.wrap(" ".join(cell.split()).removeprefix(" ".join(folded[0].split())).lstrip(), width, TEXT_LINES - 1)


def _padded(cell: str, width: int, right: bool) -> str:
    padding = " " * (width - size(cell))
    return (padding + cell if right else cell + padding) + " " * GAP


def text_of(pieces: Sequence[Piece]) -> Text:
    plain, spans, at = "".join(text for text, _ in pieces).rstrip(), [], 0
    for text, style in pieces:
        if style and at < len(plain):
            spans.append(Span(at, min(at + len(text), len(plain)), style))
        at += len(text)
    return Text(plain, spans=spans)
