import re

import numpy as np
import pandas as pd
import pytest

from audit_core import Cancelled, History, audit, write_report
from audit_core.checks.slices import check
from audit_core.checks.slices.conditions import SMALLEST, of_feature
from audit_core.views.sections import section
from support import codes, printed

OPTIONS = {"protected": "sex", "prediction": "p", "favourable": "1", "checks": "slices", "exclude": "y"}
POCKET = "sex is 'F' and region is 'north' and channel is 'web'"


def even(size=6000, seed=0):
    """Decisions that follow the labels with a tenth wrong, whoever the person is."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "sex": chance.choice(["F", "M"], size),
            "region": chance.choice(["north", "south", "east"], size),
            "channel": chance.choice(["web", "branch"], size),
            "income": chance.normal(40_000, 9_000, size).round(2),
            "debt": chance.random(size),
            "y": (chance.random(size) < 0.7).astype(int),
        }
    )
    return frame.assign(p=(frame.y ^ (chance.random(size) < 0.1)).astype(int))


def harmed(frame, where, share=0.6):
    return frame.assign(p=frame.p.mask(frame.eval(where) & (np.random.default_rng(9).random(len(frame)) < share), 0))


def planted():
    return harmed(even(), "sex == 'F' and region == 'north' and channel == 'web'")


def found(frame, **options):
    result = audit(frame, **OPTIONS | options)
    return {(figure.item, figure.group) for figure in result.select("slices", verdict="flagged")}


def test_a_planted_slice_is_found_once_and_measured_on_the_confirming_half():
    result = audit(planted(), label="y", **OPTIONS)
    assert {figure.group for figure in result.select(metric="slice_ratio")} == {POCKET}
    assert codes(result).count("hidden_slice") == 1
    figures = {f.metric: f for f in result.select("slices", item="unfavourable decision")}
    assert figures["slice_rate"].low < 1 - 0.66 * 0.4 < figures["slice_rate"].high
    assert figures["comparison_rate"].low < 0.34 < figures["comparison_rate"].high
    assert figures["slice_rate"].n == pytest.approx(3000 / 12, rel=0.2)


def test_a_gap_that_cancels_out_in_every_margin_is_found():
    frame = harmed(even(), "(sex == 'F') == (channel == 'web')")
    expected = {"sex is 'F' and channel is 'web'", "sex is 'M' and channel is 'branch'"}
    assert {words for _, words in found(frame)} == expected


def test_a_slice_needs_no_protected_group_and_may_be_a_range():
    [(_, words)] = found(harmed(even(), "region == 'east' and income < 35000", 0.9))
    assert re.fullmatch(r"region is 'east' and income is under 3[456]000", words)


def test_people_who_are_misjudged_more_at_the_same_selection_rate():
    frame = even()
    shuffled = frame.p.sample(frac=1, random_state=0).to_numpy()
    frame["p"] = frame.p.mask(frame.region == "south", shuffled)
    assert ("wrong decision", "region is 'south'") in found(frame, label="y")
    assert not found(frame)


def test_the_direction_of_the_outcome_and_labels_alone():
    frame = planted()
    assert found(frame, favourable=(), adverse="0") == {("unfavourable decision", POCKET)}
    assert found(frame, prediction="", label="p") == {("unfavourable label", POCKET)}


def test_counts_stand_for_people():
    counts = planted().groupby(["sex", "region", "channel", "p"]).size().reset_index(name="n")
    assert found(counts, count="n", exclude=()) == {("unfavourable decision", POCKET)}


def test_even_treatment_seldom_gives_a_slice():
    assert sum(bool(found(even(1200, seed), label="y")) for seed in range(40)) <= 2


@pytest.mark.parametrize("rule", ["income / 30000 - debt > 0.7", "income > 33000 and debt < 0.7"])
def test_a_rule_on_ordinary_features_is_not_a_hidden_slice(rule):
    frame = even(20_000)
    result = audit(frame.assign(p=frame.eval(rule).astype(int)), **OPTIONS)
    assert result.get("slices_confirmed").value == 0 and "no_slice_confirmed" in codes(result)


def test_what_holds_only_in_the_searched_rows_is_not_reported():
    frame = even()
    searched = np.random.default_rng(0).permutation(len(frame))[: len(frame) // 2]
    frame.loc[searched, "p"] = planted().p[searched]
    result = audit(frame, **OPTIONS)
    assert result.get("slices_tested").value > 0 == result.get("slices_confirmed").value


def test_no_slice_is_a_few_people_or_one_person_with_many_rows():
    frame = even(2000)
    frame["village"] = ["Tiny"] * SMALLEST + ["Large"] * (2000 - SMALLEST)
    frame["customer_name"] = [f"Customer {number % 12}" for number in range(2000)]
    frame = harmed(frame, "village == 'Tiny' or (customer_name == 'Customer 3' and sex == 'F')", 1)
    result = audit(frame, **OPTIONS)
    assert not re.search("Tiny|Customer 3", str(result.to_dict()))
    assert "may name someone: 'customer_name'" in result.facts["sample:slices"]


def test_a_cut_is_a_round_number_and_its_words_are_true():
    values = even().income
    conditions = of_feature(values, np.arange(3000))
    assert len(conditions) >= 16
    for condition in conditions:
        way, cut = re.fullmatch(r"income is (under|at least) (\d+00)", condition.words).groups()
        assert ((values < int(cut)) == (condition.holds == (way == "under"))).all()


def test_what_a_large_table_leaves_out_is_stated(monkeypatch):
    monkeypatch.setattr(check, "SAMPLE", 4000)
    monkeypatch.setattr(check, "MOST_CONDITIONS", 25)
    monkeypatch.setattr(check, "MOST_GROUPS", 2)
    result = audit(planted().assign(origin=np.arange(6000) % 5), **OPTIONS | {"protected": ["sex", "origin"]})
    assert re.search("sample of 4,000 of the 6,000 .* search short.* the 2 largest", result.facts["sample:slices"])
    assert POCKET in {figure.group for figure in result.select("slices")}


def test_finding_nothing_among_few_people_is_inconclusive():
    assert [f.verdict for f in audit(even(300), **OPTIONS).findings if f.dimension == "slices"] == ["inconclusive"]


@pytest.mark.parametrize(
    ("frame", "options"),
    [(even(100), {}), (even(), {"prediction": "", "favourable": ()}), (even()[["sex", "p", "y"]].assign(sex="F"), {})],
)
def test_skipped_and_never_passed(frame, options):
    result = audit(frame, **OPTIONS | options)
    assert [f.code for f in result.findings if f.dimension == "slices"] == ["skipped"] and not result.select("slices")


@pytest.mark.parametrize("check", ["proxies", "slices", "consistency"])
def test_each_check_on_rows_can_be_cancelled_midway(check):
    def stop(step, done):
        if done is not None and check in step:
            raise Cancelled

    with pytest.raises(Cancelled):
        audit(even(600), label="y", progress=stop, **OPTIONS | {"checks": check})


def test_the_command_history_and_report_carry_all_three_checks(tmp_path):
    data, history, report = (tmp_path / name for name in ("data.csv", "history.csv", "report.html"))
    planted().to_csv(data, index=False)
    options = ("--protected", "sex", "--label", "y", "--prediction", "p", "--favourable", "1")
    shown = printed("run", data, *options, "--with", "proxies,slices,consistency", "--history", history)
    assert {"proxy_auc", "slice_ratio", "consistency"} <= {figure["metric"] for figure in shown["measurements"]}
    fresh = audit(data, label="y", **OPTIONS | {"checks": "proxies,slices,consistency", "exclude": ()})
    for name in ("proxies", "slices", "labels"):
        assert section(History(history).latest(), name) == section(fresh, name)
    write_report(history, report)
    page = report.read_text(encoding="utf-8")
    assert all(words in page for words in ("Where sex is", "Features that go with sex", "consistency"))
