"""Whom a ratio is against: the reference, the group itself, or the comparator that shows the widest gap."""

from functools import cache

from ..metrics.counts import ADVERSE_RATIOS, WIDEST_IN_STRATUM
from ..metrics.metric import Role
from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..metrics.regressions import GAUGES, WIDEST_IN_CATEGORY
from ..registry import describe
from .measurement import Measurement
from .verdicts import INCONCLUSIVE


def underlying(figure: Measurement) -> Measurement:
    """The figure that a widest gap speaks for, under its own name. Any other figure is its own."""
    if not is_widest(figure):
        return figure
    if figure.metric == WIDEST_IN_STRATUM[True]:
        return figure.at(metric=(LABELS if figure.dimension == LABELS.dimension else DECISIONS).ratio)
    if figure.metric == WIDEST_IN_STRATUM[False]:
        return figure.at(metric="adverse_ratio")
    if figure.metric == WIDEST_IN_CATEGORY:
        return figure.at(metric="mean_pay_gap")
    return figure.at(metric=figure.item, item="")


def is_widest(figure: Measurement) -> bool:
    return _is_widest(figure.metric)


@cache
def _is_widest(metric: str) -> bool:
    return Role.WIDEST in describe(metric).role


def is_reference(figure: Measurement) -> bool:
    """Whether it is the reference group's ratio or gap to itself."""
    parity = gauge.shown(0) if (gauge := GAUGES.get(figure.metric)) else 1
    return bool(figure.group) and figure.value == parity and figure.low is None


def is_unsettled_harm(figure: Measurement, impact_band: float) -> bool:
    """Whether it is an adverse ratio that more people could give a warning, so that its group is not clear."""
    is_wide = figure.value is None or figure.value > 1 / impact_band + 1e-12
    return figure.metric in ADVERSE_RATIOS and figure.verdict == INCONCLUSIVE and is_wide
