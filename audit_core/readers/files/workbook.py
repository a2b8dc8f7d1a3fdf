"""Excel and OpenDocument workbooks: one sheet is written out as text, and read as any other table."""

from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...settings import Settings
from ..workspace import Workspace
from .capped import capped
from .delimited import DelimitedPart
from .part import unreadable
from .sheet import Damaged, write_sheet

MAX_MEMORY = 900_000_000
"""The library holds a sheet's whole rectangle, so one far cell could take all memory, whatever size the file states."""


class WorkbookPart(DelimitedPart):
    heeds: tuple[str, ...] = ("columns", "header_row", "sheet")

    def __init__(self, workspace: Workspace, path: Path, name: str, suffix: str, settings: Settings) -> None:
        text, merges = workspace.new_file(), suffix != ".ods"
        try:
            written = capped(MAX_MEMORY, write_sheet, path, name, merges, settings.sheet, settings.protected, text)
        except Damaged as error:
            raise unreadable(name, error) from None
        except MemoryError:
            raise InputError(
                f"A sheet of {name} needs more than the limit of {MAX_MEMORY / 1e6:,.0f} MB of memory.",
                remedy="Delete any stray cells far below or beside the table, or save the table as CSV.",
            ) from None
        self.sheets, self.sheet, self._sheet_notes = written
        super().__init__(workspace, text, name, replace(settings, delimiter=",", encoding="utf-8"))

    def _misshapen(self, line: int, fields: int) -> InputError:
        return InputError(
            f"Row {line:,} of {self.name} has a cell to the right of the table.", "Clear it, or give its column a name."
        )

    def _describe(self) -> None:
        self.notes = [f"Sheet '{self.sheet}' of a workbook.", *self._sheet_notes, *self.skipped()]
