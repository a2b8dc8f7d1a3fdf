"""Excel and OpenDocument workbooks: one sheet is written out as text, and read as any other table."""

import csv
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ..errors import InputError, suggest
from ..settings import Settings
from ..text import fold_name, listed
from .delimited import DelimitedPart
from .part import unreadable
from .workspace import Workspace


class WorkbookPart(DelimitedPart):
    def __init__(self, workspace: Workspace, path: Path, name: str, settings: Settings) -> None:
        text = workspace.new_file()
        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
                self.sheets = tuple(book.sheet_names)
                sheet = _named(book, settings.sheet, name) if settings.sheet else _only(book, shown, settings, name)
                self.sheet = sheet.name
                with text.open("w", encoding="utf-8", newline="") as out:
                    csv.writer(out).writerows(workspace.watch(iter(_rows(sheet))))
        except CalamineError as error:
            raise unreadable(name, error) from error
        super().__init__(workspace, text, name, replace(settings, delimiter=",", encoding="utf-8"))

    def _describe(self) -> None:
        self.notes = [f"Sheet '{self.sheet}' of a workbook.", *self.skipped()]


def _named(book: Any, wanted: str, name: str) -> Any:
    for sheet in book.sheet_names:
        if fold_name(sheet) == fold_name(wanted):
            return book.get_sheet_by_name(sheet)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(book.sheet_names):
        return book.get_sheet_by_index(int(wanted) - 1)
    raise InputError(f"{name} has no sheet '{wanted}'.", remedy=suggest(wanted, book.sheet_names))


def _only(book: Any, names: list[str], settings: Settings, name: str) -> Any:
    """The one sheet that has the columns asked for. Before any are asked for, the fullest sheet."""
    sheets = [book.get_sheet_by_name(each) for each in names or book.sheet_names]
    asked = {fold_name(each.partition(":")[0]) for each in settings.protected}
    fitting = [
        sheet
        for sheet in sheets
        if asked and sheet.height and any(asked <= {fold_name(str(cell)) for cell in row} for row in _top(sheet))
    ]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has these columns on several sheets: {listed(sheet.name for sheet in fitting)}.",
            remedy="Choose one with --sheet.",
        )
    return max(fitting or sheets, key=lambda sheet: sheet.height * sheet.width)


def _top(sheet: Any) -> list[list[Any]]:
    return list(islice(sheet.iter_rows(), 50))


def _rows(sheet: Any) -> Any:
    """Rows in their places, with whole numbers whole and a cell merged downwards in each of its rows."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    first = sheet.start[1] if sheet.start else 0
    return ([int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row[first:]] for row in rows)
