from collections.abc import Iterator

from ...checks.ll144_scope import is_decided
from ...metrics.counts import SCORING, SELECTION
from ...result import Audit, Measurement
from ..types import Note, Row, Table, View
from .grid import Grid, cell, grids, having, picked, reference_of

_WORDS = {SELECTION: ("selection rate", "selected"), SCORING: ("scoring rate", "beyond median")}


def figures(audit: Audit) -> list[Measurement]:
    """Those of the tool. An audit from release 0.1 may hold the labels' rates in their place."""
    decided = is_decided(audit.settings)
    return [
        figure
        for figure in audit.select("fairness")
        if figure.variant == SCORING or (figure.variant == SELECTION and (decided or figure.model))
    ]


def views(audit: Audit) -> Iterator[View]:
    found: dict[tuple[str, str, str], list[Measurement]] = {}
    for figure in figures(audit):
        found.setdefault((figure.model, figure.variant, figure.item), []).append(figure)
    if found:
        yield Note("Each impact ratio is a rate over the highest rate in its table. The law sets no pass mark.")
        yield from (Note(each.message, each) for each in audit.findings if each.code == "ll144_many_pools")
    several = len({model for model, _, _ in found}) > 1
    for (model, variant, level), own in found.items():
        whose = f" {audit.words.where(model, '')}".rstrip() or f" ({model})" * bool(several and model)
        where = whose + f", {audit.settings.factor} {level}" * bool(level)
        # The highest rate's mark comes first among the figures, and must not move its row.
        ordered = sorted(own, key=lambda figure: figure.metric == "reference")
        for attribute, grid in grids(figure.at(item="") for figure in ordered).items():
            yield _table(audit, variant, attribute, grid, where)


def _table(audit: Audit, variant: str, attribute: str, grid: Grid, where: str) -> Table:
    rate, chosen = _WORDS[variant]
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
    repeats, totals = audit.fact("person"), grid[""]
    note += f"{'Assessments' if repeats else 'People'} of unknown category: {cell(totals['unknown'])}."
    if "unknown_people" in totals:
        note += f" People behind those: {cell(totals['unknown_people'])}."
    if any(having(grid, "left_out")):
        note += " A category that is left out makes up under 2% of this table's data."
    if variant == SCORING:
        note += f" Counted: {audit.fact('ll144', 'scoring')}."
    columns = (attribute, "assessments" if repeats else "applicants", chosen, rate, "impact ratio")
    return Table(f"{rate.capitalize()}s by {attribute}{where}", columns, rows, note=note)
