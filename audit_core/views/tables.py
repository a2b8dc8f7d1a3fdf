"""Every chart as a table of its figures, and which columns of a table hold figures."""

import re
from collections.abc import Collection, Sequence
from itertools import starmap, zip_longest

from ..registry import describe
from ..result import Measurement
from ..result.formatting import WITHHELD, show
from .geometry import drawable, series_points, x_text
from .types import Boxes, HeatMap, Lines, Radar, Row, Scale, Score, Scoreboard, Table

NO_VALUE = "-"
_FIGURE = re.compile(r"[<>~(\[±+\-−]?\s?\d|withheld$")
_LONGEST_FIGURE = 32


def figure_columns(table: Table) -> list[bool]:
    """Columns of figures are set to the right and never cut. Words such as 'reference' may stand in them."""
    columns = zip(*(cells_of(table, row) for row in table.rows), strict=True)
    found = [any(map(_FIGURE.match, cells)) and max(map(len, cells)) <= _LONGEST_FIGURE for cells in columns] or [
        False
    ] * len(table.columns)
    return [False, *found[1:]]


def cells_of(table: Table, row: Row) -> tuple[str, ...]:
    """One cell for each column, although a row may leave out its last ones."""
    return (row.cells + ("",) * len(table.columns))[: len(table.columns)]


def score_text(value: float | None) -> str:
    """A radar's value. Nothing short of full marks reads as 100%."""
    known = drawable(value)
    return NO_VALUE if known is None else f"{min(max(known, 0), 0.99) if known < 1 else 1:.0%}"


def as_table(chart: Radar | HeatMap | Boxes | Lines | Scoreboard) -> Table:
    if isinstance(chart, Scoreboard):
        return _scoreboard(chart)
    if isinstance(chart, Radar):
        return _radar(chart)
    if isinstance(chart, Lines):
        return _lines(chart)
    withheld: Collection[tuple[str, str]] = ()
    if isinstance(chart, HeatMap):
        columns, rows, withheld = chart.columns, list(zip(chart.rows, chart.values, strict=True)), chart.withheld
    else:
        columns, rows = chart.columns, list(chart.boxes)

    def row(name: str, values: Sequence[float | None]) -> Row:
        cells = zip(columns, values, strict=True)
        return Row((name, *(WITHHELD if (name, at) in withheld else _text(chart.metric, each) for at, each in cells)))

    return Table(chart.title, ("", *columns), tuple(starmap(row, rows)), note=chart.note)


def _text(metric: str, value: float | None) -> str:
    return NO_VALUE if value is None else show(metric, value)


def _scoreboard(board: Scoreboard) -> Table:
    def text(score: Score) -> str:
        return " ".join(filter(None, (score.text, score.whose and f"({score.whose})", score.word)))

    rows = tuple(Row((row.name, *map(text, row.scores)), row.about) for row in board.rows)
    return Table(board.title, board.columns or ("", ""), rows, note=board.note)


def _radar(chart: Radar) -> Table:
    rows = tuple(
        Row((axis, *map(score_text, values)), bar=Measurement(metric="score", value=values[0]))
        for axis, *values in zip(chart.axes, *(series.values for series in chart.series), strict=False)
        if values
    )
    names = (series.name for series in chart.series)
    return Table(chart.title, ("", *names), rows, Scale(0, 1, filled=True), chart.note)


def _lines(chart: Lines) -> Table:
    if not chart.joined:
        body = [
            Row((label or series.name, x_text(chart, point[0]), _text(chart.metric, point[1])))
            for series in chart.series
            for point, label in zip_longest(series_points(series), series.labels)
            if point
        ]
        columns = ("", chart.x_title, describe(chart.metric).label)
        return Table(chart.title, columns, tuple(body), note=chart.note)
    heights = [dict(filter(None, series_points(series))) for series in chart.series]
    body = [
        Row((x_text(chart, x), *(_text(chart.metric, each.get(x)) for each in heights)))
        for x in sorted({x for each in heights for x in each})
    ]
    return Table(chart.title, (chart.x_title, *(each.name for each in chart.series)), tuple(body), note=chart.note)
