"""Picking a file: what is typed narrows the list, or is itself the path or address."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from audit_core.secrets import is_address

from .dialogs import Dialog
from .field import SteeringField
from .menu import Choice, Menu

MOST_LISTED = 2_000
NEVER_READ = (".html", ".htm", ".md", ".pdf", ".docx", ".pptx", ".svg", ".png", ".jpg", ".py", ".ipynb", ".sh")
"""Not listed. Any other ending may be data, since text files go by many."""


def _file_size(count: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if count < 1000:
            return f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:,.1f} GB"


def listing(folder: Path, wanted: str, last: tuple[str, ...] = ()) -> Iterator[Choice]:
    """The files and folders whose names hold `wanted`: an exact name first, then those that start with it.

    Files with an ending in `last` come after the others.
    """
    low = wanted.casefold()

    def rank(entry: os.DirEntry[str]) -> tuple[object, ...]:
        name = entry.name.casefold()
        return entry.name != wanted, not name.startswith(low), entry.is_dir(), name.endswith(last), name

    try:
        shown = (entry for entry in os.scandir(folder) if low.startswith(".") or not entry.name.startswith("."))
        for entry in sorted((each for each in shown if low in each.name.casefold()), key=rank)[:MOST_LISTED]:
            if entry.is_dir():
                yield Choice(folder / entry.name, f"{entry.name}/")
            elif entry.is_file() and not entry.name.lower().endswith(NEVER_READ):
                yield Choice(str(folder / entry.name), entry.name, _file_size(entry.stat().st_size))
    except (OSError, ValueError) as error:
        yield Choice(None, f"This folder cannot be listed: {getattr(error, 'strerror', error)}.")


class Browser(Vertical):
    """In its menu a Path is a folder to go into. Any other choice goes on to the owner."""

    def __init__(self, placeholder: str, whole_folders: bool = False, last: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.menu = Menu()
        self.field = SteeringField(self.menu, placeholder=placeholder)
        self.whole_folders, self.last = whole_folders, last
        self.offers: Sequence[Choice] = ()
        """Listed above the files while nothing is typed."""
        self._listed_for: str | None = None

    def compose(self) -> ComposeResult:
        yield self.field
        yield self.menu

    def on_mount(self) -> None:
        self.fill()

    def fill(self) -> None:
        self._listed_for = self.field.value
        self.menu.show(self._choices(self.field.value.strip().strip("'\"")))
        self.menu.action_first()

    def _choices(self, typed: str) -> Iterator[Choice]:
        if is_address(typed):
            yield Choice(typed, "Connect to this address", "a password is neither shown nor stored")
            return
        head, name = os.path.split(os.path.expanduser(typed))  # noqa: PTH111 (Path raises on an unknown user)
        folder = Path(os.path.normpath(Path(head).absolute()))
        yield from () if typed else self.offers
        yield Choice(None, "In this folder", str(folder))
        found = list(listing(folder, name, self.last))
        yield from found
        if not name:
            yield Choice(folder.parent, "../", "the folder above")
            if typed and self.whole_folders:
                yield Choice(str(folder), "Read all the files here as one table")
        elif not any(choice.value for choice in found):
            yield Choice(folder.parent if name == ".." else str(folder / name), f"Open {name}")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self._listed_for != self.field.value:
            self.fill()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.menu.action_select()

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if isinstance(event.value, Path):
            event.stop()
            self.field.value = f"{str(event.value).rstrip('/')}/"
            self.field.action_end()


class PickFile(Dialog):
    DEFAULT_CLASSES = "tall"

    def __init__(self, title: str, help: str = "", offers: Sequence[Choice] = (), last: tuple[str, ...] = ()) -> None:
        super().__init__(title, help)
        self.browser = Browser("Type a path, or pick below", last=last)
        self.browser.offers = offers

    def body(self) -> ComposeResult:
        yield self.browser

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        self.close(event.value if is_address(event.value) else Path(event.value))
