"""A history that must move to another file, or be recovered."""

from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from audit_core.history import DamagedHistory, History
from audit_core.settings.labels import without_options
from audit_core.text import counted

from ..widgets.dialogs import Ask
from .base import BaseApp
from .files import typed_path, unused


class SaveElsewhere(Ask):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "app.quit", "quit anyway", priority=True)]


def save_elsewhere(app: BaseApp) -> None:
    def move(typed: str) -> None:
        app.session.save_to(typed_path(typed))
        app.tell(f"Saving to {app.session.path} from now on.")
        app.changed()

    title, lead = "Save to another history file", "This audit and the earlier ones go on in this file:"
    if app.session.failure:
        title = "Your work is not saved"
        failure = without_options(str(app.session.failure))
        lead = f"{failure}\nNothing is lost while the app is open. Save to this file instead:"
    app.push_screen(SaveElsewhere(title, unused(app.session.folder / "audit-history.csv"), lead, move))


def recover(app: BaseApp, damage: DamagedHistory) -> None:
    def copy(typed: str) -> None:
        app.session.history.recover(typed_path(typed))
        app.session.history = History(typed_path(typed))
        app.call_later(app.resume_file)

    readable = counted(len(damage.readable), "audit")
    lead = f"{damage.cause}\nThe file stays as it is. {readable} can be copied to this new file:"
    app.push_screen(Ask("The history is damaged", unused(Path("recovered.csv")), lead, copy))
