"""Pay gaps per category of worker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...counting.cases import Membership
from ...counting.groups import MAX_GROUPS
from ...metrics.counts import FEWEST
from ...metrics.regressions import PAY, PAY_LIMIT
from ...progress import stoppable
from ...result import INCONCLUSIVE, MISSING, UNDEFINED, Finding, Measurement
from ...text import counted, listed
from .analysis import Analysis
from .groups import Groups
from .pay_gaps import gaps_of_parts

SOLVABLE = 3
"""Up to so many categories, their gaps and the groups' means are equations enough to find their own means."""


def per_category(analysis: Analysis, attribute: Membership, parts: dict[str, Any], reference: str) -> Iterator[Groups]:
    """Records only gaps, since with each category's means the totals would give away the rest. Yields those shown."""
    cases, stratum = analysis.cases, analysis.context.counts.reading.stratum
    assert stratum
    place, words = Measurement(PAY, attribute=attribute.name), analysis.words
    factor, present = words.column(stratum.name), np.flatnonzero(np.bincount(cases.strata)).tolist()
    if len(present) > MAX_GROUPS:
        message = f"Skipped the gaps per category: {factor} has more than the limit of {MAX_GROUPS} levels."
        analysis.entries.append(place.at(item="categories").finding("skipped", UNDEFINED, message))
        return
    order = np.argsort(cases.strata, kind="stable")
    named, thin = analysis.context.references.get(attribute.name, ""), []
    for level, rows in stoppable(
        zip(present, np.split(order, np.flatnonzero(np.diff(cases.strata[order])) + 1), strict=True)
    ):
        rows = rows[attribute.known[rows]]
        known = {model: rows[np.isfinite(values[rows])] for model, values in parts.items()}
        own = {
            m: Groups(attribute, cases.matrix(attribute.term, r), parts[m][r], named=named) for m, r in known.items()
        }
        whole, here = own[""], Measurement(PAY, item=stratum.groups[level])
        names = [attribute.groups[each] for each in whole.recordable]
        if len(set(names) - attribute.unknown) > 1:
            sizes = {group: float(whole.people[group]) for group in whole.recordable}
            local = (
                reference if reference in names else replace(whole, named="").reference(analysis.settings, here, sizes)
            )
            gaps_of_parts(analysis, own, here, local, with_levels=False)
            yield whole
        elif len(whole.matrix):
            thin.append(level)
    if thin:
        message = (
            f"{len(thin):,} of the {counted(len(present), 'category', 'categories')} of {factor} "
            f"{'has' if len(thin) == 1 else 'have'} no gap by {words.column(attribute.name)}, for want of two "
            f"groups of {FEWEST} or more{_named(analysis, stratum.name, [stratum.groups[each] for each in thin])}."
        )
        analysis.entries.append(place.finding("categories_not_judged", UNDEFINED, message, 0.5))


def leaves_a_few(whole: Groups, categories: Sequence[Groups]) -> bool:
    """Whether a group's mean, less what so few categories' gaps imply, would be that of a few people outside them."""
    shown = (sum(each.people[group] for each in categories if group in each.recordable) for group in whole.recordable)
    outside = (whole.people[group] - inside for group, inside in zip(whole.recordable, shown, strict=True))
    return 0 < len(categories) <= SOLVABLE and any(0 < each < FEWEST for each in outside)


def _named(analysis: Analysis, factor: str, levels: Sequence[str]) -> str:
    """Where most are a few people each, their names would be those of people."""
    return "" if analysis.context.counts.reading.many_pools else f": {analysis.words.groups(factor, levels, 6)}"


def unsettled_categories(analysis: Analysis, figures: Sequence[Measurement]) -> Iterator[Finding]:
    """The directive asks for a justification from 5%, whether or not chance could explain the gap."""
    wide: dict[str, dict[str, Measurement]] = {}
    for each in figures:
        is_unsettled = each.item and each.metric == "mean_pay_gap" and each.verdict == INCONCLUSIVE
        if is_unsettled and abs(each.value or 0) >= PAY_LIMIT - 1e-12 and each.group != MISSING:
            wide.setdefault(each.attribute, {})[each.item] = each
    words, factor = analysis.words, analysis.settings.factor
    for attribute, found in wide.items():
        message = (
            f"By {words.column(attribute)}, the mean pay gap is 5% or more in "
            f"{listed((words.people(factor, level) for level in found), 6)}, although among so many comparisons "
            "chance could explain it."
        )
        place = next(iter(found.values())).at(group="", item="", against="")
        yield place.finding("categories_unsettled", INCONCLUSIVE, message, 1)
