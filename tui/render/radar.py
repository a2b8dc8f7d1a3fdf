"""A radar with each axis named and scored at its tip."""

from audit_core.views.geometry import Point, outline, runs, spoke
from audit_core.views.tables import score_text
from audit_core.views.types import Radar

from .canvas import GUIDE, Canvas
from .pen import Line, Pen, size
from .prose import legend


def radar_lines(radar: Radar, pen: Pen) -> list[Line]:
    count = len(radar.axes)
    rows = 19 if pen.width >= 110 else 15 if count > 10 and pen.width >= 70 else 13
    width = min(pen.width, rows * 2 + 2 * (max(size(pen.write(axis)) for axis in radar.axes) + 8))
    canvas = Canvas(width, rows + 2, pen)
    radius = min(rows * 2 - 2, width - 24)

    def place(point: Point) -> Point:
        return width // 2 * 2 + 0.5 + point[0] * radius, rows * 2 + 5.5 + point[1] * radius - 2

    for ring, every in ((1.0, 2), (0.5, 4)):
        for run in runs(outline([ring] * count)):
            if ring == 1 or not pen.ascii:
                canvas.line(list(map(place, run)), GUIDE, every)
    canvas.write(*canvas.cell(place((0, 0))), pen.draw("·"), GUIDE)
    # The present series comes first, and is drawn last so that it lies on top.
    shapes = [(index, runs(outline(s.values[:count]))) for index, s in enumerate(radar.series)][::-1]
    for index, shape in shapes:
        for run in shape:
            canvas.line(list(map(place, run)), pen.marker(index)[1], 2 if index else 1)
    for index, shape in shapes:
        for corner in (corner for run in shape for corner in run):
            canvas.write(*canvas.cell(place(corner)), *pen.marker(index))
    _label(canvas, radar, [canvas.cell(place(spoke(index, count))) for index in range(count)])
    drawn = [Line(text) for text in canvas.rows() if text]
    entries = [(pen.marker(index), series.name) for index, series in enumerate(radar.series)]
    return drawn + legend([*entries, ((pen.draw("·"), GUIDE), "centre 0%, rim 100%")], pen)


def _label(canvas: Canvas, radar: Radar, tips: list[tuple[int, int]]) -> None:
    pen, count, last = canvas.pen, len(tips), len(canvas.cells) - 1
    values = radar.series[0].values if radar.series else ()
    names = [pen.write(axis) for axis in radar.axes]
    scores = [score_text(value) for value in (*values, *[None] * count)[:count]]

    def put(index: int, column: int, row: int, text: str) -> None:
        canvas.write(column, row, text)
        canvas.write(column + size(text) + 1, row, scores[index], "bold")

    for index, row in [(0, tips[0][1] - 1)] + ([(count // 2, tips[count // 2][1] + 1)] if count % 2 == 0 else []):
        name = pen.clip(names[index], canvas.columns - 6)
        put(index, max(0, tips[index][0] - (size(name) + len(scores[index])) // 2), row, name)
    sides = (range(1, (count + 1) // 2), range(count - 1, count // 2, -1))
    # A label starts beyond all that is drawn in its rows, so it never covers the chart.
    inked = [[at for at, (text, _) in enumerate(row) if text != " "] for row in canvas.cells]
    for right, side in zip((True, False), sides, strict=True):
        rows: list[int] = []
        for index in side:
            rows.append(min(last, max(tips[index][1], rows[-1] + 1 if rows else 0)))
        for index, row, below in zip(side, rows, [*rows[1:], last + count % 2], strict=True):
            for height in range(1, max(1, min(2, below - row)) + 1):
                ink = [tips[index][0], *(at for each in inked[row : row + height] for at in each)]
                edge = max(ink) + 2 if right else min(ink) - 1
                room = (canvas.columns - edge if right else edge) - len(scores[index]) - 1
                if size(names[index]) <= room:
                    break
            whole_words = size(names[index].partition(" ")[0]) <= room
            *upper, name = pen.wrap(names[index], max(room, 2), height if whole_words else 1)
            for text in upper:
                canvas.write(edge if right else edge - size(text), row, text)
            column = edge if right else edge - size(name) - len(scores[index]) - 1
            put(index, column, row + len(upper), name)
