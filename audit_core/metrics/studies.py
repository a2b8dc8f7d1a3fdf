"""Metrics of the imbalance study and the news-source audit."""

from .metric import Metric

METRICS: tuple[Metric, ...] = ()
