"""Questions about how to read the data."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from textual.app import ComposeResult
from textual.widgets import Input, Static

from audit_core.errors import InputError
from audit_core.readers import NoHeader
from audit_core.secrets import HIDDEN
from audit_core.settings import Settings

from ..app.opening import is_remote
from ..widgets.dialogs import Ask, Choose
from ..widgets.form import edit, help_for, setting_row
from ..widgets.menu import Choice, Menu
from ..widgets.pane import plain

FOR_FILES = {
    "sheet": "Sheet",
    "header_row": "Header row",
    "columns": "Column names",
    "delimiter": "Delimiter",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "join": "Second file",
    "key": "Key in both files",
}
FOR_ADDRESSES = {"table": "Table", "query": "Query"}
READ = "read"


class ReadingDialog(Choose):
    """Closes with the changed settings."""

    BELOW = 2

    def __init__(self, settings: Settings, reason: str = "") -> None:
        self.before = self.settings = settings
        self.labels = FOR_ADDRESSES if is_remote(settings) else FOR_FILES
        if is_remote(settings):
            title, reason = "Which table or query?", f"{reason}\nIf the address or password is wrong, press escape."
        else:
            title = f"How to read {Path(settings.data[0]).name}"
        super().__init__(title, (), help=reason)
        self.choices = self.listed()

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Static(classes="problem")

    def listed(self) -> list[Choice]:
        rows = [
            setting_row(
                self.settings,
                field,
                label,
                "none" if field in ("join", "key", *FOR_ADDRESSES) else "automatic",
            )
            for field, label in self.labels.items()
        ]
        return [*rows, Choice(READ, plain("Read it this way", "bold"))]

    def on_menu_moved(self, event: Menu.Moved) -> None:
        self.query_one(".problem", Static).update(
            plain(help_for(event.value) if event.value in self.labels else "", "dim")
        )

    def chosen(self, field: str) -> None:
        def change(value: Any) -> None:
            one_source = {"table": "", "query": ""} if field in FOR_ADDRESSES and value else {}
            self.settings = self.settings.updated(one_source | {field: value}).anchored()
            self.query_one(Menu).show(self.listed(), "key" if field == "join" and value else READ)

        table = self.session.table if self.session.settings.data == self.settings.data else None
        if field == READ:
            self.close(self.settings)
        elif field == "sheet" and table and table.sheets:
            self.shell.ask(Choose("Sheet", [Choice(name, name) for name in table.sheets], table.sheet), change)
        else:
            edit(self, self.settings, field, self.labels[field], change, table.columns if table else ())

    def action_back(self) -> None:
        self.close(None if self.settings == self.before else self.settings)


class AskNames(Ask):
    """Closes with settings that name the columns, or that say that the first row does."""

    def __init__(self, settings: Settings, error: NoHeader) -> None:
        help = (
            f"The first row looks like data, not a header.\nType or paste {error.width} names, separated by commas. "
            "Enter alone numbers the columns. If a row is a header after all, type its number."
        )
        super().__init__("What are the columns called?", help=help, check=self._named)
        self.settings, self.width = settings, error.width

    def _named(self, typed: str) -> Settings:
        if typed.strip().isdecimal():
            return self.settings.updated({"header_row": typed})
        names = [name.strip() for name in (typed.split(",") if "," in typed else typed.split()) if name.strip()]
        if names and len(names) != self.width:
            raise InputError(f"That is {len(names)} names for {self.width} columns.")
        return replace(self.settings, columns=tuple(names or (f"column {n + 1}" for n in range(self.width))))

    def close(self, result: Any = None) -> None:
        super().close(None if result is None else self._named(result))


class AskPassword(Ask):
    """Closes with settings whose address has its password again."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("Password", help=f"For {settings.data[0]}\nIt is neither shown nor stored.")
        self.settings = settings

    def on_mount(self) -> None:
        self.query_one(Input).password = True

    def action_back(self) -> None:
        super().close()

    def close(self, result: Any = None) -> None:
        address = self.settings.data[0].replace(HIDDEN, quote(result, safe=""))
        super().close(replace(self.settings, data=(address,)))
