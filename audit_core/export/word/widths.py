"""Widths for a table's columns. Word and LibreOffice would each fit them in their own way."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from ..svg import text_width
from .content import TableCell
from .file import CELL_MARGIN, TABLE_SIZE

LONGEST_WORD = 90
"""A longer one may be broken."""
_VERDICT = 58.0
_INDENTED = ("TableDetail", "TableScore", "TableScoreHeading")
_NARROW = 0.55
"""The eye cannot follow a row of two cells across a whole page."""


def fitted(rows: Sequence[Sequence[TableCell]], room: float, fixed: int = 0) -> list[float]:
    """Room goes first to unbroken words, then to unbroken cells, then to the headings, which are the first row.

    The last `fixed` columns neither grow nor shrink, so that verdicts and bars line up from table to table.
    """
    header, *body = rows
    count = sum(each.span for each in header)
    free = count - fixed
    words = [0.0] * free + [_VERDICT] * fixed
    _widen(words, (*body, header), _longest_word)
    cells = list(words)
    _widen(cells, body, lambda content: min(_whole(content), room))
    headings = list(cells)
    _widen(headings, [header], lambda content: min(_whole(content), room / 3))
    for narrow, wide in pairwise(([0.0] * free + words[free:], words, cells, headings)):
        if sum(wide) > room:
            share = (room - sum(narrow)) / (sum(wide) - sum(narrow))
            return [low + share * (high - low) for low, high in zip(narrow, wide, strict=True)]
    spare = max(0, room * (_NARROW if count == 2 and not fixed else 1) - sum(headings))
    # A bar stays between its figure and its verdict.
    tight = {at + step for row in body for at, each in enumerate(row[:free]) if each.pictures for step in (-1, 0)}
    growing = set(range(free)) - tight
    return [width + spare / len(growing) * (at in growing) for at, width in enumerate(headings)]


def _widen(widths: list[float], rows: Sequence[Sequence[TableCell]], need: Callable[[TableCell], float]) -> None:
    """A cell over several columns widens the last of them."""
    placed = (pair for row in rows for pair in zip(row, accumulate(each.span for each in row), strict=True))
    for content, end in dict.fromkeys(placed):
        widths[end - 1] += max(0, need(content) - sum(widths[end - content.span : end]))


def _longest_word(content: TableCell) -> float:
    [paragraph] = content.paragraphs
    words = [paragraph.text] if paragraph.style == "TableFigure" else paragraph.text.split()
    return min(max(map(_length, words), default=0), LONGEST_WORD) + _around(content)


def _whole(content: TableCell) -> float:
    return _length(content.paragraphs[0].text) + _around(content)


def _around(content: TableCell) -> float:
    margins = CELL_MARGIN * (2 if content.paragraphs[0].style in _INDENTED else 1)
    return margins + sum(each.size[0] for each in content.pictures)


def _length(text: str) -> float:
    """In Arial, whose thin letters take about half the room of the others."""
    return (text_width(text) - 2.8 * sum(map(text.count, " .,:;'()-fijlrt"))) * TABLE_SIZE / 12 + 1
