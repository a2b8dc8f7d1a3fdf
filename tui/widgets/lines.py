"""A scrolling list of lines with a cursor and a filter. Only the lines in sight are drawn."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from .pane import InApp, plain

GUTTER = 2
STRIDE = 3
"""Lines that a key scrolls where there is nothing to select, as in a chart."""
_BAR = re.compile("[▁-▒]")


class Entry(NamedTuple):
    text: Text
    value: Any = None
    stop: bool = False
    """The cursor can rest here. Following lines with the same value are highlighted with it."""


def _reversed(line: Text) -> Text:
    """Only up to a bar: in reverse video, one of 5% would look like one of 95%."""
    words = _BAR.split(line.plain, 1)[0]
    return Text.assemble((words, "reverse"), line[len(words) :])


class CursorList(InApp, ScrollView, can_focus=True, inherit_bindings=False):
    DEFAULT_CSS = """
    CursorList { height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; scrollbar-gutter: stable; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("home", "page(-1000000)", show=False),
        Binding("end", "page(1000000)", show=False),
    ]
    FILTER_HINT = "enter keeps it"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.entries: list[Entry] = []
        self.stops: list[int] = []
        self.position = 0
        """Which of the stops the cursor is on."""
        self.wanted = ""
        self.typing = False
        self._laid_out_for = 0

    def lay_out(self, width: int) -> Iterable[Entry]:
        raise NotImplementedError

    def moved(self) -> None:
        self.refresh_bindings()

    def action_open(self) -> None:
        """What Enter and a click on the cursor's line do."""

    @property
    def value(self) -> Any:
        return self.entries[self.stops[self.position]].value if self.stops else None

    @property
    def line_width(self) -> int:
        # A list that is filled before its first layout must already answer to keys.
        return max(20, (self.scrollable_content_region.width or self.app.size.width - 1) - GUTTER)

    @property
    def page_height(self) -> int:
        return max(1, self.size.height - self.filtering)

    @property
    def filtering(self) -> bool:
        return self.typing or bool(self.wanted)

    def matches(self, *texts: str) -> bool:
        joined = " ".join(texts).casefold()
        return all(word in joined for word in self.wanted.casefold().split())

    def redraw(self) -> None:
        self._laid_out_for = self.line_width
        self.entries = list(self.lay_out(self.line_width))
        self.stops = [number for number, entry in enumerate(self.entries) if entry.stop]
        self.virtual_size = Size(self.line_width, len(self.entries) + self.filtering)
        self.refresh(layout=True)
        self.move_to(self.position, reveal=False)

    def on_resize(self) -> None:
        if self.line_width != self._laid_out_for:
            self.redraw()
        if self.position:
            self.move_to(self.position)

    def move_to(self, position: int, reveal: bool = True) -> None:
        self.position = max(0, min(position, len(self.stops) - 1))
        if reveal and self.stops and self.size.height:
            lit = self._lit()
            top = max(round(self.scroll_y), lit.stop + 1 - self.page_height)
            self._scroll(min(top, lit.start - min(2, self.page_height // 4)))
        self.refresh()
        self.moved()

    def _scroll(self, top: float) -> None:
        self.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)

    def _lit(self) -> range:
        if not self.stops:
            return range(0)
        start = self.stops[self.position]
        end = start + 1
        while end < len(self.entries) and not self.entries[end].stop and self._continues(end):
            end += 1
        return range(start, end)

    def _continues(self, line: int) -> bool:
        return self.value is not None and self.entries[line].value == self.value

    def action_move(self, step: int) -> None:
        target, top = self.position + step, round(self.scroll_y)
        exists = 0 <= target < len(self.stops)
        if (
            exists and (not self.size.height or top - STRIDE <= self.stops[target] < top + self.page_height + STRIDE)
        ) or (exists and (self.stops[target] - top) * step < 0):
            self.move_to(target)
        else:
            self._scroll(top + step * STRIDE)

    def action_page(self, pages: int) -> None:
        before = round(self.scroll_y)
        self._scroll(before + pages * max(1, self.page_height - 1))
        top = round(self.scroll_y)
        in_sight = [n for n, line in enumerate(self.stops) if top <= line < top + self.page_height]
        if in_sight:
            at_end = pages > 1 or (pages > 0 and top == before)
            self.move_to(in_sight[-1 if at_end else 0], reveal=False)

    def filter_by(self, wanted: str, typing: bool = False) -> None:
        if wanted != self.wanted:
            self.position = 0
            self._scroll(0)
        self.wanted, self.typing = wanted, typing
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        if self.typing and event.is_printable:
            self.filter_by(self.wanted + (event.character or ""), typing=True)
        elif self.typing and event.key == "backspace":
            self.filter_by(self.wanted[:-1], typing=bool(self.wanted))
        elif self.typing and event.key == "enter":
            self.filter_entered()
        elif self.filtering and event.key == "escape":
            self.filter_by("")
        elif event.key == "slash":
            self.action_filter()
        else:
            return
        event.stop()

    def action_filter(self) -> None:
        self.filter_by(self.wanted, typing=True)

    def filter_entered(self) -> None:
        self.filter_by(self.wanted)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        line = round(self.scroll_y) + offset.y if offset else -1
        if line in self._lit():
            self.action_open()
        elif line in self.stops:
            self.move_to(self.stops.index(line))

    def render_line(self, y: int) -> Strip:
        number = round(self.scroll_y) + y
        text = Text(no_wrap=True, end="")
        if self.filtering and y == self.size.height - 1:
            hint = f"{self.FILTER_HINT}, " * self.typing + "escape clears the filter"
            text.append_text(plain(f"/{self.wanted}{'_' * self.typing}", "bold")).append(f"   {hint}", "dim")
        elif number < len(self.entries):
            lit = self._lit()
            line = self.entries[number].text.copy()
            line.truncate(self.line_width, overflow="ellipsis", pad=number in lit)
            active = self.has_focus or not self.can_focus
            if number in lit and active:
                # Reverse video marks a row well, but makes a paragraph hard to read.
                line = _reversed(line) if len(lit) == 1 else Text.assemble(line, style="bold")
            mark = " " if number not in lit else "›" if number == lit.start else "│"
            text.append(f"{mark} ", "bold cyan" if active else "dim").append_text(line)
        return (
            Strip(text.render(self.app.console))
            .apply_style(self.rich_style)
            .crop_extend(0, self.size.width, self.rich_style)
        )
