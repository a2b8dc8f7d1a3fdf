"""The ways in which work stops early."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType


class InputError(Exception):
    """Something that the user can put right: what is wrong, and what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class TooManyGroups(InputError):
    """A column, or several together, has more values than can be groups."""


class Individuals(InputError):
    """A column's values stand for people, not for groups of them."""

    doubted = ""
    """The column, if it only seems so, and the user may vouch that people share its values."""


class StrayText(InputError):
    """A column of numbers holds text."""

    column = value = ""
    """Set where one value is to blame, and the user may say that it means 'not known'."""

    def adding(self, remedy: str) -> "StrayText":
        error = StrayText(self.cause, f"{self.remedy} {remedy}")
        error.column, error.value = self.column, self.value
        return error


class DayOrMonth(InputError):
    """Dates could be read with the day or the month first."""


class Skipped(Exception):
    """A check cannot run on these columns. The message is the reason, and becomes a finding."""


class Cancelled(Exception):
    """The user stopped the work."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    from difflib import get_close_matches

    choices = {choice.casefold(): choice for choice in known}
    typed = name.strip().casefold()
    close = get_close_matches(typed, choices, n=1) or [choice for choice in choices if typed and typed in choice]
    if close:
        return f"Did you mean '{choices[close[0]]}'?"
    shown = ", ".join(list(choices.values())[:20])
    return f"Choose from: {shown}{', ...' if len(choices) > 20 else '.'}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    if extra == "onnx":
        # ONNX Runtime would otherwise report its use to its makers. It stays set, whenever the runtime looks.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs {module.partition('.')[0]}, which is not installed.",
            remedy=f'In the audit-tui source folder, run: pip install ".[{extra}]"',
        ) from error


def explained(error: BaseException) -> InputError:
    """Any error, fit to be shown. A fault of ours is told by kind and place, as its message may hold a record."""
    import traceback

    if isinstance(error, InputError):
        return error
    if os.environ.get("AUDIT_TUI_DEBUG"):
        return InputError("".join(traceback.format_exception(error)))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[0] != "<"][-4:]
    places = [f"{Path(*Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in reversed(frames)]
    return InputError(
        f"A fault in audit-tui: {type(error).__name__} at {', '.join(places)}.",
        remedy="What was saved is safe. Please report this message; it holds none of your data.",
    )


def exit_status(error: BaseException) -> int:
    """2 for bad input, and 3 for a fault of ours."""
    return 2 if isinstance(error, InputError) else 3
