from collections.abc import Iterator

from ...metrics.counts import KNOWN_ONLY
from ...registry import describe
from ...result import Audit
from ...stats.balance import LEVELS
from ..types import Note, Row, Scale, Table, View
from .grid import cell, grids, having, picked


def views(audit: Audit) -> Iterator[View]:
    known = grids(audit.select("balance", variant=KNOWN_ONLY))
    found = grids(audit.select("balance", variant=""))
    if found:
        yield Note("Uneven groups are a sign of risk. Even groups can still be treated unevenly.")
    for attribute, grid in found.items():
        rows = tuple(
            Row((group, cell(f.get("count")), cell(f["share"])), picked(f, ("share", "count")), bar=f["share"])
            for group, f in having(grid, "share")
        )
        yield Table(f"People by {attribute}", (attribute, "people", "share"), rows, Scale(0, 1, filled=True))
        without = known.get(attribute, {}).get("", {})
        indexes = tuple(
            Row(
                (
                    describe(metric).label,
                    cell(figure),
                    *([cell(without.get(metric))] if without else ()),
                    f"{LEVELS[metric]:.2f}" if metric in LEVELS else "",
                ),
                (figure, *picked(without, [metric])),
                figure.verdict,
                figure if metric in LEVELS else None,
            )
            for metric, figure in grid.get("", {}).items()
        )
        columns = ("index", "value", *([KNOWN_ONLY] if without else ()), "warning under")
        yield Table(f"Balance of {attribute}", columns, indexes, Scale(0, 1, filled=True))
