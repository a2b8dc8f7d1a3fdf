"""A gap also narrows when the people who fare worst are no longer recorded as in their group."""

from collections.abc import Iterator

from ..result import MISSING, Audit, Measurement
from ..result.formatting import show
from ..stats.rates import Rate
from ..stats.significance import gap
from .recorded import Recorded

SHRUNK = 0.95
"""A group has lost people if its share of those who are known is under this much of what it was."""


def _unknown(audit: Audit, attribute: str) -> list[str]:
    return [MISSING, *(group for each in audit.attributes if each.name == attribute for group in each.unknown)]


def _sides(audit: Audit, place: Measurement) -> dict[tuple[str, str], None]:
    """The single groups that a gap is between."""
    both = (group for group in (place.group, place.against) if group)
    return dict.fromkeys(part for group in both for part in audit.parts(place.attribute, group))


def groups_needed(audit: Audit, place: Measurement) -> Iterator[tuple[str, str]]:
    """Those whose sizes `lost_to_unknown` reads."""
    for attribute, group in _sides(audit, place):
        yield from ((attribute, each) for each in (group, *_unknown(audit, attribute)))


def _shares(audit: Recorded, attribute: str, group: str, unknown: set[str]) -> tuple[Rate, Rate] | None:
    """Of the unknown among everyone, and of the group among the rest."""
    place = Measurement("balance", attribute=attribute, metric="count")
    own, share = audit.find(place.at(group=group)), audit.find(place.at(group=group, metric="share"))
    found = {each for name in unknown if (each := audit.find(place.at(group=name)))}
    if not (own and own.value and share and share.n) or own in found:
        return None
    size, lacking = round(own.value), round(sum(each.value or 0 for each in found))
    return Rate.counted(lacking, share.n), Rate.counted(size, max(size, share.n - lacking))


def lost_to_unknown(earlier: Recorded, later: Recorded, place: Measurement, risk: float) -> str:
    """Says so if more people's group is not known now, and one of the gap's two groups has shrunk."""

    def exceeds(one: Rate, other: Rate, factor: float = 1) -> bool:
        return factor * (one.value or 0) > (other.value or 0) and gap(one, other).p_value <= risk

    for attribute, group in _sides(later.audit, place):
        unknown = {name for each in (earlier, later) for name in _unknown(each.audit, attribute)}
        then, now = (_shares(each, attribute, group, unknown) for each in (earlier, later))
        if then and now and exceeds(now[0], then[0]) and exceeds(then[1], now[1], SHRUNK):
            words, (before, after) = later.audit.words, (show("share", each[0].value) for each in (then, now))
            return (
                f"{words.column(attribute)} is now not known for {after} of people, against {before}, and the group "
                f"{words.groups(attribute, [group])} has shrunk, which can hide a gap"
            )
    return ""
