"""Makes docs/screenshot.svg from the demo: python docs/screenshot.py"""

import io
import re
import sys
from pathlib import Path

from rich.console import Console
from rich.segment import SegmentLines
from rich.terminal_theme import SVG_EXPORT_THEME

from audit_tui.textual_internals import screen_strips

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from driving import drive

SIZE = (80, 24)
# Rich's own template loads a font from the web.
TEMPLATE = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" xml:space="preserve">
<title>The overview of the demo audit</title>
<style>
.{unique_id}-matrix {{
    font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace;
    font-size: {char_height}px;
    line-height: {line_height}px;
}}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def as_svg(app) -> str:
    width, height = app.size
    console = Console(width=width, height=height, file=io.StringIO(), force_terminal=True, record=True)
    console.print(SegmentLines(map(list, screen_strips(app)), new_lines=True))
    svg = console.export_svg(title="audit-tui --demo", theme=SVG_EXPORT_THEME, code_format=TEMPLATE, unique_id="t")
    return re.sub(r"[ \t]+\n", "\n", svg)


async def overview(user) -> str:
    return as_svg(user.app)


if __name__ == "__main__":
    picture = drive(overview, Path("unused.csv"), demo="credit", size=SIZE)
    Path(__file__).with_name("screenshot.svg").write_text(picture, encoding="utf-8")
