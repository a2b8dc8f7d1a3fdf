"""Label bias and group fairness, which every audit with an outcome gets."""

from collections.abc import Iterator

from ...errors import InputError
from ...result import UNDEFINED, Entry, Measurement
from ..context import Context
from .references import named_references
from .treatment import treatment


def check(context: Context) -> Iterator[Entry]:
    settings, counts = context.settings, context.counts
    named = named_references(counts.attributes, settings)
    for attribute in counts.attributes:
        if attribute.name in named and not attribute.groups[named[attribute.name]].people:
            raise InputError(f"Nobody is in the reference group '{named[attribute.name]}'.", "Choose another group.")
    yield from treatment(counts.attributes, settings)
    everyone = counts.everyone
    for dimension, column, rate in (
        ("bias", settings.label, everyone.rate("base_rate")),
        ("fairness", settings.prediction, everyone.rate("selection_rate")),
    ):
        if column and not rate.people:
            yield Measurement(dimension).finding("skipped", UNDEFINED, f"Skipped: no row has a value in '{column}'.")
    if settings.within and not (everyone.rate("base_rate").people or everyone.rate("selection_rate").people):
        message = "Skipped the like-with-like comparison: it needs a label, a decision or a threshold."
        yield Measurement("fairness", item="strata").finding("skipped", UNDEFINED, message)
