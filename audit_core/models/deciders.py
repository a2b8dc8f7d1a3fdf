"""What a classifier says about rows, including the two mitigated kinds that make randomised decisions."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

# These always predict their best-scored class, which saves asking them twice. By name, so that none is imported.
_PREDICT_BEST_SCORE = {
    "sklearn": (
        "DecisionTreeClassifier RandomForestClassifier ExtraTreesClassifier HistGradientBoostingClassifier "
        "LogisticRegression LinearSVC MLPClassifier"
    ),
    "lightgbm": "LGBMClassifier",
    "xgboost": "XGBClassifier",
}
_LOGISTIC = (None, "binary", "cross_entropy", "xentropy")


class Outputs(NamedTuple):
    chance: np.ndarray
    """Of the named outcome: 0 or 1, unless the decision is randomised."""
    score: np.ndarray
    """Higher speaks for the named outcome."""


def draw(chance: np.ndarray, seed: int | None) -> np.ndarray:
    """One randomised decision per row."""
    return np.random.default_rng(seed).random(len(chance)) < chance


def threshold_for(score: np.ndarray, share: float) -> float:
    """The cut-off that this share of the scores reaches, as nearly as ties allow. It lies between two scores."""
    values, counts = np.unique(score, return_counts=True)
    if len(values) < 2:
        return float(values[0])
    reaching = len(score) - counts.cumsum()[:-1]
    at = np.abs(reaching - share * len(score)).argmin()
    middle = (values[at] + values[at + 1]) / 2
    return float(middle if middle > values[at] else values[at + 1])


def has_margin(classifier: Any) -> bool:
    """One number whose sign decides. LightGBM gives its raw sums, which are that under a logistic objective alone."""
    objectives = (getattr(classifier, name, None) for name in ("objective", "objective_"))
    if type(classifier).__name__.startswith("LGBM") and any(each not in _LOGISTIC for each in objectives):
        return False
    return hasattr(classifier, "decision_function") and len(classifier.classes_) == 2


def ask(classifier: Any, encoded: Any, named: tuple[Any, ...] = (1,), groups: Any = None) -> Outputs:
    """`named` holds the classes that mean the named outcome."""
    wanted = np.array([each in named for each in classifier.classes_])
    if isinstance(classifier, RandomisedClassifier):
        own = classifier.outputs(encoded, groups)
        return own if wanted[classifier.position] else Outputs((1 - own.chance).round(12), -own.score)
    if has_margin(classifier):
        given = np.asarray(classifier.decision_function(encoded), float).ravel()
        score, best = given if wanted[1] else -given, (given > 0).astype(int)
    elif hasattr(classifier, "predict_proba"):
        given = np.asarray(classifier.predict_proba(encoded), float)
        score, best = given[:, wanted].sum(axis=1), given.argmax(axis=1)
    else:
        decided = np.isin(np.ravel(classifier.predict(encoded)), named).astype(float)
        return Outputs(decided, decided)
    kind = type(classifier)
    if kind.__name__ in _PREDICT_BEST_SCORE.get(kind.__module__.partition(".")[0], "").split():
        return Outputs(wanted[best].astype(float), score)
    classes = classifier.cut(given) if isinstance(classifier, CutsScores) else classifier.predict(encoded)
    return Outputs(np.isin(np.ravel(classes), named).astype(float), score)


class CutsScores:
    """A classifier of ours, whose decisions follow from its margins, or else its chances, without asking again."""

    def cut(self, scores: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict(self: Any, encoded: Any) -> np.ndarray:
        return self.cut(self.decision_function(encoded) if has_margin(self) else self.predict_proba(encoded))


class AtCutoff(CutsScores, ClassifierMixin, BaseEstimator):
    """A classifier that decides by a threshold of ours, not its own."""

    def __init__(self, base: Any, positive: Any, threshold: float) -> None:
        self.base, self.positive, self.threshold = base, positive, threshold

    @property
    def classes_(self) -> np.ndarray:
        return np.asarray(self.base.classes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self.base, "classes_")

    def fit(self, encoded: Any, label: Any, sample_weight: Any = None) -> Self:
        self.base.fit(encoded, label, **({} if sample_weight is None else {"sample_weight": sample_weight}))
        return self


class Cutoff(AtCutoff):
    """Gives the class `positive` from a chance of `threshold` on, and otherwise the likeliest other class."""

    def predict_proba(self, encoded: Any) -> np.ndarray:
        return np.asarray(self.base.predict_proba(encoded), float)

    def cut(self, scores: np.ndarray) -> np.ndarray:
        wanted = self.classes_ == self.positive
        reaches = scores[:, wanted].sum(axis=1) >= self.threshold
        return self.classes_[np.where(reaches, wanted.argmax(), np.where(wanted, -1, scores).argmax(axis=1))]


def uncut(classifier: Any) -> Any:
    return classifier.base if isinstance(classifier, AtCutoff) else classifier


class RandomisedClassifier(ClassifierMixin, BaseEstimator):
    """A fitted model that gives each row a chance of one of its two classes. It holds no training rows."""

    # Files of earlier releases hold no position, and a Mixture in them no `named`: these defaults are theirs.
    classes_ = np.array([0, 1])
    position = 1
    """Of the class that `outputs` speaks of, and that lots are drawn for."""
    named: tuple[Any, ...] = (1,)
    """What the classifiers inside it call that class."""

    def answering(self, classes: np.ndarray) -> Self:
        """`classes` holds the class that `outputs` speaks of last. scikit-learn expects them sorted."""
        self.classes_, self.position = np.sort(classes), int(classes[1] > classes[0])
        return self

    def outputs(self, encoded: Any, groups: Any) -> Outputs:
        raise NotImplementedError

    def fit(self, *_: Any) -> None:
        raise TypeError("A mitigated model cannot be refitted: mitigate again.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict_proba(self, encoded: Any, sensitive_features: Any = None) -> np.ndarray:
        chance = self.outputs(encoded, sensitive_features).chance
        return np.column_stack([1 - chance, chance] if self.position else [chance, 1 - chance])

    def predict(self, encoded: Any, sensitive_features: Any = None, random_state: int | None = None) -> Any:
        """Draws afresh, as Fairlearn does. With a fixed seed, every row asked alone would get the same draw."""
        chance = self.outputs(encoded, sensitive_features).chance
        return self.classes_[np.where(draw(chance, random_state), self.position, 1 - self.position)]


class Mixture(RandomisedClassifier):
    """Hands each decision to one of several classifiers, as ExponentiatedGradient does."""

    def __init__(self, members: list[Any], weights: list[float], named: tuple[Any, ...] = (1,)) -> None:
        self.members, self.weights, self.named = members, weights, named

    @classmethod
    def of(cls, reduction: Any) -> "Mixture":
        used = reduction.weights_[reduction.weights_ > 0]
        return cls(list(reduction.predictors_[used.index]), used.tolist())

    def outputs(self, encoded: Any, groups: Any) -> Outputs:
        each = np.array([ask(member, encoded, self.named) for member in self.members])
        chance, score = np.average(each, axis=0, weights=self.weights)
        return Outputs(chance.round(12), score)  # The weights add up to 1 only within rounding.


class Thresholds(RandomisedClassifier):
    """Cuts a classifier's score at each group's own two thresholds, as ThresholdOptimizer does.

    A rule is (weight of the first threshold, first, second, chance of ignoring both, chance if ignored).
    A group with no rule keeps the classifier's own decision.
    """

    def __init__(self, base: Any, named: tuple[Any, ...], rules: dict[str, list[float]], constraint: str) -> None:
        self.base, self.named, self.rules, self.constraint = base, named, rules, constraint

    def outputs(self, encoded: Any, groups: Any) -> Outputs:
        if groups is None:
            raise ValueError(f"This model needs each row's group as sensitive_features: {list(self.rules)}.")
        decided, score = ask(self.base, encoded, self.named)
        chance, groups = decided.copy(), np.asarray(groups)
        for group, (weight, first, second, ignored, constant) in self.rules.items():
            members = groups == group
            cut = weight * (score[members] > first) + (1 - weight) * (score[members] > second)
            chance[members] = ignored * constant + (1 - ignored) * cut
        return Outputs(chance.round(12), score)
