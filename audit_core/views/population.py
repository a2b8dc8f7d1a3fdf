"""The groups against a population: a table for the Balance tab, and a cell for the overview."""

from ..metrics.population import COMPARED_SHARE, POPULATION_SHARE, REPRESENTATION
from ..result import CLEAR, INCONCLUSIVE, SERIOUS, UNDEFINED, Audit, Measurement, severity
from ..result.formatting import show_figure, show_interval
from .sections.grid import Grid, cell, having, interval_heading, picked, ratio_scale
from .types import Row, Score, Table


def population_table(audit: Audit, attribute: str, grid: Grid) -> Table:
    rows = []
    for group, figures in having(grid, REPRESENTATION):
        ratio, shares = figures[REPRESENTATION], (COMPARED_SHARE, POPULATION_SHARE)
        cells = (group, *(cell(figures.get(metric)) for metric in shares), cell(ratio), show_interval(ratio))
        rows.append(Row(cells, (ratio, *picked(figures, (*shares, "count"))), ratio.verdict, ratio))
    return Table(
        f"Against the population, by {attribute}",
        (attribute, "share", "population", "ratio", interval_heading(audit)),
        tuple(rows),
        ratio_scale((row.bar for row in rows if row.bar), audit.settings.impact_band, 1),
        "Shares are of the people whose group is known and is in the population. A ratio of 1 is the group's due.",
    )


def ratios(audit: Audit, attribute: str) -> list[Measurement]:
    return audit.select("balance", attribute=attribute, metric=REPRESENTATION)


def population_score(audit: Audit, attribute: str) -> Score:
    """The ratio with the worst flag or warning, and otherwise the lowest. It is clear only if all are."""
    every = ratios(audit, attribute)
    measured = [each for each in every if each.value is not None]
    if not measured:
        return Score("-", word=UNDEFINED, tone=UNDEFINED)
    found = [each for each in measured if each.verdict in SERIOUS]
    figure = min(found or measured, key=lambda each: (severity(each.verdict) if found else 0, each.value))
    word = verdict = figure.verdict
    if verdict == CLEAR and (unsure := sum(each.verdict != CLEAR for each in every)):
        word, verdict = f"{unsure} unsettled", INCONCLUSIVE
    return Score(
        show_figure(figure), min(figure.value or 0, 1), audit.words.group(attribute, figure.group), word, verdict
    )
