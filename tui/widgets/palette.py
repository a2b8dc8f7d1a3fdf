"""Textual's command palette, with one line for each command."""

from collections.abc import Callable, Iterable
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.command import CommandPalette, Hit, Hits, Provider
from textual.containers import Vertical
from textual.widgets import Input

from .footer import TwoLineFooter
from .lists import matches
from .text import plain


class Command(NamedTuple):
    title: str
    detail: str
    action: Callable[[], object]


class _Commands(Provider):
    async def search(self, query: str) -> Hits:
        assert isinstance(self.app.screen, Palette)
        commands = self.app.screen.commands
        width = max(len(command.title) for command in commands) + 2
        for title, detail, action in commands:
            # By whole words, as in every other list: a fuzzy match gives Enter something to run after any typo.
            if matches(query, title, detail):
                score = (title.casefold() == query.casefold()) + matches(query, title)
                yield Hit(score, Text.assemble(plain(title.ljust(width)), plain(detail, "dim")), action, title)

    def discover(self) -> Hits:
        return self.search("")


class Palette(CommandPalette):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "escape", "back")]

    def __init__(self, commands: Iterable[Command]) -> None:
        super().__init__([_Commands], placeholder="Type to search; enter runs the marked command")
        self.commands = list(commands)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield TwoLineFooter()

    def on_mount(self) -> None:
        self.query_one(Vertical).border_title = "Commands"
        # Each blink would be a packet over the link.
        self.query_one(Input).cursor_blink = False
