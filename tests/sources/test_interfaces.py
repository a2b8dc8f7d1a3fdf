"""The source audit as people reach it: the commands, history, reports and the app."""

import json
import shlex
from pathlib import Path

from driving import drive

from audit_core import History, Settings, verify, write_report
from support import command

STUDY = ("--protected", "group", "--label", "repaid", "--favourable", "yes", "--seeds", 2)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def test_sources_in_the_app_match_the_command_and_reach_the_report(news, tmp_path):
    frame = news({"North": "plain", "Mail & Post": "plain", "[/b]<i>": "other"})
    data = saved(frame, tmp_path / "news.csv")

    async def scenario(user):
        await user.press("5", "left", "enter", "down", "enter", "down", "enter", "down", "down", "enter")
        await user.press("down", "enter", "end", "space", "enter", "end", "enter")
        assert "Flagged overall: [/b]<i>." in user.reads()

    drive(scenario, tmp_path / "history.csv", Settings(data=(str(data),)))
    [audit] = [each for each in History(tmp_path / "history.csv").audits() if each.kind == "sources"]
    done = command(*shlex.split(audit.settings.command("sources"))[1:], "--format", "json", "--fail-on", "flagged")
    assert done.returncode == 1
    assert json.loads(done.stdout)["measurements"] == audit.to_dict()["measurements"]
    write_report(tmp_path / "history.csv", tmp_path / "news.html")
    page = (tmp_path / "news.html").read_text(encoding="utf-8")
    assert "Similarity on event 2" in page
    assert "[/b]<i>" not in page


def test_an_audit_that_release_0_1_0_saved_counted_style_and_is_verified(news, tmp_path):
    frame = news({"North": "plain", "South": "plain", "Stray": "spin"}, events=2)
    frame.to_csv(tmp_path / "news.csv", index=False, lineterminator="\n")
    [audit] = History(Path(__file__).with_name("format-1-sources.csv")).audits()
    assert audit.settings.keep_style
    assert verify(audit, tmp_path).agrees
