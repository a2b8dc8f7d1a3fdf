"""Metrics of change between the periods of one decision log."""

from .metric import Metric, Reveals, Role

_REAL = "1 where the change beside it survives correction for the number of comparisons, and"

# fmt: off
METRICS = (
    Metric("change", "change", "The figure named in the variant, minus its value in the period before. The item "
           "'overall' sets the later half of the periods against the earlier half.", reveals=Reveals.LEVELS,
           role=Role.CHANGE),
    Metric("improved", "improved", f"{_REAL} is towards parity.", "count", reveals=Reveals.LEVELS, role=Role.TREND),
    Metric("worsened", "worsened", f"{_REAL} is away from parity.", "count", reveals=Reveals.LEVELS, role=Role.TREND),
    Metric("changed", "changed", f"{_REAL} is neither better nor worse.", "count", reveals=Reveals.LEVELS,
           role=Role.TREND),
)
# fmt: on
