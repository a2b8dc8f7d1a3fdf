"""Naming a file to write."""

from collections.abc import Callable
from pathlib import Path

from audit_core.errors import InputError
from audit_core.files import write_private

from ..widgets.dialogs import Ask, Confirm
from .base import BaseApp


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


def ask_new_file(app: BaseApp, title: str, name: str, content: str, lead: str = "") -> None:
    def write(typed: str) -> Path:
        if (path := typed_path(typed)).exists():
            raise InputError(f"{path} already exists.", remedy="Give another name.")
        write_private(path, content)
        return path

    app.ask(Ask(title, unused(app.session.folder / name), lead, write), lambda path: app.tell(f"Wrote {path}."))


def confirm_replacing(app: BaseApp, path: Path, then: Callable[[], object]) -> None:
    if path.is_file():
        app.ask(Confirm("Replace the file?", f"{path} already exists.", "Yes, replace it"), lambda _: then())
    else:
        then()
