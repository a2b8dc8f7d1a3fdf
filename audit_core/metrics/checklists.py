"""Metrics of checklists."""

from .metric import Metric

METRICS: tuple[Metric, ...] = ()
