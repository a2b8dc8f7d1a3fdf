"""What an exported candidate holds besides its estimator. Exported files name this module, so it keeps its path."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ...text import fold_name
from ..deciders import AtCutoff


class Held(TransformerMixin, BaseEstimator):
    """Gives everyone the same value in some columns, so that nothing after it can use them.

    That keeps the user's own preprocessing, and any setting that names a column by its position.
    """

    def __init__(self, columns: list[str], values: dict[str, Any]) -> None:
        self.columns, self.values = columns, values

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, *_: Any) -> "Held":
        return self

    def transform(self, rows: Any) -> Any:
        if not isinstance(rows, pd.DataFrame):
            return self.transform(pd.DataFrame(rows, columns=self.columns)).to_numpy()
        rows, names = rows.copy(), {fold_name(str(name)): name for name in rows}
        for column, value in self.values.items():
            name = column if column in rows else names.get(fold_name(column), column)
            rows[name] = _filled(rows[name], value) if name in rows else value
        return rows


def _filled(column: pd.Series, value: Any) -> pd.Series:
    """In the column's own type, since codes come as text from one reader and as numbers from another."""
    kind = column.dtype.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    if isinstance(value, str) and kind.kind in "biuf" and column.notna().any():
        value = value.lower() == "true" if kind.kind == "b" else pd.to_numeric(value)
    elif kind.kind in "iu" and float(value).is_integer():
        value = int(value)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Series(value, column.index)
    known = column.cat.categories
    return pd.Series(pd.Categorical([value] * len(column), known if value in known else [*known, value]), column.index)


class MarginCutoff(AtCutoff):
    """For a classifier that gives no chances: the class `positive` from a margin of `threshold` in its favour."""

    def decision_function(self, encoded: Any) -> np.ndarray:
        shift = self.threshold if self.classes_[1] == self.positive else -self.threshold
        return np.ravel(self.base.decision_function(encoded)) - shift

    def cut(self, scores: np.ndarray) -> np.ndarray:
        return self.classes_[(scores > 0).astype(int)]
