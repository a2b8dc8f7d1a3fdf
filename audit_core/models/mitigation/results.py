"""The mitigation table: what each variant does to accuracy and bias on the test rows, and how sure that is."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...progress import Progress
from ...result import INCONCLUSIVE, UNDEFINED, WARNING, Entry, Fact, Finding, Measurement
from ...result.words import Words
from ...settings import Settings
from ...stats.parity import BIAS
from ...stats.rates import Estimate
from ...text import counted, listed
from ..expected_rates import expected, expected_gaps, left_to_lot, resampled_bias
from ..model import Model
from ..threads import MOST_WORKERS, together
from ..training.fitting import takes_turns
from ..variants import THRESHOLDS, UNMITIGATED, VARIANTS
from .refitting import MOST_GROUPS, mitigate
from .thresholds import groups_with_thresholds

TRIVIAL = 0.01
"""A variant that gives the rarer decision to a smaller share than this hardly decides."""

Variants = dict[str, dict[str, Model]]
"""Mitigated models by attribute and variant."""


def fit_variants(model: Model, progress: Progress) -> Variants:
    wanted = [(name, variant) for name in model.sample.groups if not why_not(model, name) for variant in VARIANTS]
    tasks = [partial(mitigate, model, *task) for task in wanted]
    # Where fits take turns, more threads than cores keep one always ready for its turn.
    workers = MOST_WORKERS if takes_turns(model.classifier) else 0
    fitted = dict(zip(wanted, together(tasks, f"Mitigating {model.name}", progress, workers), strict=True))
    return {name: {variant: fitted[name, variant] for variant in VARIANTS} for name, _ in wanted}


def why_not(model: Model, attribute: str, called: str = "") -> str:
    count = len(set(model.groups(attribute)[model.split.training]))
    if 2 <= count <= MOST_GROUPS:
        return ""
    return (
        f"{model.name} was not mitigated for {called or attribute}, which has {counted(count, 'group')} in "
        f"the training rows; it takes 2 to {MOST_GROUPS}."
    )


def measure(model: Model, variants: Variants, settings: Settings) -> Iterator[Entry]:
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
    resampled = resampled_bias(np.array(list(chances.values())), label, groups, settings.seed)
    whole, reductions = Measurement("mitigation", model.name, attribute=attribute), []

    for position, (variant, chance) in enumerate(chances.items()):
        place, size = whole.at(variant=variant), len(test)
        right = expected(np.where(label == 1, chance, 1 - chance))
        yield place.of_rate("accuracy", right, confidence)
        yield from (place.of(metric, *estimate, n=size) for metric, estimate in gaps[variant].items())
        draws = resampled[:, 0] - resampled[:, position]
        reduction, verdict = _reduction(gaps[UNMITIGATED][BIAS], gaps[variant][BIAS], draws, confidence)
        if variant == UNMITIGATED:
            yield place.of("bias_reduction", *reduction, n=size)
        else:
            reductions.append(place.of("bias_reduction", *reduction, n=size, verdict=verdict))
            yield reductions[-1]
        yield place.of("decided_by_lot", left_to_lot(chance), n=size)
        yield place.of("needs_attribute", int(variant == THRESHOLDS))
        yield place.of("fits", variants[variant].fits)
        for group in sorted(set(groups)):
            yield place.at(group=group).of_rate("selection_rate", expected(chance[groups == group]), confidence)
        if _trivial(chance) and not _trivial(chances[UNMITIGATED]):
            message = (
                f"{VARIANTS[variant]} for {name} makes {model.name} give nearly everyone the same "
                "decision, which closes any gap and decides little."
            )
            yield place.finding("mitigation_trivial", WARNING, message)

    yield whole.at(metric="bias_reduction").finding(*_conclusion(model.name, name, reductions, len(test)))
    yield Fact("threshold constraint", variants[THRESHOLDS].classifier.constraint, model.name, attribute)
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
    strict = tail / (len(VARIANTS) - 1)
    least, low, high, most = np.nanquantile(draws, [strict, tail, 1 - tail, 1 - strict]).round(12).tolist()
    verdict = "" if least > 0 else WARNING if most < 0 else INCONCLUSIVE
    return Estimate(value, min(low, value), max(high, value)), verdict


def _conclusion(name: str, attribute: str, tried: list[Measurement], rows: int) -> tuple[str, str, str]:
    if all(figure.value is None for figure in tried):
        return (
            "mitigation_undefined",
            UNDEFINED,
            f"The test rows hold too few groups of {attribute} to compare.",
        )
    real = [VARIANTS[figure.variant].lower() for figure in tried if not figure.verdict]
    worse = [VARIANTS[figure.variant].lower() for figure in tried if figure.verdict == WARNING]
    harm = f" It grows under {listed(worse, 6)}." if worse else ""
    if real:
        message = f"The bias of {name} by {attribute} falls by more than noise under {listed(real, 6)}."
        return "mitigation_helps", "", message + harm
    message = f"On {rows:,} test rows, no mitigation lowers the bias of {name} by {attribute} by more than noise."
    return "mitigation_within_noise", INCONCLUSIVE, message + harm
