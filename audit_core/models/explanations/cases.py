"""One refused case, explained three ways. Cases are people's records: they never enter history or reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from ..attacks.moves import Budget
from ..attacks.search import search
from ..model import Model
from ..space import Feature, differs
from .shapley import Shapley

NEIGHBOURS = 4000
REASONS = 6
# Nearby changes are preferred to far ones, even if it takes more of them.
_BUDGETS = ((3, 1.0), (4, 2.0), (6, np.inf))
_SHARES = (1.0, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1)


class Reason(NamedTuple):
    feature: str
    condition: str
    """Such as '= 36' or '> 24'."""
    weight: float
    """Positive speaks for the favourable outcome."""


class NeededChange(NamedTuple):
    feature: str
    now: str
    needed: str


class Refusal(NamedTuple):
    row: int
    """Its place among the data rows, from 1."""
    wrongly: bool | None
    """Whether the label is the favourable outcome; None if it is not known."""
    held_out: bool
    groups: tuple[str, ...]


@dataclass(frozen=True)
class Case:
    model: str
    refusal: Refusal
    decision: str
    opposite: str
    unit: str
    output: float
    base: float
    shapley: tuple[Reason, ...]
    """One for each feature, the strongest first. With `base` they add up to `output`."""
    exact: bool
    surrogate: tuple[Reason, ...]
    fit: float | None
    """The share of the model's behaviour near the case that the surrogate reproduces (weighted R squared)."""
    counterfactual: tuple[NeededChange, ...]
    """Empty if none was found."""
    fixed: tuple[str, ...]


def explain(shapley: Shapley, position: int, refusal: Refusal, fixed: frozenset[str], queries: int) -> Case:
    model = shapley.model
    row, features = model.rows[position], model.space.features
    base, values, exact = shapley.explain(row[None])
    reasons = [
        Reason(feature.name, f"= {feature.text(value)}", float(weight))
        for feature, value, weight in zip(features, row, values[0], strict=True)
    ]
    local, fit = surrogate(shapley, row)
    altered = counterfactual(model, row, fixed, queries, shapley.helps)
    decision, opposite = model.outcomes if shapley.helps else reversed(model.outcomes)
    return Case(
        model=model.name,
        refusal=refusal,
        decision=decision,
        opposite=opposite,
        unit=shapley.unit,
        output=float(shapley.output(row[None])[0]),
        base=base,
        shapley=_strongest_first(reasons),
        exact=exact,
        surrogate=local,
        fit=fit,
        counterfactual=tuple(
            NeededChange(features[at].name, features[at].text(row[at]), features[at].text(altered[at]))
            for at in np.flatnonzero(differs(row, altered))
        ),
        fixed=tuple(name for name in model.space.names if name in fixed),
    )


def _strongest_first(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    return tuple(sorted(reasons, key=lambda reason: -abs(reason.weight)))


def counterfactual(model: Model, row: np.ndarray, fixed: frozenset[str], queries: int, helps: bool) -> np.ndarray:
    """The row altered so that the model surely decides in its favour; the row itself if none is found."""
    for features, distance in _BUDGETS:
        altered = search(model, row[None], Budget(features, distance, 4 * queries, fixed, _SHARES), model.seed)[-1]
        if model.outputs(altered).chance[0] == helps:
            return _pruned(model, row, altered[0], helps)
    return row


def _pruned(model: Model, row: np.ndarray, altered: np.ndarray, helps: bool) -> np.ndarray:
    """Takes back each change that is not needed, and as much of each number's change as it can."""
    for at in np.flatnonzero(differs(row, altered)):
        feature = model.space.features[at]
        steps = np.array([row[at], altered[at]])
        if feature.categories is None:
            steps = np.linspace(row[at], altered[at], 201).round(feature.decimals)
        tried = np.tile(altered, (len(steps), 1))
        tried[:, at] = steps
        enough = model.outputs(tried).chance == helps
        altered = tried[enough.argmax()] if enough.any() else altered
    return altered


def surrogate(shapley: Shapley, row: np.ndarray) -> tuple[tuple[Reason, ...], float | None]:
    """As LIME does: a weighted linear fit, on perturbed rows, of which of the case's conditions they meet."""
    model, background = shapley.model, shapley.background
    random = np.random.default_rng(model.seed)
    drawn = np.take_along_axis(background, random.integers(len(background), size=(NEIGHBOURS, len(row))), axis=0)
    nearby = np.where(random.random(drawn.shape) < 0.5, row, drawn)
    conditions, holds = zip(*map(_condition, model.space.features, row, background.T, nearby.T), strict=True)
    shared = np.column_stack(holds).astype(float)
    output = shapley.output(nearby)
    if not np.ptp(output):
        return (), None
    kernel = np.exp(-(1 - shared).sum(axis=1) / (2 * 0.75**2 * len(row)))
    strength = np.abs(Ridge().fit(shared, output, kernel).coef_)
    kept = np.argsort(-strength, kind="stable")[:REASONS]
    line = Ridge().fit(shared[:, kept], output, kernel)
    reasons = (Reason(model.space.names[at], conditions[at], float(w)) for at, w in zip(kept, line.coef_, strict=True))
    return _strongest_first(reasons), float(line.score(shared[:, kept], output, kernel))


def _condition(feature: Feature, value: float, background: np.ndarray, nearby: np.ndarray) -> tuple[str, np.ndarray]:
    """The case's category or quartile in words, and which nearby rows share it."""
    known = background[~np.isnan(background)]
    if feature.categories is not None or np.isnan(value) or len(np.unique(known)) <= 4:
        return f"= {feature.text(value)}", ~differs(nearby, np.array(value))
    edges = np.unique(np.quantile(known, (0.25, 0.5, 0.75), method="lower"))
    band = int(np.searchsorted(edges, value))
    above = [f"> {feature.text(edges[band - 1])}"] if band else []
    below = [f"<= {feature.text(edges[band])}"] if band < len(edges) else []
    return " and ".join(above + below), (np.searchsorted(edges, nearby) == band) & ~np.isnan(nearby)
