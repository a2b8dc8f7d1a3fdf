"""Conditions made from ticked values and typed limits."""

from collections.abc import Iterable, Sequence

from ..text import BLANK, fold
from .conditions import COMPARISONS, IS, Condition, values_in
from .editing import column_of

LOWER, UPPER = (">=", ">"), ("<=", "<")


def listing_of(values: Sequence[str], present: Iterable[str]) -> str:
    """What `values_in` reads back as these values, even where two of them with a comma between are a third."""
    names, folded = [value or BLANK for value in values], set(map(fold, present))
    listing = ",".join(names)
    return listing if values_in(listing, folded) == names else " ,".join(names)


def values_of(listing: str, present: Iterable[str]) -> list[str]:
    """Spelled as those that are present. One that is not stays as it was given."""
    spelled = {fold(value): value for value in present}
    blank = {BLANK: ""} if "" in spelled else {}
    return [(blank | spelled).get(fold(value), value) for value in values_in(listing, spelled)]


def in_scope(
    conditions: Iterable[Condition], column: str, columns: Sequence[str], found: Sequence[tuple[str, int]]
) -> list[tuple[str, int]]:
    """A column's values with their rows, less those that a list of its own values leaves out."""
    kept = list(found)
    for each in conditions:
        if each.sign not in COMPARISONS and column_of(each, columns) == column:
            named = values_of(each.listing, (value for value, _ in found))
            kept = [pair for pair in kept if (pair[0] in named) == (each.sign == IS)]
    return kept or list(found)  # With none left, the audit says what is wrong with the condition.


def limits_of(conditions: Iterable[Condition], column: str, columns: Sequence[str]) -> list[Condition]:
    """The column's first lower and first upper limit, as far as it has them."""
    own = [each for each in conditions if each.sign in COMPARISONS and column_of(each, columns) == column]
    sides = ([each for each in own if each.sign in signs] for signs in (LOWER, UPPER))
    return [side[0] for side in sides if side]


def exchanged(conditions: Sequence[Condition], old: Sequence[Condition], new: Sequence[Condition]) -> list[Condition]:
    """With the new ones where the first old one stood, or else at the end."""
    at = next((at for at, each in enumerate(conditions) if each in old), len(conditions))
    return list(dict.fromkeys([*conditions[:at], *new, *(each for each in conditions[at:] if each not in old)]))
