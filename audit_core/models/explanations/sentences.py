"""A case's three explanations in plain words."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...result.words import Words
from ...text import counted, listed
from ..variants import METHODS

if TYPE_CHECKING:
    from .cases import Case, Reason

SHOWN = 6
VISIBLE = 0.005
POOR_FIT = 0.5


def in_words(case: "Case", words: Words) -> "Case":
    """For display, with the auditor's names for its features."""

    def renamed(reasons: "tuple[Reason, ...]") -> "tuple[Reason, ...]":
        return tuple(each._replace(feature=words.column(each.feature)) for each in reasons)

    return replace(
        case,
        shapley=renamed(case.shapley),
        surrogate=renamed(case.surrogate),
        counterfactual=tuple(each._replace(feature=words.column(each.feature)) for each in case.counterfactual),
        fixed=tuple(map(words.column, case.fixed)),
    )


def heading(case: "Case") -> str:
    truth = {True: f" The label is favourable ('{case.opposite}').", False: " The label agrees.", None: ""}
    seen = "" if case.refusal.held_out else " The model was trained on this row."
    decided = f"Row {case.refusal.row}: {case.model} refuses it ('{case.decision}')."
    return decided + truth[case.refusal.wrongly] + seen


def explanations(case: "Case") -> dict[str, list[str]]:
    """The lines of each explanation, under its title."""
    return dict(zip(METHODS.values(), (_shapley(case), _surrogate(case), _counterfactual(case)), strict=True))


def _sides(reasons: "list[Reason]") -> list[str]:
    lines = []
    for title, sign in (("Against the person:", -1), ("In their favour:", 1)):
        if side := [reason for reason in reasons if sign * reason.weight > 0]:
            lines += [title, *(f"{reason.weight:+.2f} {reason.feature} {reason.condition}" for reason in side)]
    return lines


def _visible(reasons: "tuple[Reason, ...]") -> "list[Reason]":
    return [reason for reason in reasons if abs(reason.weight) >= VISIBLE][:SHOWN]


def _shapley(case: "Case") -> list[str]:
    shown = _visible(case.shapley)
    rest = case.shapley[len(shown) :]
    remainder = sum(reason.weight for reason in rest)
    others = [f"{counted(len(rest), 'other')} together: {remainder:+.2f}"] if abs(remainder) >= VISIBLE else []
    total = f"{case.unit.capitalize()} in favour: {case.output:.2f}, from a typical {case.base:.2f}"
    return [*_sides(shown), *others, "", total + ("." if case.exact else " (sampled).")]


def _surrogate(case: "Case") -> list[str]:
    if case.fit is None:
        return ["The model gives every similar case the same output, so there is nothing to fit."]
    caution = " That is too little to rely on." if case.fit < POOR_FIT else ""
    fit = f"This simple rule captures {case.fit:.0%} of how the model treats similar cases.{caution}"
    return [*_sides(_visible(case.surrogate)), "", fit]


def _counterfactual(case: "Case") -> list[str]:
    kept = ["", f"Left as they are: {listed(case.fixed, 6)}."] if case.fixed else []
    if not case.counterfactual:
        return ["No change that the person could make was found to turn this decision.", *kept]
    changes = [f"- {change.feature} from {change.now} to {change.needed}" for change in case.counterfactual]
    return ["To turn it, change:", *changes, *kept]
