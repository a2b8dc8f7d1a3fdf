"""The catalogue of metrics, which feeds help, reports and docs, and how their values are written."""

import math

from ..result import Measurement
from . import checklists, counts, models, periods, rows, studies
from .metric import Metric

FAMILIES = {
    "Counts, balance and fairness": counts.METRICS,
    "Proxies, slices and consistency": rows.METRICS,
    "Models": models.METRICS,
    "The imbalance study and news sources": studies.METRICS,
    "Periods": periods.METRICS,
    "Checklists": checklists.METRICS,
}
CATALOGUE = {metric.name: metric for family in FAMILIES.values() for metric in family}


def describe(name: str) -> Metric:
    """A metric by name. A history from a later release may hold one that this release does not know."""
    return CATALOGUE.get(name) or Metric(name, name.replace("_", " "), "")


def show(metric: str, value: float | None) -> str:
    """A value as people read it."""
    if value is None:
        return "undefined"
    if math.isnan(value):
        return "withheld"
    match describe(metric).unit:
        case "count":
            return f"{value:,.0f}"
        case "rate":
            return f"{value:.1%}" if value == 0 or abs(value) >= 0.0005 else f"{value * 100:.1g}%"
        case "ratio":
            # 0.799 must not read as 0.80, which would pass the four-fifths rule.
            return f"{min(value, 0.799):.3f}" if 0.795 <= value < 0.8 - 1e-12 else f"{value:.2f}"
        case "probability":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        case "seconds":
            return f"{value:.3g} s"
        case "bytes":
            return f"{value / 1000:,.1f} kB"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"


def show_interval(figure: Measurement) -> str:
    """'0.66 to 0.76', or nothing where there is no interval."""
    if figure.low is None or figure.high is None:
        return ""
    return f"{show(figure.metric, figure.low)} to {show(figure.metric, figure.high)}"
