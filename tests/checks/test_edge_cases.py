"""Small inputs on which fairness tools have been known to give a wrong figure."""

import pandas as pd
import pytest
from pytest import approx

from audit_core import InputError, audit
from support import codes, rates_csv

DECIDED = {"protected": "g", "prediction": "p", "favourable": 1}


def by_group(result, metric, **fields):
    return {figure.group: figure.value for figure in result.select(metric=metric, **fields) if figure.group}


def test_blank_is_a_group_and_everyone_is_counted(saved):
    result = audit(saved("g,p\nF,1\nF,0\nM,1\nM,0\n,0\n"), **DECIDED)
    assert by_group(result, "count") == {"F": 2, "M": 2, "(missing)": 1}
    assert result.get("gini", attribute="g", variant="known only").value == 1


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "#N/A", "NaN", "null", "?"])
def test_a_row_with_no_outcome_is_left_out_and_reported(saved, blank):
    result = audit(saved(f"g,p\nA,1\nA,{blank}\nB,1\nB,0\n"), **DECIDED)
    rate = result.get("selection_rate", attribute="g", group="A")
    assert (rate.value, rate.n) == (1, 1)
    assert [(f.item, f.value) for f in result.select("data")[:4]] == [("", 4), ("", 3), ("", 1), ("no decision", 1)]
    assert by_group(result, "count") == {"A": 2, "B": 2}


def test_a_row_with_no_label_still_counts_as_a_decision(saved):
    result = audit(saved("g,y,p\nA,1,1\nA,,0\nB,0,1\n"), label="y", **DECIDED)
    assert by_group(result, "selection_rate")["A"] == 0.5
    assert by_group(result, "base_rate")["A"] == 1


def test_text_outcomes(saved):
    result = audit(saved("g,p\nA,yes\nA,Yes \nB,no\nB,no\n"), protected="g", prediction="p", favourable="YES")
    assert result.get("demographic_parity_difference", attribute="g").value == 1


def test_na_in_a_protected_column_stays_a_group(saved):
    path = saved("g,p\nNA,1\nA,0\n")
    assert list(by_group(audit(path, **DECIDED), "count")) == ["A", "NA"]
    assert "maybe_missing" in codes(audit(path, **DECIDED))
    assert list(by_group(audit(path, missing="na", **DECIDED), "count")) == ["A", "(missing)"]


def test_likely_typing_slips_are_pointed_out(saved):
    result = audit(saved("g,x\nFemale,1\nFemale.,1\nA+,1\nA-,1\n1.5,1\n15,1\n"), protected="g")
    assert [finding.group for finding in result.findings if finding.code == "alike_groups"] == ["Female"]


def test_spellings_of_one_value_are_merged(saved):
    result = audit(saved("g,p\nSão,1\n são,1.0\nSa\u0303o,0\nSão,0\n1,1\n1.0,0\n1,0\n"), **DECIDED)
    assert by_group(result, "count") == {"1": 3, "São": 4}


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (
            "A,grant\nA,refer\nB,deny\nB,deny\n" * 5,
            {"favourable": "grant"},
            ["deny (10)", "refer (5)", "--other", "--missing"],
        ),
        ("A,approved\nB,denied\n" * 5, {"favourable": "aproved"}, ["aproved", "approved (5)", "denied (5)"]),
        ("A,1\nB,0", {}, ["--favourable", "--adverse"]),
        ("A,1\nB,0", {"favourable": 1, "adverse": 0}, ["Both"]),
        ("A,1\nB,0", {"favourable": [1, 0]}, ["Every value"]),
        ("0,1\nB,0", {"favourable": 1, "missing": 0}, ["--missing COL=0"]),
        ("A,1\nB,0", {"favourable": 1, "reference": "g=Z"}, ["no group 'Z'"]),
        ("A,1\nB,0", {"favourable": 1, "group": "h:x=A"}, ["--group"]),
    ],
)
def test_what_is_unclear_is_refused(saved, text, options, words):
    with pytest.raises(InputError) as refusal:
        audit(saved("g,p\n" + text), protected="g", prediction="p", **options)
    assert all(word in str(refusal.value) for word in words), refusal.value


def test_other_and_missing_settle_a_third_value(saved):
    path = saved("g,p\nA,grant\nA,refer\nA,deny\n")
    options = {"protected": "g", "prediction": "p", "favourable": "grant"}
    assert by_group(audit(path, other=["refer", "deny"], **options), "selection_rate") == {"A": 1 / 3}
    assert by_group(audit(path, missing="p=refer", **options), "selection_rate") == {"A": 1 / 2}


def test_a_tick_box_column_is_asked_about_not_cleared(saved):
    path = saved("g,p,n\nA,x,300\nA,,300\nB,x,100\nB,,500\n")
    options = {"protected": "g", "prediction": "p", "favourable": "x", "count": "n"}
    with pytest.raises(InputError, match="--other blank"):
        audit(path, **options)
    assert by_group(audit(path, other="blank", **options), "impact_ratio")["B"] == approx(1 / 3)
    assert audit(path, missing="blank", **options).get("rows_excluded").value == 2


def test_a_tick_box_does_not_turn_blank_labels_into_outcomes(saved):
    result = audit(saved("g,y,p\nA,1,1\nA,0,\nA,,\n"), label="y", other="blank", **DECIDED)
    assert (by_group(result, "selection_rate"), by_group(result, "base_rate")) == ({"A": 1 / 3}, {"A": 1 / 2})


def test_outcomes_missing_more_in_one_group_give_no_comfort(saved):
    result = audit(saved(rates_csv(A=(300, 600), B=(200, 400)) + "B,,800\n"), count="n", **DECIDED)
    assert (result.findings[0].code, "within_band" in codes(result)) == ("uneven_missing", False)


def test_a_comparator_that_lacks_outcomes_is_the_one_named_and_only_once(saved):
    text = rates_csv(A=(600, 1000), B=(500, 900), C=(300, 530)) + "A,,800\n"
    found = [each for each in audit(saved(text), count="n", **DECIDED).findings if each.code == "uneven_missing"]
    assert [(each.group, each.against) for each in found] == [("A", "B")]
    assert "no decision in 44.4% of cases, against 0.0%" in found[0].message


def test_scores_that_separate_the_groups_completely(saved):
    result = audit(saved("g,s,n\nA,1,100\nB,0,100\n"), protected="g", score="s", favourable="ok", count="n")
    assert result.findings[0][:2] == ("score_gap", "warning")


def test_a_large_group_refused_beside_a_small_one_is_flagged(saved):
    result = audit(saved(rates_csv(F=(0, 500), M=(25, 28))), count="n", **DECIDED)
    assert result.findings[0][:2] == ("impact_gap", "flagged")
    assert result.findings[0].group == "F"


def test_outcome_columns_in_different_words_are_refused(saved):
    with pytest.raises(InputError, match="different words"):
        audit(saved("g,y,p\nA,1,yes\nB,0,yes\n"), label="y", **DECIDED)


@pytest.mark.parametrize(
    ("options", "selected", "words"),
    [
        ({"threshold": 0.6}, 2, "at or above 0.6"),
        ({"threshold": 0.2, "lower_scores": True}, 1, "at or below 0.2"),
        ({"threshold": "median"}, 1, "strictly above its median, 0.6"),
    ],
)
def test_thresholds(saved, options, selected, words):
    result = audit(saved("g,s\nA,0.9\nA,0.6\nA,0.2\n"), protected="g", score="s", favourable="hired", **options)
    assert by_group(result, "selected") == {"A": selected}
    assert words in result.facts["rule"]


def test_equal_scores_give_an_auc_of_a_half(saved):
    result = audit(saved("g,y,s\n" + "A,1,3\nA,0,3\n" * 3), protected="g", label="y", score="s", favourable=1)
    assert by_group(result, "auc") == {"A": 0.5}


def test_zero_over_zero_is_undefined_with_a_reason(saved):
    result = audit(saved("g,y,p\nA,1,0\nA,0,0\nB,1,0\nB,0,0\n"), label="y", **DECIDED)
    assert {(f.value, f.verdict) for f in result.select(metric="impact_ratio")} == {(None, "undefined")}
    assert any("is 0" in finding.message for finding in result.findings if finding.code == "undefined_ratio")


def test_a_group_with_no_positives_keeps_its_other_figures(saved):
    result = audit(saved("g,y,p\nA,1,1\nA,0,0\nB,0,1\nB,0,0\n"), label="y", **DECIDED)
    assert (by_group(result, "tpr")["B"], by_group(result, "fpr")["B"]) == (None, 0.5)
    assert any("'B'" in finding.message for finding in result.findings if finding.code == "undefined_rate")


def test_one_lucky_person_is_not_the_reference(saved):
    result = audit(saved(rates_csv(A=(100, 200), B=(1, 1))), count="n", **DECIDED)
    assert list(by_group(result, "reference")) == ["A"]
    assert result.get("impact_ratio", attribute="g", group="B").verdict == "inconclusive"


def test_opposite_gaps_do_not_cancel(saved):
    cells = {"A": (8, 2, 2, 8), "B": (6, 4, 4, 6)}
    rows = (f"{g},1,1,{a}\n{g},1,0,{b}\n{g},0,1,{c}\n{g},0,0,{d}\n" for g, (a, b, c, d) in cells.items())
    result = audit(saved("g,y,p,n\n" + "".join(rows)), label="y", count="n", **DECIDED)
    gaps = ("separation_tpr", "separation_fpr", "equalized_odds_difference")
    assert [result.get(metric, attribute="g").value for metric in gaps] == approx([0.2] * 3)


def test_intersections_stay_distinct(saved):
    result = audit(saved("a,b\nx & y,z\nx,y & z\nx,y & z\n"), protected=["a", "b"])
    assert sorted(by_group(result, "count", attribute="a & b").values()) == [0, 0, 1, 2]
    assert len({figure.key for figure in result.measurements}) == len(result.measurements)


def test_equal_quartiles_merge():
    result = audit(pd.DataFrame({"x": [0] * 90 + list(range(1, 15))}), protected="x:quartiles")
    assert (by_group(result, "count"), result.facts["cuts:x"]) == ({"<1": 90, ">=1": 14}, "1")


def test_bands_and_declared_groups(saved):
    path = saved("age,g\n24.9,a\n25,b\n44,b\n45,c\n?,c\n")
    result = audit(path, protected=["age:45,25", "g"], group=["g:first=A,b", "g:nobody=z"])
    assert by_group(result, "count", attribute="age") == {"<25": 1, "25 to <45": 2, ">=45": 1, "(missing)": 1}
    assert by_group(result, "count", attribute="g") == {"first": 3, "nobody": 0, "c": 2}
    assert result.get("imbalance_ratio", attribute="g").value == 0


def test_one_class_is_said_plainly(saved):
    result = audit(saved("sex\nF\nF\n"), protected="sex")
    assert (result.get("gini", attribute="sex").value, result.findings[0].code) == (None, "one_group")


def test_an_adverse_outcome_is_judged_by_who_escapes_it_and_a_rare_harm_is_shown(saved):
    result = audit(saved(rates_csv(A=(100, 1000), B=(20, 1000))), protected="g", prediction="p", adverse=1, count="n")
    assert result.get("impact_ratio", attribute="g", group="A")[7::4] == (approx(0.9 / 0.98), "clear")
    assert result.get("adverse_ratio", attribute="g", group="A")[7::4] == (approx(5), "flagged")
    assert result.findings[0].code == "rare_harm"


def test_a_named_reference_that_is_worse_off_gives_no_comfort(saved):
    result = audit(saved(rates_csv(A=(200, 1000), B=(600, 1000))), reference="g=A", count="n", **DECIDED)
    assert (result.findings[0].verdict, result.findings[0].group) == ("flagged", "A")
    assert "within_band" not in codes(result)


def test_unknown_groups_give_a_best_and_a_worst_case(saved):
    result = audit(saved(rates_csv(A=(45, 100), B=(50, 100)) + ",1,10\n,0,20\n"), count="n", **DECIDED)
    assert by_group(result, "worst_case_ratio") == {"A": approx((45 / 120) / (60 / 110))}
    assert by_group(result, "best_case_ratio") == {"A": approx((55 / 110) / (50 / 120))}


def test_counts_give_what_their_rows_would():
    counted = pd.DataFrame({"g": list("AABB"), "y": [1, 0, 1, 0], "s": [0.9, 0.4, 0.5, 0.1], "n": [3, 20, 11, 7]})
    options = {"protected": "g", "label": "y", "score": "s", "threshold": "median", "favourable": 1}
    from_counts = audit(counted, count="n", **options).measurements
    assert from_counts[3:] == audit(counted.loc[counted.index.repeat(counted.n)], **options).measurements[3:]


@pytest.mark.parametrize("margin", ["All,M,1,7", "x,Total,1,7", ",,,7"])
def test_a_margin_row_is_not_counted_as_people(saved, margin):
    path = saved(f"job,g,p,n\nx,M,1,3\n{margin}\nx,F,0,4\n")
    with pytest.raises(InputError, match="twice"):
        audit(path, count="n", within="job", **DECIDED)


def test_a_number_can_be_cut_into_strata(saved):
    result = audit(saved("g,years,p\nA,1,1\nB,2,0\nA,9,0\nB,8,1\n"), within="years:5", **DECIDED)
    assert {figure.item for figure in result.select(metric="selection_rate")} == {"", "<5", ">=5"}


def test_narrow_ranges_of_scores_have_distinct_names(saved):
    path = saved("g,y,s\n" + "A,1,100000\nA,0,100000.2\nA,0,100000.3\nB,1,100001\n" * 5)
    found = audit(path, protected="g", label="y", score="s", favourable=1).select(metric="calibration")
    assert [figure.item for figure in found][:2] == ["100000 to 100000.1", "100000.2 to 100000.3"]


def test_a_check_that_cannot_run_is_skipped_not_passed(saved):
    result = audit(saved("g,job\nA,x\nB,y\n"), protected="g", within="job", ll144=True)
    assert [finding.verdict for finding in result.findings if finding.code == "skipped"] == ["undefined"] * 2
