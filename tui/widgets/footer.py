"""The last two lines of every screen: what is going on, and the keys that apply now."""

from typing import NamedTuple

from rich.text import Text
from textual import getters
from textual.widget import Widget

from .host import WidgetHost
from .text import plain

KEY_NAMES = {"question_mark": "?", "slash": "/", "escape": "esc", "right": "←→"}
_WAYS_OUT = ("esc", "ctrl+q")


class Hint(NamedTuple):
    key: str
    label: str


def _line(hints: list[Hint], key_style: str = "") -> Text:
    return Text("  ").join(Text.assemble((hint.key, key_style), " ", hint.label) for hint in hints)


class TwoLineFooter(Widget):
    """Textual's footer cuts off the keys that do not fit in 80 columns. Here they move to the upper line.

    So does a binding that is not shown but has a tooltip. A message takes that line while it lasts.
    """

    DEFAULT_CSS = "TwoLineFooter { dock: bottom; height: 2; padding: 0 1; background: $background; }"
    app = getters.app(WidgetHost)

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._redraw)
        self.watch(self.app, "status", self._redraw)

    def _redraw(self, cause: object) -> None:
        self.refresh()

    def _hints(self, shown: bool) -> list[Hint]:
        keys: dict[str, str] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if enabled and binding.description and binding.show == shown and (shown or binding.tooltip):
                keys.setdefault(binding.description, binding.key_display or KEY_NAMES.get(binding.key, binding.key))
        return sorted((Hint(key, label) for label, key in keys.items()), key=lambda hint: hint.key in _WAYS_OUT)

    def _take_overflow(self, hints: list[Hint]) -> list[Hint]:
        """Shorten the hints to one line. The last stays, as it is the way out."""
        overflow: list[Hint] = []
        while len(hints) > 1 and len(_line(hints)) > self.size.width:
            overflow.insert(0, hints.pop(-2))
        return overflow

    def render(self) -> Text:
        lower = self._hints(shown=True)
        upper = self._take_overflow(lower) + self._hints(shown=False)
        self._take_overflow(upper)
        status = self.app.status.copy() or plain(_line(upper).plain, "dim")
        status.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join([status, _line(lower, "bold cyan")])
