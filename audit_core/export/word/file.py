"""Paragraphs, tables and pictures in a Word file. It knows the styles, and nothing of reports."""

import io
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import UTC, datetime
from itertools import islice
from math import ceil
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.shared import Mm, Pt
from jinja2 import Environment, PackageLoader, StrictUndefined

from ...progress import stoppable
from .. import palette
from ..office import WRITTEN_BY, clean
from .content import TAB, Inline, Paragraph, Picture, Span, TableCell
from .pictures import png

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = Mm(210), Mm(297), Mm(16)
TEXT_WIDTH = PAGE_WIDTH.pt - 2 * MARGIN.pt
TABLE_SIZE, CELL_MARGIN, FINDING_INDENT = 8, 8, 68
SHORT_TABLE, LONG_ROW = 12, 20
"""In lines. A short table stays on one page, and only a long row may be split."""
_UNUSED_PARTS = ("thumbnail", "customXml", "stylesWithEffects", "extended-properties")


def _add(parent: Any, name: str, /, **attributes: object) -> Any:
    child = parent.makeelement(qn(f"w:{name}"), {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    parent.append(child)
    return child


class WordFile:
    """Content is appended as elements: python-docx searches the whole file for each style and picture that it adds."""

    def __init__(self, title: str, author: str) -> None:
        self._document = docx.Document()
        self._body = self._document.element.body
        self._pictures: dict[tuple[str, float], Any] = {}
        self._cells: dict[tuple[TableCell, int, bool], Any] = {}
        self._last_id = 0
        self._set_styles()
        self._set_properties(title, author)
        self._set_page()
        # It must come last, so it is put back when the file is saved.
        self._section = self._body.sectPr
        self._body.remove(self._section)

    def _set_styles(self) -> None:
        templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
        lengths = {"table_size": TABLE_SIZE, "margin": CELL_MARGIN, "hanging": FINDING_INDENT}
        for name, root in (
            ("styles", self._document.styles.element),
            ("numbering", self._document.part.numbering_part.element),
        ):
            template = templates.get_template(f"{name}.xml.j2")
            root[:] = parse_xml(template.render(lengths, colour=palette.colour))
        # Otherwise Word opens it in compatibility mode.
        [mode] = self._document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']")
        mode.set(qn("w:val"), "15")

    def _set_properties(self, title: str, author: str) -> None:
        properties = self._document.core_properties
        properties.title, properties.author = title, author
        properties.comments = WRITTEN_BY
        properties.created = properties.modified = datetime.now(UTC)
        for links in (self._document.part.rels, self._document.part.package.rels):
            for name in [name for name, link in links.items() if link.reltype.endswith(_UNUSED_PARTS)]:
                del links[name]

    def _set_page(self) -> None:
        section = self._document.sections[0]
        section.page_width, section.page_height = PAGE_WIDTH, PAGE_HEIGHT
        section.left_margin = section.right_margin = MARGIN
        section.top_margin, section.bottom_margin = Mm(15), Mm(17)
        section.header_distance = section.footer_distance = Mm(9)
        footer = section.footer.paragraphs[0]._p
        for words, field in (("", "PAGE"), (" of ", "NUMPAGES")):
            self._inline(footer, words)
            self._inline(_add(footer, "fldSimple", instr=field), "1")

    def saved(self) -> bytes:
        self._close_table()
        self._body.append(self._section)
        out = io.BytesIO()
        self._document.save(out)
        return out.getvalue()

    def paragraph(
        self, style: str, *parts: Inline, keep: bool = False, new_page: bool = False, bookmark: str = ""
    ) -> None:
        """With `keep`, it stays on the page of what follows."""
        element = self._paragraph(self._body, Paragraph(style, parts), keep, new_page)
        if bookmark:
            self._last_id += 1
            element.insert(1, _add(element, "bookmarkStart", id=self._last_id, name=bookmark))
            _add(element, "bookmarkEnd", id=self._last_id)

    def keep_last(self, count: int) -> None:
        """So many paragraphs stay on the page of what comes next."""
        for properties in (each.pPr for each in self._body[-count:] if each.tag == qn("w:p")):
            properties.keepNext_val = True

    def contents(self, entries: Sequence[tuple[Inline, ...]]) -> None:
        """Word's own table of contents, which can follow edited headings. Pages are not known until it is opened."""
        first, *_, last = [self._paragraph(self._body, Paragraph("Toc1", parts)) for parts in entries]
        begin, code, separate = (_add(first, "r") for _ in range(3))
        _add(begin, "fldChar", fldCharType="begin")
        _add(code, "instrText").text = r'TOC \o "1-1" \h \n \u'
        _add(separate, "fldChar", fldCharType="separate")
        first[1:1] = begin, code, separate
        _add(_add(last, "r"), "fldChar", fldCharType="end")

    def _paragraph(self, parent: Any, content: Paragraph, keep: bool = False, new_page: bool = False) -> Any:
        element = _add(parent, "p")
        properties = _add(element, "pPr")
        _add(properties, "pStyle", val=content.style)
        if keep:
            _add(properties, "keepNext")
        if new_page:
            _add(properties, "pageBreakBefore")
        for part in content.parts:
            self._inline(element, part)
        return element

    def _inline(self, parent: Any, part: Inline) -> None:
        if isinstance(part, Picture):
            _add(_add(parent, "r"), "drawing").append(self._picture(part))
            return
        span = Span(part) if isinstance(part, str) else part
        if not span.text:
            return
        run = _add(_add(parent, "hyperlink", anchor=span.link) if span.link else parent, "r")
        if span.style or span.colour:
            properties = _add(run, "rPr")
            if span.style:
                _add(properties, "rStyle", val=span.style)
            if span.colour:
                _add(properties, "color", val=span.colour)
            if span.ground:
                _add(properties, "shd", val="clear", color="auto", fill=span.ground)
        if span is TAB:
            _add(run, "tab")
            return
        for at, line in enumerate(clean(span.text).split("\n")):
            if at:
                _add(run, "br")
            text = _add(run, "t")
            text.text = line
            text.set(qn("xml:space"), "preserve")

    def _picture(self, picture: Picture) -> Any:
        if (drawn := (picture.svg, picture.scale)) not in self._pictures:
            name, part = f"chart{len(self._pictures) + 1}", self._document.part
            image = Part(PackURI(f"/word/media/{name}.png"), CONTENT_TYPE.PNG, png(picture.svg), part.package)
            part.load_rel(RELATIONSHIP_TYPE.IMAGE, image, name)
            self._pictures[drawn] = CT_Inline.new_pic_inline(0, name, name, *map(Pt, picture.size))
            # LibreOffice leaves a margin around a picture unless it is told not to.
            self._pictures[drawn].attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        inline = copy(self._pictures[drawn])
        self._last_id += 1
        inline.docPr.attrib.update(
            {"id": str(self._last_id), "name": f"Picture {self._last_id}", "descr": clean(picture.description)}
        )
        return inline

    def table(
        self,
        widths: Sequence[float],
        rows: Sequence[Sequence[TableCell]],
        header: Sequence[TableCell] = (),
        style: str = "ReportTable",
        indent: float = 0,
        keep: bool = False,
    ) -> None:
        """With `keep`, the last row stays with what follows."""
        self._close_table()
        twips = [round(width * 20) for width in widths]
        table = _add(self._body, "tbl")
        properties = _add(table, "tblPr")
        _add(properties, "tblStyle", val=style)
        _add(properties, "tblW", w=sum(twips), type="dxa")
        _add(properties, "tblInd", w=round(indent * 20), type="dxa")
        _add(properties, "tblLayout", type="fixed")
        _add(properties, "tblLook", val="0620" if header else "0600", firstRow=int(bool(header)), noHBand=1, noVBand=1)
        grid = _add(table, "tblGrid")
        for width in twips:
            _add(grid, "gridCol", w=width)
        if header:
            _add(self._row(table, twips, header, keep=True), "tblHeader")
        is_short = len(rows) <= SHORT_TABLE and sum(_lines(row, twips) for row in rows) <= SHORT_TABLE
        for at, row in stoppable(enumerate(rows, 1)):
            self._row(table, twips, row, keep if at == len(rows) else is_short or at in (1, len(rows) - 1))

    def _row(self, table: Any, twips: Sequence[int], cells: Sequence[TableCell], keep: bool) -> Any:
        row = _add(table, "tr")
        properties = _add(row, "trPr")
        # Word cuts off a row that may not split and is higher than a page.
        if _lines(cells, twips) < LONG_ROW:
            _add(properties, "cantSplit")
        for cell, width in _spanning(cells, twips):
            # Most cells of a long table are repeats, and a copy is far quicker. But each picture needs its own id.
            if (same := self._cells.get((cell, width, keep))) is not None:
                row.append(copy(same))
            elif cell.pictures:
                self._cell(row, cell, width, keep)
            else:
                self._cells[cell, width, keep] = self._cell(row, cell, width, keep)
        return properties

    def _cell(self, row: Any, cell: TableCell, width: int, keep: bool) -> Any:
        element = _add(row, "tc")
        own = _add(element, "tcPr")
        _add(own, "tcW", w=width, type="dxa")
        if cell.span > 1:
            _add(own, "gridSpan", val=cell.span)
        if cell.ground:
            _add(own, "shd", val="clear", color="auto", fill=cell.ground)
        for paragraph in cell.paragraphs or [Paragraph("TableText", ())]:
            self._paragraph(element, paragraph, keep)
        return element

    def _close_table(self) -> None:
        """Word joins two tables that have no paragraph between them, and cannot end on one."""
        if any(last.tag == qn("w:tbl") for last in self._body[-1:]):
            self.paragraph("Gap")


def _spanning(cells: Sequence[TableCell], twips: Sequence[int]) -> Iterator[tuple[TableCell, int]]:
    widths = iter(twips)
    return ((cell, sum(islice(widths, cell.span))) for cell in cells)


def _lines(cells: Sequence[TableCell], twips: Sequence[int]) -> int:
    """Roughly, at two letters to their height."""
    return max(
        sum(
            ceil(len(line) * TABLE_SIZE * 10 / width) or 1 for each in cell.paragraphs for line in each.text.split("\n")
        )
        for cell, width in _spanning(cells, twips)
    )
