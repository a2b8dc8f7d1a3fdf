"""How well a model decides on rows that it has not seen, and the usual audit of those decisions."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from ..checks import ll144
from ..checks.consistency import of_training
from ..checks.fairness.treatment import treatment
from ..metrics.counts import TRAINING
from ..progress import Progress
from ..result import INCONCLUSIVE, WARNING, Entry, Fact, Finding, Measurement
from ..result.words import Words
from ..settings import Settings
from ..stats.auc import auc_interval
from ..stats.confusion import Tally
from ..stats.rates import Estimate, wilson
from ..text import listed
from . import scores
from .deciders import AtCutoff
from .expected_rates import expected, left_to_lot
from .loading.scorers import Scorer, decides
from .model import Model

SUSPICIOUS_AUC = 0.99


def auc(label: np.ndarray, score: np.ndarray, confidence: float) -> Estimate:
    positives, negatives = int((label == 1).sum()), int((label == 0).sum())
    if not (positives and negatives):
        return Estimate()
    return auc_interval(float(roc_auc_score(label, score)), positives, negatives, confidence)


def f1(label: np.ndarray, decided: np.ndarray, confidence: float) -> Estimate:
    """F1 is 2J / (1 + J) for the rate J = TP / (TP + FP + FN), whose interval carries over."""
    overlap = wilson(expected((decided & (label == 1))[decided | (label == 1)]), confidence)
    return Estimate(*(None if end is None else 2 * end / (1 + end) for end in overlap))


def training_bias(model: Model, settings: Settings, progress: Progress, consistency: bool) -> Iterator[Entry]:
    """The figures alone: the findings about the labels come from all rows."""
    training = model.split.training
    attributes = model.sample.attributes(training, model.label[training], None)
    entries = treatment(attributes, settings, variant=TRAINING, decisions=False)
    yield from (entry for entry in entries if isinstance(entry, Measurement))
    if consistency:
        yield from of_training(model.sample, training, settings.seed, progress)


def measure(model: Model, settings: Settings) -> Iterator[Entry]:
    if isinstance(model.classifier, Scorer):
        yield from _of_scores(model, model.classifier, settings)
    if not decides(model.classifier):
        yield from (*model.notes, *_features(model, Words(settings)))
        return
    rows, outputs = model.audited, model.answers
    chance, score, label = outputs.chance[rows], outputs.score[rows], model.label[rows]
    decided = model.drawn(outputs.chance)[rows]
    weight = None if model.sample.weight is None else model.sample.weight[rows]
    known = ~np.isnan(label) & (weight is None or weight > 0)
    yield from model.notes
    yield from _features(model, Words(settings))
    attributes = model.sample.attributes(rows, label if known.any() else None, decided.astype(float))
    if known.any():
        everyone = Tally.total(attributes[0].groups.values())
        weight = None if weight is None else weight[known]
        yield from _skill(model, everyone, label[known], decided[known], score[known], weight, settings.confidence)
    if left_to_lot(chance):
        yield from _lots(model, chance, settings.confidence)
    if model.loaded and known.any() and model.training is None:
        message = (
            f"Which rows {model.name} was trained on is not known. If they are among these, its accuracy, "
            "error rates and robustness look better than they are."
        )
        yield Finding("model_rows_not_held_out", "", message, "fairness", model.name)
    yield from treatment(attributes, settings, model=model.name, labels=False)
    if model.loaded:
        yield from ll144.of_model(model.name, model.sample, rows, decided.astype(float), settings)


def _of_scores(model: Model, scorer: Scorer, settings: Settings) -> Iterator[Entry]:
    with model.blamed("score these rows"):
        given = scorer.scores(model.encode(model.rows))
    known = ~np.isnan(model.label)
    ranking = auc(model.label[known], (-given if scorer.lower else given)[known], settings.confidence)
    yield from scores.backwards(model, ranking.high)
    yield from scores.judged(model, given, settings)


def _lots(model: Model, chance: np.ndarray, confidence: float) -> Iterator[Entry]:
    """The expected selection rates, which unlike the other figures do not depend on the draw."""
    place, share = Measurement("fairness", model.name), left_to_lot(chance)
    yield place.of("decided_by_lot", share, n=len(chance))
    parts = {("", ""): chance}
    for attribute in model.sample.groups:
        groups = model.groups(attribute)[model.audited]
        parts |= {(attribute, group): chance[groups == group] for group in sorted(set(groups))}
    # An expected rate takes every row for a person.
    for (attribute, group), some in parts.items() if model.sample.person is None else ():
        here = place.at(attribute=attribute, group=group, item="expected")
        yield here.of_rate("selection_rate", expected(some), confidence)
    message = f"{model.name} leaves {share:.0%} of decisions to a lot. Figures not marked expected are for one draw."
    yield place.finding("model_decides_by_lot", WARNING, message)


def _features(model: Model, words: Words) -> Iterator[Fact]:
    used, sample = model.space.names, model.sample
    yield Fact("features", ", ".join(used), model.name)
    protected = [name for name in used if name in sample.protected]
    # An exported candidate takes all the columns of the model that it replaces.
    is_idle = protected and isinstance(model.classifier, AtCutoff) and _ignores(model, protected)
    remark = " (as input only: shuffled, they change no score)" if is_idle else ""
    yield Fact("protected features", ", ".join(map(words.column, protected)) + remark, model.name)
    if left_out := [name for name in sample.identifiers if name not in used]:
        yield Fact("identifiers", ", ".join(left_out), model.name)
    size = len(model.rows)
    rows = f"a seeded sample of {size:,} of {sample.population:,}" if size < sample.population else f"all {size:,}"
    parts = listed(f"{len(part):,} for {name}" for name, part in model.split._asdict().items())
    yield Fact("rows", f"{rows} rows" if model.loaded else f"{rows} rows: {parts}", model.name)


def _ignores(model: Model, names: list[str]) -> bool:
    shuffled, columns = model.rows.copy(), [model.space.names.index(name) for name in names]
    shuffled[:, columns] = np.random.default_rng(model.seed).permutation(shuffled[:, columns])
    return bool((model.outputs(shuffled).score == model.answers.score).all())


def _skill(
    model: Model,
    everyone: Tally,
    label: np.ndarray,
    decided: np.ndarray,
    score: np.ndarray,
    weight: np.ndarray | None,
    confidence: float,
) -> Iterator[Entry]:
    """With weights or repeated people, F1 and AUC have no interval."""
    place, accuracy = Measurement("fairness", model.name), everyone.rate("accuracy")
    if weight is None:
        accuracy, ranking, balance = (
            expected(decided == label),
            auc(label, score, confidence),
            f1(label, decided, confidence),
        )
    else:
        ranking = Estimate(float(roc_auc_score(label, score, sample_weight=weight)) if np.ptp(label) else None)
        overlap = 2 * everyone.tp + everyone.fp + everyone.fn
        balance = Estimate(2 * everyone.tp / overlap if overlap else None)
    yield place.of_rate("accuracy", accuracy, confidence)
    common = float(np.average(label, weights=weight))
    figures = {"f1": balance, "auc": ranking, "majority_accuracy": Estimate(max(common, 1 - common))}
    for metric, estimate in figures.items():
        yield place.of(metric, *estimate, n=accuracy.people)
    if decided.all() or not decided.any():
        message = f"{model.name} gives everyone the same decision, so it shows no gap and decides nothing."
        yield Finding("model_constant", WARNING, message, "fairness", model.name)
    elif ranking.low is not None and ranking.low <= 0.5:
        message = f"{model.name} is not shown to rank people better than chance (AUC {ranking.value:.2f})."
        yield Finding("model_near_chance", INCONCLUSIVE, message, "fairness", model.name, metric="auc")
    elif ranking.value is not None and ranking.value > SUSPICIOUS_AUC:
        message = (
            f"{model.name} is almost perfect (AUC {ranking.value:.3f}). Check that no feature gives the "
            "outcome away, and leave out any that does."
        )
        yield Finding("model_too_good", WARNING, message, "fairness", model.name, metric="auc")
