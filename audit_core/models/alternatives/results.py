"""A search as figures and findings."""

from collections.abc import Iterator

import numpy as np

from ...checks.context import Context
from ...metrics.alternatives import (
    BASELINE,
    DIMENSION,
    FOUND,
    LEAST_GAIN,
    OWN,
    TEST,
    TOLERATED_LOSS,
    TRIAL,
    VALIDATION,
)
from ...result import INCONCLUSIVE, UNDEFINED, WARNING, Entry, Fact, Finding, Measurement
from ...result.formatting import show
from ...result.words import Words
from ...text import capitalised, counted, listed, people
from ..expected_rates import expected
from ..model import Model
from ..refitting import said_of_cutoff
from .bench import NoSearch
from .gaps import HeldOut, Measured
from .search import Alternative, AlternativeSearch, Nominee, search

NOT_PROOF = "That does not mean that none exists."


def check(model: Model, context: Context) -> Iterator[Entry]:
    try:
        found = search(model, context.settings, context.progress)
    except NoSearch as error:
        yield Finding("alternatives_skipped", UNDEFINED, error.cause, DIMENSION, model.name)
    else:
        yield from _Report(found, context.words, context.settings.confidence).entries()


class _Report:
    def __init__(self, found: AlternativeSearch, words: Words, confidence: float) -> None:
        self.found, self.words, self.confidence = found, words, confidence
        self.name, self.gaps = found.bench.model.name, list(found.baseline.ratios)
        self.place = Measurement(DIMENSION, self.name)

    def entries(self) -> Iterator[Entry]:
        found, bench = self.found, self.found.bench
        parts = {"training": bench.training, VALIDATION: bench.validation, TEST: bench.test}
        yield Fact("search rows", listed(f"{len(rows):,} for {name}" for name, rows in parts.items()), self.name)
        yield Fact("never used", ", ".join(map(self.words.column, bench.protected)), self.name)
        if moved := said_of_cutoff(bench.control):
            yield self.place.finding("refit_cutoff", "", moved)
        yield from self._figures(BASELINE, VALIDATION, found.validation, found.baseline, by_group=True)
        frontiers = {gap: [each.number for each in found.frontier(gap)] for gap in self.gaps}
        for each in found.candidates:
            place = self.place.at(variant=str(each.recipe), item=VALIDATION if each.model else TRIAL)
            yield place.of("candidate_number", each.number)
            yield from self._figures(place.variant, place.item, found.validation, each.measured)
            for gap in (gap for gap, numbers in frontiers.items() if each.number in numbers):
                yield place.at(attribute=gap.attribute).of("on_frontier", 1)
        tested = {OWN: found.own_on_test, BASELINE: found.baseline_on_test}
        tested |= {str(found.choice.candidate.recipe): found.choice.on_test} if found.choice else {}
        for variant, decided in tested.items():
            if decided:
                measured = found.test.measured(decided.merit, decided.approved, self.gaps)
                yield from self._figures(variant, TEST, found.test, measured, by_group=True)
        if found.choice:
            yield from self._changes(found.choice)
            yield from self._verdict(found.choice)
        else:
            message = (
                f"No less discriminatory alternative to {self.name} was found: of {self._tried}, none raises an impact "
                f"ratio by {LEAST_GAIN} within {TOLERATED_LOSS} of the baseline's AUC. {NOT_PROOF}"
            )
            yield self.place.finding("alternative_none", INCONCLUSIVE, message)
        for attribute in (name for name in found.test.frame if all(gap.attribute != name for gap in self.gaps)):
            message = f"The search did not aim at {self.words.column(attribute)}: its groups are too small to compare."
            yield self.place.at(attribute=attribute).finding("alternatives_skipped", UNDEFINED, message)

    @property
    def _tried(self) -> str:
        return counted(len(self.found.candidates), "candidate")

    def _figures(
        self, variant: str, item: str, rows: HeldOut, measured: Measured, by_group: bool = False
    ) -> Iterator[Measurement]:
        place = self.place.at(variant=variant, item=item)
        yield place.of("candidate_auc", measured.auc, n=len(rows.frame))
        for (attribute, group), members in _parts(rows) if by_group else [(("", ""), slice(None))]:
            here = place.at(attribute=attribute, group=group)
            yield here.of_rate("candidate_approval", expected(measured.approved[members]), self.confidence)
        for gap, ratio in measured.ratios.items():
            here, size = place.at(attribute=gap.attribute, group=gap.group), int(rows.members(*gap[:2]).sum())
            yield here.of("candidate_ratio", None if np.isnan(ratio) else ratio, n=size).at(against=gap.against)

    def _changes(self, choice: Nominee) -> Iterator[Measurement]:
        before, after = self.found.baseline_on_test.approved, choice.on_test.approved
        place = self.place.at(variant=str(choice.candidate.recipe), item=TEST)
        yield place.of("auc_change", *choice.confirmation.auc_change, n=len(after))
        for (attribute, group), members in _parts(self.found.test):
            here = place.at(attribute=attribute, group=group)
            yield here.of_rate("would_gain", expected((after & ~before)[members]), self.confidence)
            yield here.of_rate("would_lose", expected((before & ~after)[members]), self.confidence)
            if group:
                yield here.of("approval_change", *choice.confirmation.changes[attribute, group], n=int(members.sum()))

    def _verdict(self, choice: Nominee) -> Iterator[Entry]:
        test, words, gap, tested = self.found.test, self.words, choice.gap, choice.confirmation
        before, after = (test.measured(*each, [gap]) for each in (self.found.baseline_on_test, choice.on_test))
        place = Measurement(DIMENSION, self.name, str(choice.candidate.recipe), gap.attribute, gap.group, TEST)
        members, verdict = test.members(*gap[:2]), WARNING if tested.confirmed else INCONCLUSIVE
        figure = (
            place.at(item="")
            .of("ratio_gain", *tested.gain, n=int(members.sum()), verdict=verdict)
            .at(against=gap.against)
        )
        yield figure
        old, new = (show("candidate_ratio", each.ratios[gap]) for each in (before, after))
        who, how = words.people(*gap[:2]), self._how(choice.candidate)
        moves, refit = f"from {old} to {new}, and the AUC from {before.auc:.3f} to {after.auc:.3f}", ""
        if self.found.own_on_test:
            own = test.measured(*self.found.own_on_test, [gap])
            ratio = show("candidate_ratio", None if np.isnan(own.ratios[gap]) else own.ratios[gap])
            refit = f" Both start from a refit: {self.name} itself has {ratio} and {own.auc:.3f} on these rows."
        if not tested.confirmed:
            message = (
                f"No less discriminatory alternative to {self.name} was confirmed. With the best of {self._tried} "
                f"({how}), the impact ratio for {who} goes {moves} on the test rows, but "
                f"{listed(tested.doubts)}.{refit} {NOT_PROOF}"
            )
            yield figure.finding("alternative_unconfirmed", verdict, message)
        else:
            gain, lose = (
                (one.approved & ~other.approved)[members].sum() for one, other in ((after, before), (before, after))
            )
            behind = listed(words.people(*each) for each in tested.set_back)
            message = (
                f"{capitalised(how)}, the impact ratio goes {moves}"
                + (f", but at the cost of {behind}." if behind else ".")
                + f"{refit} Of the group's {people(members.sum())} in the test rows, {gain:,} would gain and "
                f"{lose:,} would lose. The overall approval rate is kept, so others lose what the group gains."
            )
            yield figure.finding(FOUND, verdict, message, min(1.0, 0.4 + (tested.gain.value or 0)))
        for attribute, group in tested.set_back:
            fall = show("approval_change", tested.changes[attribute, group].value)
            message = (
                f"Candidate {choice.candidate.number} aims to help {who} at the cost of "
                f"{words.people(attribute, group)}, who would fall further behind the group treated best. "
                f"Their approval rate changes by {fall}."
            )
            here = place.at(attribute=attribute, group=group, metric="approval_change")
            yield here.finding("alternative_costs", "", message)

    def _how(self, candidate: Alternative) -> str:
        recipe = candidate.recipe
        unused = listed(map(self.words.column, (*recipe.dropped, *self.found.bench.protected)), 12)
        parts = {"without": unused, "with": listed(recipe.altered)}
        return ", and ".join(f"{word} {what}" for word, what in parts.items() if what)


def _parts(rows: HeldOut) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    """Everyone, and then each group."""
    yield ("", ""), np.ones(len(rows.frame), bool)
    for attribute in rows.frame:
        yield from (((attribute, group), rows.members(attribute, group)) for group in rows.groups(attribute))
