"""A scrolling list of lines with a cursor and a filter. Only the lines in sight are drawn."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from rich.text import Text
from textual import events, getters
from textual.geometry import Size
from textual.strip import Strip

from .host import WidgetHost
from .lists import GUTTER, LIST_KEYS, Filterable, with_cursor

STRIDE = 3
"""Lines that a key scrolls where there is nothing to select, as in a chart."""


class Entry(NamedTuple):
    text: Text
    value: Any = None
    stop: bool = False
    """The cursor can rest here. Following lines with the same value are highlighted with it."""


class CursorList(Filterable, can_focus=True, inherit_bindings=False):
    DEFAULT_CSS = "CursorList { height: 1fr; overflow-x: hidden; scrollbar-gutter: stable; }"
    BINDINGS = LIST_KEYS
    app = getters.app(WidgetHost)

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.stops: list[int] = []
        self.position = 0
        """Which of the stops the cursor is on."""
        self._laid_out_for = 0
        self._followed = False
        """Whether the view has followed the cursor. Until then, a change of size leaves the top in sight."""

    def lay_out(self, width: int) -> Iterable[Entry]:
        raise NotImplementedError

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
        return max(1, self.size.height)

    def redraw(self) -> None:
        self._laid_out_for = self.line_width
        self.entries = list(self.lay_out(self.line_width))
        self.stops = [number for number, entry in enumerate(self.entries) if entry.stop]
        self.virtual_size = Size(self.line_width, len(self.entries))
        self.refresh(layout=True)
        self.move_to(self.position, reveal=False)

    def on_resize(self) -> None:
        if self.line_width != self._laid_out_for:
            self.redraw()
        if self.position and self._followed:
            self.move_to(self.position)

    def move_to(self, position: int, reveal: bool = True) -> None:
        self.position = max(0, min(position, len(self.stops) - 1))
        self._followed |= reveal
        if reveal and self.stops and self.size.height:
            lit = self._lit()
            top = max(round(self.scroll_y), lit.stop + 1 - self.page_height)
            self._scroll(min(top, lit.start - min(2, self.page_height // 4)))
        self.refresh()
        self.refresh_bindings()

    def _scroll(self, top: float) -> None:
        self.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)

    def _lit(self) -> range:
        if not self.stops:
            return range(0)
        start = self.stops[self.position]
        end = start + 1
        while end < len(self.entries) and self._continues(self.entries[end]):
            end += 1
        return range(start, end)

    def _continues(self, entry: Entry) -> bool:
        return not entry.stop and entry.value is not None and entry.value == self.value

    def action_move(self, step: int) -> None:
        target, top = self.position + step, round(self.scroll_y)
        if 0 <= target < len(self.stops) and self._within_reach(self.stops[target] - top, step):
            self.move_to(target)
        else:
            self._scroll(top + step * STRIDE)

    def _within_reach(self, line: int, step: int) -> bool:
        """A stop that is far ahead is scrolled towards, so that the lines before it are not skipped."""
        return not self.size.height or line * step < 0 or -STRIDE <= line < self.page_height + STRIDE

    def action_page(self, pages: int) -> None:
        before = round(self.scroll_y)
        self._scroll(before + pages * max(1, self.page_height - 1))
        top = round(self.scroll_y)
        in_sight = [n for n, line in enumerate(self.stops) if top <= line < top + self.page_height]
        if in_sight:
            at_end = pages > 1 or (pages > 0 and top == before)
            self.move_to(in_sight[-1 if at_end else 0], reveal=False)

    def filter_changed(self) -> None:
        self.redraw()
        self.restart()

    def restart(self, position: int = 0) -> None:
        """Show the top, or as much of it as leaves this position in sight."""
        self._scroll(0)
        self._followed = False
        self.move_to(position, reveal=position > 0)

    def show_from(self, position: int) -> None:
        """Put the cursor here, near the top."""
        self.move_to(position, reveal=False)
        if self.stops:
            self.call_after_refresh(self._scroll, self.stops[self.position] - 3)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        line = round(self.scroll_y) + offset.y if offset else -1
        if line in self._lit():
            self.action_open()
        elif line in self.stops:
            self.move_to(self.stops.index(line))

    def render_line(self, y: int) -> Strip:
        number, lit = round(self.scroll_y) + y, self._lit()
        line = self.entries[number].text if number < len(self.entries) else Text()
        mark = "" if number not in lit else "›" if number == lit.start else "│"
        # Reverse video marks a row well, but makes a paragraph hard to read.
        line = with_cursor(line, self.line_width + GUTTER, mark, self.has_focus, reverse=len(lit) == 1)
        strip = Strip(line.render(self.app.console)).apply_style(self.rich_style)
        return strip.crop_extend(0, self.size.width, self.rich_style)
