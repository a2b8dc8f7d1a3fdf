"""Heat maps, boxes, and line and scatter charts."""

from rich.text import Text

from audit_core.registry import describe
from audit_core.views.geometry import (
    Point,
    box_axis,
    drawable,
    line_axes,
    runs,
    series_points,
    shades,
    tick_text,
    x_ticks,
)
from audit_core.views.tables import as_table
from audit_core.views.types import Boxes, HeatMap, Lines

from . import strips
from .canvas import GUIDE, Canvas
from .pen import Line, Pen, size
from .prose import legend, paragraph
from .table import GAP, NARROW_NAME, SHORTEST_BAR, Column, Strip, columns_of, grid_lines

WIDEST_CHART = 120
MOST_MARKERS = 16
SEVERAL = ("*", "bold")


def heat_lines(chart: HeatMap, pen: Pen) -> list[Line]:
    table, (dark, meaning) = as_table(chart), shades(chart)
    names, *columns = columns_of(table, pen)

    def shaded(index: int, column: Column, compact: bool) -> Column:
        cells = []
        for cell, values, row in zip(column.cells, chart.values, dark, strict=True):
            value, shade = values[index], row[index]
            block = " " if shade is None else pen.draw("░▒▓█"[round(shade * 3)])
            if compact and shade is not None:
                cell = f"{value:.2f}".replace("0.", ".")
            cells.append(cell + block if compact else f"{cell} {block * 2}")
        return Column(column.heading, cells, figures=True)

    # A square that would have to be split keeps its shape with shorter figures, where those lose little.
    wide = sum(max(map(size, (*each.cells, *each.heading.split()))) + 3 + GAP for each in columns if each.cells)
    fractions = all(abs(drawable(value) or 0) <= 1 for row in chart.values for value in row)
    compact = wide + NARROW_NAME > pen.width and fractions and describe(chart.metric).unit == "number"
    drawn = grid_lines(table, [names, *(shaded(*each, compact) for each in enumerate(columns))], None, pen)
    for line in drawn:
        line.text.highlight_regex("[░▒▓█]+", "cyan")
    return drawn + paragraph(f"{pen.draw('░▒▓█')} {meaning}", pen, "dim")


def box_lines(chart: Boxes, pen: Pen) -> list[Line]:
    table = as_table(chart)
    axis = box_axis(chart)
    name, lowest, _, median, _, highest = columns_of(table, pen)
    columns = [name, lowest, median, highest]
    needed = sum(max(map(size, (column.heading, *column.cells))) + GAP for column in columns)
    if needed + 2 * SHORTEST_BAR > pen.width:
        columns = [name, median]
    strip = Strip(axis, chart.metric, lambda at, width: strips.box(chart.boxes[at][1], axis, width, pen))
    return grid_lines(table, columns, strip, pen)


def chart_lines(chart: Lines, pen: Pen) -> list[Line]:
    across, up = line_axes(chart)
    steps = len(up.ticks) - 1
    rows = steps * round((12 if pen.width >= 110 else 9) / steps) + 1
    labels = {round((1 - up.place(t)) * (rows - 1)): tick_text(chart.metric, t) for t in up.ticks}
    margin = max(map(len, labels.values())) + 1
    width = min(pen.width, WIDEST_CHART) - margin - 1
    canvas = Canvas(width, rows, pen)

    def place(point: Point) -> Point:
        return across.place(point[0]) * (width - 1) * 2, 1 + (1 - up.place(point[1])) * (rows - 1) * 4

    for mark in chart.marks:
        for column in range(width):
            canvas.dot((column * 2, place((0, mark))[1]), GUIDE)
    shapes = [[list(map(place, run)) for run in runs(series_points(each))] for each in chart.series]
    crowded = _plot(canvas, shapes, chart.joined)
    drawn = [
        Text.assemble((f"{labels.get(at, ''):>{margin - 1}} {pen.draw('┤' if at in labels else '│')}", GUIDE), row)
        for at, row in enumerate(canvas.rows())
    ]
    named = [(tick, pen.clip(pen.write(name), width // 3)) for tick, name in x_ticks(chart, across)]
    notches = {strips.column_of(across, tick, width) for tick, _ in named if len(named) * 3 < width}
    foot = [
        pen.draw("└" + "".join("┬" if at in notches else "─" for at in range(width))),
        " " + strips.ticks(across, named, width, gap=2),
    ]
    if title := pen.clip(pen.write(chart.x_title), width):
        foot.append(" " * (1 + (width - size(title)) // 2) + title)
    drawn += [Text.assemble((" " * margin + text, GUIDE)) for text in foot]
    entries = [(pen.marker(index), series.name) for index, series in enumerate(chart.series) if series.name]
    return [*map(Line, drawn), *legend(entries + [(SEVERAL, "several in one place")] * crowded, pen)]


def _plot(canvas: Canvas, shapes: list[list[list[Point]]], joined: bool) -> bool:
    """Draw each series, and say whether markers had to share a cell."""
    markers: dict[tuple[int, int], set[int]] = {}
    for index, shape in enumerate(shapes):
        for run in shape:
            if joined:
                canvas.line(run, canvas.pen.marker(index)[1])
            every = -(-len(run) // MOST_MARKERS) if joined else 1
            for point in run[index % every :: every]:
                markers.setdefault(canvas.cell(point), set()).add(index)
    for cell, owners in markers.items():
        canvas.write(*cell, *(SEVERAL if len(owners) > 1 else canvas.pen.marker(min(owners))))
    return any(len(owners) > 1 for owners in markers.values())
