"""Which candidates are tried: the features that each does without, its settings and its seed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

CANDIDATES = 50
MOST_SINGLES = 16
TOGETHER = (2, 3, 4, 6, 8)
"""How many of the strongest proxies are dropped at once."""

_DEPTH, _LEAF = ("max_depth", 10, (0.5, 0.75, 1.5)), ("min_samples_leaf", 1, (4, 16))
# By a class's name: each main setting, its value where the model leaves it open, and the factors to try.
_SETTINGS: dict[str, tuple[tuple[str, float, tuple[float, ...]], ...]] = {
    "LGBM": (
        ("num_leaves", 31, (0.25, 0.5, 2)),
        ("min_child_samples", 20, (4, 16)),
        ("learning_rate", 0.1, (0.5,)),
        ("colsample_bytree", 1.0, (0.5,)),
    ),
    "XGB": (
        ("max_depth", 6, (0.35, 0.65, 1.35)),
        ("min_child_weight", 1.0, (4, 16)),
        ("learning_rate", 0.3, (0.5,)),
        ("colsample_bytree", 1.0, (0.5,)),
    ),
    "CatBoost": (("depth", 6, (0.35, 0.65)), ("l2_leaf_reg", 3.0, (4, 16)), ("rsm", 1.0, (0.5,))),
    "HistGradientBoosting": (("max_leaf_nodes", 31, (0.25, 0.5, 2)), _LEAF, ("learning_rate", 0.1, (0.5,))),
    "GradientBoosting": (_DEPTH, _LEAF, ("learning_rate", 0.1, (0.5,))),
    "AdaBoost": (("n_estimators", 50, (0.5, 2)), ("learning_rate", 1.0, (0.5,))),
    "DecisionTree": (_DEPTH, _LEAF),
    "RandomForest": (_DEPTH, _LEAF),
    "ExtraTrees": (_DEPTH, _LEAF),
}
_OTHERWISE = (("C", 1.0, (0.01, 0.1, 10)), ("alpha", 1.0, (0.1, 10)))
_OTHER_NAMES = {
    "min_child_samples": ("min_data_in_leaf", "min_data"),
    "colsample_bytree": ("feature_fraction", "sub_feature"),
    "learning_rate": ("eta", "shrinkage_rate"),
    "depth": ("max_depth",),
    "l2_leaf_reg": ("reg_lambda",),
    "rsm": ("colsample_bylevel",),
    "random_state": ("random_seed", "seed"),
    "n_estimators": ("iterations", "num_iterations", "num_iteration", "n_iter", "num_trees", "num_round"),
}
"""A booster refuses, or ignores, a setting that it already has under another name."""
_DRAWS = ("CatBoost", "RandomForest", "ExtraTrees", "MLP", "Bagging", "SGD")
_SHARES = ("subsample", "bagging_fraction", "colsample_bytree", "colsample_bylevel", "feature_fraction")


class Recipe(NamedTuple):
    """How a candidate differs from the baseline, besides doing without every protected column."""

    dropped: tuple[str, ...] = ()
    settings: tuple[tuple[str, float], ...] = ()
    seed: int | None = None

    @property
    def changes(self) -> int:
        return len(self.dropped) + len(self.settings) + (self.seed is not None)

    @property
    def altered(self) -> list[str]:
        """Its settings and seed, in words."""
        seed = [] if self.seed is None else [f"seed {self.seed}"]
        return [*(f"{name} {value:g}" for name, value in self.settings), *seed]

    def __str__(self) -> str:
        without = [f"without {', '.join(self.dropped)}"] if self.dropped else []
        return "; ".join(without + self.altered) or "no protected column"


def name_used(given: Mapping[str, Any], name: str) -> str:
    """What this model calls a setting."""
    return next((other for other in _OTHER_NAMES.get(name, ()) if given.get(other) is not None), name)


def _options(estimator: Any) -> dict[str, list[float]]:
    given, kinds = estimator.get_params(), [kind.__name__ for kind in type(estimator).__mro__]
    listed = next((each for start, each in _SETTINGS.items() if any(kind.startswith(start) for kind in kinds)), None)
    options = {}
    for setting, usual, factors in listed or (each for each in _OTHERWISE if each[0] in given):
        name = name_used(given, setting)
        own = given.get(name) or usual
        if not isinstance(own, int | float) or not np.isfinite(own):
            continue
        whole = isinstance(usual, int) and isinstance(own, int)
        values = (max(2, round(own * factor)) if whole else float(f"{own * factor:.3g}") for factor in factors)
        options[name] = [value for value in dict.fromkeys(values) if value != own]
    return {name: values for name, values in options.items() if values}


def _draws(estimator: Any, settings: Sequence[tuple[str, float]]) -> bool:
    """Whether its seed makes any difference."""
    given = estimator.get_params() | dict(settings)
    shares = (given.get(name) for name in _SHARES)
    return type(estimator).__name__.startswith(_DRAWS) or any(isinstance(x, float) and x < 1 for x in shares)


def recipes(estimator: Any, proxies: Sequence[str], has_protected: bool, seed: int) -> list[Recipe]:
    """`proxies` are all the features that may be used, with those that tell most of a group first."""
    options, random = _options(estimator), np.random.default_rng(seed)
    most = len(proxies) - 1
    planned = [Recipe()] if has_protected else []
    planned += [Recipe((name,)) for name in proxies[:MOST_SINGLES] if most]
    planned += [Recipe(tuple(proxies[:size])) for size in TOGETHER if size <= most]
    planned += [Recipe(settings=((name, value),)) for name, values in options.items() for value in values]
    planned += [Recipe(seed=seed + step) for step in (1, 2, 3) if _draws(estimator, ())]

    def mixed() -> Iterator[Recipe]:
        odds = 1 / np.arange(1, len(proxies) + 1)
        for step in range(10 * CANDIDATES):
            picks = random.choice(len(proxies), min(most, int(random.integers(1, 4))), False, odds / odds.sum())
            names = [name for name in options if random.random() < 1.5 / max(3, len(options))]
            settings = tuple((name, options[name][random.integers(len(options[name]))]) for name in names)
            reseeded = seed + 1 + step % 9 if _draws(estimator, settings) and random.random() < 0.5 else None
            if (recipe := Recipe(tuple(proxies[at] for at in sorted(picks)), settings, reseeded)).changes:
                yield recipe

    return list(dict.fromkeys(chain(planned, mixed())))[:CANDIDATES]
