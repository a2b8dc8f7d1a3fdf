"""The counts behind an audit's recorded figures, so that ratios can be redone without the data."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..checks.balance import KNOWN_ONLY
from ..checks.fairness.decisions import RATES
from ..checks.fairness.strata import ADJUSTED
from ..checks.ll144 import SCORING, SELECTION
from ..result import MISSING, Audit, Measurement
from ..stats.balance import indexes
from ..stats.confusion import Tally
from ..stats.parity import smoothed_edf, summaries
from ..stats.rates import Estimate, Rate, below, difference, ratio
from ..stats.significance import gap
from ..stats.stratified import mantel_haenszel
from ..text import fold

COUNTED_RATES = ("selection_rate", "base_rate", "share", *RATES)
MAX_SUMMARISED = 40
"""Groups in a table whose summary figures get an interval, which takes time with the square of this."""


class Contrast(NamedTuple):
    """How a figure comes from a group's rate and its reference's."""

    rate: str
    combine: Callable[[Rate, Rate, float], Estimate] = ratio
    favourable: bool | None = None
    """Which outcome it counts, if not the named one."""


CONTRASTS = {
    "impact_ratio": Contrast("selection_rate", favourable=True),
    "disparate_impact": Contrast("base_rate", favourable=True),
    "mean_difference": Contrast("base_rate", difference, favourable=True),
    "adverse_ratio": Contrast("", favourable=False),
    "fpr_ratio": Contrast("fpr"),
    "fnr_ratio": Contrast("fnr"),
    "fdr_ratio": Contrast("fdr"),
}
BESIDE_A_RATIO = ("z", "p_value", "below_four_fifths", "shortfall", "worst_case_ratio", "best_case_ratio")
"""Figures that restate a ratio, and move when it does."""


@lru_cache(maxsize=65_536)
def parts(attribute: str, group: str) -> tuple[tuple[str, str], ...]:
    """Each attribute with its group, whatever their case and their order in a pair."""
    names, groups = fold(attribute).split(" & "), fold(group).split(" & ")
    if not group:
        groups = [""] * len(names)
    if len(names) != len(groups):
        return ((fold(attribute), fold(group)),)
    return tuple(sorted(zip(names, groups, strict=True)))


def key_of(figure: Measurement) -> tuple[object, ...]:
    """What a figure has in common with its counterpart in another audit."""
    return (*figure[:3], parts(figure.attribute, figure.group), *figure[5:7])


def table_of(figure: Measurement) -> tuple[object, ...]:
    return (*figure[:3], parts(figure.attribute, ""))


def restated(figure: Measurement) -> Measurement:
    """The place of the ratio that a figure of BESIDE_A_RATIO belongs to."""
    main = "disparate_impact" if figure.dimension == "bias" else "impact_ratio"
    return figure.at(item="", metric=figure.item or main)


def is_number(value: float | None) -> bool:
    """A report withholds a small group's figure as NaN."""
    return value is not None and not math.isnan(value)


class Recorded:
    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self.figures = {key_of(figure): figure for figure in audit.measurements}

    def find(self, place: Measurement) -> Measurement | None:
        return self.figures.get(key_of(place))

    @cached_property
    def tables(self) -> dict[tuple[object, ...], list[Measurement]]:
        found: dict[tuple[object, ...], list[Measurement]] = {}
        for figure in self.audit.measurements:
            found.setdefault(table_of(figure), []).append(figure)
        return found

    @cached_property
    def references(self) -> dict[tuple[object, ...], Measurement]:
        return {
            (*table_of(figure), figure.metric): figure
            for figure in self.audit.measurements
            if figure.metric in ("reference", "score_reference")
        }

    def reference(self, figure: Measurement, kind: str = "reference") -> Measurement | None:
        return self.references.get((*table_of(figure), kind))

    def rate(self, place: Measurement) -> Rate | None:
        figure = self.find(place)
        if not figure or figure.n is None or (figure.n and not is_number(figure.value)):
            return None
        return Rate.counted(round((figure.value or 0) * figure.n), figure.n)

    def rates(self, figure: Measurement, reference: Measurement) -> tuple[Rate, Rate] | None:
        """The two rates behind a figure of CONTRASTS, against any reference."""
        name, _, favourable = CONTRASTS[figure.metric]
        place = figure.at(metric=name or ("base_rate" if figure.dimension == "bias" else "selection_rate"))
        ours = self.rate(place)
        theirs = self.rate(place.at(attribute=reference.attribute, group=reference.group))
        if ours is None or theirs is None:
            return None
        # The Local Law 144 tables record the favourable rate, whichever outcome was named.
        helps = self.audit.settings.helps or figure.variant in (SELECTION, SCORING)
        return (ours, theirs) if favourable in (None, helps) else (ours.opposite, theirs.opposite)

    def against(self, figure: Measurement, reference: Measurement) -> Measurement | None:
        """A figure as this audit would have had it with another reference, if the counts allow."""
        confidence = self.audit.settings.confidence
        if figure.metric == ADJUSTED:
            main = restated(figure)
            levels = {m.item: None for m in self.tables.get(table_of(figure), ()) if m.item}
            strata = [self.rates(main.at(item=level), reference) for level in levels]
            pairs = [pair for pair in strata if pair and pair[0].people and pair[1].people]
            return figure.of(ADJUSTED, *mantel_haenszel(pairs, confidence)) if pairs else None
        main = restated(figure) if figure.metric in BESIDE_A_RATIO else figure
        rates = self.rates(main, reference) if main.metric in CONTRASTS else None
        if not rates or not (rates[0].people and rates[1].people):
            return None
        if main is figure:
            return figure.of(figure.metric, *CONTRASTS[main.metric].combine(*rates, confidence), n=rates[0].people)
        if figure.metric in ("z", "p_value"):
            return figure.of(figure.metric, getattr(gap(*rates), figure.metric))
        if figure.metric == "below_four_fifths" and rates[1].hits:
            return figure.of(figure.metric, int(below(*rates, 0.8)))
        return None

    def groups(self, figure: Measurement) -> set[object]:
        """Who is in the table that a figure sums up."""
        table = self.tables.get(table_of(_counted_in(figure)), ())
        return {parts(m.attribute, m.group) for m in table if m.group}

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

    def _cells(self, figure: Measurement) -> tuple[list[int], Callable[[list[int]], dict[str, float | None]]]:
        by_group: dict[str, dict[str, Measurement]] = {}
        for each in self.tables.get(table_of(_counted_in(figure)), ()):
            if each.group and not each.item and not (figure.variant == KNOWN_ONLY and MISSING in each.group):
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
            if not all(map(is_number, values)):
                return [], summarise
            cells += [round(value or 0) for value in values]
        return cells, summarise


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
