"""The section of a check that has none of its own: its findings, and a table for each metric."""

from collections.abc import Iterator

from ...registry import describe
from ...result import Audit
from ...result.formatting import show_interval
from ..types import Row, Table, View
from .grid import cell, interval_heading, size
from .modelling import notes


def views(audit: Audit, dimension: str) -> Iterator[View]:
    yield from notes(audit, dimension)
    tables: dict[str, list[Row]] = {}
    for figure in audit.select(dimension):
        name = " ".join(filter(None, (figure.model, figure.variant, figure.attribute, figure.group, figure.item)))
        cells = (name or "everyone", size(figure), cell(figure), show_interval(figure))
        tables.setdefault(describe(figure.metric).label, []).append(Row(cells, (figure,), figure.verdict))
    for label, rows in tables.items():
        yield Table(label[:1].upper() + label[1:], ("group", "people", label, interval_heading(audit)), tuple(rows))
