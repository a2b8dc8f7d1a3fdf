"""Several ticked boxes in one cell, such as `White;Black`. Their order says nothing."""

import re
from collections import Counter
from collections.abc import Sequence

from ..text import fold, parse_number

SEVERAL = "several"
"""How a named group takes in every cell with more than one tick."""
_BETWEEN = re.compile(r"\s*[;|,\n]\s*(?![^()]*\))")


def ticks_in(text: str) -> list[str]:
    return [part for part in _BETWEEN.split(text.strip()) if part]


def ticked(texts: Sequence[str]) -> dict[str, str]:
    """The values that are several ticks, each with the one name of those ticks. The commonest spellings come first.

    A mark may be part of a name. So the ticks must occur in another order, or one must stand alone: at commas, all.
    """
    if not any(map(_BETWEEN.search, texts)):
        return {}
    parts = {text: {fold(part): part for part in ticks_in(text)} for text in texts}
    alone = {key: part for own in reversed(parts.values()) if len(own) == 1 for key, part in own.items()}
    spelled = {key: part for own in reversed(parts.values()) for key, part in own.items()} | alone
    orders = Counter(frozenset(order) for order in {tuple(own) for own in parts.values()})
    found = {}
    for text, own in parts.items():
        is_decimal = parse_number(text.replace(",", ".")) is not None
        standing = (all if "," in text else any)(key in alone for key in own)
        is_sure = standing or orders[frozenset(own)] > 1
        if len(own) > 1 and is_sure and not is_decimal:
            found[text] = ";".join(spelled[key] for key in sorted(own))
    return found
