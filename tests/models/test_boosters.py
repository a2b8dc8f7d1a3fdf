"""LightGBM, XGBoost and CatBoost, with each library's own predictions as the answer."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit_core.errors import InputError
from audit_core.models.refitting import control, said_of_cutoff

lightgbm, xgboost, catboost = map(pytest.importorskip, ("lightgbm", "xgboost", "catboost"))
OUTCOME = {"label": "y", "favourable": 1}
SUFFIXES = {"lightgbm": "txt", "xgboost": "ubj", "catboost": "cbm"}


@pytest.fixture(scope="module")
def book(loans):
    """No category's order is that of its frequency, or of the alphabet."""
    grade = np.random.default_rng(1).choice([7, 3, 12], len(loans), p=[0.2, 0.3, 0.5])
    frame = loans[["income", "debts", "sex"]].rename(columns={"income": "net income"})
    return frame.assign(
        job=pd.Categorical(loans.job.fillna("casual"), ["student", "steady", "retired", "casual"]),
        sex=loans.sex.astype("category"),
        grade=pd.Categorical(grade, [7, 12, 3]),
        y=((loans.outcome == "repaid") & ((grade != 3) | (loans.debts < 2))).astype(int),
    )


def unfitted(library, **more):
    if library == "lightgbm":
        return lightgbm.LGBMClassifier(**{"n_estimators": 15, "num_leaves": 7, "n_jobs": 1, "verbose": -1} | more)
    if library == "xgboost":
        usual = {"n_estimators": 15, "max_depth": 3, "learning_rate": 0.2, "n_jobs": 1, "enable_categorical": True}
        return xgboost.XGBClassifier(**usual | more)
    usual = {"iterations": 15, "depth": 3, "learning_rate": 0.3, "thread_count": 1, "verbose": 0}
    return catboost.CatBoostClassifier(**usual | more, allow_writing_files=False)


def fitted(library, book, more=None, **how):
    rows = book.drop(columns="y")
    if library == "catboost":
        how["cat_features"] = list(rows.select_dtypes(exclude="float").columns.drop("debts"))
    return unfitted(library, **more or {}).fit(rows, book.y, **how)


def saved(model, library, form, folder):
    raw = model.booster_ if library == "lightgbm" else model.get_booster() if library == "xgboost" else model
    path = folder / f"own.{SUFFIXES[library] if form == 'file' else 'pkl'}"
    raw.save_model(str(path)) if form == "file" else joblib.dump(raw if form == "raw" else model, path)
    return path


@pytest.fixture
def loaded(opened, tmp_path):
    def load(model, book, **more):
        book[book.columns[::-1]].to_csv(tmp_path / "book.csv", index=False)
        if not hasattr(model, "suffix"):
            model = tmp_path / joblib.dump(model, tmp_path / "own.pkl")[0]
        options = OUTCOME | {"data": tmp_path / "book.csv", "model": model} | more
        return opened(None, trust_model=model.suffix == ".pkl", **options).model()

    return load


def chances(model):
    return model.classifier.predict_proba(model.encode(model.rows))


@pytest.mark.parametrize("form", ["file", "pickle", "raw"])
@pytest.mark.parametrize("library", SUFFIXES)
def test_a_booster_decides_and_refits_as_in_its_own_library(library, form, book, loaded, tmp_path):
    theirs, rows = fitted(library, book), book.drop(columns="y")
    ours = loaded(saved(theirs, library, form, tmp_path), book)
    assert (ours.decisions() == (theirs.predict(rows) == 1)).all()
    np.testing.assert_allclose(chances(ours), theirs.predict_proba(rows), atol=1e-7)
    assert ours.space.is_number.tolist() == [True, True, False, False, False]
    again = clone(ours.classifier).fit(ours.encode(ours.rows), book.y, sample_weight=np.ones(len(book)))
    np.testing.assert_allclose(again.predict_proba(ours.encode(ours.rows)), chances(ours), atol=1e-6)


@pytest.mark.parametrize("form", ["file", "pickle"])
@pytest.mark.parametrize("library", SUFFIXES)
def test_early_stopping_keeps_its_best_round(library, form, book, loaded, tmp_path):
    rounds = "iterations" if library == "catboost" else "n_estimators"
    more = {rounds: 200, "early_stopping_rounds": 5, "learning_rate": 0.9}
    theirs = fitted(library, book[:700], more, eval_set=[(book[700:].drop(columns="y"), book.y[700:])])
    ours = loaded(saved(theirs, library, form, tmp_path), book)
    np.testing.assert_allclose(chances(ours), theirs.predict_proba(book.drop(columns="y")), atol=1e-7)
    again = clone(ours.classifier).fit(ours.encode(ours.rows), book.y)
    assert again.get_params()[rounds] < 50


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_booster_behind_other_steps_gets_its_categories(library, book, loaded):
    book = book.assign(job=book.job.mask(book.debts == 7))
    scale = make_column_transformer((StandardScaler(), ["debts"]), remainder="passthrough")
    pipeline = make_pipeline(scale.set_output(transform="pandas"), unfitted(library))
    for theirs in (pipeline, CalibratedClassifierCV(unfitted(library), cv=2)):
        rows = book.drop(columns="y")
        theirs.fit(rows, book.y)
        np.testing.assert_allclose(chances(loaded(theirs, book)), theirs.predict_proba(rows), atol=1e-7)


def test_lightgbm_takes_ordered_categories_and_plain_codes(book, loaded):
    book = book.assign(job=book.job.cat.as_ordered(), grade=book.grade.astype(int))
    for categorical in (["sex", "grade"], ["sex", "grade", "debts"], "auto"):
        theirs = fitted("lightgbm", book, categorical_feature=categorical)
        ours = loaded(theirs, book)
        np.testing.assert_allclose(chances(ours), theirs.predict_proba(book.drop(columns="y")))


@pytest.mark.parametrize("spelled", [lambda grade: grade.astype(float).astype(str), lambda grade: grade == 3])
def test_catboost_gets_the_spelling_that_it_hashed(spelled, book, loaded):
    book = book.assign(grade=spelled(book.grade))
    theirs = fitted("catboost", book)
    np.testing.assert_allclose(chances(loaded(theirs, book)), theirs.predict_proba(book.drop(columns="y")))


def test_categories_that_cannot_be_known_are_refused(book, loaded, tmp_path):
    old = json.loads(fitted("xgboost", book).get_booster().save_raw("json"))
    del old["learner"]["gradient_booster"]["model"]["cats"]
    (tmp_path / "old.json").write_text(json.dumps(old | {"version": [3, 0, 5]}), encoding="utf-8")
    with pytest.raises(InputError, match="sex, job and grade by the order"):
        loaded(tmp_path / "old.json", book)
    accented = book.assign(sex=book.sex.cat.rename_categories(["féminin", "masculin"]))
    with pytest.raises(InputError, match="outside ASCII"):
        loaded(fitted("xgboost", accented), accented)
    with pytest.raises(InputError, match="takes numbers for sex"):
        loaded(fitted("lightgbm", book.assign(sex=book.sex.cat.codes)), book)
    with pytest.raises(InputError, match="CatBoost takes no blank"):
        loaded(fitted("catboost", book), book.assign(job=book.job.mask(book.debts == 7)))


@pytest.mark.parametrize("library", SUFFIXES)
def test_a_file_that_is_cut_short_is_refused(library, book, loaded, tmp_path):
    path = saved(fitted(library, book), library, "file", tmp_path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match="cannot be read as"):
        loaded(path, book)


@pytest.mark.parametrize("column", ["sex", "grade"])
def test_catboost_is_refused_values_of_which_it_knows_none(column, book, loaded):
    book = book.assign(y=book.y * ((book.sex != "F") | (book.debts < 2)))
    renamed = book.assign(**{column: book[column].cat.rename_categories(lambda each: f"other {each}")})
    with pytest.raises(InputError, match=f"uses {column}, and knows none"):
        loaded(fitted("catboost", book), renamed)


@pytest.mark.parametrize("weights", [None, {0: 6, 1: 1}])
def test_refits_approve_as_many_as_a_model_whose_weights_are_not_stored(weights, book, loaded, tmp_path):
    theirs = fitted("lightgbm", book, {"class_weight": weights})
    book.to_csv(tmp_path / "train.csv", index=False)
    model = loaded(saved(theirs, "lightgbm", "file", tmp_path), book[:500], train=tmp_path / "train.csv")
    share = theirs.predict(book[:500].drop(columns="y")).mean()
    plain = control(model)
    assert plain.decisions().mean() == pytest.approx(share, abs=0.03)
    assert bool(said_of_cutoff(plain)) == bool(weights)


@pytest.mark.parametrize("objective", [{"objective": "regression"}, {"objective": "multiclass", "num_class": 2}])
def test_lightgbm_decides_as_it_predicts_under_any_objective(objective, book, loaded):
    theirs = fitted("lightgbm", book, objective)
    assert (loaded(theirs, book).decisions() == theirs.predict(book.drop(columns="y"))).all()


def squared_error(truth, raw):
    return raw - truth, np.ones(len(raw))


def test_lightgbm_with_an_objective_of_its_own_gives_scores(book, loaded):
    theirs = fitted("lightgbm", book, {"objective": squared_error})
    reaches = theirs.booster_.predict(book.drop(columns="y")) >= 0.3
    assert (loaded(theirs, book, model_threshold=0.3).decisions() == reaches).all() and 0 < reaches.mean() < 1
