"""How a control enters a regression: as a number, or as categories."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ..errors import InputError, TooManyGroups
from ..settings.specs import CODES, GroupBy
from ..text import NOT_KNOWN, fold
from .ages import holds_dates
from .groups import MAX_CODES, MAX_GROUPS, MAX_POOLS, column_of, grouping, guessed
from .numbers import Cells, NotNumeric

MAX_LEVELS = 1_000
"""Of all controls together, where a number counts as one."""
HEAD = 2_000
_LEADING_ZERO, _WORD = re.compile(r"0\d+"), re.compile(r"[^\W\d]{2}")


class ControlColumn(NamedTuple):
    name: str
    sql: str
    """A number, or a level's position. NULL where it is not known."""
    levels: int = 0
    """0 for a number."""


def control_column(cells: Cells, by: GroupBy) -> ControlColumn:
    """One with more than MAX_LEVELS has no SQL."""
    column = column_of(cells.table, by)
    if not (by.cuts or by.kind) and (number := _number(cells, column)):
        return ControlColumn(by.column, number)
    try:
        found = grouping(cells, by if by.cuts or by.kind else replace(by, kind=CODES), MAX_POOLS)
    except TooManyGroups:
        return ControlColumn(by.column, "", MAX_POOLS)
    levels = len(found.groups) - 1
    return ControlColumn(by.column, f"nullif({found.sql}, {levels})" * (levels <= MAX_LEVELS), max(levels, 1))


def _number(cells: Cells, column: str) -> str:
    """Nothing for text, or for codes with leading zeros. A stray word does not make categories of a quantity."""
    first = [text or "" for (text,) in cells.rows(cells.table.local(column), f"LIMIT {HEAD}")]
    if any(map(_LEADING_ZERO.fullmatch, first)):
        return ""
    # Most text shows itself in the first rows, which spares reading all of them as numbers.
    words = {fold(text) for text in set(first) if _WORD.match(text)}
    if not words - cells.missing(column) - NOT_KNOWN or cells.codes(column):
        with suppress(NotNumeric):
            return cells.number(column)
    commonest = [text for text, _ in cells.spellings(column, 4 * MAX_GROUPS)]
    if len(commonest) > MAX_CODES and holds_dates(cells, column):
        raise InputError(f"The control '{column}' holds dates.", "Give --control a number, such as years of service.")
    if len(commonest) <= MAX_CODES:
        return ""  # Such as ratios that are given in bands at both ends. As categories they lose nothing.
    try:
        return cells.number(column) if guessed(column, commonest, cells.missing(column)) else ""
    except NotNumeric as error:
        raise error.adding(f"If the control's values are categories, say so (`COL:{CODES}`).") from None
