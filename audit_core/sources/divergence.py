"""How far outlets lie from each other, and how far random draws of the same sizes would.

Arrays of draws have the real outlets first, then `DRAWS` random permutations of their articles.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

DRAWS = 499
LEVEL = 0.01
"""The accepted chance of any false lead among the outlets. A flag names a publisher, so it is strict."""
ENOUGH = 30
"""Articles beyond which an event, or an outlet, gains no more weight, so that the largest cannot decide."""
PRIOR_PAIRS = 20
_BATCH_CELLS = 4_000_000


class Distances(NamedTuple):
    """Outlets by outlets, in one event or over all."""

    similarity: Any
    distance: Any
    """For each draw: 1 minus the similarity that the pair would have with unlimited articles."""
    weight: Any
    """0 where the pair cannot be compared."""
    spread: float
    """The distance between two articles on one event, which sets the encoder's scale."""
    likeness: Any = None
    """In one event, the mean cosine of two different articles."""


def pooled(vectors: Any, permutations: Any, outlets: int) -> Any:
    """The sum of each outlet's vectors under each permutation of the articles, as [draw, outlet, dimension]."""
    draws, articles = permutations.shape
    cells = (permutations + outlets * np.arange(draws)[:, None]).T.ravel()
    members = sparse.csc_array(
        (np.ones(permutations.size), cells, draws * np.arange(articles + 1)), shape=(draws * outlets, articles)
    )
    sums = (members.tocsr() @ vectors).toarray() if sparse.issparse(vectors) else members @ vectors
    return sums.reshape(draws, outlets, -1)


def compare(vectors: Any, outlets: Any, random: np.random.Generator) -> Distances:
    """One event, from its articles' unit vectors and their outlets, numbered from 0 without gaps."""
    sizes = np.bincount(outlets)
    count, own = len(sizes), np.arange(len(sizes))
    if sparse.issparse(vectors):
        # A term in one article only adds to no product of two articles, and most terms are such.
        vectors = vectors[:, np.flatnonzero(np.bincount(vectors.indices, minlength=1) > 1)]
    squares = np.asarray((vectors.multiply(vectors) if sparse.issparse(vectors) else vectors**2).sum(axis=1))
    squares = squares.reshape(-1, 1)

    batch = max(1, _BATCH_CELLS // max(count * vectors.shape[1], len(outlets)))
    permutations = np.tile(outlets.astype(np.int16), (DRAWS + 1, 1))
    permutations[1:] = random.permuted(permutations[1:], axis=1)
    products = np.empty((DRAWS + 1, count, count))
    for start in range(0, DRAWS + 1, batch):
        some = permutations[start : start + batch]
        sums = pooled(vectors, some, count)
        products[start : start + batch] = sums @ sums.transpose(0, 2, 1)
        products[start : start + batch, own, own] -= pooled(squares, some, count)[..., 0]

    lengths = np.sqrt((products[0, own, own] + sizes).clip(1e-12))
    similarity = (products[0] / np.outer(lengths, lengths)).clip(-1, 1)
    # An article's likeness to itself is what makes a small pool look different. Without it, a pool's length
    # is the mean likeness of its pairs of articles, drawn towards the event's where there are few pairs.
    usual = max(1e-6, products[0].sum() / (len(outlets) * (len(outlets) - 1)))
    within = (products[:, own, own] + PRIOR_PAIRS * usual) / (sizes * (sizes - 1) + PRIOR_PAIRS)
    lengths = sizes * np.sqrt(within.clip(usual / 100))
    distance = 1 - products / (lengths[:, :, None] * lengths[:, None, :])
    weight = np.minimum.outer(sizes, sizes).clip(max=ENOUGH) * (1 - np.eye(count))
    likeness = products[0] / (np.outer(sizes, sizes) - np.diag(sizes)).clip(1)
    return Distances(similarity, distance, weight, max(0.0, 1 - usual), likeness)


class Overall:
    """The weighted mean of the events. Pooling them instead would measure what each outlet chose to cover."""

    def __init__(self, outlets: int) -> None:
        self._similarity, self._weight = np.zeros((2, outlets, outlets))
        self._distance = np.zeros((DRAWS + 1, outlets, outlets))
        self._spread = 0.0

    def add(self, event: Distances, present: Any) -> None:
        rows, columns = np.ix_(present, present)
        self._similarity[rows, columns] += event.weight * event.similarity
        self._distance[:, rows, columns] += event.weight * event.distance
        self._weight[rows, columns] += event.weight
        self._spread += event.weight.sum() * event.spread

    def comparison(self) -> Distances:
        weight = self._weight.clip(1)
        spread = self._spread / self._weight.sum()
        return Distances(self._similarity / weight, self._distance / weight, self._weight, spread)


def divergences(distance: Any, comparable: Any) -> Any:
    """Each outlet's distance from the median other outlet, or NaN if it has none.

    With a mean, or with the upper of two middles, one stray outlet would make the rest look divergent.
    """
    ordered = np.sort(np.where(comparable, distance, np.nan), axis=-1)
    middle = (comparable.sum(axis=1) - 1).clip(0) // 2
    return ordered[..., np.arange(len(comparable)), middle]


def p_values(draws: Any) -> Any:
    """For each column, how often any column strays as far by chance (Westfall and Young's maximum test)."""
    scores = (draws - draws.mean(axis=0)) / draws.std(axis=0).clip(1e-6)
    return (scores.max(axis=1)[:, None] >= scores[0] - 1e-6).mean(axis=0)
