"""How much fits on a printed page. These are estimates on the safe side, since the reader's font is not known."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate
from math import ceil
from unicodedata import east_asian_width

from ..text import printable
from ..views.types import Note, ProblemList, ProblemRow, Radar, Scoreboard, Table
from .blocks import Block, Details, Findings, Notice, Points

PAGE = 60
"""Lines of text on an A4 page."""
TWO_PAGES = 102
"""In the larger type of a short document, less what is lost where a table moves whole to the second page."""
PLAN_COLUMNS = (0.21, 0.3, 0.11, 0.09, 0.23)
"""The share of the width that the text of each column of the action plan has."""
_SMALL = 0.83
_LINE = 54
"""The width of one in ems, less what a line loses where a word moves to the next."""
_EMS = dict.fromkeys(" .,:;!'()-/fijlrtI", 0.3) | dict.fromkeys("mw%M", 0.86) | dict.fromkeys("W@…", 1.0)


def _width(text: str) -> float:
    return sum(_EMS.get(c) or (1 if east_asian_width(c) in "WF" else 0.75 if c.isupper() else 0.57) for c in text)


def lines(text: str, share: float = 1) -> int:
    """In a column that has this share of the page's width."""
    return sum(max(1, ceil(_width(part) / (_LINE * share))) for part in text.split("\n")) if text else 0


def clipped(text: str, most: float, share: float = 1) -> str:
    """One paragraph of at most so many lines."""
    text, room = printable(text), most * share * _LINE
    if _width(text) <= room:
        return text
    text = text[: bisect(list(accumulate(map(_width, text))), room - 1)]
    return (text.rpartition(" ")[0] if " " in text[-20:] else text).rstrip(" ,;:.") + "…"


def short_name(name: str, share: float) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    if (start := clipped(name, 1, share)) == printable(name):
        return start
    half = len(start) // 2
    return f"{start[:half].rstrip()}…{printable(name)[len(name) - half :].lstrip()}"


def title_height(title: str, byline: str) -> float:
    return 2.2 + 2 * lines(title, 0.42) + lines(byline)


def height(blocks: Iterable[Block]) -> float:
    """In lines, of the blocks that a first chapter has."""
    return sum(
        _height(block) + 1.7 * bool(getattr(block, "title", "") and not isinstance(block, Notice)) for block in blocks
    )


def _height(block: Block) -> float:
    match block:
        case Note():
            size = 1.14 if block.strong else _SMALL if block.faint else 1
            return lines(block.text, 1 / size) * size + 0.4
        case Notice():
            return lines(f"{block.title} {block.text}", 0.97) + 1.3
        case Details():
            return sum(max(lines(name, 0.2), lines(value, 0.8) or 3) for name, value in block.pairs) + 0.5
        case Points():
            return sum(lines(sentence, 0.95) + 0.3 for sentence in block.sentences)
        case Findings():
            said = (lines(each.message, 0.85) + lines(review.note if review else "") for each, review in block.findings)
            return sum(count + 0.6 for count in said)
        case ProblemList():
            return sum(map(_problem_height, block.rows)) + lines(block.note) + 0.4
        case Scoreboard():
            names = ([row.name, *(score.whose for score in row.scores)] for row in block.rows)
            tall = (max(lines(name, 0.25), *(lines(each, 0.2) for each in rest), 1) for name, *rest in names)
            heading = max(lines(each, 0.33) for each in block.columns)
            return sum(0.9 * count + 0.3 for count in tall) + heading + 0.3 + lines(block.note, 1 / _SMALL)
        case Table(scale=None, columns=(_, _)):
            return sum(0.9 * lines(row.cells[-1], 0.5) + 0.3 for row in block.rows) + 1.5 + lines(block.note)
        case Table(scale=None):
            tall = (max(3, *map(lines, row.cells, PLAN_COLUMNS)) for row in block.rows)
            return sum(0.9 * count + 0.8 for count in tall) + 6 + lines(block.note)
        case Table():
            return sum(lines(row.cells[0], 0.2) + 0.35 for row in block.rows) + 3 + lines(block.note)
        case Radar():
            return 22
    return 5


def _problem_height(row: ProblemRow) -> float:
    texts = (
        row.headline,
        " ".join(row.detail),
        f"{row.status} {row.note}".strip() and f"Status: {row.status} {row.note}",
    )
    return max(sum(lines(text, 0.84) for text in texts), 1 + bool(row.fate)) + 0.6
