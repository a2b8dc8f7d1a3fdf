"""One audit: settings, then a table, then counts, then each check that applies."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import Skipped
from .progress import Progress, quiet
from .readers import reading
from .result import UNDEFINED, Audit, Entry, Measurement
from .settings import Settings
from .settings.models import MODEL_CHECKS

if TYPE_CHECKING:
    from .checks.context import Context


class Check(NamedTuple):
    module: str
    """Has `check(context)`, and is imported only if it runs."""
    title: str
    dimension: str
    applies: Callable[[Settings], object]


def _wants_models(settings: Settings) -> bool:
    return bool(settings.model) or any(map(settings.wants, MODEL_CHECKS))


CHECKS = (
    Check("checks.ledger", "the row ledger", "data", lambda s: True),
    Check("checks.fairness.check", "balance and fairness", "fairness", lambda s: True),
    Check("checks.scores", "the scores", "fairness", lambda s: s.score),
    Check("checks.ll144", "the Local Law 144 tables", "fairness", lambda s: s.ll144),
    Check("checks.periods", "the trends by period", "fairness", lambda s: s.period),
    Check("checks.consistency", "consistency", "bias", lambda s: s.wants("consistency")),
    Check("checks.proxies.check", "proxies", "proxies", lambda s: s.wants("proxies")),
    Check("checks.slices.check", "hidden slices", "slices", lambda s: s.wants("slices")),
    Check("models.check", "the models", "fairness", _wants_models),
)


def run(settings: Settings, rows: Any = None, progress: Progress = quiet, trust_model: bool = False) -> Audit:
    """Audit the data that the settings name, or `rows`: a DataFrame, or a table that is already open."""
    if settings.model:
        from .models.requested import precheck

        precheck(settings, trust_model)
    with reading(settings, rows, progress, "Reading the data") as (opened, progress):
        from .checks.context import Context
        from .counting.counts import count

        context = Context(settings, opened, count(opened, settings), progress, trust_model)
        entries = [entry for check in CHECKS if check.applies(settings) for entry in _entries(check, context)]
        entries += [*opened.facts(), *context.counts.facts()]
    return Audit.of(
        replace(settings.anchored(), sheet=opened.sheet if len(opened.sheets) > 1 else settings.sheet), entries
    )


def _entries(check: Check, context: "Context") -> Iterator[Entry]:
    context.progress(f"Checking {check.title}", None)
    try:
        yield from import_module(f".{check.module}", __package__).check(context)
    except Skipped as reason:
        place = Measurement(check.dimension, item=check.module.removesuffix(".check").rpartition(".")[2])
        yield place.finding("skipped", UNDEFINED, f"Skipped {check.title}: {str(reason).rstrip('.')}.")
