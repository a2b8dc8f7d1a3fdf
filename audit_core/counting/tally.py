"""The small tables of people that every count-based figure comes from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from ..result import MISSING
from ..stats.rates import Rate

OTHER, NAMED, UNKNOWN = 0, 1, 2


class Tally(NamedTuple):
    """People by label and decision, at position 3 * label + decision. Positive is the named outcome."""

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
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*map(sum, zip(*tallies, strict=True)))

    @property
    def people(self) -> int:
        return sum(self)

    @property
    def base_rate(self) -> Rate:
        return Rate(sum(self[3:6]), sum(self[:6]))

    @property
    def selection_rate(self) -> Rate:
        selected = sum(self[1::3])
        return Rate(selected, selected + sum(self[::3]))

    @property
    def tpr(self) -> Rate:
        return Rate(self.tp, self.tp + self.fn)

    @property
    def fpr(self) -> Rate:
        return Rate(self.fp, self.fp + self.tn)

    @property
    def fnr(self) -> Rate:
        return self.tpr.opposite

    @property
    def tnr(self) -> Rate:
        return self.fpr.opposite

    @property
    def precision(self) -> Rate:
        return Rate(self.tp, self.tp + self.fp)

    @property
    def npv(self) -> Rate:
        return Rate(self.tn, self.tn + self.fn)

    @property
    def fdr(self) -> Rate:
        return self.precision.opposite

    @property
    def accuracy(self) -> Rate:
        return Rate(self.tp + self.tn, self.tp + self.tn + self.fp + self.fn)

    def rate(self, metric: str) -> Rate:
        """A rate by its metric's name."""
        return self.npv.opposite if metric == "for" else getattr(self, metric)

    def favourable(self, metric: str, helps: bool) -> Rate:
        """A rate of the named outcome, turned round where that outcome harms."""
        return self.rate(metric) if helps else self.rate(metric).opposite


Groups = Mapping[str, Tally]


@dataclass(frozen=True)
class AttributeTallies:
    """One protected attribute, or a pair of them, with the tally of each group."""

    name: str
    groups: Groups
    strata: Mapping[str, Groups] = field(default_factory=dict)
    periods: Mapping[str, Groups] = field(default_factory=dict)
    parts: tuple[str, ...] = ()
    """The two attributes of a pair."""
    unknown: frozenset[str] = frozenset()
    """The groups whose protected value is not known, wholly or in part."""

    @property
    def is_pair(self) -> bool:
        return bool(self.parts)


def joined(parts: Sequence[str]) -> str:
    """The name of an intersection. A part is quoted where it could blur into the other."""
    if len(parts) == 1:
        return parts[0]
    blurs = (" & " in f" {part} " or part.startswith('"') for part in parts)
    return " & ".join('"' + p.replace('"', '""') + '"' if b else p for p, b in zip(parts, blurs, strict=True))


def singles_and_pairs(attributes: int) -> list[tuple[int, ...]]:
    return [each for size in (1, 2) for each in combinations(range(attributes), size)]


Cell = tuple[tuple[int, ...], str, str, int, int]
"""The groups by position, a stratum or '', a period or '', the position in a tally, and the people."""


def attribute_of(names: Sequence[str], groups: Sequence[Sequence[str]], cells: Iterable[Cell]) -> AttributeTallies:
    """Every known group exists even if empty; one that is `(missing)` exists only if someone is in it."""
    layers: dict[tuple[str, str], dict[tuple[int, ...], Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
    for key, stratum, period, position, people in cells:
        if people:
            layers[stratum, period][key][position] += people
    keys = {
        key: [each[at] for each, at in zip(groups, key, strict=True)]
        for key in product(*(range(len(g)) for g in groups))
    }
    named = {key: joined(parts) for key, parts in keys.items() if MISSING not in parts or key in layers["", ""]}

    def tallies(layer: Mapping[tuple[int, ...], Counter[int]], wanted: Iterable[tuple[int, ...]]) -> Groups:
        return {named[key]: Tally(*(layer[key][position] for position in range(9))) for key in wanted}

    ordered = sorted(layers.items())
    return AttributeTallies(
        name=joined(names),
        groups=tallies(layers["", ""], named),
        strata={stratum: tallies(layer, sorted(layer)) for (stratum, _), layer in ordered if stratum},
        periods={period: tallies(layer, sorted(layer)) for (_, period), layer in ordered if period},
        parts=tuple(names) if len(names) > 1 else (),
        unknown=frozenset(name for key, name in named.items() if MISSING in keys[key]),
    )
