"""Sentences, findings and legends."""

from collections.abc import Iterable

from rich.text import Text

from audit_core.result import FLAGGED
from audit_core.views.types import Note, Topic

from .pen import VERDICT_STYLES, Line, Pen, size

MEASURE = 110
"""Longer lines of prose are hard to follow, however wide the terminal."""


def _wrapped(text: str, pen: Pen, indent: int = 0) -> list[str]:
    width = min(pen.width, MEASURE) - indent
    return [line for part in text.split("\n") for line in pen.wrap(pen.write(part), width)]


def paragraph(text: str, pen: Pen, style: str = "") -> list[Line]:
    return [Line(Text.assemble((line, style))) for line in _wrapped(text, pen)] if text else []


def note_lines(note: Note, pen: Pen) -> list[Line]:
    if isinstance(note, Topic):
        return [*paragraph(note.heading, pen, "bold"), *paragraph(note.text, pen)]
    if note.finding is None:
        return paragraph(note.text, pen, "bold" if note.strong else "dim" if note.faint else "")
    verdict = note.finding.verdict
    word = pen.write(verdict or "note").upper()
    indent = max(len(word), len(FLAGGED)) + 2
    first, *rest = _wrapped(note.text, pen, indent)
    head = Text.assemble((word, VERDICT_STYLES.get(verdict, "dim")), " " * (indent - len(word)), first)
    tail = (Line(Text(" " * indent + line), finding=note.finding) for line in rest)
    return [Line(head, finding=note.finding, selectable=True), *tail]


def legend(entries: Iterable[tuple[tuple[str, str], str]], pen: Pen) -> list[Line]:
    """Markers with their names, as many to a line as fit."""
    rows: list[Text] = []
    for marker, name in entries:
        label = pen.clip(pen.write(name), pen.width - 2)
        if rows and rows[-1].cell_len + 5 + size(label) <= pen.width:
            rows[-1].append("   ")
        else:
            rows.append(Text())
        rows[-1].append(*marker).append(" " + label)
    return [Line(row) for row in rows]
