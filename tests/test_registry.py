"""A check is declared once: a copy of the source gets one new module and one line, and nothing else."""

import json
import os
import shutil

import pytest

from audit_core import History
from audit_core.disclosure.withholding import withhold
from audit_core.export import pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.result import Audit, Measurement
from audit_core.stats.rates import Rate
from support import ROOT, command, printed, python, rates_csv

MODULE = """
from ..result import Measurement


def check(context):
    for attribute in context.counts.attributes:
        for group, tally in attribute.groups.items():
            place = Measurement("toy", attribute=attribute.name, group=group)
            figure = place.of_rate("toy_rate", tally.rate("selection_rate").opposite, 0.95)
            yield figure
            yield figure.finding("toy_found", "warning", f"Toy: {group} waits in {figure.value:.1%} of cases.")
"""
LINE = (
    'Check("toy", "the toy", Dimension("toy", "Toy row", "toy_rate"), "checks.toy", "Toy tab", '
    '(Metric("toy_rate", "waiting rate", "Who waits.", "rate", "lower", reveals=Reveals.PEOPLE),), help="who waits?"),'
)
IN_THE_APP = """
import sys
from pathlib import Path
from audit_core.settings import Settings
from driving import drive

async def scenario(user):
    await user.press("2", "end")
    await user.type("/further\\r")
    print(user.reads())
    await user.type("/toy\\r")
    await user.press("enter", "r")
    user.app.go("results", "toy")
    await user.settle()
    print(user.reads())

options = {"data": sys.argv[1], "protected": "g", "prediction": "p", "favourable": 1, "count": "n"}
drive(scenario, Path(sys.argv[1]).with_name("app.csv"), Settings().updated(options), size=(120, 40))
"""
OPTIONS = ("--protected", "g", "--prediction", "p", "--favourable", "1", "--count", "n", "--with", "toy")


@pytest.fixture(scope="module")
def with_toy(tmp_path_factory):
    """What makes a process use the copy."""
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "audit_core", site / "audit_core")
    (site / "audit_core/checks/toy.py").write_text(MODULE)
    registry = site / "audit_core/registry.py"
    registry.write_text(registry.read_text().replace('    Check("models",', f'    {LINE}\n    Check("models",'))
    path = os.pathsep.join(filter(None, (str(site), str(ROOT / "tests"), os.environ.get("PYTHONPATH"))))
    return {"cwd": site, "env": os.environ | {"PYTHONPATH": path, "COLUMNS": "200", "XDG_STATE_HOME": str(site)}}


@pytest.fixture
def data(saved):
    return saved(rates_csv(A=(700, 1000), B=(613, 1000), C=(29, 50), D=(1, 3)))


def test_it_is_an_option_with_a_row_and_a_section(with_toy, data):
    assert "slices, toy, mitigation" in command("run", "--help", **with_toy).stdout
    shown = " ".join(command("run", data, "--full", *OPTIONS, **with_toy).stdout.split())
    assert all(words in shown for words in ("Toy row waiting rate 30.0% (A)", "== Toy tab ==", "g B 1,000 38.7%"))
    assert "toy" not in json.dumps(printed("run", data, *OPTIONS[:-2], **with_toy)["measurements"])


def test_it_is_offered_and_drawn_in_the_app(with_toy, data):
    offered, drawn = python(IN_THE_APP, data, **with_toy).splitlines()
    assert "who waits?" in offered
    assert all(words in drawn for words in ("Toy tab", "Waiting rate", "38.7%"))


def test_it_is_saved_verified_compared_and_reported_without_its_small_groups(with_toy, data, saved, tmp_path):
    history, later = (
        tmp_path / "history.csv",
        saved(rates_csv(A=(700, 1000), B=(400, 1000), C=(29, 50), D=(1, 3)), "b.csv"),
    )
    for each in (data, later):
        printed("run", each, *OPTIONS, "--history", history, **with_toy)
    assert printed("verify", history, **with_toy)["agrees"]
    changes = printed("compare", history, **with_toy)["measurements"]
    assert {c["group"]: c["trend"] for c in changes if c["dimension"] == "toy"} == dict.fromkeys("ACD", "same") | {
        "B": "worsened"
    }
    command("report", history, "--output", tmp_path / "report.md", **with_toy)
    report = (tmp_path / "report.md").read_text()
    assert all(row in report for row in ("## Toy tab", "| g B | 1,000 | 60.0% |", "| g D |  | withheld |"))
    assert "66.7%" not in report
    # A release that does not know the check keeps its figures, and shows none of them in a report.
    unknown = History(history).latest()
    assert [figure.withheld for figure in withhold(unknown, 5).audit.select("toy")] == [True] * 4


@pytest.mark.parametrize(
    ("dimension", "metric"),
    [("new", "new_rate"), ("new", "selection_rate"), ("fairness", "new_rate"), ("balance", "new_rate")],
)
@pytest.mark.parametrize("attribute", ["g", ""])
def test_a_two_person_rate_that_is_not_declared_is_withheld(dimension, metric, attribute):
    figure = Measurement(dimension, attribute=attribute, group="few").of_rate(
        metric, Rate.counted(1, 2), 0.95, "warning"
    )
    result = Audit(measurements=(figure,), findings=(figure.finding("new_gap", "warning", "Half of few: 50.0%."),))
    kept = withhold(result, 5).audit
    assert (kept.measurements[0].withheld, kept.measurements[0].rate, kept.measurements[0].verdict) == (True, None, "")
    assert "50.0%" not in pages.markdown(document(Selection(result), "audit", 5))
    assert "50.0%" in pages.markdown(document(Selection(result), "audit", 0))
