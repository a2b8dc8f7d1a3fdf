"""How an audit divides people. Names such as `sex & race` are made for display, and are never taken apart."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from ..text import fold, joined

Parts = tuple[tuple[str, str], ...]
"""One or two single attributes, each with a group of it, or with '' for the attribute as a whole."""


class Attribute(NamedTuple):
    """A protected attribute with its groups in order, or a pair of attributes with its two parts."""

    name: str
    groups: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """Its groups, besides `(missing)`, that say that they are not known."""


class Layer(NamedTuple):
    """The strata, the periods or the score bands: the column, and its levels in order."""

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


def folded(parts: Parts) -> Parts:
    """The same whatever the case of the names and the order of a pair."""
    return tuple(sorted((fold(name), fold(value)) for name, value in parts))
