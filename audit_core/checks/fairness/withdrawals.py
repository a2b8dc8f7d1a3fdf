"""Who left a process of their own accord, and the groups that do so far more often than others."""

from collections.abc import Iterator, Sequence

from ...result import WARNING, Entry, Finding
from ...stats.confusion import Tally
from ...stats.rates import limits, ratio
from ...stats.significance import gap
from .references import Breakdown
from .sentences import percent, who, whom

METRIC = "withdrawal_rate"
SHARE_OF_FALSE_ALARMS = 0.1


def withdrawals(stages: Sequence[Breakdown]) -> Iterator[Entry]:
    """`stages` has each attribute at each stage. Their tallies have withdrawals in the place of labels."""
    if not (stages and stages[0].settings.withdrew):
        return
    confidence = stages[0].settings.confidence
    tests = sum(len(each.groups) * len(each.comparators) for each in stages)
    for each in stages:
        tallies = {each.place.at(group=group): tally for group, tally in each.groups.items() if tally.people}
        if each.place.attribute == stages[0].place.attribute:
            tallies[each.place.at(attribute="")] = Tally.total(each.groups.values())
        yield from (place.of_rate(METRIC, tally.rate("base_rate"), confidence) for place, tally in tallies.items())
        yield from _uneven(each, SHARE_OF_FALSE_ALARMS * (1 - confidence) / max(1, tests))


def _uneven(each: Breakdown, level: float) -> Iterator[Finding]:
    """Against the comparator that surely withdraws least, where the whole interval is beyond the band."""
    settings = each.settings
    rates = {group: tally.rate("base_rate") for group, tally in each.groups.items() if tally.people}
    other = min(each.comparators, key=lambda group: limits(rates[group], settings.confidence)[2], default="")
    for group, rate in rates.items() if other else ():
        high = ratio(rates[other], rate, settings.confidence).high
        if high is not None and high < settings.impact_band and gap(rate, rates[other]).p_value <= level:
            message = (
                f"{who(each, group)}: {percent(rate)} withdrew, against {percent(rates[other])} for "
                f"{whom(each, other)}. The stage's rate covers only those who stayed."
            )
            place = each.place.at(group=group, metric=METRIC, against=other)
            yield place.finding("uneven_withdrawal", WARNING, message, 0.5)
