"""The rates of each group's decisions, and both papers' summaries of the gaps between them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...counting.tally import AttributeTallies, Tally
from ...result import UNDEFINED, Entry, Measurement
from ...stats.rates import wilson
from ...text import listed

CONFUSION = ("tp", "fp", "tn", "fn")
RATES = ("tpr", "fpr", "fnr", "tnr", "precision", "npv", "fdr", "for", "accuracy")
WITHOUT_LABELS = ("independence", "demographic_parity_difference")
_LACKING = {
    "selection_rate": "no decisions",
    "tpr": "nobody whose label is the named outcome",
    "fpr": "nobody whose label is the opposite outcome",
}


def bias_measure(parity: Any, odds: Any) -> Any:
    """Teixeira et al.'s measure as their results table has it, of numbers or of arrays."""
    return 0.32 * parity + 0.12 * odds


def summaries(tallies: Iterable[Tally]) -> dict[str, float | None]:
    """Groups whose rate is undefined are left out; a figure needs two that are not."""
    every = list(tallies)
    rates = {
        metric: sorted(value for tally in every if (value := tally.rate(metric).value) is not None)
        for metric in ("selection_rate", "tpr", "fpr", "fnr", "accuracy")
    }
    widest = {metric: values[-1] - values[0] if len(values) > 1 else None for metric, values in rates.items()}
    parity, accuracy = widest["selection_rate"], widest["accuracy"]
    odds = None if widest["tpr"] is None or widest["fpr"] is None else max(widest["tpr"], widest["fpr"])
    fnr, fpr = (rates[m][0] / rates[m][-1] if len(rates[m]) > 1 and rates[m][-1] else None for m in ("fnr", "fpr"))
    measure = None if parity is None or odds is None else bias_measure(parity, odds)
    five_term = None
    if measure is not None and accuracy is not None and fnr is not None and fpr is not None:
        five_term = measure + 0.32 * accuracy + 0.12 / (1 + math.exp(-fnr)) + 0.12 / (1 + math.exp(-fpr))
    return {
        "independence": _mean_gap(rates["selection_rate"]),
        "separation_tpr": _mean_gap(rates["tpr"]),
        "separation_fpr": _mean_gap(rates["fpr"]),
        "demographic_parity_difference": parity,
        "accuracy_difference": accuracy,
        "equalized_odds_difference": odds,
        "fnr_min_max": fnr,
        "fpr_min_max": fpr,
        "bias_measure": measure,
        "bias_measure_five_term": five_term,
    }


def _mean_gap(ordered: Sequence[float]) -> float | None:
    """The mean gap over all pairs: each step between neighbours counts once per pair that spans it."""
    size = len(ordered)
    steps = ((ordered[at] - ordered[at - 1]) * at * (size - at) for at in range(1, size))
    return math.fsum(steps) / math.comb(size, 2) if size > 1 else None


def rate_of(place: Measurement, metric: str, tally: Tally, confidence: float) -> Measurement:
    rate = tally.rate(metric)
    return place.of(metric, *wilson(rate, confidence), n=rate.total, verdict="" if rate.total else UNDEFINED)


def decision_figures(
    place: Measurement, attribute: AttributeTallies, labelled: bool, confidence: float
) -> Iterator[Entry]:
    groups = {group: tally for group, tally in attribute.groups.items() if tally.people or not attribute.is_pair}
    for group, tally in groups.items():
        here = place.at(group=group)
        yield here.of("selected", tally.selection_rate.hits, n=tally.selection_rate.total)
        yield rate_of(here, "selection_rate", tally, confidence)
        if labelled:
            yield from (here.of(cell, getattr(tally, cell), n=tally.accuracy.total) for cell in CONFUSION)
            yield from (rate_of(here, metric, tally, confidence) for metric in RATES)
    everyone = Tally.total(groups.values())
    for metric, value in summaries(groups.values()).items():
        if labelled or metric in WITHOUT_LABELS:
            size = everyone.selection_rate.total if metric in WITHOUT_LABELS else everyone.accuracy.total
            yield place.of(metric, value, n=size, verdict=UNDEFINED if value is None else "")
    for metric in _LACKING if labelled else ("selection_rate",):
        if lacking := [f"'{g}'" for g, tally in groups.items() if tally.people and not tally.rate(metric).total]:
            yield place.at(metric=metric).finding(
                "undefined_rate",
                UNDEFINED,
                f"In {attribute.name}, {listed(lacking)} {'has' if len(lacking) == 1 else 'have'} {_LACKING[metric]}, "
                f"so that {metric.replace('_', ' ') if '_' in metric else metric.upper()} is undefined and left out "
                "of the summary figures.",
            )
