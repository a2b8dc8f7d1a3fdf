from collections.abc import Iterator

from ...metrics.counts import ADJUSTED, ADJUSTED_ADVERSE, WIDEST_IN_STRATUM
from ...metrics.metric import STRATA
from ...metrics.outcome_kinds import DECISIONS, LABELS, OutcomeKind
from ...metrics.pools import MANY_POOLS
from ...result import Audit
from ...result.formatting import WITHHELD, show
from ...stats.rates import ratio
from ..types import Note, Row, Table, View
from . import pooled
from .grid import (
    Grid,
    cell,
    grids,
    having,
    interval_heading,
    of_rows,
    other_side,
    picked,
    rate_heading,
    ratio_row,
    ratio_scale,
    reference_of,
    size,
    with_worse,
)

_CODES = (
    "pools_disagree",
    "many_pools",
    "pooling_",
    "gap_remains",
    "gap_unsettled",
    "stratum_gap",
    "no_like_with_like",
)


def views(audit: Audit) -> Iterator[View]:
    if not audit.settings.within:
        return
    told = (finding for finding in audit.findings if finding.code.startswith(_CODES))
    # That no pooled figure holds must be read before the figure is.
    yield from (Note(each.message, each) for each in sorted(told, key=lambda each: each.code != "pools_disagree"))
    for kind in (DECISIONS, LABELS):
        for attribute, grid in grids(audit.select(kind.dimension, model="", variant="")).items():
            if any(having(grid, ADJUSTED)):
                yield _adjusted(audit, kind, attribute, grid)
                yield from pooled.tests(audit, kind, attribute, _factor(audit))
                yield from _levels(audit, kind, attribute, grid)
        yield from pooled.counts(audit, kind, _factor(audit))


def _factor(audit: Audit) -> str:
    """The layer has the auditor's name for it."""
    return next((layer.column for layer in audit.layers if layer.kind == STRATA), audit.settings.factor)


def _reference(grid: Grid, item: str) -> str:
    """An audit of an earlier release has one reference for all."""
    own = any(name.startswith("reference:") for figures in grid.values() for name in figures)
    return reference_of(grid, f"reference:{item}" if own else "reference")


def _adjusted(audit: Audit, kind: OutcomeKind, attribute: str, grid: Grid) -> Table:
    reference, rows = _reference(grid, ADJUSTED), list[Row]()
    for group, f in having(grid, ADJUSTED):
        start = (group, _pooled(audit, kind, grid, group, reference))
        row = ratio_row(start, f[ADJUSTED], group == reference, picked(f, (kind.rate, f"p_value:{ADJUSTED}")))
        rows += with_worse(audit, row, other_side(f, ADJUSTED, ADJUSTED_ADVERSE))
    return Table(
        f"{kind.noun.capitalize()}s by {attribute}, allowing for {_factor(audit)}",
        (attribute, "pooled", "like with like", interval_heading(audit)),
        tuple(rows),
        ratio_scale((row.bar for row in rows if row.bar), audit.settings.impact_band, 1),
        f"Reference: {reference}. This helps only if the factor is itself legitimate.",
    )


def _pooled(audit: Audit, kind: OutcomeKind, grid: Grid, group: str, reference: str) -> str:
    """Against this table's reference, which need not be that of the pooled table."""
    if group == reference or not reference:
        return ""
    ours, theirs = (grid[name][kind.rate].rate for name in (group, reference))
    if not (ours and theirs):
        return WITHHELD
    pair = (ours, theirs) if audit.settings.helps else (ours.opposite, theirs.opposite)
    return show(kind.ratio, ratio(*pair, audit.settings.confidence).value)


def _levels(audit: Audit, kind: OutcomeKind, attribute: str, grid: Grid) -> Iterator[Table]:
    rows: list[Row] = []
    order = {level: at for at, level in enumerate(audit.levels(STRATA))}
    rates = [f for figures in grid.values() for f in figures.values() if f.metric == kind.rate and f.item]
    references = {level: _reference(grid, level) for level in {rate.item for rate in rates}}
    only = next(iter(references)) if len(references) == 1 else ""
    for rate in sorted(rates, key=lambda figure: order.get(figure.item, 0)):
        start = (rate.group if only else f"{rate.item}: {rate.group}", size(rate), cell(rate))
        figures, is_reference = grid[rate.group], rate.group == references[rate.item]
        if impact := figures.get(f"{kind.ratio}:{rate.item}"):
            others = (f"{name}:{rate.item}" for name in ("adverse_ratio", *WIDEST_IN_STRATUM.values()))
            rows += with_worse(audit, ratio_row(start, impact, is_reference, [rate]), picked(figures, others))
        else:
            rows.append(Row((*start, "reference" if is_reference else "", ""), (rate,)))
    if rows:
        settings, which = audit.settings, "some pools of" if audit.fact(MANY_POOLS) else "each"
        where = f"where {_factor(audit)} is {only}" if only else f"in {which} {_factor(audit)}"
        yield Table(
            f"{kind.noun.capitalize()}s by {attribute} {where}",
            (
                attribute if only else f"{_factor(audit)}: {attribute}",
                "people",
                rate_heading(audit, kind.rate),
                "ratio",
                interval_heading(audit),
            ),
            tuple(rows),
            ratio_scale((row.bar for row in rows if row.bar), settings.impact_band, 1),
            of_rows(audit).strip(),
        )
