from collections.abc import Iterator

from ...metrics.counts import ADJUSTED
from ...metrics.metric import STRATA
from ...metrics.outcome_kinds import DECISIONS, LABELS, OutcomeKind
from ...result import Audit
from ..types import Note, Row, Table, View
from .grid import Grid, cell, grids, having, interval_heading, picked, ratio_row, ratio_scale, reference_of, size

_CODES = ("pooling_", "gap_remains", "gap_unsettled", "stratum_gap", "no_like_with_like")


def views(audit: Audit) -> Iterator[View]:
    if not audit.settings.within:
        return
    yield from (Note(finding.message, finding) for finding in audit.findings if finding.code.startswith(_CODES))
    for kind in (DECISIONS, LABELS):
        for attribute, grid in grids(audit.select(kind.dimension, model="", variant="")).items():
            if any(having(grid, ADJUSTED)):
                yield _adjusted(audit, kind, attribute, grid)
                yield from _levels(audit, kind, attribute, grid)


def _adjusted(audit: Audit, kind: OutcomeKind, attribute: str, grid: Grid) -> Table:
    rows = tuple(
        ratio_row((group, cell(f.get(kind.ratio))), f[ADJUSTED], False, picked(f, (kind.ratio, f"p_value:{ADJUSTED}")))
        for group, f in having(grid, ADJUSTED)
    )
    return Table(
        f"{kind.noun.capitalize()}s by {attribute}, allowing for {audit.settings.factor}",
        (attribute, "pooled", "like with like", interval_heading(audit)),
        rows,
        ratio_scale((row.about[0] for row in rows), audit.settings.impact_band, 1),
        f"Reference: {reference_of(grid)}. This helps only if the factor is itself legitimate.",
    )


def _levels(audit: Audit, kind: OutcomeKind, attribute: str, grid: Grid) -> Iterator[Table]:
    reference, rows = reference_of(grid), []
    order = {level: at for at, level in enumerate(audit.levels(STRATA))}
    rates = [f for figures in grid.values() for f in figures.values() if f.metric == kind.rate and f.item]
    for rate in sorted(rates, key=lambda figure: order.get(figure.item, 0)):
        start = (f"{rate.item}: {rate.group}", size(rate), cell(rate))
        if ratio := grid[rate.group].get(f"{kind.ratio}:{rate.item}"):
            rows.append(ratio_row(start, ratio, False, [rate]))
        else:
            rows.append(Row((*start, "reference" if rate.group == reference else "", ""), (rate,)))
    if rows:
        settings = audit.settings
        yield Table(
            f"{kind.noun.capitalize()}s by {attribute} in each {settings.factor}",
            (
                f"{settings.factor}: {attribute}",
                "people",
                settings.direction,
                "ratio",
                interval_heading(audit),
            ),
            tuple(rows),
            ratio_scale((row.bar for row in rows if row.bar), settings.impact_band, 1),
            f"Reference: {reference}.",
        )
