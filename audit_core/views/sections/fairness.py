from collections.abc import Iterator

from ...checks.fairness.treatment import ERROR_RATES
from ...metrics.outcome_kinds import DECISIONS
from ...result import Audit
from ..types import Table, View
from .estimated import estimated_rates
from .grid import (
    Grid,
    cell,
    figure_table,
    grids,
    having,
    impact_table,
    interval_heading,
    other_side,
    picked,
    rate_words,
    ratio_row,
    ratio_scale,
    reference_of,
    tests_of,
    whole_table,
    with_worse,
)

_RATES = {"accuracy": "accuracy", "tpr": "TPR", "fpr": "FPR", "precision": "precision"}
_RATES |= {"tp": "TP", "fp": "FP", "tn": "TN", "fn": "FN"}
_ERRORS = {"fpr": "False positives", "fnr": "False negatives", "fdr": "False discoveries"}


def views(audit: Audit) -> Iterator[View]:
    yield from estimated_rates(audit, DECISIONS)
    yield from model_views(audit, "")


def model_views(audit: Audit, model: str) -> Iterator[View]:
    """The decisions of one model, or with '' those read from the data. Every impact table comes before the errors."""
    found = grids(audit.select("fairness", model=model, variant=""))
    decided = {attribute: grid for attribute, grid in found.items() if any(having(grid, "selection_rate"))}
    of = f" ({model})" if model else ""
    for attribute, grid in decided.items():
        yield impact_table(audit, f"Decisions by {attribute}{of}", attribute, grid, "selection_rate", "impact_ratio")
    for attribute, grid in decided.items():
        if any(having(grid, "tpr")):
            yield figure_table(f"Right and wrong by {attribute}{of}", attribute, grid, _RATES, _positive(audit))
        for rate in ERROR_RATES:
            if any(having(grid, f"{rate}_ratio")):
                yield _errors(audit, f"{_ERRORS[rate]} by {attribute}{of}", attribute, grid, rate)
        yield whole_table(f"Gaps across {attribute}{of}", grid.get("", {}).values())


def _positive(audit: Audit) -> str:
    return (
        f"TP: rightly {audit.words.decided()}. TN: rightly {audit.words.decided(named=False)}. FP and FN: wrongly so."
    )


def _errors(audit: Audit, title: str, attribute: str, grid: Grid, rate: str) -> Table:
    reference, ratio, band = reference_of(grid), f"{rate}_ratio", audit.settings.error_band
    other = f"{ERROR_RATES[rate]}_ratio"
    rows = tuple(
        row
        for group, f in having(grid, ratio)
        for row in with_worse(
            audit,
            ratio_row(
                (group, cell(f.get(rate))), f[ratio], group == reference, picked(f, (rate, other, *tests_of(ratio)))
            ),
            other_side(f, ratio, other),
        )
    )
    scale = ratio_scale((row.bar for row in rows if row.bar), band, 1, 1 / band)
    columns = (attribute, rate.upper(), "ratio", interval_heading(audit))
    return Table(title, columns, rows, scale, f"{rate.upper()}: {rate_words(audit, rate)}. Reference: {reference}.")
