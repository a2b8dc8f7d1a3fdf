"""The rates of each group's decisions, and both papers' summaries of the gaps between them."""

from collections.abc import Iterator

from ...counting.tally import AttributeTallies
from ...metrics.metric import Role
from ...registry import describe
from ...result import UNDEFINED, WARNING, Entry, Finding, Measurement
from ...result.words import Words
from ...settings import Settings
from ...stats.confusion import Tally
from ...stats.parity import summaries
from ...stats.rates import ratio

CONFUSION = ("tp", "fp", "tn", "fn")
RATES = ("tpr", "fpr", "fnr", "tnr", "precision", "npv", "fdr", "for", "accuracy")
SELECTIVE = 0.5
"""Labels that are surely this much rarer after one decision than after the other earn a warning."""


def rate_of(place: Measurement, metric: str, tally: Tally, confidence: float) -> Measurement:
    rate = tally.rate(metric)
    return place.of_rate(metric, rate, confidence, "" if rate.people else UNDEFINED)


def decision_figures(
    place: Measurement, attribute: AttributeTallies, labelled: bool, confidence: float, words: Words
) -> Iterator[Entry]:
    groups = {group: tally for group, tally in attribute.groups.items() if tally.people or not attribute.is_pair}
    for group, tally in groups.items():
        here, chosen = place.at(group=group), tally.rate("selection_rate")
        yield here.of("selected", chosen.cases, n=chosen.people)
        yield rate_of(here, "selection_rate", tally, confidence)
        if labelled:
            both = tally.rate("disagreement").people
            yield from (here.of(cell, getattr(tally, cell), n=both) for cell in CONFUSION)
            yield from (rate_of(here, metric, tally, confidence) for metric in RATES)
    everyone = Tally.total(groups.values())
    for metric, value in summaries(groups.values()).items():
        unlabelled = Role.UNLABELLED in describe(metric).role
        if labelled or unlabelled:
            size = everyone.rate("selection_rate").people if unlabelled else everyone.rate("disagreement").people
            yield place.of(metric, value, n=size, verdict=UNDEFINED if value is None else "")
    if everyone.is_selective:
        return
    if one_sided := [group for group, tally in groups.items() if tally.is_selective]:
        yield _undefined(
            place, "accuracy", one_sided, "labels for one decision only", "accuracy, like each error rate,", words
        )
    others = {group: tally for group, tally in groups.items() if tally.people and not tally.is_selective}
    for metric in ("selection_rate", "tpr", "fpr") if labelled else ("selection_rate",):
        if lacking := [group for group, tally in others.items() if not tally.rate(metric).people]:
            yield _undefined(place, metric, lacking, _lacks(metric, words), describe(metric).label, words)


def _lacks(metric: str, words: Words) -> str:
    if metric == "selection_rate":
        return "no decisions"
    return f"nobody who {words.labelled(named=metric == 'tpr')}"


def _undefined(place: Measurement, metric: str, groups: list[str], lack: str, name: str, words: Words) -> Finding:
    names = words.groups(place.attribute, groups)
    message = (
        f"In {words.column(place.attribute)}, {names} {'has' if len(groups) == 1 else 'have'} {lack}, so the {name} "
        "is undefined and left out of the summary figures."
    )
    return place.at(metric=metric).finding("undefined_rate", UNDEFINED, message)


def selective_labels(place: Measurement, everyone: Tally, settings: Settings, words: Words) -> Iterator[Finding]:
    """Labels that depend on the decision, as repayment does on a loan."""
    named, other = everyone.rate("labelled_if_named"), everyone.rate("labelled_if_other")
    for rate, rest, decision in ((named, other, words.decided()), (other, named, words.decided(named=False))):
        if rate.people and rest.hits and not rate.hits:
            message = (
                f"Nobody who was {decision} has a label, so the rates that need their labels are undefined, and "
                "the figures on labels describe only the others."
            )
            yield place.finding("selective_labels", UNDEFINED, message, 1)
        elif (ratio(rate, rest, settings.confidence).high or 1) < SELECTIVE:
            message = (
                f"People who were {decision} have a label under half as often as the others, so the error rates and "
                "the figures on labels could be far from the truth."
            )
            yield place.finding("selective_labels", WARNING, message, 0.6)
