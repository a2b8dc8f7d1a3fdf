"""What the labels themselves say about each group (Teixeira et al., defined as in AIF360)."""

from collections.abc import Iterator

from ...counting.tally import AttributeTallies
from ...result import UNDEFINED, Entry, Measurement
from ...stats.parity import smoothed_edf
from .decisions import rate_of


def label_figures(place: Measurement, attribute: AttributeTallies, confidence: float) -> Iterator[Entry]:
    for group, tally in attribute.groups.items():
        if tally.people or not attribute.is_pair:
            here, rate = place.at(group=group), tally.rate("base_rate")
            yield here.of("positives", rate.cases, n=rate.people)
            yield here.of("negatives", rate.opposite.cases, n=rate.people)
            yield rate_of(here, "base_rate", tally, confidence)
    rates = [tally.rate("base_rate") for tally in attribute.groups.values()]
    value = smoothed_edf(rates)
    yield place.of("smoothed_edf", value, n=sum(r.people for r in rates), verdict=UNDEFINED if value is None else "")
