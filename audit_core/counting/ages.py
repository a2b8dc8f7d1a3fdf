"""Age in whole years, from a date of birth."""

from collections.abc import Iterable

from ..errors import InputError, suggest
from ..metrics.counts import OLDEST
from ..readers.conventions import marks
from ..readers.table import SourceTable
from ..settings import Settings
from ..settings.specs import GroupBy
from ..text import NOT_KNOWN, fold, names_a_birth
from .dates import Days, is_date, lacks_century, typed_day
from .groups import column_of
from .numbers import Cells

IMPOSSIBLE, NO_DAY = -1, -2
CENTURY = 100 * 10_000


def on_column(table: SourceTable, settings: Settings) -> list[str]:
    """The column with the day that ages are taken on, if it is one."""
    if not settings.age_on or table.match(settings.age_on):
        return [table.find(settings.age_on)] if settings.age_on else []
    if not typed_day(settings.age_on, settings.date_order):
        raise InputError(
            f"Ages cannot be taken on '{settings.age_on}', which is neither a column nor a whole date.",
            f"Write a day as 2026-07-01. {suggest(settings.age_on, table.columns)}",
        )
    return []


def holds_dates(cells: Cells, column: str) -> bool:
    """Numbers such as 19840131 are dates only in a column that is named for birth."""
    unknown = cells.missing(column) | set(NOT_KNOWN)
    raw = cells.table.local(column)
    some = cells.table.workspace.rows(f"SELECT {raw} FROM {cells.name} WHERE {raw} IS NOT NULL LIMIT 50")
    known = [text.strip() for (text,) in some if fold(text) not in unknown]
    dates = [text for text in known if is_date(text) and (names_a_birth(column) or not marks(text))]
    return 2 * len(dates) > len(known)


def dated(cells: Cells, divided: Iterable[GroupBy]) -> list[str]:
    """The columns of dates that have cuts."""
    found = [column for by in divided if by.cuts and holds_dates(cells, column := column_of(cells.table, by))]
    if found and not cells.settings.age_on:
        raise InputError(
            f"'{found[0]}' holds dates, so its cuts are ages, and those need a day to be taken on.",
            "Give --age-on the column with the date of application, or one day (`--age-on 2026-07-01`).",
        )
    return found


def is_birth(table: SourceTable, settings: Settings, column: str) -> bool:
    """Of a column of dates: whether it is named for birth, or is cut at an age."""
    cut = (by for by in (*settings.protected, *settings.within) if by.cuts)
    return names_a_birth(column) or any(table.match(by.column) == [column] for by in cut)


def check_century(typed: str) -> None:
    """Of a date that births are compared with."""
    if lacks_century(typed):
        raise InputError(f"'{typed}' could be a birth of this century or the last.", "Write it as 1986-07-01.")


def born(days: Days, column: str) -> str:
    """SQL for the day of birth. A year of two digits that would lie ahead is one of the century before.

    Ahead means after the day that ages are taken on. Today's date would give other results in later years.
    """
    cells, day, short = days.cells, days.of(column), days.is_short(column)
    if cells.settings.age_on:
        on = on_column(cells.table, cells.settings)
        now = f"coalesce({_day(days)}, {days.latest(on[0])})" if on else _day(days)
        return f"({day} - CASE WHEN {day} > {now} AND {short} THEN {CENTURY} ELSE 0 END)"
    if cells.table.workspace.rows(
        f"SELECT 1 FROM {days.joined(cells.name)} WHERE {day} > 20000000 AND {short} LIMIT 1"
    ):
        raise InputError(
            f"'{column}' has years of birth with two digits, which could be of this century or the last.",
            "Give --age-on the column with the date of application, or one day (`--age-on 2026-07-01`). "
            "Nobody is then taken to be born after it.",
        )
    return day


def _day(days: Days) -> str:
    """SQL for the day that a row's age is taken on."""
    settings = days.cells.settings
    on = on_column(days.cells.table, settings)
    return days.of(on[0]) if on else str(typed_day(settings.age_on, settings.date_order))


def age(days: Days, column: str) -> str:
    """SQL for whole years, IMPOSSIBLE or NO_DAY, and NULL without a date of birth."""
    span = f"({_day(days)} - {born(days, column)})"
    return (
        f"CASE WHEN {span} BETWEEN 0 AND {OLDEST * 10_000} THEN {span} // 10000 WHEN {span} IS NOT NULL "
        f"THEN {IMPOSSIBLE} WHEN {days.of(column)} IS NOT NULL THEN {NO_DAY} END"
    )
