"""An outlet's account of an event, apart from the style that it brings to every event.

Articles on different events are alike only in style and common words. Taking that likeness from the likeness of
articles on one event leaves the account. Subtracting an outlet's mean vector instead would spread one stray
account over all its other events, and count the choice of events as style.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from .divergence import ENOUGH, PRIOR_PAIRS, Distances

FAINTEST = 0.15
"""The least strength of an account, as a share of that expected, or one that ignores the event would be 0/0."""
TWO_EVENTS = 3
"""With one other event, chance in the style itself does not cancel. The factor was set on planted data."""


class Styles:
    """What each pair of outlets has in common across the events that both cover."""

    def __init__(self, vectors: Any, outlets: Any, events: Any, step: Callable[[], None]) -> None:
        self._sizes = np.zeros((outlets.max() + 1, events.max() + 1), dtype=int)
        np.add.at(self._sizes, (outlets, events), 1)
        count, covered = self._sizes.shape
        cells, shares = outlets * covered + events, 1 / self._sizes[outlets, events]
        members = sparse.csr_array((shares, (cells, np.arange(len(cells)))), shape=(self._sizes.size, len(cells)))
        means = [members[each * covered : (each + 1) * covered] @ vectors for each in range(count)]
        selves = [_products(each, each) for each in means]

        # By event, outlet and other outlet. An outlet's own style is measured on the pair's events too.
        self._between, self._own, self._noise = np.zeros((3, covered, count, count))
        self._told, self._room = np.zeros((2, count, count))
        self.known = self._sizes.clip(max=1) @ self._sizes.clip(max=1).T * (1 - np.eye(count)) > 1
        """The pairs that share the two events which it takes to tell style from account."""
        for one, other in np.argwhere(np.triu(self.known)):
            step()
            shared = np.flatnonzero(self._sizes[one] * self._sizes[other])
            block, both = np.ix_(shared, shared), self._sizes[[one, other]][:, shared]
            weights = both.min(axis=0).clip(max=ENOUGH)
            between = _unrelated(_products(means[one], means[other])[block], weights)
            for first, second, sizes in ((one, other, both[0]), (other, one, both[1])):
                self._between[shared, first, second] = between
                self._noise[shared, first, second] = _added_noise((1 / both).sum(axis=0), weights)
                own = self._own[shared, first, second] = _unrelated(selves[first][block], weights)
                within = (sizes * selves[first].diagonal()[shared] - 1) / (sizes - 1).clip(1)
                pairs = (sizes - 1) * sizes.clip(max=ENOUGH)
                self._told[first, second], self._room[first, second] = pairs @ (within - own), pairs @ (1 - own)

    def removed(self, found: Distances, event: int, present: Any) -> Distances:
        """One event's distances between accounts alone. A pair that shares no other event keeps its distance."""
        block, sizes = np.ix_(present, present), self._sizes[present, event]
        own, known = self._own[event][block], self.known[block]
        if not known.any():
            return found
        common = found.likeness - self._between[event][block]
        # Articles have length 1, so the more of it is style, the less room is left for the event.
        room = (1 - own).clip(1e-6)
        usual = max(1e-6, float(np.average(common / np.sqrt(room * room.T), weights=found.weight * known)))
        # Few articles are drawn towards the outlet's habit in all events, and that towards the other outlets.
        habit = (self._told[block] + usual) / (self._room[block] + 1)
        pairs = (sizes * (sizes - 1))[:, None]
        told = pairs * (found.likeness.diagonal()[:, None] - own)
        strength = ((told + PRIOR_PAIRS * habit * room) / (pairs + PRIOR_PAIRS)).clip(FAINTEST * usual * room)
        lengths = np.sqrt(strength * strength.T)
        # The random draws' noise weighs more in what is left, and the estimate of the style adds its own.
        distance = found.distance * (1 - found.spread) / lengths * self._noise[event][block]
        distance[0] = 1 - common / lengths
        return found._replace(distance=np.where(known, distance, found.distance), spread=max(0.0, 1 - usual))


def _products(one: Any, other: Any) -> Any:
    found = one @ other.T
    return found.toarray() if sparse.issparse(found) else found


def _unrelated(products: Any, weights: Any) -> Any:
    """For each event, the likeness to expect from style alone, given two outlets' products of events by events.

    Taking it off leaves the mean of (one[e] - one[f]) · (other[e] - other[g]) over three different events, in
    which any constant cancels.
    """
    crossed = products * (1 - np.eye(len(weights)))
    both_ways = crossed + crossed.T
    with_others = (both_ways * _shares(weights)).sum(axis=1)
    if len(weights) == 2:
        return with_others / 2
    return with_others - (weights @ crossed @ weights - weights * (both_ways @ weights)) / _other_pairs(weights)


def _added_noise(variances: Any, weights: Any) -> Any:
    """For each event, how many times noisier a distance is with `_unrelated` taken off, given the means' variances."""
    with_others = _shares(weights) ** 2 @ variances / variances
    if len(weights) == 2:
        return TWO_EVENTS * (1 + with_others)
    among_others = _other_pairs(weights**2 * variances) / (_other_pairs(weights) * variances) ** 2
    return np.sqrt(1 + 2 * with_others + among_others)


def _shares(weights: Any) -> Any:
    """For each event, every other event's share in the pairs of others. Two events have only each other."""
    others = 1 - np.eye(len(weights))
    if len(weights) == 2:
        return others
    return others * weights * ((weights.sum() - weights)[:, None] - weights) / _other_pairs(weights)[:, None]


def _other_pairs(values: Any) -> Any:
    """For each value, the sum of the products of two different others."""
    return (values.sum() - values) ** 2 - (values @ values - values**2)
