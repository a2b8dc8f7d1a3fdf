"""A scoreboard, one line to a row. When room runs out the bars shrink, then names are clipped, then the bars go."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from audit_core.views.types import Score, Scoreboard

from . import strips
from .pen import VERDICT_STYLES, Line, Pen, size
from .strips import Piece
from .table import GAP, text_of

_BARS = (20, 16, 12, 10, 8, 6, 5, 4)
_NAMES = (28, 20, 16)
SHORTEST_NAME, WHOLE_NAME = 7, 60


class _Widths(NamedTuple):
    text: int
    bar: int
    whose: int
    word: int

    @property
    def total(self) -> int:
        return sum(self) + sum(map(bool, self)) - 1


def scoreboard_lines(board: Scoreboard, pen: Pen) -> list[Line]:
    columns = list(zip(*(row.scores for row in board.rows), strict=True))
    first, *headings = map(pen.write, board.columns or ("",) * (len(columns) + 1))
    names = [pen.write(row.name) for row in board.rows]
    for bar, longest in _attempts():
        widths = [_widths(column, bar, longest, pen) for column in columns]
        name = min(max(map(size, (first, *names))), max(longest, size(first)))
        spans = [max(each.total, size(title.partition(":")[0])) for each, title in zip(widths, headings, strict=False)]
        if name + sum(spans) + GAP * len(spans) <= pen.width:
            break
    titles = [_heading(title, span, pen) for title, span in zip(headings, spans, strict=False)]
    head = [
        (_padded(first, name + GAP), "bold"),
        *((_padded(t, s + GAP), "bold") for t, s in zip(titles, spans, strict=True)),
    ]
    drawn = [Line(text_of(head))] if board.columns else []
    for row, title in zip(board.rows, names, strict=True):
        pieces = [(_padded(pen.clip(title, name), name + GAP), "")]
        for score, each, span in zip(row.scores, widths, spans, strict=True):
            pieces += [*_cell(score, each, pen), (" " * (span - max(each.total, 0) + GAP), "")]
        drawn.append(Line(text_of(pieces), row.about, selectable=bool(row.about)))
    for line in drawn:
        line.text.truncate(pen.width)
    return drawn


def _attempts() -> Iterator[tuple[int, int]]:
    """Widths of a bar and of a name, the roomiest first."""
    yield from product(_BARS[:4], [WHOLE_NAME])
    yield from product(_BARS[:4], _NAMES[:1])
    yield from product(_BARS[4:], _NAMES)
    yield from ((_BARS[-1], longest) for longest in range(_NAMES[-1] - 1, 10, -1))
    yield from ((0, longest) for longest in range(_NAMES[0], SHORTEST_NAME - 1, -1))


def _heading(title: str, width: int, pen: Pen) -> str:
    """What follows a colon is dropped before it is cut."""
    short = title.replace("lowest ", "")
    return next((each for each in (title, short) if size(each) <= width), title.partition(":")[0])


def _widths(column: Sequence[Score], bar: int, longest: int, pen: Pen) -> _Widths:
    text, whose, word = (max(size(pen.write(getattr(s, part))) for s in column) for part in ("text", "whose", "word"))
    return _Widths(text, bar if any(score.fill is not None for score in column) else 0, min(whose, longest), word)


def _cell(score: Score, widths: _Widths, pen: Pen) -> Iterator[Piece]:
    style = VERDICT_STYLES.get(score.tone, "")
    parts = (
        [(pen.write(score.text).rjust(widths.text), "bold" if score.fill is not None else "")],
        strips.meter(score.fill, widths.bar, style.removeprefix("bold ") or "cyan", pen),
        [(_padded(pen.clip(pen.write(score.whose), widths.whose), widths.whose), "")],
        [(_padded(pen.write(score.word), widths.word), style)],
    )
    for at, pieces in enumerate(part for part, width in zip(parts, widths, strict=True) if width):
        yield from [(" ", ""), *pieces] if at else pieces


def _padded(text: str, width: int) -> str:
    return text + " " * (width - size(text))
