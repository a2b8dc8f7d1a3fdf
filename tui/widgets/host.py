"""All that widgets know of the app that they are in."""

from rich.text import Text
from textual.app import App
from textual.reactive import var


class WidgetHost(App[None]):
    ascii = False
    status: var[Text] = var(Text)
    """The line above the keys."""
    unfinished: var[dict[tuple[str, str], str]] = var(dict)
    """What was typed into a question that Escape then closed."""
