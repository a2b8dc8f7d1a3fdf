"""Which of a model's inputs hold a protected attribute, and so have to change with it."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...counting.names import ground_of, likely_protected, words_of
from ...result import MISSING
from ..model import Model

SUPPORT = 5
"""Rows to a value, under which one column could follow from another by accident."""


class Carriers(NamedTuple):
    moved: list[int]
    """Positions of the attribute's own column, its copies and its indicators."""
    left: list[int]
    """Of inputs that seem to hold it along with something else, and so cannot be changed with it."""


def carriers(model: Model, attribute: str, column: str) -> Carriers:
    names, groups = model.space.names, model.groups(attribute)
    known = ~np.isin(groups, [MISSING, *model.sample.unknown.get(attribute, ())])
    group = _codes(groups[known])
    values = [_codes(each) for each in model.rows[known].T]
    own = [at for at, name in enumerate(names) if name == column]
    sources = [group, *(values[at] for at in own)]
    copies = (at for at, each in enumerate(values) if any(_follows(each, source) for source in sources))
    moved = {*own, *copies, *_indicators(model, column)}
    left = (at for at, name in enumerate(names) if _same_ground(name, column) or _follows(group, values[at]))
    return Carriers(sorted(moved), [at for at in left if at not in moved])


def _codes(values: np.ndarray) -> np.ndarray:
    return pd.factorize(values, use_na_sentinel=False)[0]


def _follows(values: np.ndarray, source: np.ndarray) -> bool:
    """Whether each value of the source goes with one value alone, in enough rows for that to be no accident."""
    if not values.any() or SUPPORT * (source.max() + 1) > len(source):
        return False
    partner = np.zeros(source.max() + 1, int)
    partner[source] = values
    if (partner[source] != values).any():
        return False
    repeated = values[np.bincount(source)[source] > 1]
    return bool(len(repeated) - np.bincount(repeated).max() >= SUPPORT)


def _indicators(model: Model, column: str) -> list[int]:
    """One-hot columns by their names, since joined groups, other bands and rare values hide them from `_follows`."""
    # The protected column may itself be one of them, as `race_black` is.
    stem = re.sub(r"[\W_]+[^\W_]*$", "", column)
    for start in (words_of(each)[:-1] for each in (column, *filter(likely_protected, [stem]))):
        named = (at for at, name in enumerate(model.space.names) if start and words_of(name)[: len(start)] == start)
        family = {at: rows for at in named if (rows := _is_set(model, at)) is not None}
        if len(family) > 1 and np.sum(list(family.values()), axis=0).max() == 1:
            return list(family)
    return []


def _is_set(model: Model, at: int) -> np.ndarray | None:
    """The rows in which an indicator is on; None for any other kind of column."""
    feature, column = model.space.features[at], model.rows[:, at]
    texts = [text.lower() for text in feature.categories or ()]
    if feature.categories is None:
        return column == 1 if np.isin(column[~np.isnan(column)], (0, 1)).all() else None
    on = [code for code, text in enumerate(texts) if text in ("1", "true")]
    return np.isin(column, on) if set(texts) <= {"0", "1", "false", "true"} else None


def _same_ground(name: str, column: str) -> bool:
    ours, theirs = ground_of(column), ground_of(name)
    return bool(ours and theirs and ours.name == theirs.name)
