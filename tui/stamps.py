"""Whether files are still what they were, judged without reading them."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from audit_core.progress import stoppable
from audit_core.settings import Settings

Stamp = frozenset[tuple[str | int, ...]]


def data_files(settings: Settings) -> tuple[str, ...]:
    return (*settings.data, settings.join) if settings.join else settings.data


def stamp(names: Iterable[str], ignored: Path) -> Stamp:
    """Of these files and all in these folders, but for one. What is missing, or is no file, adds nothing."""
    return frozenset(state for name in names for path in _files(name, ignored) for state in _state(path))


def _files(name: str, ignored: Path) -> Iterator[Path]:
    named = os.path.expanduser(name)  # noqa: PTH111 (Path raises on an unknown user)
    yield Path(named)
    for folder, _, files in stoppable(os.walk(named)):
        paths = (Path(folder, file) for file in files if not file.startswith("."))
        yield from (path for path in paths if path.name != ignored.name or path.resolve() != ignored.resolve())


def _state(path: Path) -> Iterator[tuple[str | int, ...]]:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return
    if stat.S_ISREG(found.st_mode):
        # A copy can keep the size and the time of modification, but not the time of change.
        yield str(path), found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
