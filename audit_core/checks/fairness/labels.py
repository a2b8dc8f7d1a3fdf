"""What the labels themselves say about each group (Teixeira et al., defined as in AIF360)."""

import math
from collections.abc import Iterable, Iterator

from ...counting.tally import AttributeTallies
from ...result import UNDEFINED, Entry, Measurement
from ...stats.rates import Rate
from .decisions import rate_of


def smoothed_edf(rates: Iterable[Rate]) -> float | None:
    """The largest log-ratio between two groups' smoothed chances of either outcome."""
    chances = [(rate.hits + 0.5) / (rate.total + 1) for rate in rates if rate.total]
    if len(chances) < 2:
        return None
    low, high = min(chances), max(chances)
    return max(math.log(high / low), math.log((1 - low) / (1 - high)))


def label_figures(place: Measurement, attribute: AttributeTallies, confidence: float) -> Iterator[Entry]:
    for group, tally in attribute.groups.items():
        if tally.people or not attribute.is_pair:
            here, rate = place.at(group=group), tally.base_rate
            yield here.of("positives", rate.hits, n=rate.total)
            yield here.of("negatives", rate.total - rate.hits, n=rate.total)
            yield rate_of(here, "base_rate", tally, confidence)
    rates = [tally.base_rate for tally in attribute.groups.values()]
    value = smoothed_edf(rates)
    yield place.of("smoothed_edf", value, n=sum(r.total for r in rates), verdict=UNDEFINED if value is None else "")
