"""The five kinds of model that can be trained, and the preprocessing that they share."""

from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ...errors import InputError, suggest
from ...settings.models import KINDS, TREE_DEPTH

MOST_CATEGORIES = 30
"""Rarer values of a column share one indicator, so that a postcode cannot fill the memory."""
LANDMARKS = 300


def logistic(seed: int, penalty: str = "L2", strength: float = 1.0) -> LogisticRegression:
    """`strength` is the weight of the penalty, the inverse of scikit-learn's C."""
    l1_ratio, solver = (1.0, "liblinear") if penalty == "L1" else (0.0, "lbfgs")
    return LogisticRegression(C=1 / strength, l1_ratio=l1_ratio, solver=solver, max_iter=1000, random_state=seed)


def estimator(kind: str, seed: int, depth: int = TREE_DEPTH) -> Any:
    """An unfitted classifier of numbers. Every kind takes sample weights."""
    match kind:
        case "tree":
            return DecisionTreeClassifier(max_depth=depth, min_samples_leaf=5, random_state=seed)
        case "logistic":
            return logistic(seed)
        case "forest":
            return RandomForestClassifier(max_depth=10, min_samples_leaf=3, random_state=seed)
        case "svm":
            return LinearSVC(dual=False, random_state=seed)
        case "mlp":
            return MLPClassifier((32,), alpha=0.1, max_iter=100, tol=1e-3, random_state=seed)
    raise InputError(f"There is no kind of model named '{kind}'.", remedy=suggest(kind, KINDS))


def describe(kind: str, depth: int) -> str:
    return {
        "tree": f"decision tree of depth {depth} at most",
        "logistic": "logistic regression",
        "forest": "random forest of 100 trees of depth 10 at most",
        "svm": f"support vector machine, radial kernel on up to {LANDMARKS} landmarks",
        "mlp": "neural network with one hidden layer of 32 units",
    }[kind]


def preprocessing(features: pd.DataFrame) -> ColumnTransformer:
    """Standardises numbers and one-hot encodes categories. A blank gets an indicator of its own."""
    numbers = list(features.select_dtypes("number"))
    categories = [name for name in features if name not in numbers]
    fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False)
    return ColumnTransformer(
        [("numbers", make_pipeline(fill, StandardScaler()), numbers), ("categories", one_hot, categories)]
    )


def pipeline(kind: str, features: pd.DataFrame, seed: int, depth: int = TREE_DEPTH) -> Pipeline:
    """An unfitted model of these columns, whose last step is named `model`."""
    steps = [("encode", preprocessing(features))]
    if kind == "svm":
        # The exact radial kernel takes time in the square of the rows, and mitigation refits many times.
        steps.append(("kernel", Nystroem(n_components=min(LANDMARKS, len(features)), random_state=seed)))
    return Pipeline([*steps, ("model", estimator(kind, seed, depth))])
