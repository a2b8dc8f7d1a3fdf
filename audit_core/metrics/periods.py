"""Metrics of change between the periods of one decision log."""

from .metric import Metric

_REAL = "1 where the change beside it survives correction for the number of comparisons, and"

METRICS: tuple[Metric, ...] = (
    Metric(
        "change",
        "change",
        "The figure named in the variant, minus its value in the period before. The item 'overall' sets the "
        "later half of the periods against the earlier half.",
    ),
    Metric("improved", "improved", f"{_REAL} is towards parity.", "count"),
    Metric("worsened", "worsened", f"{_REAL} is away from parity.", "count"),
    Metric("changed", "changed", f"{_REAL} is neither better nor worse.", "count"),
)
