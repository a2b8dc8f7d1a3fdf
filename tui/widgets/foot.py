"""The last two lines of every screen: what is going on, and the keys that apply now."""

from rich.text import Text
from textual.widget import Widget

from .pane import InApp, plain

_KEY_NAMES = {"question_mark": "?", "slash": "/", "escape": "esc", "right": "←→"}
_WAYS_OUT = ("esc", "ctrl+q")


class Foot(InApp, Widget):
    """A binding that is not shown but has a tooltip is a lesser key: it is listed, dimmed, while all is quiet."""

    DEFAULT_CSS = "Foot { dock: bottom; height: 2; padding: 0 1; background: $background; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._redraw())
        self.watch(self.app, "status", self._redraw)

    def _redraw(self) -> None:
        self.refresh()

    def _keys(self, shown: bool) -> list[tuple[str, str]]:
        keys: dict[str, str] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if enabled and binding.description and binding.show == shown and (shown or binding.tooltip):
                keys.setdefault(binding.description, binding.key_display or _KEY_NAMES.get(binding.key, binding.key))
        return sorted(((key, label) for label, key in keys.items()), key=lambda each: each[0] in _WAYS_OUT)

    def _fitted(self, keys: list[tuple[str, str]]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """The keys that fit on a line, the last one always among them, and the rest."""
        end = len(keys) - 1
        while end > 0 and len("  ".join(map(" ".join, keys[:end] + keys[-1:]))) > self.size.width:
            end -= 1
        return keys[:end] + keys[-1:], keys[end:-1]

    def render(self) -> Text:
        main, rest = self._fitted(self._keys(shown=True))
        lesser, _ = self._fitted([*rest, *self._keys(shown=False)])
        status = self.shell.status.copy() or plain("  ".join(map(" ".join, lesser)), "dim")
        status.truncate(self.size.width, overflow="ellipsis")
        keys = Text("  ").join(Text.assemble(plain(key, "bold cyan"), " ", plain(label)) for key, label in main)
        return Text("\n").join([status, keys])
