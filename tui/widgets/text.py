"""Users' text, made fit to hand to any widget."""

from rich.text import Text

from audit_core.text import printable


def plain(text: str, style: str = "") -> Text:
    """One line of users' text, which can be neither markup nor an escape code."""
    return Text(printable(text), style)


def paragraphs(*parts: str | Text) -> Text:
    """The parts that are not empty, each on a line of its own."""
    return Text("\n").join(plain(part) if isinstance(part, str) else part for part in parts if part)
