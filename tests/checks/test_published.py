"""Values from the papers, ProPublica, Aequitas, the EEOC and New York City."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from audit_core import audit
from audit_core.stats.balance import indexes
from audit_core.stats.parity import Gaps
from support import GERMAN_COLUMNS, GERMAN_SEX, public, rates_csv

FOUR = ("gini", "shannon", "simpson", "imbalance_ratio")
COUNTED = {"protected": "g", "prediction": "p", "count": "n", "favourable": 1}


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([1, 2, 4, 8, 16, 32], [0.7873, 0.7281, 0.3815, 0.03125]),
        ([9, 9, 9, 1, 1, 1], [0.8720, 0.7946, 0.5317, 0.1111]),
        ([1, 1, 1, 1, 1, 0], [0.96, 0.8982, 0.8, 0]),
    ],
)
def test_balance_of_the_papers_shapes(counts, expected):
    assert [indexes(counts)[metric] for metric in FOUR] == approx(expected, abs=5e-5)


def test_credit_default_balance():
    result = audit(public("UCI_Credit_Card.csv"), protected=["SEX", "MARRIAGE"])
    for attribute, expected in (("SEX", [0.96, 0.97, 0.92, 0.66]), ("MARRIAGE", [0.68, 0.54, 0.35, 0.00])):
        assert [round(result.get(metric, attribute=attribute).value, 2) for metric in FOUR] == expected
    assert result.get("imbalance_ratio", attribute="MARRIAGE").verdict == "warning"


def test_german_credit():
    options = {"columns": GERMAN_COLUMNS, "label": "credit", "favourable": 1, "group": GERMAN_SEX}
    result = audit(public("german.data"), protected=["age:25", "personal_status"], **options)
    assert [figure.value for figure in result.select(attribute="age", metric="count")] == [149, 851]
    assert result.get("majority_ratio", attribute="age").value == approx(5.7114, abs=5e-5)
    impact = result.get("disparate_impact", attribute="age", group="<25")
    assert (impact.value, impact.verdict) == (approx(0.821248, abs=1e-6), "warning")
    assert result.get("mean_difference", attribute="age", group="<25").value == approx(-0.128550, abs=1e-6)
    assert all(result.get(metric, attribute="age").verdict == "clear" for metric in FOUR)
    assert result.get("majority_ratio", attribute="personal_status").value == approx(2.2258, abs=5e-5)
    female = result.get("disparate_impact", attribute="personal_status", group="female")
    assert female.value == approx(0.896567, abs=1e-6)


def test_german_credit_training_part_gives_the_papers_figures():
    frame = pd.read_csv(public("german.data"), sep=" ", names=GERMAN_COLUMNS.split(","))
    rows = np.random.RandomState(1).permutation(1000)[:700]
    result = audit(frame.iloc[rows], protected="age:25", label="credit", favourable=1)
    assert result.get("disparate_impact", attribute="age", group="<25").value == approx(0.8338, abs=5e-5)
    assert result.get("mean_difference", attribute="age", group="<25").value == approx(-0.1185, abs=5e-5)


def test_compas():
    options = {"label": "label_value", "prediction": "score", "adverse": 1, "reference": "race=Caucasian"}
    result = audit(public("compas_for_aequitas.csv"), protected="race", **options)

    def figures(group, *metrics):
        return [result.get(metric, attribute="race", group=group).value for metric in metrics]

    assert figures("African-American", "tn", "fp", "fn", "tp") == [990, 805, 532, 1369]
    assert figures("Caucasian", "tn", "fp", "fn", "tp") == [1139, 349, 461, 505]
    ratios = figures("African-American", "fpr_ratio", "fnr_ratio", "fdr_ratio")
    assert ratios == approx([1.912093, 0.586416, 0.906085], abs=1e-6)
    assert figures("African-American", "impact_ratio") == approx([(1522 / 3696) / (1600 / 2454)])


def test_bias_measure_of_the_papers_table():
    assert [Gaps(0.1238, 0.2739).bias, Gaps(0.0057, 0.0577).bias] == approx([0.0725, 0.0087], abs=5e-5)


def test_eeoc_example(saved):
    result = audit(saved(rates_csv(A=(12, 40), B=(48, 80))), **COUNTED)
    impact = result.get("impact_ratio", attribute="g", group="A")
    assert (impact.value, impact.verdict) == (0.5, "flagged")
    assert result.get("z", attribute="g", group="A", item="impact_ratio").value == approx(-3.098, abs=5e-4)
    assert result.get("shortfall", attribute="g", group="A").value == approx(12)
    assert "shortfall of about 12 people" in result.findings[0].message


def test_four_fifths_is_compared_in_whole_numbers(saved):
    result = audit(saved(rates_csv(A=(3, 5), B=(3, 4))), reference="g=B", **COUNTED)
    assert result.get("below_four_fifths", attribute="g", group="A").value == 0


def test_a_small_group_under_four_fifths_is_inconclusive(saved):
    result = audit(saved(rates_csv(A=(7, 17), B=(215, 412))), **COUNTED)
    impact = result.get("impact_ratio", attribute="g", group="A")
    assert (round(impact.value, 3), impact.verdict) == (0.789, "inconclusive")
    [message] = [finding.message for finding in result.findings if finding.code == "impact_gap"]
    assert "is under 0.8" in message and "more people" in message


def test_local_law_144_selection(saved):
    result = audit(saved(rates_csv(F=(555, 1181), M=(667, 1390)) + ",1,25\n"), ll144=True, **COUNTED)
    assert result.get("impact_ratio", variant="ll144", attribute="g", group="F").value == approx(0.979, abs=5e-4)
    assert result.get("unknown", variant="ll144", attribute="g").value == 25


def test_local_law_144_scoring(saved):
    path = saved("g,s,n\nF,9,34\nF,1,42\nM,9,50\nM,1,42\n")
    result = audit(path, protected="g", score="s", favourable="hired", count="n", ll144=True)
    figure = result.get("impact_ratio", variant="ll144 scoring", attribute="g", group="F")
    assert (round(figure.value, 2), figure.verdict) == (0.82, "")


def test_local_law_144_uses_the_highest_rate_and_may_leave_out_small_categories(saved):
    path = saved(rates_csv(A=(300, 600), B=(160, 400), C=(9, 10)))
    place = {"variant": "ll144", "attribute": "g"}
    assert audit(path, ll144=True, **COUNTED).get("impact_ratio", group="B", **place).value == approx(0.4 / 0.9)
    result = audit(path, ll144=True, ll144_drop_small=True, **COUNTED)
    assert result.get("impact_ratio", group="B", **place).value == approx(0.8)
    shown = {figure.metric: figure.value for figure in result.select(group="C", **place)}
    assert shown == {"count": 10, "selected": 9, "selection_rate": 0.9, "left_out": 1}


def test_the_scoring_rate_is_strictly_above_the_median(saved):
    path = saved("g,s\nA,1\nA,2\nB,2\nB,2\nB,3\n")
    result = audit(path, protected="g", score="s", favourable="hired", ll144=True)
    assert [figure.value for figure in result.select(variant="ll144 scoring", metric="selected")] == [0, 1]


def test_hiring_experiment():
    result = audit(public("lakisha_aer.dta"), protected="race", prediction="call", favourable=1)
    assert [(f.group, f.value, f.n) for f in result.select(metric="selected")] == [("b", 157, 2435), ("w", 235, 2435)]
    assert result.findings[0].verdict == "flagged"
