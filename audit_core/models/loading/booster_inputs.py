"""A booster's categorical inputs: the codes that it was trained with, or a refusal where they cannot be known."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...text import fold, listed
from . import boosters
from .blame import INSTEAD
from .categories import as_categories, trained_spelling
from .formats import parts_of

PROBED_ROWS = 300


def _as_digit(text: str) -> str:
    return {"true": "1", "false": "0"}.get(text.lower(), text)


_SPELLINGS: tuple[Callable[[str], str], ...] = (str, "{}.0".format, str.capitalize, _as_digit)
"""What a value may have been as text in training, where reading the data made it a number or a truth."""


@dataclass(frozen=True)
class Coded:
    """A pandas category, which the booster reads by its position."""

    categories: list[Any]
    ordered: bool = False

    def __call__(self, column: pd.Series) -> Any:
        given = column.astype("category").cat
        positions = {value: at for at, value in enumerate(self.categories)}
        spelled = (
            each if each in positions else trained_spelling(str(each), self.categories) for each in given.categories
        )
        codes = np.array([*(positions.get(each, -1) for each in spelled), -1])
        return pd.Categorical.from_codes(codes[given.codes], self.categories, self.ordered)


@dataclass(frozen=True)
class Hashed:
    """CatBoost reads a category by its text."""

    spelling: Callable[[str], str] = str

    def __call__(self, column: pd.Series) -> Any:
        given = (as_categories(column) if column.dtype.kind in "if" else column.astype("category")).cat
        return np.array([*(self.spelling(str(each)) for each in given.categories), ""], object)[given.codes]


def _as_number(column: pd.Series) -> Any:
    return column.astype(float)


Casts = dict[int, Callable[[pd.Series], Any]]


def cast(encoded: Any, casts: Casts) -> Any:
    if not casts:
        return encoded
    encoded = encoded.copy(deep=False)
    for at, convert in casts.items():
        encoded.isetitem(at, convert(encoded.iloc[:, at]))
    return encoded


def casts_for(name: str, classifier: Any, encoded: Any, from_encoder: Sequence[str]) -> Casts:
    """By position in `encoded`, which is what the model's own steps make of the audited rows."""
    inside = (part for part in parts_of(classifier) if boosters.library(part) and _is_fitted(part))
    if (model := next(inside, None)) is None or not isinstance(encoded, pd.DataFrame):
        return {}
    booster, names = boosters.native(model), boosters.feature_names(model)
    kind = boosters.library(booster)
    if model is not classifier and list(map(plain, names or ())) != list(map(plain, encoded)):
        # It is behind steps of its own, which are left to make its inputs.
        if kind == boosters.XGBOOST:
            _xgboost(name, booster, names or [], from_encoder)
        return {}
    if kind == boosters.CATBOOST:
        return _catboost(name, booster, encoded)
    casts = (
        _lightgbm(name, booster, encoded) if kind == boosters.LIGHTGBM else _xgboost(name, booster, names, from_encoder)
    )
    numbers = (column for at, (_, column) in enumerate(encoded.items()) if not isinstance(casts.get(at), Coded))
    if text := [str(column.name) for column in numbers if _is_text(column)]:
        raise InputError(
            f"{name} takes numbers for {listed(text)}, where the data has text, and does not store which number "
            "stands for which value.",
            remedy=f"Give the data the codes that it was trained with, or save it with its encoder, or {INSTEAD}.",
        )
    return casts


def plain(name: Any) -> str:
    """A column's name as LightGBM stores it."""
    return str(name).replace(" ", "_")


def _is_fitted(part: Any) -> bool:
    fitted = getattr(part, "__sklearn_is_fitted__", None) or getattr(part, "is_fitted", None)
    return bool(fitted()) if fitted else type(part).__name__ == "Booster"


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "fiub" and any(isinstance(each, str) for each in column.dropna().unique())


def _lightgbm(name: str, booster: Any, encoded: pd.DataFrame) -> Casts:
    stored, split = booster.pandas_categorical or [], boosters.lightgbm_categorical(booster)
    texts = {at for at in range(encoded.shape[1]) if _is_text(encoded.iloc[:, at])}
    if len(stored) == len(split) and texts <= set(split):
        places = split
    else:
        # It lists the categories in the columns' order without naming the columns, and ordered ones pass for numbers.
        fits = [[at for at in range(encoded.shape[1]) if _holds(encoded.iloc[:, at], each)] for each in stored]
        places = _earliest(fits)
        latest = [-at for at in _earliest([[-at for at in each] for each in fits[::-1]])][::-1]
        if len(places) != len(stored) or places != latest:
            raise InputError(
                f"{name} stores {len(stored)} lists of categories, and which columns they belong to cannot be told.",
                remedy=f"Check that the data has the values that it was trained on, or {INSTEAD}.",
            )
    coded: Casts = {at: Coded(each, at not in split) for at, each in zip(places, stored, strict=True)}
    return dict.fromkeys(split, _as_number) | coded


def _holds(column: pd.Series, categories: list[Any]) -> bool:
    distinct = column.dropna().unique()
    values, known = (fold(str(each)) for each in distinct), {fold(str(each)) for each in categories}
    return not known.isdisjoint(values) if _is_text(column) else len(distinct) > 0 and all(x in known for x in values)


def _earliest(options: list[list[int]]) -> list[int]:
    """One of each list, rising, and each as low as it can be. Shorter if there is no such choice."""
    chosen: list[int] = []
    for each in options:
        chosen += sorted(at for at in each if not chosen or at > chosen[-1])[:1]
    return chosen


def _xgboost(name: str, booster: Any, names: list[str] | None, from_encoder: Sequence[str]) -> Casts:
    positions = [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    if not (positions and names):  # An array has no categories but its numbers.
        return dict.fromkeys(positions, _as_number)
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    stored = trees.get("gbtree", trees)["model"].get("cats", {}).get("enc") or [{"values": []}] * len(names)
    lost = [names[at] for at in positions if not stored[at]["values"]]
    if lost := [each for each in lost if each.rpartition("__")[2] not in from_encoder]:
        raise InputError(
            f"{name} reads {listed(lost)} by the order that the categories had in training, and does not store that "
            "order. XGBoost stores it from version 3.1. A wrong guess would swap the groups.",
            remedy=f"Train it again under XGBoost 3.1 or later, or score with a command of your own "
            f"(`--model-command`), or {INSTEAD}.",
        )
    return {at: Coded(_stored(name, names[at], stored[at])) for at in positions if stored[at]["values"]}


def _stored(name: str, column: str, stored: dict[str, Any]) -> list[Any]:
    if "offsets" not in stored:
        return list(stored["values"])
    # XGBoost 3.2 counts characters and cuts bytes, so such names lose their ends.
    if not all(0 <= byte < 128 for byte in stored["values"]):
        raise InputError(
            f"{name} has categories of {column} with letters outside ASCII, which XGBoost does not store whole.",
            remedy=f"Train it on plain codes, or score with a command of your own (`--model-command`), or {INSTEAD}.",
        )
    return [bytes(stored["values"][start:end]).decode() for start, end in pairwise(stored["offsets"])]


def _catboost(name: str, model: Any, encoded: pd.DataFrame) -> Casts:
    casts: Casts = dict.fromkeys(model.get_cat_feature_indices(), Hashed())
    if blank := [str(encoded.columns[at]) for at in casts if encoded.iloc[:, at].isna().any()]:
        raise InputError(
            f"{listed(blank)} has blanks. CatBoost takes no blank category, and {name} does not store what stood for "
            "one in training.",
            remedy=f"Fill them as they were filled then, or save the model with its imputer, or {INSTEAD}.",
        )

    def scores(at: int, spelling: Callable[[str], str]) -> np.ndarray:
        firsts = np.flatnonzero(~encoded.iloc[:, at].duplicated())[:PROBED_ROWS]
        some = encoded.iloc[np.union1d(firsts, np.arange(0, len(encoded), max(1, len(encoded) // PROBED_ROWS)))]
        return model.predict(cast(some, casts | {at: Hashed(spelling)}), "RawFormulaVal", thread_count=1)

    # Only hashes are stored, but a spelling that it knows scores differently from one that it cannot know.
    for at in casts:
        strange = scores(at, lambda _: "no such category")
        known = next((each for each in _SPELLINGS if (scores(at, each) != strange).any()), None)
        # One value alone may be the side of a split that is not stored.
        if not known and encoded.iloc[:, at].nunique() > 1 and model.get_feature_importance(thread_count=1)[at] > 0:
            raise InputError(
                f"{name} uses {encoded.columns[at]}, and knows none of the values that it has in the data.",
                remedy="Give the data the values that it was trained with. Codes can be named for the results "
                "(`--group-name COL:V=WORDS`).",
            )
        casts[at] = Hashed(known or str)
    return casts
