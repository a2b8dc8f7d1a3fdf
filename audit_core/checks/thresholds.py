"""What each possible cut of a score would decide, worked out once so that moving the cut costs nothing."""

from dataclasses import dataclass

from ..data.counts import count
from ..data.numbers import parse_number
from ..data.outcomes import beyond
from ..data.table import Table
from ..data.tally import Attribute, Tally, attribute_of
from ..errors import InputError
from ..settings import Settings

STEPS = 100
"""Cuts at every hundredth of the people, or at every score where there are fewer."""


@dataclass(frozen=True)
class Cut:
    threshold: float
    attributes: tuple[Attribute, ...]
    """Each single attribute's tallies, were this the `--threshold`."""

    @property
    def everyone(self) -> Tally:
        return Tally.total(self.attributes[0].groups.values())


def cuts(table: Table, settings: Settings) -> list[Cut]:
    """From the lowest threshold to the highest, the settings' own among them."""
    if not settings.score:
        raise InputError("There is no score to cut.", remedy="Name its column with --score.")
    with table.workspace.lock:
        counts = count(table, settings)
        reading, rows = counts.reading, table.workspace.rows
        edges = [score for (score,) in rows(f"SELECT DISTINCT score FROM {counts.scored} LIMIT {STEPS + 1}")]
        if len(edges) > STEPS:
            edges = [passed for _, passed in reading.cells.ranked(reading.score, [at / STEPS for at in range(STEPS)])]
        edges = sorted(
            {*edges, *filter(lambda own: own is not None, [parse_number(settings.threshold)])},
            reverse=settings.lower_scores,
        )
        if not edges:
            return []
        reached = " + ".join(f"{beyond('score', edge, settings.lower_scores, False)}::INT" for edge in edges)
        singles = []
        for position, grouping in enumerate(reading.groupings):
            found = rows(f"SELECT g{position}, label, {reached}, sum(people) FROM {counts.scored} GROUP BY ALL")
            singles.append(
                [
                    attribute_of(
                        [grouping.name],
                        [grouping.groups],
                        (
                            ((group,), "", "", 3 * label + (passed > step), people)
                            for group, label, passed, people in found
                        ),
                    )
                    for step in range(len(edges))
                ]
            )
    return sorted(
        (Cut(edge, tuple(at)) for edge, *at in zip(edges, *singles, strict=True)), key=lambda cut: cut.threshold
    )
