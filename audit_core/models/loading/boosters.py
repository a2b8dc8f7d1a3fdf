"""LightGBM, XGBoost and CatBoost as their own scikit-learn estimators. A library is imported only for its own model.

Each estimator that leaves here can be cloned and fitted again on rows alone, with the rounds that it really uses.
"""

import copy
import json
from typing import Any

import numpy as np
import pandas as pd

from ...errors import import_extra

LIGHTGBM, XGBOOST, CATBOOST = "LightGBM", "XGBoost", "CatBoost"
_PACKAGES = {name.lower(): name for name in (LIGHTGBM, XGBOOST, CATBOOST)}
_LIGHTGBM_NAMES = {
    "boosting": "boosting_type",
    "min_data_in_leaf": "min_child_samples",
    "min_sum_hessian_in_leaf": "min_child_weight",
    "min_gain_to_split": "min_split_gain",
    "bagging_fraction": "subsample",
    "bagging_freq": "subsample_freq",
    "feature_fraction": "colsample_bytree",
    "lambda_l1": "reg_alpha",
    "lambda_l2": "reg_lambda",
    "bin_construct_sample_cnt": "subsample_for_bin",
    "seed": "random_state",
}
# A file's other settings can name files to write and machines to contact.
_LIGHTGBM_KEPT = (
    "objective learning_rate num_leaves max_depth max_bin min_data_in_bin max_delta_step is_unbalance scale_pos_weight "
    "sigmoid boost_from_average monotone_constraints monotone_constraints_method monotone_penalty extra_trees "
    "interaction_constraints feature_fraction_bynode pos_bagging_fraction neg_bagging_fraction path_smooth cat_l2 "
    "cat_smooth min_data_per_group max_cat_threshold max_cat_to_onehot linear_tree linear_lambda use_missing "
    "zero_as_missing data_sample_strategy top_rate other_rate drop_rate max_drop skip_drop bagging_seed drop_seed "
    "feature_fraction_seed extra_seed data_random_seed"
)
_LIGHTGBM_STOPS = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")
_LIGHTGBM_ROUNDS = ("num_iterations", "num_iteration", "n_iter", "num_trees", "num_round", "num_boost_round")
_XGBOOST_WHOLE = ("max_depth", "max_leaves", "max_bin", "max_cat_to_onehot", "max_cat_threshold")
_XGBOOST_REAL = (
    "learning_rate gamma min_child_weight max_delta_step subsample colsample_bytree colsample_bylevel "
    "colsample_bynode reg_alpha reg_lambda"
)
_CATBOOST_KEPT = (
    "loss_function learning_rate depth l2_leaf_reg random_seed random_strength rsm border_count one_hot_max_size "
    "grow_policy boosting_type nan_mode auto_class_weights class_weights scale_pos_weight monotone_constraints "
    "max_depth eta reg_lambda random_state max_bin colsample_bylevel "
    "bootstrap_type subsample bagging_temperature min_data_in_leaf max_leaves ignored_features has_time"
)
_CATBOOST_DROPPED = (
    "n_estimators num_boost_round num_trees early_stopping_rounds od_type od_wait od_pval use_best_model "
    "best_model_min_trees silent logging_level verbose_eval train_dir save_snapshot"
)


def library(model: Any) -> str:
    """Whose model it is, or nothing."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    return next((_PACKAGES[package] for package in packages if package in _PACKAGES), "")


def native(classifier: Any) -> Any:
    """The library's own booster, or None. XGBoost's may hold trees beyond its `best_iteration`."""
    if library(classifier) == LIGHTGBM:
        return getattr(classifier, "booster_", classifier)
    if library(classifier) == XGBOOST:
        return classifier.get_booster() if hasattr(classifier, "get_booster") else classifier
    return classifier if library(classifier) == CATBOOST else None


def feature_names(model: Any) -> list[str] | None:
    """None if it was trained on unnamed columns, which two of the libraries number."""
    booster = native(model)
    if library(booster) == XGBOOST:
        return booster.feature_names and list(booster.feature_names)
    names = list(booster.feature_name() if library(booster) == LIGHTGBM else booster.feature_names_)
    return None if all(name in (str(at), f"Column_{at}") for at, name in enumerate(names)) else names


def width(model: Any) -> int:
    booster = native(model)
    if library(booster) == CATBOOST:
        return len(booster.feature_names_)
    return int(booster.num_feature() if library(booster) == LIGHTGBM else booster.num_features())


def read(kind: str, content: bytes) -> Any:
    """The model in a library's own file."""
    package = import_extra(kind.lower(), kind.lower())
    if kind == LIGHTGBM:
        text = content.decode().replace("\r\n", "\n")
        # LightGBM ends the whole process on a file that stops among its trees.
        if "\nend of trees" not in text:
            raise ValueError("it is cut short")
        sizes = next((line for line in text.split("\n", 20) if line.startswith("tree_sizes=")), None)
        return package.Booster(model_str=text.replace(f"{sizes}\n", "", 1))
    if kind == CATBOOST:
        return package.CatBoost().load_model(blob=content)
    booster = package.Booster(model_file=bytearray(content))
    return _from_xgboost(booster, _settings_in_trees(booster))


def as_estimator(model: Any) -> Any:
    """Anything but a booster comes back as it is, and a booster's own object is never changed."""
    adapt = {LIGHTGBM: _lightgbm, XGBOOST: _xgboost, CATBOOST: _catboost}.get(library(model))
    return adapt(model) if adapt else model


def lightgbm_categorical(booster: Any) -> list[int]:
    """The positions that it splits as categories. Only those that vary show in `feature_infos`."""
    lines = booster.model_to_string(num_iteration=1).splitlines()
    infos = next(line for line in lines if line.startswith("feature_infos=")).partition("=")[2].split()
    said = next((line for line in lines if line.startswith("[categorical_feature: ")), "")[22:-1].split(",")
    shown = {at for at, info in enumerate(infos) if info != "none" and not info.startswith("[")}
    return sorted(shown | {int(each) for each in said if each.isdigit()})


def _lightgbm(model: Any) -> Any:
    booster = native(model)
    # Under an objective of the user's own, a classifier's `predict` gives raw scores, as a regressor's does.
    is_bare = model is booster or callable(model.objective)
    estimator = _from_lightgbm(booster) if is_bare else copy.deepcopy(model)
    given = estimator.get_params()
    rounds = booster.best_iteration if booster.best_iteration > 0 else booster.current_iteration()
    changes: dict[str, Any] = {name: 0 for name in _LIGHTGBM_STOPS if name in given}
    changes |= {name: rounds for name in _LIGHTGBM_ROUNDS if name in given}
    if (coded := lightgbm_categorical(booster)) and len(coded) != len(booster.pandas_categorical or ()):
        changes["categorical_column"] = coded  # They were named in the call to `fit`, which a clone forgets.
    return estimator.set_params(n_estimators=rounds, **changes)


def _from_lightgbm(booster: Any) -> Any:
    import lightgbm

    stored = lightgbm.Booster(model_str=booster.model_to_string(num_iteration=1)).params
    objective = booster.dump_model(num_iteration=1).get("objective", "").partition(" ")[0]
    classifies = objective in ("binary", "cross_entropy", "multiclass", "multiclassova")
    classes = np.arange(max(2, booster.num_model_per_iteration())).repeat(2)
    estimator = (lightgbm.LGBMClassifier if classifies else lightgbm.LGBMRegressor)(n_estimators=1, n_jobs=1)
    # LightGBM cannot make an estimator of a booster, so one is fitted on nothing and has its booster replaced.
    blank = pd.DataFrame(np.zeros((len(classes), booster.num_feature())), columns=booster.feature_name())
    estimator.set_params(verbosity=-1).fit(blank if feature_names(booster) else blank.to_numpy(), classes)
    estimator._Booster = booster
    names = {name: name for name in _LIGHTGBM_KEPT.split()} | _LIGHTGBM_NAMES
    return estimator.set_params(**{ours: stored[theirs] for theirs, ours in names.items() if theirs in stored})


def _xgboost(model: Any) -> Any:
    booster = native(model)
    estimator = _from_xgboost(booster, _settings_in_memory(booster)) if model is booster else copy.deepcopy(model)
    best = booster.attr("best_iteration")
    if not type(estimator).__name__.startswith("XGBRF"):
        estimator.n_estimators = int(best) + 1 if best else booster.num_boosted_rounds()
    estimator.early_stopping_rounds = estimator.callbacks = None
    return estimator


def _from_xgboost(booster: Any, settings: dict[str, Any]) -> Any:
    import xgboost

    objective = json.loads(booster.save_config())["learner"]["objective"]
    classifies = objective["name"] in ("binary:logistic", "binary:hinge", "multi:softprob", "multi:softmax")
    if (weight := float(objective.get("reg_loss_param", {}).get("scale_pos_weight", 1))) != 1:
        settings = settings | {"scale_pos_weight": weight}
    estimator = (xgboost.XGBClassifier if classifies else xgboost.XGBRegressor)(n_jobs=1, **settings)
    untyped = booster.copy()
    untyped.set_attr(scikit_learn=None)
    estimator.load_model(untyped.save_raw())
    # Loading turns what was learnt into settings, which would not suit other rows or fewer columns.
    estimator.base_score = None
    estimator.feature_types = estimator.feature_types if feature_names(booster) is None else None
    return estimator


def _settings_in_memory(booster: Any) -> dict[str, Any]:
    learner = json.loads(booster.save_config())["learner"]
    stored = learner["gradient_booster"].get("tree_train_param", {})
    settings: dict[str, Any] = {name: int(stored[name]) for name in _XGBOOST_WHOLE if name in stored}
    settings |= {name: float(stored[name]) for name in _XGBOOST_REAL.split() if name in stored}
    for name in ("grow_policy", "monotone_constraints", "interaction_constraints"):
        if stored.get(name, "").strip("()"):
            settings[name] = stored[name]
    return settings | {"random_state": int(learner["generic_param"]["seed"])}


def _settings_in_trees(booster: Any) -> dict[str, Any]:
    """XGBoost's files keep no training settings. The trees show their depth, and roughly the learning rate."""
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"].get("model", {}).get("trees", [])
    deepest, rates = 1, []
    for tree in trees:
        depths, weights, values, sums = {0: 0}, tree["base_weights"], tree["split_conditions"], tree["sum_hessian"]
        for node, children in enumerate(zip(tree["left_children"], tree["right_children"], strict=True)):
            if children[0] < 0 or node not in depths:
                continue
            depths |= dict.fromkeys(children, depths[node] + 1)
            # Two leaves' gradients add up to their parent's, and only the leaves are scaled by the rate.
            if weights[node] and all(tree["left_children"][child] < 0 for child in children):
                scaled = sum(values[child] * (sums[child] + 1) for child in children)
                rates.append(scaled / (weights[node] * (sums[node] + 1)))
        deepest = max(deepest, *depths.values())
    rate = float(f"{np.median(rates):.2g}") if rates else 0.0
    return ({"max_depth": deepest} if trees else {}) | ({"learning_rate": rate} if 0 < rate <= 1 else {})


def _catboost(model: Any) -> Any:
    import catboost

    if not model.is_fitted():
        raise ValueError("it is not fitted")
    used = model.get_all_params()
    classifies = used["loss_function"].partition(":")[0] in ("Logloss", "CrossEntropy", "MultiClass")
    kind = catboost.CatBoostClassifier if classifies else catboost.CatBoostRegressor
    if isinstance(model, catboost.CatBoostClassifier | catboost.CatBoostRegressor):
        estimator, given = model.copy(), model.get_params()
    else:
        estimator = kind().load_model(blob=model._serialize_model())
        stored = json.loads(model.get_metadata()["params"]).get("flat_params", used)
        given = {name: value for name, value in stored.items() if name in _CATBOOST_KEPT.split()}
    given = {name: value for name, value in given.items() if name not in _CATBOOST_DROPPED.split()}
    if isinstance(weights := given.get("class_weights"), dict):
        given["class_weights"] = [weights[each] for each in model.classes_]
    if "eta" not in given:  # By default it depends on the number of rounds, which early stopping has cut.
        given.setdefault("learning_rate", used["learning_rate"])
    given |= {"iterations": model.tree_count_, "verbose": 0, "allow_writing_files": False}
    if positions := model.get_cat_feature_indices():
        given["cat_features"] = positions
    # A fitted model refuses `set_params`, and one whose settings hold a list cannot be cloned.
    estimator._init_params = {name: tuple(each) if isinstance(each, list) else each for name, each in given.items()}
    return estimator
