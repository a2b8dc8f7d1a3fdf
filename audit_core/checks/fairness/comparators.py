"""The groups that others are tested against. Findings depend on these, and never on the reference."""

from collections.abc import Collection, Mapping, Sequence
from itertools import product

from ...counting.tally import AttributeTallies
from ...counting.unknown import is_catch_all
from ...metrics.counts import MIN_REFERENCE
from ...result import joined

FEW_ENOUGH = 8
"""Up to this many comparators, every pair is worked out."""


def catch_alls(attribute: AttributeTallies, attributes: Sequence[AttributeTallies] = ()) -> set[str]:
    """Groups such as 'Other', which are no one kind of people. A pair's parts are looked up in `attributes`."""
    named = {each.name: each for each in attributes}
    parts = [named[part] for part in attribute.parts] or [attribute]
    mixed = {group for part in parts for group in part.groups if is_catch_all(group)}
    combinations = product(*(part.groups for part in parts)) if mixed else ()
    return {joined(groups) for groups in combinations if not mixed.isdisjoint(groups)}


def comparators(sizes: Mapping[str, int], unknown: Collection[str], mixed: Collection[str]) -> list[str]:
    """The known groups that are large and no catch-all or, if that leaves fewer than two, all known groups."""
    known = [group for group, size in sizes.items() if size and group not in unknown]
    large = [group for group in known if sizes[group] >= MIN_REFERENCE and group not in mixed]
    return large if len(large) > 1 else known


def deciding(standing: Mapping[str, tuple[float, float]]) -> list[str]:
    """Given how well each comparator fares and its size, those that no other beats on both."""
    if len(standing) <= FEW_ENOUGH:
        return list(standing)
    found: list[str] = []
    for group in sorted(standing, key=standing.__getitem__, reverse=True):
        if not found or standing[group][1] > standing[found[-1]][1]:
            found.append(group)
    return found


def pairs_tried(groups: int, among_them_comparators: int) -> int:
    """Every pair with a comparator in it counts as a test, worked out or not."""
    others = groups - among_them_comparators
    return among_them_comparators * (among_them_comparators - 1) // 2 + among_them_comparators * others
