"""A document as one self-contained HTML page, or as Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from string import ascii_uppercase
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..text import printable
from ..views import geometry, tables
from ..views.types import Scoreboard, Table
from . import svg
from .blocks import Block, Chapter, Document

MOST_COLUMNS = 9
"""More than these do not fit across a printed page."""

_INLINE = re.compile(r"[\\`*\[\]|~$]|<(?![\d= ])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#(?=#*$)|:(?=//)")
_LINE_START = re.compile(r"^(\d*)(?=(?<=\d)[.)](?: |$)|(?<!\d)[#>+=-])")


def html(document: Document) -> str:
    return _environment(True).get_template("report.html.j2").render(document=document).lstrip()


def html_blocks(blocks: Iterable[Block]) -> str:
    """Part of a page, without its styles."""
    page = _environment(True).from_string(
        '{% from "blocks.html.j2" import show %}{% for block in blocks %}{{ show(block) | trim }}{% endfor %}'
    )
    return page.render(blocks=blocks)


def markdown(document: Document) -> str:
    text = _environment(False).get_template("report.md.j2").render(document=document)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def _in_html(value: Any) -> Any:
    return value if isinstance(value, Markup) else "\n".join(map(printable, str(value).split("\n")))


def _whole_options(text: str) -> Markup:
    """A browser would break a command's line after the first hyphen of an option."""
    escaped = str(escape(_in_html(text)))  # Within Markup, the replacement would be escaped too.
    return Markup(re.sub(r"(?<= )--[a-z][a-z\d-]*", r'<span class="option">\g<0></span>', escaped))


def _in_markdown(value: Any) -> str:
    """Text that no Markdown reader takes for a link, an image, a tag or the end of a cell."""
    return str(value) if isinstance(value, Markup) else _INLINE.sub(r"\\\g<0>", printable(str(value)).strip())


def _paragraph(text: str) -> Markup:
    """Markdown text that starts a line, where it could also open a heading, a quotation or a list."""
    return Markup(_LINE_START.sub(r"\1\\", _in_markdown(text)))


def _anchor(chapters: tuple[Chapter, ...], name: str) -> str:
    """The link that Markdown readers give to a chapter's heading."""
    title = next(chapter.title for chapter in chapters if chapter.name == name)
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def across_pages(table: Table) -> Iterator[tuple[int, Table]]:
    """A table that is too wide continues underneath, with its first column repeated. Also says from where."""
    last = len(table.columns) - 1
    # Figures are narrow, and leave room for the bars.
    bars = bool(table.scale) and not all(tables.figure_columns(table)[1:])
    most = MOST_COLUMNS - 1 - bars - any(row.verdict for row in table.rows)
    if last <= most:
        yield 1, table
        return
    size = -(-last // -(-last // most))
    for start in range(1, last + 1, size):
        kept = [0, *range(start, min(start + size, last + 1))]
        rows = [replace(row, cells=tuple(tables.cells_of(table, row)[at] for at in kept)) for row in table.rows]
        first = start == 1
        part = Table(
            table.title if first else "",
            tuple(table.columns[at] for at in kept),
            tuple(row if first else replace(row, verdict="", spark=()) for row in rows),
            table.scale if first else None,
            table.note if kept[-1] == last else "",
        )
        yield start, part


def numbered(chapters: tuple[Chapter, ...]) -> list[tuple[str, Chapter]]:
    """The first chapter has no number, and the appendices have letters."""
    numbers, letters = count(), iter(ascii_uppercase)
    return [(next(letters) if each.in_appendix else str(next(numbers) or ""), each) for each in chapters]


def _barred_columns(board: Scoreboard) -> list[bool]:
    columns = zip(*(row.scores for row in board.rows), strict=True)
    return [any(score.fill is not None for score in scores) for scores in columns]


@cache
def _environment(is_html: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=is_html,
        finalize=_in_html if is_html else _in_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        svg=svg, geometry=geometry, tables=tables, across_pages=across_pages, barred_columns=_barred_columns
    )
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        paragraph=_paragraph,
        anchor=_anchor,
        numbered=numbered,
        whole_options=_whole_options,
    )
    return environment
