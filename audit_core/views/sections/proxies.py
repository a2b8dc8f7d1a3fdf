from collections.abc import Iterator, Sequence

from ...metrics.rows import STRONG_ASSOCIATION, TELLING_AUC
from ...result import Audit, Measurement
from ...result.formatting import show_interval
from ..types import Note, Row, Scale, Table, View
from .grid import cell, interval_heading, size
from .modelling import notes

MOST_FEATURES = 15


def views(audit: Audit) -> Iterator[View]:
    yield from notes(audit, "proxies")
    if guesses := audit.select("proxies", metric="proxy_auc"):
        yield Table(
            "How well all features together reveal each attribute",
            ("attribute", "people", "AUC", interval_heading(audit)),
            tuple(_row((": ".join(filter(None, (f.attribute, f.group))), size(f)), f) for f in guesses),
            Scale(0.4, 1, (0.5, TELLING_AUC)),
            "0.5 is a coin toss and 1 is certainty.",
        )
    associations = audit.select("proxies", metric="association")
    for attribute in dict.fromkeys(figure.attribute for figure in associations):
        figures = [figure for figure in associations if figure.attribute == attribute]
        shown = [figure for rank, figure in enumerate(figures) if rank < MOST_FEATURES or figure.verdict]
        yield Table(
            f"Features that go with {attribute}",
            ("feature", "association", interval_heading(audit)),
            tuple(_row((figure.item,), figure) for figure in shown),
            Scale(0, 1, (STRONG_ASSOCIATION,)),
            f"The closest {len(shown)} of {len(figures):,}; the CSV and JSON formats have all."
            if shown != figures
            else "",
        )
    if associations:
        caution = "A proxy is a way in for bias; it does not show that the system uses it."
        yield Note(f"{caution} {audit.fact('sample', 'proxies')}".strip())


def _row(start: Sequence[str], figure: Measurement) -> Row:
    return Row((*start, cell(figure), show_interval(figure)), (figure,), figure.verdict, figure)
