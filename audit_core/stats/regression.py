"""Least squares and logistic regression, with robust errors. NumPy alone: statsmodels takes longer to import."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .collinearity import EXACT, Collinearity, independent, inverse
from .model_matrix import Block, ModelMatrix

CONVERGED, DIVERGING = 1e-12, 1e-4
"""Of Newton's decrement. Under the second, a case whose log odds still move is on its way to certainty."""
MOST_STEPS = 80
CERTAIN = 40.0
"""The log odds that stand for certainty."""
WARM_FROM, WARM_EVERY, WARM_STEPS = 100_000, 16, 5
"""From so many rows on, a fit on a few of them gives the starting point."""


class Estimates(NamedTuple):
    """One figure for each group."""

    values: Any
    covariance: Any

    def error(self, group: int) -> float:
        return float(np.sqrt(max(self.covariance[group, group], 0)))

    def difference(self, group: int, other: int) -> tuple[float, float]:
        """With its standard error."""
        both = self.covariance[group, group] + self.covariance[other, other] - 2 * self.covariance[group, other]
        return float(self.values[group] - self.values[other]), float(np.sqrt(max(both, 0)))

    def logarithms(self) -> "Estimates":
        """By the delta method. That of a figure which is not above 0 is nan."""
        positive = np.where(self.values > 0, self.values, np.nan)
        return Estimates(np.log(positive), self.covariance / np.outer(positive, positive))


def expit(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(np.minimum(-log_odds, 700)))


@dataclass(frozen=True)
class Fit:
    matrix: ModelMatrix
    columns: Collinearity
    coefficients: Any
    bread: Any
    """The inverse of the information matrix."""
    scores: Callable[[Block], Any]
    """What one copy of each row adds to the estimating equations, per unit of its columns."""
    offset: Any = None
    """Of a logistic fit: plus or minus CERTAIN for the cases that the controls settle outright, and otherwise 0."""
    separating: frozenset[int] = field(default_factory=frozenset)
    """The terms that settle them."""

    def covariance(self, gradients: Any) -> Any:
        """The sandwich estimate for some functions of the coefficients, clustered where rows have a person."""
        sampling, pulls = self.matrix.sampling, gradients @ self.bread

        def meat(block: Block) -> tuple[Any]:
            part = sampling.take(block.rows)
            times = np.sqrt(part.copies)
            if part.person is not None:
                times = np.where(part.person < 0, times, part.copies)
            influence = block.times(pulls) * (self.scores(block) * times)
            if part.person is not None:
                influence = np.add.reduceat(influence, part.starts, axis=1)
            return (influence @ influence.T,)

        [found] = self.matrix.summed(meat)
        if sampling.person is None:
            return found
        people, rows = sampling.heads.sum(), sampling.copies.sum()
        return found * people / max(people - 1, 1) * (rows - 1) / max(rows - len(self.columns.kept), 1)

    @cached_property
    def groups(self) -> Estimates:
        """Their coefficients. Without controls, these are their means."""
        size = self.matrix.terms[0].size
        return Estimates(self.coefficients[:size], self.covariance(np.eye(size, self.matrix.width)))


def least_squares(matrix: ModelMatrix, outcome: Any, leveraged: bool = True) -> Fit:
    """With HC3 errors or, unless `leveraged`, HC0. Clustered errors take no leverage."""
    sampling = matrix.sampling
    # The groups stand for the intercept, so the mean can be taken out, and with it most rounding error.
    centred = outcome - (mean := np.average(outcome, weights=sampling.mass))
    mass = sampling.mass
    gram, [sums] = matrix.summed(lambda b: (b.gram(mass[b.rows]), b.sums((mass[b.rows] * centred[b.rows])[None])))
    columns = Collinearity(matrix, gram)
    bread = inverse(gram, columns.kept)
    slopes = bread @ sums

    def scores(block: Block) -> Any:
        weight = sampling.weight[block.rows]
        residuals = weight * (centred[block.rows] - block.times(slopes))
        if not leveraged or sampling.person is not None:
            return residuals
        free = 1 - weight * block.quadratic(bread)
        # A case that has a level to itself is fitted exactly, and says nothing.
        return np.where(free > 1e-8, residuals / np.maximum(free, 1e-8), 0)

    coefficients = slopes.copy()
    coefficients[matrix.spans[0]] += mean
    return Fit(matrix, columns, coefficients, bread, scores)


class _Newton(NamedTuple):
    matrix: ModelMatrix
    outcome: Any
    mass: Any
    kept: list[int]

    def at(self, coefficients: Any) -> tuple[float, Any, Any]:
        """The log likelihood, its gradient, and the inverse of the information."""

        def parts(block: Block) -> tuple[Any, ...]:
            mass, sign = self.mass[block.rows], 2 * self.outcome[block.rows] - 1
            odds = np.exp(np.clip(sign * block.times(coefficients), -600, 600))
            wrong = 1 / (1 + odds)
            right = odds * wrong
            return mass @ np.log(right), block.sums((mass * sign * wrong)[None])[0], block.gram(mass * wrong * right)

        likelihood, gradient, information = self.matrix.summed(parts)
        return likelihood, gradient, inverse(information, self.kept)

    def climb(self, start: Any, steps: int, progress: Callable[[], None], wary: bool = True) -> tuple[Any, Any, Any]:
        """The coefficients, the inverse of the information, and the last step if no maximum was reached."""
        coefficients, step, best = start, np.zeros_like(start), -np.inf
        for _ in range(steps):
            progress()
            likelihood, gradient, bread = self.at(coefficients + step)
            if likelihood < best - 1e-9 * abs(best):
                step = step / 2
                continue
            coefficients, best, step = coefficients + step, likelihood, bread @ gradient
            decrement = gradient @ step
            if wary and decrement < DIVERGING and np.abs(step).max() > 0.01 and self.moving(step).any():
                break
            if decrement < CONVERGED:
                return coefficients + step, bread, None
        return coefficients, bread, step

    def moving(self, step: Any) -> Any:
        return (self.matrix.times(step) * (2 * self.outcome - 1) > 0.5) & (self.mass > 0)


def logistic(
    matrix: ModelMatrix, outcome: Any, counted: Any, progress: Callable[[], None] = lambda: None
) -> Fit | None:
    """With HC0 errors, on the rows that are `counted`. None if the likelihood has no maximum that can be found.

    Cases that the controls separate are set aside, which gives the limit that the other coefficients tend to.
    """
    sampling, offset, separating = matrix.sampling, np.zeros(len(matrix)), set[int]()
    while (mass := sampling.mass * (counted & (offset == 0))).any():
        columns = Collinearity(matrix, matrix.gram(mass))
        newton, start = _Newton(matrix, outcome, mass, columns.kept), np.zeros(matrix.width)
        if len(matrix) >= WARM_FROM:
            few = slice(None, None, WARM_EVERY)
            sparse = matrix.take(few)
            gram = sparse.gram(mass[few])
            if independent(gram, columns.kept, EXACT * np.diag(gram) + 1e-200) == columns.kept:
                start = _Newton(sparse, outcome[few], mass[few], columns.kept).climb(start, WARM_STEPS, progress)[0]
        coefficients, bread, step = newton.climb(start, MOST_STEPS, progress)
        if step is not None and Collinearity(matrix, matrix.gram(mass * ~newton.moving(step))).rank == columns.rank:
            # The other rows still decide every coefficient, so these only lie far out, as the very rich do.
            coefficients, bread, step = newton.climb(coefficients, MOST_STEPS, progress, wary=False)
        if step is None:
            break
        if not (settled := newton.moving(step)).any():
            return None
        offset[settled] = CERTAIN * (2 * outcome[settled] - 1)
        separating |= _movers(matrix, step)
    else:
        return Fit(matrix, columns, 0 * coefficients, 0 * bread, lambda _: 0, offset, frozenset(separating))

    def scores(block: Block) -> Any:
        rows = block.rows
        return (mass[rows] > 0) * sampling.weight[rows] * (outcome[rows] - expit(block.times(coefficients)))

    return Fit(matrix, columns, coefficients, bread, scores, offset, frozenset(separating))


def _movers(matrix: ModelMatrix, step: Any) -> set[int]:
    """The terms that have a real part in a step."""
    reach = [
        np.ptp(step[span]) if term.is_factor or term.size > 1 else abs(step[span][0]) * np.ptp(term.values)
        for span, term in zip(matrix.spans, matrix.terms, strict=True)
    ]
    return {at for at, each in enumerate(reach) if each > 0.1 * max(reach)}
