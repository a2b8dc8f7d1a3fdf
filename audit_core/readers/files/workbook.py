"""Excel and OpenDocument workbooks: one sheet is written out as text, and read as any other table."""

import csv
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...errors import InputError, suggest
from ...progress import stoppable
from ...settings import Settings
from ...text import fold_name, listed, same_names
from ..workspace import Workspace
from .delimited import DelimitedPart
from .part import unreadable

MAX_CELLS = 100_000_000


class WorkbookPart(DelimitedPart):
    heeds: tuple[str, ...] = ("columns", "header_row", "sheet")

    def __init__(self, workspace: Workspace, path: Path, name: str, suffix: str, settings: Settings) -> None:
        _check_area(path, name)
        merges = suffix != ".ods"
        text = workspace.new_file()
        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                self.sheets = tuple(book.sheet_names)
                shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
                wanted = [_named(self.sheets, settings.sheet, name)] if settings.sheet else shown or self.sheets
                sheet = _only(
                    [book.get_sheet_by_name(each, load_merged_cells=merges) for each in wanted], settings, name
                )
                self.sheet = sheet.name
                with text.open("w", encoding="utf-8", newline="") as out:
                    csv.writer(out).writerows(stoppable(_rows(sheet, merges)))
        except CalamineError as error:
            raise unreadable(name, error) from error
        super().__init__(workspace, text, name, replace(settings, delimiter=",", encoding="utf-8"))

    def _describe(self) -> None:
        self.notes = [f"Sheet '{self.sheet}' of a workbook.", *self.skipped()]


def _check_area(path: Path, name: str) -> None:
    """The reader holds a sheet's whole rectangle in memory, so one stray far cell could take it all."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as stream:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
            width = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and width * int(corner[2]) > MAX_CELLS:
                raise InputError(
                    f"A sheet of {name} reaches to {corner[1].decode()}{int(corner[2])}, "
                    f"past the limit of {MAX_CELLS:,} cells.",
                    remedy="Delete the stray rows and columns, or save the table as CSV.",
                )


def _named(sheets: tuple[str, ...], wanted: str, name: str) -> str:
    numbered = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    found = (numbered | {fold_name(sheet): sheet for sheet in sheets}).get(fold_name(wanted))
    if found is None:
        raise InputError(f"{name} has no sheet '{wanted}'.", remedy=suggest(wanted, sheets))
    return found


def _only(sheets: list[Any], settings: Settings, name: str) -> Any:
    """The one sheet that has the columns asked for. Before any are asked for, the fullest sheet."""
    asked = settings.protected

    def fits(sheet: Any) -> bool:
        rows = ([str(cell) for cell in row] for row in islice(sheet.iter_rows(), 50))
        return any(all(same_names(each.among(row).column, row) for each in asked) for row in rows)

    fitting = [sheet for sheet in sheets if asked and sheet.height and fits(sheet)]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has these columns on several sheets: {listed(sheet.name for sheet in fitting)}.",
            remedy="Choose one with --sheet.",
        )
    return max(fitting or sheets, key=lambda sheet: sheet.height * sheet.width)


def _rows(sheet: Any, merges: bool) -> Iterator[list[Any]]:
    """Rows in their places, with whole numbers whole and a cell merged downwards in each of its rows."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    first = sheet.start[1] if sheet.start else 0
    return ([int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row[first:]] for row in rows)
