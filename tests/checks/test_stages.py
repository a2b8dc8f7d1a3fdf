"""A process of stages, against pandas and statsmodels."""

import math
import shlex
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hiring import OPTIONS, STAGES, applications
from statsmodels.stats.proportion import proportions_ztest

from audit_core import History, audit, compare, follow_up, verify, write_report
from audit_core.counting import design
from audit_core.disclosure.withholding import withhold
from audit_core.errors import InputError
from audit_core.views.evidence import chart
from audit_core.views.sections import section
from audit_core.views.sections.stages import funnels
from support import codes, command, printed


@pytest.fixture(scope="module")
def frame():
    return applications()


@pytest.fixture(scope="module")
def result(frame):
    return audit(frame, **OPTIONS)


def at_risk(frame, stage):
    """Those who reached a stage, less those who withdrew there."""
    at = STAGES.index(stage)
    reached = frame[frame[STAGES[at - 1]] == "Y"] if at else frame
    return reached[(reached[stage] == "Y") | (reached.status != "withdrew")], reached


def figure(result, metric, stage="", group="F", item="", attribute="sex"):
    [found] = result.select("fairness", variant=stage, attribute=attribute, group=group, item=item, metric=metric)
    return found


@pytest.mark.parametrize("stage", STAGES)
def test_a_rate_is_of_those_who_reached_the_stage_and_stayed(frame, result, stage):
    for sex, own in frame.groupby("sex"):
        stayed, reached = at_risk(own, stage)
        rate = figure(result, "selection_rate", stage, sex)
        assert (rate.value, rate.n) == (pytest.approx((stayed[stage] == "Y").mean()), len(stayed))
        assert figure(result, "withdrawal_rate", stage, sex).value == pytest.approx(1 - len(stayed) / len(reached))


def test_the_overall_rate_and_the_ledger_set_withdrawals_apart(frame, result):
    stayed = frame[frame.status != "withdrew"]
    assert figure(result, "selection_rate").value == pytest.approx((stayed[stayed.sex == "F"].offered == "Y").mean())
    rows = {(each.metric, each.item): each.value for each in result.select("data")}
    assert rows["rows_excluded", "withdrew"] == len(frame) - len(stayed) == len(frame) - rows["rows_used", ""]
    assert "rows_excluded" not in codes(result)


def test_the_planted_gap_is_the_one_problem_with_its_stage_and_family(frame, result):
    [problem] = result.problems
    assert problem.headline.startswith("Sex F, at interviewed in Sales: passed 0.")
    stayed, _ = at_risk(frame[frame.family == "Sales"], "interviewed")
    hits, sizes = ((stayed.interviewed == "Y").groupby(stayed.sex).agg(how) for how in ("sum", "size"))
    z, p_value = proportions_ztest(hits, sizes)
    found = [
        figure(result, f"stage_{name}", "interviewed", item="Sales").value for name in ("z", "p_value", "shortfall")
    ]
    assert found == pytest.approx([z, p_value, sizes["F"] * hits["M"] / sizes["M"] - hits["F"]])
    [row] = [row for row in section(result, "stages").views[0].rows if row.verdict == "flagged" and row.about[0][2]][
        -1:
    ]
    assert row.cells[:4] == ("  Sales", "sex F", f"{hits['F'] / sizes['F'] / (hits['M'] / sizes['M']):.2f}", f"{z:.2f}")


def test_the_stages_parts_add_up_to_the_overall_gap():
    result = audit(applications(withdrawing=0), **OPTIONS | {"withdrew": None, "reference": "sex=M"})
    whole = math.log(figure(result, "impact_ratio", item="Sales").value)
    for stage in STAGES:
        own = math.log(figure(result, "impact_ratio", stage, item="Sales").value)
        assert figure(result, "gap_share", stage, item="Sales").value == pytest.approx(own / whole)
    assert {each.variant for each in result.findings if each.code == "stage_of_gap"} == {"interviewed"}


def rates(result):
    return [each for each in result.measurements if each.metric in ("selection_rate", "withdrawal_rate")]


@pytest.mark.parametrize("cumulative", [True, False])
def test_a_status_column_gives_what_yes_and_no_columns_do(cumulative):
    frame = applications(withdrawing=0).replace({"status": {"not offered": "seen, no offer"}})
    passed = ["not interviewed", "seen, no offer", "offered"]
    stages = [
        f"{name}=status:{','.join(passed[at:] if cumulative else [passed[at]])}" for at, name in enumerate(STAGES)
    ]
    by_status = audit(frame.drop(columns=STAGES), protected="sex", stage=stages)
    assert rates(by_status) == rates(audit(frame, protected="sex", stage=STAGES, favourable="Y"))
    assert "stage_skipped" not in codes(by_status)


def test_a_status_that_is_in_no_stage_is_named():
    statuses = ["Rejected"] * 40 + ["Interviewed"] * 30 + ["Hired"] * 20
    for more, verdict, named in (([], "", "'Rejected'"), (["Hired - internal"] * 6, "warning", "'Hired - internal'")):
        frame = pd.DataFrame({"sex": "F", "status": statuses + more})
        result = audit(frame, protected="sex", stage=["seen=status:Interviewed", "taken=status:Hired"])
        [found] = (each for each in result.findings if each.code == "status_unplaced")
        assert (found.verdict, f"no stage: {named}." in found.message) == (verdict, True)


def test_blanks_after_a_refusal_and_either_name_for_the_outcome_change_nothing(frame, result):
    sparse = frame.assign(**{s: frame[s].mask(frame[before] == "N") for before, s in pairwise(STAGES)})
    assert rates(audit(sparse, **OPTIONS)) == rates(result)
    turned = audit(frame, **OPTIONS | {"favourable": None, "adverse": "N"})
    assert [each.headline.partition(":")[0] for each in turned.problems] == ["Sex F, at interviewed in Sales"]
    for stage in ("", *STAGES):
        assert figure(turned, "impact_ratio", stage).value == pytest.approx(figure(result, "impact_ratio", stage).value)


def test_someone_who_skips_a_stage_is_reported_and_someone_who_waits_is_in_the_ledger():
    rows = [("Y", "Y")] * 40 + [("N", "N")] * 30 + [("Y", "N")] * 20 + [("N", "Y")] * 2 + [("Y", None)] * 8
    result = audit(
        pd.DataFrame(rows, columns=["a", "b"]).assign(sex="F"), protected="sex", stage=["a", "b"], favourable="Y"
    )
    assert [figure(result, "selection_rate", stage).rate[:2] for stage in ("a", "b", "")] == [
        (70, 100),
        (42, 62),
        (42, 92),
    ]
    [skipped] = (each for each in result.findings if each.code == "stage_skipped")
    assert (skipped.verdict, "2 rows at a" in skipped.message) == ("", True)
    assert result.get("rows_excluded", item="no decision").value == 8


def test_stages_in_the_wrong_order_get_a_warning(frame):
    result = audit(frame, **OPTIONS | {"stage": STAGES[::-1]})
    assert "Many skip a stage" in [problem.headline for problem in result.problems]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"stage": ["screend"]}, "Did you mean 'screened'"),
        ({"stage": ["offer=status:ofered"]}, "No row of 'status' has 'ofered'.*'offered'"),
        ({"withdrew": "status=gone"}, "It has .*'withdrew'"),
        ({"stage": ["a=screened", "A=offered"]}, "twice"),
        ({"prediction": "race"}, "Both --prediction and --stage"),
        ({"stage": None, "prediction": "offered"}, "--withdrew needs stages"),
    ],
)
def test_slips_get_their_cause(frame, options, words):
    with pytest.raises(InputError, match=words):
        audit(frame, **OPTIONS | options)


def test_fair_processes_are_seldom_flagged():
    found = [audit(applications(1500, seed, kept=1), **OPTIONS).problems for seed in range(40)]
    assert sum(any(each.group for each in problems) for problems in found) <= 4


def test_people_who_are_alike_are_counted_once_with_the_same_result(frame, monkeypatch):
    repeated = frame.assign(who=frame.sex + (np.arange(len(frame)) // 5).astype(str))
    repeated.loc[::50, "who"] = None
    apart = audit(repeated, person="who", **OPTIONS)
    monkeypatch.setattr(design, "MANY_CELLS", 0)
    together = audit(repeated, person="who", **OPTIONS)
    assert [each[:7] + each[10:12] for each in together.measurements] == [e[:7] + e[10:12] for e in apart.measurements]
    for ours, theirs in zip(together.measurements, apart.measurements, strict=True):
        assert ours.estimate == pytest.approx(theirs.estimate)


def test_a_cure_is_fixed_and_a_gap_that_stays_is_still_open(result):
    cured, same = (audit(applications(20_000, 1, kept), **OPTIONS) for kept in (1, 0.5))
    assert [each.fate for each in follow_up(result, cured)] == ["fixed"]
    assert [each.fate for each in follow_up(result, same)] == ["still open"]
    assert not [
        each for each in compare(result, same).changes if each.trend in ("improved", "worsened") and each.is_main
    ]


def test_a_narrower_scope_fixes_nothing_and_another_period_of_one_file_is_another_audit(tmp_path):
    quarters = (applications(20_000, q, kept).assign(day=f"2026-0{1 + 3 * q}-15") for q, kept in enumerate((0.5, 1)))
    pd.concat(quarters).to_csv(path := tmp_path / "a.csv", index=False)
    history = History(tmp_path / "h.csv")
    first = history.add(audit(path, **OPTIONS, where="day<2026-04-01"))
    narrowed = history.add(audit(path, **OPTIONS, where=["day<2026-04-01", "race=Coral"]))
    assert history.baseline(narrowed) is None
    later = audit(path, **OPTIONS, where="day>=2026-04-01")
    assert history.baseline(history.add(later)).id == first.id
    assert [each.fate for each in follow_up(first, later)] == ["fixed"]
    [unsure] = follow_up(first, audit(path, **OPTIONS, where=["day>=2026-04-01", "race=Amber"]))
    assert (unsure.fate, "the scope differs" in unsure.evidence) == ("still open", True)


def test_a_new_gap_at_a_stage_closes_the_gate(tmp_path):
    history = History(tmp_path / "h.csv")
    for seed, kept in enumerate((1, 0.5)):
        history.add(audit(applications(seed=seed, kept=kept), **OPTIONS))
    assert command("compare", history.path, "--fail-on", "worsened").returncode == 1
    assert "interviewed" in command("compare", history.path).stdout


def test_it_is_saved_verified_and_reported_in_the_auditors_words(frame, tmp_path):
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    result = audit(path, **OPTIONS, column_name=["interviewed=Panel"], where="race!=Coral")
    history = History(tmp_path / "h.csv")
    history.add(result)
    assert replace(history.latest(), place="") == result and verify(history.latest()).agrees
    assert printed(*shlex.split(result.settings.command())[1:])["problems"][0]["message"] == result.problems[0].message
    for name in ("r.md", "r.html", "r.docx", "r.xlsx"):
        write_report(history.path, tmp_path / name)
    text = (tmp_path / "r.md").read_text(encoding="utf-8")
    for words in ("at Panel in Sales", "Where groups are held back", "Funnel by sex", "race is not Coral", "withdrew"):
        assert words in text


def test_a_group_is_withheld_from_the_stage_at_which_it_is_small_and_cannot_be_worked_out(frame):
    few = pd.DataFrame([("F", "Rare", "Tech", *marks, "x") for marks in ["NNN"] * 20 + ["YNN"] * 9 + ["YYY", "YYN"]])
    both = pd.concat([frame, few.set_axis(frame.columns, axis=1)])
    shown = withhold(audit(both, **OPTIONS | {"protected": ["race", "sex"]}), 5).audit
    assert figure(shown, "selection_rate", "interviewed", "Rare", attribute="race").rate[:2] == (2, 11)
    for stage in ("offered", ""):
        own = shown.select("fairness", variant=stage, attribute="race", group="Rare")
        assert own and all(each.value is None for each in own)
        for level in ("", "Tech"):
            rates = shown.select("fairness", variant=stage, item=level, metric="selection_rate")
            hidden = [each.attribute for each in rates if each.withheld]
            assert hidden.count("race") > 1 or ("sex" in hidden and (level or "" in hidden))
    assert shown.problems[0].headline.startswith("Sex F, at interviewed in Sales: passed 0.")


def test_a_withheld_group_does_not_show_how_many_of_it_passed(frame):
    few = pd.DataFrame([("F", "Rare", "Tech", *marks, "x") for marks in ("NNN", "YNN", "YYY")])
    whole = audit(pd.concat([frame, few.set_axis(frame.columns, axis=1)]), **OPTIONS | {"protected": "race"})
    shown = [each for each in withhold(whole, 5).audit.select("fairness") if each.group == "Rare"]
    assert {(each.variant, each.value) for each in shown} == {("", None), ("screened", None)}


def test_local_law_144_has_each_stage_in_each_family(frame):
    result = audit(frame, **OPTIONS | {"protected": ["sex", "race"]}, ll144=True)
    stayed, _ = at_risk(frame[frame.family == "Tech"], "offered")
    expected = (stayed.offered == "Y").groupby(stayed.race).mean()
    found = result.select(
        "fairness", model="offered", variant="ll144", attribute="race", item="Tech", metric="impact_ratio"
    )
    assert {each.group: each.value for each in found} == pytest.approx((expected / expected.max()).to_dict())


def test_only_the_chosen_small_categories_are_left_out(frame):
    frame = frame.assign(race=np.select([frame.index < 40, frame.index < 90], ["Dun", "Ecru"], frame.race))
    options = {"protected": ["sex", "race"], "prediction": "screened", "favourable": "Y", "ll144": True}
    result = audit(frame, **options, ll144_leave_out=["dun", "race=Blue"])
    assert {each.group for each in result.select("fairness", metric="left_out")} == {"Dun", "F & Dun", "M & Dun"}
    with pytest.raises(InputError, match="Did you mean 'Ecru'"):
        audit(frame, **options, ll144_leave_out="Ecrue")


def test_the_hiring_demo_shows_its_planted_gaps():
    found = printed("run", "--demo", "hiring")["problems"]
    assert [(each["group"], each["verdict"]) for each in found] == [(">=40", "flagged"), ("Female", "flagged")]


def test_the_grid_names_a_comparator_that_is_not_the_largest_group():
    passes = {"Amber": (1000, 400), "Blue": (300, 210), "Coral": (300, 140)}
    rows = [(race, "Y" if at < won else "N") for race, (people, won) in passes.items() for at in range(people)]
    frame = pd.DataFrame(rows, columns=["race", "screened"]).assign(offered=lambda each: each.screened)
    result = audit(frame, protected=["race"], stage=["screened", "offered"], favourable="Y")
    cells = [row.cells[1:3] for row in section(result, "stages").views[0].rows]
    assert ("Amber vs Blue", f"{0.4 / 0.7:.2f}") in cells and ("Coral vs Blue", f"{140 / 210:.2f}") in cells


def test_a_problems_chart_is_of_its_own_stratum_and_says_that_people_repeat(frame):
    result = audit(frame.assign(who=frame.index // 2 * 2 + (frame.sex == "F")), **OPTIONS, person="who")
    [table] = chart(result, result.problems[0])
    assert table.title == "Interviewed by sex where family is Sales"
    assert [row.cells[0] for row in table.rows] == ["F", "M"]
    assert "some people have several" in table.note


def two_stages(withdrawn):
    """Half of each sex pass each stage. `withdrawn` leave, of the 1,000 who reach the second."""
    rows = []
    for sex, left in withdrawn.items():
        ends = {("N", "N", ""): 1000, ("Y", "N", "withdrew"): left}
        ends |= dict.fromkeys([("Y", "N", ""), ("Y", "Y", "")], (1000 - left) // 2)
        rows += [(sex, *end) for end, number in ends.items() for _ in range(number)]
    return pd.DataFrame(rows, columns=["sex", "screened", "offered", "status"])


TWO = {"protected": "sex", "stage": ["screened", "offered"], "favourable": "Y", "withdrew": "status=withdrew"}


@pytest.mark.parametrize("strata", [{}, {"within": "family"}])
def test_withdrawals_alone_flag_nobody(strata):
    frame = two_stages({"F": 600, "M": 100})
    result = audit(frame.assign(family=frame.index % 2), **TWO, **strata)
    assert figure(result, "impact_ratio").value == pytest.approx((200 / 1400) / (450 / 1900))
    assert "flagged" not in {each.verdict for each in (*result.findings, *result.measurements)}
    gap, leaving = result.problems
    assert "Stage by stage the ratio is 1.00" in gap.detail[0]
    assert leaving.headline == "Sex F: withdraws more often at offered"
    assert "60.0% withdrew, against 10.0%" in leaving.message
    assert not any(score.word for funnel in funnels(result, "sex") for row in funnel.rows for score in row.scores)


def test_a_gap_that_withdrawals_only_widen_is_flagged():
    frame = two_stages({"F": 600, "M": 100})
    frame.loc[frame[(frame.sex == "F") & (frame.offered == "Y")].index[:60], "offered"] = "N"
    assert figure(audit(frame, **TWO), "impact_ratio").verdict == "flagged"


def test_even_withdrawals_are_no_problem_and_an_uneven_one_is_not_called_fixed_on_a_few_rows():
    assert not audit(two_stages({"F": 110, "M": 100}), **TWO).problems
    uneven = two_stages({"F": 200, "M": 100})
    [followed] = follow_up(audit(uneven, **TWO), audit(uneven[::20], **TWO))
    assert (followed.later, followed.fate) == (None, "still open")


def test_an_overall_gap_names_its_stage_though_no_stage_has_a_problem():
    ends = {"F": (5200, 2736, 2064), "M": (4800, 2600, 2600)}
    marks = ("NN", "YN", "YY")
    rows = [
        (sex, *mark) for sex, own in ends.items() for mark, size in zip(marks, own, strict=True) for _ in range(size)
    ]
    result = audit(pd.DataFrame(rows, columns=["sex", "a", "b"]), protected="sex", stage=["a", "b"], favourable="Y")
    share = math.log(0.43 / 0.5) / math.log(2064 / 2600)
    assert result.problems[0].detail[1] == f"The stage b makes {share:.0%} of their gap."


def test_someone_who_waits_at_a_stage_is_undecided_overall_whatever_the_later_columns_say():
    frame = two_stages({"F": 0, "M": 0})
    frame.loc[:99, "screened"] = "Pending"
    result = audit(frame, protected="sex", stage=["screened", "offered"], favourable="Y", missing="Pending")
    assert figure(result, "selection_rate").rate[:2] == (500, 1900)


def test_a_status_that_is_still_open_is_undecided_at_the_stage_that_it_reached():
    statuses = {"Rejected after review": 40, "In Review": 10, "Interview scheduled": 20, "Not offered": 25, "Hired": 5}
    frame = pd.DataFrame(
        [(sex, each) for sex in "FM" for each, n in statuses.items() for _ in range(n)], columns=["sex", "s"]
    )
    options = {"protected": "sex", "stage": ["screen=s:Interview scheduled,Not offered,Hired", "offer=s:Hired"]}
    result = audit(frame, **options)
    rates = [figure(result, "selection_rate", stage).rate[:2] for stage in ("screen", "offer", "")]
    assert rates == [(50, 90), (5, 30), (5, 70)] and "status_open" in codes(result)
    assert figure(audit(frame, **options, other="In Review"), "selection_rate", "screen").rate[:2] == (50, 100)


def test_stages_of_dates_count_as_yes_and_no_do(frame, result):
    blanks = np.resize(["", "1900-01-01", "n/a", " "], len(frame))
    dated = frame.assign(**{stage: np.where(frame[stage] == "Y", "03/04/2026", blanks) for stage in STAGES})
    options = OPTIONS | {"stage": [f"{stage}:any date" for stage in STAGES], "favourable": ()}
    found = audit(dated, **options)
    assert found.select("fairness") == result.select("fairness")
    with pytest.raises(InputError, match="holds dates"):
        audit(dated.replace("1900-01-01", ""), **OPTIONS)
    with pytest.raises(InputError, match="'later', which is no date"):
        audit(dated.replace("n/a", "later"), **options)


def test_a_report_does_not_tell_who_of_a_few_declined_an_offer():
    frame = two_stages({"F": 0, "M": 0, "X": 0})
    frame = frame.drop(frame[(frame.sex == "X") & (frame.offered == "Y")].index[3:]).assign(
        hired=lambda each: each.offered
    )
    declined = frame[frame.offered == "Y"].groupby("sex").head(1).index
    frame.loc[declined, ["hired", "status"]] = ["N", "withdrew"]
    shown = withhold(audit(frame, **TWO | {"stage": ["screened", "offered", "hired"]}), 5).audit
    assert figure(shown, "selection_rate", "offered", "X").rate[:2] == (3, 503)
    later = [each for stage in ("hired", "") for each in shown.select("fairness", variant=stage, group="X")]
    assert later and {(each.value, each.n) for each in later} == {(None, None)}


def test_the_scope_stands_beside_the_answer(frame, tmp_path):
    history = History(tmp_path / "h.csv")
    result = history.add(audit(frame, **OPTIONS, where="family=Tech"))
    assert "nothing flagged" in (told := section(result, "overview").views[0].text) and "family is Tech" in told
    write_report(history.path, tmp_path / "s.md", template="summary")
    assert "family is Tech" in (tmp_path / "s.md").read_text(encoding="utf-8")
