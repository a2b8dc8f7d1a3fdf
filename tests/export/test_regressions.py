"""Controls, prices and pay in reports, and what they must not give away."""

import re

import numpy as np
import pandas as pd
import pytest
from gaps_planted import LOANS, PAYROLL, loans, payroll
from openpyxl import load_workbook

from audit_core import History, audit, write_report
from audit_core.disclosure.withholding import withhold
from audit_core.views.sections import section


def report(folder, result, name="report.md", **options):
    History(folder / "last.csv").save(result)
    write_report(folder / "last.csv", folder / name, **options)
    return (folder / name).read_text(encoding="utf-8") if name.endswith((".md", ".html")) else ""


def rows(result, name, title):
    [table] = (each for each in section(result, name).views if getattr(each, "title", "").startswith(title))
    return {row.cells[0].strip(): row.cells[1:] for row in table.rows}


@pytest.mark.parametrize("name", ["a.html", "a.docx", "a.xlsx"])
def test_every_format_is_written(tmp_path, name):
    for result in (
        audit(loans(refusal=1, markup=0.1), **LOANS),
        audit(payroll(gap=0.1), **PAYROLL, variable_pay="bonus"),
    ):
        report(tmp_path, result, name)
        assert (tmp_path / name).stat().st_size > 5000
        (tmp_path / name).unlink()


def test_the_walk_names_its_controls_and_speaks_in_basis_points(tmp_path):
    result = audit(loans(refusal=1, markup=0.1), **LOANS, column_name="merit=credit score", group_name="race:p_b=Blue")
    text, value = (
        report(tmp_path, result),
        result.select("controlled", metric="controlled_difference", group="p_b")[0].value,
    )
    assert f"{value * 100:.1f} basis points higher" in text
    assert "after credit score" in text
    assert "further ratio" not in text.partition("Controls\n")[2].partition("Rows used")[0]
    assert "Blue against" in text


def test_a_board_is_told_of_a_gap_that_only_the_controls_show(tmp_path):
    frame = loans(20_000, refusal=0.6)
    # The group has more merit than its refusals would suggest, so its raw rate is like the other's.
    frame["approved"] = np.where(
        np.random.default_rng(1).random(len(frame)) < 1 / (1 + np.exp(-1 - frame.merit)), "yes", "no"
    )
    frame["merit"] += 0.6 * (frame.group == "B")
    result = audit(frame, protected="group", prediction="approved", favourable="yes", control="merit")
    assert re.search(r"\| group \| clear \| flagged \|", report(tmp_path, result, template="summary").replace("*", ""))


def test_the_directive_divides_by_the_pay_of_men_whoever_is_the_reference():
    frame = payroll(gap=-0.1)
    total = frame.salary + frame.bonus.fillna(0)
    women, men = frame.sex == "Female", frame.sex == "Male"
    shown = rows(audit(frame, **PAYROLL, variable_pay="bonus", reference="sex=Female"), "directive", "The EU")
    assert shown["(a) mean gap"] == (f"{1 - total[women].mean() / total[men].mean():.1%}",)
    assert shown["(d) median gap in variable pay"] == (
        f"{1 - frame.bonus[women].median() / frame.bonus[men].median():.1%}",
    )
    assert shown["(e) who gets variable pay"][0].startswith(f"{frame.bonus[women].notna().mean():.1%} Female")
    per_job = rows(audit(frame, **PAYROLL), "directive", "(g)")
    means = frame.groupby(["job", "sex"]).salary.mean()
    assert per_job["lead"] == (f"{1 - means['lead', 'Female'] / means['lead', 'Male']:.1%}", "yes")


def test_a_board_gets_the_directives_table_and_the_categories_at_five_percent(tmp_path):
    frame = payroll(gap=0)
    frame.loc[(frame.job == "lead") & (frame.sex == "Female"), "salary"] *= 0.85
    means = frame.groupby("sex").salary.mean()
    text = report(tmp_path, audit(frame, **PAYROLL), template="summary")
    assert f"| (a) mean gap | {1 - means['Female'] / means['Male']:.1%} |" in text
    assert "| (g) gaps per category | 5% or more in 1 of the 3 categories with a figure: lead |" in text


def test_basis_points_are_numbers_in_a_workbook(tmp_path):
    result = audit(loans(refusal=1, markup=0.1), **LOANS)
    report(tmp_path, result, "a.xlsx")
    left = result.select("controlled", metric="controlled_difference", group="p_b")[0].value
    [walk] = (sheet for sheet in load_workbook(tmp_path / "a.xlsx") if "in basis points" in sheet["A1"].value)
    assert {row[0]: row[2] for row in walk.values}["what remains"] == round(left * 100, 1)


def test_no_sum_in_a_history_gives_one_persons_pay(tmp_path):
    frame = payroll().assign(site=np.resize(["east", "west"], 1500))
    frame.loc[0, ["sex", "job", "salary"]] = "X", "chief", 987_654
    result = audit(frame, **PAYROLL | {"protected": ["sex", "site"]})
    levels = [each for each in result.select("pay") if each.metric in ("mean_pay", "median_pay")]
    assert {(each.attribute, each.group, each.item) for each in levels} == {("sex", "Female", ""), ("sex", "Male", "")}
    History(tmp_path / "last.csv").save(result)
    assert "98765" not in (tmp_path / "last.csv").read_text(encoding="utf-8")


def test_a_small_group_is_withheld_in_every_figure_and_sentence():
    frame = pd.concat([payroll(), payroll(12, seed=1).assign(sex="X", job="clerk", salary=lambda f: f.salary / 2)])
    result = audit(frame, **PAYROLL)
    assert any(each.group == "X" and each.verdict == "flagged" for each in result.select("pay"))
    shown = withhold(result, 20).audit
    assert all(each.value is None for each in shown.select("pay") if "X" in (each.group, each.against))
    quartiles = shown.select("pay", metric="pay_quartile_share")
    assert {each.item for each in quartiles if each.value is None} == {"", "clerk"}
    assert {each.item for each in quartiles if each.value is not None} == {"analyst", "lead"}
    assert not [each for each in shown.findings if each.dimension == "pay" and "X" in each.message]
    assert shown.get("mean_pay_gap", attribute="sex", group="Female").value is not None


def test_a_small_category_is_withheld_whichever_side_is_small():
    few = payroll(60, seed=1).assign(job="pilot", sex=["Male"] * 7 + ["Female"] * 53)
    shown = withhold(audit(pd.concat([payroll(), few]), **PAYROLL), 10).audit
    assert {each.value for each in shown.select("pay", item="pilot") if each.metric != "reference"} == {None}
    assert shown.get("mean_pay_gap", attribute="sex", group="Female", item="lead").value is not None


def test_a_rate_that_protects_a_small_group_does_not_come_back_as_a_raw_gap():
    frame = loans(3000)
    frame.loc[:2, "group"], frame.loc[3:400, "group"] = "tiny", "C"
    options = {"protected": ["group", "region"], "prediction": "approved", "favourable": "yes", "control": "merit"}
    shown = withhold(audit(frame, **options, reference="group=A"), 5).audit
    hidden = {
        each.group for each in shown.select("fairness", attribute="group", metric="selection_rate") if each.withheld
    }
    assert len(hidden) > 1
    assert all(
        each.value is None for each in shown.select("controlled") if each.group in hidden and each.metric != "reference"
    )


def test_a_one_hot_group_is_protected_as_any_other():
    frame = loans(3000)
    frame.loc[:2, "group"], frame.loc[3:400, "group"] = "tiny", "C"
    frame = frame.join(pd.get_dummies(frame.group))
    result = audit(frame, probabilities="race=A,B,C,tiny", protected="region", prediction="approved", favourable="yes")
    rates = withhold(result, 5).audit.select("fairness", attribute="race", metric="selection_rate")
    for variant in ("linear", "weighted"):
        assert {each.group for each in rates if each.withheld and each.variant == variant} == {"tiny", "C"}


def test_a_small_groups_median_does_not_come_back_through_its_gap():
    frame = pd.concat([payroll(), payroll(5, seed=2).assign(sex="X", salary=[30_111, 31_222, 33_777, 35_333, 39_444])])
    result = audit(frame, protected="sex", pay="salary")
    men, gap = (
        result.get(m, attribute="sex", group=g).value for m, g in (("median_pay", "Male"), ("median_pay_gap", "X"))
    )
    assert men * (1 - gap) == pytest.approx(result.get("median_pay", attribute="sex", group="X").value)
    assert 30 < abs(men * (1 - gap) - 33_777) < 340


def test_one_persons_bonus_is_no_difference_of_two_means():
    few = payroll(6, seed=2).assign(sex="X", bonus=[7777, *[np.nan] * 5])
    result = audit(pd.concat([payroll(), few]), protected="sex", pay="salary", variable_pay="bonus")
    assert {each.model for each in result.select("pay", group="X") if each.value is not None} == {""}


def test_beside_a_group_of_one_only_one_attribute_has_the_parts_of_pay():
    frame = payroll().assign(site=np.resize(["east", "west"], 1500))
    frame.loc[0, "sex"] = "X"
    result = audit(frame, protected=["site", "sex"], pay="salary", variable_pay="bonus")
    assert {each.attribute for each in result.select("pay") if each.model or each.metric == "mean_pay"} == {"sex"}


def test_two_categories_do_not_give_away_the_one_person_outside_them():
    frame = payroll().query("job != 'lead'").reset_index(drop=True)
    frame.loc[0, ["sex", "job"]] = "Female", "chief"
    result = audit(frame, **PAYROLL)
    assert not result.select("pay", metric="mean_pay")
    assert result.get("mean_pay_gap", attribute="sex", group="Female").value is not None


def test_a_group_that_is_really_one_person_has_no_figure():
    frame = loans(10_000).dropna().reset_index(drop=True).assign(p_c=0.0008)
    frame.loc[0, ["p_a", "p_b", "p_c", "interest_rate"]] = 0, 0, 1, 9.125
    result = audit(frame, **LOANS | {"probabilities": "race=p_a,p_b,p_c"})
    assert result.get("count", attribute="race", group="p_c").value >= 5
    assert not [each for each in result.select(group="p_c", variant="linear") if each.value is not None]
    assert any("p_c" in each.message and "one or two people" in each.message for each in result.findings)


def test_pay_is_per_worker_however_many_rows_each_has():
    workers = payroll(600, gap=0.1).assign(employee_id=range(600))
    months = np.where((workers.sex == "Female") == (workers.salary > workers.salary.median()), 12, 3)
    once, monthly = (
        audit(each, protected="sex", pay="salary") for each in (workers, workers.loc[workers.index.repeat(months)])
    )
    for metric in ("mean_pay_gap", "median_pay_gap"):
        found, expected = (each.get(metric, attribute="sex", group="Female") for each in (monthly, once))
        assert (found.value, found.n, found.verdict) == (pytest.approx(expected.value), expected.n, "flagged")


def test_prices_that_are_not_given_per_level_say_so():
    result = audit(
        loans(), protected="group", prediction="approved", favourable="yes", price="interest_rate", within="region"
    )
    assert [each.message for each in result.findings if each.code == "skipped" and "prices by region" in each.message]


def test_the_controlled_pay_gap_is_set_beside_the_raw_gap_of_its_own_kind():
    frame = payroll(gap=0.07)
    frame.loc[frame.index[frame.sex == "Male"][0], "salary"] = 3_300_000
    result = audit(frame, **PAYROLL)
    raw = result.get("geometric_pay_gap", attribute="sex", group="Female").value
    assert result.get("mean_pay_gap", attribute="sex", group="Female").value > 2 * raw
    assert f"Without controls it is {raw:.1%} lower" in result.problems[0].message


def test_refusals_are_called_what_the_data_calls_them():
    frame = loans(refusal=1).replace({"approved": {"yes": "Approved", "no": "Denied"}})
    assert "more often denied" in audit(frame, **LOANS | {"favourable": "Approved"}).problems[0].message


def test_ratios_that_are_banded_at_their_ends_enter_as_categories():
    frame = loans().assign(dti=np.resize(["<20%", "20%-<30%", *map(str, range(36, 50)), ">60%"], 6000))
    assert audit(frame, **LOANS | {"control": "dti"}).fact("control", "dti") == "17 categories"
