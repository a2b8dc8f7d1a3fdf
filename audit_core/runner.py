"""One audit: settings, then a table, then counts, then each check that applies."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Skipped
from .progress import Progress, quiet
from .readers import reading
from .registry import CHECKS, Check
from .result import UNDEFINED, Audit, Entry, Measurement
from .settings import Settings

if TYPE_CHECKING:
    from .checks.context import Context


def run(settings: Settings, rows: Any = None, progress: Progress = quiet, trust_model: bool = False) -> Audit:
    """Audit the data that the settings name, or `rows`: a DataFrame, or a table that is already open."""
    if settings.model:
        from .models.requested import precheck

        precheck(settings, trust_model)
    with reading(settings, rows, progress, "Reading the data") as (table, progress):
        from .checks.context import Context
        from .counting.counts import count

        settings = settings.fitted(table.columns)
        context = Context(settings, table, count(table, settings), progress, trust_model)
        entries = [entry for check in CHECKS if _applies(check, settings) for entry in _entries(check, context)]
        entries += [*table.facts(), *context.counts.facts(), *context.counts.structure()]
    sheet = table.sheet if len(table.sheets) > 1 else settings.sheet
    return Audit.of(replace(settings.anchored(), sheet=sheet), entries)


def _applies(check: Check, settings: Settings) -> bool:
    return bool(check.module and (settings.wants(check.name) if check.help else check.when(settings)))


def _entries(check: Check, context: "Context") -> Iterator[Entry]:
    context.progress(f"Checking {check.title}", None)
    try:
        yield from import_module(f".{check.module}", __package__).check(context)
    except Skipped as reason:
        place = Measurement(check.dimension.name, item=check.name)
        yield place.finding("skipped", UNDEFINED, f"Skipped {check.title}: {str(reason).rstrip('.')}.")
