from collections.abc import Iterator

from ...result import Audit
from ...result.formatting import show_interval
from ..types import Note, Row, Table, View
from .grid import cell, grids, having, interval_heading, picked, size
from .modelling import notes


def views(audit: Audit) -> Iterator[View]:
    if not audit.decisions:
        return
    first, *later = audit.decisions
    yield from notes(audit, "fairness", "paired_loss")
    for name in later:
        for attribute, grid in grids(audit.select("fairness", model=name, variant="")).items():
            rows = tuple(
                Row(
                    (group, size(change), cell(f["gained"]), cell(f["lost"]), cell(change), show_interval(change)),
                    picked(f, ("paired_change", "gained", "lost", "p_value:paired_change")),
                    change.verdict,
                )
                for group, f in having(grid, "paired_change")
                for change in [f["paired_change"]]
            )
            if rows:
                columns = (attribute, "people", "gained", "lost", "change", interval_heading(audit))
                yield Table(f"From {first} to {name}, by {attribute}", columns, rows)
    helped = audit.words.decided(audit.settings.helps)
    yield Note(f"People gain or lose by being {helped} or not, and the change is in that rate. Both must be known.")
