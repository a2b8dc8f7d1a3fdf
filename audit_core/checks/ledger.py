"""What became of every row."""

from collections.abc import Iterator

from ..context import Context
from ..result import MISSING, WARNING, Entry, Measurement
from ..text import counted, listed, people

NOTABLE = 0.05
"""The share of rows left out, or of people of unknown group, that earns a warning."""


def check(context: Context) -> Iterator[Entry]:
    counts, place = context.counts, Measurement("data")
    excluded = sum(counts.excluded.values())
    yield place.of("rows_read", counts.rows)
    yield place.of("rows_used", counts.rows - excluded)
    yield place.of("rows_excluded", excluded)
    yield from (place.at(item=reason).of("rows_excluded", rows) for reason, rows in counts.excluded.items())
    everyone = counts.everyone.people
    yield place.of("people", everyone)
    if excluded:
        reasons = listed(f"{rows:,} with {reason}" for reason, rows in counts.excluded.items())
        message = f"{excluded:,} of {counted(counts.rows, 'row')} left out of some figures: {reasons}."
        yield place.finding("rows_excluded", WARNING if excluded > NOTABLE * counts.rows else "", message, 0.1)
    for grouping, attribute in zip(counts.reading.groupings, counts.attributes, strict=False):
        here = place.at(attribute=attribute.name)
        if unknown := attribute.groups.get(MISSING):
            message = f"{attribute.name} is not known for {people(unknown.people)}, who form the group {MISSING}."
            yield here.finding("missing_group", WARNING if unknown.people > NOTABLE * everyone else "", message, 0.05)
        for group in grouping.doubtful:
            message = (
                f"In {attribute.name}, '{group}' is kept as a group. If it means 'not known', give --missing {group}."
            )
            yield here.at(group=group).finding("maybe_missing", "", message)
