"""Each later decision against the first, person by person, as for a champion and its challengers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..result import WARNING, Entry, Finding, Measurement
from ..stats.confusion import Tally
from ..stats.paired import PairedChange
from ..stats.significance import holm_level, two_sided
from ..text import capitalised, people
from .context import Context

NOTABLE = 0.01
"""A loss in the favourable rate that is worth a warning."""


class _Tested(NamedTuple):
    figure: Measurement
    own: PairedChange
    others: PairedChange

    @property
    def p_value(self) -> float:
        """That the group loses, and that it loses more than the others do: the weaker of the two tests."""
        apart = self.own.value - self.others.value
        if self.own.value >= 0 or apart >= 0 or not self.others.people:
            return 1.0
        return max(self.own.p_value, two_sided(apart / math.hypot(self.own.error, self.others.error)))


def check(context: Context) -> Iterator[Entry]:
    settings, counts = context.settings, context.counts
    first, *later = counts.by_decision
    tested: list[_Tested] = []
    for name in later:
        for attribute in (each for each in counts.paired(first, name) if not each.is_pair):
            for group, tally in attribute.groups.items():
                change = PairedChange.of(tally, settings.helps)
                if not change.people:
                    continue
                place = Measurement("fairness", name, attribute=attribute.name, group=group)
                yield place.of("gained", change.gained, n=change.people)
                yield place.of("lost", change.lost, n=change.people)
                yield place.at(item="paired_change").of("p_value", change.p_value, n=change.people)
                others = Tally.total(each for other, each in attribute.groups.items() if other != group)
                figure = place.of("paired_change", *change.estimate(settings.confidence), n=change.people)
                tested.append(_Tested(figure, change, PairedChange.of(others, settings.helps)))
    level = holm_level([each.p_value for each in tested], len(tested), 1 - settings.confidence)
    for each in tested:
        loses = each.p_value <= level and each.own.value <= 1e-12 - NOTABLE
        yield each.figure.at(verdict=WARNING if loses else "")
        if loses:
            yield _loss(each, first, context)


def _loss(tested: _Tested, first: str, context: Context) -> Finding:
    figure, own = tested.figure, tested.own
    words = context.words
    message = (
        f"{capitalised(words.people(figure.attribute, figure.group))}: with '{words.column(figure.model)}' in place "
        f"of '{words.column(first)}', {people(own.lost)} would no longer be {words.decided(context.settings.helps)}, "
        f"and {own.gained:,.0f} newly would. That is {own.value * 100:+.1f} points, "
        f"against {tested.others.value * 100:+.1f} for everyone else."
    )
    return figure.finding("paired_loss", WARNING, message, 1 - own.value)
