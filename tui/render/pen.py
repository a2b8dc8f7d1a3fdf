"""What every drawing shares: the width, the characters that may be used, and how text is made to fit."""

import re
import unicodedata
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.text import Text

from audit_core.result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Finding, Measurement, Problem
from audit_core.text import printable

VERDICT_STYLES = {
    FLAGGED: "bold red",
    WARNING: "bold yellow",
    INCONCLUSIVE: "cyan",
    UNDEFINED: "dim",
    CLEAR: "green",
    "worsened": "bold red",
    "improved": "green",
    "fixed": "bold green",
    "better": "green",
    "worse": "bold red",
    "new": "bold",
    "unclear": "cyan",
}
SERIES_STYLES = ("cyan", "yellow", "magenta", "green", "blue", "red")

_DRAWN = str.maketrans("●├┤─┊│└┬◂▸█░▒▓┃·▁▂▃▄▅▆▇━╸┄", "o||-:|++<>#.+*|._.-~=+*=-.")
_TYPED = str.maketrans(
    dict(zip("–—−‘’“”×·•ßøØłŁ", "---''\"\"x-*soOlL", strict=True))
    | {"≥": ">=", "≤": "<=", "±": "+/-", "→": "->", "◂": "<", "▲": "^", "▼": "v", "…": "..", "ß": "ss"}
)


class Line(NamedTuple):
    text: Text
    about: tuple[Measurement, ...] = ()
    finding: Finding | None = None
    selectable: bool = False
    problem: Problem | None = None


def verdict_text(verdict: str) -> Text:
    """A verdict as a word, so that it survives without colour."""
    return Text(printable(verdict), style=VERDICT_STYLES.get(verdict, ""))


def size(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _chopped(word: str, width: int) -> list[str]:
    """A long name breaks after an underscore, where it has one."""
    pieces = [""]
    for part in re.findall(r"[^_]*_+|[^_]+", word):
        if size(pieces[-1] + part) <= width:
            pieces[-1] += part
        else:
            pieces += chop_cells(part, width)
    return [piece for piece in pieces if piece]


class Pen(NamedTuple):
    width: int
    ascii: bool

    def draw(self, glyphs: str) -> str:
        """Our own chart characters, one cell each in either form."""
        return glyphs.translate(_DRAWN) if self.ascii else glyphs

    def write(self, text: str) -> str:
        """Anyone's text, made harmless. In ASCII a letter with no plain form shows as its code."""
        if text.isascii() and text.isprintable():
            return text
        if not self.ascii:
            return printable(text)
        letters = unicodedata.normalize("NFKD", printable(text).translate(_TYPED))
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return bare.encode("ascii", "backslashreplace").decode("ascii")

    def marker(self, index: int) -> tuple[str, str]:
        """The sign and the colour of a series. The sign alone tells it apart."""
        signs = ("ox+#@%" if self.ascii else "●◇▲□◆○") + "ABCDEFGHJKLMNPQRSTUVWYZ"
        return signs[index % len(signs)], SERIES_STYLES[index % len(SERIES_STYLES)]

    def clip(self, text: str, width: int) -> str:
        if size(text) <= width:
            return text
        dots = ".." if self.ascii else "…"
        kept = set_cell_size(text, max(0, width - len(dots)))
        # Half a number would read as another number.
        if text[len(kept) : len(kept) + 1] in "0123456789.,%":
            kept = kept.rstrip("0123456789.,") or kept
        return (kept.rstrip() + dots)[:width]

    def wrap(self, text: str, width: int, most: int | None = None) -> list[str]:
        """Lines broken between words; the last is clipped if there would be more than `most`. An indent is kept."""
        if size(text) <= width:
            return [text]
        if 0 < (indent := len(text) - len(text.lstrip(" "))) < width // 2:
            return [" " * indent + line for line in self.wrap(text[indent:], width - indent, most)]
        wrapped: list[str] = []
        for word in text.split():
            if wrapped and size(wrapped[-1]) + 1 + size(word) <= width:
                wrapped[-1] += " " + word
            else:
                wrapped += _chopped(word, width) if size(word) > width else [word]
        if most is not None and len(wrapped) > most:
            wrapped[most - 1 :] = [self.clip(" ".join(wrapped[most - 1 :]), width)]
        return wrapped or [""]
