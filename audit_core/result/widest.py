"""Whom a ratio is against: the reference, the group itself, or the comparator that shows the widest gap."""

from ..metrics.outcome_kinds import DECISIONS, LABELS
from .measurement import Measurement


def underlying(figure: Measurement) -> Measurement:
    """The place of the ratio that a widest ratio speaks for. Any other figure is its own."""
    if figure.metric == "widest_ratio":
        return figure.at(item="").of(figure.item)
    if figure.metric == "widest_stratum_ratio":
        return figure.of((LABELS if figure.dimension == LABELS.dimension else DECISIONS).ratio)
    return figure


def is_widest(figure: Measurement) -> bool:
    return underlying(figure) is not figure


def is_reference(figure: Measurement) -> bool:
    """Whether it is the reference group's ratio to itself."""
    return bool(figure.group) and figure.value == 1 and figure.low is None
