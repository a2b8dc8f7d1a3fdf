"""Which rows meet a condition, as SQL. A value that no row has is taken for a slip."""

from collections.abc import Sequence

from ..errors import InputError
from ..metrics.counts import FEWEST
from ..readers.workspace import double, literal
from ..settings.conditions import COMPARISONS, IS_NOT, Condition, values_in
from ..settings.outcomes import values_listed
from ..text import BLANK, fold, listed, merge_spellings, parse_number
from . import ages
from .dates import Days, typed_day
from .groups import column_of
from .numbers import Cells, NotNumeric

MAX_VALUES = 100_000
MOST_OFFERED = 20


def meets(cells: Cells, condition: Condition, days: Days) -> str:
    """True or false, and NULL where a number or a date is not known."""
    column = column_of(cells.table, condition)
    if condition.sign in COMPARISONS:
        return _compared(cells, column, condition, days)
    found = is_among(cells, column, condition.listing, days)
    return f"(NOT {found})" if condition.sign == IS_NOT else found


def is_among(cells: Cells, column: str, listing: str, days: Days | None = None) -> str:
    spellings = cells.spellings(column, MAX_VALUES + 1)
    if len(spellings) > MAX_VALUES:
        raise InputError(
            f"'{column}' has more than the limit of {MAX_VALUES:,} values to choose from.",
            "Compare it with a number or a date, or choose another column.",
        )
    present: dict[str, list[str]] = {}
    for text, _ in spellings:
        present.setdefault(fold(text), []).append(text)
    texts, tests = [], []
    for value in values_in(listing, present):
        found = present.get(fold(value), []) + (present.get("", []) if fold(value) == BLANK else [])
        if not found and days and (day := typed_day(value, cells.settings.date_order)):
            tests.append(f"coalesce({_day(days, column, value)} = {day}, false)")
        elif not found:
            raise InputError(f"No row of '{column}' has '{value or BLANK}'.", _offered(spellings))
        texts += found
    if texts:
        tests.append(f"coalesce({cells.table.local(column)}, '') IN ({', '.join(map(literal, texts))})")
    return f"({' OR '.join(tests)})"


def _day(days: Days, column: str, typed: str) -> str:
    """SQL for the day that is compared with a typed one."""
    if not ages.is_birth(days.cells.table, days.cells.settings, column):
        return days.of(column)
    ages.check_century(typed)
    return ages.born(days, column)


def _offered(spellings: Sequence[tuple[str, int]]) -> str:
    """Only values that people share, since a rare one may be someone's own."""
    shared = [f"'{text[:40]}'" if text else BLANK for text, rows in merge_spellings(spellings) if rows >= FEWEST]
    return f"It has {listed(shared, MOST_OFFERED) if shared else values_listed(spellings)}."


def _compared(cells: Cells, column: str, condition: Condition, days: Days) -> str:
    if day := typed_day(condition.listing, cells.settings.date_order):
        return f"({_day(days, column, condition.listing)} {condition.sign} {day})"
    remedy = "Give one number, such as 2.5, or one whole date, such as 2026-07-01."
    if (limit := parse_number(condition.listing)) is None:
        raise InputError(f"'{column}' cannot be compared with '{condition.listing}'.", remedy)
    try:
        return f"({cells.number(column)} {condition.sign} {double(limit)})"
    except NotNumeric as error:
        raise error.adding("If it holds dates, give a whole date.") from error
