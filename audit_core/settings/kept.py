"""What a re-audit keeps of an earlier audit, so that its tables read alike."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..text import fold
from .specs import ColumnName, GroupName


class KeptReferences(NamedTuple):
    groups: Mapping[tuple[str, ...], str] = {}
    """By the key of the figure that marks each, with an empty group."""
    binding: bool = False
    """Whether they hold in every stratum, and for a group that is no comparator, as in release 0.1."""
    names: frozenset[ColumnName | GroupName] = frozenset()
    """Names that were not given for this data, and so lapse where they do not fit it."""
    every_stratum: bool = False
    """Whether strata of a few people each are recorded, as they were in the audit that is being verified."""
    every_age: bool = False
    """Whether an age of 999 is a number like any other, as it was in that audit."""
    earlier_verdicts: bool = False
    """Whether, as in that audit, an adverse ratio is clear if surely under 2 and undefined against a rate of 0, and
    a group that lacks fewer outcomes than its comparator is the one warned of."""

    def among(self, key: tuple[str, ...], comparators: Iterable[str], groups: Iterable[str]) -> str:
        """The kept reference of a table, if it can still be one."""
        wanted = self.groups.get(tuple(map(fold, key)))
        return next((group for group in (groups if self.binding else comparators) if fold(group) == wanted), "")
