import numpy as np
import pytest
from sklearn import metrics

from audit_core import audit
from audit_core.errors import InputError
from audit_core.models import performance
from audit_core.models.training import kinds, train
from audit_core.settings.models import KINDS


def test_the_split_is_70_15_15_stratified_and_disjoint(models):
    model = models.model()
    assert [len(part) for part in model.split] == [700, 150, 150]
    assert len(set(np.concatenate(model.split))) == 1000
    for part in model.split:
        assert model.label[part].mean() == pytest.approx(model.label.mean(), abs=1 / len(part))


@pytest.mark.parametrize("kind", KINDS)
def test_figures_are_scikit_learns_on_the_test_rows(models, loans, kind):
    model = models.model(kind)
    features, truth = loans[model.space.names], loans.outcome == "repaid"
    plain = kinds.pipeline(kind, features.iloc[model.split.training], 0)
    plain.set_params(**{f"model__{name}": value for name, value in model.classifier.get_params().items()})
    plain.fit(features.iloc[model.split.training], truth.iloc[model.split.training])
    rows, truth = features.iloc[model.split.test], truth.iloc[model.split.test]
    score = plain.decision_function(rows) if kind == "svm" else plain.predict_proba(rows)[:, 1]

    found = {
        entry.metric: entry.value
        for entry in performance.measure(model, models.settings)
        if hasattr(entry, "value") and not entry.attribute
    }
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, plain.predict(rows)))
    assert found["f1"] == pytest.approx(metrics.f1_score(truth, plain.predict(rows)))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(truth, score))
    assert found["auc"] > 0.75


def test_the_fast_encoder_equals_the_pipeline_with_rare_unseen_and_blank_categories(loans, opened):
    towns = np.random.default_rng(0).zipf(1.5, len(loans))
    frame = loans.assign(town=[f"t{each}" for each in towns], phone=["yes", "no"] * 500)
    frame.loc[3, "town"] = None
    model = opened(frame).model()
    assert frame.town.nunique() > 2 * kinds.MOST_CATEGORIES
    assert (model.encode(model.rows) == model.read(model.space.frame(model.rows))).all()


def test_identifiers_and_outcomes_are_not_features(loans, options):
    frame = loans.assign(decided=loans.outcome, points=loans.debts * 2)
    result = audit(
        frame, **options, prediction="decided", score="points", exclude="rate", model="tree", checks="consistency"
    )
    assert result.facts["features:tree"] == "income, debts, job, sex"
    assert result.facts["protected features:tree"] == "sex"
    assert result.facts["identifiers:tree"] == "applicant_id"
    assert result.get("accuracy", model="tree").n == 150
    assert sum(m.value for m in result.select("fairness", model="tree", metric="tp")) > 0
    assert result.get("consistency", variant="training").n == 700
    part = result.select("bias", variant="training")
    assert sum(m.value for m in part if m.metric in ("positives", "negatives")) == 700


def test_a_file_sorted_by_group_is_sampled_across_groups(loans, options):
    result = audit(loans.sort_values("sex"), **options, model="tree", model_rows=300)
    assert result.facts["rows:tree"].startswith("a seeded sample of 300 of 1,000 rows")
    assert {m.group for m in result.select("fairness", model="tree", metric="tp") if m.value} == {"F", "M"}


def test_a_wide_table_gets_fewer_rows_or_is_refused(opened, monkeypatch):
    monkeypatch.setattr(train, "MOST_CELLS", 3000)
    assert len(opened().model().rows) == 3000 // 10
    monkeypatch.setattr(train, "MOST_ENCODED", 9)
    with pytest.raises(InputError, match="10 columns once categories are encoded"):
        opened()


def test_a_feature_that_gives_the_label_away_is_pointed_out(loans, options):
    result = audit(loans.assign(written_off=loans.outcome == "lost"), **options, model="tree")
    assert "model_too_good" in {finding.code for finding in result.findings}


def test_too_few_rows_are_refused_but_all_checks_only_skip(loans, options):
    with pytest.raises(InputError, match="at least 10 rows"):
        audit(loans[:15], **options, model="tree")
    result = audit(loans[:15], **options, checks="all")
    assert any("at least 10 rows" in finding.message for finding in result.findings)
