"""A gap also narrows when the people who make it no longer have their group, or their outcome, recorded."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from ..counting.unknown import is_catch_all, may_be_unknown
from ..metrics.regressions import PAY
from ..result import Audit, Measurement
from ..result.contrasts import kind_of
from ..result.groups import Parts
from ..stats.changes import of_contrasts
from ..stats.rates import Rate, difference
from ..text import counted, fold, joined, people
from .recorded import Rates, Recorded, rates_then_and_now

SLIGHT = 0.05
"""A loss is passed over if it moves a rate, or lacking rates a group's size, by less than this share."""
DRIFT = 0.2
"""By how much a group may grow between two audits for ordinary reasons, and so mask a loss."""
SURE = 0.95
"""The confidence at which a group has shrunk, or the unplaced have grown."""


class Loss(NamedTuple):
    reason: str
    rates: Rates | None = None
    """The later two, with the lost people put back as unfavourably as can be. None if the gap is not one of rates."""
    hides_half: bool = True
    """Whether that would undo half or more of the narrowing."""


class Unplaced:
    """The groups that a gap's people may go to: the unknown, catch-alls, and those that the other audit lacks."""

    def __init__(self, audit: Audit, other: Audit, attribute: str) -> None:
        groups = {each.name: each.groups for each in audit.attributes}
        shared = {(fold(each.name), fold(group)) for each in other.attributes for group in each.groups}
        names = [name for name, _ in audit.parts(attribute)]
        self._sure: set[str] = set()
        self._doubtful: dict[str, set[tuple[str, str]]] = {}
        for parts in product(*(groups.get(name, ()) for name in names)):
            named = list(zip(names, parts, strict=True))
            keys = {(fold(name), fold(part)): part for name, part in named}
            if any(audit.unknown_parts(name, part) or is_catch_all(part) for name, part in named):
                self._sure.add(joined(parts))
            elif doubts := {key for key, part in keys.items() if may_be_unknown(part) or key not in shared}:
                self._doubtful[joined(parts)] = doubts

    def beside(self, sides: Iterable[Parts]) -> set[str]:
        """`sides` are the folded parts of the gap's own groups, which are real even if one is named 'None'."""
        real = set(chain(*sides))
        return self._sure | {group for group, doubts in self._doubtful.items() if doubts - real}


@lru_cache(maxsize=4)
def _unplaced(audit: Recorded, other: Recorded, attribute: str) -> Unplaced:
    """An attribute's gaps are judged one after another, in both audits."""
    return Unplaced(audit.audit, other.audit, attribute)


class _Census(NamedTuple):
    everyone: int
    own: float
    unplaced: float
    unseen: float
    """Those of the unplaced whose outcomes are withheld, or are missing more often than the group's own."""
    suspects: Rate
    """Of the other unplaced, how many have the outcome that would widen the gap."""

    @property
    def share(self) -> Rate:
        return Rate.counted(self.own, round(max(self.own, self.everyone - self.unplaced)))


def _census(audit: Recorded, other: Recorded, side: Measurement, hits: bool | None) -> _Census | None:
    """`hits` says which side of the rate behind the figure would widen the gap, if there is such a rate."""
    count = Measurement("balance", attribute=side.attribute, group=side.group, metric="count")
    own, share = audit.find(count), audit.find(count.at(metric="share"))
    if not (own and own.value and share and share.n):
        return None
    sides = map(audit.names.group, (side, side.at(group=side.against)))
    if own.group in (groups := _unplaced(audit, other, own.attribute).beside(sides)):
        return None
    table = audit.tables[audit.names.table(own)]
    sizes = {each.group: each.value or 0 for each in table if each.metric == "count" and not each.item}
    # By subtraction, since a report may withhold the unplaced.
    size = share.n - sum(people for group, people in sizes.items() if group not in groups)
    seen, suspects, usual = 0.0, [], _undecided(audit, side)
    for group in sorted(groups & sizes.keys()) if hits is not None else ():
        vague = side.at(attribute=own.attribute, group=group)
        if (found := audit.rates(vague, side)) and found[0].people:
            lacking = _undecided(audit, vague)
            more = difference(lacking, usual, SURE).low if lacking and usual else 0
            seen += sizes[group] * (1 - max(0, more or 0))
            suspects.append(Rate.counted(found[0].side(bool(hits)).cases, found[0].people))
    return _Census(share.n, own.value, size, max(0, size - seen), Rate.pooled(suspects))


def _grown(then: Rate, now: Rate) -> tuple[float, ...]:
    """In people now, with its interval."""
    return tuple((end or 0) * now.people for end in difference(now, then, SURE))


def _surplus(then: Rate, now: Rate, others: Rates | None) -> tuple[float, ...]:
    """With its interval: how many more suspects the unplaced have than if they had moved as the `others` did."""
    if not (others and now.people):
        return 0, 0, 0
    growth = difference(now, others[1], SURE)
    if then.people:
        growth = of_contrasts(difference, (then, others[0]), (now, others[1])).at(SURE)
    # Each of them is one more of the unplaced too.
    gains = (max(0, end or 0) for end in growth)
    return tuple(gain and min(now.cases, now.people * gain / (1 - (now.value or 0) + gain)) for gain in gains)


def _lost(then: _Census, now: _Census, others: Rates | None) -> float:
    """How many people the group may have lost. `others` is the suspects' outcome on the gap's other side, by audit."""
    if then.share.value == 1:
        return 0
    lost, most, fewest = (-end / (1 - (then.share.value or 0)) for end in _grown(then.share, now.share))
    *_, most_gained = _grown(*(Rate.counted(c.unplaced, c.everyone) for c in (then, now)))
    unseen, fewest_unseen, most_unseen = _grown(*(Rate.counted(c.unseen, c.everyone) for c in (then, now)))
    surplus, least_surplus, most_surplus = _surplus(then.suspects, now.suspects, others)
    if fewest > max(most_gained, most_surplus):
        lost, fewest = min(lost, unseen), 0  # The unplaced cannot have taken so many: fewer of the group came.
    room = most_surplus + max(0, min(now.unseen, most_unseen))
    by_size = min(lost, room) if fewest > 0 or fewest_unseen > 0 else 0
    # People of a rare outcome are lost in the drift of a group's size, but stand out among the unplaced.
    may_be_masked = least_surplus <= min(most_gained, most + DRIFT * now.own)
    return max(0, by_size, (surplus if may_be_masked else min(surplus, most)) * (least_surplus > 0))


def _undecided(audit: Recorded, side: Measurement) -> Rate | None:
    """Of those in a group who were due an outcome, how many have none. A model of the user's decides on everyone."""
    settings, kind = audit.audit.settings, kind_of(side)
    step = side.variant * (side.variant in settings.steps)
    if side.model not in ("", *audit.audit.decisions) or side.dimension == PAY or (settings.stage and not step):
        return None
    rate = Measurement(kind.dimension, side.model, step, side.attribute, side.group, metric=kind.rate)
    size = audit.find(Measurement("balance", attribute=side.attribute, group=side.group, metric="count"))
    due = size and size.value
    if settings.stage and (at := settings.steps.index(step)):
        before = audit.find(rate.at(variant=settings.steps[at - 1], metric="selected"))
        due = before and (before.value if settings.helps else (before.n or 0) - (before.value or 0))
    decided = audit.rate(rate)
    return Rate.counted(max(0, due - decided.people), round(due)) if due and decided and decided.people else None


def _without_outcome(earlier: Recorded, later: Recorded, side: Measurement) -> tuple[float, float]:
    """The people who lack an outcome beyond what the other side's growth in them explains, and those who have one."""
    sides = (side, side.at(group=side.against)) if side.against else ()
    found = [rate for each in sides for audit in (earlier, later) if (rate := _undecided(audit, each))]
    if len(found) < 4:
        return 0, 1
    then, now, others_then, others_now = found
    growth, least, _ = of_contrasts(difference, (then, others_then), (now, others_now)).at(SURE)
    # It is no growth that the other side has caught up with its backlog.
    beyond = max(0, (now.value or 0) - (others_now.value or 0))
    return min(growth or 0, beyond) * now.people * ((least or 0) > 0), now.opposite.cases


def _with(rate: Rate, more: float, hits: bool) -> Rate:
    size = rate.people + more
    effective = rate.effective * size / rate.people
    return Rate((rate.cases + more * hits) / size * effective, effective, round(size))


def _lead(rates: Rates) -> float:
    """From -1 to 1, in the order of their ratio."""
    ours, theirs = (each.value or 0 for each in rates)
    return (ours - theirs) / (ours + theirs or 1)


def _reason(audit: Audit, side: Measurement, lost: float, undecided: float) -> str:
    group, column = audit.words.groups(side.attribute, [side.group]), audit.words.column(side.attribute)
    if undecided > lost:
        more = counted(round(undecided), "more person", "more people")
        return f"{group} has about {more} with no {kind_of(side).noun}, which can hide a gap"
    return (
        f"{group} may have lost about {people(round(lost))} to those whose {column} is not recorded or has a new "
        "name, which can hide a gap"
    )


def largest_other(audit: Recorded, place: Measurement) -> str:
    """The largest known group of the attribute, apart from the place's own."""
    table = audit.tables.get(audit.names.table(Measurement("balance", attribute=place.attribute)), ())
    sizes = sorted((each for each in table if each.metric == "count" and not each.item), key=lambda f: -(f.value or 0))
    others = (each for each in sizes if audit.names.group(each) != audit.names.group(place))
    return next((each.group for each in others if not audit.audit.unknown_parts(each.attribute, each.group)), "")


def lost_people(earlier: Recorded, later: Recorded, place: Measurement) -> Loss | None:
    """Of the gap between a group and the one in `against`: whether either has lost people who could account for it."""
    # A small comparator's rate can fall by chance, so the loss is also judged on a like gap to the largest group.
    wider = place.at(against=largest_other(earlier, place))
    if wider.against != place.against:
        own, other = (rates_then_and_now(earlier, later, each) for each in (place, wider))
        is_alike = own and other and 2 * _lead(other[0]) * _lead(own[0]) > _lead(own[0]) ** 2
        if is_alike and (loss := _loss(earlier, later, wider)) and loss.hides_half:
            return Loss(loss.reason)
    return _loss(earlier, later, place)


def _loss(earlier: Recorded, later: Recorded, place: Measurement) -> Loss | None:
    sides = [place, place.at(group=place.against, against=place.group)] if place.against else [place]
    old, new = rates_then_and_now(earlier, later, place) or (None, None)
    restored, reasons = list(new or ()), []
    for at, side in enumerate(sides):
        hits = (_lead(old) > 0) == (at == 0) if old else None
        then, now = _census(earlier, later, side, hits), _census(later, earlier, side, hits)
        others = (old[1 - at].side(bool(hits)), new[1 - at].side(bool(hits))) if old and new else None
        lost = _lost(then, now, others) if then and now else 0
        undecided, decided = _without_outcome(earlier, later, side)
        if not (lost or undecided):
            continue
        if new:
            restored[at] = _with(new[at], lost + undecided * min(1, new[at].people / decided), bool(hits))
        moved = abs(_lead((restored[at], new[at]))) * 2 if new else (lost / now.own if now else 0) + undecided / decided
        if moved >= SLIGHT:
            reasons.append(_reason(later.audit, side, lost, undecided))
    if not reasons or not (old and new):
        return Loss(reasons[0]) if reasons else None
    back = restored[0], restored[1]
    # An estimate that overshoots parity has not narrowed the gap any further.
    was, is_now, would_be = (max(0, _lead(each) * _lead(old)) for each in (old, new, back))
    return Loss(reasons[0], back, 2 * would_be >= was + is_now)
