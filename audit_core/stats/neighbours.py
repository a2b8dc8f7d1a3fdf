"""Each point's nearest points, itself included, with all that tie for the last place."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

TREE_DIRECTIONS = 7
"""Where points spread in more directions, comparing all pairs is quicker than a tree."""
ROUNDING = 1e-13
BATCH_PAIRS = 10_000
BLOCK, TILE, BATCH_POINTS = 64, 512, 4096


class Pairs(NamedTuple):
    """Some points' neighbours, and perhaps a few more, point by point and the nearest first."""

    points: np.ndarray
    slack: np.ndarray
    """For each of `points`: squared distances that differ by no more than this rounding error are equal."""
    place: np.ndarray
    """Of the pair's first point among `points`."""
    other: np.ndarray
    squared: np.ndarray


def nearest(points: np.ndarray, count: int, progress: Callable[[float], None]) -> Iterator[Pairs]:
    """The points are all different, and lie around the origin. Each is in one batch."""
    search = _by_tree if _directions(points) <= TREE_DIRECTIONS else _by_all_pairs
    return search(points, min(count, len(points)), progress)


def _directions(points: np.ndarray) -> float:
    """The effective rank: the number of equally wide directions that the points' spread is like."""
    centred = points - points.mean(axis=0)
    spreads = np.linalg.eigvalsh(centred.T @ centred)
    shares = spreads[spreads > 0] / spreads[spreads > 0].sum()
    return float(np.exp(-shares @ np.log(shares)))


def _by_tree(points: np.ndarray, count: int, progress: Callable[[float], None]) -> Iterator[Pairs]:
    tree = KDTree(points, leafsize=32, balanced_tree=False)
    # In the tree's order, one search finds in the cache what the last one fetched.
    pending, reach, finished = tree.indices, count + 1, 0
    while len(pending):
        reach, unfinished = min(reach, len(points)), []
        for batch in np.array_split(pending, min(len(pending), 1 + len(pending) * reach // BATCH_PAIRS)):
            progress(finished / len(points))
            distances, found = (each.reshape(-1, reach) for each in tree.query(points[batch], reach, workers=2))
            squared = distances**2
            slack = ROUNDING * squared[:, count - 1]
            done = (squared[:, -1] > squared[:, count - 1] + slack) | (reach == len(points))
            place = np.arange(done.sum()).repeat(reach)
            yield Pairs(batch[done], slack[done], place, found[done].ravel(), squared[done].ravel())
            unfinished.append(batch[~done])
            finished += done.sum()
        pending, reach = np.concatenate(unfinished), reach * 8


def _by_all_pairs(points: np.ndarray, count: int, progress: Callable[[float], None]) -> Iterator[Pairs]:
    """A rough pass shows which few blocks of points can hold a point's neighbours. Only those are measured exactly."""
    lengths = (points**2).sum(axis=1)
    left = np.column_stack([points, lengths, np.ones(len(points))])
    right = np.column_stack([-2 * points, np.ones(len(points)), lengths])
    least = _least_by_block(left, right, np.float32 if lengths.max() < 1e30 else np.float64, progress)
    precision = (points.shape[1] + 4) * float(np.finfo(least.dtype).eps) + ROUNDING
    for start in range(0, len(points), BATCH_POINTS):
        progress(0.8 + 0.2 * start / len(points))
        batch = np.arange(start, min(start + BATCH_POINTS, len(points)))
        rough = least[batch]
        bound = np.full(len(batch), np.finfo(float).max / 2)
        if rough.shape[1] >= count:  # So many blocks hold at least so many points.
            bound = np.partition(rough, count - 1)[:, count - 1].astype(float).clip(0)
            bound += precision * (8 * lengths[batch] + 2 * bound) + 1e-30
        found = []
        for block, wanted in enumerate(np.ascontiguousarray((rough <= bound[:, None]).T)):
            places = np.flatnonzero(wanted)
            squared = left[start + places] @ right[block * BLOCK : (block + 1) * BLOCK].T
            row, column = np.nonzero(squared <= bound[places, None])
            found.append((places[row], block * BLOCK + column, squared[row, column]))
        place, other, squared = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((squared, place))
        place, other, squared = place[order], other[order], squared[order]
        last = squared[np.searchsorted(place, np.arange(len(batch))) + count - 1]
        # Distances come from squared lengths here, which sets the size of their rounding error.
        yield Pairs(batch, ROUNDING * (last + lengths[batch]), place, other, squared)


def _least_by_block(left: np.ndarray, right: np.ndarray, kind: type, progress: Callable[[float], None]) -> np.ndarray:
    """[point, block]: the squared distance to the block's nearest point. Each pair of points is compared once."""
    left, right = (np.pad(each, ((0, -len(each) % BLOCK), (0, 0)), "edge").astype(kind) for each in (left, right))
    # Distances are in the same order as their bits are as whole numbers, whose minima are several times quicker.
    least = np.empty((len(left), len(left) // BLOCK), f"i{left.itemsize}")
    for top in range(0, len(left), TILE):
        progress(0.8 * (1 - (1 - top / len(left)) ** 2))
        for side in range(top, len(left), TILE):
            tile = (left[top : top + TILE] @ right[side : side + TILE].T).view(least.dtype)
            across = np.minimum.reduceat(tile.ravel(), np.arange(0, tile.size, BLOCK)).reshape(len(tile), -1)
            down = tile.reshape(-1, BLOCK, tile.shape[1]).min(axis=1).T
            least[top : top + TILE, side // BLOCK : (side + TILE) // BLOCK] = across
            least[side : side + TILE, top // BLOCK : (top + TILE) // BLOCK] = down
    return least.view(kind)
