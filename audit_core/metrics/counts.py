"""Metrics that come from counts of people."""

from .metric import Metric

METRICS: tuple[Metric, ...] = ()
