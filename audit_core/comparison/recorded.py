"""The counts behind an audit's recorded figures, so that ratios can be redone without the data."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

from ..metrics import population
from ..metrics.counts import ADJUSTED, KNOWN_ONLY, LIKE_WITH_LIKE_RATIOS, LINEAR
from ..metrics.metric import Contrast, Reveals, Role
from ..metrics.pools import MANY_POOLS
from ..registry import describe
from ..result import Audit, Measurement
from ..result.contrasts import kind_of, rate_behind
from ..result.groups import Parts, folded, intersections
from ..stats.balance import indexes
from ..stats.confusion import Tally
from ..stats.parity import smoothed_edf, summaries
from ..stats.rates import Estimate, Rate, difference, ratio
from ..stats.significance import gap
from ..stats.stratified import mantel_haenszel

MAX_SUMMARISED = 40
"""Groups in a table whose summary figures get an interval, which takes time with the square of this."""


class Names:
    """Knows a group in any of several audits, whatever its case and the order of a pair's parts."""

    def __init__(self, audits: Iterable[Audit]) -> None:
        self._parts: dict[tuple[str, str], Parts] = {}
        for attributes in dict.fromkeys(audit.attributes for audit in audits):
            self._parts |= intersections(attributes)
        self.parts = cache(self._folded)

    def _folded(self, attribute: str, group: str) -> Parts:
        return folded(self._parts.get((attribute, group), ((attribute, group),)))

    def group(self, figure: Measurement) -> Parts:
        return self.parts(figure.attribute, figure.group)

    def key(self, figure: Measurement) -> tuple[object, ...]:
        """What a figure has in common with its counterpart in another audit."""
        return figure.dimension, figure.model, figure.variant, self.group(figure), figure.item, figure.metric

    def table(self, figure: Measurement) -> tuple[object, ...]:
        return figure.dimension, figure.model, figure.variant, self.parts(figure.attribute, "")


def restated(figure: Measurement) -> Measurement:
    """The place of the ratio that a figure restates."""
    return figure.at(item="", metric=figure.item or kind_of(figure).ratio)


def rate_of(figure: Measurement) -> str:
    """The metric that a ratio is redone from."""
    contrast = describe(figure.metric).contrast
    return (contrast and contrast.rate) or kind_of(figure).rate


def combining(contrast: Contrast) -> Callable[[Rate, Rate, float], Estimate]:
    return difference if contrast.subtracted else ratio


def low_is_bad(metric: str, helps: bool) -> bool:
    """Of a ratio: whether the group is worse off under 1."""
    good = {"fpr_ratio": helps, "tpr_ratio": helps, "fnr_ratio": not helps, "tnr_ratio": not helps}
    return good.get(metric, "adverse" not in metric and metric != "fdr_ratio")


class Recorded:
    def __init__(self, audit: Audit, names: Names) -> None:
        self.audit, self.names = audit, names
        self.figures = {self.names.key(figure): figure for figure in audit.measurements}
        self._groups: dict[tuple[object, ...], set[object]] = {}

    def find(self, place: Measurement) -> Measurement | None:
        return self.figures.get(self.names.key(place))

    @cached_property
    def tables(self) -> dict[tuple[object, ...], list[Measurement]]:
        found: dict[tuple[object, ...], list[Measurement]] = {}
        for figure in self.audit.measurements:
            found.setdefault(self.names.table(figure), []).append(figure)
        return found

    @cached_property
    def _by_group(self) -> dict[tuple[object, ...], list[Measurement]]:
        found: dict[tuple[object, ...], list[Measurement]] = {}
        for key, figure in self.figures.items():
            found.setdefault(key[:4], []).append(figure)
        return found

    def of_group(self, place: Measurement) -> list[Measurement]:
        """A group's figures in one table."""
        return self._by_group.get(self.names.key(place)[:4], [])

    @cached_property
    def references(self) -> dict[tuple[object, ...], Measurement]:
        return {
            (*self.names.table(figure), figure.metric, figure.item): figure
            for figure in self.audit.measurements
            if describe(figure.metric).reveals is Reveals.REFERENCE
        }

    def reference(self, figure: Measurement, kind: str = "reference") -> Measurement | None:
        """That of its stratum or of the like-with-like table where these have their own, or else its attribute's."""
        ratio = restated(figure) if Role.RESTATES in describe(figure.metric).role else figure
        table, own = self.names.table(figure), ADJUSTED if ratio.metric in LIKE_WITH_LIKE_RATIOS else ratio.item
        return self.references.get((*table, kind, own)) or self.references.get((*table, kind, ""))

    def rate(self, place: Measurement) -> Rate | None:
        figure = self.find(place)
        return figure.rate if figure else None

    def rates(self, figure: Measurement, reference: Measurement) -> tuple[Rate, Rate] | None:
        """The two rates behind a contrast, against any reference."""
        if figure.variant == LINEAR:
            return None  # Such rates are correlated, which only the recorded intervals allow for.
        places = figure, figure.at(attribute=reference.attribute, group=reference.group)
        ours, theirs = (rate_behind(self.find, place, self.audit.settings.helps) for place in places)
        return None if ours is None or theirs is None else (ours, theirs)

    def against(self, figure: Measurement, reference: Measurement) -> Measurement | None:
        """A figure as this audit would have had it with another reference, if the counts allow."""
        confidence = self.audit.settings.confidence
        if figure.metric in LIKE_WITH_LIKE_RATIOS:
            if self.audit.fact(MANY_POOLS):
                return self._turned(figure, reference)  # Only some of the strata are recorded.
            if self.audit.fact("person") or self.audit.fact("weight"):
                return None  # The recorded strata say nothing of their weights, or of who is in several.
            main = restated(figure) if figure.metric == ADJUSTED else figure.of("adverse_ratio")
            both = figure, figure.at(attribute=reference.attribute, group=reference.group)
            layered = [m for each in both for m in self.of_group(each) if m.item]
            if any(m.withheld for m in layered):
                return None
            levels = dict.fromkeys(m.item for m in layered)
            strata = [self.rates(main.at(item=level), reference) for level in levels]
            pairs = [pair for pair in strata if pair and pair[0].people and pair[1].people]
            return figure.of(figure.metric, *mantel_haenszel(pairs, confidence)) if pairs else None
        main = restated(figure) if Role.RESTATES in describe(figure.metric).role else figure
        rates = self.rates(main, reference)
        if not rates or not (rates[0].people and rates[1].people):
            return None
        if contrast := describe(figure.metric).contrast:
            return figure.of(figure.metric, *combining(contrast)(*rates, confidence), n=rates[0].people)
        if figure.metric in ("z", "p_value"):
            return figure.of(figure.metric, getattr(gap(*rates), figure.metric))
        return None

    def _turned(self, figure: Measurement, other: Measurement) -> Measurement | None:
        """The ratio of the reference to another group, from that group's ratio to it."""
        own, back = self.reference(figure), self.find(figure.at(attribute=other.attribute, group=other.group))
        if own and self.names.group(own) == self.names.group(figure) and back and back.value and back.low and back.high:
            return figure.of(figure.metric, 1 / back.value, 1 / back.high, 1 / back.low)
        return None

    def groups(self, figure: Measurement) -> set[object]:
        """Who is in the table that a figure sums up."""
        if (table := self.names.table(_counted_in(figure))) not in self._groups:
            counted = (m for m in self.tables.get(table, ()) if m.group and m.metric not in population.NAMES)
            self._groups[table] = set(map(self.names.group, counted))
        return self._groups[table]

    def variances(self, figure: Measurement) -> dict[str, float]:
        """The sampling variance of a table's summary figures, from how one more person would move them."""
        cells, summarise = self._cells(figure)
        if not cells or len(self.groups(figure)) > MAX_SUMMARISED:
            return {}
        centre = {metric: value for metric, value in summarise(cells).items() if value is not None}
        variances = dict.fromkeys(centre, 0.0)
        for at, people in enumerate(cells):
            moved = summarise([*cells[:at], people + 1, *cells[at + 1 :]])
            for metric, value in centre.items():
                if (after := moved[metric]) is not None:
                    variances[metric] += (people + 0.5) * (after - value) ** 2
        return variances

    def _is_unknown(self, figure: Measurement) -> bool:
        return bool(self.audit.unknown_parts(figure.attribute, figure.group))

    def _cells(self, figure: Measurement) -> tuple[list[int], Callable[[list[int]], dict[str, float | None]]]:
        by_group: dict[str, dict[str, Measurement]] = {}
        for each in self.tables.get(self.names.table(_counted_in(figure)), ()):
            if each.metric in population.NAMES:
                continue
            if each.group and not each.item and not (figure.variant == KNOWN_ONLY and self._is_unknown(each)):
                by_group.setdefault(each.group, {})[each.metric] = each
        names, summarise = _SUMMARIES.get(figure.dimension, ((), indexes))
        cells: list[int] = []
        for found in by_group.values():
            if figure.dimension == "fairness" and "tp" not in found and "selected" in found:
                chosen = found["selected"]
                values = [(chosen.n or 0) - (chosen.value or 0), chosen.value]
                summarise = _without_labels
            else:
                values = [found[name].value if name in found else None for name in names]
            if None in values:
                return [], summarise
            cells += [round(value or 0) for value in values]
        return cells, summarise


Rates = tuple[Rate, Rate]


def rates_then_and_now(earlier: Recorded, later: Recorded, place: Measurement) -> tuple[Rates, Rates] | None:
    """Of a group and the one in `against`, if both have people in both audits."""
    old, new = (
        each.rates(place, place.at(group=place.against)) if place.against else None for each in (earlier, later)
    )
    return (old, new) if old and new and all(each.people for each in (*old, *new)) else None


def _counted_in(figure: Measurement) -> Measurement:
    return figure.at(variant="") if figure.variant == KNOWN_ONLY else figure


def _in_rows(cells: Sequence[int], width: int) -> list[Sequence[int]]:
    return [cells[at : at + width] for at in range(0, len(cells), width)]


def _with_labels(cells: Sequence[int]) -> dict[str, float | None]:
    return summaries(Tally(tp=tp, fp=fp, tn=tn, fn=fn) for tp, fp, tn, fn in _in_rows(cells, 4))


def _without_labels(cells: Sequence[int]) -> dict[str, float | None]:
    return summaries(Tally(unlabelled_passed_over=no, unlabelled_selected=yes) for no, yes in _in_rows(cells, 2))


def _of_labels(cells: Sequence[int]) -> dict[str, float | None]:
    return {"smoothed_edf": smoothed_edf(Rate.counted(yes, yes + no) for yes, no in _in_rows(cells, 2))}


_SUMMARIES: dict[str, tuple[tuple[str, ...], Callable[[Sequence[int]], dict[str, float | None]]]] = {
    "balance": (("count",), indexes),
    "bias": (("positives", "negatives"), _of_labels),
    "fairness": (("tp", "fp", "tn", "fn"), _with_labels),
}
