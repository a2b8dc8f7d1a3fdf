"""No option is ignored, and a gate looks where it is told to."""

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from audit_core import audit
from audit_core.errors import InputError
from audit_core.result import Audit, Measurement
from audit_tui.cli import COMMANDS, build
from audit_tui.cli.gate import closes, gates
from support import command, rates_csv

COUNTED = ("--protected", "g", "--prediction", "p", "--favourable", "1", "--count", "n")
OPTIONS = {"protected": "g", "prediction": "p", "favourable": 1, "count": "n"}


def run(*words):
    return CliRunner().invoke(build([words[0]]), list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_that_takes_one_value_is_refused_twice(name):
    found = typer.main.get_command(build([name])).commands[name]
    single = [p for p in found.params if p.opts[0].startswith("-") and not (p.multiple or p.is_flag)]
    assert single
    for option in single:
        with pytest.raises(InputError, match=f"{option.opts[0]}.* takes one value"):
            found.make_context(name, [f"{option.opts[0]}=1", option.opts[-1], "2"])


def test_repeating_is_bad_usage_only_for_a_single_value(saved):
    path = saved(rates_csv(A=(12, 40), B=(48, 80)))
    done = command("run", path, *COUNTED, "--seed", "1", "--seed", "2")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--seed takes one value" in done.stderr
    assert run("run", path, *COUNTED, "--missing", "--seed", "--missing", "x", "--seed", "1").exit_code == 0


@pytest.mark.parametrize("twice", ["seed: 1\nseed: 2", "header_row: 1\nheader-row: 2", "favourable: a\nfavorable: b"])
def test_a_spec_gives_each_setting_once(saved, twice):
    with pytest.raises(InputError, match=r"repeats|given twice"):
        audit(spec=saved(twice, "spec.yaml"))


@pytest.mark.parametrize(
    ("kind", "option", "value"),
    [
        ("csv", "key", "g"),
        ("frame", "key", "g"),
        ("csv", "sheet", "2"),
        ("xlsx", "delimiter", "tab"),
        ("xlsx", "encoding", "cp1252"),
        ("jsonl", "header_row", 2),
        ("frame", "columns", "a,b,c"),
    ],
)
def test_a_reading_option_that_has_no_use_is_refused(tmp_path, kind, option, value):
    frame = pd.DataFrame({"g": list("aabb"), "p": [0, 1, 0, 1], "n": [5, 6, 7, 8]})
    data = frame if kind == "frame" else tmp_path / f"data.{kind}"
    if kind == "jsonl":
        frame.to_json(data, orient="records", lines=True)
    elif kind != "frame":
        (frame.to_csv if kind == "csv" else frame.to_excel)(data, index=False)
    assert audit(data, **OPTIONS).measurements
    with pytest.raises(InputError, match="--" + option.replace("_", "-")):
        audit(data, **OPTIONS, **{option: value})


@pytest.fixture
def biased_labels(saved):
    """Both groups are selected at one half, and the labels favour b."""
    cells = [
        f"{g},{y},{p},{n}" for g, y, n in (("a", 1, 300), ("a", 0, 700), ("b", 1, 600), ("b", 0, 400)) for p in "01"
    ]
    return saved("\n".join(["g,y,p,n", *cells]))


@pytest.mark.parametrize(
    ("names", "status"),
    [
        (["flagged"], 1),
        (["flagged:impact_ratio"], 0),
        (["flagged:balance,warning:impact_ratio"], 0),
        (["flagged:impact_ratio", "Flagged: Bias"], 1),
        (["flagged:proxies", "flagged:disparate_impact"], 1),
    ],
)
def test_a_gate_can_be_limited(biased_labels, names, status):
    words = [word for name in names for word in ("--fail-on", name)]
    assert run("run", biased_labels, *COUNTED, "--label", "y", *words).exit_code == status


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ("flagged:impact_ration", "Did you mean 'impact_ratio'"),
        ("flagged:", "no dimension or metric"),
        ("", "empty"),
        ("flagged:fpr_ratio", "did not measure 'fpr_ratio'"),
        ("flagged:bias", "did not measure 'bias'"),
    ],
)
def test_a_gate_with_nothing_to_look_at_does_not_pass(biased_labels, gate, message):
    with pytest.raises(InputError, match=message):
        run("run", biased_labels, *COUNTED, "--fail-on", gate)


def test_a_gate_on_a_figure_without_verdicts_says_so(biased_labels):
    assert "has any verdict" in run("run", biased_labels, *COUNTED, "--fail-on", "flagged:selection_rate").stderr


@pytest.mark.parametrize(
    ("dimension", "item", "metric", "expected"),
    [
        ("fairness", "impact_ratio", "widest_ratio", True),
        ("fairness", "fpr_ratio", "widest_ratio", False),
        ("fairness", "Sales", "widest_stratum_ratio", True),
        ("bias", "Sales", "widest_stratum_ratio", False),
        ("fairness", "Sales", "impact_ratio", True),
    ],
)
def test_a_gate_on_a_ratio_covers_every_comparator_and_finding(dimension, item, metric, expected):
    clear = Measurement("fairness", attribute="g", group="a").of("impact_ratio", 0.95, 0.9, 1, verdict="clear")
    flag = clear.at(dimension=dimension, item=item, metric=metric, verdict="flagged")
    for result in (
        Audit(measurements=(clear, flag)),
        Audit(measurements=(clear,), findings=(flag.finding("x", "flagged", ""),)),
    ):
        assert closes(gates(["flagged:impact_ratio"]), result) == expected


def test_gates_of_compare_and_checklist(saved, tmp_path):
    history = tmp_path / "history.csv"
    for hits in (600, 300):
        run("run", saved(rates_csv(A=(hits, 1000), B=(610, 1000))), *COUNTED, "--history", history)
    statuses = {"worsened:impact_ratio": 1, "worsened:balance": 0, "flagged:fairness": 1, "flagged:balance": 0}
    assert {gate: run("compare", history, "--fail-on", gate).exit_code for gate in statuses} == statuses
    with pytest.raises(InputError, match="nothing to judge"):
        run("compare", history, "--fail-on", "worsened:fpr_ratio")
    answers = saved(run("checklist", "dataset", "--blank").stdout.replace(",,,,\n", ",yes,,,\n", 1), "answers.csv")
    assert run("checklist", "dataset", "--answers", answers, "--fail-on", "inconclusive:checklist").exit_code == 1
    with pytest.raises(InputError, match="only prints"):
        run("checklist", "dataset", "--blank", "--fail-on", "inconclusive")


def test_a_file_that_ends_early_is_not_taken_for_a_closed_gate(monkeypatch):
    def cut_short(*_, **__):
        raise EOFError

    monkeypatch.setattr("audit_core.runner.run", cut_short)
    with pytest.raises(RuntimeError, match="EOFError"):
        CliRunner().invoke(build(["run"]), ["run", "data.csv"], catch_exceptions=False)
