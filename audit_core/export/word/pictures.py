"""The HTML report's charts as PNG pictures, which every word processor shows."""

import re
from pathlib import Path

from lxml import etree
from resvg_py import svg_to_bytes

from .. import palette
from ..office import clean

TEXT_ZOOM, BAR_ZOOM = 3, 2
"""Over 300 and 200 dots to an inch of paper. A report can have thousands of bars."""
# A server may have no fonts, and a report must not depend on those that it has.
_FONT = Path(__file__).with_name("LiberationSans-Regular.ttf")
_LETTERED = re.compile("[ -~\xa0-\u024f\u0384-\u03ce\u0400-\u04ff\u1e00-\u1ef9–—‘’“”•…€−≤≥]*")


def is_legible(svg: str) -> bool:
    """Whether the font has every letter in it, which is so for Latin, Greek and Cyrillic."""
    return bool(_LETTERED.fullmatch(svg))


def png(svg: str) -> bytes:
    root, has_text = etree.fromstring(clean(svg)), "<text" in svg
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return svg_to_bytes(
        etree.tostring(root, encoding="unicode"),
        style_sheet=palette.chart_styles(root.get("class")),
        zoom=TEXT_ZOOM if has_text else BAR_ZOOM,
        background="white",
        skip_system_fonts=True,
        font_files=[str(_FONT)] if has_text else [],
        font_family="Liberation Sans",
    )
