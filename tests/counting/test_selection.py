"""Rankings, published tables and ordered outcomes, against the same decisions spelled out."""

import numpy as np
import pandas as pd
import pytest

from audit_core import audit, verify
from audit_core.errors import InputError
from audit_core.views.sections import section


def fairness(result, **fields):
    kept = ("selection_rate", "impact_ratio", "adjusted_impact_ratio")
    return {each[3:7]: each[7:12] for each in result.select("fairness", **fields) if each.metric in kept}


@pytest.fixture(scope="module")
def ranking():
    rng = np.random.default_rng(5)
    groups = rng.choice(["A", "B"], 1000)
    scores = rng.integers(0, 40, 1000) + 6 * (groups == "A")
    return pd.DataFrame({"g": groups, "job": np.repeat([f"job {n}" for n in range(10)], 100), "s": scores})


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(("top", "places"), [("10", 10), ("7%", 7), ("12.5%", 13), ("500", 100)])
def test_the_top_of_each_list_with_its_ties(ranking, top, places, lower):
    chosen = ranking.groupby("job").s.rank(method="min", ascending=lower) <= places
    spelled = audit(ranking.assign(p=chosen), protected="g", prediction="p", favourable="true", within="job")
    ranked = audit(ranking, protected="g", score="s", top=top, list="job", lower_scores=lower)
    assert fairness(ranked) == fairness(spelled)


def test_without_a_list_everyone_is_ranked_together_and_no_score_is_no_decision(ranking):
    blanked = ranking.assign(s=ranking.s.mask(ranking.index < 100))
    result = audit(blanked, protected="g", score="s", top="10%")
    rate = result.get("selection_rate", attribute="").rate
    assert rate[:2] == ((blanked.s.rank(method="min", ascending=False) <= 90).sum(), 900)
    assert result.get("rows_excluded", item="no score").value == 100
    assert result.problems[0].headline.startswith("G B: selected 0.")


def test_a_table_of_applicants_and_selected(saved):
    path = saved('g,applied,hired\nA,"1,200",300\nB,800,100\nC,50,0\nD,40,\n')
    result = audit(path, protected="g", count="applied", selected="hired", ll144=True)
    long = saved("g,p,n\nA,1,300\nA,0,900\nB,1,100\nB,0,700\nC,0,50\nD,,40\n", "long.csv")
    assert fairness(result, variant="") == fairness(audit(long, protected="g", prediction="p", count="n", favourable=1))
    assert [result.get(name, item="").value for name in ("rows_read", "rows_excluded", "people")] == [4, 1, 2090]
    assert (
        result.get("impact_ratio", variant="ll144", attribute="g", group="B").value == pytest.approx(0.5)
        and verify(result).agrees
    )


@pytest.mark.parametrize("hired", ["900", "0.25", "-1"])
def test_a_number_selected_that_cannot_be_is_refused(saved, hired):
    with pytest.raises(InputError, match="more than the count"):
        audit(saved(f"g,n,hired\nA,100,20\nB,800,{hired}\n"), protected="g", count="n", selected="hired")


ORDERED = "g,d,n\nF,approve,500\nF,refer,50\nF,deny,450\nM,approve,500\nM,refer,450\nM,deny,50\n"
COUNTED = {"protected": "g", "prediction": "d", "count": "n"}


def test_every_cut_of_ordered_outcomes_is_judged(saved):
    result = audit(saved(ORDERED), **COUNTED, classes="approve,refer,deny")
    best, lower = (result.get("impact_ratio", variant=cut, attribute="g", group="F") for cut in ("", "at least refer"))
    assert (best.value, lower.value, lower.verdict) == (1, pytest.approx(550 / 950), "flagged")
    assert [each.headline for each in result.problems] == ["G F: given at least refer 0.58 times as often as g M"]
    assert section(result, "cuts").views[1].title == "At least refer by g"
    assert section(result, "overview").views[1].rows[0].scores[1].word == "flagged"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"classes": "approve,deny"}, r"Not every outcome has its place.*refer \(500\)"),
        ({"classes": "approve,reffer,deny"}, "No row has the outcome 'reffer'"),
        ({"classes": "approve,refer,deny", "favourable": "deny"}, "the order says"),
        ({"top": "3", "prediction": None}, "needs a score"),
        ({"list": "d", "prediction": None}, "needs a number of places"),
        ({"top": "150%"}, "cannot be '150%'"),
    ],
)
def test_slips_get_their_cause(saved, options, words):
    with pytest.raises(InputError, match=words):
        audit(saved(ORDERED), **COUNTED | options)


@pytest.mark.parametrize(("top", "places"), [("10", 10), ("7%", 7)])
def test_the_scope_does_not_change_who_was_selected(ranking, top, places):
    rows = ranking.assign(region=["north", "south", "south", "south"] * 250)
    chosen = rows.groupby("job").s.rank(method="min", ascending=False) <= places
    options = {"protected": "g", "where": "region=north"}
    spelled = audit(rows.assign(p=chosen), prediction="p", favourable="true", within="job", **options)
    assert fairness(audit(rows, score="s", top=top, list="job", **options)) == fairness(spelled)
    counted = rows.value_counts().rename("n").reset_index()
    assert fairness(audit(counted, score="s", top=top, list="job", count="n", **options)) == fairness(spelled)
