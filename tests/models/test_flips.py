import shlex
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import proportion_confint

from audit_core import audit
from audit_core.comparison.matching import Matching
from audit_core.comparison.recorded import Names, Recorded
from audit_core.disclosure.withholding import withhold
from audit_core.models.deciders import Mixture
from audit_core.views.evidence import of_problem
from audit_core.views.sections import section
from audit_core.views.types import Table

SIZE = 900


@pytest.fixture(scope="module")
def people():
    """Synthetic. Group C has four people."""
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "income": random.integers(0, 100, SIZE),
            "sex": random.choice([1, 2], SIZE),
            "age": random.integers(18, 80, SIZE),
            "race": np.r_[["C"] * 4, random.choice(["A", "B", "D"], SIZE - 4, p=[0.6, 0.2, 0.2])],
        }
    )
    return frame.assign(**{f"race_{each}": (frame.race == each) * 1 for each in "ABCD"})


def rule(intercept, **weights):
    """Says 1 where the weighted sum is positive."""
    model = LogisticRegression()
    model.classes_, model.feature_names_in_ = np.array([0, 1]), np.array(list(weights), object)
    model.coef_, model.intercept_ = np.array([list(weights.values())], float), np.array([intercept], float)
    model.n_features_in_ = len(weights)
    return model


BY_SEX = rule(-30.5, income=1, sex=-10)


@pytest.fixture
def flipped(people, tmp_path):
    def saved(model, frame=people, **options):
        skops.io.dump(model, path := tmp_path / "m.skops")
        return audit(frame, model=path, checks="flips", trust_model=True, **{"favourable": 1} | options)

    return saved


def figure(result, metric, group, target):
    [found] = result.select("flips", metric=metric, group=group, item=target)
    return found


def conclusion(result):
    [found] = (each for each in result.findings if each.dimension == "flips")
    return found


def test_gains_and_losses_equal_the_rule_and_make_a_problem(flipped, people):
    result = flipped(BY_SEX, protected="sex", group_name=["sex:1=men", "sex:2=women"])
    between = people.income.between(41, 50)
    for group, target, moves, stays in ((2, 1, "flip_gain", "flip_loss"), (1, 2, "flip_loss", "flip_gain")):
        own, place = between[people.sex == group], (str(group), str(target))
        found = figure(result, moves, *place)
        assert (found.value, found.n) == (pytest.approx(own.mean()), len(own))
        assert (found.low, found.high) == pytest.approx(proportion_confint(own.sum(), len(own), method="wilson"))
        assert figure(result, stays, *place).value == 0
        assert figure(result, "flip_p_value", *place).value == pytest.approx(binomtest(0, own.sum()).pvalue, abs=0)
    assert result.select(metric="flip_share")[0].value == pytest.approx(between.mean())
    [problem] = (each for each in result.problems if each.subject.dimension == "flips")
    assert (problem.verdict, problem.headline) == ("flagged", "Sex alone changes decisions of m.skops")
    assert "of 'women' would newly be given the favourable decision if recorded as 'men'" in problem.message
    for views in (section(result, "flips").views, of_problem(result, problem, result.review_of(problem))):
        [table] = (view for view in views if isinstance(view, Table))
        assert [row.cells[0] for row in table.rows] == ["women → men", "men → women"]


def test_naming_the_adverse_outcome_changes_no_figure(flipped):
    plain, turned = flipped(BY_SEX, protected="sex"), flipped(BY_SEX, protected="sex", favourable=None, adverse=0)
    assert plain.select("flips") == turned.select("flips")


def test_one_changed_decision_is_flagged_though_the_test_sees_nothing(flipped, people):
    frame = people.assign(income=np.r_[45, np.where(people.income > 50, 90, 10)[1:]])
    result = flipped(BY_SEX, frame, protected="sex")
    assert conclusion(result).verdict == "flagged"
    assert {each.value for each in result.select(metric="flip_p_value")} == {1}


def test_scores_that_move_without_a_decision_warn(flipped):
    found = conclusion(flipped(rule(-50.5, income=1, sex=0.01), protected="sex"))
    assert (found.code, found.verdict) == ("group_moves_scores", "warning")


@pytest.mark.parametrize(("weights", "code"), [({}, "group_not_taken"), ({"sex": 0}, "group_changes_nothing")])
def test_no_change_gives_no_comfort(flipped, weights, code):
    result = flipped(rule(-50.5, income=1, **weights), protected="sex")
    assert (conclusion(result).code, conclusion(result).verdict) == (code, "")
    assert "Other inputs can still carry it" in conclusion(result).message
    assert {each.verdict for each in result.select("flips")} == {""}


def test_an_input_that_holds_more_than_the_attribute_is_named(flipped, people):
    frame = people.assign(status=people.sex * 10 + people.age % 2)
    found = conclusion(flipped(rule(0, income=1, status=-3), frame, protected="sex"))
    assert found.verdict == "inconclusive" and "also takes status" in found.message


def test_a_band_takes_the_ages_of_its_members(flipped, people):
    result = flipped(rule(-100.5, income=1, age=1), protected="age:30")
    young, ages = people[people.age < 30], people.age[people.age >= 30].to_numpy()
    gains = (young.income.to_numpy()[:, None] + ages > 100).mean(axis=1) * (young.income + young.age <= 100)
    found = figure(result, "flip_gain", "<30", ">=30")
    assert found.low < gains.mean() < found.high


@pytest.mark.parametrize(
    ("options", "group", "target"),
    [
        ({"protected": "race", "reference": "race=A"}, "B", "A"),
        ({"protected": "race", "reference": "race=A", "group": "race:rest=B,C,D"}, "rest", "A"),
        ({"protected": "race_A", "reference": "race_A=1"}, "0", "1"),
    ],
)
def test_one_hot_columns_change_together(flipped, people, options, group, target):
    result = flipped(rule(-50.5, income=1, race_A=0, race_B=-20, race_C=0, race_D=0), **options)
    own = people[people.race == "B" if group == "B" else people.race != "A"]
    expected = (own.income.between(51, 70) & (own.race == "B")).mean()
    assert figure(result, "flip_gain", group, target).value == pytest.approx(expected)


def test_a_copy_under_another_name_changes_too_and_a_namesake_does_not(flipped, people):
    frame = people.assign(x7=people.sex - 1, account_age=people.income % 7)
    assert conclusion(flipped(rule(-40.5, income=1, x7=-10), frame, protected="sex")).verdict == "flagged"
    assert conclusion(flipped(rule(-50, income=1, account_age=3), frame, protected="age:30")).code == "group_not_taken"


def test_a_lot_is_compared_by_its_chances(flipped, people):
    result = flipped(Mixture([BY_SEX, rule(-50.5, income=1, sex=0)], [0.25, 0.75]), protected="sex")
    expected = 0.25 * people.income[people.sex == 2].between(41, 50).mean()
    assert figure(result, "flip_gain", "2", "1").value == pytest.approx(expected)


def test_weights_count_and_a_repeated_person_adds_no_certainty(flipped, people):
    frame = people.assign(w=people.income % 5, who=np.arange(SIZE) + 1)
    women = frame[frame.sex == 2]
    weighted = figure(flipped(BY_SEX, frame, protected="sex", weight="w"), "flip_gain", "2", "1")
    assert weighted.value == pytest.approx(np.average(women.income.between(41, 50), weights=women.w))
    once, thrice = (
        flipped(BY_SEX, protected="sex"),
        flipped(BY_SEX, pd.concat([frame] * 3), protected="sex", person="who"),
    )
    for metric in ("flip_gain", "flip_p_value"):
        ours, theirs = (figure(each, metric, "2", "1") for each in (once, thrice))
        for field in ("n", "value", "low", "high"):
            assert (getattr(theirs, field) or 0) == pytest.approx(getattr(ours, field) or 0, rel=0.01, abs=0)


def test_a_report_withholds_a_small_group_and_keeps_the_problem(flipped):
    result = flipped(rule(-50.5, income=1, race_B=-20, race_C=-60), protected="race", reference="race=A")
    shown = withhold(result, 10).audit
    assert all(each.withheld for each in shown.select("flips") if each.group in ("C", ""))
    assert not figure(shown, "flip_loss", "A", "B").withheld
    assert conclusion(shown).verdict == "flagged" and "%" not in conclusion(shown).message


def test_a_model_trained_for_the_audit_only_warns(loans, options):
    assert conclusion(audit(loans, **options, model="logistic", checks="flips")).verdict == "warning"


def test_a_move_to_a_group_that_was_redefined_is_not_compared(flipped):
    model, options = rule(-50.5, income=1, race_B=-20, race_C=-60), {"protected": "race", "reference": "race=A"}
    audits = [flipped(model, **options, group=f"race:rest={values}") for values in ("B", "B,C")]
    matching = Matching(*(Recorded(each, Names(audits)) for each in audits))
    obstacles = [matching.match(figure(audits[1], "flip_loss", "A", target)).obstacle for target in ("D", "rest")]
    assert obstacles == ["", "a group was defined differently"]


@pytest.mark.parametrize("kind", ["decisions", "scores", "command"])
def test_a_black_box_is_asked_in_the_same_way(people, kind):
    program = "import csv,sys\nfor r in csv.DictReader(sys.stdin): print(float(r['income']) - 10 * float(r['sex']))"
    given = {
        "decisions": {"model": lambda rows: (rows.income - 10 * rows.sex > 30.5) * 1},
        "scores": {"model": lambda rows: rows.income - 10 * rows.sex, "model_threshold": 30.5},
        "command": {"model_command": shlex.join([sys.executable, "-S", "-c", program]), "model_threshold": 30.5},
    }
    result = audit(people, protected="sex", favourable=1, checks="flips", **given[kind])
    expected = people.income[people.sex == 2].between(41, 50).mean()
    assert figure(result, "flip_gain", "2", "1").value == pytest.approx(expected)
    assert conclusion(result).verdict == "flagged"


@pytest.mark.parametrize(("penalty", "verdict"), [(0, "inconclusive"), (20, "flagged")])
def test_a_models_own_noise_is_not_put_down_to_the_group(people, penalty, verdict):
    random = np.random.default_rng(1)

    def noisy(rows):
        return rows.income - penalty * rows.sex + random.normal(0, 3, len(rows))

    result = audit(people, protected="sex", favourable=1, checks="flips", model=noisy, model_threshold=40)
    assert conclusion(result).verdict == verdict


@pytest.mark.parametrize(("sign", "naming"), [(1, {}), (-1, {"lower_scores": True})])
def test_a_model_without_a_cut_off_is_judged_by_its_scores(people, sign, naming):
    def score(rows):
        return sign * (rows.income - 10 * (rows.race != "A") * (rows.income < 40))

    options = {"protected": "race", "reference": "race=A", "exclude": [f"race_{each}" for each in "ABCD"]}
    result = audit(people, **options, favourable=1, checks="flips", model=score, **naming)
    expected = (people.income[people.race == "B"] < 40).mean()
    assert [figure(result, each, "B", "A").value for each in ("flip_gain", "flip_loss")] == pytest.approx([expected, 0])
    assert conclusion(result).verdict == "flagged" and "would get a better score" in conclusion(result).message
    shown = withhold(result, 10).audit
    assert all(each.withheld for each in shown.select("flips") if each.group == "C")
