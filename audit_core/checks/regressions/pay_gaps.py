"""The mean gap, the median gap and the quartiles of some workers: everyone, or one category."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...metrics.counts import FEWEST, ROUNDED_UP_TO
from ...metrics.regressions import OF_PAY, QUARTERS
from ...result import Measurement
from ...stats.quantiles import log_medians, quartile_mass
from .analysis import Analysis
from .gaps import TOO_UNCERTAIN, GapTable, levels, scatter
from .groups import Groups

WILDEST_LOGARITHM = 1.0
FEWEST_RANKED = 10
MAIN, FURTHER = OF_PAY.judged, "further pay"
"""The two families of tests: whole groups' pay, raw and controlled, and its categories and parts."""
STEP = 0.02
"""On the logarithm, what a small group's median is rounded to."""


def gaps_of_parts(
    analysis: Analysis, parts: Mapping[str, Groups], place: Measurement, reference: str, with_levels: bool
) -> None:
    """All pay less basic pay is variable pay, so a group in which only a few get that has no figure on basic pay."""
    settings = analysis.settings
    getting = parts[settings.variable_pay].people if settings.variable_pay in parts and settings.variable_pay else ()
    few = {
        group: "it would give away the variable pay of a few" for group, size in enumerate(getting) if 0 < size < FEWEST
    }
    for model, groups in parts.items():
        _gaps(analysis, groups, place.at(model=model), reference, with_levels, few if model == settings.pay else {})


def _gaps(
    analysis: Analysis, groups: Groups, place: Measurement, reference: str, with_levels: bool, lacking: dict[int, str]
) -> None:
    """Basic pay is not judged, as all pay would say the same. Nor is anything in a category but its mean."""
    settings, place = analysis.settings, groups.place(place)
    if not len(groups.matrix) or (place.item and len(groups.recordable) < 2):
        return
    is_judged = not place.model or (place.model == settings.variable_pay and not place.item)
    family = FURTHER if place.item or place.model else MAIN
    means = {"mean_pay_gap": groups.means.groups.logarithms()}
    table = GapTable(
        settings,
        place,
        groups,
        reference,
        means,
        WILDEST_LOGARITHM,
        judged=is_judged,
        lacking=_vague(groups) | lacking,
        scatter=partial(scatter, groups.means, groups.outcome, relative=True),
    )
    analysis.add(family, table)
    analysis.entries += levels(table, "mean_pay", groups.means.groups) if with_levels else ()
    if groups.attribute.is_estimated or (place.model and place.item):
        return
    order = np.argsort(groups.outcome)
    medians = log_medians(groups.matrix, groups.outcome, order)
    # The median of a few is someone's own pay, and so would be the other group's median less the gap.
    is_rounded = (np.array(groups.people) <= ROUNDED_UP_TO) & (not place.item)
    medians = medians._replace(values=np.where(is_rounded, np.round(medians.values / STEP) * STEP, medians.values))
    is_judged = not (place.item or place.model)
    analysis.add(family, replace(table, estimates={"median_pay_gap": medians}, judged=is_judged, _obstacles={}))
    for group in table.usable if with_levels else ():
        median, here = float(f"{np.exp(medians.values[group]):.12g}"), place.at(group=groups.attribute.groups[group])
        analysis.entries.append(here.of("median_pay", median, n=groups.people[group]))
    analysis.entries += () if place.model else _quartiles(groups, place, order)


def _vague(groups: Groups) -> dict[int, str]:
    """Probabilities that say little can give a mean far above anyone's pay, beside which its error looks small."""
    if not groups.attribute.is_estimated:
        return {}
    wildest = WILDEST_LOGARITHM * np.average(groups.outcome, weights=groups.matrix.sampling.mass)
    return {group: TOO_UNCERTAIN for group in groups.recordable if groups.means.groups.error(group) > wildest}


def _quartiles(groups: Groups, place: Measurement, order: Any) -> Iterator[Measurement]:
    attribute, term = groups.attribute, groups.matrix.terms[0]
    known = (group for group in groups.recordable if attribute.groups[group] not in attribute.unknown)
    if len(ranked := [group for group in known if groups.people[group] >= FEWEST_RANKED]) < 2:
        return
    mass = quartile_mass(term, groups.matrix.sampling.mass, groups.outcome, order[np.isin(term.values[order], ranked)])
    for quarter, parts in zip(QUARTERS, mass, strict=True):
        for group in ranked:
            here = place.at(variant=quarter, group=attribute.groups[group])
            yield here.of("pay_quartile_share", float(parts[group] / parts.sum()), n=groups.people[group])
