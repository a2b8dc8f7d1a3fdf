import sys
from subprocess import run

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

from audit_core import audit
from audit_core.checks.proxies import check
from audit_core.checks.proxies.check import association
from audit_core.checks.proxies.classifier import auc
from support import GERMAN_COLUMNS, codes, public


def noise(size=1500, seed=0):
    chance = np.random.default_rng(seed)
    columns = {
        "sex": chance.choice(["F", "M"], size),
        "x": chance.normal(size=size),
        "k": chance.choice(["a", "b"], size),
    }
    return pd.DataFrame(columns), chance


def checked(frame, protected="sex", **options):
    return audit(frame, protected=protected, checks="proxies", **options)


def associations(result):
    return {figure.item: figure.value for figure in result.select(metric="association")}


def test_association_is_bergsmas_formula_on_scipys_chi_squared():
    chance, n = np.random.default_rng(0), 400
    group = chance.integers(0, 3, n)
    feature = group + chance.integers(0, 3, n)
    phi2 = chi2_contingency(pd.crosstab(feature, group)).statistic / n
    expected = np.sqrt((phi2 - 4 * 2 / (n - 1)) / (3 - 2**2 / (n - 1) - 1))
    assert association(feature, group, 0.95).value == pytest.approx(expected)


@pytest.mark.parametrize("truth", [0.0, 0.1, 0.3, 0.7])
def test_the_interval_of_an_association_covers(truth):
    chance, covered = np.random.default_rng(1), 0
    for _ in range(400):
        group = chance.integers(0, 3, 600)
        # Copying the group with this chance gives a V of exactly that.
        _, low, high = association(np.where(chance.random(600) < truth, group, chance.integers(0, 3, 600)), group, 0.95)
        covered += low <= truth <= high
    assert covered >= 0.92 * 400


def test_auc_equals_scikit_learns_with_ties():
    chance = np.random.default_rng(0)
    member = chance.random(300) < 0.3
    score = chance.integers(0, 5, 300) + member
    assert auc(member, score) == pytest.approx(roc_auc_score(member, score))


def test_a_planted_proxy_leads_and_identifiers_score_nothing_even_in_a_sorted_file():
    frame, chance = noise()
    frame["job"] = np.where((frame.sex == "F") ^ (chance.random(len(frame)) < 0.1), "care", "trades")
    frame = frame.sort_values("sex").assign(id=range(len(frame)), ref=[f"R{n}" for n in range(len(frame))])
    result = checked(frame.assign(postcode=[f"P{n}" for n in chance.integers(0, 700, len(frame))]))
    found = associations(result)
    assert next(iter(found)) == "job" and found["job"] == pytest.approx(0.8, abs=0.04)
    assert found["id"] == found["ref"] == 0 and found["postcode"] < 0.2
    assert result.get("proxy_auc", attribute="sex").value == pytest.approx(0.9, abs=0.03)
    assert [f.item for f in result.findings if f.code == "proxy_feature"] == ["job"]


def test_noise_is_a_coin_toss_and_outcomes_are_not_features():
    frame, _ = noise()
    frame = frame.assign(hired=frame.sex, title=frame.sex)
    result = checked(frame, prediction="hired", favourable="M", exclude="title")
    figure = result.get("proxy_auc", attribute="sex")
    assert figure.low < 0.5 < figure.high and figure.verdict == "clear"
    assert set(associations(result)) == {"x", "k"}


@pytest.mark.parametrize("kind", ["crossed", "difference"])
def test_features_that_tell_only_together(kind):
    frame, chance = noise()
    female = frame.sex == "F"
    frame["y"] = (frame.k == "a") ^ female if kind == "crossed" else frame.x + chance.normal(female / 20, 0.01)
    result = checked(frame)
    assert max(associations(result).values()) < 0.1
    assert result.get("proxy_auc", attribute="sex").value > 0.95


def test_hundreds_of_postcodes_and_blanks_can_be_proxies():
    frame, chance = noise(3000)
    postcode = [f"P{2 * n + (sex == 'F')}" for n, sex in zip(chance.integers(0, 200, 3000), frame.sex, strict=True)]
    assert checked(frame.assign(postcode=postcode)).get("proxy_auc", attribute="sex").value > 0.95
    assert associations(checked(frame.assign(x=frame.x.where(frame.sex == "M"))))["x"] > 0.95


def test_one_revealed_group_is_not_hidden_by_the_mean_and_tiny_groups_are_named():
    frame, chance = noise()
    frame["origin"] = ["tiny"] * 3 + [""] * 50 + list(chance.choice(list("ABCDEF"), len(frame) - 53))
    result = checked(frame.assign(x=frame.x + 1.5 * (frame.origin == "C")), "origin")
    whole = result.get("proxy_auc", attribute="origin")
    assert whole.value < 0.65 and whole.verdict == "warning" and whole.n == len(frame) - 53
    messages = {finding.code: finding.message for finding in result.findings}
    assert "origin 'C'" in messages["proxy_together"] and "'tiny'" in messages["proxy_groups_untested"]


def test_as_strong_as_boosted_trees_on_german_credit():
    frame = pd.read_csv(public("german.data"), sep=" ", names=GERMAN_COLUMNS.split(","))
    ours = checked(frame, "age:25").get("proxy_auc", attribute="age").value
    features, folds = pd.get_dummies(frame.drop(columns="age")), StratifiedKFold(3, shuffle=True, random_state=0)
    trees = HistGradientBoostingClassifier(max_iter=30, max_depth=4)
    theirs = cross_val_score(trees, features, frame.age < 25, cv=folds, scoring="roc_auc").mean()
    assert ours == pytest.approx(theirs, abs=0.03)


def test_a_sample_is_stated_and_seeded(monkeypatch):
    monkeypatch.setattr(check, "SAMPLE", 500)
    first, again, other = (checked(noise()[0], seed=seed) for seed in (0, 0, 1))
    assert "a random sample of 500 of the 1,500 people" in first.facts["sample:proxies"]
    assert {figure.n for figure in first.select("proxies")} == {500}
    assert first.select("proxies") == again.select("proxies") != other.select("proxies")


@pytest.mark.parametrize("frame", [noise()[0][["sex"]].assign(same=1), noise(25)[0]])
def test_skipped_and_never_passed(frame):
    result = checked(frame)
    assert "skipped" in codes(result) and not result.select("proxies")


def test_the_demo_finds_its_proxy_without_scikit_learn(tmp_path):
    script = (
        "import sys; from audit_core.demo import write_demo; from audit_core.runner import run\n"
        "findings = run(write_demo(sys.argv[1])).findings\n"
        "print([(f.attribute, f.item) for f in findings if f.code == 'proxy_feature'])\n"
        "print('sklearn' in sys.modules)"
    )
    done = run([sys.executable, "-c", script, tmp_path], capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.splitlines() == ["[('sex', 'occupation')]", "False"]
