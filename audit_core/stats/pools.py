"""Two groups compared over any number of pools, in arrays, whether or not rows have weights or people repeat.

The textbook variance is that of independent rows. It is widened by a design effect, which is found from each
person's residuals, so it holds in pools of two as well. docs/reference/selection.md has the method.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from .homogeneity import LEAST_EXPECTED, Homogeneity, breslow_day, variance_of
from .rates import Estimate, Rate
from .stratified import Excess, Pair, Parity, PooledTests, RatioSums, excess_terms, ratio_terms


class Units(NamedTuple):
    """Columns in order of person. An entry is all the rows in one pool of each of `copies` people who are alike."""

    pool: Any
    person: Any
    copies: Any
    rows: Any
    hits: Any
    size: Any
    """The weight of those rows, of which `hits` had the favourable outcome."""

    def at(self, chosen: Any) -> "Units":
        return Units._make(column[chosen] for column in self)


class Design(NamedTuple):
    """For each pool, the sums that tell how far a group's rows are from independent ones of equal weight."""

    squares: Any
    """Of the rows' weights."""
    hit_squares: Any
    effective: Any
    """Its sample size there: at most Kish's size of the people, however alike each one's rows are."""
    once: Any
    """The people who have a single row."""


class Members(NamedTuple):
    """One group, in each of the pools that it is in."""

    pool: Any
    hits: Any
    size: Any
    people: Any
    design: Design | None = None
    repeats: Units | None = None
    """Of those with several rows. Each `pool` is a position in this group's own."""

    @classmethod
    def counted(cls, pool: Any, hits: Any, people: Any) -> Self:
        """From entries of independent people who count alike."""
        size = np.bincount(pool, people)
        own = np.flatnonzero(size)
        size = size[own]
        return cls(own, np.bincount(pool, hits)[own], size, size)

    @classmethod
    def of(cls, units: Units) -> Self:
        present = np.bincount(units.pool) > 0
        units = units._replace(pool=(np.cumsum(present) - 1)[units.pool])

        def summed(values: Any) -> Any:
            return np.bincount(units.pool, values * units.copies)

        hits, size, per_row = summed(units.hits), summed(units.size), units.size / units.rows
        rate, squares = hits / size, summed(units.size**2)
        spread, residuals = rate * (1 - rate), summed((units.hits - units.size * rate[units.pool]) ** 2)
        squares = np.maximum(squares, np.divide(residuals, spread, out=squares.copy(), where=spread > 1e-12))
        again = np.diff(units.person) == 0
        several = (units.rows > 1) | np.append(again, False) | np.append(False, again)
        design = Design(summed(units.size * per_row), summed(units.hits * per_row), size**2 / squares, summed(~several))
        return cls(np.flatnonzero(present), hits, size, summed(1), design, units.at(several))

    @classmethod
    def of_rates(cls, rates: Sequence[Any]) -> Self:
        """From a `DesignRate` in each pool."""
        found = [rate.source() for rate in rates]
        pool = np.repeat(np.arange(len(found)), [len(each.person) for each in found])
        person, copies, rows, hits, misses = (np.concatenate(each) for each in zip(*found, strict=True))
        units = Units(pool, person, copies, rows, hits, hits + misses)
        return cls.of(units.at(np.argsort(person, kind="stable")) if len(found) > 1 else units)


class Matched(NamedTuple):
    """All that is needed of two groups in the pools that have both."""

    rates: Pair
    excess: Excess
    sums: dict[bool, RatioSums]
    """For the favourable outcome, and for the other."""
    homogeneity: Homogeneity | None
    pools: int
    weights: tuple[float, float]

    @property
    def tests(self) -> PooledTests:
        people = self.rates[0].people, self.rates[1].people
        parity = Parity(self.excess.z, 0 - self.excess.hits * people[0] / self.weights[0])
        return PooledTests(parity, self.homogeneity, self.pools, people)

    def sides(self, good: bool) -> Pair:
        return self.rates if good else (self.rates[0].opposite, self.rates[1].opposite)

    def ratio(self, good: bool, confidence: float) -> Estimate:
        return self.sums[good].estimate(confidence, lambda: self.sides(good))

    @property
    def turned(self) -> "Matched":
        """With the groups changed round."""
        excess = self.excess._replace(hits=-self.excess.hits)
        sums = {good: RatioSums(each.bottom, each.top, each.spread) for good, each in self.sums.items()}
        return self._replace(rates=self.rates[::-1], excess=excess, sums=sums, weights=self.weights[::-1])


class _Side(NamedTuple):
    """A group in the pools that it shares with another."""

    hits: Any
    size: Any
    people: int
    design: Design | None
    repeats: Units | None

    @classmethod
    def of(cls, members: Members, shared: Any) -> Self:
        hits, size = members.hits[shared], members.size[shared]
        if members.design is None or members.repeats is None:
            return cls(hits, size, round(size.sum()), None, None)
        design, places = Design._make(each[shared] for each in members.design), np.full(len(members.pool), -1)
        places[shared] = np.arange(len(shared))
        repeats = members.repeats._replace(pool=places[members.repeats.pool])
        repeats = repeats.at(np.flatnonzero(repeats.pool >= 0))
        return cls(
            hits, size, round(design.once.sum() + repeats.copies[_starts(repeats.person)].sum()), design, repeats
        )

    def rate(self) -> Rate:
        hits, size = float(self.hits.sum()), float(self.size.sum())
        effective = min(self.people, size**2 / float(self.design.squares.sum())) if self.design else size
        return Rate(hits / size * effective if self.design else hits, effective, self.people)


def _starts(person: Any) -> Any:
    return np.flatnonzero(np.diff(person, prepend=-1))


def shared_pools(ours: Members, theirs: Members) -> tuple[Any, Any]:
    """Where the pools that have both groups stand among each one's own."""
    places = np.full(max(ours.pool[-1], theirs.pool[-1]) + 1, -1)
    places[theirs.pool] = np.arange(len(theirs.pool))
    found = places[ours.pool]
    own = np.flatnonzero(found >= 0)
    return own, found[own]


def matched(ours: Members, theirs: Members, homogeneity: bool, shared: tuple[Any, Any] | None = None) -> Matched:
    """They share a pool."""
    one, other = map(_Side.of, (ours, theirs), shared or shared_pools(ours, theirs))
    a, n1, c, n0 = one.hits, one.size, other.hits, other.size
    if one.design and other.design:
        excess, widening = _with_design(one, other)
    else:
        excess, widening = Excess(*(float(each.sum()) for each in excess_terms(a, n1, c, n0))), 1.0
    sums = {}
    for good, table in ((True, (a, n1, c, n0)), (False, (n1 - a, n1, n0 - c, n0))):
        top, bottom, spread = (float(each.sum()) for each in ratio_terms(*table))
        sums[good] = RatioSums(top, bottom, spread * widening)
    agreeing = _homogeneity(one, other) if homogeneity and len(a) > 1 else None
    return Matched((one.rate(), other.rate()), excess, sums, agreeing, len(a), (float(n1.sum()), float(n0.sum())))


def _with_design(one: _Side, other: _Side) -> tuple[Excess, float]:
    """The excess, and its variance over the one that would follow if weights were counts of people."""
    assert one.design
    assert other.design
    size, squares = one.size + other.size, one.design.squares + other.design.squares
    rate = (one.hits + other.hits) / size
    unbiased = 1 / np.maximum(1 - squares / size**2, 1e-12)
    spread = np.maximum(rate * (1 - rate), 0) * unbiased
    textbook = by_rows = between = 0.0
    for side, design, lever in ((one, one.design, other.size / size), (other, other.design, one.size / size)):
        textbook += float((lever**2 * design.squares * spread).sum())
        by_rows += float((lever**2 * _residual_squares(design.hit_squares, design.squares, rate) * unbiased).sum())
        between += _between_rows(side.repeats, lever, rate, size)
    excess = float((one.hits - one.size * rate).sum())
    if not (textbook > 0 and by_rows > 0):
        return Excess(0.0, 0.0), 1.0
    effect, weights = 1 + max(0.0, between) / by_rows, squares / size
    # Weights can go with the outcome, which only the rows' own residuals show.
    variance = effect * (textbook if np.allclose(weights, weights[0], atol=0) else max(textbook, by_rows))
    step = effect * float(squares.sum() / size.sum())
    return Excess(excess, variance, step), variance / float((one.size * other.size / size * spread).sum())


def _residual_squares(hit_squares: Any, squares: Any, rate: Any) -> Any:
    return hit_squares * (1 - 2 * rate) + squares * rate**2


def _between_rows(units: Units | None, lever: Any, rate: Any, size: Any) -> float:
    """The covariances of each person's rows. A residual is taken from the rest of its pool, without that person."""
    if units is None or not len(units.pool):
        return 0.0
    rate, scale = rate[units.pool], lever[units.pool] / np.maximum(1 - units.size / size[units.pool], 1e-12)
    starts = _starts(units.person)
    by_person = np.add.reduceat(scale * (units.hits - units.size * rate), starts)
    by_row = scale**2 * units.size / units.rows * _residual_squares(units.hits, units.size, rate)
    return float((by_person**2 * units.copies[starts]).sum() - (by_row * units.copies).sum())


def _homogeneity(one: _Side, other: _Side) -> Homogeneity | None:
    n1, n0 = (side.design.effective if side.design else side.size for side in (one, other))
    a, c, size = one.hits * (n1 / one.size), other.hits * (n0 / other.size), n1 + n0
    # Spares the loop the thousands that it would pass over.
    large = np.flatnonzero(np.minimum(n1, n0) * np.minimum(a + c, size - a - c) >= LEAST_EXPECTED * size)

    def tables() -> Iterator[tuple[float, float, float, float]]:
        for at in large[np.argsort(-size[large], kind="stable")]:
            yield float(a[at]), float(n1[at]), float(c[at]), float(n0[at])

    return breslow_day(tables(), float(np.sum(variance_of((a, n1, c, n0)))))
