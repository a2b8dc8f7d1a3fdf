"""What became of every row."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ..result import MISSING, WARNING, Entry, Measurement
from ..text import counted, fold, listed, people
from .context import Context

NOTABLE = 0.05
"""The share of rows left out, or of people of unknown group, that earns a warning."""


def _look_alikes(groups: Iterable[str]) -> list[list[str]]:
    """Groups that differ only in accents, inner spaces or stray punctuation, and so may be typing slips."""
    found: dict[str, list[str]] = {}
    for group in groups:
        letters = unicodedata.normalize("NFKD", fold(group))
        found.setdefault(re.sub(r"(?<!\d)[\s.,_*]|[\u0300-\u036f]|-(?=[a-z])", "", letters), []).append(group)
    return [alike for alike in found.values() if len(alike) > 1]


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
        for alike in _look_alikes(attribute.groups):
            message = f"In {attribute.name}, {listed(map(repr, alike))} are counted apart. If they are one group, "
            yield here.at(group=alike[0]).finding("alike_groups", WARNING, f"{message}join them with --group.", 0.2)
        for group in grouping.doubtful:
            message = (
                f"In {attribute.name}, '{group}' is kept as a group. If it means 'not known', give --missing {group}."
            )
            yield here.at(group=group).finding("maybe_missing", "", message)
