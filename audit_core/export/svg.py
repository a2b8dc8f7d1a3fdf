"""Charts as inline SVG. Colours come from the page's styles; shapes and dashes say the same without them."""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from markupsafe import Markup, escape

from ..text import printable
from ..views import geometry
from ..views.geometry import Axis, Point, drawable, runs, tick_text
from ..views.tables import score_text
from ..views.types import Boxes, Lines, Radar, Row, Scale

STRIP, STRIP_HEIGHT, INSET = 168, 16, 6
WIDTH = 660
LINE_HEIGHT = 14
COLOURS = 6
MOST_MARKERS = 24
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m0-5 5 5-5 5-5-5z",
    "m0-5 5 9h-10z",
    "m-3.7-3.7h7.4v7.4h-7.4z",
    "m0 5 5-9h-10z",
    "m-1.6-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4z",
    "m5 0-9 5v-10z",
)


def _tag(name: str, style: str, content: str = "", **attributes: float | str) -> Markup:
    """One element. Everything in it is escaped, unless it is itself an element."""
    pairs = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else format(value, ".1f")}"'
        for key, value in attributes.items()
    )
    return Markup(f'<{name} class="{escape(style)}"{pairs}>{escape(content)}</{name}>')


def _picture(style: str, width: float, height: float, parts: Iterable[Markup], title: str = "") -> Markup:
    """Without a title it only repeats the figures beside it, and screen readers pass over it."""
    spoken = {"role": "img", "aria_label": printable(title)} if title else {"aria_hidden": "true"}
    box = f"0 0 {width:.0f} {height:.0f}"
    return _tag("svg", style, Markup().join(parts), viewBox=box, width=width, height=height, **spoken)


def _path(style: str, points: Sequence[Point]) -> Markup:
    return _tag("path", style, d="M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points))


def _text(text: str, x: float, y: float, anchor: str = "start", style: str = "tick") -> Markup:
    return _tag("text", style, printable(text), x=x, y=y, text_anchor=anchor)


def text_width(text: str) -> float:
    """A generous guess at a label's width, since the reader's font is not known."""
    return sum(
        12.0 if c in "MWmw%@…" or unicodedata.east_asian_width(c) in "WF" else 8.4 if c.isupper() else 6.9 for c in text
    )


def _wrapped(text: str, room: float, most: int) -> list[str]:
    letters = int(room * len(text) / (text_width(text) or 1))
    return textwrap.wrap(printable(text), max(letters, 4), max_lines=most, placeholder="…") or [""]


def _marker(index: int, point: Point) -> Markup:
    style = f"marker s{index % COLOURS}" + " hollow" * (index % 2)
    return _tag("path", style, d=f"M{point[0]:.1f} {point[1]:.1f}{_SHAPES[index % len(_SHAPES)]}")


def _series(index: int, shape: list[list[Point]], joined: bool = True) -> list[Markup]:
    drawn = [_path(f"line s{index % COLOURS}", run) for run in shape if joined]
    for run in shape:
        every = -(-len(run) // MOST_MARKERS) if joined else 1
        drawn += [_marker(index, point) for point in run[::every]]
    return drawn


def key(index: int, joined: bool = True) -> Markup:
    """A series as its legend shows it."""
    line = [_path(f"line s{index % COLOURS}", [(0, 6), (28, 6)])] * joined
    return _picture("key", 28, 12, [*line, _marker(index, (14, 6))])


def _along(axis: Axis, value: float) -> float:
    return INSET + axis.place(value) * (STRIP - 2 * INSET)


def _upright(style: str, x: float, reach: float) -> Markup:
    return _path(style, [(x, STRIP_HEIGHT / 2 - reach), (x, STRIP_HEIGHT / 2 + reach)])


def _block(style: str, left: float, right: float) -> Markup:
    return _tag("rect", style, x=left, y=3, width=right - left, height=STRIP_HEIGHT - 6)


def _whiskers(axis: Axis, low: float, high: float) -> list[Markup]:
    line = _path("whisker", [(_along(axis, end), STRIP_HEIGHT / 2) for end in (low, high)])
    return [line, *(_upright("whisker", _along(axis, end), 3.5) for end in (low, high) if axis.holds(end))]


def strip_ticks(axis: Axis, metric: str) -> Markup:
    labels = [(_along(axis, tick), tick_text(metric, tick)) for tick in axis.ticks]
    starts = geometry.spaced(((x, text_width(text)) for x, text in labels), STRIP, 4)
    shown = ((start, text) for start, (_, text) in zip(starts, labels, strict=True) if start is not None)
    return _picture("strip", STRIP, 14, (_text(t, at + text_width(t) / 2, 11, "middle") for at, t in shown))


def bar(row: Row, scale: Scale) -> Markup:
    axis = geometry.scale_axis(scale)
    parts = [_upright("guide", _along(axis, mark), 12) for mark in scale.marks if axis.holds(mark)]
    value = drawable(row.bar.value) if row.bar else None
    if row.bar and value is not None:
        at, middle = _along(axis, value), STRIP_HEIGHT / 2
        if scale.filled:
            parts.insert(0, _block("fill", *sorted((_along(axis, 0), at))))
        elif row.bar.low is not None and row.bar.high is not None:
            parts += _whiskers(axis, row.bar.low, row.bar.high)
        if not axis.holds(value):
            tip = at + (5 if value > axis.high else -5)
            parts.append(_path("point", [(2 * at - tip, 3), (tip, middle), (2 * at - tip, STRIP_HEIGHT - 3)]))
        elif not scale.filled:
            parts.append(_tag("circle", "point", cx=at, cy=middle, r=3.6))
    return _picture(f"strip {row.verdict or (row.bar.verdict if row.bar else '')}", STRIP, STRIP_HEIGHT, parts)


def meter(fill: float | None, tone: str) -> Markup:
    """A scoreboard's bar, which stretches to the width of its column."""
    if (share := drawable(fill)) is None:
        return Markup()
    bar = _tag("rect", "fill", width=f"{min(max(share, 0), 1):.1%}", height="100%")
    return _tag("svg", f"meter {tone}", _tag("rect", "track", width="100%", height="100%") + bar, aria_hidden="true")


def boxes(chart: Boxes, axis: Axis) -> list[Markup]:
    return [_box(five, axis) for _, five in chart.boxes]


def _box(five: Sequence[float], axis: Axis) -> Markup:
    if any(drawable(value) is None for value in five):
        return Markup()
    _, lower, median, upper, _ = (_along(axis, value) for value in five)
    parts = [*_whiskers(axis, five[0], five[4]), _block("box", lower, upper), _upright("median", median, 5)]
    return _picture("strip", STRIP, STRIP_HEIGHT, parts)


def spark(values: Sequence[float | None]) -> Markup:
    heights = geometry.spark_heights(values, 60)
    step = 66 / max(1, len(heights) - 1)
    shape = runs(None if up is None else (3 + at * step, 13 - up * 10) for at, up in enumerate(heights))
    ends = (_tag("circle", "point", cx=run[-1][0], cy=run[-1][1], r=1.8) for run in shape)
    return _picture("strip", 72, STRIP_HEIGHT, [*(_path("whisker", run) for run in shape), *ends])


def radar(chart: Radar) -> Markup:
    count, radius, height = len(chart.axes), 140, 390

    def place(point: Point, reach: float = radius) -> Point:
        return WIDTH / 2 + point[0] * reach, height / 2 + point[1] * reach

    def shape(values: Sequence[float | None]) -> list[list[Point]]:
        return [[place(corner) for corner in run] for run in runs(geometry.outline(values[:count]))]

    parts = [_path("grid", shape([ring / 4] * count)[0]) for ring in range(1, 5)]
    parts += [_path("grid", [place((0, 0)), place(geometry.spoke(at, count))]) for at in range(count)]
    present = chart.series[0].values if chart.series else [None] * count
    if None not in map(drawable, present):
        parts.append(_path("area", shape(present)[0]))
    for index, series in reversed(list(enumerate(chart.series))):
        parts += _series(index, shape(series.values))
    parts += [_text(f"{ring:.0%}", WIDTH / 2 + 7, place((0, -ring))[1] + 13) for ring in (0.5, 1)]
    for index, (name, value) in enumerate(zip(chart.axes, present, strict=False)):
        across, down = geometry.spoke(index, count)
        x, y = place((across, down), radius + 12)
        anchor = "middle" if abs(across) < 0.01 else "start" if across > 0 else "end"
        # Near the top and the bottom, neighbours are close above each other but there is room to the side.
        most = 3 if abs(down) < 0.6 else 2 if abs(down) < 0.9 else 1
        *upper, last = _wrapped(name, (2 * x if anchor == "middle" else min(x, WIDTH - x)) - 36, most)
        # Labels grow away from the chart: upwards over it, downwards under it.
        y += 4 + 5 * down - LINE_HEIGHT * len(upper) * (1 - down) / 2 - 8 * (index == 0)
        parts += [_text(line, x, y + at * LINE_HEIGHT, anchor, "label") for at, line in enumerate(upper)]
        scored = last + " " + _tag("tspan", "score", score_text(value))
        parts.append(_tag("text", "label", scored, x=x, y=y + len(upper) * LINE_HEIGHT, text_anchor=anchor))
    return _picture("chart", WIDTH, height, parts, chart.title or "Radar chart")


def lines(chart: Lines) -> Markup:
    across, up = geometry.line_axes(chart)
    left = 12 + max(text_width(tick_text(chart.metric, tick)) for tick in up.ticks)
    top, bottom = 10, 210

    def place(point: Point) -> Point:
        return left + 14 + across.place(point[0]) * (WIDTH - left - 44), bottom - up.place(point[1]) * 200

    def level(style: str, value: float) -> Markup:
        return _path(style, [(x, place((0, value))[1]) for x in (left, WIDTH - 2)])

    parts = [level("grid", tick) for tick in up.ticks] + [level("guide", mark) for mark in chart.marks]
    parts += [_text(tick_text(chart.metric, t), left - 7, place((0, t))[1] + 4, "end") for t in up.ticks]
    names = geometry.x_ticks(chart, across)
    labels = [(place((tick, 0))[0], _wrapped(name, 200, 1)[0]) for tick, name in names]
    starts = geometry.spaced(((x, text_width(text)) for x, text in labels), WIDTH, 10)
    for start, (x, text) in zip(starts, labels, strict=True):
        if start is not None:
            parts.append(_path("grid", [(x, top), (x, bottom + 5)]))
            parts.append(_text(text, start + text_width(text) / 2, bottom + 19, "middle"))
    parts.append(_text(_wrapped(chart.x_title, WIDTH - 80, 1)[0], (WIDTH + left) / 2, bottom + 37, "middle"))
    # In a scatter chart, the few points that stand for something go over the many.
    for index, series in sorted(enumerate(chart.series), key=lambda each: 0 if chart.joined else -len(each[1].values)):
        shape = [list(map(place, run)) for run in runs(geometry.series_points(series))]
        parts += _series(index, shape, chart.joined)
    return _picture("chart", WIDTH, bottom + (44 if chart.x_title else 26), parts, chart.title or "Chart")
