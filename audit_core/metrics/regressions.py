"""Metrics of controls, prices and pay, and the scales on which their gaps are tested."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .metric import STRATA, Metric, Reveals, Role

CONTROLLED, PAY = DIMENSIONS = "controlled", "pay"
PROBABILITIES, ESTIMATED, ENTERED, UNIT, SAMPLE = "probabilities", "estimated", "control", "unit", "regression sample"
"""Facts: an attribute's columns, that they are not all 0 or 1, how a control entered, an amount's unit, the sample."""
PERCENT = "percent"
WIDEST, WIDEST_IN_CATEGORY = "widest_regression_gap", "widest_category_pay_gap"
QUARTERS = ("lowest quarter", "second quarter", "third quarter", "highest quarter")
"""The variants of `pay_quartile_share`."""
THE_REST = "(the rest)"
"""The item of what no one control accounts for, in a fit that is not linear."""
PAY_LIMIT = 0.05
NEGLIGIBLE = 0.1
"""Of an amount's standard deviation."""


class GapScale(NamedTuple):
    """How a figure comes from a group's estimate less another's, on the scale on which that is near normal."""

    shown: Callable[[float], float]
    working: Callable[[float], float]
    worse: int
    """1 where more is worse for the group, -1 where less is, and 0 where that depends on the amount."""


def _exp(power: float) -> float:
    return math.exp(min(power, 700))


_ODDS = GapScale(lambda apart: _exp(-apart), lambda odds: -math.log(odds), 1)
_AMOUNT = GapScale(float, float, 0)
_PAY = GapScale(lambda apart: 1 - _exp(apart), lambda gap: math.log(max(1 - gap, 1e-300)), 1)
GAUGES = {
    **dict.fromkeys(("odds_ratio", "corrected_odds_ratio"), _ODDS),
    "controlled_impact_ratio": GapScale(_exp, math.log, -1),
    "marginal_effect": GapScale(float, float, -1),
    "raw_effect": GapScale(float, float, -1),
    **dict.fromkeys(("amount_difference", "raw_difference", "controlled_difference", "corrected_difference"), _AMOUNT),
    **dict.fromkeys(
        ("mean_pay_gap", "median_pay_gap", "geometric_pay_gap", "controlled_pay_gap", "corrected_pay_gap"), _PAY
    ),
}


class Walk(NamedTuple):
    """The metrics that lead from a raw gap to what the controls leave of it."""

    raw: str
    part: str
    remaining: str
    judged: str
    corrected: str
    """The judged one, allowing for what the controls tell of groups that are known as probabilities."""


OF_DECISIONS = Walk("raw_effect", "explained_effect", "marginal_effect", "odds_ratio", "corrected_odds_ratio")
OF_AMOUNTS = Walk(
    "raw_difference", "explained_difference", "controlled_difference", "controlled_difference", "corrected_difference"
)
OF_PAY = Walk("geometric_pay_gap", "explained_pay_gap", "controlled_pay_gap", "controlled_pay_gap", "corrected_pay_gap")
WALKS = {walk.judged: walk for walk in (OF_DECISIONS, OF_AMOUNTS, OF_PAY)}
NEED_CONTROLS = {"controlled_rate", "controlled_impact_ratio", *(metric for walk in WALKS.values() for metric in walk)}
PARTS = tuple(walk.part for walk in WALKS.values())

_GAP = Role.OWN_COMPARATOR
_WIDEST = Role.WIDEST | Role.TELLING
_ALIKE = "among people who are alike in the controls"
_PART = "that comes from the groups' differing in the control that the item names. It does not justify that part."
_CORRECTED = (
    "allowing for what the controls tell of groups that are known as probabilities. It assumes that the controls "
    "follow those probabilities only because the groups differ in them. A gap is clear only if this one is too."
)
_OAXACA = "Oaxaca; Blinder"
_DIRECTIVE = "Directive (EU) 2023/970"
_PAY_RULE = "A significant gap is a warning, and is flagged from 5%."

# fmt: off
CONTROLS = (
    Metric("odds_ratio", "odds ratio", f"The group's odds of the unfavourable outcome over the reference's, {_ALIKE}, "
           "from a logistic regression. It is further from 1 than a ratio of rates. A significant gap is a warning, "
           "and is flagged from 1.25, or if the controlled impact ratio is under 0.8.", "ratio", "one",
           reveals=Reveals.CONTRAST, judged=11),
    Metric("corrected_odds_ratio", "corrected odds ratio", f"The odds ratio, {_CORRECTED}", "ratio", "one",
           reveals=Reveals.CONTRAST, role=_GAP),
    Metric("controlled_rate", "controlled rate", "The share of everyone who would get the named outcome if all were "
           "treated as this group is, each with their own values of the controls.", "rate", reveals=Reveals.PEOPLE),
    Metric("controlled_impact_ratio", "controlled impact ratio", "The group's controlled rate of the favourable "
           "outcome over the reference's.", "ratio", "one", reveals=Reveals.CONTRAST, judged=12),
    Metric("marginal_effect", "marginal effect", "The group's controlled rate of the favourable outcome less the "
           "reference's, in percentage points. Below 0, the group is worse off.", "points", "zero",
           reveals=Reveals.CONTRAST, role=_GAP),
    Metric("raw_effect", "raw gap in rates", "The same gap without controls, among the people who have every "
           "control.", "points", "zero", reveals=Reveals.CONTRAST, role=_GAP),
    Metric("explained_effect", "part of the gap in rates", f"The part of the raw gap {_PART}", "points", "", _OAXACA,
           reveals=Reveals.CONTRAST, role=_GAP),
    Metric("control_association", "association of a control", "How closely the control that the item names follows "
           "the attribute: its highest multiple correlation with being in one group, from 0 to 1. From 0.3 it is a "
           "strong proxy, and may carry the very bias that is looked for.", reveals=Reveals.NOBODY),
    Metric(WIDEST, "widest gap", "The figure that the item names, against the comparator that gives the group a "
           "worse verdict than the reference does.", reveals=Reveals.CONTRAST, role=_WIDEST | Role.RESTATES),
)

AMOUNTS = (
    Metric("mean_amount", "mean", "The group's mean price or score, in the column's own units.", "amount",
           reveals=Reveals.PEOPLE),
    Metric("amount_deviation", "standard deviation", "Of the price or score, over everyone. A gap that is surely "
           "under a tenth of it is clear.", "amount", reveals=Reveals.NOBODY),
    Metric("amount_difference", "raw difference", "The group's mean less the reference's, in the column's own units. "
           "A significant gap to the group's cost is a warning.", "amount", "zero", reveals=Reveals.CONTRAST,
           judged=13),
    Metric("controlled_difference", "controlled difference", f"The same difference {_ALIKE}, by least squares. A "
           "significant gap to the group's cost is a warning.", "amount", "zero", reveals=Reveals.CONTRAST, judged=14),
    Metric("corrected_difference", "corrected difference", f"The controlled difference, {_CORRECTED}", "amount", "zero",
           reveals=Reveals.CONTRAST, role=_GAP),
    Metric("raw_difference", "raw difference in the fit", "The difference without controls, among the people who "
           "have every control.", "amount", "zero", reveals=Reveals.CONTRAST, role=_GAP),
    Metric("explained_difference", "part of the difference", f"The part of the raw difference {_PART}", "amount", "",
           _OAXACA, reveals=Reveals.CONTRAST, role=_GAP),
)

PAY_GAPS = (
    Metric("mean_pay", "mean pay", "The group's mean pay.", "amount", reveals=Reveals.PEOPLE),
    Metric("median_pay", "median pay", "Half of the group is paid less, and half more. Of up to 20 people it is "
           "rounded, since it is someone's own.", "amount", reveals=Reveals.GROUP),
    Metric("mean_pay_gap", "mean pay gap", "The reference's mean pay less the group's, as a share of the reference's. "
           f"Above 0, the group is paid less. The item names a category of worker. {_PAY_RULE}", "rate", "zero",
           _DIRECTIVE, reveals=Reveals.CONTRAST, judged=15, layer=STRATA),
    Metric("median_pay_gap", "median pay gap", f"The same for the medians. {_PAY_RULE}", "rate", "zero", _DIRECTIVE,
           reveals=Reveals.CONTRAST, judged=16, layer=STRATA),
    Metric("controlled_pay_gap", "controlled pay gap", f"By what share the group is paid less {_ALIKE}, from a "
           f"regression of the logarithm of pay. {_PAY_RULE}", "rate", "zero", reveals=Reveals.CONTRAST, judged=17),
    Metric("corrected_pay_gap", "corrected pay gap", f"The controlled pay gap, {_CORRECTED}", "rate", "zero",
           reveals=Reveals.CONTRAST, role=_GAP),
    Metric("geometric_pay_gap", "gap in geometric means", "What that regression gives without controls. Very high "
           "pay counts for less in it than in the mean pay gap.", "rate", "zero", reveals=Reveals.CONTRAST, role=_GAP),
    Metric("explained_pay_gap", "part of the pay gap", f"The part of the gap in geometric means {_PART}", "points", "",
           _OAXACA, reveals=Reveals.CONTRAST, role=_GAP),
    Metric("pay_quartile_share", "share of a pay quartile", "The group's share of the quarter of workers, ranked by "
           "pay, that the variant names. Only known groups of ten or more are ranked. Those tied across a boundary "
           "are shared out evenly.", "rate", "", _DIRECTIVE, reveals=Reveals.TABLE, layer=STRATA),
    Metric("variable_pay_share", "share with variable pay", "The share of the group that gets any variable pay.",
           "rate", "", _DIRECTIVE, reveals=Reveals.GROUP),
    Metric(WIDEST_IN_CATEGORY, "widest pay gap in a category", "The mean pay gap in the category that the item names, "
           "against the comparator that gives the group a worse verdict than the reference does.", "rate",
           reveals=Reveals.CONTRAST, role=_WIDEST, layer=STRATA),
)
# fmt: on
