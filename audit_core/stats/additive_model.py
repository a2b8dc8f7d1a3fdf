"""A logistic model with one effect for each level of each term.

It takes a column of thousands of postcodes as it is, which scikit-learn's boosted trees do not, and a whole
small audit is over before scikit-learn is imported.
"""

from collections.abc import Callable, Sequence

import numpy as np

SETTLED = 1.0
"""A pass that gains less than this, as a chi-squared, is the last."""
LARGEST_STEP = 1.5
"""In log odds. Newton's step overshoots where an outcome is rare."""
LARGEST_VARIANCE = 9.0
"""Of a term's effects, which keeps them finite where it decides the outcome alone."""


def chances(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def base_log_odds(outcome: np.ndarray) -> float:
    return float(np.log((outcome.sum() + 0.5) / (len(outcome) - outcome.sum() + 0.5)))


def signal(pull: np.ndarray, weight: np.ndarray) -> float:
    """The chi-squared statistic of the levels' residuals, less what chance would give."""
    return float(((pull**2 - weight) / (weight + 0.25)).sum())


def fit(
    terms: Sequence[np.ndarray],
    outcome: np.ndarray,
    known: np.ndarray,
    tick: Callable[[], None] = lambda: None,
    passes: int = 30,
) -> np.ndarray:
    """Everyone's log odds of the outcome, learned from the rows in `known` alone.

    Each term's effects shrink by as much as their spread looks like chance, so noise gets no say.
    """
    truth, seen = outcome[known].astype(float), [term[known] for term in terms]
    effects = [np.zeros(term.max() + 1) for term in terms]
    base = base_log_odds(truth)
    fitted = np.full(len(truth), base)
    for _ in range(passes):
        gain = 0.0
        for codes, effect in zip(seen, effects, strict=True):
            tick()
            chance = chances(fitted)
            weight = np.bincount(codes, chance * (1 - chance), len(effect))
            pull = np.bincount(codes, truth - chance, len(effect)) + weight * effect
            variance = np.clip(signal(pull, weight) / (weight.sum() + 1), 0, LARGEST_VARIANCE)
            step = np.clip(variance * pull / (variance * weight + 1) - effect, -LARGEST_STEP, LARGEST_STEP)
            gain += weight @ step**2
            effect += step
            fitted += step[codes]
        chance = chances(fitted)
        shift = np.clip((truth - chance).sum() / (chance @ (1 - chance) + 1), -LARGEST_STEP, LARGEST_STEP)
        base, fitted = base + shift, fitted + shift
        if gain < SETTLED:
            break
    return sum((effect[term] for term, effect in zip(terms, effects, strict=True)), np.full(len(outcome), base))
