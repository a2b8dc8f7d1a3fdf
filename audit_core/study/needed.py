"""How many more people of each group would clear the warning levels of the balance indexes."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

from ..result import MISSING, Entry, Finding, Measurement
from ..result.words import Words
from ..stats.balance import LEVELS, indexes


def people_needed(counts: Mapping[str, int]) -> dict[str, int]:
    """Every index gains most from one more in the smallest group, so the fewest people raise a common floor."""

    def clears(floor: int) -> bool:
        found = indexes([max(count, floor) for count in counts.values()])
        return all((found[index] or 0) >= level for index, level in LEVELS.items())

    floor = bisect_left(range(max(counts.values()) + 1), True, key=clears)
    return {group: max(0, floor - count) for group, count in counts.items()}


def needed(attribute: str, counts: Mapping[str, int], words: Words) -> Iterator[Entry]:
    # Nobody can set out to collect more people whose group is not known.
    known = {group: count for group, count in counts.items() if group != MISSING}
    if len(known) < 2:
        return
    more = people_needed(known)
    for group, people in more.items():
        yield Measurement(
            "study", attribute=attribute, group=group, metric="people_needed", value=people, n=known[group]
        )
    among = f"{words.column(attribute)}{' (where known)' if MISSING in counts else ''}"
    # The sentence gives the floor, from which a report's reader cannot work out a withheld group's size.
    floor = min(known[group] + people for group, people in more.items())
    short = words.groups(attribute, (group for group, people in more.items() if people))
    yield Finding(
        "people_needed",
        "",
        f"To clear the balance warning levels, {among} would need more of {short}: {floor:,} each."
        if short
        else f"{among} already clears the balance warning levels, which says nothing of how groups are treated.",
        "study",
        attribute=attribute,
        metric="people_needed",
    )
