from collections.abc import Iterator

from ...result import Audit, Measurement
from ...result.formatting import show_interval
from ..types import Note, Row, Table, View
from .grid import cell, interval_heading, size
from .modelling import notes


def views(audit: Audit) -> Iterator[View]:
    yield from notes(audit, "slices")
    slices: dict[str, dict[str, dict[str, Measurement]]] = {}
    for figure in audit.select("slices"):
        if figure.group:
            slices.setdefault(figure.group, {}).setdefault(figure.item, {})[figure.metric] = figure
    for words, harms in slices.items():
        yield Table(
            f"Where {words}",
            ("harm", "people", "rate", "others", "ratio", interval_heading(audit)),
            tuple(_row(harm, figures) for harm, figures in harms.items()),
        )
    if slices:
        yield Note("A slice shows where a gap is, not why. Look for a legitimate reason before you act on it.")
    if sentence := audit.fact("sample", "slices"):
        yield Note(sentence)


def _row(harm: str, figures: dict[str, Measurement]) -> Row:
    ratio = figures["slice_ratio"]
    rates = (cell(figures.get(metric)) for metric in ("slice_rate", "comparison_rate"))
    return Row((harm, size(ratio), *rates, cell(ratio), show_interval(ratio)), tuple(figures.values()), ratio.verdict)
