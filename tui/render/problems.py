"""Problems, in a few lines each: the verdict and headline, the first sentences, and the auditor's note."""

from rich.text import Text

from audit_core.result import FLAGGED
from audit_core.views.types import ProblemList, ProblemRow

from .pen import VERDICT_STYLES, Line, Pen, size
from .prose import MEASURE

INDENT = len(FLAGGED) + 2
DETAIL_LINES, FIRST_LINES = 2, 5


def problem_lines(problems: ProblemList, pen: Pen) -> list[Line]:
    return [line for row in problems.rows for line in _row_lines(row, pen)]


def _row_lines(row: ProblemRow, pen: Pen) -> list[Line]:
    width = min(pen.width, MEASURE) - INDENT
    state = Text(", ").join(Text(word, VERDICT_STYLES.get(word, "cyan")) for word in (row.fate, row.status) if word)
    room = width - state.cell_len - 2 if state else width
    headline = pen.wrap(pen.write(row.headline), max(room, 12), 3)
    texts = [Text(line, "bold" if row.tag == FLAGGED else "") for line in headline]
    if state:
        texts[0] = Text.assemble(texts[0], " " * max(2, width - size(headline[0]) - state.cell_len), state)
    texts += (Text(line, "not bold") for line in _detail(row, width, pen))
    if row.note:
        texts.append(Text(pen.clip(pen.write(f"Note: {row.note}"), width), "italic not bold"))
    tag = Text(row.tag.upper().ljust(INDENT), VERDICT_STYLES.get(row.tag, ""))
    return [
        Line(Text.assemble(" " * INDENT if at else tag, text), selectable=not at, problem=row.problem)
        for at, text in enumerate(texts)
    ]


def _detail(row: ProblemRow, width: int, pen: Pen) -> list[str]:
    """As many whole sentences as fit, and the first in any case."""
    sentences, most = list(map(pen.write, row.detail)), DETAIL_LINES if row.tag == FLAGGED else 1
    for number in range(len(sentences), 1, -1):
        if len(lines := pen.wrap(" ".join(sentences[:number]), width)) <= most:
            return lines
    return pen.wrap(sentences[0], width, FIRST_LINES) if sentences else []
