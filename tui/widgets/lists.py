"""What every list shares: its keys, the filter that `/` opens, and the look of the cursor."""

import re

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.scroll_view import ScrollView

from .text import plain

GUTTER = 2
LIST_KEYS: list[BindingType] = [
    Binding("down,j", "move(1)", show=False),
    Binding("up,k", "move(-1)", show=False),
    Binding("pagedown", "page(1)", show=False),
    Binding("pageup", "page(-1)", show=False),
    Binding("home", "page(-1000000)", show=False),
    Binding("end", "page(1000000)", show=False),
    Binding("slash", "filter", show=False),
]
_BAR = re.compile("[▁-▒━]")


def matches(wanted: str, *texts: str) -> bool:
    joined = " ".join(texts).casefold()
    return all(word in joined for word in wanted.casefold().split())


def with_cursor(line: Text, width: int, mark: str = "", active: bool = False, reverse: bool = True) -> Text:
    """A line of this width, after the gutter that holds the cursor's mark."""
    line = line.copy()
    line.truncate(width - GUTTER, overflow="ellipsis", pad=bool(mark))
    if mark and active and reverse:
        # Only up to a bar: in reverse video, one of 5% would look like one of 95%.
        words = _BAR.split(line.plain, 1)[0]
        line = Text.assemble((words, "reverse"), line[len(words) :])
    elif mark and active:
        line.stylize_before("bold")
    gutter = (mark.ljust(GUTTER), "bold cyan" if active else "dim") if mark else " " * GUTTER
    return Text.assemble(gutter, line, end="")


class Filterable(ScrollView):
    ENTER_HINT = "enter keeps it"
    wanted = ""
    typing = False

    def filter_by(self, wanted: str, typing: bool = False) -> None:
        changed, self.wanted, self.typing = wanted != self.wanted, wanted, typing
        self.set_class(typing or bool(wanted), "filtering")
        typed, hint = (f"/{wanted}_", f"{self.ENTER_HINT}, ") if typing else (f"/{wanted}", "")
        self.border_subtitle = Text.assemble(plain(typed, "bold"), (f"   {hint}escape clears the filter", "dim"))
        if changed:
            self.filter_changed()

    def filter_changed(self) -> None:
        raise NotImplementedError

    def filter_entered(self) -> None:
        self.filter_by(self.wanted)

    def action_filter(self) -> None:
        self.filter_by(self.wanted, typing=True)

    def on_key(self, event: events.Key) -> None:
        if self.typing and event.is_printable:
            self.filter_by(self.wanted + (event.character or ""), typing=True)
        elif self.typing and event.key == "backspace":
            self.filter_by(self.wanted[:-1], typing=bool(self.wanted))
        elif self.typing and event.key == "enter":
            self.filter_entered()
        elif (self.typing or self.wanted) and event.key == "escape":
            self.filter_by("")
        else:
            return
        event.stop()
