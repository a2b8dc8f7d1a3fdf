"""A system's numeric output by group, over all rows: its spread, how well it ranks, and its calibration."""

import math
from collections.abc import Iterator

from ..counting.counts import Counts
from ..counting.numbers import double
from ..counting.tally import AttributeTallies
from ..errors import InputError, Skipped
from ..metrics.counts import QUARTILES
from ..metrics.metric import BANDS
from ..registry import describe
from ..result import UNDEFINED, WARNING, Entry, Finding, Layer, Measurement
from ..result.formatting import show, show_interval
from ..stats.auc import auc_interval
from ..stats.confusion import NAMED, OTHER
from ..stats.means import Moments, standardised
from ..stats.rates import Rate, critical
from ..stats.significance import fisher, holm, two_sided
from .context import Context
from .fairness.references import named_references
from .fairness.verdicts import eligible

BINS = 10
LARGEST = 1e100
NOTABLE = 0.2
"""A difference in standard deviations that is worth a finding: Cohen's small effect."""


class _Scores:
    """Queries on the counted cells for one attribute. A group is known by its name."""

    def __init__(self, counts: Counts, position: int) -> None:
        self.rows = counts.reading.cells.table.workspace.rows
        self.names = counts.reading.groupings[position].groups
        self.cells = f"(SELECT g{position} AS g, * FROM {counts.scored})"

    def by_group(self, sql: str) -> Iterator[tuple]:
        return ((self.names[g], *rest) for g, *rest in self.rows(f"{sql} ORDER BY ALL"))

    def moments(self, value: str) -> dict[str, Moments]:
        # Sums in parallel differ in their last bits; twelve digits are the same on every run.
        rows = f"(SELECT g, {value} AS x, people AS w FROM {self.cells} WHERE x IS NOT NULL)"
        means = f"(SELECT g, fsum(x * w) / sum(w) AS m FROM {rows} GROUP BY g)"
        sql = f"SELECT g, sum(w), any_value(m), fsum((x - m) ^ 2 * w) FROM {rows} JOIN {means} USING (g) GROUP BY g"
        return {g: Moments(n, _steady(m), _steady(ss / max(n - 1, 1))) for g, n, m, ss in self.by_group(sql)}

    def ranks(self) -> Iterator[tuple]:
        """Per group: the pairs in which the named label outranks the other, both labels' people, and quartiles."""
        named, other = (f"coalesce(sum(people) FILTER (label = {state}), 0)::BIGINT" for state in (NAMED, OTHER))
        values = (
            f"SELECT g, score, sum(people)::BIGINT AS w, {named} AS a, {other} AS b FROM {self.cells} GROUP BY g, score"
        )
        running = (
            "SELECT *, sum(w) OVER up AS upto, sum(b) OVER up AS below "
            f"FROM ({values}) WINDOW up AS (PARTITION BY g ORDER BY score ROWS UNBOUNDED PRECEDING)"
        )
        totals = f"SELECT g, sum(people) - 1 AS last FROM {self.cells} GROUP BY g"
        ends = ", ".join(
            f"min(score) FILTER (upto > {way}(last * {share}))"
            for share in (0, 0.25, 0.5, 0.75, 1)
            for way in ("floor", "ceil")
        )
        return self.by_group(
            f"SELECT g, sum(a * (2 * below - b)), sum(a), sum(b), {ends} "
            f"FROM ({running}) JOIN ({totals}) USING (g) GROUP BY g"
        )


def _steady(value: float) -> float:
    return float(f"{value:.12g}")


def check(context: Context) -> Iterator[Entry]:
    counts, settings = context.counts, context.settings
    [(low, high)] = context.table.workspace.rows(f"SELECT min(score), max(score) FROM {counts.scored}")
    if low is None:
        raise Skipped(f"the column '{settings.score}' has no scores")
    if max(-low, high) > LARGEST:
        raise InputError(
            f"Column '{settings.score}' has {max(low, high, key=abs):g}, which is too large to be a score.",
            remedy="Name it with --missing if it means 'not known'.",
        )
    named = named_references(counts.attributes, settings)
    gaps: list[tuple[Measurement, str]] = []
    for position, attribute in enumerate(counts.attributes[: len(counts.reading.groupings)]):
        scores, place = _Scores(counts, position), Measurement("fairness", attribute=attribute.name)
        moments = scores.moments("score")
        yield from _spread(context, scores, place, moments)
        reference = named.get(attribute.name) or _best_scored(context, attribute, moments)
        if reference in moments:
            yield place.at(group=reference).of("score_reference", 1, n=moments[reference].n)
            for metric, found in _compared(context, scores, moments):
                for group, each in found.items():
                    if group != reference and reference in found:
                        estimate = standardised(each, found[reference], settings.confidence)
                        figure = place.at(group=group).of(metric, *estimate, n=each.n)
                        gaps.append((figure, reference))
                        if figure.value is None:
                            yield _no_spread(figure, reference, each, found[reference])
        if settings.label:
            yield from _calibration(context, scores, place, low, high)
        if settings.target:
            yield from _errors(context, scores, place)
    yield from _judged(context, gaps)


def _compared(
    context: Context, scores: _Scores, moments: dict[str, Moments]
) -> Iterator[tuple[str, dict[str, Moments]]]:
    yield "standardised_mean_difference", moments
    if context.settings.target:
        yield "error_difference", scores.moments("score - target")


def _best_scored(context: Context, attribute: AttributeTallies, moments: dict[str, Moments]) -> str:
    """As for rates: the large enough group whose mean is most surely the most favourable."""
    sign = 1 if context.settings.helps != context.settings.lower_scores else -1
    groups = eligible({group: each.n for group, each in moments.items()}, attribute.unknown)
    z = critical(context.settings.confidence)
    return max(
        groups,
        key=lambda g: sign * moments[g].mean - z * math.sqrt(moments[g].variance / moments[g].n),
        default="",
    )


def _spread(context: Context, scores: _Scores, place: Measurement, moments: dict[str, Moments]) -> Iterator[Entry]:
    settings = context.settings
    for group, doubled_wins, positives, negatives, *ends in scores.ranks():
        here, each = place.at(group=group), moments[group]
        yield here.of("mean_score", *each.estimate(settings.confidence), n=each.n)
        yield here.of("score_deviation", math.sqrt(each.variance) if each.n > 1 else None, n=each.n)
        for quarter, (name, lower, upper) in enumerate(zip(QUARTILES, ends[::2], ends[1::2], strict=True)):
            yield here.at(item=name).of(
                "score_quantile", lower + (upper - lower) * ((each.n - 1) * quarter % 4 / 4), n=each.n
            )
        if settings.label and positives and negatives:
            auc = doubled_wins / (2 * positives * negatives)
            estimate = auc_interval(
                1 - auc if settings.lower_scores else auc, positives, negatives, settings.confidence
            )
            yield here.of("auc", *estimate, n=positives + negatives)
        elif settings.label:
            yield here.of("auc", None, n=positives + negatives, verdict=UNDEFINED)


def _calibration(context: Context, scores: _Scores, place: Measurement, low: float, high: float) -> Iterator[Entry]:
    """What really happened to people with like scores and, where scores are chances, how far that is from them."""
    settings = context.settings
    chances = low >= 0 and high <= 1
    start, width = (0.0, 1 / BINS) if chances else (low, (high - low) / BINS or 1)
    digits = 3 + math.ceil(math.log10(max(abs(low), abs(high), width, 1) / min(width, 1)))
    band = f"least(floor((score - {double(start)}) / {double(width)} + 1e-9), {BINS - 1})::INT"
    sql = (
        f"SELECT g, {band}, sum(people * label), sum(people), fsum(people * score) FROM {scores.cells} "
        f"WHERE label IN ({OTHER}, {NAMED}) GROUP BY ALL"
    )
    bands = [" to ".join(f"{start + edge * width:.{digits}g}" for edge in (step, step + 1)) for step in range(BINS)]
    counted = list(scores.by_group(sql))
    yield Layer(BANDS, settings.score, tuple(bands[step] for step in sorted({step for _, step, *_ in counted})))
    misses: dict[str, list[tuple[float, int]]] = {}
    for group, step, hits, total, summed in counted:
        yield place.at(group=group, item=bands[step]).of_rate(
            "calibration", Rate.counted(hits, total), settings.confidence
        )
        misses.setdefault(group, []).append((abs(hits - (total - summed if settings.lower_scores else summed)), total))
    for group, found in misses.items() if chances else ():
        size = sum(total for _, total in found)
        yield place.at(group=group).of("calibration_error", _steady(sum(miss for miss, _ in found) / size), n=size)


def _errors(context: Context, scores: _Scores, place: Measurement) -> Iterator[Entry]:
    for metric, value in (("mean_error", "score - target"), ("mean_absolute_error", "abs(score - target)")):
        for group, each in scores.moments(value).items():
            yield place.at(group=group).of(metric, *each.estimate(context.settings.confidence), n=each.n)
    for group, each in scores.moments("(score - target) ^ 2").items():
        yield place.at(group=group).of("root_mean_squared_error", math.sqrt(each.mean), n=each.n)


def _no_spread(figure: Measurement, name: str, group: Moments, reference: Moments) -> Finding:
    """Where nobody differs within either group there is no unit to measure in, yet the gap may be total."""
    ours, theirs = (show("mean_score", each.mean) for each in (group, reference))
    apart = (
        group.mean != reference.mean
        and fisher(Rate.counted(0, group.n), Rate.counted(reference.n, reference.n)) < 0.001
    )
    message = (
        f"For {figure.attribute}, the {describe(figure.metric).label} is undefined, as nobody differs within a group: "
        f"'{figure.group}' always has {ours}, and '{name}' always {theirs}."
    )
    return figure.finding("score_gap" if apart else "undefined_ratio", WARNING if apart else UNDEFINED, message, 0.5)


def _judged(context: Context, gaps: list[tuple[Measurement, str]]) -> Iterator[Entry]:
    """Scores have no agreed band, so a gap that is both real and notable is a warning, never a flag."""
    confidence = context.settings.confidence
    p_values = [
        two_sided(critical(confidence) * f.value / (f.high - f.value))
        if f.value is not None and f.high is not None
        else 1.0
        for f, _ in gaps
    ]
    sizes = [sum(1 for f, _ in gaps if f.attribute == figure.attribute) for figure, _ in gaps]
    tried = round(sum((size + 1) / 2 for size in sizes))
    for (figure, reference), adjusted in zip(gaps, holm(p_values, tried), strict=True):
        if figure.value is None or adjusted > 1 - confidence or abs(figure.value) < NOTABLE:
            yield figure.at(verdict=UNDEFINED if figure.value is None else "")
            continue
        yield figure.at(verdict=WARNING)
        what = "errors (score minus target)" if figure.metric == "error_difference" else "scores"
        message = (
            f"People with {figure.attribute} '{figure.group}' have {what} {show(figure.metric, abs(figure.value))} "
            f"standard deviations {'below' if figure.value < 0 else 'above'} those with '{reference}' "
            f"(difference {show_interval(figure)})."
        )
        yield figure.finding("score_gap", WARNING, message, min(0.5, abs(figure.value) / 2))
