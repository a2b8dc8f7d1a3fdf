"""What the threshold explorer shows at each cut. It gives no verdicts: trying many cuts would void the tests."""

from collections.abc import Iterator
from dataclasses import replace

from ..checks.fairness.decisions import rate_of
from ..checks.fairness.references import Breakdown, breakdown, named_references
from ..counting.counts import count
from ..counting.thresholds import Cut, cuts
from ..errors import InputError
from ..metrics.outcome_kinds import DECISIONS
from ..readers.table import SourceTable
from ..result import Measurement
from ..result.formatting import show
from ..result.words import Words
from ..settings import Settings
from ..settings.specs import Threshold
from ..stats.rates import Estimate, Rate, ratio
from ..text import plain
from .types import Lines, Note, Row, Scale, Series, Table, View


class Exploration:
    def __init__(self, table: SourceTable, settings: Settings) -> None:
        self.settings, self.cuts = settings, cuts(table, settings)
        if not (self.cuts and settings.outcome):
            raise InputError(
                "There is no cut to explore.", "It needs scores, and whether a high one helps or harms the person."
            )
        own = settings.threshold.cut if settings.threshold else None
        decided = count(table, settings).everyone.rate("selection_rate").value

        def distance(cut: Cut) -> tuple[bool, float]:
            """It starts at the threshold, or else at the cut that selects as many as the system does."""
            return cut.threshold != own, abs((cut.everyone.rate("selection_rate").value or 0) - (decided or 0.5))

        self.position = self.cuts.index(min(self.cuts, key=distance))
        self._lowest = tuple(self._lowest_ratio(cut) for cut in self.cuts)

    @property
    def cut(self) -> Cut:
        return self.cuts[self.position]

    def move(self, steps: int) -> None:
        self.position = max(0, min(self.position + steps, len(self.cuts) - 1))

    def applied(self) -> Settings:
        """The settings of an audit of the decisions that this cut makes."""
        # The recorded decision loses its role, and must not turn into a feature of models and proxies.
        stages = dict.fromkeys(each.column for each in self.settings.stage)
        exclude = (*self.settings.exclude, *self.settings.prediction, *stages)
        bare = self.settings.updated(dict.fromkeys(("prediction", "classes", "stage", "withdrew", "top", "ranking")))
        return replace(bare, exclude=exclude, threshold=Threshold(self.cut.threshold))

    def _compared(self, cut: Cut) -> Iterator[tuple[Breakdown, dict[str, Rate]]]:
        """Each attribute that has a reference at this cut, with its groups' favourable rates."""
        named = named_references(cut.attributes, self.settings)
        for attribute in cut.attributes:
            each = breakdown(attribute, DECISIONS, self.settings, Measurement(), named)
            if each.reference in (rates := each.rates(attribute.groups)):
                yield each, rates

    def _rows(self) -> Iterator[Row]:
        confidence, labelled = self.settings.confidence, bool(self.settings.label)
        for each, rates in self._compared(self.cut):
            for group, rate in rates.items():
                place, is_reference = each.place.at(group=group), group == each.reference
                estimate = ratio(rate, rates[each.reference], confidence)
                impact = place.of(
                    "impact_ratio", *(Estimate(estimate.value) if is_reference else estimate), n=rate.people
                )
                accuracy = rate_of(place, "accuracy", each.attribute.groups[group], confidence)
                cells = (
                    f"{each.words.column(place.attribute)} {each.words.group(place.attribute, group)}",
                    show("selection_rate", rate.value),
                    *([show("accuracy", accuracy.value)] if labelled else []),
                    "reference" if is_reference else show("impact_ratio", impact.value),
                )
                yield Row(cells, (impact, *([accuracy] if labelled else [])), bar=impact)

    def _lowest_ratio(self, cut: Cut) -> float | None:
        ratios = (
            ratio(
                min(rates.values(), key=lambda rate: rate.value or 0),
                rates[each.best or each.reference],
                self.settings.confidence,
            )
            for each, rates in self._compared(cut)
        )
        return min((found.value for found in ratios if found.value is not None), default=None)

    def headline(self) -> list[str]:
        settings, everyone = self.settings, self.cut.everyone
        side = "below" if settings.lower_scores else "above"
        favourable = everyone.rate("selection_rate").side(settings.helps)
        figures = [
            f"favourable {show('selection_rate', favourable.value)}",
            f"lowest impact ratio {show('impact_ratio', self._lowest[self.position])}",
            *([f"accuracy {show('accuracy', everyone.rate('accuracy').value)}"] if settings.label else []),
        ]
        words = Words(settings)
        score, means = words.column(settings.score), settings.outcome_name or words.outcome[0]
        rule = f"{score} at or {side} {plain(self.cut.threshold)} means {means}"
        return [rule, "   ".join(figures)]

    def views(self) -> Iterator[View]:
        band, labelled = self.settings.impact_band, bool(self.settings.label)
        columns = ("group", "favourable", *(["accuracy"] if labelled else []), "impact ratio")
        yield Table("", columns, tuple(self._rows()), Scale(0, 1.25, (band, 1)))
        yield Note("No verdicts here: a cut picked by looking needs a fresh test. Enter runs the audit at this one.")
        places = tuple(cut.threshold for cut in self.cuts)
        accuracies = tuple(cut.everyone.rate("accuracy").value for cut in self.cuts)
        series = (
            Series("lowest impact ratio", self._lowest, places),
            *([Series("accuracy", accuracies, places)] if labelled else []),
            Series("this cut", (self._lowest[self.position],), (self.cut.threshold,)),
        )
        yield Lines(
            "At every cut", series, "impact_ratio", Words(self.settings).column(self.settings.score), marks=(band,)
        )
