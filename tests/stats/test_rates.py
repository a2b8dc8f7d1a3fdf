"""A rate's estimate, effective sample size and people each do their own job."""

import pytest
from pytest import approx
from statsmodels.stats import proportion

from audit_core.checks.fairness.treatment import treatment
from audit_core.counting.tally import AttributeTallies
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.stats.confusion import Tally
from audit_core.stats.parity import BIAS, ODDS, PARITY, gap_estimates, summaries
from audit_core.stats.rates import Rate, wilson


def test_an_interval_rests_on_the_effective_sample_size():
    clustered = Rate(hits=15, effective=50, people=1000)
    assert wilson(clustered, 0.95) == approx((0.3, *proportion.proportion_confint(15, 50, method="wilson")))
    assert (clustered.cases, clustered.opposite.cases) == (300, 700)


@pytest.mark.parametrize(("design_effect", "verdict"), [(1, "flagged"), (20, "inconclusive")])
def test_a_verdict_follows_the_effective_size_and_n_the_people(monkeypatch, design_effect, verdict):
    """Only the making of a rate changes, as it would for weights."""
    monkeypatch.setattr(Rate, "counted", lambda hits, n: Rate(hits / design_effect, n / design_effect, n))
    groups = {
        "a": Tally(unlabelled_selected=200, unlabelled_passed_over=200),
        "b": Tally(unlabelled_selected=140, unlabelled_passed_over=260),
    }
    result = Audit.of(Settings(), treatment([AttributeTallies("g", groups)], Settings()))
    figure = result.get("impact_ratio", attribute="g", group="b")
    assert (figure.value, figure.n, figure.verdict) == (approx(0.7), 400, verdict)
    assert result.get("selected", attribute="g", group="b").value == approx(140)


def test_counts_and_models_measure_the_same_gaps():
    tallies = [Tally(tp=30, fp=5, tn=40, fn=25), Tally(tp=12, fp=20, tn=9, fn=3), Tally(tp=4, fn=4)]
    estimates = gap_estimates(
        *([each.rate(name) for each in tallies] for name in ("selection_rate", "tpr", "fpr")), 0.95
    )
    expected = {PARITY: 32 / 44 - 35 / 100, ODDS: 20 / 29 - 5 / 45}
    expected[BIAS] = 0.32 * expected[PARITY] + 0.12 * expected[ODDS]
    for name, value in expected.items():
        assert summaries(tallies)[name] == estimates[name].value == approx(value)
        assert estimates[name].low < value < estimates[name].high
