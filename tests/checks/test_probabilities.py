"""Groups that are given as probabilities or one-hot columns, against statsmodels and the plain column."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lending import DECIDED, EVERYTHING, Oracle, assert_sane, figure, figures, loans, near, pay_oracle, said
from pytest import approx

from audit_core import audit
from audit_core.errors import InputError
from audit_core.views.sections import section
from support import public

COLUMNS = ["pa", "pb", "pc"]
GIVEN = {"protected": (), "probabilities": "g=pa,pb,pc", "reference": "g=pa"}


@pytest.fixture(scope="module")
def frame():
    return loans().drop(columns="g")


def linear(result, metric, group="pb", **place):
    return figure(result, metric, group, **{"variant": "linear"} | place)


def test_the_synthetic_mortgages():
    path = public("../cases/lending/mortgage.csv")
    options = {"prediction": "action", "favourable": "Approved", "control": ["credit_score", "ltv", "dti"]}
    given = {"probabilities": "g=p_white,p_black,p_hispanic,p_api", "reference": "g=p_white"}
    result = audit(path, price="interest_rate", **given, **options)
    for variant, refused in (("linear", [0.3974, 0.1352]), ("weighted", [0.3097, 0.1643])):
        found = [1 - linear(result, "selection_rate", g, variant=variant).value for g in ("p_black", "p_white")]
        assert found == approx(refused, abs=5e-5)
    assert linear(result, "odds_ratio", "p_black").value == approx(1.925, abs=5e-4)
    prices = [linear(result, "controlled_difference", g, model="interest_rate") for g in ("p_black", "p_hispanic")]
    assert [each.value for each in prices] == approx([-0.003, 0.091], abs=5e-4)
    truth = audit(path, protected="true_race", reference="true_race=White", **options)
    refused = [1 - figure(truth, "selection_rate", g, attribute="true_race").value for g in ("Black", "White")]
    assert refused == approx([0.3955, 0.1382], abs=5e-5)
    assert figure(truth, "odds_ratio", "Black", attribute="true_race").value == approx(1.869, abs=5e-4)


def test_a_weighted_survey_as_one_hot_columns():
    rows = pd.get_dummies(pd.read_csv(public("nhanes_survey.csv")), columns=["race"])
    names = [f"race_{code}" for code in range(1, 5)]
    result = audit(rows, probabilities=f"g={','.join(names)}", prediction="HI_CHOL", adverse=1, weight="WTMEC2YR")
    rates = [linear(result, "selection_rate", name) for name in names]
    assert [each.value for each in rates] == approx([0.101492, 0.121649, 0.078640, 0.099679], abs=1e-6)
    # The survey's error has the factor m / (m - 1), which HC0 lacks.
    third = rates[2]
    variance = third.value * (1 - third.value) / third.rate.effective * third.n / (third.n - 1)
    assert math.sqrt(variance) == approx(0.00775, abs=5e-6)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"person": "who"}], ids=str)
def test_rounded_probabilities_equal_statsmodels(frame, design):
    rows = frame.round(dict.fromkeys(COLUMNS, 2))
    chances = rows[COLUMNS].div(rows[COLUMNS].sum(axis=1), axis=0)
    result = audit(rows, control=["x", "kind"], **EVERYTHING | GIVEN, **design)
    odds, price = (Oracle(rows, y, ["x", "kind"], chances, **design) for y in (rows.d, rows.price))
    pay = pay_oracle(rows, ["x", "kind"], chances, **design)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(rows.who)[0]}} if "person" in design else {}
    rates = sm.WLS(rows.d, chances, odds.weights).fit(**errors or {"cov_type": "HC0"})
    for group in COLUMNS[1:]:
        rate = linear(result, "selection_rate", group)
        error = math.sqrt(rate.value * (1 - rate.value) / rate.rate.effective)
        assert (rate.value, error) == near((rates.params[group], rates.bse[group]))
        weighted = linear(result, "selection_rate", group, variant="weighted")
        assert (weighted.value, weighted.verdict) == (
            near(np.average(rows.d, weights=chances[group] * odds.weights)),
            "",
        )
        assert linear(result, "odds_ratio", group).estimate == near(odds.odds(group))
        assert linear(result, "controlled_rate", group).estimate == near(
            odds.delta(lambda at, g=group: odds.rate(at, g))
        )
        assert linear(result, "controlled_difference", group, model="price").estimate == near(price.gap(group))
        assert linear(result, "controlled_pay_gap", group).estimate == near(pay.pay_gap(group))
        # Fieller's interval, which the product's must be close to although it is built from Wilson's.
        ratio = linear(result, "impact_ratio", group)
        assert ratio.value == near(rates.params[group] / rates.params.pa)
        for end in (ratio.low, ratio.high):
            assert abs(rates.t_test(f"{group} - {end} * pa").tvalue.item()) == approx(1.96, abs=0.1)


def test_the_walk_adds_up(frame):
    result = audit(frame, control=["x", "debt", "branch"], **EVERYTHING | GIVEN)
    parts = sum(each.value for each in result.select(metric="explained_difference", group="pb"))
    raw, left = (linear(result, each, model="price").value for each in ("raw_difference", "controlled_difference"))
    assert left + parts == near(raw)
    assert abs(linear(result, "explained_effect", item="(the rest)").value) < 0.01


@pytest.mark.parametrize("marks", [(0, 1), (False, True), ("no", "yes"), (None, "x"), (0, 100)], ids=str)
def test_one_hot_columns_equal_the_plain_column(marks):
    rows, options = loans(900), EVERYTHING | {"control": "x", "label": "y"}
    hot = pd.DataFrame({name: [marks[each == name] for each in rows.g] for name in "ABC"})
    result = audit(rows.drop(columns="g").join(hot), **options | {"protected": (), "probabilities": "g=A,B,C"})
    plain = audit(rows, **options)
    metrics = ("selection_rate", "impact_ratio", "adverse_ratio", "disparate_impact", "odds_ratio", "controlled_rate")
    for metric in (*metrics, "mean_pay_gap", "median_pay_gap", "controlled_pay_gap"):
        expected = plain.select(metric=metric, group="B") + plain.select(metric=metric, group="C")
        assert expected
        for theirs in expected:
            ours = linear(result, metric, theirs.group, dimension=theirs.dimension)
            assert (ours.estimate, ours.n, ours.verdict) == (near(theirs.estimate), theirs.n, theirs.verdict), metric
    assert not result.fact("estimated")


def test_percentages_equal_shares(frame):
    options, dimensions = EVERYTHING | GIVEN | {"control": "x"}, ("balance", "fairness", "controlled", "pay")
    percent = audit(frame.assign(**frame[COLUMNS] * 100), **options)
    assert figures(percent, *dimensions) == near(figures(audit(frame, **options), *dimensions))


def test_counts_equal_the_expanded_rows(frame):
    options, dimensions = EVERYTHING | GIVEN | {"control": "x"}, ("balance", "fairness", "controlled", "pay")
    expanded = audit(frame.loc[frame.index.repeat(frame.n)], **options)
    assert figures(audit(frame, count="n", **options), *dimensions) == near(figures(expanded, *dimensions))


@pytest.mark.parametrize(
    "wrong", [(0.5, 0.3, 0.1), (0.5, 0.5, 0.1), (0, 0, 0), (1.2, -0.2, 0), (1, 1, 0), (50, 30, 20)]
)
def test_rows_that_do_not_add_up_are_refused(frame, wrong):
    rows = frame.copy()
    rows.loc[100:116, COLUMNS] = wrong
    rows.loc[100:116, "d"] = 1
    with pytest.raises(InputError, match="In 17 of 3,000 rows"):
        audit(rows, **DECIDED | GIVEN)


def test_blank_rows_are_in_the_ledger(frame):
    result = audit(frame.assign(**frame[COLUMNS].iloc[40:]), **DECIDED | GIVEN)
    assert result.get("rows_excluded", item="no probabilities of g").value == 40
    assert linear(result, "selection_rate").value == near(sm.OLS(frame.d[40:], frame[COLUMNS][40:]).fit().params.pb)
    with pytest.raises(InputError, match="No row has a probability"):
        audit(frame.assign(pa=None, pb=None, pc=None), **DECIDED | GIVEN)


@pytest.mark.parametrize("spread", [0, 0.001])
def test_probabilities_that_say_nothing_give_no_verdict(frame, spread):
    rows = frame.assign(**frame[COLUMNS] * spread + np.array([0.5, 0.3, 0.2]) * (1 - spread))
    result = audit(rows, control="x", **EVERYTHING | GIVEN)
    assert_sane(result)
    assert "say too little" in said(result, "undefined_rate")
    judged = [each for each in (*result.measurements, *result.findings) if each.dimension not in ("balance", "data")]
    assert {each.verdict for each in judged} == {"", "undefined"}
    assert not [each for each in result.measurements if each.metric in ("mean_pay", "mean_amount", "controlled_rate")]


def test_a_linear_rate_past_an_end_is_kept_inside(frame):
    result = audit(frame.assign(d=(frame.pb < 0.4) * 1), **DECIDED | GIVEN)
    assert_sane(result)
    assert [linear(result, "selection_rate", group).value for group in ("pa", "pb")] == [1, 0]
    assert linear(result, "impact_ratio").verdict == "flagged"


def test_the_corrected_gaps_are_those_of_the_best_linear_guess_of_the_groups(frame):
    result, chances = audit(frame, control=["x", "kind"], **EVERYTHING | GIVEN), frame[COLUMNS]
    controls = pd.get_dummies(frame[["x", "kind"]], drop_first=True, dtype=float).to_numpy()
    means = np.linalg.lstsq(chances, controls)[0]
    left = controls - chances.to_numpy() @ means
    doubt = sum(np.diag(each) - np.outer(each, each) for each in chances.to_numpy())
    guesses = chances + left @ np.linalg.solve(left.T @ left, means.T @ doubt)
    odds, price = (Oracle(frame, y, ["x", "kind"], guesses) for y in (frame.d, frame.price))
    for group in COLUMNS[1:]:
        assert linear(result, "corrected_odds_ratio", group).estimate == near(odds.odds(group))
        assert linear(result, "corrected_difference", group, model="price").estimate == near(price.gap(group))
        expected = pay_oracle(frame, ["x", "kind"], guesses).pay_gap(group)
        assert linear(result, "corrected_pay_gap", group).estimate == near(expected)


def priced(behind, markup, by_place=False, size=100_000):
    """Each person's group is drawn from their probability."""
    rng = np.random.default_rng(0)
    pb = rng.beta(0.3, 0.7, size)
    b = rng.random(size) < pb
    x = rng.normal(size=size) - behind * (pb if by_place else b)
    rows = pd.DataFrame({"pa": 1 - pb, "pb": pb, "x": x, "price": markup * b - 0.3 * x + rng.normal(0, 0.2, size)})
    result = audit(rows, probabilities="g=pa,pb", reference="g=pa", price="price", control="x")
    return result, *(linear(result, f"{each}_difference", model="price") for each in ("controlled", "corrected"))


@pytest.mark.parametrize("by_place", [False, True])
def test_the_truth_is_the_corrected_gap_if_groups_differ_in_a_control_and_the_plain_one_if_places_do(by_place):
    result, plain, corrected = priced(1, 0.2, by_place)
    assert [each.low <= 0.2 <= each.high for each in (plain, corrected)] == [by_place, not by_place]
    assert f"of the groups, it is {corrected.value:.3f} higher" in said(result, "controlled_amount_gap")
    rows = (row for view in section(result, "prices").views for row in getattr(view, "rows", ()))
    assert [row.about for row in rows if row.cells[0].strip() == "corrected"] == [(corrected,)]


def test_a_gap_is_not_clear_where_it_cannot_be_corrected():
    assert priced(1, 0, by_place=True, size=20_000)[1].verdict == "clear"
    _, plain, corrected = priced(3, 0, by_place=True, size=20_000)
    assert (plain.verdict, corrected.value) == ("inconclusive", None)
