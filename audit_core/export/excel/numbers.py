"""Which cells of a table are numbers, and how a spreadsheet shows them as the other formats print them.

A number is the figure as printed. Its further digits could tell more about a withheld group than the report does.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from ...result import Measurement
from ...result.formatting import WITHHELD, show, show_figure, show_interval
from ...views.tables import NO_VALUE, cells_of, score_text
from ...views.types import Row, Table

_NUMBER = r"[+-]?(?:0|[1-9]\d{0,2}(?:,\d{3}){0,4})(?:\.\d{1,12})?%?"
_FIGURE = re.compile(rf"({_NUMBER})( (?:pp|bp|s|kB|SD))?(?: \(({_NUMBER}) to ({_NUMBER})\))?", re.ASCII)
_INTERVAL = re.compile(rf"({_NUMBER}) to ({_NUMBER})", re.ASCII)
_NO_FIGURE = ("", NO_VALUE, WITHHELD, "undefined", "reference", "<0.001")


class Number(NamedTuple):
    value: float
    format: str


Cell = str | Number


class SheetColumn(NamedTuple):
    heading: str
    cells: tuple[Cell, ...]
    is_figures: bool = False
    is_verdicts: bool = False


def number(text: str, unit: str = "") -> Number:
    digits, is_share = text.rstrip("%").replace(",", ""), text.endswith("%")
    decimals = len(digits.partition(".")[2])
    shape = "#,##0" + ("." + "0" * decimals if decimals else "") + "%" * is_share + (f'"{unit}"' if unit else "")
    return Number(float(Decimal(digits) / (100 if is_share else 1)), f"+{shape};-{shape}" if text[0] == "+" else shape)


def figures(heading: str, texts: Sequence[str]) -> list[SheetColumn]:
    """A column of figures. The ends of intervals get a column each."""
    values, lows, highs = zip(*map(_parts, texts), strict=True) if texts else ((), (), ())
    if not any(lows):
        return [SheetColumn(heading, values, True)]
    ends = [SheetColumn(f"{heading}: from", lows, True), SheetColumn(f"{heading}: to", highs, True)]
    return [SheetColumn(heading, values, True), *ends] if any(values) else ends


def _parts(text: str) -> tuple[Cell, Cell, Cell]:
    if found := _INTERVAL.fullmatch(text):
        return "", number(found[1]), number(found[2])
    if not (found := _FIGURE.fullmatch(text)):
        return text, "", ""
    value, low, high = (number(each, found[2] or "") if each else "" for each in found.group(1, 3, 4))
    return value, low, high


def columns(table: Table, is_chart: bool = False) -> Iterator[SheetColumn]:
    """A name can look like a number, so the figures behind the rows decide. A chart has names in its first column."""
    texts = [[cells_of(table, row)[at] for row in table.rows] for at in range(len(table.columns))]
    printed, names = [set(_printed(row)) for row in table.rows], [set(_names(row)) for row in table.rows]

    def matches(cells: Sequence[str], known: Sequence[set[str]]) -> int:
        return sum(cell in own for cell, own in zip(cells, known, strict=True) if cell not in _NO_FIGURE)

    evidence = [(matches(cells, printed) or any(map(_is_no_name, cells))) - matches(cells, names) for cells in texts]
    has_figures = any(each > 0 for each in evidence[1:])
    for at, (heading, cells) in enumerate(zip(table.columns, texts, strict=True)):
        # Such as an earlier audit's values, which stand beside the row's own.
        beside = (
            has_figures and not evidence[at] and all(cell in _NO_FIGURE or _parts(cell)[0] != cell for cell in cells)
        )
        if at and (is_chart or evidence[at] > 0 or beside):
            yield from figures(heading, cells)
        else:
            yield SheetColumn(heading, tuple(cells))


def _is_no_name(text: str) -> bool:
    """A figure with its interval, or a difference with its sign."""
    return all(_parts(text)) or (text.startswith("+") and "." in text and _parts(text)[0] != text)


def _behind(row: Row) -> tuple[Measurement, ...]:
    return (*row.about, row.bar) if row.bar else row.about


def _printed(row: Row) -> Iterator[str]:
    for figure in _behind(row):
        value, interval = show_figure(figure), show_interval(figure)
        yield from (value, interval, f"{value} ({interval})", show("count", figure.n), score_text(figure.value))


def _names(row: Row) -> Iterator[str]:
    for figure in _behind(row):
        yield from (figure.model, figure.variant, figure.attribute, figure.group, figure.item, figure.against)
