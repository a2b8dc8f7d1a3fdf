"""What each possible cut of a score would decide, worked out once so that moving the cut costs nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..errors import InputError
from ..readers.table import SourceTable
from ..settings import Settings
from ..stats.confusion import NAMED, OTHER, Tally
from .counts import Counts, count
from .ranks import position
from .roles import unhonoured
from .rounding import impersonal
from .tally import AttributeTallies

STEPS = 100
"""Cuts at every hundredth of the people, or at every score where there are fewer."""


@dataclass(frozen=True)
class Cut:
    threshold: float
    attributes: tuple[AttributeTallies, ...]
    """Each single attribute's tallies, were this the `--threshold`."""

    @property
    def everyone(self) -> Tally:
        return Tally.total(self.attributes[0].groups.values())


def cuts(table: SourceTable, settings: Settings) -> list[Cut]:
    """From the lowest threshold to the highest, the settings' own among them."""
    if not settings.score:
        raise InputError("There is no score to cut.", remedy="Name its column with --score.")
    with table.workspace.lock:
        counts = count(table, settings)
        if design := counts.reading.design:
            raise InputError(
                f"Trying other thresholds cannot allow for {unhonoured(design)}.",
                remedy="Set a threshold and run the audit, which does.",
            )
        edges = _edges(counts, settings)
        singles = [
            list(_sweep(counts, at, edges, settings.lower_scores)) for at in range(len(counts.reading.groupings))
        ]
    steps = (Cut(edge, tuple(attributes)) for edge, *attributes in zip(edges, *singles, strict=True))
    return sorted(steps, key=lambda cut: cut.threshold)


def _edges(counts: Counts, settings: Settings) -> list[float]:
    """From the cut that selects everyone to the one that selects fewest."""
    cells = counts.reading.cells
    distinct = cells.table.workspace.rows(f"SELECT DISTINCT score FROM {counts.scored} LIMIT {STEPS + 1}")
    if len(distinct) > STEPS:
        distinct = [*cells.ranked(counts.reading.score, [step / STEPS for step in range(STEPS)])]
    edges = impersonal(cells, counts.reading.score, {row[-1] for row in distinct}, settings.lower_scores)
    own = settings.threshold.cut if settings.threshold else None
    return sorted(edges | (set() if own is None else {own}), reverse=settings.lower_scores)


def _sweep(counts: Counts, at: int, edges: list[float], lower: bool) -> Iterator[AttributeTallies]:
    """Everyone starts selected, and each cut passes over the people who reach no further."""
    grouping = counts.reading.groupings[at]
    reached = position("-score", [-edge for edge in edges]) if lower else position("score", edges)
    sql = f"SELECT g{at}, label, {reached}, sum(people) FROM {counts.scored} GROUP BY ALL"
    tallies = {group: Counter[tuple[int, int]]() for group in counts.attributes[at].groups}
    dropping = defaultdict(list)
    for code, label, step, people in counts.reading.cells.table.workspace.rows(sql):
        tally = tallies[grouping.groups[code]]
        tally[label, NAMED] += people
        dropping[step].append((tally, label, people))
    for step in range(len(edges)):
        for tally, label, people in dropping[step]:
            tally[label, NAMED] -= people
            tally[label, OTHER] += people
        yield replace(counts.attributes[at], groups={g: Tally.of(t) for g, t in tallies.items()}, strata={}, periods={})
