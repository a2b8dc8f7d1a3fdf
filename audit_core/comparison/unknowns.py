"""A gap also narrows when the people who make it no longer have their group, or their outcome, recorded."""

from collections.abc import Iterable
from itertools import chain, product
from typing import NamedTuple

from ..counting.unknown import is_catch_all, may_be_unknown
from ..metrics.regressions import PAY
from ..result import Audit, Measurement
from ..result.contrasts import kind_of
from ..result.formatting import show
from ..result.groups import Parts
from ..stats.changes import of_contrasts
from ..stats.rates import Rate, difference
from ..text import counted, fold, joined, people
from .recorded import Rates, Recorded, rates_then_and_now

SLIGHT = 0.05
"""A loss is passed over if it moves a rate, or lacking rates a group's size, by less than this share."""
SURE = 0.95
"""The confidence at which a group has shrunk, or the unplaced have grown."""


class Loss(NamedTuple):
    reason: str
    rates: Rates | None = None
    """The later two, with the lost people put back as unfavourably as can be. None if the gap is not one of rates."""
    hides_half: bool = True
    """Whether that would undo half or more of the narrowing."""


def unplaced(audit: Audit, other: Audit, attribute: str, sides: Iterable[Parts]) -> set[str]:
    """The groups that a gap's people may go to: the unknown, catch-alls, and those that the other audit lacks.

    `sides` are the folded parts of the gap's own groups, which are real even if one is named 'None'.
    """
    groups = {each.name: each.groups for each in audit.attributes}
    shared = {(fold(each.name), fold(group)) for each in other.attributes for group in each.groups}
    names, real = [name for name, _ in audit.parts(attribute)], set(chain(*sides))

    def is_vague(name: str, part: str) -> bool:
        is_doubtful = (key := (fold(name), fold(part))) not in real and (may_be_unknown(part) or key not in shared)
        return bool(audit.unknown_parts(name, part)) or is_catch_all(part) or is_doubtful

    every = product(*(groups.get(name, ()) for name in names))
    return {joined(parts) for parts in every if any(map(is_vague, names, parts))}


class _Census(NamedTuple):
    everyone: int
    own: float
    unplaced: float
    suspects: float
    """Those of the unplaced whose outcome would widen the gap."""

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
    if own.group in (groups := unplaced(audit.audit, other.audit, own.attribute, sides)):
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
    return (growth or 0) * now.people * ((least or 0) > 0), now.opposite.cases


def shrunk(earlier: Recorded, later: Recorded, place: Measurement) -> str:
    """A caution if a group's share has really fallen, as it would had some of its people been left out of the file."""
    share = Measurement("balance", attribute=place.attribute, group=place.group, metric="share")
    then, now = earlier.rate(share), later.rate(share)
    if not (then and now and then.value and now.value) or now.value > (1 - SLIGHT) * then.value:
        return ""
    told = f"The group's share fell from {show('share', then.value)} to {show('share', now.value)}"
    return f"{told}: check that nobody was left out." if _grown(then, now)[2] < 0 else ""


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


def lost_people(earlier: Recorded, later: Recorded, place: Measurement) -> Loss | None:
    """Of the gap between a group and the one in `against`: whether either has lost people who could account for it."""
    sides = [place, place.at(group=place.against, against=place.group)] if place.against else [place]
    old, new = rates_then_and_now(earlier, later, place) or (None, None)
    restored, reasons = list(new or ()), []
    for at, side in enumerate(sides):
        hits = (_lead(old) > 0) == (at == 0) if old else None
        then, now = _census(earlier, later, side, hits), _census(later, earlier, side, hits)
        usual = new and (new[at] if hits else new[at].opposite)
        lost = _lost(then, now, usual) if then and now else 0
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
