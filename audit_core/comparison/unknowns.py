"""A gap also narrows when the people who make it are no longer recorded as in their group."""

from itertools import product
from typing import NamedTuple

from ..counting.unknown import is_catch_all
from ..result import Audit, Measurement
from ..stats.rates import Rate, difference
from ..text import joined, people
from .recorded import Recorded

SLIGHT = 0.05
"""A loss is passed over if it moves a rate, or lacking rates a group's size, by less than this share."""
SURE = 0.95
"""The confidence at which a group has shrunk, or the unplaced have grown."""


class Loss(NamedTuple):
    reason: str
    rates: tuple[Rate, Rate] | None = None
    """The later two, with the lost people put back as unfavourably as can be. None if the gap is not one of rates."""
    hides_half: bool = True
    """Whether that would undo half or more of the narrowing."""


def unplaced(audit: Audit, attribute: str) -> set[str]:
    """The groups that people go to when their own is not recorded: those that are not known, and catch-alls."""
    groups = {each.name: each.groups for each in audit.attributes}
    names = [name for name, _ in audit.parts(attribute)]
    return {
        joined(parts)
        for parts in product(*(groups.get(name, ()) for name in names))
        if any(audit.unknown_parts(name, part) or is_catch_all(part) for name, part in zip(names, parts, strict=True))
    }


class _Census(NamedTuple):
    everyone: int
    own: float
    unplaced: float
    suspects: float
    """Those of the unplaced whose outcome would widen the gap."""

    @property
    def share(self) -> Rate:
        return Rate.counted(self.own, round(max(self.own, self.everyone - self.unplaced)))


def _census(audit: Recorded, side: Measurement, hits: bool | None) -> _Census | None:
    """`hits` says which side of the rate behind the figure would widen the gap, if there is such a rate."""
    count = Measurement("balance", attribute=side.attribute, group=side.group, metric="count")
    own, share = audit.find(count), audit.find(count.at(metric="share"))
    if not (own and own.value and share and share.n) or own.group in (groups := unplaced(audit.audit, own.attribute)):
        return None
    sizes = (each for each in audit.tables[audit.names.table(own)] if each.metric == "count" and not each.item)
    # By subtraction, since a report may withhold the unplaced.
    size = share.n - sum(each.value or 0 for each in sizes if each.group not in groups)
    rates = (audit.rates(side.at(attribute=own.attribute, group=group), side) for group in groups if hits is not None)
    harmless = sum((found[0].opposite if hits else found[0]).cases for found in rates if found)
    return _Census(share.n, own.value, size, max(0, size - harmless))


def _grown(then: Rate, now: Rate) -> tuple[float, ...]:
    """In people now, with its interval."""
    return tuple((end or 0) * now.people for end in difference(now, then, SURE))


def _lost(then: _Census, now: _Census, usual: Rate | None) -> float:
    """How many people the group may have lost. `usual` is how often its own have the suspects' outcome."""
    if then.share.value == 1:
        return 0
    lost, most, fewest = (-end / (1 - (then.share.value or 0)) for end in _grown(then.share, now.share))
    suspects, fewest_suspects, most_suspects = _grown(*(Rate.counted(c.suspects, c.everyone) for c in (then, now)))
    gained, _, most_gained = _grown(*(Rate.counted(c.unplaced, c.everyone) for c in (then, now)))
    # A rate may be of only some of the group, as in a stratum.
    covered = min(1, usual.people / now.own) if usual else 1
    if fewest > max(most_gained, most_suspects):
        lost, fewest = min(lost, suspects), 0  # The unplaced cannot have taken so many: fewer of the group came.
    if fewest_suspects > 0 and usual and usual.misses:
        # A few people of a rare outcome are lost in the noise of a group's size, but stand out among the unplaced.
        others = max(0, gained * covered - suspects)
        lost = max(lost, min(most, suspects - others * usual.hits / usual.misses))
    is_real = fewest > 0 or fewest_suspects > 0
    return max(0, min(lost, now.suspects, max(most_suspects, most_gained * covered))) * is_real


def _with(rate: Rate, more: float, hits: bool) -> Rate:
    size = rate.people + more
    effective = rate.effective * size / rate.people
    return Rate((rate.cases + more * hits) / size * effective, effective, round(size))


def _lead(rates: tuple[Rate, Rate]) -> float:
    """From -1 to 1, in the order of their ratio."""
    ours, theirs = (each.value or 0 for each in rates)
    return (ours - theirs) / (ours + theirs or 1)


def lost_people(earlier: Recorded, later: Recorded, place: Measurement) -> Loss | None:
    """Of the gap between a group and the one in `against`: whether either has lost people who could account for it."""
    sides = [place, place.at(group=place.against)] if place.against else [place]
    old, new = (each.rates(place, sides[-1]) if place.against else None for each in (earlier, later))
    if not (old and new and all(each.people for each in (*old, *new))):
        old = new = None
    restored, reasons = list(new or ()), []
    for at, side in enumerate(sides):
        hits = (_lead(old) > 0) == (at == 0) if old else None
        then, now = (_census(each, side, hits) for each in (earlier, later))
        usual = new and (new[at] if hits else new[at].opposite)
        if not (then and now and (lost := _lost(then, now, usual))):
            continue
        if new:
            restored[at] = _with(new[at], lost, bool(hits))
        moved = abs(_lead((restored[at], new[at]))) * 2 if new else lost / now.own
        if moved >= SLIGHT:
            words = later.audit.words
            reasons.append(
                f"{words.groups(side.attribute, [side.group])} may have lost about {people(round(lost))} to those "
                f"whose {words.column(side.attribute)} is not recorded, which can hide a gap"
            )
    if not reasons or not (old and new):
        return Loss(reasons[0]) if reasons else None
    back = restored[0], restored[1]
    # An estimate that overshoots parity has not narrowed the gap any further.
    was, is_now, would_be = (max(0, _lead(each) * _lead(old)) for each in (old, new, back))
    return Loss(reasons[0], back, 2 * would_be >= was + is_now)
