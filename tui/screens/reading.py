"""Questions about how to read the data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from textual.app import ComposeResult

from audit_core.errors import InputError
from audit_core.secrets import HIDDEN, is_address
from audit_core.settings import Settings

from ..widgets.dialogs import Ask, ChoiceMenu, Choose
from ..widgets.menu import Choice
from ..widgets.text import plain
from .base import SessionDialog
from .settings import SettingRows

FOR_FILES = ("sheet", "header_row", "columns", "delimiter", "encoding", "decimal", "join", "key", "unmatched")
FOR_ADDRESSES = ("table", "query")
UNSET_IS_NONE = ("join", "key", *FOR_ADDRESSES)


def is_remote(settings: Settings) -> bool:
    return any(map(is_address, settings.data))


class ReadingDialog(SessionDialog):
    """Closes with the changed settings."""

    def __init__(self, settings: Settings, reason: str = "") -> None:
        self.before = self.settings = settings
        self.fields = FOR_ADDRESSES if is_remote(settings) else FOR_FILES
        if is_remote(settings):
            title, reason = "Which table or query?", f"{reason}\nIf the address or password is wrong, press escape."
        else:
            title = f"How to read {Path(settings.data[0]).name}"
        super().__init__(title, reason)
        self.menu = ChoiceMenu(self._rows())

    def body(self) -> ComposeResult:
        yield self.menu
        yield self.menu.help_line

    def _rows(self) -> Iterator[Choice]:
        table = self.session.table if self.session.settings.data == self.settings.data else None
        rows = SettingRows(self.app, self.settings, self._change, table.columns if table else ())
        for field in self.fields:
            if field == "unmatched" and not self.settings.join:
                continue
            row = rows.row(field, "none" if field in UNSET_IS_NONE else "automatic")
            yield row._replace(action=self._ask_sheet) if field == "sheet" and table and table.sheets else row
        yield Choice("read", plain("Read it this way", "bold"), action=lambda: self.close(self.settings))

    def _ask_sheet(self) -> None:
        if table := self.session.table:
            dialog = Choose("Sheet", map(Choice, table.sheets, table.sheets), table.sheet)
            self.app.ask(dialog, lambda sheet: self._change(sheet=sheet))

    def _change(self, **fields: Any) -> None:
        one_source = {"table": "", "query": ""} if fields.get("table") or fields.get("query") else {}
        no_key = {"key": "", "unmatched": None} if "join" in fields and not fields["join"] else {}
        self.settings = self.settings.updated(one_source | no_key | fields).anchored()
        self.menu.show(self._rows(), "key" if fields.get("join") else "read")

    def action_back(self) -> None:
        self.close(None if self.settings == self.before else self.settings)


def names_dialog(settings: Settings, width: int) -> Ask:
    """Closes with settings that name the columns, or that say that the first row does."""

    def named(typed: str) -> Settings:
        if typed.strip().isdecimal():
            return settings.updated({"header_row": typed})
        names = [name.strip() for name in (typed.split(",") if "," in typed else typed.split()) if name.strip()]
        if names and len(names) != width:
            raise InputError(f"That is {len(names)} names for {width} columns.")
        return replace(settings, columns=tuple(names or (f"column {n + 1}" for n in range(width))))

    lead = (
        f"The first row looks like data, not a header.\nType or paste {width} names, separated by commas. "
        "Enter alone numbers the columns. If a row is a header after all, type its number."
    )
    return Ask("What are the columns called?", "", lead, named)


def password_dialog(settings: Settings) -> Ask:
    """Closes with settings whose address has its password again."""

    def completed(password: str) -> Settings:
        return replace(settings, data=(settings.data[0].replace(HIDDEN, quote(password, safe="")),))

    return Ask("Password", "", f"For {settings.data[0]}\nIt is neither shown nor stored.", completed, secret=True)
