"""The last two lines of every screen: what is going on, and the keys that apply now."""

from rich.text import Text
from textual.widget import Widget

from .pane import InApp, plain

_KEY_NAMES = {"question_mark": "?", "slash": "/", "escape": "esc", "right": "←→"}


class Foot(InApp, Widget):
    DEFAULT_CSS = "Foot { dock: bottom; height: 2; padding: 0 1; background: $background; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._redraw())
        self.watch(self.app, "status", self._redraw)

    def _redraw(self) -> None:
        self.refresh()

    def render(self) -> Text:
        status = self.shell.status.copy()
        status.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join([status, self._keys()])

    def _keys(self) -> Text:
        labels: dict[str, str] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and binding.description:
                labels.setdefault(binding.description, binding.key_display or _KEY_NAMES.get(binding.key, binding.key))
        ordered = sorted(labels.items(), key=lambda each: each[1] in ("esc", "ctrl+q"))
        keys = [Text.assemble(plain(key, "bold cyan"), " ", plain(label)) for label, key in ordered]
        # The last key is the way out, so it stays when the line is too short for all.
        while len(keys) > 1 and sum(key.cell_len + 2 for key in keys) - 2 > self.size.width:
            del keys[-2]
        return Text("  ").join(keys)
