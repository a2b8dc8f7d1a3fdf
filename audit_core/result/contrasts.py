"""The two rates behind a ratio, as an audit recorded them."""

from collections.abc import Callable

from ..metrics.counts import SCORING, SELECTION
from ..metrics.outcome_kinds import DECISIONS, LABELS, OutcomeKind
from ..registry import describe
from ..stats.rates import Rate
from .measurement import Measurement

Finder = Callable[[Measurement], Measurement | None]


def kind_of(figure: Measurement) -> OutcomeKind:
    return LABELS if figure.dimension == LABELS.dimension else DECISIONS


def rate_behind(find: Finder, figure: Measurement, helps: bool) -> Rate | None:
    """A group's own side of a contrast. `helps` says whether the audit's named outcome is the favourable one."""
    if not (contrast := describe(figure.metric).contrast):
        return None
    found = find(figure.at(metric=contrast.rate or kind_of(figure).rate))
    if found is None or found.rate is None:
        return None
    # The Local Law 144 tables record the favourable rate, whichever outcome was named.
    helps = helps or figure.variant in (SELECTION, SCORING)
    return found.rate if contrast.favourable in (None, helps) else found.rate.opposite


def rates_behind(find: Finder, figure: Measurement, other: str, helps: bool) -> tuple[Rate, Rate] | None:
    ours, theirs = (rate_behind(find, place, helps) for place in (figure, figure.at(group=other)))
    return None if ours is None or theirs is None else (ours, theirs)
