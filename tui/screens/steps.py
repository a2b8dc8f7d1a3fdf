"""The steps along the top. A pane's module is imported when it is first shown, to keep the first screen quick."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import ContentSwitcher, Static

from audit_core.result import Audit

from ..widgets.text import plain
from .base import TAB_KEYS, Pane, TabbedPane

AROUND_THE_NAME = len("‹› saved ")
"""What stands on the top line besides the steps and the history's name."""


class Page(NamedTuple):
    title: str
    build: Callable[[], Pane]


class PaneSwitcher(TabbedPane):
    PAGES: ClassVar[dict[str, Page]]

    def __init__(self) -> None:
        super().__init__()
        self.switcher = ContentSwitcher()
        self.panes: dict[str, Pane] = {}
        self.current = next(iter(self.PAGES))
        self._building = asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield self.switcher

    def titles(self) -> dict[str, str]:
        return {name: page.title for name, page in self.PAGES.items()}

    @property
    def tab(self) -> str:
        inner = self.panes[self.current].tab if self.current in self.panes else ""
        return f"{self.current}/{inner}".removesuffix("/")

    async def open_tab(self, tab: str) -> None:
        name, _, inner = tab.partition("/")
        name = name if name in self.PAGES else self.current
        async with self._building:
            if name not in self.panes:
                await self.switcher.add_content(pane := self.PAGES[name].build(), id=name)
                self.panes[name] = pane
        self.current = self.switcher.current = name
        await self.panes[name].open_tab(inner)
        self.draw()
        self.take_focus()

    def draw(self) -> None:
        self.tabs.show(self.titles(), self.current)
        if pane := self.panes.get(self.current):
            pane.draw()

    def exported(self) -> Audit:
        return self.panes[self.current].exported() if self.current in self.panes else super().exported()


class MorePane(PaneSwitcher):
    BINDINGS = TAB_KEYS
    PAGES: ClassVar = {
        "models": Page("Models", lambda: import_module(".model", __package__).ModelPane()),
        "study": Page("Imbalance study", lambda: import_module(".study", __package__).StudyPane()),
        "sources": Page("News sources", lambda: import_module(".sources", __package__).SourcesPane()),
    }


class Steps(PaneSwitcher):
    PAGES: ClassVar = {
        "data": Page("Data", lambda: import_module(".data", __package__).DataPane()),
        "columns": Page("Columns", lambda: import_module(".columns", __package__).ColumnsPane()),
        "results": Page("Results", lambda: import_module(".results", __package__).ResultsPane()),
        "checklists": Page("Checklists", lambda: import_module(".checklists", __package__).ChecklistsPane()),
        "more": Page("More", MorePane),
        "history": Page("History", lambda: import_module(".history", __package__).HistoryPane()),
    }

    def compose(self) -> ComposeResult:
        self.tabs.titles = self.titles()  # Built with the frame, and not in a second pass after it.
        yield Horizontal(self.tabs, Static(id="saved"), id="top")
        yield self.switcher

    def titles(self) -> dict[str, str]:
        titles, session = super().titles(), self.session
        if session.table or session.measured:
            titles["data"] += " ✓"
        if session.measured and not session.stale:
            titles["columns"] += " ✓"
        if session.audit.answers:
            titles["checklists"] += " {}/{}".format(*session.answered())
        # A tab's own padding would stay out of the reverse video.
        return {name: f" {title} " for name, title in titles.items()}

    def draw(self) -> None:
        super().draw()
        self.query_one("#saved", Static).update(self._saved())

    def _saved(self) -> Text:
        session = self.session
        if session.failure:
            return plain("NOT SAVED", "bold reverse red")
        if session.demo:
            return plain("synthetic demo", "dim")
        if session.saving:
            return plain("saving", "dim")
        name = plain(session.path.name, "dim")
        room = self.app.size.width - sum(map(len, self.tabs.titles.values())) - AROUND_THE_NAME
        name.truncate(max(8, room), overflow="ellipsis")
        return name.append(" saved") if session.saved else Text()
