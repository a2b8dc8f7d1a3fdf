"""Metrics of models."""

from .metric import Metric

METRICS: tuple[Metric, ...] = ()
