"""How original columns become the numbers that a classifier sees."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..space import Space, codes_of, differs
from .kinds import MOST_CATEGORIES

Encode = Callable[[np.ndarray], Any]


def dense(encoded: Any) -> np.ndarray:
    return np.asarray(encoded.toarray() if sparse.issparse(encoded) else encoded, float)


def owners(encode: Encode, rows: np.ndarray) -> np.ndarray | None:
    """For each encoded column, the feature that it comes from; None if any mixes several.

    Found by trying, which works for any pipeline. A column that never changes has the owner -1.
    """
    plain = dense(encode(rows))
    found = np.full(plain.shape[1], -1)
    for feature in range(rows.shape[1]):
        swapped = rows.copy()
        swapped[:, feature] = np.roll(rows[:, feature], 1)
        reacts = differs(plain, dense(encode(swapped))).any(axis=0)
        if (found[reacts] >= 0).any():
            return None
        found[reacts] = feature
    return found


class Encoder:
    """Our own fitted preprocessing, with categories looked up in tables. Attacks ask millions of times."""

    def __init__(self, fitted: Any, space: Space) -> None:
        self.numbers = fitted.named_transformers_["numbers"]
        self.is_number = space.is_number
        self.positions = np.flatnonzero(~self.is_number)
        self.numbers_end = fitted.output_indices_["numbers"].stop
        self.width = max(part.stop for part in fitted.output_indices_.values())
        self.indicators = self._indicator_tables(fitted, space) if len(self.positions) else []

    def _indicator_tables(self, fitted: Any, space: Space) -> list[np.ndarray]:
        """Per category column, the indicator that each value sets, or -1. The blank comes last."""
        sizes = [len(space.features[position].categories or ()) for position in self.positions]
        probes = np.full((max(sizes) + 1, len(self.is_number)), np.nan)
        for position, size in zip(self.positions, sizes, strict=True):
            probes[:size, position] = np.arange(size)
        encoded, start, tables = fitted.transform(space.frame(probes)), self.numbers_end, []
        for size, seen in zip(sizes, fitted.named_transformers_["categories"].categories_, strict=True):
            block = encoded[: size + 1, start : start + min(len(seen), MOST_CATEGORIES)]
            tables.append(np.where(block.any(axis=1), start + block.argmax(axis=1), -1))
            start += block.shape[1]
        return tables

    @property
    def owners(self) -> np.ndarray:
        """What `owners` would find by trying."""
        found, numbers = np.full(self.width, -1), np.flatnonzero(self.is_number)
        if self.numbers_end:
            found[: self.numbers_end] = [*numbers, *numbers[self.numbers[0].indicator_.features_]]
        for position, table in zip(self.positions, self.indicators, strict=True):
            found[table[table >= 0]] = position
        return found

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        encoded = np.zeros((len(rows), self.width))
        if self.numbers_end:
            numbers = pd.DataFrame(rows[:, self.is_number], columns=self.numbers.feature_names_in_)
            encoded[:, : self.numbers_end] = self.numbers.transform(numbers)
        for position, table in zip(self.positions, self.indicators, strict=True):
            hot = table[codes_of(rows[:, position])]
            known = np.flatnonzero(hot >= 0)
            encoded[known, hot[known]] = 1.0
        return encoded
