"""Two rates compared within strata, and over all strata together."""

import math
from collections.abc import Sequence

from .rates import Estimate, Rate, critical, ratio
from .significance import Gap, gap, two_sided

Pair = tuple[Rate, Rate]


def mantel_haenszel(pairs: Sequence[Pair], confidence: float) -> Estimate:
    """The common ratio of group to reference over strata, with Greenland and Robins' interval."""
    if both := _standardised(pairs):
        return ratio(*both, confidence)
    top = bottom = spread = 0.0
    for (a, n1, _), (c, n0, _) in pairs:
        size = n1 + n0
        top += a * n0 / size
        bottom += c * n1 / size
        spread += (n1 * n0 * (a + c) - a * c * size) / size**2
    if not bottom:
        return Estimate()
    if not (top and spread):
        # With no successes, or nothing else, that interval has no width. Wilson's still has.
        return ratio(*pooled(pairs), confidence)._replace(value=top / bottom)
    reach = math.exp(critical(confidence) * math.sqrt(spread / (top * bottom)))
    return Estimate(top / bottom, top / bottom / reach, top / bottom * reach)


def cochran_mantel_haenszel(pairs: Sequence[Pair]) -> Gap:
    """The test that the common ratio is 1, with a continuity correction for thin strata."""
    if len(pairs) == 1:
        return gap(*pairs[0])
    if both := _standardised(pairs):
        return gap(*both)
    excess = variance = 0.0
    for (a, n1, _), (c, n0, _) in pairs:
        size = n1 + n0
        excess += a - n1 * (a + c) / size
        variance += n1 * n0 * (a + c) * (size - a - c) / (size**2 * (size - 1))
    if not variance:
        return Gap(None, 1.0)
    z = math.copysign(max(0.0, abs(excess) - 0.5), excess) / math.sqrt(variance)
    return Gap(z, two_sided(z))


def _standardised(pairs: Sequence[Pair]) -> Pair | None:
    """Where rows have weights or people repeat, the strata are not independent samples of their stated sizes."""
    if not pairs or type(pairs[0][0]) is Rate:
        return None
    from .design import standardised

    return standardised(pairs)


def pooled(pairs: Sequence[Pair]) -> Pair:
    return Rate.pooled(group for group, _ in pairs), Rate.pooled(reference for _, reference in pairs)
