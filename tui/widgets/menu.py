"""A list of things to choose from: Textual's option list, with a filter and a line of help."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from audit_core.text import printable

from .lists import GUTTER, LIST_KEYS, Filterable, matches, with_cursor
from .text import plain


class Choice(NamedTuple):
    """With the value None it is a heading. A detail given as a string is dimmed."""

    value: Any
    label: str | Text
    detail: str | Text = ""
    help: str = ""
    action: Callable[[], object] | None = None
    """Called when it is chosen. Without one, the menu posts `Chosen`."""


def ticked_label(ticked: bool, label: object) -> str:
    """Textual's selection list tells ticked from unticked by colour alone."""
    return f"[{'x' if ticked else ' '}] {label}"


def _text(given: str | Text, style: str = "") -> Text:
    return plain(given, style) if isinstance(given, str) else given.copy()


@dataclass
class _Row(Visual):
    """Drawn only when it comes into sight, so that thousands cost little."""

    menu: "Menu"
    choice: Choice

    def get_height(self, rules: object, width: int) -> int:
        return 1

    def get_optimal_width(self, rules: object, container_width: int) -> int:
        return container_width

    def render_strips(self, width: int, height: int | None, style: Style, options: RenderOptions) -> list[Strip]:
        label = _text(self.choice.label, "bold" if self.choice.value is None else "")
        if self.choice.detail and self.choice.value is not None:
            label.truncate(min(self.menu.label_width, (width - GUTTER) * 3 // 5), overflow="ellipsis", pad=True)
        line = Text.assemble(label, "  ", _text(self.choice.detail, "dim"))
        line.rstrip()
        # The style sheet makes the cursor's row bold, or dim without the focus. An option list drops `reverse`.
        line = with_cursor(line, width, "›" if style.bold or style.dim else "", active=bool(style.bold))
        return [Strip(line.render(self.menu.app.console)).apply_style(self.menu.rich_style)]


class Menu(OptionList, Filterable, inherit_bindings=False):
    DEFAULT_CSS = "Menu { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", "choose"), *LIST_KEYS]
    ENTER_HINT = "enter takes the marked line"

    @dataclass
    class Chosen(Message):
        value: Any

    def __init__(self, choices: Iterable[Choice] = (), current: Any = None) -> None:
        super().__init__()
        self.help_line = Static(classes="help-line")
        """Shows the help of the choice under the cursor, wherever the menu's owner puts it."""
        self.listed: list[Choice] = []
        self.show(choices, current)

    @property
    def choice(self) -> Choice:
        return Choice(None, "") if self.highlighted is None else self.listed[self.highlighted]

    @property
    def value(self) -> Any:
        return self.choice.value

    def show(self, choices: Iterable[Choice], current: Any = None) -> None:
        """Fill the menu. The cursor goes to `current`, or stays on the value that it was on."""
        before, position, top = self.value, self.highlighted or 0, self.scroll_y
        self.choices = self.listed = list(choices)
        described = (each.label for each in self.choices if each.detail and each.value is not None)
        self.label_width = max((cell_len(printable(str(label))) for label in described), default=0)
        if self.wanted:
            found = (c for c in self.choices if c.value is not None and matches(self.wanted, f"{c.label} {c.detail}"))
            self.listed = sorted(found, key=self._rank)
        self.set_options(Option(_Row(self, each), disabled=each.value is None) for each in self.listed)
        self.scroll_y = top
        if not self.select(before if current is None else current):
            self._settle_near(position, 1)

    def _rank(self, choice: Choice) -> tuple[bool, bool, bool]:
        """Enter takes the first match, which must not be one whose detail merely holds the typed name."""
        label, wanted = str(choice.label).casefold(), self.wanted.casefold()
        return label != wanted, not label.startswith(wanted), not matches(wanted, label)

    def select(self, value: Any) -> bool:
        """Put the cursor on this value, and say whether it is listed."""
        found = next((at for at, each in enumerate(self.listed) if value is not None and each.value == value), None)
        if found is not None:
            self.highlighted = found
        return found is not None

    def _settle_near(self, position: int, direction: int) -> None:
        stops = [at for at, each in enumerate(self.listed) if each.value is not None][::direction]
        if stops:
            self.highlighted = next((at for at in stops if (at - position) * direction >= 0), stops[-1])

    def action_move(self, step: int) -> None:
        """Stops at the ends, where Textual's own would wrap round: a held key must not answer a question twice."""
        self._settle_near((self.highlighted or 0) + step, step)

    def action_page(self, pages: int) -> None:
        self._settle_near((self.highlighted or 0) + pages * max(1, self.size.height - 1), 1 if pages > 0 else -1)

    def scroll_to_highlight(self, top: bool = False) -> None:
        """With the lines around it, since a heading can be reached in no other way."""
        if self.highlighted is not None and self.size.height:
            lowest = max(self.scroll_y, self.highlighted + 2 - self.size.height)
            highest = self.highlighted - min(2, self.size.height // 4)
            self.scroll_to(y=min(lowest, highest), animate=False, immediate=True, force=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Of all choices, so that a dialog keeps its size while it is filtered."""
        return len(self.choices)

    def on_resize(self) -> None:
        self.call_later(self.scroll_to_highlight)

    def on_click(self, event: events.Click) -> None:
        """The first click only moves the cursor, so that nothing is chosen before its help was shown."""
        clicked = event.style.meta.get("option")
        if clicked not in (None, self.highlighted) and self.listed[clicked].value is not None:
            event.prevent_default()
            self.highlighted = clicked

    def watch_highlighted(self, highlighted: int | None) -> None:
        super().watch_highlighted(highlighted)
        self.help_line.update(plain(self.choice.help), layout=False)
        if self.is_attached:
            self.refresh_bindings()

    def action_select(self) -> None:
        if self.choice.action:
            self.choice.action()
        elif self.value is not None:
            self.post_message(self.Chosen(self.value).set_sender(self))

    def filter_changed(self) -> None:
        self.show(self.choices)
        if self.wanted:
            self.action_first()

    def filter_entered(self) -> None:
        found = self.value is not None
        self.filter_by("")
        if found:
            self.action_select()
