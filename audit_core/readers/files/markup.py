"""What a sheet's XML says and the workbook library leaves out. Rows and columns count from 0."""

import re
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

Cell = tuple[int, int]
_BLOCK = 1 << 20
_HIDDEN = re.compile(rb"""hidden=["'][1t]""")
_NO_RESULT = re.compile(rb"f(?:>|\s[^<>]*/>|/>)\s*<(?:/(?:\w+:)?c>|(?:\w+:)?v\s*/>|(?:\w+:)?v><)")
_ZERO_RESULT = re.compile(rb"</f><v>0</v>")
_TO_RECALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_OPEN_DOCUMENT_SIGNS = re.compile(rb"""visibility=|rows-spanned=|formula=|value-type=["']error""")


@dataclass
class Markup:
    hidden: list[range] = field(default_factory=list)
    errors: set[Cell] = field(default_factory=set)
    uncomputed: set[Cell] = field(default_factory=set)
    """Formulas that were saved without a result."""
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    """The first and last cell of each range."""


def read_markup(path: Path, sheet: str) -> Markup | None:
    """None for the binary formats, .xls and .xlsb."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as archive:
        reader: _Excel | _OpenDocument
        if "content.xml" in archive.namelist():
            reader, member, signs = _OpenDocument(sheet), "content.xml", [_OPEN_DOCUMENT_SIGNS]
        elif "xl/workbook.xml" in archive.namelist():
            is_stale = bool(_TO_RECALCULATE.search(archive.read("xl/workbook.xml")))
            reader, member, signs = _Excel(is_stale), _member(archive, sheet), [_HIDDEN, _NO_RESULT]
            signs += [_ZERO_RESULT] if is_stale else []
        else:
            return None
        with archive.open(member) as stream:
            # Parsing takes several times as long as searching, and most sheets have nothing to find.
            if _mentions(stream, signs):
                stream.seek(0)
                parser = expat.ParserCreate()
                parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
                parser.CharacterDataHandler = reader.text
                parser.ParseFile(stream)
    return reader.found


def _mentions(stream: IO[bytes], signs: list[re.Pattern[bytes]]) -> bool:
    text = b""
    while block := stream.read(_BLOCK):
        text = text[-1000:] + block
        if any(sign.search(text) for sign in signs):
            return True
    return False


def _member(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = next(each.attrib for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    wanted = str(PurePosixPath("/xl", target.removeprefix("xl/")))[1:].lower()
    return {member.lower(): member for member in archive.namelist()}[wanted]


def _local(name: str) -> str:
    return name.rpartition(":")[2]


class _Excel:
    """XlsxWriter saves 0 for every formula, and marks the workbook as one to work out on opening: `is_stale`."""

    def __init__(self, is_stale: bool) -> None:
        self.found, self.is_stale = Markup(), is_stale
        self.row = self.column = -1
        self.tag = self.kind = ""
        self.is_formula = False
        self.result: str | None = None
        self.zeros: set[Cell] = set()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.tag = tag = _local(name)
        if tag == "c":
            letters = attributes.get("r", "").rstrip("0123456789").upper()
            stated = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters)))
            self.column = stated - 1 if stated else self.column + 1
            self.kind, self.is_formula, self.result = attributes.get("t", ""), False, None
        elif tag == "f":
            self.is_formula = True
        elif tag == "is" or (tag == "v" and self.kind == "str"):
            # Empty text is a result, as in =IF(A1, "yes", "").
            self.result = ""
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
            if attributes.get("hidden") in ("1", "true"):
                self.found.hidden.append(range(self.row, self.row + 1))

    def text(self, content: str) -> None:
        if self.tag == "v" and content.strip():
            self.result = (self.result or "") + content

    def end(self, name: str) -> None:
        tag = _local(name)
        if tag == "sheetData" and self.is_stale:
            self.found.uncomputed |= self.zeros
        elif tag == "c" and self.is_formula:
            if self.result is None:
                self.found.uncomputed.add((self.row, self.column))
            elif self.result != "0":
                self.is_stale = False
            elif self.is_stale:
                self.zeros.add((self.row, self.column))


class _OpenDocument:
    def __init__(self, sheet: str) -> None:
        self.found, self.sheet = Markup(), sheet
        self.is_wanted = self.lacks_result = False
        self.rows = self.columns = range(0)

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "table:table":
            self.is_wanted = attributes.get("table:name") == self.sheet
        elif not self.is_wanted:
            return
        elif name == "table:table-row":
            self.rows, self.columns = _following(self.rows, attributes.get("table:number-rows-repeated")), range(0)
            if attributes.get("table:visibility") in ("collapse", "filter"):
                self.found.hidden.append(self.rows)
        elif name in ("table:table-cell", "table:covered-table-cell"):
            self._cell(attributes)
        elif name == "text:p":
            self.lacks_result = False

    def _cell(self, attributes: dict[str, str]) -> None:
        self.columns = _following(self.columns, attributes.get("table:number-columns-repeated"))
        self.lacks_result = "table:formula" in attributes and "office:value-type" not in attributes
        if attributes.get("calcext:value-type") == "error":
            self.found.errors.update(product(self.rows, self.columns))
        if (height := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            top, left, width = self.rows[0], self.columns[0], int(attributes.get("table:number-columns-spanned", 1))
            self.found.merged.append(((top, left), (top + height - 1, left + width - 1)))

    def text(self, content: str) -> None:
        """A cell's attributes say all that is needed."""

    def end(self, name: str) -> None:
        if self.lacks_result and name == "table:table-cell":
            self.found.uncomputed.update(product(self.rows, self.columns))
            self.lacks_result = False


def _following(before: range, repeats: str | None) -> range:
    return range(before.stop, before.stop + int(repeats or 1))
