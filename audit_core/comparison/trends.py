"""The main figures of an audit, followed back through the earlier ones."""

from collections.abc import Iterable
from typing import NamedTuple

from ..progress import checkpoint
from ..result import Audit, Measurement
from ..result.widest import is_reference
from .changes import Change, compare, is_headline
from .matching import Matching
from .recorded import Names, Recorded


class Trend(NamedTuple):
    figure: Measurement
    """As in the last audit."""
    values: tuple[float | None, ...]
    """In each audit, against the last one's reference groups; None where it is not comparable."""
    change: Change
    """From the first audit that has a value to the last."""


def trends(audits: Iterable[Audit]) -> list[Trend]:
    """Each main figure of the last audit that an earlier one can be compared with. The audits come oldest first."""
    every = list(audits)
    if len(every) < 2:
        return []
    names = Names(every)
    last = Recorded(every[-1], names)
    values: dict[Measurement, list[float | None]] = {
        figure: []
        for figure in last.audit.measurements
        if is_headline(figure, last.audit.is_pair(figure.attribute))
        and figure.value is not None
        and not is_reference(figure)
    }
    for done, audit in enumerate(every):
        checkpoint(done / len(every))
        matching = Matching(Recorded(audit, names), last)
        for figure, series in values.items():
            previous, obstacle = matching.match(figure)
            series.append(previous.value if previous and not obstacle else None)
    known = {figure: [at for at, value in enumerate(series) if value is not None] for figure, series in values.items()}
    starts = {figure: places[0] for figure, places in known.items() if len(places) > 1}
    since = {at: {each.figure: each for each in compare(every[at], last.audit).changes} for at in set(starts.values())}
    return [Trend(figure, tuple(values[figure]), since[at][figure]) for figure, at in starts.items()]
