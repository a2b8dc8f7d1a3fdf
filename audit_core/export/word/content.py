"""What a Word file is filled with. Styles are named by their ids in styles.xml.j2, and lengths are in points."""

import re
from typing import NamedTuple


class Span(NamedTuple):
    text: str
    style: str = ""
    colour: str = ""
    ground: str = ""
    link: str = ""
    """The bookmark that it leads to."""


class Picture(NamedTuple):
    svg: str
    description: str
    """Its alternative text."""
    scale: float = 0.75
    """Points to a pixel."""

    @property
    def size(self) -> tuple[float, float]:
        width, height = re.findall(r'viewBox="0 0 (\d+) (\d+)"', self.svg)[0]
        return int(width) * self.scale, int(height) * self.scale


Inline = str | Span | Picture
TAB = Span("\t")


class Paragraph(NamedTuple):
    style: str
    parts: tuple[Inline, ...]

    @property
    def text(self) -> str:
        return "".join(
            each if isinstance(each, str) else each.text for each in self.parts if not isinstance(each, Picture)
        )


class TableCell(NamedTuple):
    paragraphs: tuple[Paragraph, ...]
    ground: str = ""
    span: int = 1

    @property
    def pictures(self) -> list[Picture]:
        return [part for each in self.paragraphs for part in each.parts if isinstance(part, Picture)]


def cell(*parts: Inline, style: str = "TableText", ground: str = "") -> TableCell:
    return TableCell((Paragraph(style, parts),), ground)
