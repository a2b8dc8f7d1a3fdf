"""The study as people reach it: the commands, history, reports and the app."""

import csv
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from driving import drive

from audit_core import History, Settings, verify, write_report
from support import command, printed

STUDY = ("--protected", "group", "--label", "repaid", "--favourable", "yes", "--seeds", 2)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def test_the_study_command_exports_its_runs_and_can_be_verified(applicants, tmp_path):
    data = saved(applicants([150, 50]), tmp_path / "loans.csv")
    runs, history = tmp_path / "runs.csv", tmp_path / "history.csv"
    result = printed("study", data, *STUDY, "--runs", runs, "--history", history)
    with runs.open(encoding="utf-8") as file:
        assert sum(row["shape"] != "Observed" for row in csv.DictReader(file)) == 14
    assert runs.stat().st_mode & 0o777 == 0o600
    [audit] = History(history).audits()
    assert audit.to_dict()["measurements"] == result["measurements"]
    assert not verify(audit).differences
    write_report(history, tmp_path / "study.html")
    assert "Unfairness against balance" in (tmp_path / "study.html").read_text(encoding="utf-8")


def test_split_first_is_still_an_option_and_is_never_ignored(applicants, tmp_path):
    data = saved(applicants([150, 50]), tmp_path / "loans.csv")
    assert (
        printed("study", data, *STUDY, "--split-first")["measurements"]
        == printed("study", data, *STUDY)["measurements"]
    )
    done = command("study", data, *STUDY, "--split-first", "--resample-first")
    assert (done.returncode, "contradict" in done.stderr) == (2, True)


def test_studies_that_release_0_1_0_saved_keep_their_order(applicants, tmp_path):
    """The fixture holds one with that release's default and one with --split-first. Never write it again."""
    applicants([150, 50]).to_csv(tmp_path / "loans.csv", index=False, lineterminator="\n")
    path = shutil.copy(Path(__file__).with_name("format-1-studies.csv"), tmp_path)
    history = History(path)
    for audit in history.audits():
        history.save(replace(audit, place="history"))
    for audits in (History(Path(__file__).with_name("format-1-studies.csv")).audits(), History(path).audits()):
        assert ["--resample-first" in each.settings.command("study") for each in audits] == [True, False]
        assert all(verify(each, tmp_path).agrees for each in audits)


def test_the_runs_never_replace_the_data(applicants, tmp_path):
    data = saved(applicants([150, 50]), tmp_path / "loans.csv")
    before = data.read_bytes()
    done = command("study", data, *STUDY, "--runs", data)
    assert (done.returncode, data.read_bytes()) == (2, before)
    assert "another name" in done.stderr


def test_the_study_in_the_app_leaves_the_audits_settings_alone(applicants, tmp_path):
    data = saved(applicants([150, 50]), tmp_path / "loans.csv")
    settings = Settings(data=(str(data),), protected=("group",), label="repaid", favourable=("yes",), within="housing")

    async def scenario(user):
        user.app.session.folder = tmp_path
        await user.press("5", "right", "enter", "ctrl+u", "backspace", "backspace", "backspace")
        await user.type("2")
        await user.press("enter", "end", "enter", "enter")
        assert "imbalance in group" in user.reads()
        await user.press("w", "enter")
        assert user.app.session.settings.seeds == 100
        return user.app.session.latest("study")

    audit = drive(scenario, tmp_path / "history.csv", settings)
    assert shlex.split(audit.settings.command("study"))[3:] == [
        *map(str, STUDY[:6]), "--model", "logistic", "--attribute", "group", "--seeds", "2"
    ]  # fmt: skip
    assert len((tmp_path / "study-runs.csv").read_text(encoding="utf-8").splitlines()) == 17
