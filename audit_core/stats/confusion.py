"""People by label and decision, and the rates that follow. Positive is the named outcome."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from .rates import Rate

STATES = OTHER, NAMED, UNKNOWN = 0, 1, 2
"""Of a label or a decision."""
CELLS = tuple(product(STATES, STATES))


class Tally(NamedTuple):
    """A confusion matrix, with a row and a column for what is not known."""

    tn: int = 0
    fp: int = 0
    undecided_negative: int = 0
    fn: int = 0
    tp: int = 0
    undecided_positive: int = 0
    unlabelled_passed_over: int = 0
    unlabelled_selected: int = 0
    neither: int = 0

    @classmethod
    def of(cls, people: Mapping[tuple[int, int], int]) -> "Tally":
        """From the people in each state of label and decision."""
        return cls._make(people.get(cell, 0) for cell in CELLS)

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        every = list(tallies)
        return _kind(every)._total(every)

    @classmethod
    def _total(cls, tallies: Sequence["Tally"]) -> "Tally":
        return Tally(*map(sum, zip(*tallies, strict=True)))

    @classmethod
    def shares(cls, tallies: Sequence["Tally"], weighted: bool) -> list[Rate]:
        """Each one's part of their total: of its people, unless they have weights or are in several of them."""
        apart = not weighted and sum(each.people for each in tallies) == Tally.total(tallies).people
        return (Tally if apart else _kind(tallies))._shares(tallies)

    @classmethod
    def _shares(cls, tallies: Sequence["Tally"]) -> list[Rate]:
        everyone = sum(each.people for each in tallies)
        return [Rate.counted(each.people, everyone) for each in tallies]

    @property
    def has_design(self) -> bool:
        """As for a rate."""
        return False

    @property
    def people(self) -> int:
        return sum(self)

    def rate(self, name: str) -> Rate:
        """Every rate is made here, from its metric's name."""
        return Rate.counted(0, 0) if name in _NEED_BOTH and self.is_selective else self._rate(name)

    @property
    def is_selective(self) -> bool:
        """Whether one decision has labels and the other never does, as with refused loans."""
        named, other = self.tp + self.fp, self.tn + self.fn
        return bool(self.unlabelled_passed_over and named and not other) or bool(
            self.unlabelled_selected and other and not named
        )

    def _rate(self, name: str) -> Rate:
        hits, misses = _RATES[name](self)
        return Rate.counted(hits, hits + misses)

    def favourable(self, name: str, helps: bool) -> Rate:
        """A rate of the named outcome, turned round where that outcome harms."""
        return self.rate(name).side(helps)


def _kind(tallies: Sequence[Tally]) -> type[Tally]:
    """An empty tally among those of weighted or repeated rows is plain."""
    return next((type(each) for each in tallies if each.has_design), Tally)


@cache
def sides(name: str) -> tuple[tuple[bool, ...], tuple[bool, ...]]:
    """Whether each cell counts for a rate, and whether it counts against."""
    hits, misses = zip(*(map(bool, _RATES[name](Tally.of({cell: 1}))) for cell in CELLS), strict=True)
    return hits, misses


_NEED_BOTH = ("tpr", "fpr", "fnr", "tnr", "accuracy")
"""Rates that need the labels of both decisions."""
_RATES = {
    "base_rate": lambda t: (t.fn + t.tp + t.undecided_positive, t.tn + t.fp + t.undecided_negative),
    "selection_rate": lambda t: (t.fp + t.tp + t.unlabelled_selected, t.tn + t.fn + t.unlabelled_passed_over),
    "tpr": lambda t: (t.tp, t.fn),
    "fpr": lambda t: (t.fp, t.tn),
    "fnr": lambda t: (t.fn, t.tp),
    "tnr": lambda t: (t.tn, t.fp),
    "precision": lambda t: (t.tp, t.fp),
    "npv": lambda t: (t.tn, t.fn),
    "fdr": lambda t: (t.fp, t.tp),
    "for": lambda t: (t.fn, t.tn),
    "accuracy": lambda t: (t.tp + t.tn, t.fp + t.fn),
    "labelled_if_named": lambda t: (t.tp + t.fp, t.unlabelled_selected),
    "labelled_if_other": lambda t: (t.tn + t.fn, t.unlabelled_passed_over),
    "undecided_if_other": lambda t: (t.undecided_negative, t.tn + t.fp),
    "disagreement": lambda t: (t.fp + t.fn, t.tp + t.tn),
    "turned_named": lambda t: (t.fp, t.fn),
}
"""Who counts for each rate, and who against."""
