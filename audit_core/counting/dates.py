"""From a date column's text to days, or to months, quarters or years."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import TypeVar

from ..errors import DayOrMonth, InputError
from ..readers.workspace import literals
from ..result import MISSING
from ..text import NOT_KNOWN, fold
from .groups import Grouping, joined_lookup
from .numbers import Cells

MAX_DAYS = 100_000
MAX_PERIODS = 600
ORDERS = ("dmy", "mdy")
_TIME = r"[T ,]+\d{1,2}:\d\d.*$"
_FULL_YEAR = r"\d{4}"
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_NAMED = {name[:size]: number for number, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_PARTS = re.compile(r"(\d{1,4}|[a-z]{3,9})[-/., ]*(\d{1,4}|[a-z]{3,9})(?:[-/., ]*(\d{1,4}))?\.?")
_SERIAL = re.compile(r"([1-6]\d{4})([.,]\d+)?")

Reading = TypeVar("Reading")


def day_number(day: date) -> int:
    """As in 20240131. These sort as days do, and whole years between two are their difference over 10,000."""
    return day.year * 10_000 + day.month * 100 + day.day


class Days:
    """Columns of dates as `day_number`s, which hold in a relation once it is `joined`."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self._tables = cells, dict[str, str]()

    def of(self, column: str) -> str:
        """SQL for a row's day, and NULL where that is not known."""
        self._tables[raw := self.cells.table.local(column)] = _numbered(self.cells, column)
        return f"day_{raw}"

    def latest(self, column: str) -> str:
        """SQL for the last day of a column."""
        return f"(SELECT max(number) FROM {_numbered(self.cells, column)})"

    def is_short(self, column: str) -> str:
        """SQL for whether a row's date leaves out its century."""
        return f"(NOT regexp_matches({_without_time(self.cells.table.local(column))}, '{_FULL_YEAR}'))"

    def joined(self, relation: str) -> str:
        return relation + "".join(
            f" LEFT JOIN {name} AS days_{raw}(text_{raw}, day_{raw}) ON {raw} = text_{raw}"
            for raw, name in self._tables.items()
        )


def _numbered(cells: Cells, column: str) -> str:
    """A workspace table of each text that is a date, and its day."""
    table = cells.table
    distinct = f"SELECT DISTINCT {table.local(column)} AS text FROM {cells.name}"
    written = table.derived(f"SELECT text, {_without_time('text')} AS day FROM ({distinct})")

    def query() -> str:
        texts = _texts(cells, column, f"SELECT DISTINCT day FROM {written}")
        numbers = ",".join(str(day_number(day)) for day in _settled(cells, column, texts, "day", day_of))
        # Two long constants load far faster than a row of parameters for each day.
        found = (
            f"SELECT unnest({literals(texts)}) AS day, "
            f"TRY_CAST(unnest(string_split('{numbers}', ',')) AS INT) AS number"
        )
        return f"SELECT text, number FROM {written} JOIN ({found}) USING (day)"

    return table.derived(query, (written, cells.settings.date_order, frozenset(cells.missing(column))))


def periods(cells: Cells, column: str, unit: str) -> Grouping:
    day = _without_time(cells.table.local(column))
    texts = _texts(cells, column, f"SELECT DISTINCT {day} FROM {cells.name}")
    found = _settled(cells, column, texts, unit, partial(_period, unit=unit))
    positions = {name: at for at, name in enumerate(sorted(set(found)))}
    if len(positions) > MAX_PERIODS:
        raise InputError(f"'{column}' spans more than the limit of {MAX_PERIODS} periods.", "Use a longer unit.")
    codes = {text: positions[period] for text, period in zip(texts, found, strict=True)}
    return Grouping(column, joined_lookup(cells, day, codes, len(positions)), (*positions, MISSING))


def _without_time(sql: str) -> str:
    return f"trim(regexp_replace({sql}, '{_TIME}', ''))"


def _texts(cells: Cells, column: str, query: str) -> list[str]:
    found = cells.table.workspace.rows(f"{query} ORDER BY 1 LIMIT {MAX_DAYS + 1}")
    if len(found) > MAX_DAYS:
        raise InputError(f"'{column}' has more than the limit of {MAX_DAYS:,} days.", "Check that it holds dates.")
    unknown = cells.missing(column) | set(NOT_KNOWN)
    return [text for (text,) in found if text and fold(text) not in unknown]


def _settled(
    cells: Cells, column: str, texts: Sequence[str], unit: str, read: Callable[[str, str], Reading | None]
) -> list[Reading]:
    """Each text as the one order of day and month that fits them all reads it."""

    def leading(order: str) -> list[Reading]:
        found = []
        for text in texts:
            if (reading := read(text, order)) is None:
                break
            found.append(reading)
        return found

    orders = [cells.settings.date_order] if cells.settings.date_order else ORDERS
    whole = [found for found in map(leading, orders) if len(found) == len(texts)]
    if not whole:
        bad = min(([text for text in texts if read(text, order) is None] for order in orders), key=len)[0]
        raise InputError(
            f"Column '{column}' has '{bad[:40]}', which does not give a {unit} as its other values do.",
            remedy="Write dates as 2024-01-31, check --date-order, or name it with --missing.",
        )
    if whole[0] != whole[-1]:
        raise _either_order(next(text for text, a, b in zip(texts, *whole, strict=True) if a != b), column)
    return whole[0]


def _either_order(text: str, column: str = "") -> InputError:
    where = f"In column '{column}', '{text}'" if column else f"'{text}'"
    return DayOrMonth(
        f"{where} could have the day or the month first.",
        remedy="Say with --date-order whether the day or the month comes first (`--date-order dmy` or `mdy`).",
    )


def typed_day(text: str, order: str) -> int | None:
    """The `day_number` of a date that the user gave, or None if it is none. A bare number is none."""
    if not re.search(r"[-/ a-zA-Z]|\..*\.", text.strip()[1:]):
        return None
    found = {day for each in ([order] if order else ORDERS) if (day := day_of(text.strip(), each))}
    if len(found) > 1:
        raise _either_order(text)
    return day_number(found.pop()) if found else None


def lacks_century(text: str) -> bool:
    return is_date(text) and not re.search(_FULL_YEAR, re.sub(_TIME, "", text))


def is_date(text: str) -> bool:
    return any(_date(re.sub(_TIME, "", text), order) for order in ORDERS)


def day_of(text: str, order: str) -> date | None:
    """None for a month alone."""
    found = _date(text, order)
    return found[0] if found and found[1] else None


def _period(text: str, order: str, unit: str) -> str | None:
    if re.fullmatch(r"(19|20)\d\d(\.0)?", text):
        return text[:4] if unit == "year" else None
    if quarter := re.fullmatch(r"(\d{4})[- ]?[Qq]([1-4])", text):
        return {"year": quarter[1], "quarter": f"{quarter[1]}-Q{quarter[2]}"}.get(unit)
    if not (found := _date(text, order)):
        return None
    day = found[0]
    return f"{day.year}" + {"month": f"-{day.month:02}", "quarter": f"-Q{(day.month + 2) // 3}", "year": ""}[unit]


def _date(text: str, order: str) -> tuple[date, bool] | None:
    """The date, and whether the text names its day."""
    if text[:5].isdigit():
        if serial := _SERIAL.fullmatch(text):
            return date(1899, 12, 30) + timedelta(int(serial[1])), True  # A spreadsheet's count of days.
        if len(text) != 8:
            return None
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if text.isdigit() or not (parts := _PARTS.fullmatch(text.lower())):
        return None
    first, second, third = parts.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif third is None:
        year, month, day = second if len(second) == 4 else "", first if first.isalpha() else "", None
    else:
        month_first = first.isalpha() or (order == "mdy" and second.isdigit())
        year, month, day = (third, first, second) if month_first else (third, second, first)
    try:
        number = int(year) if len(year) == 4 else _in_full(int(year)) if len(year) == 2 else 0
        return date(number, _NAMED.get(month) or int(month), int(day or 1)), day is not None
    except ValueError:
        return None


def _in_full(year: int) -> int:
    """As POSIX reads two digits."""
    return year + (2000 if year < 69 else 1900)
