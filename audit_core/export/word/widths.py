"""Widths for a table's columns. Word and LibreOffice would each fit them in their own way."""

from collections.abc import Sequence

from ..svg import text_width
from .content import Picture, TableCell
from .file import CELL_MARGIN, TABLE_SIZE

LONGEST_WORD = 90
"""A longer one may be broken."""
_VERDICT = 60
_NARROW = 0.55
"""The eye cannot follow a row of two cells across a whole page."""


def fitted(rows: Sequence[Sequence[TableCell]], room: float, fixed: int = 0) -> list[float]:
    """First what each column needs, then the rest to those whose text would wrap. The first row is the header.

    The last `fixed` columns neither grow nor shrink, so that verdicts and bars line up from table to table.
    """
    least = [0.0] * sum(each.span for each in rows[0])
    most, free = list(least), len(least) - fixed
    for row in reversed(rows):
        at = 0
        for content in row:
            word, whole = _needs(content)
            at += content.span
            # A heading over several columns widens the last of them.
            before = sum(least[at - content.span : at - 1])
            least[at - 1] = max(least[at - 1], word - before, _VERDICT if at > free else 0)
            most[at - 1] = max(most[at - 1], least[at - 1], min(whole - before, room / 3 if row is rows[0] else room))
    if sum(least) >= room:
        share = (room - sum(least[free:])) / sum(least[:free])
        return [width * share for width in least[:free]] + least[free:]
    if sum(most) > room:
        share = (room - sum(least)) / (sum(most) - sum(least))
        return [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    spare = max(0, room * (_NARROW if len(most) == 2 and not fixed else 1) - sum(most))
    # A bar stays between its figure and its verdict.
    tight = {at + step for row in rows for at, each in enumerate(row[:free]) if _pictures(each) for step in (-1, 0)}
    growing = set(range(free)) - tight
    return [width + spare / len(growing) * (at in growing) for at, width in enumerate(most)]


def _pictures(content: TableCell) -> float:
    return sum(part.size[0] for each in content.paragraphs for part in each.parts if isinstance(part, Picture))


def _needs(content: TableCell) -> tuple[float, float]:
    """The width of what cannot be broken, and of the whole on one line."""
    [paragraph] = content.paragraphs
    text, pictures = paragraph.text, _pictures(content)
    words = [text] if paragraph.style == "TableFigure" else text.split()
    word, whole = (text_width(each) * TABLE_SIZE / 12 for each in (max(words, key=len, default=""), text))
    around = CELL_MARGIN * (2 if paragraph.style == "TableDetail" else 1) + pictures
    return min(word, LONGEST_WORD) + around, whole + around
