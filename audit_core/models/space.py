"""The values that each feature can take. Rows are float matrices here, with categories by their position."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MOST_DECIMALS = 6
"""Of a number that is not rounded; more where all its values are tiny."""


@dataclass(frozen=True)
class Feature:
    name: str
    categories: tuple[str, ...] | None = None
    """The commonest first; None for a number."""
    low: float = 0.0
    high: float = 0.0
    deviation: float = 0.0
    decimals: int = 0

    @classmethod
    def of(cls, name: str, column: pd.Series) -> "Feature":
        if isinstance(column.dtype, pd.CategoricalDtype):
            counts = column.value_counts()
            ranked = sorted((-count, value) for value, count in counts.items() if count)
            return cls(name, tuple(value for _, value in ranked))
        known = column.dropna().to_numpy()
        if not len(known):
            return cls(name)
        exact = (places for places in range(MOST_DECIMALS) if (known.round(places) == known).all())
        finest = MOST_DECIMALS + max(0, -int(np.log10(known.std() or 1)))
        return cls(name, None, known.min(), known.max(), known.std(), next(exact, finest))

    def text(self, value: float) -> str:
        """A value as the data gives it."""
        if np.isnan(value):
            return "blank"
        return self.categories[int(value)] if self.categories else f"{value:.{self.decimals}f}"


@dataclass(frozen=True)
class Space:
    features: tuple[Feature, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Space":
        return cls(tuple(Feature.of(name, frame[name]) for name in frame))

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def is_number(self) -> np.ndarray:
        return np.array([feature.categories is None for feature in self.features])

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        """Blanks are NaN, in categories too."""
        rows = np.empty((len(frame), len(self.features)))
        for position, feature in enumerate(self.features):
            column = frame[feature.name]
            if feature.categories is not None:
                codes = column.cat.set_categories(feature.categories).cat.codes
                column = codes.where(codes >= 0)
            rows[:, position] = column
        return rows

    def frame(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            {
                feature.name: column
                if feature.categories is None
                else pd.Categorical.from_codes(codes_of(column), feature.categories)
                for feature, column in zip(self.features, rows.T, strict=True)
            }
        )

    def changes(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The size of each change: standard deviations for a number, and 1 for another category."""
        deviations = np.array([feature.deviation or 1.0 for feature in self.features])
        moved = np.nan_to_num(np.abs(after - before), nan=1.0) / deviations
        return np.where(differs(before, after), np.where(self.is_number, moved, 1.0), 0.0)


def codes_of(column: np.ndarray) -> np.ndarray:
    """Positions of categories, with -1 for a blank."""
    return np.where(np.isnan(column), -1, column).astype(np.intp)


def differs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return (before != after) & ~(np.isnan(before) & np.isnan(after))
