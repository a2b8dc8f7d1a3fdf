"""Tallies and rates of rows that have weights or belong to the same people.

A rate is sum(wy) / sum(w). Its variance is linearised over people, and becomes an effective sample size.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from .confusion import CELLS, Tally, sides
from .rates import Rate
from .significance import gap, two_sided

MOST_KEPT = 2_000
"""A rate of more people works them out again when asked, so that memory does not grow with the number of rates."""


class Rows(NamedTuple):
    """Columns of equal length. One entry stands for `rows` rows of each of `copies` people who are alike."""

    person: Any
    copies: Any
    rows: Any
    weight: Any
    """Of all those rows of one person."""
    cell: Any
    """The state of label and decision, as a position in a tally."""

    def at(self, chosen: Any) -> "Rows":
        return Rows._make(column[chosen] for column in self)


def _starts(person: Any) -> Any:
    """Where each person's entries begin."""
    new = np.empty(len(person), bool)
    new[:1], new[1:] = True, person[1:] != person[:-1]
    return new.nonzero()[0]


class _People(NamedTuple):
    """For each person, the weight that counts for a rate and the weight that counts against."""

    person: Any
    copies: Any
    rows: Any
    hits: Any
    misses: Any

    def merged(self) -> "_People":
        """With one entry for each person."""
        starts = _starts(self.person)
        if len(starts) == len(self.person):
            return self
        return _People(self.person[starts], self.copies[starts], *(np.add.reduceat(each, starts) for each in self[2:]))

    def sum(self, values: Any) -> float:
        return float(np.add.reduce(self.copies * values))


def _rate(hits: float, misses: float, squares: float, sizes: float, people: int, rows: float) -> Rate:
    """From the sums over people of their squared residuals, and of their squared weights."""
    if not people:
        return Rate(0, 0, 0)
    total = hits + misses
    if people == 1 or not (hits and misses):
        effective = total**2 / sizes  # Kish's.
    else:
        effective = hits * misses * (people - 1) / (people * squares) if squares > 0 else rows
    effective = min(effective, rows)
    return Rate(hits / total * effective, effective, people)


class _Moments(NamedTuple):
    """Sums over people, with all weight as 1."""

    hits: float
    """Of the squares, as are the next."""
    misses: float
    rows: float
    """Of each row's weight."""
    both: float
    """Of hits times misses."""

    @property
    def people(self) -> float:
        """Of the squares of each person's weight."""
        return self.hits + 2 * self.both + self.misses

    def about(self, rate: float) -> float:
        """Of the squared residuals from a rate."""
        return self.hits * (1 - rate) ** 2 - 2 * self.both * rate * (1 - rate) + self.misses * rate**2


class DesignRate(Rate):
    """Knows its people, since one who is in two rates counts once in their pool."""

    has_design = True
    source: Callable[[], _People]
    weight: float
    _moments: _Moments

    @classmethod
    def of(cls, source: Callable[[], _People]) -> "DesignRate":
        found = source()
        size, hits, misses = found.hits + found.misses, found.sum(found.hits), found.sum(found.misses)
        squares = found.sum((found.hits - size * (hits / (hits + misses or 1))) ** 2)
        sums = map(found.sum, (found.hits**2, found.misses**2, size**2 / found.rows, found.hits * found.misses))
        moments = _Moments._make(each / ((hits + misses) ** 2 or 1) for each in sums)
        rate = cls(*_rate(hits, misses, squares, found.sum(size**2), int(found.copies.sum()), found.sum(found.rows)))
        rate.weight, rate._moments = hits + misses, moments
        rate.source = (lambda: found) if len(found.person) <= MOST_KEPT else source
        return rate

    @property
    def opposite(self) -> Rate:
        def turned() -> _People:
            person, copies, rows, hits, misses = self.source()
            return _People(person, copies, rows, misses, hits)

        rate, (hits, misses, rows, both) = DesignRate(*super().opposite), self._moments
        rate.source, rate.weight, rate._moments = turned, self.weight, _Moments(misses, hits, rows, both)
        return rate

    def only(self, hits: bool) -> Rate:
        def part() -> _People:
            found = self.source()
            found = found._replace(hits=found.hits * hits, misses=found.misses * (not hits))
            return _People._make(column[found.hits + found.misses > 0] for column in found)

        return DesignRate.of(part)

    def least_p_value(self, other: Rate) -> float:
        """A few people who happen to agree look like a large sample, so a gap must pass further tests.

        One is at Kish's size of the rows. The other is a score test, with the variance about the common rate,
        or else at Kish's size of the people, which holds however alike a person's rows are.
        """
        if not isinstance(other, DesignRate):
            return 0.0
        common, variance = (self.hits + other.hits) / (self.effective + other.effective), 0.0
        by_people, by_rows = [], []
        for rate in (self, other):
            # Three fewer people, not one, stand in for the longer tails of t.
            variance += rate._moments.about(common) * rate.people / max(1, rate.people - 3)
            by_people.append(_resized(rate, 1 / rate._moments.people))
            by_rows.append(_resized(rate, 1 / rate._moments.rows))
        apart = self.hits / self.effective - other.hits / other.effective
        score = two_sided(apart / math.sqrt(variance)) if variance > 0 else 1.0
        return max(gap(*by_rows).p_value, min(score, gap(*by_people).p_value))

    @classmethod
    def _pool(cls, rates: Sequence[Rate]) -> Rate:
        known = [rate for rate in rates if isinstance(rate, DesignRate)]
        if any(rate.people for rate in rates if not isinstance(rate, DesignRate)):
            raise TypeError("A rate of weighted or repeated rows cannot be pooled with plain counts.")
        return mixed(known, [1.0] * len(known))

    def __reduce__(self) -> tuple[type[Rate], tuple[float, ...]]:
        return Rate, tuple(self)


def _resized(rate: Rate, size: float) -> Rate:
    """At two fewer than this size, since the z test is a little too ready where sizes are a few dozen."""
    size = max(size - 2, size / 2)
    return Rate(rate.hits / rate.effective * size, size, rate.people)


def mixed(rates: Sequence[DesignRate], factors: Sequence[float]) -> DesignRate:
    """The pool of several rates, with the weights of each multiplied by a factor."""

    def source() -> _People:
        parts = [rate.source() for rate in rates]
        person, copies, rows, hits, misses = (np.concatenate(each) for each in zip(*parts, strict=True))
        scale, order = np.repeat(factors, [len(each.person) for each in parts]), np.argsort(person, kind="stable")
        return _People._make(each[order] for each in (person, copies, rows, hits * scale, misses * scale)).merged()

    return DesignRate.of(source)


def standardised(pairs: Sequence[tuple[Any, Any]]) -> tuple[Rate, Rate]:
    """Two groups' rates with the same mix of strata, which is Mantel and Haenszel's: their ratio is that one."""
    both = [ours.weight + theirs.weight for ours, theirs in pairs]
    ours, theirs = (
        mixed(
            [pair[side] for pair in pairs],
            [pair[1 - side].weight / size for pair, size in zip(pairs, both, strict=True)],
        )
        for side in (0, 1)
    )
    return ours, theirs


class DesignTally(Tally):
    """Its cells share out the real people in proportion to weight."""

    has_design = True
    source: Rows
    """All rows, in order of person."""
    chosen: Any
    _people: int
    _rates: dict[tuple[Sequence[bool], Sequence[bool]], Rate]

    @classmethod
    def among(cls, source: Rows, chosen: Any) -> Self:
        """Of the entries at these rising positions."""
        rows = source.at(chosen)
        people = int(rows.copies[_starts(rows.person)].sum())
        weights = np.bincount(rows.cell, rows.weight * rows.copies, len(CELLS))
        tally = cls._make((weights * people / weights.sum()).tolist())
        tally.source, tally.chosen, tally._people, tally._rates = source, chosen, people, {}
        return tally

    @classmethod
    def _total(cls, tallies: Sequence[Tally]) -> Tally:
        known = [tally for tally in tallies if isinstance(tally, DesignTally)]
        if len(known) == 1:
            return known[0]
        return cls.among(known[0].source, np.sort(np.concatenate([tally.chosen for tally in known])))

    @property
    def people(self) -> int:
        return self._people

    def _rate(self, name: str) -> Rate:
        hits, misses = sides(name)
        if (misses, hits) in self._rates:
            return self._rates[misses, hits].opposite
        if (hits, misses) not in self._rates:
            self._rates[hits, misses] = DesignRate.of(partial(_by_person, self.source, self.chosen, hits, misses))
        return self._rates[hits, misses]

    @classmethod
    def _shares(cls, tallies: Sequence[Tally]) -> list[Rate]:
        known = [tally for tally in tallies if isinstance(tally, DesignTally)]
        every = (True,) * len(CELLS), (False,) * len(CELLS)
        whole = _by_person(known[0].source, np.sort(np.concatenate([tally.chosen for tally in known])), *every)
        total, sizes = whole.sum(whole.hits), whole.sum(whole.hits**2)
        people, rows = int(whole.copies.sum()), whole.sum(whole.rows)

        def share(tally: Tally) -> Rate:
            if not isinstance(tally, DesignTally):
                return _rate(0, total, 0, sizes, people, rows)
            part = _by_person(tally.source, tally.chosen, *every)
            hits, theirs = part.sum(part.hits), whole.hits[np.searchsorted(whole.person, part.person)]
            # Everyone outside the group has a residual too, which is added without visiting them.
            squares = part.sum(part.hits * (part.hits - 2 * hits / total * theirs)) + (hits / total) ** 2 * sizes
            return _rate(hits, max(0, total - hits), squares, sizes, people, rows)

        return list(map(share, tallies))


def _by_person(source: Rows, chosen: Any, hits: Sequence[bool], misses: Sequence[bool]) -> _People:
    """`hits` and `misses` say which cells of a tally count for a rate, and which against."""
    rows = source.at(chosen[np.logical_or(hits, misses)[source.cell[chosen]]])
    won = rows.weight * np.array(hits)[rows.cell]
    return _People(rows.person, rows.copies, rows.rows, won, rows.weight - won).merged()
