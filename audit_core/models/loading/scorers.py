"""Regressors, functions and commands behind a classifier's interface."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Cancelled, InputError
from ...settings import Settings
from ...text import fold, listed
from ..deciders import CutsScores
from .booster_inputs import Coded

MOST_ANSWERS = 10
"""More different words than this are no decisions, and may be the rows themselves."""


class Scorer(CutsScores):
    """Class 1, the named outcome, is for a score at the threshold or beyond it. Without one it decides nothing."""

    classes_ = np.array([0, 1])

    def __init__(self, base: Any, threshold: float | None, lower: bool) -> None:
        self.base, self.threshold, self.lower = base, threshold, lower

    def scores(self, encoded: Any) -> np.ndarray:
        scores = np.asarray(self.base.predict(encoded))
        if scores.size != encoded.shape[0] or scores.dtype.kind not in "fiub" or not np.isfinite(scores).all():
            raise ValueError("it does not give one finite number for each row")
        return scores.ravel() if scores.dtype.kind == "f" else scores.ravel().astype(float)

    def decision_function(self, encoded: Any) -> np.ndarray:
        # In the scores' own precision, in which their user compares them.
        beyond = (self.scores(encoded) - (self.threshold or 0.0)).astype(float)
        return -beyond if self.lower else beyond

    def cut(self, scores: np.ndarray) -> np.ndarray:
        if self.threshold is None:
            raise InputError("This model gives scores, and decides nothing.", "Give its cut-off (`--model-threshold`).")
        return (scores >= 0).astype(int)


def decides(classifier: Any) -> bool:
    return not isinstance(classifier, Scorer) or classifier.threshold is not None


class BlackBox:
    """A function of a DataFrame. It has `classes_` once its answers have shown themselves to be decisions."""

    classes_: np.ndarray

    def __init__(self, name: str, function: Callable[[pd.DataFrame], Any], types: Mapping[str, Any]) -> None:
        self.name, self.function, self.types = name, function, types
        self.truths = False

    def learn(self, frame: pd.DataFrame, settings: Settings) -> None:
        self.truths = any(fold(each) in ("true", "false") for each in (*settings.outcome, settings.model_outcome))
        answers = np.unique(self.predict(frame))
        if answers.dtype.kind != "f":
            if len(answers) > MOST_ANSWERS or any("," in str(each) for each in answers):
                raise InputError(
                    f"Not all of the answers of {self.name} are numbers, and they do not look like decisions.",
                    remedy="It must give one score or one decision for each row, and nothing else.",
                )
            self.classes_ = answers
        elif settings.cutoff is None and (answers % 1 == 0).all():
            if set(answers) <= {0, 1}:
                self.classes_ = np.array([0, 1])
            elif len(answers) <= (MOST_ANSWERS if settings.model_outcome else 2):
                self.classes_ = answers.astype(int)

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        given = pd.DataFrame({name: self._as_given(str(name), column) for name, column in frame.items()})
        given = given.reset_index(drop=True)
        answers = np.asarray(self._in_order(self._called(given.copy(deep=False)), given.index))
        if answers.shape not in ((len(frame),), (len(frame), 1)):
            raise InputError(
                f"{self.name} was given {len(frame):,} rows, and its answer has the shape {answers.shape}.",
                remedy="Return one score or decision for each row, such as one column of predict_proba.",
            )
        if answers.dtype.kind in "fiu" and np.isfinite(answers).all():
            return answers.ravel() if answers.dtype.kind == "f" else answers.ravel().astype(float)
        texts = pd.Series(answers.ravel()).astype(object).fillna("").astype(str)
        folded = texts.str.lower()
        if blank := int(folded.isin(("", "nan", "na", "null", "inf", "-inf")).sum()):
            raise InputError(
                f"{self.name} gives no answer for {blank:,} of {len(frame):,} rows.",
                remedy="Have it answer for every row, those with blanks included.",
            )
        if not self.truths and folded.isin(("true", "false")).all():
            return (folded == "true").to_numpy(float)
        try:
            return texts.to_numpy(object).astype(float)
        except ValueError:
            return texts.to_numpy(object)

    def _called(self, given: pd.DataFrame) -> Any:
        try:
            return self.function(given)
        except (InputError, Cancelled):
            raise
        except Exception as error:
            raise InputError(
                f"{self.name} raised {type(error).__name__}. Its text is left out, as it may quote a record.",
                remedy=f"It gets a DataFrame of {listed(map(str, given), 12)}. Try it on a few such rows.",
            ) from error

    def _in_order(self, answers: Any, index: pd.Index) -> Any:
        """Sorting and grouping move the rows, and their index says where to."""
        if not isinstance(answers, pd.Series | pd.DataFrame) or len(answers) != len(index):
            return answers
        if answers.index.is_unique and answers.index.isin(index).all():
            return answers.loc[index]
        raise InputError(
            f"The answers of {self.name} have another index than its rows, so their order is not known.",
            remedy="Keep the rows' index, or return an array in their order.",
        )

    def _as_given(self, name: str, column: pd.Series) -> Any:
        """With the categories of the user's own DataFrame, and otherwise as pandas would read the column."""
        if kind := self.types.get(name):
            return Coded(list(kind.categories), kind.ordered)(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.astype(column.cat.categories.dtype)
        whole = column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < 2**53)).all()
        return column.astype("int64") if whole else column
