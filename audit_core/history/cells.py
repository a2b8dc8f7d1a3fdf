"""How text and numbers are written in a history's cells, so that a spreadsheet gives them back unchanged."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..files import long_csv_cells

_ESCAPED = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffd\ud800-\udfff]|\\(?=u[0-9a-f]{4})|\s\Z")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")
_STARTS_AS_TEXT = re.compile(r"\(?[^\W\d_]|[<>\[{/]")
_MONTH = "jan|ene|gen|f[eé][bv]|m[aäe][riyg]|mrz|a[pbv]r|ju|giu|lug|a[ugo]|se[pt]|o[cktu]t|nov|d[eéi][cz]"
_TRUTH = "true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar"
_CONVERTED = re.compile(rf"(?:{_MONTH})[^\W\d_]*\W*\d[\d\W]*|{_TRUTH}", re.IGNORECASE)


@lru_cache(maxsize=65_536)
def text_cell(text: str) -> str:
    """Text on one line, behind an apostrophe if a spreadsheet might take it for a formula, number or date."""
    cell = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    safe = not cell or (_STARTS_AS_TEXT.match(cell) and not _CONVERTED.fullmatch(cell))
    return cell if safe else f"'{cell}"


@lru_cache(maxsize=65_536)
def cell_text(cell: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell.removeprefix("'"))


def number_cell(number: float | None) -> str:
    """Full precision, in a form that a spreadsheet in any language reads rightly or leaves alone."""
    if number is None:
        return ""
    if abs(number) < 1e11 and number == int(number):
        return str(int(number))
    # Where the point groups thousands, 0.728 is read as 728, 1.5 as a date and 1.4527 as 14,527.
    text = repr(float(number))
    whole, _, decimals = text.partition(".")
    return f"{whole}.{decimals:0<4}" if whole in ("0", "-0") else f"'{text}"


def cell_number(cell: str) -> float | None:
    if not cell:
        return None
    return int(cell) if cell.lstrip("-").isdigit() else float(cell.removeprefix("'"))


def to_lines(rows: Iterable[Sequence[str]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return out.getvalue().encode("utf-8")


@long_csv_cells()
def from_lines(content: bytes) -> list[list[str]]:
    return list(csv.reader(content.decode("utf-8").split("\n")[:-1]))
