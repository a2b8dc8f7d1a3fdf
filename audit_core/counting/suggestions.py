"""Columns that may hold a protected attribute or an outcome, going by their names and values.

These are suggestions for the user to confirm: a column with an unusual name is missed, and nothing here says
which outcome is the good one.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .names import Ground, ground_of, has_word, words_of

if TYPE_CHECKING:
    from .profile import ColumnProfile

MOST_TICKED = 4
MOST_CATEGORIES = 30

_ROLES = {
    "prediction": "pred* decision decided approv* accepted hired selected admitted granted call score",
    "label": "label truth actual observed outcome target class y default repaid recid* credit",
    "score": "score prob* risk rating logit",
    "count": "count n freq* people applicants",
    "period": "date time month year quarter applied",
    "person": "id person customer client applicant candidate employee patient user household",
    "weight": "weight* wt* wgt*",
}


def protected_columns(columns: Sequence["ColumnProfile"]) -> dict[str, Ground]:
    """Every column that may be protected. `likely` is left on the first usable one of a few grounds."""
    found: dict[str, Ground] = {}
    ticked: set[str] = set()
    for column in columns:
        if ground := ground_of(column.name, column.examples):
            usable = column.distinct > 1 and (column.kind == "number" or column.distinct <= MOST_CATEGORIES)
            likely = ground.likely and usable and ground.name not in ticked and len(ticked) < MOST_TICKED
            found[column.name] = ground._replace(likely=likely)
            ticked |= {ground.name} if likely else set()
    return found


def ranked_for(role: str, columns: Sequence["ColumnProfile"]) -> list["ColumnProfile"]:
    """The columns in the order in which to offer them as the label, prediction, score and so on."""

    def misfit(column: "ColumnProfile") -> tuple[bool, bool, bool]:
        few = 2 <= column.distinct <= (4 if role in ("label", "prediction") else MOST_CATEGORIES)
        fits = {
            "score": column.kind == "number" and column.distinct > 2,
            "target": column.kind == "number" and column.distinct > 2,
            "count": column.kind == "number",
            "weight": column.kind == "number",
            "person": column.distinct > MOST_CATEGORIES,
            "period": column.kind == "date",
        }.get(role, few)
        binary = column.distinct == 2 or role not in ("label", "prediction")
        return not fits, not has_word(words_of(column.name), _ROLES.get(role, "")), not binary

    return sorted(columns, key=misfit)
