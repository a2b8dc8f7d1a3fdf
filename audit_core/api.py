"""The Python API's ways in. Options are the command line's, with underscores; `checks` is `--with`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .progress import Progress, quiet
from .readers import open_table
from .result import Audit
from .settings import Settings

if TYPE_CHECKING:
    from .readers.table import SourceTable


def configured(data: Any, options: dict[str, Any]) -> tuple[Settings, Any]:
    """The settings, and the pandas DataFrame if `data` is one."""
    spec = options.pop("spec", None)
    settings = (Settings.from_spec(spec) if spec else Settings()).updated(options)
    if data is None:
        return settings, None
    if isinstance(data, str | os.PathLike | list | tuple):
        return settings.updated({"data": data}), None
    if not hasattr(data, "set_axis") or not hasattr(data, "columns"):
        raise TypeError(f"data must be a path, a list of paths or a pandas DataFrame, not {type(data).__name__}")
    return settings.updated({"data": ()}), data


@contextmanager
def _opened(data: Any, options: dict[str, Any]) -> Iterator[tuple[Settings, "SourceTable"]]:
    settings, frame = configured(data, options)
    with open_table(settings, frame) as table:
        yield settings, table


def audit(data: Any = None, *, progress: Progress = quiet, trust_model: bool = False, **options: Any) -> Audit:
    """Audit a file, a folder, a list of files, a database address or a pandas DataFrame."""
    from .runner import run

    with _opened(data, options) as (settings, table):
        return run(settings, table, progress, trust_model)


def audit_study(data: Any = None, *, progress: Progress = quiet, **options: Any) -> Audit:
    """How much unfairness imbalance in one attribute risks, on this data."""
    from .study import run

    with _opened(data, options) as (settings, table):
        return run(settings, table, progress)


def audit_sources(data: Any = None, *, progress: Progress = quiet, **options: Any) -> Audit:
    """How far news outlets diverge from each other on the same events."""
    from .sources import run

    with _opened(data, options) as (settings, table):
        return run(settings, table, progress)
