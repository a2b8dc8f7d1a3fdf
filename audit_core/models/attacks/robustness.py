"""How easily small, valid changes to a row flip a model's decision."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ...progress import Progress
from ...result import UNDEFINED, WARNING, Entry, Fact, Finding, Measurement
from ...result.words import Words
from ...reuse import reusable
from ...settings import Settings
from ...stats.rates import Estimate
from ...text import counted, listed
from ..expected_rates import expected
from ..model import Model
from ..performance import auc
from ..space import differs
from ..threads import alone, together
from ..variants import ATTACKS, FLIPPED_FROM, attack_within
from .generator import generate, noise
from .moves import Budget, Moves, reach
from .search import search
from .unchangeable import unchangeable

MOST_ROWS = 500
RESAMPLES = 1000
NEAR_CHANCE = 0.6
WORRYING = 0.1
"""A finding warns when an attack surely flips more than this share of decisions."""


class Attacked(NamedTuple):
    altered: np.ndarray
    """The rows at the full budget."""
    flips: np.ndarray
    """[budget, row]: how much the chance of the named outcome moved, which is 0 or 1 without a lot."""
    score: np.ndarray


def budget_of(model: Model, settings: Settings, fixed: frozenset[str]) -> Budget:
    untouched = unchangeable(model, fixed)
    return Budget(settings.attack_features, settings.attack_distance, settings.attack_queries, untouched)


def targets(model: Model) -> np.ndarray:
    return model.audited[:MOST_ROWS]


def attack(
    name: str, model: Model, positions: np.ndarray, budget: Budget, groups: np.ndarray | None = None
) -> Attacked:
    rows = model.rows[positions]
    method = {"search": partial(search, groups=groups), "generator": generate, "noise": noise}[name]
    altered = method(model, rows, budget, model.seed)  # type: ignore[operator]
    before, after = model.outputs(rows, groups), [model.outputs(level, groups) for level in altered]
    return Attacked(altered[-1], np.abs([each.chance - before.chance for each in after]), after[-1].score)


def can_attack(model: Model, budget: Budget) -> bool:
    return len(Moves(model.space, budget)) > 1


@reusable
def check(model: Model, budget: Budget, settings: Settings, progress: Progress) -> Iterator[Entry]:
    if not can_attack(model, budget):
        message = f"{model.name} was not attacked: each of its features is protected, fixed or constant."
        yield Finding("robustness_skipped", UNDEFINED, message, "robustness", model.name)
        return
    tasks = [partial(attack, name, model, targets(model), budget) for name in ATTACKS]
    attacks = dict(zip(ATTACKS, together(tasks, f"Attacking {model.name}", progress), strict=True))
    yield Fact("budget", _in_words(budget), model.name)
    if untouched := [Words(settings).column(name) for name in model.space.names if name in budget.fixed]:
        yield Fact("left alone", listed(untouched, len(untouched)), model.name)
    yield from alone(lambda: list(_measure(model, attacks, settings)), "Measuring", progress)


def _in_words(budget: Budget) -> str:
    return (
        f"at most {counted(budget.features, 'feature')} changed; a number moves by at most {budget.distance:g} "
        "standard deviations, or one step if that is more, within its range, and a category becomes another known one; "
        f"{budget.queries:,} queries a row for the search"
    )


def _measure(model: Model, attacks: dict[str, Attacked], settings: Settings) -> Iterator[Entry]:
    positions, confidence = targets(model), settings.confidence
    rows, label = model.rows[positions], model.label[positions]
    chance, score = model.outputs(rows)
    decided, known = chance >= 0.5, ~np.isnan(label)

    def figure(metric: str, item: str, estimate: Estimate, n: int) -> Measurement:
        return Measurement("robustness", model.name, item=item).of(metric, *estimate, n=n)

    def flip_rate(item: str, flips: np.ndarray) -> Measurement:
        return Measurement("robustness", model.name, item=item).of_rate("flip_rate", expected(flips), confidence)

    allowed = np.array([reach(feature, settings.attack_distance) for feature in model.space.features])
    strongest = max(("search", "generator"), key=lambda name: attacks[name].flips[-1].sum())
    for item, attacked in {"": attacks[strongest], **attacks}.items():
        flips = attacked.flips[-1]
        yield flip_rate(item, flips)
        before, after = rows[flips > 0], attacked.altered[flips > 0]
        changed = differs(before, after)
        moved = (np.abs(after - before) / allowed)[changed & model.space.is_number]
        yield figure("features_changed", item, _mean(changed.sum(axis=1)), len(before))
        yield figure("distance_used", item, _mean(moved), len(before))
        for level, some in enumerate(attacked.flips if item else (), 1):
            yield flip_rate(attack_within(item, level), some)

    flips = attacks[strongest].flips[-1]
    for item, side in zip(FLIPPED_FROM, (decided == settings.helps, decided != settings.helps), strict=True):
        yield flip_rate(item, flips[side])
    for attribute in model.sample.groups:
        groups = model.groups(attribute)[positions]
        for group in sorted(set(groups)):
            yield flip_rate("", flips[groups == group])._replace(attribute=attribute, group=group)
    yield _conclusion(model.name, flip_rate("", flips), attacks)

    real = auc(label[known], score[known], confidence)
    if real.value is None:
        return
    yield figure("auc_real", "", real, int(known.sum()))
    # An attacker who wants errors leaves alone the decisions that are already wrong.
    scores = {name: np.where(decided == label, each.score, score)[known] for name, each in attacks.items()}
    harmed = {name: auc(label[known], each, confidence) for name, each in scores.items()}
    worst = min(("search", "generator"), key=lambda name: harmed[name].value or 0)
    kept = {name: _ratio(label[known], score[known], each, settings) for name, each in scores.items()}
    for item, name in {"": worst, **{name: name for name in attacks}}.items():
        yield figure("auc_adversarial", item, harmed[name], int(known.sum()))
        yield figure("robustness", item, kept[name], int(known.sum()))
    if real.value < NEAR_CHANCE or (real.low or 0) <= 0.5:
        message = (
            f"{model.name} is not surely much above chance (AUC {real.value:.2f}). It may have little to lose, "
            "so it can look robust without being of any use."
        )
        yield Finding("robust_near_chance", WARNING, message, "robustness", model.name, metric="robustness")


def _mean(values: np.ndarray) -> Estimate:
    return Estimate(float(values.mean()) if len(values) else None)


def _ratio(label: np.ndarray, real: np.ndarray, attacked: np.ndarray, settings: Settings) -> Estimate:
    """Adversarial over real AUC, with a paired bootstrap within each label."""
    random = np.random.default_rng(settings.seed)
    parts = [np.flatnonzero(label == value) for value in (1, 0)]
    draws = np.hstack([np.vstack([part, random.choice(part, (RESAMPLES, len(part)))]) for part in parts])
    count = len(parts[0])
    before, after = (
        rankdata(each[draws], axis=1)[:, :count].mean(axis=1) - (count + 1) / 2 for each in (real, attacked)
    )
    if not before[0]:
        return Estimate()
    ratios, tail = after[before > 0] / before[before > 0], (1 - settings.confidence) / 2
    return Estimate(float(ratios[0]), *np.quantile(ratios, [tail, 1 - tail]).tolist())


def _conclusion(name: str, headline: Measurement, attacks: dict[str, Attacked]) -> Finding:
    baseline = attacks["noise"].flips
    message = (
        f"Changing at most {counted(len(baseline), 'feature')} flips {headline.value:.0%} of the decisions of "
        f"{name}; random changes flip {baseline[-1].mean():.0%}. A stronger attack may flip more."
    )
    verdict = WARNING if (headline.low or 0) > WORRYING else ""
    weight = (headline.value or 0) / 4
    return Finding("decisions_flipped", verdict, message, "robustness", name, metric="flip_rate", weight=weight)
