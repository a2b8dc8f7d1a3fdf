"""The flags that one of two audits has and the other has not."""

from collections.abc import Iterator

from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..result import FLAGGED, Measurement
from ..result.steps import is_experiment
from ..result.widest import is_widest, underlying
from ..stats.changes import INCOMPARABLE, NEW, NOISE, REAL
from .changes import Change, Comparison, compare
from .matching import OTHER_COMPARATOR, Matching
from .recorded import Recorded


def is_flag(figure: Measurement) -> bool:
    """On a group's treatment, overall or in a stratum."""
    treatment = figure.dimension in (LABELS.dimension, DECISIONS.dimension)
    return figure.verdict == FLAGGED and treatment and bool(figure.group) and not is_experiment(figure)


def raised(comparison: Comparison) -> list[Change]:
    """Flags of the later audit alone. One on a figure that has not moved comes from a setting, and is no news."""
    fresh = set(_only_in(comparison.matching.later, comparison.matching.earlier, comparison.matching))
    anything_moved = not comparison.trends().isdisjoint((*REAL, NOISE))
    return [
        change
        for change in comparison.changes
        if change.figure in fresh and change.change.value != 0
        if anything_moved or change.reason != OTHER_COMPARATOR
    ]


def lifted(comparison: Comparison) -> list[Change]:
    """Flags of the earlier audit alone, as changes from the later audit back to it.

    Seen that way, each keeps the reference that it was flagged against: a cured group may be today's reference.
    """
    later = comparison.matching.later
    if not any(_only_in(comparison.matching.earlier, later, comparison.matching)):
        return []
    return [
        change
        for change in raised(compare(comparison.later, comparison.earlier))
        if change.trend not in (NEW, INCOMPARABLE)
        or change.figure.withheld
        or (change.reason == OTHER_COMPARATOR and _is_measured(later, underlying(change.figure)))
    ]


def _is_measured(audit: Recorded, place: Measurement) -> bool:
    if found := audit.find(place):
        return found.value is not None
    reference = audit.reference(place)
    return reference is not None and audit.names.group(reference) == audit.names.group(place)


def _only_in(one: Recorded, other: Recorded, matching: Matching) -> Iterator[Measurement]:
    """One figure for each flag, and the plain ratio where it has the flag as well as the widest."""
    key, audit = one.names.key, other.audit
    places = [each for each in audit.measurements if each.verdict == FLAGGED]
    places += [each.place for each in audit.findings if each.verdict == FLAGGED]
    known = {key(underlying(each)) for each in places}
    told = set()
    for figure in sorted(filter(is_flag, one.audit.measurements), key=is_widest):
        place = underlying(figure)
        sides = [place]
        # With another reference, the same gap can stand in the row of the other group.
        if not is_widest(figure) and matching.other_reference(place) and (reference := one.reference(place)):
            sides.append(place.at(attribute=reference.attribute, group=reference.group))
        if known.isdisjoint(map(key, sides)) and key(place) not in told:
            told.add(key(place))
            yield figure
