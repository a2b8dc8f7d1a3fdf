"""Metrics of proxies, slices and consistency."""

from .metric import Metric

METRICS: tuple[Metric, ...] = ()
