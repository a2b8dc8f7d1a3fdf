"""Which of an attribute's groups a population means by a name."""

from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from ..counting.groups import Grouping
from ..counting.numbers import Cells
from ..counting.unknown import says_unknown
from ..errors import InputError
from ..result.words import Words
from ..text import MISSING, fold_name, listed
from .spans import NumberSpan, span_of


class Meant(NamedTuple):
    group: str
    """As the data has it, `(missing)` if it is not known, or else as it was written."""
    in_data: bool
    piece: str | NumberSpan = ""
    """The value or the span that it stands for, where that is only a part of the group."""

    def overlaps(self, other: "Meant") -> bool:
        """Of two names for one group: whether they can count the same people."""
        if isinstance(self.piece, NumberSpan) and isinstance(other.piece, NumberSpan):
            return self.piece.meets(other.piece)
        return self.piece == other.piece or not (self.piece and other.piece)


class GroupNames:
    """The groups of one attribute, by their own names, the auditor's, the values that they join, and their spans."""

    def __init__(self, grouping: Grouping, cells: Cells, words: Words) -> None:
        self._cells, table, settings = cells, cells.table, cells.settings
        self.attribute, self._unknown = grouping.name, (MISSING, *grouping.unknown)
        self._missing = {"", *settings.missing_in(grouping.name, table.columns)}
        self._known = settings.known_in(grouping.name, table.columns)
        self._spans = {group: span for group in grouping.groups if (span := span_of(group))}
        own = {fold_name(group): Meant(group, True) for group in grouping.groups}
        self._named = {fold_name(words.group(grouping.name, g)): Meant(g, True) for g in grouping.groups} | own
        self._is_cut = bool(grouping.edges)
        for join in settings.group:
            if table.match(join.column) == table.match(grouping.name) and (whole := own.get(fold_name(join.name))):
                self._named |= {value: whole._replace(piece=value) for value in map(fold_name, join.members)}
        self._absent: dict[str, str] = {}

    def knows(self, name: str) -> bool:
        return fold_name(name) in self._named

    def could_be(self, name: str) -> bool:
        """Whether it names a known group, or is a band where the groups are."""
        found = self._named.get(fold_name(name))
        return found.group not in self._unknown if found else self._is_cut and span_of(name) is not None

    def other_values(self, group: str, given: Collection[Meant]) -> list[str]:
        """Of a joined group that is given value by value, the data's values that are not given."""
        if not all(each.piece for each in given):
            return []
        others = (v for v, meant in self._named.items() if meant.group == group and meant.piece and meant not in given)
        return [value for value in others if self._cells.has(self._cells.table.find(self.attribute), value, False)]

    def meant(self, name: str) -> Meant:
        folded = fold_name(name)
        found = self._named.get(folded) or self._band(name)
        if folded in self._missing or (
            found.group in self._unknown if found else says_unknown(name) and folded not in self._known
        ):
            return Meant(MISSING, True, folded)
        if self._is_cut and not found:
            bands = listed(map(repr, self._spans), 20)
            raise InputError(
                f"The population's '{name}' is no band of {self.attribute}, which has {bands}.",
                remedy="Write each band as the data has it, or as in 'under 25', '25-39' or '40 and over'.",
            )
        return found or Meant(self._absent.setdefault(folded, name), False)

    def _band(self, name: str) -> Meant | None:
        span = span_of(name)
        met = [group for group, band in self._spans.items() if span and band.meets(span)]
        if not span or not met:
            return None
        if len(holding := [group for group in met if self._spans[group].holds(span)]) == 1:
            return Meant(holding[0], True, span)
        raise InputError(
            f"The population's band '{name}' does not lie within one group of {self.attribute}: it meets "
            f"{listed(map(repr, met))}.",
            remedy="Cut the attribute where the population's bands begin, or give narrower bands.",
        )


def readings(name: str, parts: int) -> list[tuple[str, ...]]:
    """The ways to take a name for that of one or two parts, since a part may have `&` in it too."""
    if parts == 1:
        return [(name,)]
    sides = ((name[:at].strip(), name[at + 1 :].strip()) for at, mark in enumerate(name) if mark == "&")
    return [each for both in sides for each in product(*(dict.fromkeys((s.strip('"'), s)) for s in both))]
