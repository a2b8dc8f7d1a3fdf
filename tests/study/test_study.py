import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from audit_core import study
from audit_core.errors import Cancelled, InputError
from audit_core.readers import open_table
from audit_core.settings import Settings
from audit_core.settings.models import KINDS
from audit_core.views.sections import section
from audit_core.views.types import Boxes, Lines
from support import public

BASE = Settings(protected=("group",), label="repaid", favourable=("yes",), seeds=2)


def conduct(frame, progress=lambda step, done: None, **options):
    settings = BASE.updated(options)
    with open_table(settings, frame) as table:
        return study.conduct(settings, table, progress)


def verdict(found, code):
    return next((each.verdict for each in found.audit.findings if each.code == code), None)


@pytest.fixture(scope="module")
def six(applicants):
    return conduct(applicants([600, 400, 300, 150, 45, 5]), workers=1)


def test_balance_per_shape_is_that_of_the_published_shapes(six):
    for shape, gini, ratio in (("Power2", 0.7873, 0.031), ("HalfHigh", 0.872, 0.111), ("OneOff", 0.96, 0)):
        where = {"model": "logistic", "attribute": "group", "variant": shape}
        assert six.audit.get("gini", item="mean", **where).value == pytest.approx(gini, abs=0.01)
        assert six.audit.get("imbalance_ratio", item="mean", **where).value == pytest.approx(ratio, abs=0.02)
        assert six.audit.get("runs", **where).value == 12
    assert six.audit.get("runs", model="logistic", attribute="group").value == 50
    assert len(six.audit.select(metric="spearman")) == 12
    assert len({each.key for each in six.audit.measurements}) == len(six.audit.measurements)
    assert verdict(six, "tiny_groups") == "inconclusive"


def test_results_depend_on_the_seed_and_not_on_the_workers(six, applicants):
    frame = applicants([600, 400, 300, 150, 45, 5])
    assert conduct(frame, workers=3).audit.measurements == six.audit.measurements
    assert conduct(frame, seed=1).audit.measurements != six.audit.measurements


def test_the_exported_runs_give_the_summaries(six):
    rows = list(csv.DictReader(io.StringIO(six.runs_csv())))
    assert len(rows) == 52
    values = [float(row["separation_tpr_shuffled"]) for row in rows if row["shape"] == "Power2"]
    for item, expected in (("median", np.median(values)), ("max", max(values)), ("mean", np.mean(values))):
        [found] = six.audit.select(variant="Power2 shuffled", metric="separation_tpr", item=item)
        assert found.value == pytest.approx(expected)


def test_the_section_draws_the_three_figures_and_marks_the_real_data(six):
    views = section(six.audit, "study").views
    assert sum(isinstance(view, Boxes) for view in views) == 7
    charts = [view for view in views if isinstance(view, Lines)]
    shares = np.array([600, 400, 300, 150, 45, 5]) / 1500
    assert len(charts) == 3
    assert charts[0].series[-1].x == pytest.approx([-(shares * np.log(shares)).sum() / np.log(6)], abs=0.02)


def test_imbalance_is_blamed_where_a_model_learns_only_the_majoritys_rule(applicants):
    found = conduct(applicants([1000, 1000], rules=True), seeds=10)
    assert verdict(found, "imbalance_effect") == "warning"
    assert found.audit.select(metric="imbalance_effect", item="separation_tpr")[0].low > 0.1


def test_imbalance_is_not_blamed_for_a_random_attribute_whose_gaps_grow_by_noise(applicants):
    found = conduct(applicants([1000, 1000]), seeds=20, resample_first=True)
    skewed, even = (
        found.audit.select(variant=shape, metric="independence", item="mean")[0].value
        for shape in ("HalfHigh", "Balance")
    )
    assert skewed > even
    assert verdict(found, "imbalance_effect") in ("clear", "inconclusive")


def test_random_groups_are_seldom_blamed(applicants):
    studies = (conduct(applicants([450, 45, 10], seed=seed), model="tree", seed=seed) for seed in range(20))
    assert sum(verdict(found, "imbalance_effect") == "warning" for found in studies) <= 1


def test_by_default_every_shape_is_tested_on_the_same_real_mix(applicants):
    # A shuffled gap is sampling noise, so it follows the smaller group's size in the test part: 30 people, or 300.
    frame = applicants([1900, 100])
    for resample_first, people in ((False, (570, 30)), (True, (300, 300))):
        found = conduct(frame, seeds=30, permutations=1, resample_first=resample_first).audit
        [noise] = found.select(variant="Balance shuffled", metric="independence", item="mean")
        assert noise.value == pytest.approx(np.sqrt(2 / np.pi * 0.25 * sum(1 / n for n in people)), rel=0.3)


@pytest.mark.parametrize(
    ("options", "recorded"),
    [({}, False), ({"split_first": True}, False), ({"split_first": False}, True), ({"resample_first": True}, True)],
)
def test_the_order_is_recorded_under_one_name(applicants, options, recorded):
    found = conduct(applicants([60, 60]), seeds=1, **options).audit
    assert found.settings.command("study").endswith("--resample-first" if recorded else "--seeds 1")
    [said] = [each.message for each in found.findings if each.code == "study_split"]
    assert ("synthetic relatives" in said) == recorded


def test_a_model_that_decides_nothing_gives_no_comfort(applicants):
    frame = applicants([200, 200]).assign(repaid=["no", *["yes"] * 19] * 20)
    assert verdict(conduct(frame), "imbalance_effect") == "undefined"


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_takes_blanks_and_tiny_groups(applicants, kind):
    frame = applicants([50, 20, 1])
    frame.loc[::7, ["income", "housing"]] = None
    found = conduct(frame, model=kind, seeds=1, permutations=1, resample_first=kind != "tree")
    assert found.audit.get("runs", model=kind, attribute="group").value == 5
    assert section(found.audit, "study").views


@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_stopping_keeps_the_finished_runs_as_partial(applicants, stop):
    frame, steps = applicants([200, 100]), []

    def progress(step, done):
        steps.append(step)
        if "left" in step:
            raise stop

    stopped = conduct(frame, progress, seeds=5000)
    [kept] = stopped.experiments
    assert stopped.partial
    assert 0 < len(kept.runs) < kept.planned
    assert stopped.audit.findings[0].code == "study_partial"
    assert set(kept.runs) <= set(conduct(frame, seeds=kept.runs[-1].repeat).experiments[0].runs)
    assert section(stopped.audit, "study").views


def test_each_attribute_is_studied_unless_one_is_named(applicants):
    frame = applicants([60, 60])
    options = {"protected": ["group", "income:0"], "seeds": 1}
    assert [each.attribute for each in conduct(frame, **options).experiments] == ["group", "income"]
    assert [each.groups.keys() for each in conduct(frame, **options, attribute="income:0").experiments] == [
        {"<0", ">=0"}
    ]


def test_a_declared_group_with_nobody_in_it_is_reported(applicants):
    found = conduct(applicants([100, 100]), group="group:C=Z", seeds=1)
    assert verdict(found, "groups_left_out") == "warning"
    assert found.audit.get("people_needed", attribute="group", group="C").value == 15


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.assign(group="A"), {}, "only one group"),
        (lambda f: f.assign(repaid="yes"), {}, "both outcomes"),
        (lambda f: f[["group", "repaid"]], {}, "no column besides"),
        (lambda f: f.assign(group=[f"g{n % 40}" for n in range(80)]), {}, "limit is 30"),
        (lambda f: f, {"label": ""}, "needs a label"),
        (lambda f: f, {"model": "mine.skops"}, "no kind of model"),
        (lambda f: f, {"attribute": "housing"}, "not a protected attribute"),
        (lambda f: f, {"split_first": True, "resample_first": True}, "contradict"),
    ],
)
def test_bad_input_is_refused(applicants, change, options, message):
    with pytest.raises(InputError, match=message):
        conduct(change(applicants([40, 40])), **options)


def test_credit_default_stays_near_the_papers_ranges():
    settings = Settings(
        data=(str(public("UCI_Credit_Card.csv")),),
        protected=("EDUCATION",),
        group=("EDUCATION:unknown=5,6",),
        label="default.payment.next.month",
        adverse=("1",),
    )
    audit = study.run(replace(settings, seeds=1, resample_first=True))
    assert audit.select(metric="runs", variant="")[0].value == 25
    for metric, published in (("independence", 0.07), ("separation_tpr", 0.23), ("separation_fpr", 0.04)):
        for shape in ("Power2", "Balance"):
            assert published / 4 < audit.select(variant=shape, metric=metric, item="mean")[0].value < published
    assert "ID" in audit.facts["study:rows"]
