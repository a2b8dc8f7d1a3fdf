"""A line to type in, which never shows the password in an address."""

from typing import ClassVar

from rich.highlighter import Highlighter
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import Input

from audit_core.secrets import USER_PASSWORD, is_spark, secret_spans
from audit_core.text import printable

from .menu import Menu


def masked(typed: str) -> str:
    """Of the same length, so that the cursor stays in place."""
    # Until its closing @, all that follows "user:" may be a password. Spark addresses have no user part.
    unfinished = not (USER_PASSWORD.search(typed) or is_spark(typed))
    shown = list(typed)
    for start, end in secret_spans(typed) + (secret_spans(f"{typed}@") if unfinished else []):
        shown[start:end] = "*" * len(typed[start:end])
    return "".join(shown)


class _Mask(Highlighter):
    def highlight(self, text: Text) -> None:
        text.plain = printable(masked(text.plain))


class Field(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "ok")]

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(printable(value), placeholder, _Mask(), select_on_focus=False)
        # Each blink would be a packet over the link.
        self.cursor_blink = False


class SteeringField(Field):
    """Keeps the focus, while the arrow keys move the cursor of the menu under it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "move", key_display="↑↓"),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
    ]

    def __init__(self, menu: Menu, value: str = "", placeholder: str = "") -> None:
        super().__init__(value, placeholder)
        self.action_move, self.action_page = menu.action_move, menu.action_page
        menu.add_class("steered").can_focus = False
