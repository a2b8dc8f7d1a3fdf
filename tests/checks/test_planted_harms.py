"""Harms that one ratio against one reference would miss, on synthetic counts with known answers."""

import runpy

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from audit_core import History, audit
from audit_core.disclosure.cells import Cell
from audit_core.disclosure.withholding import withhold
from audit_core.stats import means
from audit_core.stats.significance import holm_level
from audit_core.views.scoreboard import attribute_scores
from audit_core.views.sections import section
from audit_core.views.sections.overview import scorecard
from audit_core.views.types import Table
from support import ROOT, codes, rates_csv

DECIDED = {"protected": "g", "prediction": "p", "count": "n"}


def confusion(outcome="favourable", **groups):
    """From each group's true positives, false negatives, false positives and true negatives."""
    cells = ((1, 1), (1, 0), (0, 1), (0, 0))
    rows = [(g, *cell, n) for g, counts in groups.items() for cell, n in zip(cells, counts, strict=True)]
    return audit(pd.DataFrame(rows, columns=["g", "y", "p", "n"]), label="y", **DECIDED, **{outcome: 1})


def in_jobs(options=None, **jobs):
    rows = [(j, g, p, k if p else n - k) for j, groups in jobs.items() for g, (k, n) in groups.items() for p in (0, 1)]
    frame = pd.DataFrame(rows, columns=["job", "g", "p", "n"])
    return audit(frame, within="job", favourable=1, **DECIDED, **(options or {}))


def flags(result, verdict="flagged"):
    return {(f.group, f.against, f.metric, f.item) for f in result.findings if f.verdict == verdict and f.group}


def rows_of(result, name, title):
    [table] = (view for view in section(result, name).views if isinstance(view, Table) and view.title == title)
    return [(row.cells[0].strip(), row.verdict) for row in table.rows]


def test_equal_opportunity_is_tested_where_the_misses_look_alike():
    result = confusion(M=(600, 2400, 2400, 94600), F=(270, 2730, 2600, 94400))
    assert ("F", "M", "tpr_ratio", "") in flags(result)
    assert result.get("tpr_ratio", attribute="g", group="F").value == approx(0.45)
    assert rows_of(result, "fairness", "False negatives by g")[:2] == [("F", ""), ("TPR", "flagged")]
    assert not [f for f in result.findings if (f.verdict, f.dimension) == ("clear", "fairness")]


def test_the_worse_off_group_is_the_one_that_gets_the_favourable_outcome_less():
    groups = {"A": (800, 200, 100, 900), "B": (800, 200, 300, 700)}
    assert ("A", "B", "fpr_ratio", "") in flags(confusion(**groups))
    assert ("B", "A", "fpr_ratio", "") in flags(confusion("adverse", **groups))


def test_a_gap_between_two_groups_that_are_not_the_reference(tmp_path):
    history = tmp_path / "history.csv"
    result = confusion(A=(42400, 10600, 9400, 37600), B=(41700, 8300, 9500, 40500), C=(37850, 12150, 9500, 40500))
    assert flags(result) == {("C", "B", "fnr_ratio", "")}
    widest = result.get("widest_ratio", attribute="g", group="C", item="fnr_ratio")
    assert (widest.value, widest.verdict, widest.against) == (approx(12150 / 8300), "flagged", "B")
    assert rows_of(result, "fairness", "False negatives by g")[-2:] == [("C", ""), ("vs B", "flagged")]
    History(history).save(result)
    assert History(history).audits() == [result]


@pytest.mark.parametrize(("accused", "verdict"), [(1500, "flagged"), (200, "flagged"), (199, "warning")])
def test_a_rare_harm_is_flagged_from_twice_as_often(saved, accused, verdict):
    result = audit(saved(rates_csv(A=(100, 10_000), B=(accused, 10_000))), adverse=1, **DECIDED)
    assert flags(result, verdict) == {("B", "A", "adverse_ratio", "")}


@pytest.mark.parametrize(
    ("usual", "own", "shown"),
    [((2000, 20_000), (123, 900), "1.37"), ((3, 400), (8, 400), "2.67")],
    ids=["surely under 2", "rare"],
)
def test_an_unsettled_harm_is_not_hidden_behind_a_clear_impact_ratio(saved, usual, own, shown):
    """The first would be a warning if there were more people at the same rates."""
    result = audit(saved(rates_csv(A=usual, B=own)), adverse=1, **DECIDED)
    harm = result.get("adverse_ratio", attribute="g", group="B")
    assert (f"{harm.value:.2f}", harm.verdict) == (shown, "inconclusive")
    assert rows_of(result, "fairness", "Decisions by g")[1:] == [("B", ""), ("adverse", "inconclusive")]
    score = attribute_scores(result).rows[0].scores[1]
    assert (score.text, score.word) == (f"adverse {shown}", "inconclusive")
    assert [(f.verdict, f.group) for f in result.findings if f.dimension == "fairness"] == [("inconclusive", "B")]


@pytest.mark.parametrize(("usual", "own"), [((0, 60), (5, 100)), ((0, 40), (160, 2000))])
def test_nor_is_one_that_a_small_reference_happens_not_to_suffer(saved, usual, own):
    result = audit(saved(rates_csv(A=usual, B=own)), adverse=1, **DECIDED)
    assert [each.verdict for each in result.select("fairness", metric="adverse_ratio")] == ["undefined", "inconclusive"]
    assert rows_of(result, "fairness", "Decisions by g")[1:] == [("B", ""), ("adverse", "inconclusive")]
    score = attribute_scores(result).rows[0].scores[1]
    assert (score.text, score.word) == (f"adverse {own[0] / own[1]:.1%} vs 0%", "inconclusive")
    [finding] = (each for each in result.findings if each.dimension == "fairness")
    assert finding.verdict == "inconclusive" and "which never happens to" in finding.message


@pytest.mark.parametrize(("refused", "verdict"), [(8, "inconclusive"), (3, "clear")])
def test_nor_at_a_stage(saved, refused, verdict):
    rows = f"A,0,,3\nA,1,0,100\nA,1,1,297\nB,0,,{refused}\nB,1,0,100\nB,1,1,{300 - refused}\n"
    result = audit(
        saved(f"g,screen,offer,n\n{rows}"), protected="g", stage=["screen", "offer"], favourable=1, count="n"
    )
    assert rows_of(result, "stages", "Where groups are held back")[0] == ("screen", verdict)


def test_an_adverse_ratio_of_at_most_a_quarter_more_can_be_clear(saved):
    result = audit(saved(rates_csv(A=(2000, 20_000), B=(125, 1000))), adverse=1, **DECIDED)
    assert rows_of(result, "fairness", "Decisions by g")[1:] == [("B", "clear")]


def test_a_harm_that_the_other_group_never_suffers(saved):
    result = audit(saved(rates_csv(A=(0, 1000), B=(60, 1000))), adverse=1, **DECIDED)
    assert flags(result) == {("B", "A", "adverse_ratio", "")}
    assert [verdict for _, verdict in rows_of(result, "fairness", "Decisions by g")] == ["", "", "flagged"]


def test_a_gap_under_one_in_a_thousand_is_a_warning():
    result = confusion(A=(499_950, 50, 1000, 499_000), B=(499_910, 90, 1000, 499_000))
    assert (flags(result), flags(result, "warning")) == (set(), {("B", "A", "fnr_ratio", "")})


@pytest.mark.parametrize("options", [{}, {"reference": "g=F"}, {"reference": "g=M"}])
def test_a_harm_in_one_stratum_is_found_whoever_is_the_reference(options):
    result = in_jobs(options, support={"F": (283, 555), "M": (252, 586)}, store={"F": (17, 123), "M": (98, 250)})
    assert flags(result) == {("F", "M", "impact_ratio", "store")}
    assert "within_band" not in codes(result)
    assert "clear" not in {figure.verdict for figure in result.select(item="store", metric="impact_ratio")}
    assert ("Decisions", "impact ratio 0.35 (F, store)") in [row.cells for row in scorecard(result).rows]


def test_the_like_with_like_table_picks_its_own_reference():
    result = in_jobs(easy={"F": (2400, 4000), "M": (900, 1000)}, hard={"F": (250, 1000), "M": (1700, 4000)})
    references = {figure.item: figure.group for figure in result.select(metric="reference")}
    assert references == {"": "F", "easy": "M", "hard": "M", "adjusted_impact_ratio": "M"}
    assert result.get("adjusted_impact_ratio", attribute="g", group="F")[7::4] == (approx(680 / 1060), "flagged")


def test_a_rare_harm_that_pooling_hides():
    result = in_jobs(risky={"A": (7200, 8000), "B": (750, 1000)}, safe={"A": (995, 1000), "B": (7760, 8000)})
    assert ("B", "A", "adjusted_adverse_ratio", "") in flags(result)


@pytest.mark.parametrize("reference", ["A", "B", "C"])
def test_four_fifths_is_of_the_highest_known_group_with_two_percent(saved, reference):
    groups = {"A": (500, 1000), "B": (400, 1000), "C": (399, 1000), "tiny": (40, 40), "": (450, 500)}
    result = audit(saved(rates_csv(**groups)), favourable=1, reference=f"g={reference}", **DECIDED)
    assert [figure.group for figure in result.select(metric="below_four_fifths") if figure.value] == ["C"]


def test_an_unsettled_gap_shows_when_the_worse_off_group_is_the_reference(saved):
    result = audit(saved(rates_csv(F=(20, 40), M=(28, 40))), favourable=1, reference="g=F", **DECIDED)
    assert flags(result, "inconclusive") == {("F", "M", "impact_ratio", "")}
    assert "within_band" not in codes(result)


def test_labels_for_one_decision_give_no_error_rates():
    rows = [(g, p, y, n) for g in "FM" for p, y, n in ((1, 1, 2700), (1, 0, 300), (0, None, 2000))]
    result = audit(pd.DataFrame(rows, columns=["g", "p", "y", "n"]), label="y", favourable=1, **DECIDED)
    place = {"attribute": "g", "group": "M"}
    assert {result.get(m, **place)[7::4] for m in ("fpr", "tpr", "accuracy", "fpr_ratio")} == {(None, "undefined")}
    assert result.get("equalized_odds_difference", attribute="g").value is None
    assert result.get("precision", **place).value == approx(0.9)
    assert "selective_labels" in codes(result)


def test_a_ratio_against_a_hidden_comparator_is_withheld_and_its_flag_stays(saved):
    groups = {"A": (300, 1000), "B": (613, 900), "D": (900, 3000)}
    result = audit(saved(rates_csv(**groups)), favourable=1, reference="g=D", **DECIDED)
    shown = withhold(result, 5, also=[Cell("g", "B")]).audit
    widest = shown.get("widest_ratio", attribute="g", group="A", item="impact_ratio")
    assert (widest.value, widest.against, widest.verdict) == (None, "", "flagged")
    assert shown.get("impact_ratio", attribute="g", group="A").value == 1
    told = [finding.message for finding in shown.findings if finding.verdict == "flagged"]
    assert len(told) == 2 and all("figures are withheld" in message for message in told)


def scores(seed, spoil):
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame({"g": np.repeat([*"ABC"], 1500), "s": chance.uniform(0.15, 0.85, 4500)})
    frame["y"], frame["t"] = (chance.random(4500) < frame.s).astype(int), frame.s + chance.normal(0, 0.05, 4500)
    spoil(frame, frame.g == "B", chance)
    return frame


def unranked(frame, b, chance):
    frame.loc[b, "y"] = chance.integers(0, 2, 1500)


def underrated(frame, b, chance):
    frame.loc[b, "y"] = (chance.random(1500) < frame.s[b] + 0.12).astype(int)


def noisy(frame, b, chance):
    frame.loc[b, "t"] += chance.normal(0, 0.07, 1500)


@pytest.mark.parametrize("reference", "AB")
@pytest.mark.parametrize(
    ("spoil", "metric"),
    [(unranked, "auc_difference"), (underrated, "calibration_difference"), (noisy, "absolute_error_ratio")],
)
def test_a_score_that_serves_one_group_worse(spoil, metric, reference):
    options = {"protected": "g", "score": "s", "label": "y", "target": "t", "favourable": 1}
    result = audit(scores(0, spoil), reference=f"g={reference}", **options)
    assert [(f.group, f.metric, f.verdict) for f in result.findings if f.code == "score_gap"] == [
        ("B", metric, "warning")
    ]
    assert [verdict for _, verdict in rows_of(result, "scores", "Gaps in scores by g")] == ["warning"]


def test_means_are_compared_in_the_scores_own_units():
    frame = scores(1, lambda *_: None)
    figure = audit(frame, protected="g", score="s", favourable="ok", reference="g=A").get(
        "score_difference", attribute="g", group="B"
    )
    a, b = (frame.s[frame.g == group] for group in "AB")
    interval = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert figure.estimate == approx((b.mean() - a.mean(), *interval), abs=1e-5)


@pytest.mark.parametrize("size", [4, 30, 500])
def test_the_test_of_means_follows_students_t(size):
    for gap in (0.1, 0.5, 1):
        found = means.welch(means.Moments(size, gap, 1), means.Moments(size, 0, 1))
        assert np.log(found) == approx(np.log(2 * stats.t.sf(gap / np.sqrt(2 / size), size - 1)), rel=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_holms_level_rejects_what_statsmodels_does(seed):
    p_values = np.random.default_rng(seed).random(12) ** 6
    rejected = multipletests([*p_values, *[1] * 8], 0.03, "holm")[0][:12]
    assert ((p_values <= holm_level(list(p_values), 20, 0.03)) == rejected).all()


@pytest.mark.parametrize("name", ["Other/Unknown", "Unknown or other", "Other / Not specified"])
def test_a_group_that_is_partly_unknown_is_no_standard(saved, name):
    result = audit(saved(rates_csv(A=(400, 1000), B=(400, 1000), **{name: (800, 1000)})), favourable=1, **DECIDED)
    assert "unknown_group" in codes(result) and not flags(result)


def test_a_lead_that_nobody_is_tested_against_is_told(saved):
    result = audit(saved(rates_csv(A=(300, 1000), B=(300, 1000), Other=(600, 1000))), favourable=1, **DECIDED)
    assert "four_fifths" in codes(result) and "within_band" not in codes(result)


@pytest.mark.parametrize("column", ["applicant_id", "account_id"])
def test_repeated_people_keep_the_checks_of_scores_and_rows(column):
    people = scores(0, unranked).assign(**{column: range(4500)}, x=np.arange(4500) % 7)
    options = {"protected": "g", "score": "s", "label": "y", "favourable": 1, "checks": "proxies,slices,consistency"}
    once, often = (audit(frame, **options) for frame in (people, pd.concat([people, *[people.iloc[::2]] * 5])))
    assert often.fact("person") == column and "skipped" not in codes(often)
    assert ("B", "auc_difference") in {(f.group, f.metric) for f in often.findings if f.verdict == "warning"}
    for metric in ("auc", "mean_score"):
        assert often.select(metric=metric) == once.select(metric=metric)
    assert {figure.n for figure in often.select(metric="consistency")} == {4500}


@pytest.fixture(scope="module")
def planted():
    return runpy.run_path(str(ROOT / "benchmarks" / "planted.py"))


@pytest.mark.parametrize(
    ("plant", "expected"),
    [
        ({"behind": 1}, {"impact_ratio"}),
        ({"behind": 1, "odds": 2}, {"impact_ratio", "odds_ratio"}),
        ({"behind": -0.7, "odds": 2}, {"odds_ratio"}),
    ],
    ids=["explained", "not explained", "hidden"],
)
def test_controls_neither_clear_a_raw_gap_nor_need_one(planted, plant, expected):
    result = audit(planted["lent"](np.random.default_rng(0), **plant), **planted["CONTROLLED"])
    assert flags(result) == {("B", "A", metric, "") for metric in expected}


@pytest.mark.parametrize("reference", "AB")
def test_gaps_in_prices_and_pay_are_found_whoever_is_the_reference(planted, reference):
    chance, named = np.random.default_rng(0), {"reference": f"g={reference}", "control": "x"}
    prices = audit(planted["lent"](chance, markup=0.15), **planted["PRICED"] | named)
    assert {(group, metric) for group, _, metric, _ in flags(prices, "warning")} == {
        ("B", m) for m in planted["PRICES"]
    }
    pay = audit(planted["paid"](chance, 600, 600, gap=0.15), **planted["PAID"] | named)
    assert flags(pay) == {("B", "A", metric, "") for metric in planted["PAY"]}
