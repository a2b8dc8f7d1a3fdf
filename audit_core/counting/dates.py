"""From a date column's text to months, quarters or years."""

import re
from datetime import date, datetime, timedelta

from ..errors import InputError
from ..result import MISSING
from ..text import NOT_KNOWN, fold
from .groups import Grouping, lookup
from .numbers import Cells

MAX_DAYS = 40_000
MAX_PERIODS = 600
_TIME = r"[T ,]+\d{1,2}:\d\d.*$"
_NAMED = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y", "%d%b%Y")
_CLEAR = ("%Y %m %d", "%Y %m", *_NAMED)
_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}


def periods(cells: Cells, column: str, unit: str) -> Grouping:
    day = f"trim(regexp_replace({cells.table.local(column)}, '{_TIME}', ''))"
    texts = [text for (text,) in cells.rows(f"DISTINCT {day}", f"ORDER BY 1 LIMIT {MAX_DAYS}") if text]
    unknown = cells.missing(column) | set(NOT_KNOWN)
    texts = [text for text in texts if fold(text) not in unknown]
    orders = [cells.settings.date_order] if cells.settings.date_order else list(_ORDERS)
    readings = [{text: _period(text, order, unit) for text in texts} for order in orders]
    whole = [reading for reading in readings if all(reading.values())]
    if not whole:
        best = max(readings, key=lambda reading: sum(map(bool, reading.values())))
        bad = next(text for text, period in best.items() if not period)
        raise InputError(
            f"Column '{column}' has '{bad[:40]}', which does not give a {unit} as its other values do.",
            remedy="Write dates as 2024-01-31, check --date-order, or name it with --missing.",
        )
    if whole[0] != whole[-1]:
        example = next(text for text in texts if whole[0][text] != whole[-1][text])
        raise InputError(
            f"In column '{column}', '{example}' could have the day or the month first.",
            remedy="Say with --date-order whether the day or the month comes first (`--date-order dmy` or `mdy`).",
        )
    names = sorted(set(whole[0].values()))
    if len(names) > MAX_PERIODS or len(texts) >= MAX_DAYS - len(unknown):
        raise InputError(f"'{column}' spans more than the limit of {MAX_PERIODS} periods.", "Use a longer unit.")
    codes = {text: names.index(period) for text, period in whole[0].items()}
    return Grouping(column, lookup(day, codes, len(names)), (*names, MISSING))


def is_date(text: str) -> bool:
    return any(_date(re.sub(_TIME, "", text), order) for order in _ORDERS)


def _period(text: str, order: str, unit: str) -> str:
    if re.fullmatch(r"(19|20)\d\d(\.0)?", text):
        return text[:4] if unit == "year" else ""
    if quarter := re.fullmatch(r"(\d{4})[- ]?[Qq]([1-4])", text):
        return {"year": quarter[1], "quarter": f"{quarter[1]}-Q{quarter[2]}"}.get(unit, "")
    if not (day := _date(text, order)):
        return ""
    return f"{day.year}" + {"month": f"-{day.month:02}", "quarter": f"-Q{(day.month + 2) // 3}", "year": ""}[unit]


def _date(text: str, order: str) -> date | None:
    if serial := re.fullmatch(r"([2-6]\d{4})([.,]\d+)?", text):
        # A spreadsheet's count of days.
        return date(1899, 12, 30) + timedelta(int(serial[1]))
    words = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(r"[-/., ]+", " ", text).strip())
    for pattern in (*_CLEAR, *_ORDERS[order]):
        try:
            return datetime.strptime(words, pattern).date()
        except ValueError:
            continue
    return None
