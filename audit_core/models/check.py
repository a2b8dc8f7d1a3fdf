"""The model checks of an audit, in order."""

from collections.abc import Callable, Iterable, Iterator

from ..checks.context import Context
from ..errors import InputError, Skipped
from ..registry import MODEL_CHECKS
from ..result import UNDEFINED, Entry, Finding
from ..settings.labels import without_options
from ..text import listed
from . import cost, performance, requested
from .attacks import robustness
from .flips import results as flips
from .inspection import OpenModels
from .loading.scorers import decides
from .model import Model
from .threads import alone


def check(context: Context) -> Iterator[Entry]:
    if both := set(context.counts.reading.decisions) & set(requested.chosen(context.settings)):
        raise InputError(f"'{min(both)}' is the name of a decision and of a model.", "Rename that column.")
    settings, progress = context.settings, context.progress
    asked = settings.has_model or any(name in settings.checks for name in MODEL_CHECKS)
    if not (asked or settings.label):
        raise Skipped("training a model needs a label")
    try:
        opened = OpenModels.open(settings, context.table, progress, context.trust_model)
    except InputError as error:
        if asked:
            raise
        raise Skipped(str(error)) from error  # `--with all` means whatever these columns allow.

    mitigated = []
    for name in requested.to_mitigate(settings) if context.wants("mitigation") else ():
        from .mitigation.methods import require_mitigable

        try:
            require_mitigable(opened.models[name])
            mitigated.append(name)
        except InputError as error:
            if "mitigation" in settings.checks:
                raise
            yield Finding("mitigation_skipped", UNDEFINED, without_options(str(error)), "mitigation", name)

    if settings.train and not (mitigated or context.wants("alternatives")):
        message = "Nothing was refitted on the training rows: they serve mitigation and the search for alternatives."
        yield Finding("training_rows_unused", "", message, "fairness")
    if trained := [model for model in opened.models.values() if not model.loaded]:
        yield from performance.training_bias(
            trained[0], settings, progress, context.wants("consistency") and trained[0].sample.person is None
        )
    if settings.wants("cost"):
        yield cost.factors(settings)
    for name, model in opened.models.items():
        yield from _one_model(opened, model, name in mitigated, context)


def _one_model(opened: OpenModels, model: Model, mitigate: bool, context: Context) -> Iterator[Entry]:
    settings, progress = opened.settings, context.progress

    def gathered(step: str, entries: Callable[..., Iterable[Entry]], *more: object) -> list[Entry]:
        return alone(lambda: list(entries(model, *more)), f"{step} {model.name}", progress)

    tested = gathered("Testing", performance.measure, settings)
    yield from tested
    if context.wants("flips"):
        yield from gathered("Changing the groups for", flips.check, tested, settings)
    if not decides(model.classifier):
        if left := listed((name for name in MODEL_CHECKS if settings.wants(name) and name != "flips"), 10):
            message = f"Skipped {left} for {model.name}: it gives scores, and decides nothing without its cut-off."
            yield Finding("skipped", UNDEFINED, message, "fairness", model.name, item="models")
        return
    if settings.wants("cost"):
        yield from gathered("Timing", cost.measure, settings)
    if context.wants("explanations"):
        yield from gathered("Explaining", _explanations, opened)
    budget = robustness.budget_of(model, settings, opened.fixed) if context.wants("robustness") else None
    if budget:
        yield from robustness.check(model, budget, settings, progress)
    if context.wants("alternatives"):
        from .alternatives.results import check as alternatives

        yield from alternatives(model, context)
    if mitigate:
        from .mitigation import results, tradeoffs

        variants = results.fit_variants(model, progress)
        table = gathered("Comparing the mitigations of", results.measure, variants, settings)
        yield from table
        if settings.wants("cost"):
            yield from gathered("Timing the mitigations of", cost.of_variants, variants, settings)
        if variants and budget and robustness.can_attack(model, budget):
            yield from tradeoffs.check(model, variants, table, budget, settings, progress)


def _explanations(model: Model, opened: OpenModels) -> Iterator[Entry]:
    from .explanations.importance import check

    return check(model, opened.settings)
