"""Text to take out of the app. Not every terminal lets a program set the clipboard, so a file is offered too."""

import shlex
from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from audit_core.settings import Settings

from ..widgets.text import paragraphs
from .base import SessionDialog
from .files import ask_new_file


class CopyDialog(SessionDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c,enter", "copy", "copy"),
        Binding("s", "save", "save to a file"),
    ]
    DEFAULT_CSS = "CopyDialog VerticalScroll { height: auto; max-height: 16; }"

    def __init__(self, title: str, lines: Iterable[str], file_name: str) -> None:
        super().__init__(title)
        self.shown, self.file_name = paragraphs(*(line or " " for line in lines)), file_name
        self.content = "\n".join(line.rstrip() for line in self.shown.plain.split("\n")) + "\n"

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self.shown)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.content)
        self.app.tell("Sent to the clipboard. If nothing pastes, press s to save it instead.")

    def action_save(self) -> None:
        ask_new_file(self.app, "Save to a file", self.file_name, self.content)


class ShowCommand(CopyDialog):
    def __init__(self, settings: Settings) -> None:
        lines = [""]
        for word in shlex.split(settings.command()):
            if word.startswith("--") and len(lines[-1]) > 44:
                lines[-1] += " \\"
                lines.append(" ")
            lines[-1] += f" {shlex.quote(word)}"
        super().__init__("The command that repeats this audit", [lines[0].strip(), *lines[1:]], "audit.sh")
        # What is shown is made harmless for the terminal; what is copied must be exact.
        self.content = settings.command() + "\n"
