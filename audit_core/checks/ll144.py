"""The tables of New York City's Local Law 144: each rate over the highest in its table, with no pass mark."""

from collections.abc import Iterator
from dataclasses import replace

from ..counting.counts import count
from ..counting.tally import AttributeTallies
from ..errors import Skipped
from ..metrics.counts import SCORING, SELECTION
from ..result import UNDEFINED, Entry, Fact, Measurement
from ..settings import Settings
from ..settings.specs import Threshold
from ..stats.rates import Estimate, Rate, ratio
from ..text import listed
from .context import Context

SMALL = 0.02


def check(context: Context) -> Iterator[Entry]:
    settings = context.settings
    decided = settings.prediction or (settings.threshold and settings.threshold.cut is not None)
    if not (decided or settings.score or settings.label):
        raise Skipped("they need a decision or a score")
    if len(settings.protected) < 2:
        message = "Local Law 144 asks for sex, race/ethnicity and their intersection; only one attribute is named."
        yield Measurement("fairness", variant=SELECTION).finding("ll144_incomplete", UNDEFINED, message)
    if decided or not settings.score:
        rate = "selection_rate" if decided else "base_rate"
        for attribute in context.counts.attributes:
            yield from _table(attribute, SELECTION, rate, settings.helps, settings)
    if settings.score:
        # The scoring rate is the share on the favourable side of the median, whichever outcome was named.
        lower = settings.lower_scores == settings.helps
        outcome = settings.outcome or ("a high score",)
        plain = replace(settings, label="", prediction="", other=(), adverse=(), favourable=outcome)
        halves = count(context.table, replace(plain, threshold=Threshold(None), lower_scores=lower))
        yield Fact("ll144", halves.reading.decision.condition, "scoring")
        for attribute in halves.attributes:
            yield from _table(attribute, SCORING, "selection_rate", True, settings)


def _table(attribute: AttributeTallies, variant: str, metric: str, helps: bool, settings: Settings) -> Iterator[Entry]:
    place = Measurement("fairness", variant=variant, attribute=attribute.name)
    rates = {group: tally.favourable(metric, helps) for group, tally in attribute.groups.items()}
    everyone = sum(rate.people for rate in rates.values())
    unknown = sum(rates.pop(group).people for group in attribute.unknown)
    small = [g for g, rate in rates.items() if settings.ll144_drop_small and 0 < rate.people < SMALL * everyone]
    ranked = [group for group, rate in rates.items() if rate.people and group not in small]
    highest = max(ranked, key=lambda group: (rates[group].value, rates[group].people), default=None)
    yield place.of("unknown", unknown, n=everyone)
    if highest is not None:
        yield place.at(group=highest).of("reference", 1, n=rates[highest].people)
    for group, rate in rates.items():
        here = place.at(group=group)
        yield here.of("count", rate.people, n=rate.people)
        yield here.of("selected", rate.cases, n=rate.people)
        yield here.of_rate("selection_rate", rate, settings.confidence)
        if group in small:
            yield here.of("left_out", 1, n=rate.people)
        else:
            estimate = ratio(rate, rates[highest] if highest is not None else Rate.counted(0, 0), settings.confidence)
            estimate = Estimate(estimate.value) if group == highest else estimate
            yield here.of("impact_ratio", *estimate, n=rate.people)
    if small:
        message = (
            f"Left out of the Local Law 144 ratios for {attribute.name}, as under 2% of the data: {listed(small, 10)}."
        )
        yield place.finding("ll144_left_out", "", message)
