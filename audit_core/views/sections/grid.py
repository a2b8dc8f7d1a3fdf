"""What the sections on groups share: figures laid out by group, and the table of rates and ratios."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...metrics.counts import ADVERSE_RATIOS, WIDEST
from ...metrics.outcome_kinds import DECISIONS, LABELS
from ...registry import describe
from ...result import CLEAR, FLAGGED, INCONCLUSIVE, SERIOUS, WARNING, Audit, Measurement, severity
from ...result.formatting import show, show_figure, show_interval
from ...result.widest import is_unsettled_harm, is_widest, underlying
from ..types import Row, Scale, Table

Grid = dict[str, dict[str, Measurement]]
"""Figures by group, then by metric. The group '' is the attribute as a whole."""
INDENT = "  "
"""Before the name of a row that adds a ratio to the one above it."""
_TELLING = (FLAGGED, WARNING, INCONCLUSIVE)
_SIDES = {"tpr_ratio": "TPR", "tnr_ratio": "TNR", "precision_ratio": "precision"}
_SIDES |= dict.fromkeys(ADVERSE_RATIOS, "adverse")


def grids(figures: Iterable[Measurement]) -> dict[str, Grid]:
    """A grid for each attribute. A test's figures are filed as `p_value:impact_ratio`."""
    found: dict[str, Grid] = {}
    for figure in figures:
        if figure.attribute:
            name = f"{figure.metric}:{figure.item}" if figure.item else figure.metric
            found.setdefault(figure.attribute, {}).setdefault(figure.group, {})[name] = figure
    return found


def having(grid: Grid, metric: str) -> Iterator[tuple[str, dict[str, Measurement]]]:
    return ((group, figures) for group, figures in grid.items() if group and metric in figures)


def cell(figure: Measurement | None) -> str:
    return show_figure(figure) if figure else ""


def size(figure: Measurement) -> str:
    return show("count", figure.n) if figure.n is not None else ""


def of_rows(audit: Audit, what: str = "Rates") -> str:
    """For the note of a table in which 6 people can have a rate of 5 in 7."""
    return f" {what} are of rows, and some people have several." if audit.fact("person") else ""


def picked(figures: dict[str, Measurement], metrics: Iterable[str]) -> tuple[Measurement, ...]:
    return tuple(figures[metric] for metric in metrics if metric in figures)


def reference_of(grid: Grid, marker: str = "reference") -> str:
    return next((group for group, _ in having(grid, marker)), "")


def ratio_scale(figures: Iterable[Measurement], *marks: float) -> Scale:
    """Wide enough for the estimates and the band; an interval may run off the end."""
    values = [*marks, *(f.value for f in figures if f.value is not None)]
    return Scale(max(0.0, min(values) - 0.2), min(4.0, max(values) + 0.2), marks)


def ratio_row(name: Sequence[str], ratio: Measurement, is_reference: bool, about: Sequence[Measurement]) -> Row:
    shown = ("reference", "") if is_reference else (cell(ratio), show_interval(ratio))
    return Row((*name, *shown), (ratio, *about), "" if is_reference else ratio.verdict, ratio)


def with_worse(audit: Audit, row: Row, figures: Iterable[Measurement]) -> Iterator[Row]:
    """A ratio's row, then a row for each of these figures that has a worse verdict. No flag stands beside 'clear'."""
    worse = [
        figure
        for figure in figures
        if severity(figure.verdict) < severity(row.verdict if row.verdict in _TELLING else CLEAR)
        or (figure.verdict == row.verdict and figure.against)
        if figure.verdict in SERIOUS or is_widest(figure) or is_unsettled_harm(figure, audit.settings.impact_band)
    ]
    yield replace(row, verdict="") if worse and row.verdict == CLEAR else row
    for figure in worse:
        metric = underlying(figure).metric
        same = not row.about or metric == row.about[0].metric
        name = " ".join(filter(None, ("" if same else _SIDES.get(metric), figure.against and f"vs {figure.against}")))
        cells = (INDENT + (name or "widest"), *[""] * (len(row.cells) - 3), cell(figure), show_interval(figure))
        yield Row(cells, (figure,), figure.verdict, figure if same else None)


def other_side(figures: dict[str, Measurement], ratio: str, complement: str) -> tuple[Measurement, ...]:
    """What else is judged of a group's rate: the ratio of its complement, and both against other comparators."""
    return picked(figures, (f"{WIDEST}:{ratio}", complement, f"{WIDEST}:{complement}"))


def interval_heading(audit: Audit) -> str:
    return f"{audit.settings.confidence * 100:g}% interval"


def rate_words(audit: Audit, rate: str) -> str:
    """What a rate counts, as the auditor would say it."""
    words = audit.words
    return {LABELS.rate: words.labelled(), DECISIONS.rate: words.decided()}.get(rate) or words.error(f"{rate}_ratio")


def rate_heading(audit: Audit, rate: str) -> str:
    return as_heading(rate_words(audit, rate))


def as_heading(said: str) -> str:
    """Where the outcome has no name, one word says as much as 'given the adverse decision'."""
    return re.sub(r"^(?:given|had) the (favourable|adverse) (?:decision|outcome)$", r"\1", said)


def tests_of(ratio: str) -> tuple[str, str]:
    return f"p_value:{ratio}", f"z:{ratio}"


def impact_table(audit: Audit, title: str, attribute: str, grid: Grid, rate: str, ratio: str) -> Table:
    """Each group's rate of the named outcome, and its ratio of the favourable one."""
    settings, reference = audit.settings, reference_of(grid)
    beside = (
        "shortfall",
        "parity_shortfall",
        "pooled_z",
        "mean_difference",
        "adverse_ratio",
        *tests_of(ratio),
        "worst_case_ratio",
        "best_case_ratio",
    )
    rows: list[Row] = []
    for group, figures in having(grid, rate):
        start = (group, size(figures[rate]), cell(figures[rate]))
        if ratio in figures:
            row = ratio_row(start, figures[ratio], group == reference, picked(figures, (rate, *beside)))
            rows += with_worse(audit, row, other_side(figures, ratio, "adverse_ratio"))
        else:
            rows.append(Row((*start, "", ""), (figures[rate],)))
    note = f"Reference: {reference}." if reference else "There is no reference group."
    kept = {each.place for each in audit.findings if each.code == "reference_kept"}
    if reference and grid[reference]["reference"].at(group="").of("") in kept:
        note = f"Reference: {reference}, kept from the earlier audit."
    if not settings.helps:
        escaped = (audit.words.labelled if rate == "base_rate" else audit.words.decided)(named=False)
        note += f" The ratio is for the opposite: {escaped}."
    note += of_rows(audit)
    columns = (attribute, "people", rate_heading(audit, rate), describe(ratio).label)
    scale = ratio_scale((row.bar for row in rows if row.bar), settings.impact_band, 1)
    return Table(title, (*columns, interval_heading(audit)), tuple(rows), scale, note)


def figure_table(title: str, attribute: str, grid: Grid, columns: dict[str, str], note: str = "") -> Table:
    """One row per group, with a column for each of these metrics under its heading."""
    rows = []
    for group, figures in having(grid, next(iter(columns))):
        rows.append(Row((group, *(cell(figures.get(metric)) for metric in columns)), picked(figures, columns)))
    return Table(title, (attribute, *columns.values()), tuple(rows), note=note)


def whole_table(title: str, figures: Iterable[Measurement], note: str = "") -> Table:
    """Figures about an attribute as a whole, one to a row."""
    rows = (Row((describe(f.metric).label, cell(f)), (f,), f.verdict) for f in figures)
    return Table(title, ("figure", "value"), tuple(rows), note=note)
