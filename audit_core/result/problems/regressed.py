"""Sentences on the gaps that regressions give, for findings and for problems."""

from collections.abc import Iterator

from ...metrics.counts import LINEAR
from ...metrics.regressions import (
    CONTROLLED,
    ESTIMATED,
    GAUGES,
    OF_AMOUNTS,
    OF_DECISIONS,
    OF_PAY,
    PAY,
    PERCENT,
    UNIT,
    WALKS,
)
from ...text import capitalised, listed
from ..formatting import amount, show, show_interval
from ..gauges import between, is_behind, recorded
from ..measurement import Measurement
from ..results import Results
from ..verdicts import CLEAR, SERIOUS

ALIKE = "among people who are alike"
_CONTROLLED = {
    "amount_difference": "controlled_difference",
    "mean_pay_gap": "controlled_pay_gap",
    "median_pay_gap": "controlled_pay_gap",
}
_RAW = {walk.judged: walk.raw for walk in (OF_AMOUNTS, OF_PAY)}


def column_of(results: Results, place: Measurement) -> str:
    """That of the amount that a figure is about."""
    return place.model or (results.settings.pay if place.dimension == PAY else results.settings.score)


def amount_name(results: Results, place: Measurement) -> str:
    return "pay" if place.dimension == PAY and not place.model else results.words.column(column_of(results, place))


def is_percent(results: Results, place: Measurement) -> bool:
    return place.dimension == CONTROLLED and results.fact(UNIT, column_of(results, place)) == PERCENT


def basis_points(value: float, sign: str = "") -> str:
    return f"{value * 100:{sign}z,.{0 if abs(value) >= 1 else 1}f}"


def controls_of(results: Results, attribute: str = "") -> str:
    names = (each.column for each in results.settings.control if each.column.casefold() != attribute.casefold())
    return listed(map(results.words.column, names), 4)


def unfavourable(results: Results, place: Measurement) -> str:
    """What happens to whoever does not get the favourable outcome."""
    words, named = results.words.at(place.variant), not results.settings.helps
    return words.decided(named) if results.settings.decides else words.labelled(named)


def _gap(results: Results, place: Measurement) -> Measurement | None:
    """Against the group that its place names, whichever the reference is."""
    if found := recorded(results.find, place):
        return None if found.value is None else found
    ours, theirs = results.find(place), results.find(place.at(group=place.against))
    if ours and theirs and (derived := between(ours, theirs)).value is not None:
        return place.of(place.metric, *derived).at(against=place.against)
    return None


def _size(results: Results, figure: Measurement) -> str:
    """As in '9.1 basis points higher' or '23% lower'."""
    value = figure.value or 0
    if figure.dimension == PAY:
        return f"{show(figure.metric, abs(value))} {'lower' if value > 0 else 'higher'}"
    size = f"{basis_points(abs(value))} basis points" if is_percent(results, figure) else amount(abs(value))
    return f"{size} {'higher' if value > 0 else 'lower'}"


def _interval(results: Results, figure: Measurement) -> str:
    if figure.metric != OF_DECISIONS.judged and figure.low is not None and figure.high is not None:
        # Turned to read in the direction that the sentence names.
        ends = sorted(end * (-1 if (figure.value or 0) < 0 else 1) for end in (figure.low, figure.high))
        if is_percent(results, figure):
            return f"interval {basis_points(ends[0])} to {basis_points(ends[1])} basis points"
        figure = figure.at(low=ends[0], high=ends[1])
    return f"interval {show_interval(figure)}"


def _who(results: Results, place: Measurement) -> str:
    words = results.words
    under = f"under '{words.column(place.model)}'" if place.model in results.settings.prediction else ""
    return ", ".join(
        filter(None, (words.people(place.attribute, place.group), words.where(place.variant, place.item), under))
    )


def _pair(results: Results, place: Measurement, metric: str, turned: bool = False) -> str:
    """As in '24.1% against 15.8%', if both groups' figures are given."""
    found = (results.find(place.at(metric=metric, group=group)) for group in (place.group, place.against))
    values = [each.value for each in found if each and each.value is not None]
    return " against ".join(show(metric, 1 - each if turned else each) for each in values) * (len(values) == 2)


def of_gap(results: Results, place: Measurement) -> Iterator[str]:
    """A headline and further sentences, unless the figure is withheld."""
    if place.metric not in GAUGES or not place.against or not (figure := _gap(results, place)):
        return
    who, other = _who(results, place), results.words.other(place.attribute, place.against)
    interval, same = _interval(results, figure), f"with the same {controls_of(results, place.attribute)}"
    if place.metric == OF_DECISIONS.judged:
        yield f"{who}: more often {unfavourable(results, place)} than {other}, {ALIKE}"
        rates = _pair(results, place, "controlled_rate", turned=results.settings.helps)
        yield f"{capitalised(f'{rates} {same}'.strip())} (odds ratio {show(place.metric, figure.value)}, {interval})."
        yield from _corrected(results, place)
        return
    kind = {"mean_pay_gap": "mean ", "median_pay_gap": "median "}.get(place.metric, "")
    headline = f"{who}: {kind}{amount_name(results, place)} {_size(results, figure)} than {other}"
    if place.metric in _RAW:
        yield f"{headline}, {ALIKE}"
        raw = _gap(results, place.at(metric=_RAW[place.metric]))
        before = f" Without controls it is {_size(results, raw)}{_of_whom(results, raw)}." if raw else ""
        yield f"{capitalised(same)} ({interval}).{before}"
        yield from _corrected(results, place)
        return
    left = None if place.item else _gap(results, place.at(metric=_CONTROLLED[place.metric]))
    yield headline + f", but not {ALIKE}" * bool(left and left.verdict == CLEAR)
    level = {"mean_pay_gap": "mean_pay", "median_pay_gap": "median_pay"}.get(place.metric, "mean_amount")
    levels = _pair(results, place, level)
    told = (
        f"{capitalised(kind or 'mean ')}{levels} (for the gap, {interval})." if levels else f"{capitalised(interval)}."
    )
    # A few very high earners can make a gap in means, and the regression is on the logarithm.
    median = _gap(results, place.at(metric="median_pay_gap")) if place.metric == "mean_pay_gap" else None
    yield f"{told} The median is {_size(results, median)}." if median else told
    if left:
        raw = _gap(results, left.at(metric=_RAW[left.metric])) if place.dimension == PAY else None
        before = f", against {_size(results, raw)} without controls" if raw else ""
        size = f"{'typical pay' if raw else 'it'} is {_size(results, left)} ({_interval(results, left)})"
        yield f"{capitalised(same)}, {size}{before}.{_no_excuse(left)}"


def _of_whom(results: Results, raw: Measurement) -> str:
    """The raw gap of a fit leaves out whoever lacks a control, and so can differ from the one that is judged."""
    whole = _gap(results, raw.at(metric="amount_difference"))
    return " among those with every control" if whole and _size(results, whole) != _size(results, raw) else ""


def _corrected(results: Results, place: Measurement) -> Iterator[str]:
    if figure := _gap(results, place.at(metric=WALKS[place.metric].corrected)):
        is_odds = place.metric == OF_DECISIONS.judged
        size = f"the odds ratio is {show(place.metric, figure.value)}" if is_odds else f"it is {_size(results, figure)}"
        yield f"Corrected for what the controls tell of the groups, {size}."


def _no_excuse(left: Measurement) -> str:
    return "" if left.verdict in SERIOUS else " That does not clear the raw gap."


def among_alike(results: Results, lead: Measurement) -> Iterator[str]:
    """What the controls leave of a group's raw gap in the outcome."""
    place = lead.at(dimension=CONTROLLED, item="", metric=OF_DECISIONS.judged)
    if not (place.against and (figure := _gap(results, place))):
        return
    odds = f"odds ratio {show(place.metric, figure.value)}, {_interval(results, figure)}"
    if figure.verdict in SERIOUS or (is_behind(results.settings, figure) and (figure.low or 0) > 1):
        rates = _pair(results, place, "controlled_rate", turned=results.settings.helps)
        still = f"still more often {unfavourable(results, place)}{f': {rates}' * bool(rates)}"
        yield f"{capitalised(ALIKE)}, {still} ({odds})."
    else:
        state = "little or none of it is left" if figure.verdict == CLEAR else "a gap is neither shown nor ruled out"
        yield f"{capitalised(ALIKE)}, {state} ({odds}).{_no_excuse(figure)}"


def estimated(results: Results, place: Measurement) -> Iterator[str]:
    if place.variant == LINEAR and results.fact(ESTIMATED, place.attribute):
        yield f"{capitalised(results.words.column(place.attribute))} is estimated from probabilities."
