"""A re-audit shows its ratios against the same groups, and is verified with them."""

from dataclasses import replace

import pytest

from audit_core import History, audit, verify
from support import codes, command, printed, rates_csv

OPTIONS = {"protected": "g", "prediction": "p", "favourable": 1, "count": "n"}
WORDS = [word for name, value in OPTIONS.items() for word in (f"--{name}", value)]


@pytest.fixture
def quarters(saved):
    return saved(rates_csv(A=(600, 1000), B=(550, 1000)), "q1.csv"), saved(
        rates_csv(A=(300, 1000), B=(600, 1000)), "q2.csv"
    )


def reference(result):
    [marker] = result.select(metric="reference")
    return marker.group


def test_the_command_and_python_keep_it_and_still_flag_it(quarters, tmp_path):
    for data in quarters:
        printed("run", data, *WORDS, "--history", tmp_path / "h.csv")
    first, second = History(tmp_path / "h.csv").audits()
    assert (reference(second), reference(audit(quarters[1], **OPTIONS))) == ("A", "B")
    assert second.measurements == audit(quarters[1], earlier=first, **OPTIONS).measurements
    assert (second.findings[0].verdict, second.findings[0].group) == ("flagged", "A")
    assert "reference_kept" in codes(second)
    assert command("verify", tmp_path / "h.csv").returncode == 0


def test_a_named_reference_lasts_only_while_it_is_named(quarters):
    named = audit(quarters[1], reference="g=A", **OPTIONS)
    assert reference(audit(quarters[1], earlier=named, **OPTIONS)) == "B"


def test_a_group_that_has_become_small_is_not_kept(quarters, saved):
    later = saved(rates_csv(A=(10, 20), B=(600, 1000), C=(500, 1000)))
    assert reference(audit(later, earlier=audit(quarters[0], **OPTIONS), **OPTIONS)) == "B"


def test_an_audit_under_the_earlier_rules_is_checked_by_its_figures(saved):
    data = saved(rates_csv(A=(300, 1000), B=(320, 1000), Other=(600, 1000)))
    named = audit(data, reference="g=Other", **OPTIONS)
    figures = tuple(figure.at(verdict="") for figure in named.measurements if figure.metric != "adverse_ratio")
    old = replace(
        named, version="0.1.0", settings=replace(named.settings, reference=()), measurements=figures, findings=()
    )
    assert verify(old).agrees
    altered = tuple(figure.at(value=0.9) if figure.metric == "impact_ratio" else figure for figure in figures)
    assert len(verify(replace(old, measurements=altered)).differences) == 3
