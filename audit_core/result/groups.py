"""How an audit divides people. Names such as `sex & race` are made for display, and are never taken apart."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from ..text import fold, joined

Parts = tuple[tuple[str, str], ...]
"""One or two single attributes, each with a group of it, or with '' for the attribute as a whole."""
FACTOR = "factor"


class Attribute(NamedTuple):
    """A protected attribute with its groups in order, or a pair of attributes with its two parts."""

    name: str
    groups: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """Its groups, besides `(missing)`, that say that they are not known."""


class Layer(NamedTuple):
    """The strata, the periods or the score bands: the column, and its levels in order.

    Each `FACTOR` of crossed strata has its own level for each stratum, in the same order.
    """

    kind: str
    column: str
    levels: tuple[str, ...]


def intersections(attributes: Iterable[Attribute]) -> dict[tuple[str, str], Parts]:
    """The parts of each pair, and of each of its groups, by the names that figures give them."""
    named = {attribute.name: attribute for attribute in attributes}
    return {
        (pair.name, joined(groups) if any(groups) else ""): tuple(zip(pair.parts, groups, strict=True))
        for pair in named.values()
        if pair.parts
        for groups in (("", ""), *product(*(named[part].groups for part in pair.parts)))
    }


def crossings(layers: Iterable[Layer]) -> dict[tuple[str, str], Parts]:
    """The same for strata that cross several factors."""
    factors = [layer for layer in layers if layer.kind == FACTOR]
    columns = [layer.column for layer in factors]
    strata = zip(*((*layer.levels, "") for layer in factors), strict=True)
    return {
        (joined(columns), joined(levels) if any(levels) else ""): tuple(zip(columns, levels, strict=True))
        for levels in strata
    }


def folded(parts: Parts) -> Parts:
    """The same whatever the case of the names and the order of a pair."""
    return tuple(sorted((fold(name), fold(value)) for name, value in parts))
