"""A list of things to choose from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message

from .lines import CursorList, Entry
from .pane import plain


class Choice(NamedTuple):
    """With the value None it is a heading. A detail given as a string is dimmed."""

    value: Any
    label: str | Text
    detail: str | Text = ""


def _text(given: str | Text, style: str = "") -> Text:
    return plain(given, style) if isinstance(given, str) else given.copy()


class Menu(CursorList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "choose")]
    FILTER_HINT = "enter takes the marked line"

    @dataclass
    class Chosen(Message):
        value: Any

    @dataclass
    class Moved(Message):
        value: Any

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.choices: list[Choice] = []

    def show(self, choices: Iterable[Choice], current: Any = None) -> None:
        """Fill the menu. The cursor goes to `current`, or stays on the value that it was on."""
        before = self.value
        self.choices = list(choices)
        self.redraw()
        self.select(before if current is None else current)

    def select(self, value: Any) -> None:
        values = [self.entries[line].value for line in self.stops]
        if value in values:
            self.move_to(values.index(value))

    def lay_out(self, width: int) -> Iterator[Entry]:
        described = [_text(c.label).cell_len for c in self.choices if c.detail and c.value is not None]
        column = min(max(described, default=0), width * 3 // 5)
        # Enter takes the first match, which must not be one whose detail merely holds the typed name.
        ranked = sorted(self.choices, key=self._rank) if self.wanted else self.choices
        for value, label, detail in ranked:
            if value is None:
                if not self.wanted:
                    yield Entry(Text.assemble(_text(label, "bold"), "  ", _text(detail, "dim")))
            elif self.matches(str(label), str(detail)):
                text = Text.assemble(_text(label))
                if detail:
                    text.truncate(column, overflow="ellipsis", pad=True)
                    text.append("  ").append_text(_text(detail, "dim"))
                yield Entry(text, value, stop=True)

    def _rank(self, choice: Choice) -> tuple[bool, bool]:
        label = str(choice.label)
        return label.casefold() != self.wanted.casefold(), not self.matches(label)

    def moved(self) -> None:
        super().moved()
        self.post_message(self.Moved(self.value))

    def action_open(self) -> None:
        if self.stops:
            self.post_message(self.Chosen(self.value))

    def leave_filter(self) -> bool:
        """Show everything again with the cursor on the match, and say whether there was one."""
        match = self.value
        self.filter_by("")
        self.select(match)
        return match is not None

    def filter_entered(self) -> None:
        if self.leave_filter():
            self.action_open()
