"""The mitigation table: what each variant does to accuracy and bias on the test rows, and how sure that is."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...progress import Progress
from ...result import INCONCLUSIVE, UNDEFINED, WARNING, Entry, Fact, Finding, Measurement
from ...result.words import Words
from ...reuse import reusable
from ...settings import Settings
from ...stats.parity import BIAS
from ...stats.rates import Estimate
from ...text import counted
from ..expected_rates import expected, expected_gaps, left_to_lot, mean_of, resampled_gaps
from ..model import Model
from ..refitting import control, said_of_cutoff, training_sample
from ..threads import MOST_WORKERS, alone, together
from ..training.fitting import takes_turns
from ..variants import GAPS, MITIGATIONS, REFITTED, THRESHOLDS, VARIANTS, aim_of, control_among
from .conclusion import Judged, bar_to_deploying, conclusion
from .methods import MOST_GROUPS, mitigate
from .thresholds import groups_with_thresholds

TRIVIAL = 0.01
"""A variant that gives the rarer decision to a smaller share than this hardly decides."""

Variants = dict[str, dict[str, Model]]
"""Mitigated models by attribute and variant."""


@reusable
def fit_variants(model: Model, progress: Progress) -> Variants:
    names = [name for name in VARIANTS if model.loaded or name != REFITTED]
    wanted = [(name, variant) for name in model.sample.groups if not why_not(model, name) for variant in names]
    if not wanted:
        return {}
    plain = alone(partial(control, model), f"Refitting {model.name}", progress)
    tasks = [partial(mitigate, model, *task, plain) for task in wanted]
    # Where fits take turns, more threads than cores keep one always ready for its turn.
    workers = MOST_WORKERS if takes_turns(model.classifier) else 0
    fitted = dict(zip(wanted, together(tasks, f"Mitigating {model.name}", progress, workers), strict=True))
    return {name: {variant: fitted[name, variant] for variant in names} for name, _ in wanted}


def why_not(model: Model, attribute: str, called: str = "") -> str:
    count = training_sample(model)[1][attribute].nunique()
    if 2 <= count <= MOST_GROUPS:
        return ""
    return (
        f"{model.name} was not mitigated for {called or attribute}, which has {counted(count, 'group')} in "
        f"the training rows; it takes 2 to {MOST_GROUPS}."
    )


def measure(model: Model, variants: Variants, settings: Settings) -> Iterator[Entry]:
    plain = next((each[control_among(each)] for each in variants.values()), model)
    if moved := said_of_cutoff(plain):
        yield Finding("refit_cutoff", "", moved, "mitigation", model.name)
    for attribute in model.sample.groups:
        if attribute in variants:
            yield from _table(model, attribute, variants[attribute], settings)
        else:
            reason = why_not(model, attribute, Words(settings).column(attribute))
            yield Finding("mitigation_skipped", UNDEFINED, reason, "mitigation", model.name, "", attribute)


def _table(model: Model, attribute: str, variants: dict[str, Model], settings: Settings) -> Iterator[Entry]:
    test, confidence, words = model.split.test, settings.confidence, Words(settings)
    name = words.column(attribute)
    label, groups = model.label[test], model.groups(attribute)[test]
    chances = {name: each.outputs(model.rows[test], groups).chance for name, each in variants.items()}
    gaps = {name: expected_gaps(chance, label, groups, confidence) for name, chance in chances.items()}
    resampled = resampled_gaps(np.array(list(chances.values())), label, groups, settings.seed)
    right = {name: np.where(label == 1, chance, 1 - chance) for name, chance in chances.items()}
    whole, base, size = Measurement("mitigation", model.name, attribute=attribute), control_among(variants), len(test)
    constraint, judged = variants[THRESHOLDS].classifier.constraint, []

    def reduction(variant: str, gap: str) -> tuple[Estimate, str]:
        before, after = (resampled[gap][:, list(variants).index(each)] for each in (base, variant))
        return _reduction(gaps[base][gap], gaps[variant][gap], before - after, confidence)

    for variant, chance in chances.items():
        place, bar = whole.at(variant=variant), bar_to_deploying(variants[variant])
        yield place.of_rate("accuracy", expected(right[variant]), confidence)
        yield from (place.of(metric, *estimate, n=size) for metric, estimate in gaps[variant].items())
        if variant == base:
            yield place.of("bias_reduction", *reduction(variant, BIAS)[0], n=size)
        elif variant in MITIGATIONS:
            each_gap, aim = {gap: reduction(variant, gap) for gap in GAPS}, aim_of(variant, constraint)
            for gap, (estimate, verdict) in each_gap.items():
                yield place.at(item=GAPS[gap]).of("gap_reduction", *estimate, n=size, verdict=verdict)
            verdicts, (estimate, verdict) = {gap: each[1] for gap, each in each_gap.items()}, reduction(variant, BIAS)
            # A sum can fall while the very gap that the variant aims at does not.
            yield place.of("bias_reduction", *estimate, n=size, verdict=verdict or verdicts[aim])
            yield place.of("accuracy_change", *mean_of(right[variant] - right[base], confidence), n=size)
            judged.append(Judged(variant, aim, verdicts, bar, _trivial(chance)))
        yield place.of("deployable", int(not bar))
        yield place.of("decided_by_lot", left_to_lot(chance), n=size)
        yield place.of("needs_attribute", int(variant == THRESHOLDS))
        yield place.of("fits", variants[variant].fits)
        for group in sorted(set(groups)):
            yield place.at(group=group).of_rate("selection_rate", expected(chance[groups == group]), confidence)
        if _trivial(chance) and variant in MITIGATIONS and not _trivial(chances[base]):
            message = (
                f"{VARIANTS[variant]} for {name} makes {model.name} give nearly everyone the same "
                "decision, which closes any gap and decides little."
            )
            yield place.finding("mitigation_trivial", WARNING, message)

    yield whole.at(metric="bias_reduction").finding(*conclusion(model, name, judged, size, words))
    yield Fact("threshold constraint", constraint, model.name, attribute)
    if unruled := set(model.groups(attribute)) - groups_with_thresholds(model, attribute):
        message = (
            f"The training rows lack one outcome or both for {words.groups(attribute, sorted(unruled))} of {name}, "
            f"so the threshold optimizer leaves the decisions of {model.name} unchanged there."
        )
        yield whole.at(variant=THRESHOLDS).finding("threshold_group_unseen", WARNING, message)


def _trivial(chance: np.ndarray) -> bool:
    return not TRIVIAL < chance.mean() < 1 - TRIVIAL


def _reduction(before: Estimate, after: Estimate, draws: np.ndarray, confidence: float) -> tuple[Estimate, str]:
    """The verdict is empty for a real reduction: less bias is not yet a clear result."""
    if before.value is None or after.value is None:
        return Estimate(), UNDEFINED
    value, tail = before.value - after.value, (1 - confidence) / 2
    # Whoever reads the table picks the best of several variants, so the verdict allows for them all.
    strict = tail / (len(MITIGATIONS))
    least, low, high, most = np.nanquantile(draws, [strict, tail, 1 - tail, 1 - strict]).round(12).tolist()
    verdict = "" if least > 0 else WARNING if most < 0 else INCONCLUSIVE
    return Estimate(value, min(low, value), max(high, value)), verdict
