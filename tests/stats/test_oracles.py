"""Our own statistics against SciPy, statsmodels, scikit-learn and Fairlearn."""

import itertools

import fairlearn.metrics as fl
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats import multitest, proportion
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2

from audit_core import Settings, audit
from audit_core.counting.thresholds import cuts
from audit_core.readers import open_table
from audit_core.stats.rates import Rate, difference, ratio, wilson
from audit_core.stats.significance import fisher, gap, holm
from audit_core.stats.stratified import mantel_haenszel
from support import codes

rates = st.integers(1, 3000).flatmap(lambda total: st.builds(Rate.counted, st.integers(0, total), st.just(total)))
BERKELEY = {"A": (512, 313, 89, 19), "B": (353, 207, 17, 8), "C": (120, 205, 202, 391)}
BERKELEY |= {"D": (138, 279, 131, 244), "E": (53, 138, 94, 299), "F": (22, 351, 24, 317)}
"""Graduate admissions of 1973 (Bickel, Hammel and O'Connell): men admitted and refused, then women."""


@pytest.fixture(scope="module")
def people():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame({"g": chance.choice(list("ABC"), 3000, p=[0.5, 0.3, 0.2]), "y": chance.integers(0, 2, 3000)})
    frame["s"] = (0.2 * frame.y + 0.1 * (frame.g == "A") + 0.7 * chance.random(3000)).round(3)
    frame["t"] = frame.s + chance.normal(0.1 * (frame.g == "B"), 0.1)
    return frame.assign(p=(frame.s >= 0.5).astype(int))


@given(rates, rates)
def test_intervals_and_tests(a, b):
    assert wilson(a, 0.9)[1:] == approx(tuple(stats.binomtest(a.hits, a.people).proportion_ci(0.9, "wilson")), abs=1e-9)
    assert difference(a, b, 0.95)[1:] == approx(
        proportion.confint_proportions_2indep(a.hits, a.people, b.hits, b.people, method="newcomb")
    )
    table = [[a.hits, a.opposite.hits], [b.hits, b.opposite.hits]]
    assert fisher(a, b) == approx(stats.fisher_exact(table).pvalue, rel=1e-6, abs=1e-250)
    if a.hits and b.hits:
        value, low, high = ratio(a, b, 0.95)
        assert 0 < low <= value * (1 + 1e-12) and value <= high * (1 + 1e-12)
        assert ratio(b, a, 0.95)[1:] == approx((1 / high, 1 / low))


def test_large_counts_get_the_z_test_and_small_ones_fishers():
    assert gap(Rate.counted(12, 40), Rate.counted(48, 80)) == approx(proportion.proportions_ztest([12, 48], [40, 80]))
    assert gap(Rate.counted(1, 6), Rate.counted(48, 80)).p_value == approx(
        stats.fisher_exact([[1, 5], [48, 32]]).pvalue
    )


@pytest.mark.parametrize("p_values", [[0.3], [0.04, 0.001, 0.5, 0.012, 0.012, 0.013, 0, 1]])
def test_holm(p_values):
    assert holm(p_values) == approx(list(multitest.multipletests(p_values, method="holm", maxiter=0)[1]))


def test_group_fairness(people):
    result = audit(people, protected="g", label="y", prediction="p", favourable=1)
    oracles = {"selection_rate": fl.selection_rate, "tpr": fl.true_positive_rate, "fpr": fl.false_positive_rate}
    oracles |= {"fnr": fl.false_negative_rate, "tnr": fl.true_negative_rate}
    oracles |= {"precision": sk.precision_score, "accuracy": sk.accuracy_score}
    frame = fl.MetricFrame(metrics=oracles, y_true=people.y, y_pred=people.p, sensitive_features=people.g)
    for metric, group in itertools.product(oracles, "ABC"):
        assert result.get(metric, attribute="g", group=group).value == approx(frame.by_group[metric][group])

    def mean_gap(metric):
        return np.mean([abs(a - b) for a, b in itertools.combinations(frame.by_group[metric], 2)])

    parity = fl.demographic_parity_difference(people.y, people.p, sensitive_features=people.g)
    odds = fl.equalized_odds_difference(people.y, people.p, sensitive_features=people.g)
    sigmoids = sum(1 / (1 + np.exp(-frame.ratio()[metric])) for metric in ("fnr", "fpr"))
    smoothed = people.groupby("g").y.agg(lambda y: (y.sum() + 0.5) / (len(y) + 1))
    expected = {
        "demographic_parity_difference": parity,
        "equalized_odds_difference": odds,
        "accuracy_difference": frame.difference()["accuracy"],
        "fnr_min_max": frame.ratio()["fnr"],
        "fpr_min_max": frame.ratio()["fpr"],
        "independence": mean_gap("selection_rate"),
        "separation_tpr": mean_gap("tpr"),
        "separation_fpr": mean_gap("fpr"),
        "bias_measure_five_term": 0.32 * (parity + frame.difference()["accuracy"]) + 0.12 * (odds + sigmoids),
        "smoothed_edf": max(np.ptp(np.log(smoothed)), np.ptp(np.log(1 - smoothed))),
    }
    assert {metric: result.get(metric, attribute="g").value for metric in expected} == approx(expected)


@pytest.mark.parametrize("lower", [False, True])
def test_scores(people, lower):
    result = audit(people, protected="g", label="y", score="s", favourable=1, reference="g=A", lower_scores=lower)
    reference = people.s[people.g == "A"]
    for group, rows in people.groupby("g"):
        place = {"attribute": "g", "group": group}
        assert result.get("auc", **place).value == approx(sk.roc_auc_score(rows.y, -rows.s if lower else rows.s))
        mean = result.get("mean_score", **place)
        assert mean[7:10] == approx((rows.s.mean(), *stats.ttest_1samp(rows.s, 0).confidence_interval()))
        assert [f.value for f in result.select(metric="score_quantile", **place)] == approx(
            rows.s.quantile([0.05, 0.25, 0.5, 0.75, 0.95])
        )
        assert result.get("calibration", item="0.3 to 0.4", **place).value == approx(
            rows.y[rows.s.between(0.3, 0.4, "left")].mean()
        )
        if group != "A":
            d = stats.ttest_ind(rows.s, reference).statistic * np.sqrt(1 / len(rows) + 1 / len(reference))
            figure = result.get("standardised_mean_difference", **place)
            assert (figure.value, figure.verdict) == (approx(d), "" if lower else "warning")
    assert ("A" in {finding.group for finding in result.findings if finding.metric == figure.metric}) == lower


def test_a_numeric_target_gets_errors_per_group(people):
    result = audit(people, protected="g", score="s", target="t")
    rows = people[people.g == "B"]
    found = {figure.metric: figure for figure in result.select(attribute="g", group="B")}
    assert found["mean_error"].value == approx((rows.s - rows.t).mean())
    assert found["mean_absolute_error"].value == approx(sk.mean_absolute_error(rows.t, rows.s))
    assert found["root_mean_squared_error"].value == approx(sk.root_mean_squared_error(rows.t, rows.s))
    assert found["error_difference"].verdict == "warning"


@pytest.mark.parametrize("lower", [False, True])
def test_each_cut_of_the_explorer_is_what_that_threshold_would_decide(people, lower):
    settings = Settings().updated(
        {"protected": "g", "label": "y", "score": "s", "favourable": 1, "lower_scores": lower}
    )
    with open_table(settings, people) as table:
        steps = cuts(table, settings)
    assert len(steps) > 90
    for step in steps[::9]:
        decided = people.s <= step.threshold if lower else people.s >= step.threshold
        assert step.everyone.rate("accuracy").value == approx((decided == people.y).mean())
        assert step.attributes[0].groups["B"].rate("selection_rate").value == approx(decided[people.g == "B"].mean())


def test_berkeley_admissions_reverse_like_with_like():
    kinds = list(itertools.product(("Male", "Female"), ("yes", "no")))
    rows = [(dept, *kind, n) for dept, counts in BERKELEY.items() for kind, n in zip(kinds, counts, strict=True)]
    frame = pd.DataFrame(rows, columns=["dept", "sex", "admitted", "n"])
    result = audit(
        frame, protected="sex", prediction="admitted", favourable="yes", count="n", within="dept", reference="sex=Male"
    )
    place = {"attribute": "sex", "group": "Female"}
    oracle = StratifiedTable([[counts[2:], counts[:2]] for counts in BERKELEY.values()])
    assert result.get("impact_ratio", **place).value == approx((557 / 1835) / (1198 / 2691))
    assert result.get("impact_ratio", item="A", **place).value == approx((89 / 108) / (512 / 825))
    adjusted = result.get("adjusted_impact_ratio", **place)
    assert (adjusted.value, adjusted.verdict) == (approx(oracle.riskratio_pooled), "clear")
    p_value = result.get("p_value", item="adjusted_impact_ratio", **place).value
    assert p_value == approx(oracle.test_null_odds(correction=True).pvalue)
    assert "pooling_reverses" in codes(result)


def test_one_stratum_gives_the_plain_interval_of_a_ratio():
    found = mantel_haenszel([(Rate.counted(30, 100), Rate.counted(90, 200))], 0.95)
    assert found[1:] == approx(Table2x2([[30, 70], [90, 110]]).riskratio_confint())


def test_pooling_can_hide_a_gap(saved):
    path = saved("job,g,p,n\nx,A,1,480\nx,A,0,320\nx,B,1,180\nx,B,0,20\ny,A,1,40\ny,A,0,160\ny,B,1,350\ny,B,0,450\n")
    result = audit(path, protected="g", prediction="p", favourable=1, count="n", within="job")
    assert result.get("impact_ratio", attribute="g", group="A").verdict == "clear"
    assert result.findings[0][:2] == ("pooling_hides", "flagged")
