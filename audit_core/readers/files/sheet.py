"""Chooses one sheet of a workbook, and writes it out as CSV."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from ...errors import InputError, suggest
from ...settings.specs import GroupBy
from ...text import MISSING, NO_VALUE, counted, fold, fold_name, listed, same_names
from .markup import Markup, read_markup


class Written(NamedTuple):
    sheets: tuple[str, ...]
    sheet: str
    notes: list[str]


class Damaged(Exception):
    """The libraries' own errors may quote a record, and some cannot be passed between processes."""


def write_sheet(path: Path, name: str, merges: bool, wanted: str, asked: Sequence[GroupBy], target: Path) -> Written:
    try:
        return _write(path, name, merges, wanted, asked, target)
    except PasswordError:
        raise InputError(f"{name} is protected by a password.", "Save a copy without one.") from None
    except (CalamineError, BadZipFile, ExpatError, ParseError, zlib.error):
        raise Damaged from None


def _write(path: Path, name: str, merges: bool, wanted: str, asked: Sequence[GroupBy], target: Path) -> Written:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = tuple(book.sheet_names)
        shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        chosen = _named(sheets, wanted, name) if wanted else _only(book, shown or sheets, asked, name)
        sheet = book.get_sheet_by_name(chosen, load_merged_cells=merges)
    found = read_markup(path, chosen)
    markup = found or Markup()
    markup.merged += sheet.merged_cell_ranges if merges else ()
    has_text = bytearray()
    with target.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        for row in _rows(sheet, markup):
            has_text.append(row.count("") < len(row))
            writer.writerow(row)
    notes = [] if found else ["Any hidden rows are counted too."]
    if unread := [each if each in shown else f"{each} (hidden)" for each in sheets if each != chosen]:
        notes.append(f"Its other sheets were not read: {listed(unread, 20)}.")
    if hidden := sum(has_text.count(1, rows.start, rows.stop) for rows in markup.hidden):
        notes.append(f"Counted {counted(hidden, 'row')} that the sheet hides or filters out.")
    if markup.uncomputed:
        notes.append(
            f"Read {counted(len(markup.uncomputed), 'formula')} with no saved result as not known; "
            "saving the workbook in a spreadsheet program works them out."
        )
    return Written(sheets, chosen, notes)


def _named(sheets: tuple[str, ...], wanted: str, name: str) -> str:
    numbered = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    found = (numbered | {fold_name(sheet): sheet for sheet in sheets}).get(fold_name(wanted))
    if found is None:
        raise InputError(f"{name} has no sheet '{wanted}'.", remedy=suggest(wanted, sheets))
    return found


def _only(book: Any, sheets: Sequence[str], asked: Sequence[GroupBy], name: str) -> str:
    """The one sheet that has the columns asked for. Before any are asked for, the fullest sheet."""
    if len(sheets) == 1:
        return sheets[0]
    sizes, fitting = {}, []
    for each in sheets:
        sheet = book.get_sheet_by_name(each, load_merged_cells=False)
        sizes[each] = sheet.height * sheet.width
        rows = [list(map(str, row)) for row in islice(sheet.iter_rows(), 50)] if asked and sheet.height else []
        if any(all(same_names(column.among(row).column, row) for column in asked) for row in rows):
            fitting.append(each)
        # So that only one sheet is in memory at a time.
        del sheet
    if len(fitting) > 1:
        raise InputError(f"{name} has these columns on several sheets: {listed(fitting)}.", "Choose one with --sheet.")
    return max(fitting or sheets, key=sizes.__getitem__)


def _rows(sheet: Any, markup: Markup) -> Iterator[list[Any]]:
    """Rows in their places, with a cell merged downwards in each of its rows."""
    if not sheet.height:
        return
    unknown = markup.errors | markup.uncomputed
    # The library's rectangle leaves out the cells that it takes for empty.
    first = min([sheet.start[1], *(column for _, column in unknown)])
    last = max([sheet.end[1], *(column for _, column in unknown)])
    before, after = [""] * (sheet.start[1] - first), [""] * (last - sheet.end[1])
    filled: dict[int, dict[int, Any]] = defaultdict(dict)
    for number, column in unknown:
        filled[number][column - first] = MISSING
    tops = defaultdict(list)
    for (top, left), (bottom, right) in markup.merged:
        if left == right and first <= left <= last:
            tops[top].append((left - first, min(bottom, sheet.end[0])))
    rows = sheet.iter_rows(preserve_errors=True)
    for number in range(max([sheet.end[0], *filled]) + 1):
        row = [*before, *map(_value, next(rows, None) or [""] * sheet.width), *after]
        for column, value in filled.pop(number, {}).items():
            row[column] = value
        for column, bottom in tops.get(number, ()):
            for below in range(number + 1, bottom + 1):
                filled[below][column] = row[column]
        yield row


def _value(cell: Any) -> Any:
    if type(cell) is float:
        return int(cell) if cell.is_integer() else cell
    if type(cell) is CellError:
        return cell.value if fold(cell.value) in NO_VALUE else MISSING
    return cell
