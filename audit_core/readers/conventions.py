"""How people lay out a table and spell its numbers: titles, headers, totals and decimal marks."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError
from ..text import NOT_KNOWN, fold, fold_name

Record = list[str]

TOTALS = ("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal")

# Both Python and DuckDB read these patterns.
GROUPING = " '’\u00a0\u202f"
CURRENCY = "$€£¥"


def _number(mark: str, thousands: str) -> str:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}{GROUPING}]\d{{3}})+|\d+)"
    digits = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    return rf"[+-]?(?:[{CURRENCY}][{GROUPING}]?)?{digits}(?:[{GROUPING}]?[{CURRENCY}])?"


NUMBER = {"point": _number(".", ","), "comma": _number(",", ".")}


def marks(cell: str) -> list[str]:
    """The decimal marks under which a cell is a number: both for 7 and for 1,234."""
    return [mark for mark, pattern in NUMBER.items() if re.fullmatch(pattern, cell.strip())]


def is_figure(cell: str) -> bool:
    """A number, a percentage, or what a table has in the place of one."""
    return bool(marks(cell.strip().removesuffix("%"))) or fold(cell) in (*NOT_KNOWN, "-", "--", "–", "—")


class Decimal(NamedTuple):
    """A file's decimal mark, for columns whose own values leave it open. Empty if the file does too."""

    mark: str = "point"
    shown: bool = False
    """Seen in its values, not only usual for its format."""


SHOWN_COMMA = Decimal("comma", shown=True)


def decimal_mark(records: Sequence[Record], separator: str) -> Decimal:
    cells = {cell for record in records for cell in record if "," in cell or "." in cell}
    shown = {found[0] for cell in cells if len(found := marks(cell)) == 1}
    if len(shown) == 1:
        return Decimal(shown.pop(), shown=True)
    return Decimal("" if separator == ";" else "point")


class NoHeader(InputError):
    """The first row is data, so the user must name the `width` columns."""

    width = 0


class Layout(NamedTuple):
    header: Record
    """Empty where the file has none."""
    width: int
    titles: int
    """Rows with text in them that come before the data and are not the header."""
    start: int
    """How many records come before the data."""
    like_data: bool = False
    """The header could be a row of data, as `0,1` could, so a row that equals it is no repeated header."""
    doubtful: bool = False
    """Some name in the header is also a value below it, so the header may be someone's record."""


def filled(record: Record) -> int:
    return sum(1 for cell in record if cell.strip())


def usual_width(records: Sequence[Record]) -> int:
    rows = [record for record in records if filled(record)]
    wide = Counter(len(record) for record in rows if len(record) > 1)
    return wide.most_common(1)[0][0] if wide.total() * 5 > len(rows) else 1


def find_layout(records: Sequence[Record], name: str, header_row: int, names: Sequence[str]) -> Layout:
    """Where the header and the data are among a file's first records."""
    if not any(map(filled, records)):
        raise InputError(f"{name} is empty.", remedy="Check the export; it needs a header and some rows.")
    if header_row > len(records) or (header_row and not filled(records[header_row - 1])):
        raise InputError(f"Row {header_row} of {name} is empty.", "Give --header-row the row with the names.")
    first = header_row - 1 if header_row else _first_row(records, only_one_field=bool(names))
    row = records[first]
    body = [record for record in records[first + 1 :] if filled(record) and record != row]
    titles = sum(1 for record in records[:first] if filled(record))
    numeric = _numeric_columns(body[1:] or body)
    if names and not header_row and list(map(fold_name, row[: len(names)])) != list(map(fold_name, names)):
        if numeric and not any(marks(cell) or fold(cell) in NOT_KNOWN for cell in row):
            raise InputError(
                f"Row {first + 1} of {name} looks like a header, but --columns says that there is none.",
                remedy=f"Leave out --columns, or set --header-row to {first + 1} to rename the columns.",
            )
        return Layout([], len(row), titles, first)
    if not (header_row or names) and _is_data(row, body, numeric):
        error = NoHeader(
            f"{name} seems to have no header row: row {first + 1} looks like data.",
            remedy=f"Name its {len(row)} columns with --columns, or take that row for the header "
            f"(`--columns A,B,C` or `--header-row {first + 1}`).",
        )
        error.width = len(row)
        raise error
    seen = _among_values(row, body)
    if names and 2 * sum(seen) > len(row):
        raise InputError(
            f"Row {first + 1} of {name} looks like data, but would be taken for a header.",
            remedy="With --columns, leave out --header-row: titles above the data are skipped without it.",
        )
    if len(body) > 1 and records[first + 1] is body[0] and _is_units(body[0], numeric):
        return Layout(row, len(row), titles + 1, first + 2)
    like_data = all(found or marks(cell) or not cell.strip() for cell, found in zip(row, seen, strict=True))
    return Layout(row, len(row), titles, first + 1, like_data, any(seen))


def _first_row(records: Sequence[Record], only_one_field: bool) -> int:
    """The first record that is not a title, a detail of the export or a row of column groups."""
    usual = usual_width(records)
    width = max((filled(record) for record in records if len(record) == usual), default=1)
    candidates = [position for position, record in enumerate(records) if filled(record)]
    for position in candidates[:-1]:
        record = records[position]
        if only_one_field:
            # A padded title cannot be told from a row with one value, unless a blank row sets it off.
            title = 2 * len(record) <= usual
            title |= width > 1 and filled(record) == 1 and not filled(records[position + 1])
        else:
            alone = filled(record) == 1 and (width > 2 or record[0].strip() != "")
            sparse = filled(record) < width and (alone or 1 < filled(record) <= width / 2)
            title = sparse or _is_detail(records, position, width)
        if not title:
            return position
    return candidates[-1]


def _is_detail(records: Sequence[Record], position: int, width: int) -> bool:
    """Lines such as `Exported,2024-01-31` are too short for the table, or set off by a blank row."""
    if filled(records[position]) != 2 or width < 3 or not records[position][0].strip():
        return False
    following = next((record for record in records[position:] if filled(record) not in (1, 2)), [])
    return not filled(following) or not any(map(marks, following))


def _numeric_columns(body: Sequence[Record]) -> list[int]:
    columns = ({cell for cell in column if fold(cell) not in NOT_KNOWN} for column in zip(*body[:20], strict=False))
    return [position for position, cells in enumerate(columns) if cells and all(map(marks, cells))]


def _is_data(row: Record, body: Sequence[Record], numeric: Sequence[int]) -> bool:
    if numeric:
        cells = [row[position] for position in numeric if position < len(row) and row[position].strip()]
        return bool(cells) and all(map(marks, cells))
    return 2 * sum(_among_values(row, body)) > len(row)


def _among_values(row: Record, body: Sequence[Record]) -> list[bool]:
    """For each cell of a row, whether its column holds it again."""
    return [bool(cell.strip()) and any(other[at : at + 1] == [cell] for other in body) for at, cell in enumerate(row)]


def _is_units(record: Record, numeric: Sequence[int]) -> bool:
    cells = [(position, cell.strip()) for position, cell in enumerate(record) if cell.strip()]
    above_numbers = [cell for position, cell in cells if position in numeric]
    bracketed = all(position in numeric or re.fullmatch(r"[(\[].*[)\]]|-", cell) for position, cell in cells)
    words = not any(marks(cell) or fold(cell) in NOT_KNOWN for cell in above_numbers)
    return bool(above_numbers) and bracketed and words


def footer_rows(tail: Sequence[Record], head: Sequence[Record]) -> int:
    """How many of a file's last rows are not data: notes in one cell below a blank row, and a total."""
    rows = [position for position, record in enumerate(tail) if filled(record)]
    notes = 0
    for number, position in enumerate(reversed(rows), 1):
        text = "".join(tail[position]).strip()
        if usual_width(head) < 2 or filled(tail[position]) > 1 or " " not in text:
            break
        is_a_value = any(text in record and filled(record) > 1 for record in head)
        if position and not filled(tail[position - 1]) and not is_a_value:
            notes = number
    has_total = len(rows) > notes and _is_total(tail[rows[-1 - notes]], head)
    return notes + 1 if has_total else notes


def _is_total(last: Record, others: Sequence[Record]) -> bool:
    """Whether a row adds up the others: 'Total', then nothing but figures and blanks."""
    cells = [(position, cell) for position, cell in enumerate(last) if cell.strip()]
    if not cells or len(last) < 2 or fold(cells[0][1]).rstrip(":") not in TOTALS:
        return False
    position, word = cells[0]
    is_a_value = sum(1 for record in others if record[position : position + 1] == [word] and record != last)
    return not is_a_value and all(is_figure(cell) for _, cell in cells[1:])
