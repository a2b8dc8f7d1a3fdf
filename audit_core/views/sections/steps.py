"""The tables of a decision, drawn for each stage or cut."""

from collections.abc import Iterator
from dataclasses import replace

from ...metrics.outcome_kinds import DECISIONS
from ...result import SERIOUS, Audit
from ...result.steps import of_step
from ..types import Row, Table
from . import strata
from .grid import grids, having, impact_table


def at_step(table: Table, step: str) -> Table:
    """A table that was drawn from `of_step`, with its title and figures saying which step it is of."""

    def row(each: Row) -> Row:
        about = tuple(figure.at(variant=step) for figure in each.about)
        return replace(each, about=about, bar=each.bar and each.bar.at(variant=step))

    title = table.title.replace("Decisions", step[:1].upper() + step[1:], 1)
    return replace(table, title=title, rows=tuple(map(row, table.rows))) if step else table


def everyone_passed(audit: Audit, step: str) -> bool:
    """Of those whose figures are shown."""
    rates = audit.select(DECISIONS.dimension, model="", variant=step, metric=DECISIONS.rate)
    return {each.value for each in rates} - {None} == {int(audit.settings.helps)}


def tables(audit: Audit) -> Iterator[Table]:
    """For each step and attribute, and in strata where those show a gap."""
    for step in (each for each in audit.settings.steps if not everyone_passed(audit, each)):
        alone = of_step(audit, step)
        for attribute, grid in grids(alone.select(DECISIONS.dimension, model="")).items():
            if any(having(grid, DECISIONS.rate)):
                title = f"Decisions by {attribute}"
                yield at_step(impact_table(alone, title, attribute, grid, DECISIONS.rate, DECISIONS.ratio), step)
        telling = {(each.attribute, each.item) for each in alone.findings if each.item and each.verdict in SERIOUS}
        for view in strata.views(replace(alone, findings=())) if telling else ():
            if isinstance(view, Table):
                rows = tuple(r for r in view.rows if r.about and (r.about[0].attribute, r.about[0].item) in telling)
                if rows:
                    yield at_step(replace(view, rows=rows), step)
