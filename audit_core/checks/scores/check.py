"""A system's numeric output by group, over all rows: its spread, how well it ranks, and its calibration."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...counting.rounding import coarse
from ...counting.tally import AttributeTallies
from ...errors import InputError, Skipped
from ...metrics.counts import FEWEST, QUANTILES, ROUNDED_UP_TO
from ...metrics.metric import BANDS
from ...registry import describe
from ...result import UNDEFINED, Entry, Layer, Measurement
from ...result.words import Words
from ...stats import means
from ...stats.auc import Auc, auc_interval
from ...stats.means import Moments
from ...stats.rates import Rate, critical
from ..context import Context
from ..fairness.comparators import catch_alls, comparators
from ..fairness.references import named_references
from . import gaps
from .bands import Bands, score_bands
from .summaries import Mean, Summary, steady, summaries

LARGEST = 1e100


def check(context: Context) -> Iterator[Entry]:
    counts, settings = context.counts, context.settings
    if not counts.attributes:
        return  # Groups that are probabilities get their gaps from a regression.
    [(low, high, cells)] = context.table.workspace.rows(f"SELECT min(score), max(score), count(*) FROM {counts.scored}")
    if low is None:
        raise Skipped(f"the column '{settings.score}' has no scores")
    if max(-low, high) > LARGEST:
        largest = context.table.cited(settings.score, f"{max(low, high, key=abs):g}")
        raise InputError(
            f"Column '{settings.score}' has {largest}, which is too large to be a score.",
            remedy="Name it with --missing if it means 'not known'.",
        )
    named = named_references(counts.attributes, settings)
    bands = score_bands(counts, low, high) if settings.label else None
    tables: list[gaps.ScoreTable] = []
    # 1 where a higher score is better for the person.
    kinder = 1 if settings.helps != settings.lower_scores else -1
    for attribute, groups in zip(counts.attributes, summaries(counts, cells, bands), strict=False):
        place, scores = Measurement("fairness", attribute=attribute.name), {g: s.score for g, s in groups.items()}
        moments, aucs = _moments(scores), _aucs(groups, settings.lower_scores)
        for group, each in moments.items():
            yield from _spread(context, place.at(group=group), groups[group], each, aucs.get(group))
        yield from _too_few(scores, context.words, place, "mean_score", named.get(attribute.name, ""))
        among, reference = _comparators(context, attribute, moments, named.get(attribute.name, ""), kinder)
        gauged: list[tuple[gaps.Gauge, Mapping[str, Any], int]] = [(gaps.MEAN, moments, kinder), (gaps.AUC, aucs, 1)]
        if reference in moments:
            yield place.at(group=reference).of("score_reference", 1, n=moments[reference].n)
            for group, each in moments.items():
                if group != reference:
                    estimate = means.difference(each, moments[reference], settings.confidence)
                    yield place.at(group=group).of("score_difference", *estimate, n=each.n)
        if bands:
            yield from _calibration(context, groups, place, bands)
        if bands and bands.chances:
            misses = _moments({group: each.miss for group, each in groups.items()})
            yield from _means(context, place, "calibration_gap", misses)
            gauged.append((gaps.CALIBRATION, misses, -1 if settings.helps else 1))
        if settings.target:
            signed = {group: each.error for group, each in groups.items()}
            errors, sizes = _moments(signed), _moments({group: each.absolute_error for group, each in groups.items()})
            yield from _means(context, place, "mean_error", errors)
            yield from _too_few(signed, context.words, place, "mean_error")
            yield from _means(context, place, "mean_absolute_error", sizes)
            for group, each in _moments({group: each.squared_error for group, each in groups.items()}).items():
                yield place.at(group=group).of("root_mean_squared_error", math.sqrt(each.mean), n=each.n)
            gauged += [(gaps.ERROR, errors, kinder), (gaps.ABSOLUTE_ERROR, sizes, -1)]
        tables += [gaps.ScoreTable(place, *each, among, reference, context.words) for each in gauged]
    yield from gaps.judged(tables, settings.confidence)


def _too_few(
    means: Mapping[str, Mean], words: Words, place: Measurement, metric: str, named: str = ""
) -> Iterator[Entry]:
    """The mean keeps its place and its count, so that a report knows what must not follow by subtraction."""
    few = {group: each.people for group, each in means.items() if 0 < each.people < FEWEST}
    yield from (place.at(group=group).of(metric, None, n=size) for group, size in few.items())
    if few:
        message = (
            f"For {words.column(place.attribute)}, no {describe(metric).label} or figure from it is given for "
            f"{words.groups(place.attribute, few)}: with fewer than {FEWEST} people, it would be as good as "
            "someone's own."
        )
        instead = " So the reference that you named is not used for scores." if named in few else ""
        yield place.at(item=metric).finding("too_few_scores", "", message + instead)


def _comparators(
    context: Context, attribute: AttributeTallies, moments: dict[str, Moments], named: str, kinder: int
) -> tuple[list[str], str]:
    """With the reference which, as for rates, is the one whose mean is most surely the most favourable."""
    groups = comparators({group: each.n for group, each in moments.items()}, attribute.unknown, catch_alls(attribute))
    if named in moments:
        return list(dict.fromkeys([*groups, named])), named
    z = critical(context.settings.confidence)
    sure = {g: kinder * moments[g].mean - z * math.sqrt(moments[g].variance / moments[g].n) for g in groups}
    marker = Measurement("fairness", attribute=attribute.name, metric="score_reference")
    return groups, context.settings.kept.among(marker.key, groups, moments) or max(
        sure, key=sure.__getitem__, default=""
    )


def _moments(means: Mapping[str, Mean]) -> dict[str, Moments]:
    """Of the groups that have enough people for a figure."""
    return {group: each.moments() for group, each in means.items() if each.people >= FEWEST}


def _aucs(groups: Mapping[str, Summary], lower_scores: bool) -> dict[str, Auc]:
    areas = {
        group: Auc(float(each.wins) / (each.positives * each.negatives), each.positives, each.negatives)
        for group, each in groups.items()
        if each.positives and each.negatives and each.positives + each.negatives >= FEWEST
    }
    return {group: area._replace(mean=1 - area.mean) for group, area in areas.items()} if lower_scores else areas


def _spread(context: Context, here: Measurement, scores: Summary, moments: Moments, auc: Auc | None) -> Iterator[Entry]:
    confidence, size, deviation = context.settings.confidence, moments.n, math.sqrt(moments.variance)
    yield here.of("mean_score", *moments.estimate(confidence), n=size)
    yield here.of("score_deviation", deviation, n=size)
    for name, percent in QUANTILES.items():
        value = scores.quantile(percent)
        # With the mean and the spread, five exact quantiles of a few people can be solved for every score.
        value = coarse(value, deviation) if size <= ROUNDED_UP_TO else value
        yield here.at(item=name).of("score_quantile", value, n=size)
    if auc:
        yield here.of("auc", *auc_interval(*auc, confidence), n=auc.n)
    elif context.settings.label:
        yield here.of("auc", None, n=scores.positives + scores.negatives, verdict=UNDEFINED)


def _calibration(context: Context, groups: Mapping[str, Summary], place: Measurement, bands: Bands) -> Iterator[Entry]:
    """What really happened to people with like scores and, where scores are chances, how far that is from them."""
    settings = context.settings
    counted = {
        group: {step: sums for step, sums in enumerate(each.by_band.T.tolist()) if sums[1]}
        for group, each in groups.items()
        if each.positives + each.negatives >= FEWEST
    }
    yield Layer(BANDS, settings.score, tuple(bands.names[step] for step in sorted(set().union(*counted.values()))))
    for group, found in counted.items():
        for step, (hits, total, _) in found.items():
            rate = Rate.counted(int(hits), int(total))
            yield place.at(group=group, item=bands.names[step]).of_rate("calibration", rate, settings.confidence)
    for group, found in counted.items() if bands.chances else ():
        size = groups[group].positives + groups[group].negatives
        misses = (hits - (n - summed if settings.lower_scores else summed) for hits, n, summed in found.values())
        yield place.at(group=group).of("calibration_error", steady(sum(map(abs, misses)) / size), n=size)


def _means(context: Context, place: Measurement, metric: str, moments: dict[str, Moments]) -> Iterator[Entry]:
    for group, each in moments.items():
        yield place.at(group=group).of(metric, *each.estimate(context.settings.confidence), n=each.n)
