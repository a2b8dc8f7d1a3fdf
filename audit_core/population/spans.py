"""Bands of a number as people write them: `>=40`, `40 and over`, `25-39`."""

import math
import re
from typing import NamedTuple

from ..text import fold_name

_NUMBER = r"(-?\d+(?:\.\d+)?)"
_FILLER = re.compile(r"\b(?:of age|aged?|ages|years?|yrs|old)\b")
_UNDER = r"(?:<|under|below|less than|younger than)"


class NumberSpan(NamedTuple):
    """From its lowest value to its highest, with both."""

    first: float
    last: float

    def holds(self, other: "NumberSpan") -> bool:
        return self.first <= other.first and other.last <= self.last

    def meets(self, other: "NumberSpan") -> bool:
        return self.first <= other.last and other.first <= self.last


def span_of(name: str) -> NumberSpan | None:
    text = " ".join(_FILLER.sub("", fold_name(name)).split())

    def numbers(*pattern: str) -> list[float]:
        found = re.fullmatch(" ?".join(pattern), text)
        return [float(each) for each in found.groups() if each] if found else []

    if ends := numbers(_UNDER, _NUMBER):
        return NumberSpan(-math.inf, math.nextafter(ends[0], -math.inf))
    if ends := numbers("(?:<=|≤|up to)", _NUMBER) or numbers(_NUMBER, "(?:and|or|&) (?:under|below|less|younger)"):
        return NumberSpan(-math.inf, ends[0])
    if ends := numbers("(?:>=|≥|at least)", _NUMBER) or numbers(
        _NUMBER, r"(?:\+|plus|(?:and|or|&) (?:over|above|more|older|up))"
    ):
        return NumberSpan(ends[0], math.inf)
    if ends := numbers("(?:>|over|above|more than|greater than|older than)", _NUMBER):
        return NumberSpan(math.floor(ends[0]) + 1, math.inf)
    if ends := numbers(_NUMBER, "(?:to|-|–)", _UNDER, _NUMBER):
        return NumberSpan(ends[0], math.nextafter(ends[1], -math.inf))
    if ends := numbers(_NUMBER, "(?:to|-|–)", _NUMBER) or numbers(_NUMBER):
        return NumberSpan(ends[0], ends[-1])
    return None
