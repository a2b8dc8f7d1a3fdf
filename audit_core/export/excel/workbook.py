"""The workbook: contents, the report's text in its order, and a sheet for each table."""

import io
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import ceil
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from ...progress import stoppable
from ...views.types import Note
from .. import palette
from ..blocks import Block, Details, Document, Notice, Points, Signature, Totals
from ..office import WRITTEN_BY, clean, title_and_author
from .numbers import Cell, Number, SheetColumn
from .sheets import Sheet, Tabular, gathered, sheet_of

CONTENTS, TEXT = "Contents", "Report text"
LONGEST_NAME = 31
LONGEST_TEXT = 1_200
"""Longer text goes on in the cell below. A cell holds 32,767 characters, but a row is too low to show them."""
PAGE_WIDTH, WIDEST_COLUMN, USUAL_COLUMN = 90, 60, 9
LINE, HIGHEST_ROW = 15, 409
A4 = 9
HEADER_ROW = 3

Style = dict[str, Any]
_TITLE = {"bold": True, "font_size": 14, "text_wrap": False}
_SOFT = {"font_color": "#" + palette.colour("soft")}
_CHAPTER = {"bold": True, "font_size": 12, "font_color": "#" + palette.colour("accent"), "bottom": 1}
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#" + palette.colour("accent"), "valign": "bottom"}
_RULED = {"bottom": 1, "bottom_color": "#" + palette.colour("rule")}
_NOTICE = {"bg_color": "#" + palette.colour("wash")}
_LINK = {"font_color": "#" + palette.colour("accent"), "underline": 1}


class SheetLink(NamedTuple):
    text: str
    sheet: str


Styled = tuple[Cell | SheetLink, Style]


def workbook(document: Document) -> bytes:
    out = io.BytesIO()
    # Otherwise the library assembles the file in the shared temporary folder.
    book = Workbook(out, {"in_memory": True})
    name, author = title_and_author(document)
    book.set_properties({"title": name, "author": author, "comments": WRITTEN_BY})
    formats = _Formats(book)
    contents, text = _Page(book, formats, CONTENTS), _Page(book, formats, TEXT)
    for page in (contents, text):
        page.set_widths((30, PAGE_WIDTH))
        page.add([(f"{document.kind}: {document.title}", _TITLE)])
        page.add([(document.byline, _SOFT | {"text_wrap": False})])
    contents.skip()
    for notice in (each for each in document.chapters[0].blocks if isinstance(each, Notice)):
        contents.add(*_lines(notice))
        contents.skip()
    contents.add([("chapter", _HEADER), ("sheet", _HEADER)])
    contents.add([("", _RULED), (SheetLink("The report's text, with its scope, method and limits", TEXT), _RULED)])
    tables = 0
    for chapter in document.chapters:
        text.skip()
        text.add([(chapter.title, _CHAPTER), ("", _CHAPTER)])
        for block in stoppable(gathered(chapter.blocks)):
            if not isinstance(block, Tabular):
                text.add(*_lines(block))
            elif (sheet := sheet_of(block)).columns:
                tables, title = tables + 1, sheet.title or chapter.title
                link = SheetLink(f"{tables}   {title}", _sheet_name(tables, title))
                contents.add([(chapter.title, _RULED), (link, _RULED)])
                text.add([("Table", _SOFT), (link, {})])
                _table(_Page(book, formats, link.sheet), sheet._replace(title=title), chapter.title)
    book.close()
    return out.getvalue()


def _sheet_name(number: int, title: str) -> str:
    """The number keeps names apart, however they are cut."""
    words = re.sub(r"[^\w&(),.-]|_(?=x)|[\U00010000-\U0010ffff]", " ", title).split()
    name = " ".join((str(number), *words))
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1].rstrip() + "…"


def _lines(block: Block) -> Iterator[Sequence[Styled]]:
    """A block of text as rows of a label and its words."""
    if isinstance(block, Details | Points) and block.title:
        yield [(block.title, {"bold": True, "text_wrap": False})]
    match block:
        case Note():
            verdict = (block.finding.verdict or "note") if block.finding else ""
            yield [(verdict, _toned(verdict)), (block.text, {"bold": block.strong})]
        case Notice():
            yield [(block.title, _NOTICE | {"bold": True}), (block.text, _NOTICE)]
        case Details():
            yield from ([(name, _SOFT), (value, {})] for name, value in block.pairs)
        case Points():
            yield from ([("•", {"align": "right"}), (sentence, {})] for sentence in block.sentences)
        case Totals():
            for count, word, meaning in block.counts:
                yield [(Number(count, "#,##0"), {"bold": True}), (f"{word.capitalize()}: {meaning}", {})]
        case Signature():
            yield [("Signed", _SOFT), (block.name, _RULED)]
            yield [("Date", _SOFT), ("", _RULED)]


def _painted(colours: palette.Colours) -> Style:
    return {"font_color": f"#{colours.text}", "bg_color": f"#{colours.ground}"}


def _toned(verdict: str) -> Style:
    return {"font_color": "#" + palette.colour("soft", verdict), "bold": True}


def _table(page: "_Page", sheet: Sheet, chapter: str) -> None:
    page.set_widths([_width(column) for column in sheet.columns])
    page.add([(sheet.title[:LONGEST_TEXT], _TITLE)])
    page.add([(SheetLink(f"{chapter}. Back to the contents", CONTENTS), {"text_wrap": False})])
    page.skip()
    aligned = [{"align": "right" if column.is_figures else "left", "indent": 1} for column in sheet.columns]
    page.add([(column.heading, _HEADER | own) for column, own in zip(sheet.columns, aligned, strict=True)])
    page.sheet.freeze_panes(HEADER_ROW + 1, 1)
    page.sheet.repeat_rows(HEADER_ROW)
    for row, cells in stoppable(enumerate(zip(*(column.cells for column in sheet.columns), strict=True))):
        styles = [_RULED | own for own in aligned]
        for at, column in enumerate(sheet.columns):
            styles[at] |= _toned(str(cells[at])) if column.is_verdicts else {}
        for at, darkness in enumerate(sheet.shades[row] if sheet.shades else (), 1):
            styles[at] |= {} if darkness is None else _painted(palette.shade(darkness))
        page.add(list(zip(cells, styles, strict=True)))
    if sheet.note:
        page.skip()
        page.close_with(sheet.note)


def _width(column: SheetColumn) -> float:
    def length(cell: Cell) -> int:
        return len(cell) if isinstance(cell, str) else len(f"{cell.value:,.0f}") + len(cell.format.split(";")[0]) - 3

    heading = min(len(column.heading), max([14, *map(len, column.heading.split())]))
    return min(max(6, heading, *map(length, column.cells)) + 4, WIDEST_COLUMN)


class _Formats:
    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.made: dict[tuple[Any, ...], Any] = {}

    def of(self, style: Style) -> Any:
        if (key := tuple(style.items())) not in self.made:
            self.made[key] = self.book.add_format({"valign": "top", "text_wrap": True} | style)
        return self.made[key]


class _Page:
    """A sheet that is filled from the top."""

    def __init__(self, book: Workbook, formats: _Formats, name: str) -> None:
        self.sheet: Worksheet = book.add_worksheet(name)
        self.formats, self.row = formats, 0
        self.widths: Sequence[float] = ()
        self.sheet.hide_gridlines(2)
        self.sheet.set_paper(A4)
        self.sheet.fit_to_pages(1, 0)
        self.sheet.set_footer("&R&P of &N")

    def set_widths(self, widths: Sequence[float]) -> None:
        self.widths = widths
        for at, width in enumerate(widths):
            self.sheet.set_column(at, at, width)
        if sum(widths) > 130:
            self.sheet.set_landscape()

    def skip(self) -> None:
        self.row += 1

    def add(self, *rows: Sequence[Styled]) -> None:
        for row in rows:
            styles = [style for _, style in row]
            for pieces in zip_longest(*(_pieces(cell) for cell, _ in row), fillvalue=""):
                for at, (piece, style) in enumerate(zip(pieces, styles, strict=True)):
                    self._write(at, piece, style)
                # LibreOffice does not fit a row to its wrapped text on opening, nor Excel to merged cells.
                if (lines := max(map(_height, pieces, styles, self.widths))) > 1:
                    self.sheet.set_row(self.row, min(LINE * lines, HIGHEST_ROW))
                self.row += 1

    def close_with(self, text: str) -> None:
        """A paragraph across the columns."""
        more = max(ceil((PAGE_WIDTH - sum(self.widths)) / USUAL_COLUMN), 0)
        last, self.widths = len(self.widths) + more - 1, [sum(self.widths) + more * USUAL_COLUMN]
        for piece in _pieces(text):
            self.sheet.merge_range(self.row, 0, self.row, last, "", self.formats.of(_SOFT))
            self.add([(piece, _SOFT)])

    def _write(self, at: int, cell: Cell | SheetLink, style: Style) -> None:
        """Never with the library's `write`, which makes formulas and links of what looks like them."""
        if isinstance(cell, Number):
            self.sheet.write_number(self.row, at, cell.value, self.formats.of(style | {"num_format": cell.format}))
        elif isinstance(cell, SheetLink):
            self.sheet.write_url(self.row, at, f"internal:'{cell.sheet}'!A1")
            self._write(at, clean(cell.text)[:LONGEST_TEXT], style | _LINK)
        elif not cell:
            self.sheet.write_blank(self.row, at, None, self.formats.of(style))
        else:
            # With the prefix, it stays text when someone edits the cell.
            shown = self.formats.of(style | {"quote_prefix": True})
            if cell.startswith("<r>"):
                # The library would take it for its own XML of rich text.
                self.sheet.write_rich_string(self.row, at, cell[0], cell[1], cell[2:], shown)
            else:
                self.sheet.write_string(self.row, at, cell, shown)


def _height(cell: Cell | SheetLink, style: Style, width: float) -> int:
    text = "" if isinstance(cell, Number) else cell if isinstance(cell, str) else cell.text[:LONGEST_TEXT]
    if not style.get("text_wrap", True):
        return 1
    room = int(width) - 2
    return sum(len(textwrap.wrap(line, room)) if len(line) > room else 1 for line in text.split("\n"))


def _pieces(cell: Cell | SheetLink) -> Sequence[Cell | SheetLink]:
    if not isinstance(cell, str):
        return [cell]
    return re.findall(rf"(?s).{{1,{LONGEST_TEXT}}}(?:\Z|(?<=\s))|.{{1,{LONGEST_TEXT}}}", clean(cell)) or [""]
