"""A gap can narrow while its group fares no better: the comparator comes down to it, or its people leave the file."""

from ..result import Measurement
from ..result.formatting import show
from ..stats.changes import of_contrasts
from ..stats.rates import difference, ratio
from .recorded import Rates, Recorded, low_is_bad, rates_then_and_now
from .unknowns import SLIGHT, SURE


def show_rates(rates: Rates) -> str:
    return " against ".join(show("share", rate.value) for rate in rates)


def diluted(earlier: Recorded, later: Recorded, place: Measurement) -> tuple[Rates, Rates] | None:
    """The rates behind a narrower ratio of harms, if the group's rose and the ratio of those spared is no better."""
    if low_is_bad(place.metric, later.audit.settings.helps) or not (found := rates_then_and_now(earlier, later, place)):
        return None
    (then, others_then), (now, others_now) = found
    if (now.value or 0) <= (then.value or 0) or (then.value or 0) <= (others_then.value or 0):
        return None
    spared = of_contrasts(ratio, (then.opposite, others_then.opposite), (now.opposite, others_now.opposite))
    return None if (spared.at(SURE).low or 0) > 0 else found


def cautions(earlier: Recorded, later: Recorded, place: Measurement) -> str:
    """What whoever reads that a gap is better or fixed should know too, in words that a board can read."""
    return " ".join(filter(None, (_levelled_down(earlier, later, place), _shrunk(earlier, later, place))))


def _levelled_down(earlier: Recorded, later: Recorded, place: Measurement) -> str:
    if not (found := rates_then_and_now(earlier, later, place)):
        return ""
    is_good = low_is_bad(place.metric, later.audit.settings.helps)
    (then, others_then), (now, others_now) = ([rate.side(is_good) for rate in each] for each in found)
    own, theirs = difference(now, then, SURE), difference(others_now, others_then, SURE)
    if (own.low or 0) > 0 or (theirs.high or 0) >= 0 or (own.value or 0) > -(theirs.value or 0):
        return ""
    old, new = map(show_rates, found)
    return f"The group is not shown to fare better; its comparator fares worse ({old} then, {new} now)."


def _shrunk(earlier: Recorded, later: Recorded, place: Measurement) -> str:
    share = Measurement("balance", attribute=place.attribute, group=place.group, metric="share")
    then, now = earlier.rate(share), later.rate(share)
    if not (then and now and then.value and now.value) or now.value > (1 - SLIGHT) * then.value:
        return ""
    told = f"The group's share fell from {show('share', then.value)} to {show('share', now.value)}"
    return f"{told}: check that nobody was left out." if (difference(now, then, SURE).high or 0) < 0 else ""
