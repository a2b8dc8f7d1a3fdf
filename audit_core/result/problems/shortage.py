"""In words: a group that has less than its share of a population."""

from collections.abc import Iterator, Sequence

from ...metrics.counts import MIN_REFERENCE
from ...metrics.population import COMPARED_SHARE, POPULATION_SHARE
from ...text import counted, people
from ..formatting import show, show_interval
from ..measurement import Finding
from ..results import Results


def of_shortage(results: Results, findings: Sequence[Finding]) -> Iterator[str]:
    """The headline and its sentences, if that is what the first finding is about."""
    lead = findings[0]
    ratio, share, due = (results.find(lead.place.at(metric=m)) for m in (lead.metric, COMPARED_SHARE, POPULATION_SHARE))
    if lead.code != "under_represented" or not (ratio and share and due):
        return
    who, short = results.words.people(lead.attribute, lead.group), ((due.value or 0) - (share.value or 0))
    yield f"{who}: {'fewer than in the population' if ratio.value else 'in the population, but absent from the data'}"
    yield (
        f"{show('share', share.value)} of the people against {show('share', due.value)} of the population, "
        f"{people(short * (share.n or 0))} short."
    )
    yield f"Representation ratio {show(ratio.metric, ratio.value)}, interval {show_interval(ratio)}."
    size = results.find(lead.place.at(metric="count"))
    if size and size.value and size.value < MIN_REFERENCE:
        yield f"With {people(size.value)}, the group is also too few to audit."
    if subgroups := sum(results.is_pair(each.attribute) for each in findings[1:]):
        yield f"Also in {counted(subgroups, 'subgroup')}."
