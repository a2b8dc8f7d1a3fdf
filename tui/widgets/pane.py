"""What every step and tab of the app is built on."""

from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual.containers import Vertical
from textual.dom import DOMNode

from audit_core.result import Audit
from audit_core.text import printable

if TYPE_CHECKING:
    from ..app.application import AuditApp
    from ..app.session import Session


def plain(text: str, style: str = "") -> Text:
    """One line of users' text, which can be neither markup nor an escape code."""
    return Text(printable(text), style)


def paragraphs(*parts: str | Text) -> Text:
    """The parts that are not empty, each on a line of its own."""
    return Text("\n").join(plain(part) if isinstance(part, str) else part for part in parts if part)


class InApp:
    """Gives a widget or screen the app and its session."""

    @property
    def shell(self) -> "AuditApp":
        return cast("AuditApp", cast(DOMNode, self).app)

    @property
    def session(self) -> "Session":
        return self.shell.session


class Pane(InApp, Vertical):
    """Mounted when it is first shown."""

    def draw(self) -> None:
        """Called when the pane is shown, and whenever the session changes while it is."""

    def exported(self) -> Audit:
        return self.session.audit

    @property
    def tab(self) -> str:
        """The place inside this pane that a resumed audit returns to."""
        return ""

    async def open_tab(self, tab: str) -> None:
        """Go to a place that `tab` gave."""

    def take_focus(self) -> None:
        chain = [widget for widget in self.screen.focus_chain if self in widget.ancestors_with_self]
        if self.screen.focused not in chain:
            self.screen.set_focus(chain[0] if chain else None)
