"""A question whose answer is a paragraph, which is shown whole while it is written."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static, TextArea

from audit_core.errors import InputError
from audit_core.text import printable

from .dialogs import Dialog
from .text import plain


class ParagraphField(TextArea):
    DEFAULT_CSS = "ParagraphField, ParagraphField:focus { height: 10; border: round ansi_bright_black; padding: 0 1; }"

    def __init__(self, text: str) -> None:
        super().__init__(printable(text), highlight_cursor_line=False)
        self.cursor_blink = False
        self.move_cursor(self.document.end)

    def on_paste(self, event: events.Paste) -> None:
        event.stop().prevent_default()
        self.move_cursor(self.replace(printable(event.text), *self.selection).end_location)


class AskParagraph(Dialog):
    """As `Ask`: Enter hands the text to `accept`, and Escape keeps it for when the question is asked again."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "ok", priority=True)]

    def __init__(self, title: str, value: str, lead: str, accept: Callable[[str], Any]) -> None:
        super().__init__(title, lead)
        self.question, self.accept = (title, value), accept
        self.field = ParagraphField(self.app.unfinished.pop(self.question, value))

    def body(self) -> ComposeResult:
        yield self.field
        yield Static(classes="objection")

    def action_submit(self) -> None:
        try:
            self.close(self.accept(self.field.text))
        except InputError as error:
            self.query_one(".objection", Static).update(plain(str(error), "bold red"))

    def action_back(self) -> None:
        self.app.unfinished[self.question] = self.field.text
        super().action_back()
