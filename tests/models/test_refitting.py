"""Refits keep a model's own classes, have a control, and are judged gap by gap."""

import hashlib
from dataclasses import replace

import duckdb
import joblib
import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from sklearn.tree import DecisionTreeClassifier

from audit_core import audit
from audit_core.comparison.gaps import GapsOverTime
from audit_core.comparison.verify import verify
from audit_core.errors import InputError
from audit_core.models import refitting
from audit_core.models.expected_rates import expected_gaps, resampled_gaps
from audit_core.models.mitigation import results
from audit_core.models.mitigation.methods import mitigate, reweigh
from audit_core.models.variants import FPR_GAP, MITIGATIONS, TPR_GAP, VARIANTS
from audit_core.result import Measurement
from audit_core.views.scorecard import scorecard
from audit_core.views.sections.mitigation import views

FEATURES = ["income", "debts"]
MIRRORED = {"tpr_parity": "fpr_parity", "fpr_parity": "tpr_parity"}
ADVERSE = {"protected": "sex", "label": "default", "adverse": 1}


def book(seed, size=400):
    """Synthetic: women earn less, and income predicts default."""
    random = np.random.default_rng(seed)
    sex, debts = random.choice(["F", "M"], size), random.integers(8, size=size)
    income = (random.normal(size=size) - (sex == "F")).round(3)
    default = (0.4 * debts - 1.5 * income + random.logistic(size=size) > 3) * 1
    return pd.DataFrame({"income": income, "debts": debts, "sex": sex, "default": default})


def saved(classifier, frame, folder):
    joblib.dump(classifier.fit(frame[FEATURES], frame.default), folder / "m.joblib")
    return folder / "m.joblib"


def classifier_of(kind):
    if kind == "weighted":
        return DecisionTreeClassifier(max_depth=3, class_weight={0: 1, 1: 4}, monotonic_cst=[-1, 1], random_state=3)
    settings = {"n_estimators": 4, "learning_rate": 0.5, "max_depth": 2, "scale_pos_weight": 3}
    if kind == "lightgbm":
        return pytest.importorskip(kind).LGBMClassifier(**settings, monotone_constraints=[-1, 1], n_jobs=1, verbose=-1)
    if kind == "xgboost":
        return pytest.importorskip(kind).XGBClassifier(**settings, monotone_constraints=(-1, 1), n_jobs=1)
    return pytest.importorskip(kind).CatBoostClassifier(
        **settings, thread_count=1, verbose=0, allow_writing_files=False
    )


@pytest.mark.parametrize(("seed", "kind"), [(0, "tree"), (2, "lightgbm")])
def test_it_does_not_matter_which_outcome_is_named(opened, tmp_path, seed, kind):
    frame = book(seed)
    file = kind if kind == "tree" else saved(classifier_of(kind), book(seed + 10), tmp_path)
    shared = {"frame": frame, "trust_model": True, "model": file, "label": "default", "seed": seed}
    repays, defaults = opened(**shared, favourable=0).model(), opened(**shared, favourable=(), adverse=1).model()
    for variant in VARIANTS:
        one, other = mitigate(repays, "sex", variant), mitigate(defaults, "sex", MIRRORED.get(variant, variant))
        approved, refused = (each.drawn(each.outputs(each.rows, frame.sex.values).chance) for each in (one, other))
        assert (approved != refused).all() and 0 < approved.mean() < 1, variant


@pytest.mark.parametrize("kind", ["weighted", "lightgbm", "xgboost", "catboost"])
def test_refits_on_the_training_file_equal_the_users_own_fits(opened, tmp_path, kind):
    frame, earlier, own = book(1), book(2), classifier_of(kind)
    earlier.to_csv(tmp_path / "train.csv", index=False)
    file = saved(own, earlier, tmp_path)
    model = opened(frame, True, model=file, label="default", favourable=0, train=tmp_path / "train.csv").model()
    weights = reweigh(earlier.default.values, earlier.sex.values)
    weighed = classifier_of(kind).fit(earlier[FEATURES], earlier.default, sample_weight=weights)
    for variant, theirs in (("refitted", own), ("reweighing", weighed)):
        chances = mitigate(model, "sex", variant).classifier.predict_proba(frame[FEATURES])
        assert chances == pytest.approx(theirs.predict_proba(frame[FEATURES]), abs=1e-6)
    assert sorted(model.split.test) == list(range(len(frame)))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refitting")
    book(3, 1500).to_csv(folder / "audited.csv", index=False)
    book(4, 1000).to_csv(folder / "train.csv", index=False)
    saved(DecisionTreeClassifier(max_depth=4, random_state=0), book(4, 1000), folder)
    return folder


def audited(files, **more):
    return audit(files / "audited.csv", **ADVERSE | {"model": files / "m.joblib"} | more, trust_model=True)


@pytest.fixture(scope="module")
def result(files):
    return audited(files, train=files / "train.csv", checks="mitigation")


def test_a_model_that_knows_the_audited_rows_makes_no_mitigation_look_costly(opened, tmp_path):
    file = saved(DecisionTreeClassifier(random_state=0), frame := book(5), tmp_path)
    models = opened(frame, True, model=file, label="default", favourable=0)
    fitted = {
        name: mitigate(models.model(), "sex", name) for name in ("unmitigated", "refitted", "threshold_optimizer")
    }
    variants = dict.fromkeys(VARIANTS, mitigate(models.model(), "sex", "reweighing")) | fitted
    entries = results.measure(models.model(), {"sex": variants}, models.settings)
    found = {(m.metric, m.variant): m for m in entries if isinstance(m, Measurement)}
    accuracy, change = (
        {name: found["accuracy", name].value for name in VARIANTS},
        found["accuracy_change", "reweighing"],
    )
    assert accuracy["unmitigated"] == 1 and accuracy["refitted"] < 0.9
    assert change.value == pytest.approx(accuracy["reweighing"] - accuracy["refitted"])
    assert change.low <= 0 <= change.high


def test_the_headline_says_what_a_lender_could_not_deploy(result):
    [headline] = [each.message for each in result.findings if each.code == "mitigation_helps"]
    assert next(row.verdict for row in scorecard(result).rows if row.cells[0] == "Mitigation") != "inconclusive"
    _, barred = headline.split("A lender could not deploy ")
    assert barred.startswith("demographic parity") and "threshold optimizer (using a person's group)" in barred
    aims = next(view for view in views(result) if "aims at" in getattr(view, "title", ""))
    said = {row.cells[0]: row.cells[-1] for row in aims.rows}
    assert [said[name] for name in ("Demographic parity", "Threshold optimizer", "Reweighing")] == [
        *("no: chance", "no: group", "yes")
    ]
    assert "within 0.01" in aims.note and "1,500 test rows" in aims.title and "1,000 labelled rows" in aims.note


def test_no_variant_of_a_model_that_takes_the_group_is_deployable():
    found = audit(book(3, 2000), **ADVERSE, model="tree", tree_depth=3, checks="mitigation")
    assert {m.value for m in found.select(metric="deployable")} == {0}
    assert next(row.cells[1] for row in scorecard(found).rows if row.cells[0] == "Mitigation").startswith("not deploy")
    assert "could deploy no variant" in next(f.message for f in found.findings if f.code == "mitigation_helps")


def test_a_variant_whose_own_gap_widens_is_not_praised(opened):
    """Selection rates come level, and so the bias measure falls, while the TPR gap doubles."""

    class Planted:
        classes_, constraint = np.array([0, 1]), "demographic_parity"

        def __init__(self, column):
            self.column = column

        def predict(self, rows):
            return rows[:, self.column]

    cells = [("F", 1, 800, 0.6, 0.9), ("F", 0, 3200, 0.0, 0.35), ("M", 1, 3200, 0.7, 0.7), ("M", 0, 800, 0.1, 0.1)]
    frame = pd.concat(
        pd.DataFrame({"before": np.arange(n) < n * old, "after": np.arange(n) < n * new, "sex": sex, "y": y})
        for sex, y, n, old, new in cells
    ).astype({"before": int, "after": int})
    models = opened(frame, label="y", favourable=1, exclude="sex")
    base = replace(models.model(), encode=lambda rows: rows, classifier=Planted(0))
    variants = dict.fromkeys(("unmitigated", *MITIGATIONS), base) | {"tpr_parity": replace(base, classifier=Planted(1))}
    entries = list(results.measure(base, {"sex": variants}, models.settings))
    own = {(m.metric, m.item): m for m in entries if getattr(m, "variant", "") == "tpr_parity"}
    assert own["bias_reduction", ""].low > 0 and own["bias_reduction", ""].verdict != ""
    assert own["gap_reduction", "selection"].verdict == "" and own["gap_reduction", "TPR"].value < 0
    assert "mitigation_helps" not in [getattr(each, "code", "") for each in entries]


def test_each_gap_equals_fairlearns_and_is_the_centre_of_its_resamples():
    frame = book(6, 2000)
    label, decided, sex = frame.default.values, (frame.income < -0.5).values * 1, frame.sex.values
    gaps, draws = expected_gaps(decided * 1.0, label, sex), resampled_gaps(decided[None] * 1.0, label, sex, 0)
    assert gaps[TPR_GAP].value == pytest.approx(
        metrics.true_positive_rate_difference(label, decided, sensitive_features=sex)
    )
    assert gaps[FPR_GAP].value == pytest.approx(
        metrics.false_positive_rate_difference(label, decided, sensitive_features=sex)
    )
    assert {name: each.mean() for name, each in draws.items()} == pytest.approx(
        {name: each.value for name, each in gaps.items()}, abs=0.015
    )


def test_verify_notices_other_training_rows(files, tmp_path):
    book(4).to_csv(path := tmp_path / "train.csv", index=False)
    before = audited(files, train=path)
    assert before.fact("sha256", "the training file") == hashlib.sha256(path.read_bytes()).hexdigest()
    assert "training_rows_unused" in [each.code for each in before.findings] and verify(before, tmp_path, True).agrees
    book(5).to_csv(path, index=False)
    assert any("The training file is not the file" in each.message for each in verify(before, tmp_path, True).problems)


def test_the_training_file_gets_the_audited_bands_and_spellings(opened, files, tmp_path):
    earlier = book(4).assign(income=lambda rows: rows.income + 1, sex=lambda rows: rows.sex.str.lower())
    duckdb.from_df(earlier.iloc[:, ::-1].copy()).write_parquet(str(tmp_path / "t.parquet"))
    more = {"model": files / "m.joblib", "label": "default", "favourable": 0, "train": tmp_path / "t.parquet"}
    model = opened(book(3), True, protected=["sex", "income:quartiles"], **more).model()
    rows = refitting.training_rows(model)
    lowest = model.sample.groups.income.cat.categories[0]
    assert ((rows.groups.income == lowest) == (earlier.income < float(lowest[1:]))).all()
    assert set(rows.groups.sex) == {"F", "M"} and (rows.target == earlier.default).all()
    assert [len(part) for part in refitting.training_and_validation(model)] == [280, 120]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows.drop(columns="debts"), "debts"),
        (lambda rows: rows.drop(columns="sex"), "sex"),
        (lambda rows: rows.assign(default=rows.default.map({0: "no", 1: "yes"})), "default"),
        (lambda rows: rows.assign(sex=rows.sex.map({"F": 2, "M": 1})), "'sex' has .* there"),
        (lambda rows: rows.assign(debts="many"), "'debts' holds text such as 'many'"),
        (lambda rows: rows.assign(debts=None), "'debts' is empty"),
        (lambda rows: rows.head(15), "at least 10 rows"),
        (lambda _: book(3, 1500), "the audited rows themselves"),
    ],
)
def test_training_rows_that_do_not_fit_are_refused(files, tmp_path, change, cause):
    change(book(4)).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=f"training rows in t.csv cannot be used.*{cause}"):
        audited(files, train=tmp_path / "t.csv")


@pytest.mark.parametrize("model", [(), "tree"])
def test_training_rows_need_a_loaded_model(files, model):
    with pytest.raises(InputError, match="a model of your own"):
        audited(files, train=files / "train.csv", model=model)


def test_audited_rows_among_the_training_rows_are_reported(files, result, tmp_path):
    pd.concat([book(3, 1500).head(750), book(4)]).to_csv(tmp_path / "t.csv", index=False)
    assert "training_rows_audited" in [each.code for each in audited(files, train=tmp_path / "t.csv").findings]
    assert "training_rows_audited" not in [each.code for each in result.findings]


@pytest.mark.parametrize(("spelling", "warns"), [("STEADY", False), ("permanent", True)])
def test_a_category_that_the_training_file_writes_otherwise_is_reported(
    opened, loans, own_model, tmp_path, spelling, warns
):
    loans[500:].replace({"job": {"steady": spelling}}).to_csv(tmp_path / "t.csv", index=False)
    joblib.dump(own_model(DecisionTreeClassifier()), tmp_path / "m.joblib")
    model = opened(loans[:500], True, model=tmp_path / "m.joblib", train=tmp_path / "t.csv").model()
    assert any("common value of job" in getattr(note, "message", "") for note in model.notes) == warns


def test_reductions_against_another_control_are_not_compared(result):
    kept = tuple(each for each in result.measurements if each.variant != "refitted")
    matching = GapsOverTime(replace(result, measurements=kept), result).matching
    [reduction], [accuracy] = (
        result.select("mitigation", variant="reweighing", metric=each) for each in ("bias_reduction", "accuracy")
    )
    assert "refitted control" in matching.unlike(reduction) and not matching.unlike(accuracy)


def test_another_release_may_have_split_the_rows_otherwise(result):
    [figure] = result.select("mitigation", variant="reweighing", metric="accuracy")
    exact = [
        GapsOverTime(each, result).matching.is_exact(figure) for each in (result, replace(result, version="0.2.0a"))
    ]
    assert exact == [True, False]


def test_a_model_with_training_rows_can_be_explained_and_attacked(files):
    found = audited(files, train=files / "train.csv", checks=["explanations", "robustness"], attack_queries=50)
    assert [m.item for m in found.select(metric="importance")] == ["income", "debts"]
    assert 0 < found.get("flip_rate", model="m.joblib", item="generator").value < 1


def test_a_control_with_a_moved_cutoff_takes_one_fit_and_its_mixture_keeps_the_columns(opened, tmp_path, monkeypatch):
    earlier, fits, fit = book(2), [], refitting.fit_stoppably
    own = DecisionTreeClassifier(max_depth=3, random_state=0)
    joblib.dump(own.fit(earlier[FEATURES], earlier.default, 1 + 5 * earlier.default), tmp_path / "m.joblib")
    options = {"label": "default", "favourable": 0, "trust_model": True}
    models = opened(frame := book(1, 1000), model=tmp_path / "m.joblib", **options)
    monkeypatch.setattr(refitting, "fit_stoppably", lambda *given: fits.append(1) or fit(*given))
    assert refitting.control(models.model()).moved_cutoff is not None and len(fits) == 1
    models.export_model(tmp_path / "fairer.joblib", variant="tpr_parity")
    assert opened(frame.iloc[:, ::-1], model=tmp_path / "fairer.joblib", **options).model().space.names == FEATURES


@pytest.mark.parametrize(
    ("naming", "cutoff", "warns"),
    [
        ({"adverse": None, "favourable": 0}, 0.3, True),
        ({"adverse": None, "favourable": 0}, 0.5, False),
        ({}, 0.3, False),
    ],
)
def test_a_cutoff_on_the_chance_of_class_0_is_questioned(files, naming, cutoff, warns):
    found = audited(files, **naming, model_threshold=cutoff)
    raised = [each for each in found.problems if "another policy was audited: give 0.7" in each.message]
    assert bool(raised) == warns
    for each in raised:
        assert each.headline.endswith("may be on the wrong class") and "one minus the cut-off" in each.next_step
