"""Gaps among people who are alike, against published figures and statsmodels."""

import math

import numpy as np
import pandas as pd
import pytest
from hiring import STAGES, applications
from lending import (
    COMPARED,
    DECIDED,
    EVERYTHING,
    Oracle,
    Z,
    assert_amounts,
    assert_decisions,
    figure,
    figures,
    loans,
    near,
)
from pytest import approx

from audit_core import audit
from support import public

USUAL = ["x", "debt", "kind"]


@pytest.fixture(scope="module")
def frame():
    return loans()


def coefficient(odds):
    return math.log(odds.value), math.log(odds.high / odds.low) / (2 * Z)


def test_propublicas_compas_regression():
    controls = ["sex", "age_cat", "priors_count", "c_charge_degree", "two_year_recid"]
    options = {"prediction": "score_text", "adverse": ["Medium", "High"], "reference": "race=Caucasian"}
    result = audit(public("compas_regression.csv"), protected="race", control=controls, **options)
    odds = figure(result, "odds_ratio", "African-American", attribute="race")
    assert (coefficient(odds), odds.verdict) == (approx((0.47721, 0.069627), abs=5e-6), "flagged")
    rates = [figure(result, "controlled_rate", g, attribute="race").value for g in ("African-American", "Caucasian")]
    assert rates == approx([0.497487, 0.414278], abs=1e-6)


def test_boston_mortgages():
    controls = ["pirat", "hirat", "lvrat", "chist", "mhist", "phist", "insurance", "selfemp"]
    result = audit(public("boston_hmda.csv"), protected="afam", prediction="deny", adverse="yes", control=controls)
    assert coefficient(figure(result, "odds_ratio", "yes", attribute="afam")) == approx((0.725586, 0.176119), abs=1e-6)
    rates = [figure(result, "controlled_rate", group, attribute="afam") for group in ("yes", "no")]
    assert [(each.value, each.n) for each in rates] == [
        (approx(0.171715, abs=1e-6), 339),
        (approx(0.107096, abs=1e-6), 2041),
    ]
    assert figure(result, "raw_effect", "yes", attribute="afam").value == near(189 / 2041 - 96 / 339)


@pytest.mark.parametrize(
    ("controls", "design"),
    [
        (["x"], {}),
        (["kind"], {}),
        (["x", "branch", "kind", "trade"], {}),
        (USUAL, {"person": "who"}),
        (USUAL, {"weight": "w"}),
        (["branch", "x"], {"person": "who", "weight": "w"}),
    ],
    ids=str,
)
def test_decisions_prices_and_pay_equal_statsmodels(frame, controls, design):
    result = audit(frame, control=controls, **EVERYTHING, **design)
    assert_decisions(result, Oracle(frame, frame.d, controls, **design))
    assert_amounts(result, frame, controls, **design)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"person": "who"}], ids=str)
def test_counts_equal_the_expanded_rows(frame, design):
    options = EVERYTHING | design | {"control": USUAL}
    expanded = audit(frame.loc[frame.index.repeat(frame.n)], **options)
    assert figures(audit(frame, count="n", **options)) == near(figures(expanded))


def test_rows_without_a_person_are_each_their_own(frame):
    blank = frame.index % 3 == 0
    result = audit(frame.assign(who=frame.who.mask(blank)), control=USUAL, person="who", **EVERYTHING)
    assert_amounts(result, frame.assign(who=frame.who.mask(blank, frame.index.astype(str))), USUAL, person="who")


def test_cuts_and_codes_make_categories(frame):
    result = audit(frame, control=["debt:25,45", "grade:codes"], **EVERYTHING)
    banded = frame.assign(debt=pd.cut(frame.debt, [0, 25, 45, np.inf], right=False), grade=frame.grade.astype(str))
    assert_decisions(result, Oracle(banded, frame.d, ["debt", "grade"]))
    assert_amounts(result, banded, ["debt", "grade"])
    assert_decisions(audit(frame, control="grade", **DECIDED), Oracle(frame, frame.d, ["grade"]))


def test_a_scope_keeps_other_rows_out_of_the_fit(frame):
    result = audit(frame, control=USUAL, where=["kind!=boat", "debt<60"], **EVERYTHING)
    kept = frame[(frame.kind != "boat") & (frame.debt < 60)]
    assert_decisions(result, Oracle(kept, kept.d, USUAL))
    assert_amounts(result, kept, USUAL)


@pytest.mark.parametrize("role", ["prediction", "label"])
@pytest.mark.parametrize("meaning", [{"favourable": 1}, {"adverse": 0}], ids=str)
def test_the_odds_are_of_the_unfavourable_outcome_whichever_is_named(frame, role, meaning):
    result = audit(frame, control=USUAL, **COMPARED, **{role: "y"}, **meaning)
    assert_decisions(result, Oracle(frame, frame.y, USUAL), helps="favourable" in meaning)
    assert figure(result, "odds_ratio").verdict == "flagged"


def test_each_of_several_decisions_has_its_own_fit(frame):
    result = audit(frame, control=USUAL, **DECIDED | {"prediction": ["d", "y"]})
    for name in "dy":
        assert_decisions(result, Oracle(frame, frame[name], USUAL), model=name)


def test_each_stage_is_fitted_on_those_who_reached_it():
    rows = applications(3000, withdrawing=0).rename(columns={"race": "g"})
    rows["g"] = rows.g.str[0]
    result = audit(rows, stage=STAGES, favourable="Y", control=["family", "sex"], **COMPARED)
    assert_decisions(result, Oracle(rows, (rows.offered == "Y") * 1, ["family", "sex"]))
    for stage in STAGES:
        assert_decisions(result, Oracle(rows, (rows[stage] == "Y") * 1, ["family", "sex"]), variant=stage)
        rows = rows[rows[stage] == "Y"]


@pytest.mark.parametrize(("meaning", "warned"), [("adverse", True), ("favourable", False)])
def test_a_score_is_judged_by_what_it_means(frame, meaning, warned):
    gap = figure(audit(frame, score="price", control=USUAL, **COMPARED, **{meaning: "it"}), "controlled_difference")
    assert gap.estimate == near(Oracle(frame, frame.price, USUAL).gap("B"))
    assert (gap.verdict == "warning") == warned


def test_enough_rows_for_a_warm_start():
    many = loans(100_000, 1)
    result = audit(many[["g", "d", "who", *USUAL]], control=USUAL, person="who", **DECIDED)
    assert figure(result, "odds_ratio").estimate == near(Oracle(many, many.d, USUAL, person="who").odds("B"))


@pytest.mark.parametrize("more", [{}, {"weight": "w"}], ids=str)
def test_the_walk_leads_from_the_raw_gap_to_what_remains(frame, more):
    result = audit(frame, control=USUAL, **EVERYTHING, **more)
    weights = frame.w if more else frame.w * 0 + 1

    def apart(values):
        means = (values * weights).groupby(frame.g).sum() / weights.groupby(frame.g).sum()
        return means.B - means.A

    for raw, part, left, gap in (
        ("raw_effect", "explained_effect", "marginal_effect", apart(frame.d)),
        ("raw_difference", "explained_difference", "controlled_difference", apart(frame.price)),
        ("geometric_pay_gap", "explained_pay_gap", "controlled_pay_gap", 1 - math.exp(apart(np.log(frame.pay)))),
    ):
        parts = {each.item: each.value for each in result.select(metric=part, group="B")}
        [start], [end] = (result.select(metric=each, group="B") for each in (raw, left))
        assert (start.value, end.value + sum(parts.values())) == near((gap, gap))
        assert parts["x"] / gap > 0.2 and parts["kind"] / gap < 0
        # The rest makes any parts add up, so it must be small.
        assert abs(parts.get("(the rest)", 0)) < 0.03 * abs(gap)


def test_no_figure_depends_on_order_or_units(frame):
    controls = [*USUAL, "branch"]
    other = frame.sample(frac=1, random_state=0).assign(x=lambda f: 2e9 - 1e5 * f.x, debt=lambda f: f.debt / 1e8)
    expected = figures(audit(frame, control=controls, **EVERYTHING))
    assert figures(audit(other, control=controls[::-1], **EVERYTHING)) == near(expected)


def test_association_is_the_multiple_correlation_with_a_group(frame):
    rows = frame.assign(area=frame.x + 2 * (frame.g == "C"))
    result = audit(rows, control=["area", "debt"], **DECIDED)
    found = result.get("control_association", attribute="g", item="area").value
    assert found == approx(rows.area.corr(rows.g == "C"), abs=1e-3)
    assert [each.item for each in result.findings if each.code == "control_proxy"] == ["area"]
