"""The tests over all pools, for a decision and each of its stages."""

from collections.abc import Iterator

from ...metrics.outcome_kinds import OutcomeKind
from ...metrics.pools import POOLED_TESTS
from ...result import Audit, Measurement
from ..types import Row, Table
from .grid import cell

OVERALL = "Overall"
_COUNTS = ("pools", "pools_unmatched", "pools_not_shown")
_PARITY = (
    "SD is standard deviations from the number expected in each pool. The shortfall to parity shares each pool's "
    "favourable outcomes evenly, so it is smaller than the shortfall at the other group's rate."
)


def _by_place(audit: Audit, kind: OutcomeKind, metrics: tuple[str, ...]) -> dict[Measurement, dict[str, Measurement]]:
    """In order of stage, with all stages together last."""
    order, found = (*audit.settings.steps, ""), dict[Measurement, dict[str, Measurement]]()
    figures = (f for f in audit.select(kind.dimension, model="") if f.metric in metrics and f.variant in order)
    for figure in sorted(figures, key=lambda each: order.index(each.variant)):
        place = Measurement(variant=figure.variant, attribute=figure.attribute, group=figure.group)
        found.setdefault(place, {})[figure.metric] = figure
    return found


def _agreement(figures: dict[str, Measurement]) -> str:
    found = figures.get("homogeneity_p")
    return "one pool" if not found else "cannot be tested" if found.value is None else cell(found)


def _whole(figure: Measurement | None) -> str:
    """A slight lead is not written as -0."""
    return cell(figure and figure.at(value=figure.value and round(figure.value)))


def tests(audit: Audit, kind: OutcomeKind, attribute: str, factor: str) -> Iterator[Table]:
    staged, rows = bool(audit.settings.steps), []
    disagreeing = {(f.dimension, f.variant, f.attribute, f.group) for f in audit.findings if f.code == "pools_disagree"}
    for place, figures in _by_place(audit, kind, POOLED_TESTS).items():
        if place.attribute == attribute and (z := figures.get("pooled_z")):
            name = f"{place.variant or OVERALL}: " * staged + place.group
            agree = "no: " * ((z.dimension, z.variant, attribute, z.group) in disagreeing) + _agreement(figures)
            deviations = cell(z) if z.value is None else f"{z.value:.2f}"
            cells = (name, z.against, deviations, _whole(figures.get("parity_shortfall")), agree)
            rows.append(Row(cells, tuple(figures.values())))
    if rows:
        yield Table(
            f"{kind.noun.capitalize()}s by {attribute}, summed over each {factor}",
            ("stage: " * staged + attribute, "against", "SD", "shortfall to parity", "pools agree (p)"),
            tuple(rows),
            note=_PARITY,
        )


def counts(audit: Audit, kind: OutcomeKind, factor: str) -> Iterator[Table]:
    """Where pools are too many to list, how many there are."""
    staged = bool(audit.settings.steps)
    rows = tuple(
        Row((f"{place.variant or OVERALL}: " * staged + place.attribute, *map(cell, own.values())), tuple(own.values()))
        for place, own in _by_place(audit, kind, _COUNTS).items()
    )
    if rows:
        yield Table(
            f"{kind.noun.capitalize()}s: the pools of {factor}",
            ("stage: " * staged + "attribute", "pools", "nobody to compare", "not shown"),
            rows,
            note="Shown are those with a significant gap, the largest shortfalls, and those that the earlier audit "
            "showed. Among so many, chance alone makes some large shortfalls. A pool of a few people is never named.",
        )
