"""A refused case with its three explanations side by side, for the app and the command alike."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from rich.cells import set_cell_size
from rich.text import Text

from audit_core.models.explanations.sentences import explanations, heading, in_words
from audit_core.result.words import Words

from .render.pen import Pen

if TYPE_CHECKING:
    from audit_core.models.explanations.cases import Case

GAP = " │ "
NARROWEST, WIDEST = 18, 50
TRUTH = {True: "wrongly refused", False: "label agrees", None: "no label"}


def case_lines(case: "Case", width: int, ascii: bool, words: Words) -> list[Text]:
    case = in_words(case, words)
    pen, parts = Pen(width, ascii), explanations(case)
    column = min(WIDEST, (width - len(GAP) * (len(parts) - 1)) // len(parts))
    top = [Text(line, "bold") for line in pen.wrap(pen.write(heading(case)), width)]
    if column < NARROWEST:
        return top + [line for part in parts.items() for line in (Text(), *_column(*part, width, pen))]
    columns = (_column(title, lines, column, pen) for title, lines in parts.items())
    rows = zip_longest(*columns, fillvalue=Text(" " * column))
    return [*top, Text(), *(Text(pen.draw(GAP)).join(row) for row in rows)]


def _column(title: str, lines: list[str], width: int, pen: Pen) -> list[Text]:
    drawn = [Text(set_cell_size(title, width), "bold cyan")]
    for line in map(pen.write, lines):
        # A weight stays at the edge, and its words fold beside it.
        weight = line[: line.find(" ") + 1] if line.startswith(("+", "-")) else ""
        for at, words in enumerate(pen.wrap(line[len(weight) :], max(4, width - len(weight)))):
            text = (" " * len(weight) if at else weight) + words
            drawn.append(Text(set_cell_size(text, width), "bold" if line.endswith(":") else ""))
    return drawn
