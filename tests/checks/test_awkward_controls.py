"""Controls that separate, repeat, lack values or leave nobody to compare: a reason, and never a wrong figure."""

import re

import numpy as np
import pandas as pd
import pytest
from lending import (
    COMPARED,
    DECIDED,
    EVERYTHING,
    Oracle,
    assert_amounts,
    assert_decisions,
    assert_sane,
    figure,
    loans,
    near,
    said,
)

from audit_core import audit
from audit_core.errors import InputError
from support import codes

USUAL = ["x", "debt", "kind"]
JUDGED = ("odds_ratio", "controlled_rate", "marginal_effect", "controlled_difference")


@pytest.fixture(scope="module")
def frame():
    return loans()


def no_verdict(result, code, words, groups="BC"):
    assert_sane(result)
    assert words in said(result, code), [each.message for each in result.findings]
    assert not [
        each
        for each in result.select("controlled")
        if each.group in [*groups] and each.metric in JUDGED and each.value is not None
    ]
    assert "undefined" in {each.verdict for each in result.select("controlled")}


@pytest.mark.parametrize(
    "rule",
    [lambda f: f.x > 0, lambda f: f.x - f.debt / 20 > -2, lambda f: f.kind != "car"],
    ids=["a cut", "two numbers", "a category"],
)
def test_controls_that_are_the_whole_rule(frame, rule):
    no_verdict(audit(frame.assign(d=rule(frame) * 1), control=USUAL, **DECIDED), "no_regression", "whole rule")


def test_a_rule_that_uses_the_group_is_not_blamed_on_the_controls(frame):
    """B needs a higher x than anyone else, which is the plainest unequal treatment there is."""
    result = audit(frame.assign(d=(frame.x > 0.5 * (frame.g == "B")) * 1), control="x", **DECIDED)
    assert_sane(result)
    assert "no_regression" not in codes(result)
    assert "fare differently" in said(result, "group_in_rule")
    assert any(each.verdict == "warning" and "together with the controls" in each.headline for each in result.problems)
    assert not [each for each in result.select("controlled", metric="odds_ratio") if each.value]


@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize("control", ["kind", "branch", "arrears"])
def test_quasi_separation_gives_the_fit_of_the_other_rows(frame, control, outcome):
    rows = frame.assign(arrears=(frame.debt - 60).clip(0).round())
    settled = {"kind": rows.kind == "home", "branch": rows.branch.isin(["b0", "b7"]), "arrears": rows.arrears > 0}[
        control
    ]
    result = audit(rows.assign(d=rows.d.mask(settled, outcome)), control=["x", control], **DECIDED)
    rest = rows[~settled]
    oracle = Oracle(rest, rest.d, ["x"] if control == "arrears" else ["x", control])
    assert figure(result, "odds_ratio").estimate == near(oracle.odds("B"))
    rate = oracle.rate(oracle.fit.params, "B") * (1 - settled.mean()) + outcome * settled.mean()
    assert figure(result, "controlled_rate").value == near(rate)
    assert f"{settled.sum():,} rows, {control} separates" in said(result, "control_separates")


@pytest.mark.parametrize(("outcome", "who"), [(0, "none had"), (1, "all had")])
def test_a_group_with_one_outcome_leaves_the_others_their_figures(frame, outcome, who):
    result, rest = (
        audit(frame.assign(d=frame.d.mask(frame.g == "C", outcome)), control=USUAL, **DECIDED),
        frame[frame.g != "C"],
    )
    no_verdict(result, "undefined_gap", who, "C")
    assert figure(result, "odds_ratio").estimate == near(Oracle(rest, rest.d, USUAL).odds("B"))


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (lambda f: 3 * f.x + 1, "repeats x"),
        (lambda f: f.debt.round(), "repeats debt"),
        (lambda f: f.x + f.debt / 10, "repeats x and debt"),
        (lambda f: f.kind.str.upper() + "s", "repeats kind"),
        (lambda f: 0.1, "does not vary"),
        (lambda f: "same", "does not vary"),
    ],
)
def test_a_control_that_adds_nothing_is_left_out(frame, extra, words):
    result = audit(frame.assign(extra=extra), control=[*USUAL, "extra"], **EVERYTHING)
    assert f"extra {words}" in said(result, "control_repeats")
    assert_amounts(result, frame, USUAL)
    assert figure(result, "odds_ratio").estimate == near(Oracle(frame, frame.d, USUAL).odds("B"))


def test_the_attribute_is_no_control_of_itself(frame):
    result = audit(frame, control=["g", "x"], **DECIDED)
    assert "attribute" in said(result, "control_repeats")
    assert figure(result, "odds_ratio").estimate == near(Oracle(frame, frame.d, ["x"]).odds("B"))


@pytest.mark.parametrize(
    "apart",
    [
        lambda f: np.where(f.g == "B", "north", "south"),
        lambda f: (f.g == "B") * 1,
        lambda f: f.debt + 500 * (f.g == "B"),
        lambda f: f.branch + np.where(f.g == "B", "n", "s"),
    ],
    ids=["a category", "a flag", "a number", "many levels"],
)
def test_groups_that_do_not_overlap(frame, apart):
    result = audit(frame.assign(apart=apart), control=["x", "apart"], **EVERYTHING)
    no_verdict(result, "undefined_gap", "overlap", "B")
    assert figure(result, "controlled_pay_gap").value is None
    assert figure(result, "odds_ratio", "C").value is not None


def test_thousands_of_levels(frame):
    result = audit(
        frame.assign(postcode=[f"p{n % 2500}" for n in frame.index]), control=["x", "postcode"], **EVERYTHING
    )
    assert "postcode" in said(result, "skipped") and not result.select(metric="odds_ratio")
    assert figure(result, "amount_difference", model="price").verdict == "warning"


@pytest.mark.parametrize("refused", [39, 40])
def test_ten_events_are_needed_for_each_parameter(frame, refused):
    result = audit(frame.assign(d=(frame.index >= refused) * 1), control="x", **DECIDED)
    if refused < 40:
        no_verdict(result, "no_regression", "39 cases for 4 parameters")
    else:
        assert figure(result, "odds_ratio").value


def test_rows_that_lack_a_control_are_in_the_ledger(frame):
    holed = frame.assign(x=frame.x.mask(frame.index < 70), kind=frame.kind.mask(frame.index % 50 == 0))
    result, rest = audit(holed, control=USUAL, **DECIDED), holed.dropna()
    ledger = {each.item: each.value for each in result.select(metric="rows_excluded")}
    assert ledger == {"": 128, "no x": 70, "no kind": 58}
    assert_decisions(result, Oracle(rest, rest.d, USUAL))
    assert figure(result, "raw_effect").value == near(rest.d[rest.g == "B"].mean() - rest.d[rest.g == "A"].mean())


@pytest.mark.parametrize("row", [3, 2900])
@pytest.mark.parametrize("values", [lambda f: f.debt, lambda f: f.debt.round().astype(int)], ids=["fine", "whole"])
def test_a_stray_word_does_not_make_categories_of_a_number(frame, values, row):
    rows = frame.assign(debt=values(frame).astype(str).mask(frame.index == row, "pending review"))
    with pytest.raises(InputError, match="pending review"):
        audit(rows, control="debt", **DECIDED)


@pytest.mark.parametrize(("code", "rows"), [(9999, 60), (9999, 1), (-999, 60), (9998, 60)])
def test_a_code_for_not_known_is_pointed_out_and_can_be_declared(frame, code, rows):
    coded, rest = frame.assign(debt=frame.debt.mask(frame.index < rows, code)), frame[rows:]
    assert str(code) in said(audit(coded, control="debt", **DECIDED), "control_code").replace(",", "")
    declared = audit(coded, control="debt", missing=f"debt={code}", **DECIDED)
    assert figure(declared, "odds_ratio").estimate == near(Oracle(rest, rest.d, ["debt"]).odds("B"))
    assert "control_code" not in codes(declared)


def test_two_codes_side_by_side_do_not_hide_each_other(frame):
    coded = frame.assign(debt=frame.debt.mask(frame.index < 60, 9998 + frame.index % 2))
    assert "60 rows" in said(audit(coded, control="debt", **DECIDED), "control_code")


@pytest.mark.parametrize("headline", ["A control may hold codes", "A control may hold a code for 'not known'"])
def test_a_warning_on_several_controls_names_them_all(frame, headline):
    names = ["loan_type", "loan_purpose", "occupancy"]
    draws = np.random.default_rng(0).choice([1, 2, 3, 9999], (len(names), len(frame)))
    result = audit(frame.assign(**dict(zip(names, draws, strict=True))), control=names, **DECIDED)
    [problem] = [each for each in result.problems if each.headline == headline]
    assert [problem.detail[0].count(name) for name in names] == [1, 1, 1]


def test_one_persons_own_figure_is_not_quoted_as_a_code(frame):
    assert "control_code" not in codes(
        audit(frame.assign(debt=frame.debt.mask(frame.index < 1, 5555)), control="debt", **DECIDED)
    )


def test_an_attribute_of_thirty_groups(frame):
    result = audit(frame, control="x", **EVERYTHING | {"protected": "branch", "reference": "branch=b0"})
    oracle = Oracle(frame.assign(g=frame.branch), frame.d, ["x"])
    assert figure(result, "odds_ratio", "b7", attribute="branch").estimate == near(oracle.odds("b7"))


def test_a_few_people_who_all_pay_the_commonest_price_are_no_finding():
    rows = pd.DataFrame({"g": [*"AAAABB"], "price": [5, 5, 4, 4, 5, 5], "x": [0, 1] * 3, "n": [105, 105, 45, 45, 3, 3]})
    result = audit(rows, price="price", control="x", count="n", **COMPARED)
    gaps = [figure(result, each, model="price") for each in ("amount_difference", "controlled_difference")]
    assert [(each.value, each.verdict) for each in gaps] == [(near(0.3), "inconclusive")] * 2


@pytest.mark.parametrize("own", [17, 23])
def test_a_gap_that_rests_on_one_like_person_gets_no_verdict(own):
    """That person is fitted exactly, so a robust error sees none of their chance."""
    pay = [*np.linspace(10, 32, 300), own, *np.linspace(10, 32, 15)]
    rows = pd.DataFrame({"g": ["A"] * 300 + ["B"] * 16, "job": ["clerk"] * 301 + ["porter"] * 15, "pay": pay})
    assert figure(audit(rows, pay="pay", control="job", **COMPARED), "controlled_pay_gap").verdict == "inconclusive"


def test_one_group_only(frame):
    result = audit(frame[frame.g == "A"], control=USUAL, **EVERYTHING)
    assert_sane(result)
    assert "no other group" in said(result, "undefined_gap")
    assert not {each.verdict for each in result.select("controlled") + result.select("pay")} - {"", "undefined"}


def test_blank_columns(frame):
    no_verdict(audit(frame.assign(x=None), control=USUAL, **DECIDED), "no_regression", "no row has")
    assert "blank" in said(audit(frame.assign(price=None), control="x", price="price", **DECIDED), "skipped")


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_tiny_files_get_no_verdict(frame, size):
    result = audit(frame[:size], control=USUAL, **EVERYTHING | {"reference": ()})
    assert_sane(result)
    assert "no_regression" in codes(result)
    assert not [each for each in result.select("controlled") if each.metric in JUDGED and each.value is not None]


def awkward(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([3, 12, 40, 150, 400])
    g = rng.choice(["A", "B", "C", None], size, p=rng.dirichlet([3, 2, 0.4, 0.2]))
    x = rng.normal(size=size)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def holed(values):
        return pd.Series(values).mask(rng.random(size) < pick(0, 0, 0, 0.1, 0.9))

    def number():
        noise = rng.normal(size=size)
        return holed(
            pick(noise, noise, x, x + noise / 1e6, x * 0, (g == "B") * 1, (noise > 2) * 1, np.exp(9 * noise), x / 1e40)
        )

    p = pick(rng.random(size), x * 0 + 0.5, x * 0, (g == "B") * 1, rng.random(size) / 1e6)
    frame = pd.DataFrame({"g": g, "u": number(), "v": number(), "price": number(), "pay": number().abs() + pick(0, 1)})
    frame = frame.assign(
        d=holed(pick(rng.random(size) < 0.5, rng.random(size) < 0.5, x > 0, g == "A", rng.random(size) < 0.97) * 1),
        kind=holed([f"k{each}" for each in rng.integers(0, pick(1, 3, 30), size)]),
        **{"bonus": number().abs(), "pa": p, "pb": 1 - p, "n": rng.integers(0, pick(3, 900), size)},
        **{"w": rng.lognormal(0, pick(0, 1, 6), size), "who": rng.integers(0, pick(1, 6, size), size)},
    )
    optional = {"count": "n", "weight": "w", "person": "who", "probabilities": "r=pa,pb", "within": "kind"}
    options = {name: value for name, value in (optional | {"variable_pay": "bonus"}).items() if rng.random() < 0.3}
    return frame, EVERYTHING | options | {"reference": (), "control": ["u", "v", "kind"][: pick(1, 2, 3)]}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(40))
def test_awkward_tables_give_finite_figures_or_a_clear_error(seed):
    rows, options = awkward(seed)
    try:
        result = audit(rows, **options)
    except InputError as error:
        assert re.search("No row has|no pay above 0|only the named|single people out", str(error))
    else:
        assert_sane(result)


def test_a_raw_gap_that_leaves_out_rows_says_so(frame):
    whole, holed = (
        audit(rows, control="x", price="price", **COMPARED) for rows in (frame, frame.assign(x=frame.x[900:]))
    )
    assert ["among those with every control" in said(each, "controlled_amount_gap") for each in (whole, holed)] == [
        False,
        True,
    ]
