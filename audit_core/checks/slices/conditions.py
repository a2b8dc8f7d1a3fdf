"""The conditions that a slice can be made of. None of them describes only a few people."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...counting.features import edges, is_number
from ...result import MISSING
from ...result.words import Words
from ...text import plain

SMALLEST = 30
"""People in a slice and in its comparison, both in the search and in the confirmation."""
SMALLEST_SHARE = 0.005
BANDS = 10
MOST_VALUES = 24
"""The commonest values of a text column that are tried."""
MOST_CATEGORIES = 200
_ANYONE = re.compile(r"(?i:name|account|address)$")
"""A manager's name is shared by many applicants, and so is no identifier, but a slice would print it."""


class SliceCondition(NamedTuple):
    column: str
    words: str
    holds: np.ndarray
    """For each row of the sample."""
    group: str = ""
    """The protected group that it names, if any."""

    def said(self, words: Words) -> str:
        """In the auditor's words, whereas `words` is in the data's and identifies a slice."""
        column = words.column(self.column)
        if self.group:
            return _equals(column, words.group(self.column, self.group))
        return column + self.words.removeprefix(self.column)


def may_name_someone(name: str, values: pd.Series) -> bool:
    """Whether a feature that is no identifier is still unfit to be quoted."""
    distinct = values.nunique()
    return not is_number(values) and (distinct > MOST_CATEGORIES or (distinct > 8 and bool(_ANYONE.search(name))))


def of_groups(groups: pd.Series, searched: np.ndarray) -> list[SliceCondition]:
    name = str(groups.name)
    found = (SliceCondition(name, _equals(name, g), (groups == g).to_numpy(), g) for g in groups.cat.categories)
    return [condition for condition in found if _splits(condition, searched, SMALLEST)]


def of_feature(values: pd.Series, searched: np.ndarray) -> list[SliceCondition]:
    """Chosen from the searched rows alone."""
    name = str(values.name)
    found = [*(_ranges if is_number(values) else _values)(name, values, searched)]
    found.append(SliceCondition(name, _equals(name, MISSING), values.isna().to_numpy()))
    return [each for each in found if _splits(each, searched, max(SMALLEST, SMALLEST_SHARE * len(searched)))]


def _splits(condition: SliceCondition, searched: np.ndarray, smallest: float) -> bool:
    return bool(smallest <= np.count_nonzero(condition.holds[searched]) <= len(searched) - SMALLEST)


def _equals(name: str, value: str) -> str:
    return f"{name} is blank" if value == MISSING else f"{name} is '{value}'"


def _values(name: str, values: pd.Series, searched: np.ndarray) -> Iterator[SliceCondition]:
    counts = values.iloc[searched].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    for value in counts.index[:MOST_VALUES]:
        yield SliceCondition(name, _equals(name, value), (values == value).to_numpy())


def _ranges(name: str, values: pd.Series, searched: np.ndarray) -> Iterator[SliceCondition]:
    numbers = values.to_numpy()
    seen = numbers[searched]
    cuts = edges(seen, BANDS)
    if len(distinct := np.unique(seen[~np.isnan(seen)])) <= BANDS:
        # So few numbers may well be codes.
        yield from (SliceCondition(name, f"{name} is {plain(float(each))}", numbers == each) for each in distinct)
        cuts = cuts[1:-1]
    else:
        cuts = _rounded(cuts, seen)
    for cut in cuts.tolist():
        yield SliceCondition(name, f"{name} is under {plain(cut)}", numbers < cut)
        yield SliceCondition(name, f"{name} is at least {plain(cut)}", numbers >= cut)


def _rounded(cuts: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The shortest numbers that cut at about the same places: a quantile in full is one person's own value."""

    def shortest(cut: float) -> float:
        under = np.count_nonzero(seen < cut)
        tries = (round(cut, digits) + 0.0 for digits in range(-12, 18))
        return next((each for each in tries if abs(np.count_nonzero(seen < each) - under) <= len(seen) / 50), cut)

    return np.unique([shortest(cut) for cut in cuts.tolist()])
