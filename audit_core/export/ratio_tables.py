"""A table of ratios as a page prints it, which has room for what a terminal keeps behind its key for explanations."""

from dataclasses import replace

from ..metrics.counts import ADVERSE_RATIOS
from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..registry import describe, dimension
from ..result import Audit, Measurement
from ..result.formatting import show_figure
from ..result.widest import underlying
from ..views.sections.grid import INDENT, as_heading, rate_heading
from ..views.tables import cells_of
from ..views.types import Row, Table

TESTS = {"z": "SD (z)", "p_value": "p-value"}


def in_full(audit: Audit, table: Table) -> Table:
    table = replace(table, rows=tuple(replace(row, cells=cells_of(table, row)) for row in table.rows))
    return _with_tests(_with_further_ratios_named(audit, _with_opposite(audit, table)))


def _with_opposite(audit: Audit, table: Table) -> Table:
    """Where the named outcome is adverse, the rate that the impact ratio compares stands beside it."""
    metrics = {figure.metric for row in table.rows for figure in row.about}
    kind = next((each for each in (DECISIONS, LABELS) if each.rate in metrics), None)
    if audit.settings.helps or not kind or rate_heading(audit, kind.rate) not in table.columns[1:]:
        return table
    at = table.columns.index(rate_heading(audit, kind.rate), 1) + 1

    def widened(row: Row) -> Row:
        rate = next((each for each in row.about if each.metric == kind.rate), None)
        text = "" if not rate else show_figure(rate if rate.value is None else rate.of(rate.metric, 1 - rate.value))
        return replace(row, cells=(*row.cells[:at], text, *row.cells[at:]))

    heading = as_heading(_compared(audit, Measurement(kind.dimension, metric=kind.ratio)))
    columns = (*table.columns[:at], heading, *table.columns[at:])
    return replace(table, columns=columns, rows=tuple(map(widened, table.rows)))


def _compared(audit: Audit, ratio: Measurement) -> str:
    """What happens to people at the rate that a ratio compares."""
    metric, words = underlying(ratio).metric, audit.words.at(ratio.variant)
    if describe(metric).is_error_ratio or metric == "precision_ratio":
        return words.error(metric)
    named = (metric in ADVERSE_RATIOS) != audit.settings.helps
    return words.labelled(named) if ratio.dimension == LABELS.dimension else words.decided(named)


def _with_further_ratios_named(audit: Audit, table: Table) -> Table:
    """Those in the rows under a group's own, of which the first is also read out."""
    rows, note = [], ""
    for row in table.rows:
        if row.about and row.cells[0].startswith(INDENT) and not dimension(row.about[0].dimension).regressed:
            figure = row.about[0]
            said, other = _compared(audit, figure), figure.against or "the reference"
            name = f"{as_heading(said)} vs {other}"
            row = replace(row, cells=(INDENT + name, *row.cells[1:]))
            if not note and figure.value is not None:
                note = (
                    f" A row such as “{name}” is a further ratio for the group above it. {figure.group}: {said} "
                    f"{show_figure(figure)} times as often as {other}."
                )
        rows.append(row)
    return replace(table, rows=tuple(rows), note=(table.note + note).strip())


def _with_tests(table: Table) -> Table:
    tests = [name for name in TESTS if any(figure.metric == name for row in table.rows for figure in row.about)]

    def cell(row: Row, name: str) -> str:
        figure = next((each for each in row.about if each.metric == name), None)
        if figure and name == "z" and figure.value is not None:
            return f"{figure.value:z.2f}"
        return show_figure(figure) if figure else ""

    rows = (replace(row, cells=(*row.cells, *(cell(row, name) for name in tests))) for row in table.rows)
    return replace(table, columns=(*table.columns, *map(TESTS.__getitem__, tests)), rows=tuple(rows))
