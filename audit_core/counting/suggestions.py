"""Columns that may hold a protected attribute or an outcome, going by their names and values.

These are suggestions for the user to confirm: a column with an unusual name is missed, and nothing here says
which outcome is the good one.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..settings import Settings, editing
from ..settings.probability_editing import with_set
from ..text import names_a_birth
from .dates import is_date
from .names import Ground, describes_a_figure, ground_of, has_word, words_of
from .probability_suggestions import may_be_a_probability, suggested_sets

if TYPE_CHECKING:
    from .profile import ColumnProfile

MOST_TICKED = 4
MOST_CATEGORIES = 30
APPLICANTS = "count n freq* people applicants applied applications candidates total"
SELECTED = "selected selections hired hires approved admitted offers"
AMOUNTS_OF_PAY = "pay salary salaries wage wages compensation remuneration earnings"

_ROLES = {
    "prediction": "pred* decision decided approv* accepted hired selected admitted granted call score "
    "action deny denied refused",
    "label": "label truth actual observed outcome target class y default repaid recid* credit",
    "score": "score prob* risk rating logit rank ranking",
    "pay": AMOUNTS_OF_PAY,
    "selected": SELECTED,
    "ranking": "list requisition req query search vacancy job",
    "status": "status disposition stage outcome result",
    "count": APPLICANTS,
    "period": "date time month year quarter applied",
    "person": "id person customer client applicant candidate employee patient user household",
    "weight": "weight* wt* wgt*",
}


def protected_columns(columns: Sequence["ColumnProfile"]) -> dict[str, Ground]:
    """Every column that may be protected. `likely` is left on the first usable one of a few grounds."""
    found: dict[str, Ground] = {}
    ticked: set[str] = set()
    for column in (each for each in columns if not each.part_of):
        born = is_birth_date(column)
        if ground := Ground("age", likely=True) if born else ground_of(column.name, column.examples):
            usable = column.distinct > 1 and (column.kind == "number" or column.distinct <= MOST_CATEGORIES)
            usable = bool(application_date(columns)) if born else usable and not may_be_a_probability(column)
            likely = ground.likely and usable and ground.name not in ticked and len(ticked) < MOST_TICKED
            found[column.name] = ground._replace(likely=likely)
            ticked |= {ground.name} if likely else set()
    return found


def is_birth_date(column: "ColumnProfile") -> bool:
    """A placeholder such as 'unknown' may be among the commonest values."""
    return names_a_birth(column.name) and 2 * sum(map(is_date, column.examples)) > len(column.examples)


def gives_ages(column: "ColumnProfile") -> bool:
    """Whether it divides people only as the years since each date."""
    return is_birth_date(column) or (column.kind == "date" and column.distinct > MOST_CATEGORIES)


def application_date(columns: Sequence["ColumnProfile"]) -> str:
    dates = (each.name for each in columns if each.kind == "date" and not is_birth_date(each))
    return next((name for name in dates if has_word(words_of(name), "appl* submi* received")), "")


def with_likely_attributes(settings: Settings, columns: Sequence["ColumnProfile"]) -> Settings:
    likely = {name for name, ground in protected_columns(columns).items() if ground.likely}
    for column in (each for each in columns if each.name in likely):
        if is_birth_date(column):
            settings = editing.with_age(settings, column.name, settings.age_on or application_date(columns))
        else:
            settings = editing.toggled(settings, [each.name for each in columns], column.name)
    for attribute, ground in suggested_sets(columns):
        settings = with_set(settings, attribute) if ground and ground.likely else settings
    return settings


def ranked_for(role: str, columns: Sequence["ColumnProfile"]) -> list["ColumnProfile"]:
    """The columns in the order in which to offer them as the label, prediction, score and so on."""

    def misfit(column: "ColumnProfile") -> tuple[bool, bool, bool]:
        words = words_of(column.name)
        # A lender's action has a code for each way in which an application can end.
        outcomes = 10 if has_word(words, "action decision outcome") else 4
        few = 2 <= column.distinct <= (outcomes if role in ("label", "prediction") else MOST_CATEGORIES)
        fits = {
            "score": column.kind == "number" and column.distinct > 2,
            "target": column.kind == "number" and column.distinct > 2,
            "pay": column.is_quantity,
            "variable_pay": column.is_quantity,
            "price": column.is_quantity,
            "control": column.distinct > 1 and (column.kind == "number" or few),
            "selected": column.is_quantity,
            "ranking": column.kind != "number" and 1 < column.distinct < column.rows,
            "status": 2 < column.distinct <= MOST_CATEGORIES,
            "count": column.kind == "number",
            "weight": column.kind == "number",
            "person": column.distinct > MOST_CATEGORIES,
            "period": column.kind == "date",
        }.get(role, few)
        binary = column.distinct == 2 or role not in ("label", "prediction")
        return not fits, not has_word(words, _ROLES.get(role, "")) or describes_a_figure(column.name), not binary

    return sorted(columns, key=misfit)
