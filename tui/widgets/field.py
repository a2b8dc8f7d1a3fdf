"""A line to type in, which never shows the password in an address."""

import re
from typing import ClassVar

from rich.highlighter import Highlighter
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import Input

from audit_core.text import printable

# Until the @ has been typed, all that follows "user:" may be a password. Spark addresses have no user part.
_SECRET = re.compile(
    r"((?<!sc)(?<!spark)://[^:/@\s]*:)(.*(?=@)|.*)|((?:password|passwd|pwd|token|secret|key)\w*(?:=|%3D))([^&;]*)",
    re.IGNORECASE,
)


def masked(typed: str) -> str:
    """The same length, so that the cursor stays in place."""
    if "://" not in typed:
        return typed
    return _SECRET.sub(lambda found: (found[1] or found[3]).ljust(len(found[0]), "*"), typed)


class _Mask(Highlighter):
    def highlight(self, text: Text) -> None:
        text.plain = printable(masked(text.plain))


class Field(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "ok")]

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(printable(value), placeholder, _Mask(), select_on_focus=False, compact=True)
        # Each blink would be a packet over the link.
        self.cursor_blink = False
