"""A line of tabs, and panes that are built only when they are first shown."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget

from audit_core.result import Audit

from .pane import Pane, plain

TAB_KEYS: list[BindingType] = [
    Binding("right,l", "turn(1)", "tabs"),
    Binding("left,h", "turn(-1)", show=False),
]


class TabLine(Widget):
    """Keeps the current tab in sight, and says with an arrow that there are more."""

    DEFAULT_CSS = "TabLine { height: 1; width: 1fr; }"

    @dataclass
    class Clicked(Message):
        name: str

    def __init__(self) -> None:
        super().__init__()
        self.titles: dict[str, str] = {}
        self.current = ""
        self.current_style = "bold underline cyan"
        self._ends: dict[str, int] = {}

    def show(self, titles: Mapping[str, str], current: str) -> None:
        self.titles, self.current = dict(titles), current
        self.refresh()

    def beside(self, step: int) -> str:
        names = list(self.titles)
        return names[(names.index(self.current) + step) % len(names)] if self.current in names else ""

    def render(self) -> Text:
        names, room = list(self.titles), self.size.width - 2
        labels = {name: plain(f" {title} ") for name, title in self.titles.items()}
        first, last = 0, len(names)
        while last - first > 1 and sum(labels[name].cell_len for name in names[first:last]) > room:
            if self.current in names[last - 2 : last] and self.current != names[first]:
                first += 1
            else:
                last -= 1
        line = Text("‹" if first else " ", no_wrap=True)
        self._ends = {}
        for name in names[first:last]:
            if name == self.current:
                inset = int("underline" in self.current_style)
                labels[name].stylize(self.current_style, inset, len(labels[name]) - inset)
            self._ends[name] = line.append_text(labels[name]).cell_len
        return line.append("›" if last < len(names) else "")

    def on_click(self, event: events.Click) -> None:
        if name := next((name for name, end in self._ends.items() if event.x < end), ""):
            self.post_message(self.Clicked(name))


class Tabbed(Pane):
    def __init__(self) -> None:
        super().__init__()
        self.tabs = TabLine()

    async def action_turn(self, step: int) -> None:
        self.shell.tell("")  # The last message was about the tab that is left.
        await self.open_tab(self.tabs.beside(step))
        self.shell.note_place()

    async def on_tab_line_clicked(self, event: TabLine.Clicked) -> None:
        event.stop()
        await self.open_tab(event.name)
        self.shell.note_place()


class Deck(Tabbed):
    """Shows one of its panes. Their modules are imported on use, which keeps the first screen quick."""

    PANES: ClassVar[dict[str, tuple[str, str, str]]] = {}
    """For each name: the title, the module in screens/ and the class."""

    def __init__(self) -> None:
        super().__init__()
        self.panes: dict[str, Pane] = {}
        self.current = next(iter(self.PANES))
        self._building = asyncio.Lock()

    def titles(self) -> dict[str, str]:
        return {name: title for name, (title, _, _) in self.PANES.items()}

    @property
    def tab(self) -> str:
        inner = self.panes[self.current].tab if self.current in self.panes else ""
        return f"{self.current}/{inner}".removesuffix("/")

    async def open_tab(self, tab: str) -> None:
        name, _, inner = tab.partition("/")
        name = name if name in self.PANES else self.current
        async with self._building:
            if name not in self.panes:
                _, module, kind = self.PANES[name]
                pane = getattr(import_module(f"..screens.{module}", __package__), kind)()
                await self.mount(pane)
                self.panes[name] = pane
        self.current = name
        for each, pane in self.panes.items():
            pane.display = each == name
        await self.panes[name].open_tab(inner)
        self.draw()
        self.take_focus()

    def draw(self) -> None:
        self.tabs.show(self.titles(), self.current)
        if pane := self.panes.get(self.current):
            pane.draw()

    def exported(self) -> Audit:
        return self.panes[self.current].exported() if self.current in self.panes else super().exported()
