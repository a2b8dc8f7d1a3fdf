"""From the runs of one experiment to its measurements and findings."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ..result import CLEAR, INCONCLUSIVE, UNDEFINED, WARNING, Entry, Finding, Measurement, joined, severity
from ..result.words import Words
from ..settings import Settings
from ..text import counted
from . import statistics
from .runs import Experiment, Run
from .shapes import BALANCE, GAP_NAMES, GAPS, INDEXES, OBSERVED, QUANTILES, SHAPES, SHUFFLED

MATERIAL = 0.01
"""With enough seeds any effect is significant, so it must also reach one percentage point."""
TINY_GROUP = 100
GROWTH = 10


def summarise(experiment: Experiment, settings: Settings) -> Iterator[Entry]:
    figure = partial(Measurement, "study", experiment.model, attribute=experiment.attribute)
    finding = partial(Finding, dimension="study", model=experiment.model, attribute=experiment.attribute)
    shaped = [run for run in experiment.runs if run.arrangement.shape != OBSERVED]
    by_shape = {
        shape: runs
        for shape in (*SHAPES, OBSERVED)
        if (runs := [run for run in experiment.runs if run.arrangement.shape == shape])
    }
    words = Words(settings)
    name = words.column(experiment.attribute)
    yield figure(metric="runs", value=len(shaped))
    if len(experiment.runs) < experiment.planned:
        yield finding(
            "study_partial",
            WARNING,
            f"Partial: the study of {name} was stopped after {len(experiment.runs):,} of "
            f"{counted(experiment.planned, 'fit')}. Its figures rest on those alone.",
            weight=1,
        )
    if not shaped:
        return
    fewest = min(len(runs) for runs in by_shape.values())
    for shape, runs in by_shape.items():
        if shape != OBSERVED:
            yield figure(variant=shape, metric="runs", value=len(runs))
        for variant, field, metrics in (
            (shape, "balance", INDEXES),
            (shape, "gaps", GAPS),
            (shape + SHUFFLED, "shuffled", GAPS),
        ):
            for position, metric in enumerate(metrics):
                values = statistics.column(runs, field, position)
                values = values[~np.isnan(values)]
                for item, value in _spread(values, fewest if metrics == GAPS else 0).items():
                    yield figure(variant=variant, item=item, metric=metric, value=value, n=len(values))

    for (i, index), (g, gap) in product(enumerate(INDEXES), enumerate(GAPS)):
        found = statistics.spearman(shaped, i, g, settings.confidence)
        yield figure(item=joined((index, gap)), metric="spearman", n=len(shaped), **found._asdict())
    constant = sum(run.constant for run in shaped) > len(shaped) / 2
    effects = [
        figure(
            item=gap,
            metric="imbalance_effect",
            n=len(shaped),
            verdict=UNDEFINED if constant else _verdict(shaped, position, settings.confidence),
            **statistics.effect(shaped, position, settings.confidence)._asdict(),
        )
        for position, gap in enumerate(GAPS)
    ]
    yield from effects
    leading = min(effects, key=lambda effect: (severity(effect.verdict), -(effect.value or 0)))
    message = _conclusion(leading.at(attribute=name), constant)
    yield finding("imbalance_effect", leading.verdict, message, metric="imbalance_effect", weight=0.9)
    if today := _today(by_shape, name):
        yield finding("study_position", "", today, metric=GAPS[0], weight=0.8)
    if tiny := words.groups(experiment.attribute, _overgrown(experiment)):
        yield finding(
            "tiny_groups",
            INCONCLUSIVE,
            f"Some runs grow {tiny} from under {TINY_GROUP} people to over {GROWTH} times as many, so a "
            "few people's peculiarities pass for a group's. Consider joining small groups.",
        )


def _spread(values: Any, equal_runs: int) -> dict[str, float | None]:
    items = (*QUANTILES, "mean", *(("worst",) if equal_runs else ()))
    if not len(values):
        return dict.fromkeys(items)
    found = [*np.quantile(values, (0, 0.25, 0.5, 0.75, 1)).tolist(), float(values.mean())]
    if equal_runs:
        found.append(statistics.expected_worst(values, equal_runs))
    return dict(zip(items, found, strict=True))


def _verdict(runs: Sequence[Run], gap: int, confidence: float) -> str:
    # Three gaps are three chances of a false alarm.
    value, low, high = statistics.effect(runs, gap, 1 - (1 - confidence) / len(GAPS))
    if value is None:
        return UNDEFINED
    if low is None or high is None:
        return INCONCLUSIVE
    if low > 0 and value >= MATERIAL and low > statistics.sample_noise(runs, gap):
        return WARNING
    return CLEAR if high < MATERIAL else INCONCLUSIVE


def _conclusion(effect: Measurement, constant: bool) -> str:
    subject = f"imbalance in {effect.attribute}"
    if constant or effect.value is None:
        why = "mostly gave everyone the same decision" if constant else "left a gap undefined in too many runs"
        return f"The effect of {subject} cannot be measured: the {effect.model} model {why}."
    if effect.verdict == CLEAR:
        return (
            f"On average, {subject} did not raise the {effect.model} model's unfairness beyond the shuffled "
            "baseline by as much as one point. Gaps that remain under Balance have other causes."
        )
    change = f"the {GAP_NAMES[effect.item]} changed by {effect.value * 100:+.1f} points"
    if effect.low is not None and effect.high is not None:
        change += f" (interval {effect.low * 100:+.1f} to {effect.high * 100:+.1f})"
    if effect.verdict == WARNING:
        return f"With the {effect.model} model, {subject} raised unfairness beyond the shuffled baseline: {change}."
    if effect.low is not None and effect.low > 0:
        change += ", which chance in a sample of this size could explain"
    return (
        f"The runs do not settle whether {subject} raises the {effect.model} model's unfairness beyond the "
        f"shuffled baseline: {change}. More data, permutations or seeds would help."
    )


def _today(by_shape: dict[str, list[Run]], attribute: str) -> str:
    """Where the real data stands, and what an even sample would leave of its gap."""
    gaps = [
        statistics.column(by_shape.get(shape, ()), field, 0)
        for shape in (OBSERVED, BALANCE)
        for field in ("gaps", "shuffled")
    ]
    if any(np.isnan(each).all() for each in gaps):
        return ""
    real, real_chance, even, even_chance = (100 * np.nanmean(each) for each in gaps)
    return (
        f"With {attribute} as it is in your data, the mean {GAP_NAMES[GAPS[0]]} is {real:.1f} points (shuffled: "
        f"{real_chance:.1f}). With equal groups it is {even:.1f} (shuffled: {even_chance:.1f})."
    )


def _overgrown(experiment: Experiment) -> list[str]:
    largest = np.max([run.training for run in experiment.runs], axis=0)
    return [
        group
        for (group, size), grown in zip(experiment.groups.items(), largest, strict=True)
        if size < TINY_GROUP and grown > GROWTH * size
    ]
