"""Groups compared over pools, from one to thousands."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pools import POOLED, applicants
from statsmodels.stats.contingency_tables import StratifiedTable

from audit_core import History, InputError, audit, compare, follow_up, verify, write_report
from audit_core.disclosure.withholding import withhold
from audit_core.metrics.pools import POOLED_TESTS
from audit_core.views.sections import section
from audit_core.views.types import Table
from support import codes, public

WOMEN = {"attribute": "sex", "group": "F"}


def oracle(rows, pool="requisition", outcome="hired"):
    counts = rows.groupby(["sex", outcome, pool]).size().unstack(fill_value=0)
    tables = np.array([[counts.loc[sex, won] for won in (1, 0)] for sex in "FM"], float)
    return StratifiedTable(tables[:, :, tables.sum(axis=1).min(axis=0) > 0])


def serious(result):
    return [finding for finding in result.findings if finding.verdict in ("flagged", "warning")]


def test_berkeley():
    options = {"protected": "Gender", "prediction": "Admit", "favourable": "Admitted", "count": "Freq"}
    whole, apart = (audit(public("ucb_admissions.csv"), **options, within=within) for within in ((), "Dept"))

    def figure(result, metric):
        found = result.get(metric, attribute="Gender", group="Female")
        assert found.against == "Male"
        return found.value

    assert [figure(whole, name) for name in POOLED_TESTS[:2]] == pytest.approx([-9.6013, 154.539], abs=5e-4)
    assert [figure(apart, name) for name in POOLED_TESTS] == pytest.approx(
        [1.23475, -15.357, 0.00207, 18.8255, 6], rel=1e-3
    )
    assert not whole.select(metric="homogeneity_p")
    assert "No pooled or like-with-like figure can stand for them" in section(apart, "strata").views[0].text


def test_a_thin_gap_over_thousands_of_pools_is_found_and_no_pool_is_named(tmp_path):
    rows = applicants(6000, ratio=0.7)
    result, expected = audit(rows, **POOLED, reference="sex=M", checks="all", label=""), oracle(rows)
    ratio = result.get("adjusted_impact_ratio", **WOMEN)
    assert (ratio.value, ratio.verdict) == (pytest.approx(expected.riskratio_pooled), "flagged")
    assert result.get("pooled_z", **WOMEN).value == pytest.approx(-(expected.test_null_odds().statistic ** 0.5))
    assert result.get("homogeneity_p", **WOMEN).value is None
    alone = (rows.groupby("requisition").sex.nunique() == 1).sum()
    counted = [result.get(name, attribute="sex").value for name in ("pools", "pools_unmatched", "pools_not_shown")]
    assert counted == [6000, alone, 6000 - len(result.levels("strata"))]
    History(tmp_path / "history.csv").add(result)
    write_report(tmp_path / "history.csv", tmp_path / "report.md")
    written = json.dumps(result.to_dict()) + "".join(each.read_text() for each in tmp_path.glob("*.*"))
    sizes = rows.requisition.value_counts()
    assert not [name for name in sizes.index[sizes < 10] if name in written]
    assert "cannot be tested" in written


@pytest.mark.parametrize("design", [{}, {"person": "who"}, {"weight": "w"}])
def test_arrays_give_what_tallies_give(monkeypatch, design):
    rows = applicants(12, 150, ratio=0.8).sample(frac=1, random_state=0, ignore_index=True)
    rows = rows.assign(who=rows.sex + rows.race + (rows.index // 8).astype(str), w=1 + rows.index % 3)
    options = POOLED | design | {"protected": ["sex", "race"], "reference": ["sex=M", "race=a"]}
    listed = audit(rows, **options)
    monkeypatch.setattr("audit_core.counting.roles.MAX_LAYERED", 0)
    arrayed = audit(rows, **options)
    same = [each for each in arrayed.select("fairness") if listed.find(each) and (each.n or 0) >= 30]
    assert {"pooled_z", "homogeneity_p", "adjusted_adverse_ratio"} <= {each.metric for each in same}
    assert any(each.item.startswith("R-") for each in same)
    for each in (each for each in same if each.metric != "p_value" or not design):
        assert (each.value, each.n) == pytest.approx((listed.find(each).value, listed.find(each).n)), each


@pytest.mark.parametrize("within", [(), "requisition"])
def test_repeating_every_row_adds_no_standard_deviations(within):
    rows = applicants(20, 100, ratio=0.7).rename_axis("who").reset_index()
    options = POOLED | {"within": within, "reference": "sex=M"}
    once, often = audit(rows, **options), audit(pd.concat([rows] * 4), **options, person="who")
    assert often.get("pooled_z", **WOMEN).value == pytest.approx(once.get("pooled_z", **WOMEN).value, rel=0.02)
    assert often.get("parity_shortfall", **WOMEN).value == pytest.approx(once.get("parity_shortfall", **WOMEN).value)


@pytest.mark.parametrize("design", [{}, {"person": "who"}])
def test_one_bad_pool_is_found(design):
    result = audit(applicants(3000, 20, bad=0.3).rename_axis("who").reset_index(), **POOLED, **design)
    assert [(each.code, each.item, each.group) for each in serious(result)] == [("stratum_gap", "R-large", "F")]
    assert len(result.levels("strata")) == 3
    assert "1 has a significant gap" in next(each.message for each in result.findings if each.code == "many_pools")


def test_only_the_plainest_of_many_bad_pools_are_shown():
    result = audit(applicants(600, 200, ratio=0.1), **POOLED)
    assert 20 <= len(result.levels("strata")) <= 23
    assert any("over 20 have a significant gap" in each.message for each in result.findings)


def test_fair_pools_raise_few_alarms():
    assert sum(bool(serious(audit(applicants(600, 12, seed=seed), **POOLED))) for seed in range(20)) <= 1


@pytest.mark.parametrize(("pools", "size"), [(300, 1.3), (300, 2.5), (3000, 1.3)])
def test_pools_of_one_to_three_applicants_are_audited_unnamed(pools, size):
    rows = applicants(pools, size)
    result = audit(rows, **POOLED, reference="sex=M")
    assert result.get("adjusted_impact_ratio", **WOMEN).value == pytest.approx(oracle(rows).riskratio_pooled)
    assert "R-" not in repr(result)


def test_the_few_who_share_a_pool_are_not_compared():
    rows = applicants(600, 8).assign(sex=lambda rows: np.where(rows.requisition.str[-1] < "5", "F", "M"))
    rows.loc[0, "sex"] = "M"
    result = audit(rows, **POOLED, reference="sex=M")
    assert result.get("adjusted_impact_ratio", **WOMEN).value is None
    assert "no_like_with_like" in codes(result)
    assert not result.select(metric="pooled_z")


def test_spellings_numbers_and_crossed_factors_make_the_same_pools():
    rows = applicants(900, 6, ratio=0.8, bad=0.1)
    number = rows.requisition.factorize()[0]
    untidy = rows.requisition.where(rows.index % 2 == 0, " " + rows.requisition.str.lower()) + "'\\\"é"
    expected = -(oracle(rows).test_null_odds().statistic ** 0.5)
    for changed, within in (
        (rows.assign(requisition=untidy), "requisition"),
        (rows.assign(requisition=number + 1000), "requisition"),
        (rows.assign(site=number // 30, job=number % 30), ["site", "job"]),
    ):
        result = audit(changed, **POOLED | {"within": within}, reference="sex=M")
        assert result.get("pooled_z", **WOMEN).value == pytest.approx(expected)
        assert max(len(layer.levels) for layer in result.layers) <= 3
    assert "30 & 0" in {each.item for each in serious(result)}


def test_the_limit_on_pools_is_exact():
    rows = pd.DataFrame({"requisition": np.repeat(np.arange(50_001), 2), "sex": ["F", "M"] * 50_001, "hired": 1})
    rows.loc[::3, "hired"] = 0
    assert audit(rows[2:], **POOLED).get("pools", attribute="sex").value == 50_000
    with pytest.raises(InputError, match="limit of 50,000 levels"):
        audit(rows, **POOLED)


def test_the_top_of_thousands_of_lists():
    rows = applicants(1500, 30).rename(columns={"requisition": "query"})
    rows["score"] = np.random.default_rng(0).normal(size=len(rows)) - 0.4 * (rows.sex == "F")
    result = audit(rows, protected="sex", score="score", top="10", list="query", reference="sex=M")
    rows["top"] = (rows.groupby("query").score.rank(ascending=False) <= 10).astype(int)
    ratio = result.get("adjusted_impact_ratio", **WOMEN)
    assert (ratio.value, ratio.verdict) == (pytest.approx(oracle(rows, "query", "top").riskratio_pooled), "flagged")


def test_each_stage_has_its_own_pools():
    rows = applicants(1000, 20, bad=0.2)
    rows["screened"] = rows.hired | (np.random.default_rng(1).random(len(rows)) < 0.6)
    rows.loc[rows.requisition == "R-large", "screened"] = True
    rows = rows.astype({"screened": int})
    result = audit(rows, **POOLED | {"prediction": ()}, stage=["screened", "hired"], reference="sex=M")
    expected = oracle(rows[rows.screened == 1]).test_null_odds().statistic
    assert result.get("pooled_z", variant="hired", **WOMEN).value ** 2 == pytest.approx(expected)
    assert {each.variant for each in serious(result) if each.item == "R-large"} == {"hired", ""}
    grid = section(result, "stages").views[0]
    assert {row.cells[0].strip() for row in grid.rows} == {"screened", "hired", "Overall", "R-large"}


def test_local_law_144_says_that_it_has_no_tables_per_pool():
    result = audit(applicants(600, 20, bad=0.2), **POOLED, ll144=True)
    assert {each.item for each in result.select(variant="ll144")} == {""}
    assert any(
        "no Local Law 144 tables for each" in getattr(view, "text", "") for view in section(result, "ll144").views
    )


def test_a_report_hides_a_pools_small_group_and_keeps_the_figures_of_all_pools():
    result = audit(applicants(1000, 20, bad=0.2), **POOLED | {"protected": "race"}, reference="race=a")
    small = [each for each in result.select(metric="selection_rate") if each.item and each.n < 5]
    shown = withhold(result, 5).audit
    assert small
    assert all(shown.find(each).withheld for each in small)
    for metric in ("adjusted_impact_ratio", "pooled_z"):
        assert shown.get(metric, attribute="race", group="c") == result.get(metric, attribute="race", group="c")
    assert any("summed over each" in view.title for view in section(shown, "strata").views if isinstance(view, Table))


def verifies(result):
    checked = verify(result)
    return not (checked.differences or checked.problems)


def saved(folder, name, rows, **options):
    rows.to_csv(folder / name, index=False)
    History(folder / "history.csv").add(audit(folder / name, **POOLED, **options))
    return History(folder / "history.csv").audits()[-1]


def test_a_cured_pool_is_followed_and_both_audits_verify(tmp_path):
    first = saved(tmp_path, "q1.csv", applicants(1000, 20, bad=0.2))
    cured = applicants(1000, 20, bad=1, seed=1)
    large = cured[cured.requisition == "R-large"]
    cured = pd.concat([cured.drop(large.index), large.assign(sex="F"), large.assign(sex="M")])
    second = saved(tmp_path, "q2.csv", cured, earlier=first)
    assert [each.fate for each in follow_up(first, second)] == ["fixed"]
    for each in (first, second):
        assert verifies(each)


def test_a_ratio_is_never_redone_from_the_shown_pools_alone():
    rows = applicants(1000, 20, ratio=0.7, bad=0.1)
    men, women = (audit(rows, **POOLED, reference=f"sex={sex}") for sex in "MF")
    changes = compare(women, men).changes
    [change] = (each for each in changes if each.figure.key == men.get("adjusted_impact_ratio", **WOMEN).key)
    assert change.previous.estimate == pytest.approx(change.figure.estimate)


def test_an_audit_from_before_the_pooled_tests_verifies(tmp_path):
    now = saved(tmp_path, "few.csv", applicants(6, 300, bad=0.1))
    assert "pools_disagree" in codes(now)
    before = replace(
        now,
        measurements=tuple(each for each in now.measurements if each.metric not in POOLED_TESTS),
        findings=tuple(each for each in now.findings if each.code != "pools_disagree"),
    )
    assert verifies(before)


def test_an_audit_that_named_its_thin_strata_verifies(tmp_path, monkeypatch):
    with monkeypatch.context() as then:
        then.setattr("audit_core.counting.individuals.MANY_THIN", 1000)
        before = saved(tmp_path, "thin.csv", applicants(150, 3))
    assert len(before.levels("strata")) == 150
    assert verifies(before)


def test_a_database_gives_the_same_figures(tmp_path):
    rows = applicants(700, 12, ratio=0.8, bad=0.1).assign(who=lambda rows: rows.sex + (rows.index // 4).astype(str))
    with closing(sqlite3.connect(tmp_path / "jobs.db")) as database:
        rows[::-1].to_sql("applicants", database, index=False)
    there = audit(f"sqlite:///{tmp_path / 'jobs.db'}", table="applicants", **POOLED, person="who")
    assert there.measurements == audit(rows, **POOLED, person="who").measurements
