"""Drawings that are one line high: a bar, a point with its interval, a box, a sparkline, a row of ticks."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from audit_core.views.geometry import Axis, drawable, scale_axis, spaced, spark_heights
from audit_core.views.types import Row, Scale

from .pen import VERDICT_STYLES, Pen, size

Piece = tuple[str, str]
"""Text and its style."""

SPARK_LENGTH = 12
BLANK = (" ", "")


def column_of(axis: Axis, value: float, width: int) -> int:
    return round(axis.place(value) * (width - 1))


def joined(cells: Sequence[Piece], pen: Pen) -> list[Piece]:
    return [(pen.draw("".join(c for c, _ in run)), style) for style, run in groupby(cells, itemgetter(1))]


def bar(row: Row, scale: Scale, width: int, pen: Pen) -> list[Piece]:
    axis, cells = scale_axis(scale), [BLANK] * width
    for mark in filter(axis.holds, scale.marks):
        cells[column_of(axis, mark, width)] = ("┊", "dim")
    value = drawable(row.bar.value) if row.bar else None
    if row.bar is None or value is None:
        return joined(cells, pen)
    style = VERDICT_STYLES.get(row.verdict or row.bar.verdict, "cyan" if scale.filled else "")
    at = column_of(axis, value, width)
    if scale.filled:
        _fill(cells, axis, value, style, pen)
    else:
        if row.bar.low is not None and row.bar.high is not None and row.bar.low <= row.bar.high:
            _whiskers(cells, axis, row.bar.low, row.bar.high, style)
        cells[at] = ("●", style)
    if not axis.holds(value):
        cells[at] = ("◂" if value < axis.low else "▸", style)
    return joined(cells, pen)


def _whiskers(cells: list[Piece], axis: Axis, low: float, high: float, style: str) -> None:
    """An interval that runs off the scale has no end stop on that side."""
    left, right = column_of(axis, low, len(cells)), column_of(axis, high, len(cells))
    cells[left : right + 1] = [("─", style)] * (right + 1 - left)
    if axis.holds(low):
        cells[left] = ("├", style)
    if axis.holds(high):
        cells[right] = ("┤", style)


def _fill(cells: list[Piece], axis: Axis, value: float, style: str, pen: Pen) -> None:
    """From zero, or from the end nearest to it. Anything but zero leaves a mark."""
    start, end = sorted(axis.place(each) * len(cells) for each in (0, value))
    if start == end:
        return
    first = min(round(start), len(cells) - 1)
    whole, eighths = divmod(max(1, round((end - first) * 8)), 8)
    exact = "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
    glyphs = "█" * max(1, round(end) - first) if pen.ascii or value < 0 else exact
    cells[first : first + len(glyphs)] = [(glyph, style) for glyph in glyphs]


def meter(fill: float | None, width: int, style: str, pen: Pen) -> list[Piece]:
    """A bar from 0 to 1 on its track. It is thin, so that those of neighbouring rows stay apart."""
    if fill is None:
        return [(" " * width, "")]
    whole, half = divmod(round(min(fill, 1) * width * 2), 2)
    filled = "━" * whole + "╸" * half
    return [(pen.draw(filled), style), (pen.draw("┄" * (width - len(filled))), "dim")]


def box(five: Sequence[float], axis: Axis, width: int, pen: Pen) -> list[Piece]:
    cells = [BLANK] * width
    if all(drawable(value) is not None for value in five):
        _whiskers(cells, axis, five[0], five[4], "")
        _, lower, median, upper, _ = (column_of(axis, value, width) for value in five)
        cells[lower : upper + 1] = [("=" if pen.ascii else "▒", "cyan")] * (upper + 1 - lower)
        cells[median] = ("█", "bold")
    return joined(cells, pen)


def spark(values: Sequence[float | None], pen: Pen) -> str:
    heights = spark_heights(values, SPARK_LENGTH)
    return pen.draw("".join(" " if height is None else "▁▂▃▄▅▆▇█"[round(height * 7)] for height in heights))


def ticks(axis: Axis, labels: Sequence[tuple[float, str]], width: int, gap: int = 1) -> str:
    """Labels under or over their places. Those that come first win where there is no room for all."""
    places = ((column_of(axis, value, width) + 0.5, size(text)) for value, text in labels)
    starts = spaced(((int(centre - wide / 2 + 0.5) + wide / 2, wide) for centre, wide in places), width, gap)
    row = ""
    for start, text in sorted((s, t) for s, (_, t) in zip(starts, labels, strict=True) if s is not None):
        row += " " * (int(start) - size(row)) + text
    return row
