"""A group's share of the people against the share that it is due."""

import math

from .rates import Estimate, Rate, limits


def representation(share: Rate, due: float, confidence: float) -> Estimate:
    """Their ratio, with the share's Wilson interval on the same scale."""
    return Estimate(*(each / due for each in limits(share, confidence)))


def chance_of_so_few(share: Rate, due: float, most: float = math.inf) -> float:
    """The exact binomial test, one-sided. As a beta integral, it also takes effective sizes that are not whole.

    The size is taken for `most` at most.
    """
    from scipy.special import betainc

    if share.effective > most:
        share = Rate(share.hits / share.effective * most, most, share.people)
    return float(betainc(share.misses, share.hits + 1, 1 - due)) if share.misses > 0 else 1.0
