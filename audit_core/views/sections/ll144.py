from collections.abc import Iterator

from ...metrics.counts import SCORING, SELECTION
from ...result import Audit
from ..types import Note, Row, Table, View
from .grid import cell, grids, having, picked, reference_of


def views(audit: Audit) -> Iterator[View]:
    if not audit.settings.ll144:
        return
    yield Note("Each impact ratio is a rate over the highest rate in its table. The law sets no pass mark.")
    for variant, rate, chosen in (
        (SELECTION, "selection rate", "selected"),
        (SCORING, "scoring rate", "beyond median"),
    ):
        for attribute, grid in grids(audit.select("fairness", variant=variant)).items():
            rows = tuple(
                Row(
                    (
                        group,
                        cell(f["count"]),
                        cell(f.get("selected")),
                        cell(f.get("selection_rate")),
                        cell(f.get("impact_ratio")) or "left out",
                    ),
                    picked(f, ("impact_ratio", "left_out", "selection_rate")),
                )
                for group, f in having(grid, "count")
            )
            note = f"Highest rate: {reference_of(grid) or 'not shown'}. "
            note += f"People of unknown category: {cell(grid['']['unknown'])}."
            if any(having(grid, "left_out")):
                note += " A category that is left out makes up under 2% of the data."
            if variant == SCORING:
                note += f" Counted: {audit.fact('ll144', 'scoring')}."
            yield Table(
                f"{rate.capitalize()}s by {attribute}",
                (attribute, "applicants", chosen, rate, "impact ratio"),
                rows,
                note=note,
            )
