"""The small tables of people that every count-based figure comes from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any, NamedTuple

from ..result import MISSING, Attribute, joined
from ..stats.confusion import Tally

Groups = Mapping[str, Tally]
Layers = Mapping[tuple[str, str], Mapping[tuple[int, ...], Tally]]
"""By stratum and period, of which one at most is named, and then by the position of the group in each part."""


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
    pools: Any = None
    """Its `Pools`, in the place of `strata` where those are too many or too thin."""

    @property
    def is_pair(self) -> bool:
        return bool(self.parts)

    @property
    def structure(self) -> Attribute:
        if self.parts:
            return Attribute(self.name, parts=self.parts)
        unknown = tuple(group for group in self.groups if group in self.unknown and group != MISSING)
        return Attribute(self.name, tuple(self.groups), unknown=unknown)


def singles_and_pairs(attributes: int) -> list[tuple[int, ...]]:
    return [each for size in (1, 2) for each in combinations(range(attributes), size)]


class Count(NamedTuple):
    """The people of one group in one state of label and decision, overall or in one stratum or period."""

    groups: tuple[int, ...]
    """By position, one for each part of the attribute."""
    label: int
    decision: int
    people: int
    stratum: str = ""
    period: str = ""


def layers_from(counts: Iterable[Count]) -> Layers:
    layers: dict[tuple[str, str], dict[tuple[int, ...], Counter[tuple[int, int]]]]
    layers = defaultdict(lambda: defaultdict(Counter))
    for key, label, decision, people, stratum, period in counts:
        if people:
            layers[stratum, period][key][label, decision] += people
    return {place: {key: Tally.of(cells) for key, cells in layer.items()} for place, layer in layers.items()}


def attribute_of(
    names: Sequence[str],
    groups: Sequence[Sequence[str]],
    counts: Iterable[Count] | Layers,
    levels: Sequence[str] = (),
    unknown: Sequence[Collection[str]] = (),
) -> AttributeTallies:
    """Every known group exists even if empty; one that is `(missing)` exists only if someone is in it.

    `levels` gives the order of the strata, and `unknown` each part's other groups that are not known.
    """
    layers = {("", ""): {}, **(counts if isinstance(counts, Mapping) else layers_from(counts))}
    keys = {
        key: [each[at] for each, at in zip(groups, key, strict=True)]
        for key in product(*(range(len(g)) for g in groups))
    }
    named = {key: joined(parts) for key, parts in keys.items() if MISSING not in parts or key in layers["", ""]}

    def tallies(stratum: str = "", period: str = "") -> Groups:
        layer = layers[stratum, period]
        return {named[key]: layer.get(key, Tally()) for key in (sorted(layer) if stratum or period else named)}

    def is_unknown(parts: Sequence[str]) -> bool:
        return MISSING in parts or any(part in others for part, others in zip(parts, unknown, strict=False))

    return AttributeTallies(
        name=joined(names),
        groups=tallies(),
        strata={level: tallies(stratum=level) for level in levels if (level, "") in layers},
        periods={period: tallies(period=period) for _, period in sorted(layers) if period},
        parts=tuple(names) if len(names) > 1 else (),
        unknown=frozenset(name for key, name in named.items() if is_unknown(keys[key])),
    )
