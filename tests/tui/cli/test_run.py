"""The command as outside scripts see it."""

import csv
import io
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from audit_core import Settings, audit
from support import ROOT, command, printed, public, rates_csv

COUNTED = ("--protected", "g", "--prediction", "p", "--favourable", "1", "--count", "n")
FIELDS = "dimension,model,variant,attribute,group,item,metric,value,low,high,n,verdict"


@pytest.fixture
def biased(saved):
    return saved(rates_csv(A=(12, 40), B=(48, 80)))


def test_json_is_what_the_api_gives(biased):
    found = printed("run", biased, *COUNTED)
    result = audit(biased, protected="g", prediction="p", favorable=1, count="n")
    assert (list(found), found["format"]) == (["format", "run", "measurements", "findings", "problems"], 1)
    assert [tuple(figure.values()) for figure in found["measurements"]] == [
        figure.row() for figure in result.measurements
    ]
    assert ",".join(found["measurements"][0]) == FIELDS


def test_equal_data_gives_equal_csv_and_no_formula(saved):
    rows = ["=1+1,1,5", "=1+1,0,9", "@b,1,7", "-1,0,3"]
    first, second = (
        command("run", saved("\n".join(["g,p,n", *order])), *COUNTED, "--format", "csv").stdout
        for order in (rows, rows[::-1])
    )
    assert first == second and first.startswith(FIELDS + "\n")
    assert {row["group"] for row in csv.DictReader(io.StringIO(first))} == {"", "'=1+1", "'@b", "-1"}


def test_the_table_leads_with_scores_and_shows_text_as_text(saved):
    path = saved(rates_csv(**{"[/x]\x1b[31m": (12, 40), "é": (48, 80)}))
    done = command("run", path, *COUNTED, env=os.environ | {"LC_ALL": "C"})
    assert done.stdout.index("Fairness") < done.stdout.index("FLAGGED")
    assert "[/x]" in done.stdout and "\x1b" not in done.stdout and done.stdout.isascii()


@pytest.mark.parametrize(("gate", "status"), [("flagged", 1), ("Warning,flagged", 1), ("undefined", 0), ("flaged", 2)])
def test_fail_on(biased, gate, status):
    assert command("run", biased, *COUNTED, "--fail-on", gate).returncode == status


def test_a_spec_holds_the_same_settings_and_options_win(saved, tmp_path):
    saved("g,age,p\nA,20,no\nB,40,yes\n", "specs/loans.csv")
    spec = saved("data: loans.csv\nprotected:\n  - g\n  - age: 25\nprediction: p\nfavourable: yes\n", "specs/a.yaml")
    settings = printed("run", "--spec", spec, "--adverse", "no", cwd=tmp_path)["run"]["settings"]
    data = [str(spec.with_name("loans.csv"))]
    assert settings == {"data": data, "protected": ["g", "age:25"], "prediction": "p", "adverse": ["no"]}


def test_the_shown_command_repeats_the_audit(saved):
    path = saved("it's,p\n$x,1\n-y,0\n", "a b.csv")
    result = audit(path, protected="it's", prediction="p", adverse=1, reference="it's=-y", confidence=0.9, ll144=True)
    again = printed(*shlex.split(result.settings.command())[1:])
    assert Settings().updated(again["run"]["settings"]) == result.settings


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("protectd: g", "Did you mean 'protected'"),
        ("protected: [g", "not valid YAML"),
        ("protected: g\nprotected: h", "line 2 repeats"),
        ("- g", "not a spec"),
        ("seed: many", "whole number"),
        ("trust-model: true", "no setting named"),
        ("data: absent.csv\nprotected: g", "no file absent.csv"),
    ],
)
def test_bad_input_gets_a_cause_and_no_traceback(saved, spec, words):
    done = command("run", "--spec", saved(spec, "spec.yaml"))
    assert (done.returncode, done.stdout, words in done.stderr, "Traceback" in done.stderr) == (2, "", True, False)


def test_a_file_that_is_not_a_history_is_left_alone(biased):
    before = biased.read_bytes()
    assert command("run", biased, *COUNTED, "--history", biased).returncode == 2
    assert biased.read_bytes() == before


def test_the_demo_shows_what_was_planted_and_saves_nothing(tmp_path, biased):
    (tmp_path / "empty").mkdir()
    findings = printed("run", "--demo", cwd=tmp_path / "empty")["findings"]
    assert (findings[0]["verdict"], findings[0]["group"]) == ("flagged", "<25")
    assert any(f["dimension"] == "proxies" and "occupation" in f["message"] for f in findings)
    assert not list((tmp_path / "empty").iterdir())
    command("run", biased, *COUNTED, "--history", tmp_path / "real.csv")
    assert "never added" in command("run", "--demo", "--history", tmp_path / "real.csv").stderr


def test_the_demo_can_be_verified(tmp_path):
    command("run", "--demo", "--with", "consistency", "--history", tmp_path / "h.csv")
    assert command("verify", tmp_path / "h.csv").returncode == 0


def test_a_gate_that_could_compare_no_ratio_does_not_pass(biased, tmp_path):
    command("run", biased, *COUNTED, "--history", tmp_path / "h.csv")
    command("run", biased, *COUNTED[:4], "--adverse", "0", "--count", "n", "--history", tmp_path / "h.csv")
    done = command("compare", tmp_path / "h.csv", "--fail-on", "worsened")
    assert (done.returncode, "is the same" in done.stdout) == (2, False)


def test_a_default_audit_opens_no_socket_and_imports_nothing_heavy(biased, tmp_path):
    script = (
        "import atexit, sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and print('USED', event))\n"
        "heavy = {'pandas', 'numpy', 'scipy', 'sklearn', 'textual'}\n"
        "atexit.register(lambda: print('LOADED', sorted(heavy & set(sys.modules))))\n"
        "from audit_tui.cli import main\nmain()"
    )
    words = [sys.executable, "-c", script, "run", biased, *COUNTED, "--history", tmp_path / "h.csv"]
    output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert "USED" not in output and "LOADED []" in output


def test_duckdb_cannot_fetch_extensions():
    from audit_core.readers.workspace import Workspace

    settings = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    assert Workspace().rows(settings) == [("false",), ("false",)]


def test_temporary_files_are_private_and_go_when_the_command_is_ended(tmp_path):
    words = [sys.executable, "-m", "audit_tui", "run", "-", "--protected", "g"]
    # Under nohup the command would inherit, and honour, the wish to ignore the signal.
    options = {
        "env": os.environ | {"TMPDIR": str(tmp_path)},
        "preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    }
    with subprocess.Popen(words, stdin=subprocess.PIPE, **options) as waiting:
        while not list(tmp_path.glob("*/*")) and waiting.poll() is None:
            time.sleep(0.02)
        assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}
        waiting.send_signal(signal.SIGHUP)
        waiting.wait(30)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_during_a_query_is_an_interruption_not_a_fault():
    script = (
        "import os, signal, threading\n"
        "from audit_core.readers.workspace import Workspace\n"
        "workspace = Workspace()\n"
        "threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "try: workspace.rows('SELECT sum(hash(i)) FROM range(1000000000000) r(i)')\n"
        "except KeyboardInterrupt: print(workspace.rows('SELECT 7'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60) == "[(7,)]\n"


def test_a_mistyped_command_is_not_taken_for_a_file():
    done = command("compar", "h.csv")
    assert (done.returncode, "'compare'" in done.stderr) == (2, True)


def test_without_a_terminal_the_app_points_to_run():
    done = command(stdin=subprocess.DEVNULL)
    assert (done.returncode, "audit-tui run" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("spec", "data", "rows"),
    [
        ("german-credit", "german.data", 1000),
        ("credit-default", "UCI_Credit_Card.csv", 30000),
        ("compas", "compas_for_aequitas.csv", 7214),
    ],
)
def test_the_examples_run_beside_their_data(spec, data, rows):
    found = printed("run", "--spec", ROOT / "examples" / f"{spec}.yaml", cwd=public(data).parent)
    assert found["measurements"][0]["value"] == rows


def test_the_command_names_the_options_that_a_report_leaves_out(saved, tmp_path):
    path = saved(rates_csv(Männer=(12, 40), Frauen=(48, 80), unknown=(20, 40)), encoding="cp1252")
    done = command("run", path, *COUNTED, "--history", tmp_path / "h.csv")
    assert "Windows-1252 was assumed" in done.stderr and "--encoding" in done.stderr
    assert "--known V" in done.stdout
    command("report", tmp_path / "h.csv", "-o", tmp_path / "r.md")
    report = (tmp_path / "r.md").read_text(encoding="utf-8").replace("\\", "")
    assert "Windows-1252 was assumed" in report and "--encoding" not in report and "--known" not in report
