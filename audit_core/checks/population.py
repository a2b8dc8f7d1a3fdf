"""Whether each group has the share of the people that it has of a population."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..metrics.counts import MIN_REFERENCE
from ..metrics.population import COMPARED_SHARE, POPULATION_SHARE, REPRESENTATION
from ..population.yardsticks import Fitted, Yardstick
from ..result import CLEAR, FLAGGED, INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Entry, Finding, Measurement
from ..result.formatting import show, show_interval
from ..result.words import Words
from ..settings import Settings
from ..stats.confusion import Tally
from ..stats.rates import Rate
from ..stats.representation import chance_of_so_few, representation
from ..stats.significance import holm_level
from ..text import capitalised, listed, people
from .ledger import NOTABLE

_LIMIT, _FIRST_LIMIT = 1.0, 3.0
"""The weights at which the overview shows what is not settled, and shows it before any unsettled gap."""


class _Share(NamedTuple):
    place: Measurement
    rate: Rate
    due: float
    size: int
    p_value: float

    def ratio(self, settings: Settings, level: float) -> Measurement:
        if not self.rate.effective:
            return self.place.of(REPRESENTATION, n=0, verdict=UNDEFINED)
        estimate = representation(self.rate, self.due, settings.confidence)
        if (estimate.low or 0) >= settings.impact_band:
            verdict = CLEAR
        elif self.p_value > level:
            verdict = INCONCLUSIVE
        else:
            verdict = FLAGGED if _is_under(estimate.value, settings) else WARNING
        return self.place.of(REPRESENTATION, *estimate, self.rate.people, verdict)


def _is_under(ratio: float | None, settings: Settings) -> bool:
    return (ratio or 0) < settings.impact_band - 1e-12


def against_population(fitted: Fitted, settings: Settings, words: Words) -> Iterator[Entry]:
    """All groups of all attributes share one allowance of false alarms."""
    tables = [list(_shares(each, bool(settings.weight))) for each in fitted.yardsticks]
    p_values = [share.p_value for shares in tables for share in shares]
    level = holm_level(p_values, len(p_values), 1 - settings.confidence)
    for yardstick, shares in zip(fitted.yardsticks, tables, strict=True):
        is_pair, small = yardstick.attribute.is_pair, []
        for share in shares:
            ratio = share.ratio(settings, level)
            yield share.place.of_rate(COMPARED_SHARE, share.rate, settings.confidence)
            yield share.place.of(POPULATION_SHARE, share.due)
            yield ratio
            if ratio.verdict in SERIOUS:
                weight = (1 - (ratio.value or 0)) / (2 if is_pair else 1)
                yield ratio.finding("under_represented", ratio.verdict, _said(share, ratio, words), weight)
            elif share.size < MIN_REFERENCE:
                small.append(share.place.group)
            elif not is_pair and _is_under(ratio.value, settings):
                message = f"{_said(share, ratio, words)} Chance could explain that."
                yield ratio.finding("maybe_under_represented", INCONCLUSIVE, message, _LIMIT)
        yield from _lacking(yardstick, words)
        if not is_pair:
            yield from _too_few(yardstick, small, words)
        if yardstick.unused:
            name = yardstick.attribute.name
            rows = listed(f"'{row}'" if row else "a blank" for row in dict.fromkeys(yardstick.unused))
            message = f"Left out of the population of {words.column(name)}, as a total or as not known: {rows}."
            yield Measurement("balance", attribute=name).finding("population_rows_unused", "", message)
    if fitted.unaudited:
        message = f"The population's rows on {listed(map(repr, fitted.unaudited))} are not used: that is not audited."
        yield Measurement("balance").finding("population_unused", "", message)


def _shares(yardstick: Yardstick, weighted: bool) -> Iterator[_Share]:
    attribute = yardstick.attribute
    tallies = [attribute.groups.get(group, Tally()) for group in yardstick.shares]
    *rates, empty = Tally.shares([*tallies, Tally()], weighted)
    # How many times the average weight each group's people have.
    heaviness = [
        rate.cases / tally.people if weighted and tally.people else 0
        for tally, rate in zip(tallies, rates, strict=True)
    ]
    for (group, due), tally, rate, heavy in zip(yardstick.shares.items(), tallies, rates, heaviness, strict=True):
        # A group that happens to miss its few heavy weights looks both short and precise. So it is tested at no more
        # than Kish's size of everyone, which is that of an empty group's share, and at less if its own weights are
        # heavier. Those of an absent group are not known, and are taken for the heaviest group's.
        most = empty.effective / max(1, heavy or max(heaviness))
        place = Measurement("balance", attribute=attribute.name, group=group)
        yield _Share(place, rate, due, tally.people, chance_of_so_few(rate, due, most))


def _said(share: _Share, ratio: Measurement, words: Words) -> str:
    return (
        f"{capitalised(words.people(ratio.attribute, ratio.group))}: {show('share', share.rate.value)} of "
        f"{people(share.rate.people)}, against {show('share', share.due)} of the population; representation ratio "
        f"{show(REPRESENTATION, ratio.value)} ({show_interval(ratio)})."
    )


def _lacking(yardstick: Yardstick, words: Words) -> Iterator[Entry]:
    """Groups that have no ratio. A large one is a warning, as the others' ratios then speak of only a part."""
    attribute, lacking = yardstick.attribute, yardstick.lacking
    place = Measurement("balance", attribute=attribute.name, metric=REPRESENTATION)
    yield from (place.at(group=group, verdict=UNDEFINED) for group in lacking)
    known = Tally.total(tally for group, tally in attribute.groups.items() if group not in attribute.unknown).people
    large = [group for group in lacking if not attribute.is_pair and attribute.groups[group].people > NOTABLE * known]

    def finding(groups: Sequence[str], verdict: str) -> Finding:
        size = Tally.total(attribute.groups[group] for group in groups).people
        name, named = words.column(attribute.name), words.groups(attribute.name, groups)
        message = (
            f"The population has nobody whose {name} is {named}, and the data has {people(size)}. "
            "The other groups' shares are compared without them."
        )
        return place.at(group=groups[0]).finding("not_in_population", verdict, message, _LIMIT * (not attribute.parts))

    yield from (finding([group], WARNING) for group in large)
    if rest := [group for group in lacking if group not in large]:
        yield finding(rest, UNDEFINED)


def _too_few(yardstick: Yardstick, small: Sequence[str], words: Words) -> Iterator[Finding]:
    """A group in its due proportion is no problem, but its treatment still cannot be judged."""
    attribute = yardstick.attribute
    sizes = {group: attribute.groups.get(group, Tally()).people for group in (*small, *yardstick.lacking)}
    if few := {group: size for group, size in sizes.items() if size < MIN_REFERENCE}:
        each = (f"'{words.group(attribute.name, g)}' has {people(n) if n else 'nobody'}" for g, n in few.items())
        message = (
            f"Too few to audit, in {words.column(attribute.name)}: {listed(each, 4)}. Under {MIN_REFERENCE} people, "
            "only a very wide gap can show."
        )
        place = Measurement("balance", attribute=attribute.name, group=min(few, key=few.__getitem__))
        yield place.finding("too_few_to_audit", INCONCLUSIVE, message, _FIRST_LIMIT)
