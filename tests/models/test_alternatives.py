"""The search for a less discriminatory model, on synthetic data whose answer is known."""

import pickle
import threading
import time

import joblib
import numpy as np
import pandas as pd
import pytest
from driving import drive
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from audit_core import audit, open_models
from audit_core.disclosure.withholding import withhold
from audit_core.errors import Cancelled, InputError
from audit_core.models.alternatives import recipes
from audit_core.models.alternatives.confirming import Decided, confirm
from audit_core.models.alternatives.gaps import GroupPair, HeldOut
from audit_core.models.alternatives.search import search
from audit_core.settings import Settings
from audit_core.views.sections import section
from audit_core.views.types import Lines

OPTIONS = {"protected": "group", "label": "repaid", "favourable": 1}
FEATURES = ["income", "debts", "area", "group"]


def applicants(size=6000, seed=0, marked_down=0.8, poorer=0.3):
    """`area` gives the group away, and says nothing else."""
    random = np.random.default_rng(seed)
    behind = random.random(size) < 0.4
    frame = pd.DataFrame(random.normal(size=(size, 2)).round(3), columns=["income", "debts"])
    frame["income"] -= poorer * behind
    frame["area"] = np.where(behind ^ (random.random(size) < 0.03), 7, 3)
    merit = 3 * frame.income - 1.5 * frame.debts - marked_down * behind + random.logistic(size=size)
    return frame.assign(group=np.where(behind, "b", "a"), repaid=(merit > 0) * 1)


@pytest.fixture(autouse=True)
def _fewer_candidates(monkeypatch):
    monkeypatch.setattr(recipes, "CANDIDATES", 6)


def searched(frame, **options):
    return audit(frame, **{"model": "logistic"} | OPTIONS | options, checks=["alternatives"])


def said(result):
    return {finding.code: finding for finding in result.findings if finding.dimension == "alternatives"}


def own(kind, frame, path):
    """Trained as its maker would, with the protected column among its features."""
    rows = frame[FEATURES].astype({"group": "category"})
    if kind == "lightgbm":
        model = pytest.importorskip(kind).LGBMClassifier(n_estimators=50, num_leaves=8, n_jobs=1, verbose=-1)
    elif kind == "xgboost":
        model = pytest.importorskip(kind).XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1, enable_categorical=True)
    elif kind == "catboost":
        quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        model = pytest.importorskip(kind).CatBoostClassifier(iterations=15, depth=4, cat_features=["group"], **quiet)
    else:
        steps = make_column_transformer((OneHotEncoder(), ["area", "group"]), (StandardScaler(), FEATURES[:2]))
        model = make_pipeline(
            steps, {"svm": LinearSVC(), "knn": KNeighborsClassifier()}.get(kind, LogisticRegression())
        )
    path.write_bytes(pickle.dumps(model.fit(rows, frame.repaid)))
    return {"model": str(path), "trust_model": True}


@pytest.mark.parametrize("held_out", [False, True])
def test_a_model_may_have_seen_the_test_rows_only_if_its_training_rows_are_not_given(held_out, tmp_path):
    (earlier := applicants(1500, seed=1)).to_csv(tmp_path / "train.csv", index=False)
    options = own("pipeline", earlier, tmp_path / "own.pkl") | ({"train": tmp_path / "train.csv"} if held_out else {})
    views = section(searched(applicants(1500), **options), "alternatives").views
    [note] = [view.note for view in views if "The baseline is your model" in getattr(view, "note", "")]
    assert ("may have seen the test rows" in note) != held_out


def test_it_finds_the_free_proxy_and_puts_it_on_the_overview():
    result = searched(applicants())
    assert said(result)["alternative_found"].variant == "without area"
    [problem] = [each for each in result.problems if "less discriminatory" in each.headline]
    assert (problem.group, problem.detail[0][:22]) == ("b", "Without area and group")
    [chart] = [view for view in section(result, "alternatives").views if isinstance(view, Lines)]
    assert {series.name: len(series.x) for series in chart.series}["confirmed"] == 1


@pytest.mark.parametrize("poorer", [0.0, 0.6])
def test_it_claims_nothing_where_there_is_no_gap_or_the_gap_comes_from_a_needed_feature(poorer):
    for seed in range(4):
        with open_models(applicants(8000, seed, 0.0, poorer), model="logistic", **OPTIONS) as models:
            assert models.alternatives().confirmed is None
            with pytest.raises(InputError, match="No alternative to logistic was confirmed"):
                models.alternatives().candidate("confirmed")


def test_finding_none_is_no_comfort():
    [finding] = said(searched(applicants(4000, marked_down=0.0, poorer=0.6))).values()
    assert finding.verdict == "inconclusive"
    assert finding.message.endswith("That does not mean that none exists.")


@pytest.mark.parametrize(
    ("kind", "outcome"),
    [
        ("trained logistic", {}),
        ("trained logistic", {"favourable": None, "adverse": 0}),
        ("pipeline", {}),
        ("svm", {"favourable": None, "adverse": 0}),
        ("lightgbm", {"favourable": None, "adverse": 0}),
        ("xgboost", {}),
        ("catboost", {}),
    ],
)
def test_an_export_is_the_reported_candidate_and_is_blind_to_what_it_does_without(kind, outcome, tmp_path):
    frame = applicants()
    options = {"model": "logistic"} if kind.startswith("trained") else own(kind, frame, tmp_path / "own.pkl")
    options |= {name: value for name, value in (OPTIONS | outcome).items() if value is not None}
    result = audit(frame, **options, checks=["alternatives"])
    with open_models(frame, **options) as models:
        note = models.export_model(tmp_path / "fairer.joblib", variant="alternative")
        models.export_decisions(tmp_path / "fairer.csv", variant="alternative")
    assert "No candidate uses group." in note
    assert "without area" in note and (kind == "svm" or "from a chance of 0." in note)
    assert ("own.pkl itself has" in said(result)["alternative_found"].message) != kind.startswith("trained")
    assert note.endswith("confirmed on the test rows.")
    decisions, exported = pd.read_csv(tmp_path / "fairer.csv"), joblib.load(tmp_path / "fairer.joblib")
    for rows in (frame, frame.assign(group=frame.group.to_numpy()[::-1], area=10 - frame.area)):
        assert (np.ravel(exported.predict(rows[FEATURES].astype({"group": "category"}))) == decisions.decision).all()

    shuffled = frame.iloc[:, ::-1].astype({"group": "category"})
    assert kind != "lightgbm" or (exported.predict(shuffled) == decisions.decision).all()

    test, variant = decisions.part == "test", said(result)["alternative_found"].variant
    rates = decisions.decision[test].groupby(frame.group).mean()
    reported = {figure.metric: figure.value for figure in result.select("alternatives", variant=variant, item="test")}
    assert reported["candidate_ratio"] == pytest.approx(rates.b / rates.a)
    score = getattr(exported, "predict_proba", None) or exported.decision_function
    merit = score(frame[FEATURES].astype({"group": "category"})[test]).reshape(test.sum(), -1)[:, -1]
    assert reported["candidate_auc"] == pytest.approx(roc_auc_score(frame.repaid[test], merit), abs=1e-5)
    [baseline] = result.select(metric="candidate_approval", variant="baseline", item="validation", group="")
    assert decisions.decision[decisions.part == "validation"].mean() == pytest.approx(baseline.value, abs=0.01)

    with open_models(frame, **options | {"model": str(tmp_path / "fairer.joblib"), "trust_model": True}) as models:
        models.export_decisions(tmp_path / "again.csv")
    assert pd.read_csv(tmp_path / "again.csv").decision.equals(decisions.decision)
    if kind == "lightgbm":
        again = audit(frame, **options | {"model": str(tmp_path / "fairer.joblib")})
        assert "your LGBMClassifier" in again.fact("model", "fairer.joblib")
        assert "from a chance of 0." in again.fact("rule", "fairer.joblib")
        assert "change no score" in again.fact("protected features", "fairer.joblib")
        assert audit(frame, **options, model_threshold=0.4).fact("protected features", "own.pkl") == "group"


def test_a_candidate_that_beats_only_the_refit_is_not_confirmed():
    """The model in use learnt from labels that were not marked down, and its refit from labels that are."""
    fair = applicants(seed=1, marked_down=-0.5)
    theirs = LogisticRegression().fit(fair[FEATURES[:3]], fair.repaid)
    [finding] = (each for each in said(searched(applicants(), model=theirs)).values() if each.verdict)
    assert finding.code == "alternative_unconfirmed"
    assert "gains under 0.01 on LogisticRegression itself" in finding.message


def test_trials_keep_the_proxy_and_threads_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "CANDIDATES", 20)
    frame = applicants()
    with open_models(frame, **own("lightgbm", frame, tmp_path / "own.pkl"), **OPTIONS) as models:
        one, four = (search(models.model(), models.settings, workers=count) for count in (1, 4))
    assert one.confirmed.recipe.dropped == ("area",)
    assert [(x.recipe, x.measured.auc) for x in one.candidates] == [(x.recipe, x.measured.auc) for x in four.candidates]
    dropped = next(each for each in one.candidates if not each.model)
    with pytest.raises(InputError, match="fitted in full"):
        one.candidate(dropped.number)
    assert [one.described(x).endswith("not confirmed") for x in one.candidates].count(False) == 1


@pytest.mark.parametrize("kind", ["lightgbm", "xgboost", "catboost"])
def test_a_cancelled_search_stops_inside_a_fit(kind, tmp_path):
    frame = applicants()
    with open_models(frame, **own(kind, frame, tmp_path / "own.pkl"), **OPTIONS) as models:
        if kind == "catboost":  # Once fitted, it refuses `set_params`.
            models.model().classifier._init_params["iterations"] = 1_000_000
        else:
            models.model().classifier.set_params(n_estimators=1_000_000, min_child_weight=0)
        before, deadline = threading.active_count(), time.monotonic() + 0.5

        def progress(step, done):
            if time.monotonic() > deadline:
                raise Cancelled

        with pytest.raises(Cancelled):
            models.alternatives(progress=progress)
        while threading.active_count() > before and time.monotonic() < deadline + 20:
            time.sleep(0.01)
        assert threading.active_count() <= before


def test_it_says_at_whose_cost():
    """Dropping the area helps group b, and takes from the old a lift that had offset their lower income."""
    frame = applicants(12_000)
    old = (frame.group == "a") & (frame.income + np.random.default_rng(1).normal(size=len(frame)) < -0.3)
    result = searched(frame.assign(cohort=np.where(old, "old", "young")), protected=["group", "cohort"])
    assert said(result)["alternative_costs"].group == "old"
    assert "at the cost of old" in said(result)["alternative_found"].message


def test_the_bootstrap_agrees_with_a_plain_one():
    random, size = np.random.default_rng(3), 600
    groups, truth = random.choice(["a", "b"], size), random.normal(size=size)
    deserving = truth + random.normal(size=size) > 0
    merits = (truth - 0.5 * (groups == "b")).round(1), (truth + random.normal(size=size) / 4 - 0.2 * (groups == "b"))
    before, after = (Decided(merit, merit > np.median(merit)) for merit in merits)
    people = HeldOut(pd.DataFrame({"group": pd.Categorical(groups)}), {}, deserving)
    ours = confirm(people, before, after, GroupPair("group", "b", "a"), 0.95, 0)

    def changes(rows):
        ratios = [
            x.approved[rows][groups[rows] == "b"].mean() / x.approved[rows][groups[rows] == "a"].mean()
            for x in (before, after)
        ]
        areas = [roc_auc_score(deserving[rows], x.merit[rows]) for x in (before, after)]
        return ratios[1] - ratios[0], areas[1] - areas[0]

    assert (ours.gain.value, ours.auc_change.value) == pytest.approx(changes(np.arange(size)))
    ends = np.quantile([changes(random.integers(size, size=size)) for _ in range(300)], [0.025, 0.975], axis=0)
    assert ours.gain[1:] == pytest.approx(ends[:, 0], abs=0.02)
    assert ours.auc_change[1:] == pytest.approx(ends[:, 1], abs=0.004)


def test_approving_more_people_is_no_gain():
    random = np.random.default_rng(0)
    groups = random.choice(["a", "b"], 4000)
    merit = random.normal(size=4000) - 0.6 * (groups == "b")
    people = HeldOut(pd.DataFrame({"group": pd.Categorical(groups)}), {}, merit + random.normal(size=4000) > 0)
    tested = confirm(
        people, Decided(merit, merit > 0), Decided(merit, merit > -1), GroupPair("group", "b", "a"), 0.95, 0
    )
    assert tested.gain.low > 0.1
    assert tested.doubts == ["the gain may come from a higher approval rate"]


def test_a_model_that_cannot_be_refitted_gets_a_reason(tmp_path):
    frame = applicants(600)
    result = audit(frame, **own("knn", frame, tmp_path / "own.pkl"), **OPTIONS, checks=["alternatives"])
    assert "because it cannot be refitted" in said(result)["alternatives_skipped"].message


def test_a_report_withholds_a_small_group():
    frame = applicants()
    frame.loc[:29, "group"] = "rare"
    result = searched(frame)
    assert result.select("alternatives", group="rare", metric="would_gain")[0].value is not None
    shown = withhold(result, 10).audit
    assert {figure.value for figure in shown.select("alternatives", group="rare")} == {None}
    assert section(shown, "alternatives").views


def test_the_app_exports_the_point_that_is_picked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (frame := applicants()).to_csv("applicants.csv", index=False)

    async def scenario(user):
        await user.press("5", "end", "enter", "down", "enter")
        assert "900 validation rows" in user.reads() and "confirmed" in user.reads()
        await user.press("enter", "enter", "enter")
        assert "without area; confirmed on the test rows" in user.reads()

    drive(scenario, tmp_path / "h.csv", Settings().updated(OPTIONS | {"data": "applicants.csv", "model": "logistic"}))
    [written] = tmp_path.glob("logistic-alternative-*.csv")
    with open_models(frame, **OPTIONS, model="logistic") as models:
        assert (pd.read_csv(written).decision == models.alternatives().confirmed.model.decisions()).all()
