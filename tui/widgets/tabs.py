"""Textual's tabs on one line, with an arrow on a side that has more."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Static, Tab, Tabs

from .text import plain


class _Tabs(Tabs, can_focus=False):
    def on_tab_clicked(self, event: Tab.Clicked) -> None:
        # `TabActivated` does not tell a click from a change that the owner has made itself.
        event.stop().prevent_default()
        self.post_message(TabBar.Clicked(list(self.query(Tab)).index(event.tab)))


class TabBar(Horizontal):
    """Never has the focus: the keys stay with the list below, and its owner says which tab is current."""

    @dataclass
    class Clicked(Message):
        index: int

    def __init__(self) -> None:
        super().__init__()
        self.titles: dict[str, str] = {}
        self.current = ""

    def compose(self) -> ComposeResult:
        if self.titles:
            yield Static("‹", classes="earlier")
            yield _Tabs(*map(plain, self.titles.values()))
            yield Static("›", classes="later")

    def show(self, titles: Mapping[str, str], current: str) -> None:
        if (titles, current) != (self.titles, self.current):
            self.titles, self.current = dict(titles), current
            self.call_next(self._catch_up)

    async def _catch_up(self) -> None:
        if len(self.query(Tab)) != len(self.titles):
            await self.recompose()
        for tab, (name, title) in zip(self.query(Tab), self.titles.items(), strict=False):
            if tab.label_text != plain(title).plain:
                tab.label = plain(title)
            if name == self.current:
                self.query_one(Tabs).active = tab.id or ""
        self.call_after_refresh(self.on_resize)

    def on_resize(self) -> None:
        for tabs in self.query(Tabs):
            scrolled = tabs.children[0]
            self.watch(scrolled, "scroll_x", self.on_resize, init=False)
            self.query_one(".earlier").visible = scrolled.scroll_x > 0
            self.query_one(".later").visible = scrolled.scroll_x < scrolled.max_scroll_x
            # Half a title would read as another word.
            left, right = scrolled.scroll_x, scrolled.scroll_x + scrolled.size.width
            for tab in tabs.query(Tab):
                start, end = tab.virtual_region.column_span
                tab.set_class(tab.id != tabs.active and (start < left < end or start < right < end), "cut-off")
