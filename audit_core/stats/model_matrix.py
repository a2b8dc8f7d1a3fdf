"""A regression's model matrix, without a column for each level, and who its rows are."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import accumulate, combinations_with_replacement, pairwise
from operator import add, iadd
from typing import Any, NamedTuple

import numpy as np

BLOCK = 65_536
"""Rows that are worked on at once."""
MOST_THREADS = 4
MOST_CELLS = 1024
"""Of factors that are crossed."""


class Term(NamedTuple):
    """Numbers, with a row of `values` for each of its columns, or a factor, with each case's level."""

    values: Any
    size: int

    @classmethod
    def standardised(cls, numbers: Any) -> "Term":
        """Which changes no gap between groups, and keeps the arithmetic accurate."""
        known = numbers[np.isfinite(numbers)] if np.isnan(numbers).any() else numbers
        if not len(known) or known.min() == known.max():
            return cls(np.zeros((1, len(numbers))), 1)
        centred = numbers - (mean := known.mean())
        own = centred if known is numbers else known - mean
        centred /= math.sqrt(np.einsum("i,i", own, own) / len(own))
        return cls(centred[None], 1)

    @property
    def is_factor(self) -> bool:
        return bool(self.values.ndim == 1)

    def take(self, rows: Any) -> "Term":
        return Term(np.ascontiguousarray(self.values[..., rows]), self.size)

    def sums(self, values: Any) -> Any:
        """Of each column, times these values."""
        return np.bincount(self.values, values, self.size) if self.is_factor else self.values @ values


@dataclass(frozen=True)
class Sampling:
    """How much each row counts, and whose it is."""

    copies: Any
    """How many times the row occurs."""
    weight: Any
    person: Any = None
    """In rising order. The copies of a row whose number is below 0 are each a person of their own."""

    def take(self, rows: Any) -> "Sampling":
        return Sampling(self.copies[rows], self.weight[rows], None if self.person is None else self.person[rows])

    @cached_property
    def mass(self) -> Any:
        return self.copies * self.weight

    @cached_property
    def starts(self) -> Any:
        """The first row of each person."""
        return np.flatnonzero(np.diff(self.person, prepend=self.person[:1] - 1))

    @cached_property
    def heads(self) -> Any:
        """The people in each row. Someone's rows share that one person."""
        if self.person is None:
            return self.copies
        sizes = np.diff(self.starts, append=len(self.person))
        return np.where(self.person < 0, self.copies, np.repeat(1 / sizes, sizes))


class Bundle(NamedTuple):
    """Factors that are crossed into one, so that a single count by its cells serves them all."""

    columns: Any
    codes: Any
    cells: int
    indicators: Any = None
    """For each cell, its value in each of the columns. None where the cells are the columns."""

    def spread(self, by_column: Any) -> Any:
        return by_column if self.indicators is None else by_column @ self.indicators.T

    def gathered(self, by_cell: Any) -> Any:
        return by_cell if self.indicators is None else by_cell @ self.indicators


class Block(NamedTuple):
    """Some rows of a model matrix. Arrays have the cases on their last axis."""

    rows: slice
    numbers: Any
    columns: Any
    """Where the rows of `numbers` stand among all columns."""
    bundles: Sequence[Bundle]
    width: int

    def times(self, coefficients: Any) -> Any:
        """Each case's linear predictor, for one set of coefficients or for a row of each set."""
        parts = [each.spread(coefficients[..., each.columns]).take(each.codes, axis=-1) for each in self.bundles]
        return reduce(iadd, [*parts, coefficients[..., self.columns] @ self.numbers] if len(self.columns) else parts)

    def sums(self, values: Any) -> Any:
        """Of each column, times each row of values."""
        found = np.zeros((len(values), self.width))
        found[:, self.columns] = values @ self.numbers.T
        for each in self.bundles if len(values) else ():
            found[:, each.columns] = each.gathered(
                np.array([np.bincount(each.codes, row, each.cells) for row in values])
            )
        return found

    def gram(self, weights: Any) -> Any:
        """X'WX."""
        found = np.zeros((self.width, self.width))
        found[self.columns] = against = self.sums(self.numbers * weights)
        found[:, self.columns] = against.T
        for one, other in combinations_with_replacement(self.bundles, 2):
            if one is other:
                sizes = np.bincount(one.codes, weights, one.cells)
                both = np.diag(sizes) if one.indicators is None else one.indicators.T * sizes @ one.indicators
            else:
                sizes = np.bincount(one.codes * other.cells + other.codes, weights, one.cells * other.cells)
                both = one.gathered(other.gathered(sizes.reshape(one.cells, other.cells)).T).T
            found[np.ix_(one.columns, other.columns)] = both
            found[np.ix_(other.columns, one.columns)] = both.T
        return found

    def quadratic(self, form: Any) -> Any:
        """Each case's x'Ax, for a symmetric A."""
        doubled = 2 * form[self.columns]
        doubled[:, self.columns] /= 2
        found = np.einsum("ij,ij->j", self.times(doubled), self.numbers)
        for one, other in combinations_with_replacement(self.bundles, 2):
            both = one.spread(other.spread(form[np.ix_(one.columns, other.columns)]).T).T
            found += np.diag(both)[one.codes] if one is other else 2 * both[one.codes, other.codes]
        return found


@dataclass(frozen=True)
class ModelMatrix:
    """The first term is the groups, whose columns add up to 1 in each row and so stand for the intercept too."""

    terms: Sequence[Term]
    sampling: Sampling

    def __len__(self) -> int:
        return len(self.sampling.copies)

    @cached_property
    def spans(self) -> list[slice]:
        """Each term's columns."""
        return [slice(*ends) for ends in pairwise(accumulate((term.size for term in self.terms), initial=0))]

    @property
    def width(self) -> int:
        return self.spans[-1].stop

    def take(self, rows: Any) -> "ModelMatrix":
        return ModelMatrix([term.take(rows) for term in self.terms], self.sampling.take(rows))

    def _columns(self, terms: Sequence[int]) -> Any:
        return np.array([column for at in terms for column in range(self.width)[self.spans[at]]], np.intp)

    def _bundle(self, terms: Sequence[int]) -> Bundle:
        sizes = [self.terms[at].size for at in terms]
        codes, cells = np.zeros(len(self), np.intp), math.prod(sizes)
        for at in terms:
            codes *= self.terms[at].size
            codes += self.terms[at].values
        if len(terms) == 1:
            return Bundle(self._columns(terms), codes, cells)
        levels = np.unravel_index(np.arange(cells), sizes)
        written = np.hstack([np.eye(size)[level] for size, level in zip(sizes, levels, strict=True)])
        return Bundle(self._columns(terms), codes, cells, written)

    @cached_property
    def blocks(self) -> list[Block]:
        """No person's rows are in two of them."""
        crossed: list[list[int]] = []
        cells = math.prod(term.size for term in self.terms if term.is_factor)
        most = MOST_CELLS if cells <= MOST_CELLS else math.isqrt(BLOCK)  # Two bundles are counted against each other.
        for at in sorted(
            (at for at, term in enumerate(self.terms) if term.is_factor), key=lambda at: self.terms[at].size
        ):
            if not crossed or math.prod(self.terms[each].size for each in (*crossed[-1], at)) > most:
                crossed.append([])
            crossed[-1].append(at)
        bundles, numeric = list(map(self._bundle, crossed)), [at for at, t in enumerate(self.terms) if not t.is_factor]
        cuts = np.arange(0, len(self), BLOCK)
        if (person := self.sampling.person) is not None:
            cuts = np.unique(np.searchsorted(person, person[cuts]))

        def block(rows: slice) -> Block:
            numbers = np.vstack(
                [np.empty((0, rows.stop - rows.start)), *(self.terms[at].values[:, rows] for at in numeric)]
            )
            own = [each._replace(codes=each.codes[rows]) for each in bundles]
            return Block(rows, numbers, self._columns(numeric), own, self.width)

        return [block(slice(*ends)) for ends in pairwise([*cuts.tolist(), len(self)])]

    def summed(self, parts: Callable[[Block], tuple[Any, ...]]) -> tuple[Any, ...]:
        """Each of a block's parts, added up in one order however many cores work them out."""
        if len(self.blocks) == 1:
            return parts(self.blocks[0])
        # The products are small, so BLAS's own threads would only wait for each other.
        with (
            _thread_pools().limit(limits=1, user_api="blas"),
            ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool,
        ):
            return reduce(lambda sums, more: tuple(map(add, sums, more)), pool.map(parts, self.blocks))

    def gram(self, weights: Any) -> Any:
        return self.summed(lambda block: (block.gram(weights[block.rows]),))[0]

    def times(self, coefficients: Any) -> Any:
        return np.concatenate([block.times(coefficients) for block in self.blocks], axis=-1)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def indicators(term: Term) -> Any:
    """A row for each of its columns."""
    return term.values == np.arange(term.size, dtype=term.values.dtype)[:, None] if term.is_factor else term.values
