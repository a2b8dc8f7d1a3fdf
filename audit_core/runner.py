"""One audit: settings, then a table, then counts, then each check that applies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Skipped
from .progress import Progress, quiet, stoppable
from .readers import reading
from .registry import CHECKS, Check
from .result import UNDEFINED, Audit, Entry, Finding, Measurement
from .result.words import Words, with_refusal_named
from .settings import Settings
from .settings.auditing import NOBODY
from .settings.labels import without_options
from .stats.rates import Rate
from .text import listed

if TYPE_CHECKING:
    from .checks.context import Context


def run(settings: Settings, rows: Any = None, progress: Progress = quiet, trust_model: bool = False) -> Audit:
    """Audit the data that the settings name, or `rows`: a DataFrame, or a table that is already open."""
    if settings.has_model or settings.model_threshold:
        from .models.requested import precheck

        precheck(settings, trust_model)
    with reading(settings, rows, progress, "Reading the data") as (table, progress):
        from .checks.context import Context
        from .counting.counts import count, named

        settings = named(table, settings.fitted(table.columns).implied())
        counts = count(table, settings)
        design, settings = counts.reading.design, with_refusal_named(settings, counts.reading.decision.values[0])
        asked = [check for check in CHECKS if _applies(check, settings)]
        barred = {check.name: why for check in asked if (why := _unhonoured(check, design) or _blind(check, settings))}
        # The checks are given the person that the default chose, so that none of them looks for one again.
        decisions = tuple(counts.reading.decisions) or settings.prediction
        settled = replace(settings, person=design.get("person", NOBODY), prediction=decisions)
        context = Context(settled, table, counts, progress, trust_model, barred)
        entries = [_detached(entry) for check in asked for entry in stoppable(_entries(check, context))]
        entries += _uncovered(asked, settings)
        items = {entry.item for entry in entries if isinstance(entry, Measurement)}
        entries += [*table.facts(), *context.counts.facts(settings), *context.counts.structure(items)]
    sheet = table.sheet if len(table.sheets) > 1 else settings.sheet
    return Audit.of(replace(settings.anchored(), sheet=sheet), entries)


def _applies(check: Check, settings: Settings) -> bool:
    return settings.wants(check.name) if check.help else bool(check.module and check.when(settings))


def _unhonoured(check: Check, design: Mapping[str, str]) -> str:
    """Why a check cannot run, if it would take weighted or repeated rows for independent people."""
    from .counting.roles import unhonoured

    unmet = unhonoured({role: name for role, name in design.items() if role not in check.honours})
    return unmet and f"this check cannot allow for {unmet}, so it gives no figures and no verdict"


def _blind(check: Check, settings: Settings) -> str:
    return "" if settings.protected or check.probabilities else "it needs each person's group, not its probability"


def _detached(entry: Entry) -> Entry:
    """A result keeps a rate's three numbers, and nothing of the people behind it."""
    if isinstance(entry, Measurement) and entry.rate and entry.rate.has_design:
        return entry.at(rate=Rate(*entry.rate))
    return entry


def _uncovered(asked: Sequence[Check], settings: Settings) -> Iterator[Finding]:
    """What was asked for, and is not measured for the attributes that are given as probabilities."""
    s = settings
    wanted = {
        "error rates": s.label and s.decides,
        "each stage or further cut": s.steps,
        "like with like, for which a control can stand in": s.within and (s.label or s.decides),
    }
    left = [check.title for check in asked if not check.probabilities and s.protected]
    if left := [*left, *filter(wanted.__getitem__, wanted)]:
        for each in s.probabilities:
            message = f"Skipped for {Words(s).column(each.name)}, which is given as probabilities: {listed(left, 12)}."
            yield Measurement("fairness", attribute=each.name, item="probabilities").finding(
                "skipped", UNDEFINED, message
            )


def _of_each_decision(measure: Callable[["Context"], Iterator[Entry]], context: "Context") -> Iterator[Entry]:
    settings = context.settings
    for name, counts in context.counts.by_decision.items():
        others = (column for column in settings.prediction if column != name)
        alone = replace(settings, prediction=(name,), exclude=(*settings.exclude, *others))
        for entry in measure(replace(context, settings=alone, counts=counts)):
            if isinstance(entry, Finding):
                yield entry._replace(model=name, message=f"Under '{context.words.column(name)}': {entry.message}")
            else:
                yield entry.at(model=name) if isinstance(entry, Measurement) else entry


def _entries(check: Check, context: "Context") -> Iterator[Entry]:
    try:
        if check.name in context.barred:
            raise Skipped(context.barred[check.name])
        if check.module:
            context.progress(f"Checking {check.title}", None)
            measure = import_module(f".{check.module}", __package__).check
            several = check.per_decision and not check.takes_all_decisions and context.counts.reading.decisions
            yield from _of_each_decision(measure, context) if several else measure(context)
    except Skipped as reason:
        place = Measurement(check.dimension.name, item=check.name)
        why = without_options(str(reason)).rstrip(".")
        yield place.finding("skipped", UNDEFINED, f"Skipped {check.title}: {why}.")
