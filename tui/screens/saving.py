"""Getting things out of the app: a history that must move or be recovered, and text to copy."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from audit_core.errors import InputError
from audit_core.files import write_private
from audit_core.history import DamagedHistory, History
from audit_core.settings import Settings
from audit_core.text import counted

from ..app.session import Session
from ..widgets.dialogs import Ask, Dialog
from ..widgets.pane import paragraphs


def typed_path(typed: str) -> Path:
    if not typed.strip():
        raise InputError("The name is empty.", remedy="Type the name of a file.")
    try:
        return Path(typed.strip()).expanduser()
    except RuntimeError as error:
        raise InputError(f"There is no home folder for {typed}.", remedy="Type the full path.") from error


def unused(path: Path) -> str:
    numbered = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in range(1, 10_000))
    return str(next(each for each in numbered if not each.exists()))


class SaveElsewhere(Ask):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "app.quit", "quit anyway", priority=True)]

    def __init__(self, session: Session) -> None:
        title, help = "Save to another history file", "This audit and the earlier ones go on in this file:"
        if session.failure:
            title = "Your work is not saved"
            help = f"{session.failure}\nNothing is lost while the app is open. Save to this file instead:"
        super().__init__(title, unused(session.folder / "audit-history.csv"), help, self._move)

    def _move(self, typed: str) -> None:
        self.session.save_to(typed_path(typed))
        self.shell.tell(f"Saving to {self.session.path} from now on.")
        self.shell.changed()


class Recover(Ask):
    def __init__(self, damage: DamagedHistory) -> None:
        readable = counted(len(damage.readable), "audit")
        help = f"{damage.cause}\nThe file stays as it is. {readable} can be copied to this new file:"
        super().__init__("The history is damaged", unused(Path("recovered.csv")), help, self._recover)

    def _recover(self, typed: str) -> None:
        self.session.history.recover(typed_path(typed))
        self.session.history = History(typed_path(typed))
        self.app.call_later(self.shell.resume_file)


class Copy(Dialog):
    """Not every terminal lets a program set the clipboard, so a file is offered beside it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c,enter", "copy", "copy"),
        Binding("s", "save", "save to a file"),
    ]
    DEFAULT_CSS = "Copy VerticalScroll { height: auto; max-height: 16; scrollbar-size-vertical: 1; }"

    def __init__(self, title: str, lines: Iterable[str], file_name: str, help: str = "") -> None:
        super().__init__(title, help)
        self.shown, self.file_name = paragraphs(*(line or " " for line in lines)), file_name
        self.content = "\n".join(line.rstrip() for line in self.shown.plain.split("\n")) + "\n"

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self.shown)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.content)
        self.shell.tell("Sent to the clipboard. If nothing pastes, press s to save it instead.")

    def action_save(self) -> None:
        def write(typed: str) -> None:
            path = typed_path(typed)
            if path.exists():
                raise InputError(f"{path} already exists.", remedy="Give another name.")
            write_private(path, self.content)
            self.shell.tell(f"Saved to {path}.")

        self.app.push_screen(Ask("Save to a file", unused(self.session.folder / self.file_name), check=write))


class ShowCommand(Copy):
    def __init__(self, settings: Settings) -> None:
        lines = [""]
        for word in shlex.split(settings.command()):
            if word.startswith("--") and len(lines[-1]) > 44:
                lines[-1] += " \\"
                lines.append(" ")
            lines[-1] += f" {shlex.quote(word)}"
        super().__init__("The command that repeats this audit", [lines[0].strip(), *lines[1:]], "audit.sh")
        # What is shown is made harmless for the terminal; what is copied must be exact.
        self.content = settings.command() + "\n"
