"""The results, and what is opened from them."""

import os
import re
import shlex

import pytest
from driving import drive

from audit_core.history import History
from audit_tui.textual_internals import screen_strips
from support import printed


def test_the_command_shown_repeats_the_audit(ready, history, folder):
    async def scenario(user):
        await user.press("2", "r", "c", "c")
        copied = user.app.clipboard
        await user.press("s", "enter")
        return copied, user.app.session.audit

    copied, audit = drive(scenario, history, ready)
    assert (folder / "audit.sh").read_text(encoding="utf-8") == copied
    assert printed(*shlex.split(copied)[1:])["measurements"] == audit.to_dict()["measurements"]


def test_a_changed_reference_reads_nothing_and_overwrites_nothing(ready, history):
    async def scenario(user):
        await user.press("2", "r", "4", "y")
        user.app.session.table.count = lambda *_: pytest.fail("the file was read again")
        await user.press("2", "home", "down", "enter", "r", "escape", "3")
        assert "have changed since these results" in user.reads()
        await user.press("r")

    drive(scenario, history, ready)
    first, second = History(history).audits()
    assert first.get("impact_ratio", attribute="sex", group="F").value == pytest.approx(0.5)
    assert second.get("impact_ratio", attribute="sex", group="M").value == pytest.approx(2)
    assert first.answers == second.answers != ()


def test_the_threshold_explorer_follows_the_keys(ready, history):
    async def scenario(user):
        await user.press("2", "r", "t")
        # At 0.5, 50 women and 70 men are selected; everyone from rank 50 up repaid.
        assert "0.71" in user.sees() and "90.0%" in user.sees()
        await user.press(*["right"] * 10)
        [cut] = map(float, re.findall(r"at or above ([\d.]+)", user.sees()))
        women, men = (100 + lift - round(100 * cut) for lift in (0, 20))
        assert cut > 0.5 and f"lowest impact ratio {women / men:.2f}" in user.sees()
        await user.press("enter")
        return user.app.session.audit, cut, women / men

    options = {"prediction": "", "score": "rating", "threshold": "0.5", "label": "repaid"}
    audit, cut, ratio = drive(scenario, history, ready.updated(options))
    assert float(audit.settings.options()["threshold"]) == cut
    assert audit.get("impact_ratio", attribute="sex", group="F").value == pytest.approx(ratio)


def test_short_details_leave_the_results_in_sight_and_a_bar_is_never_reversed(ready, history):
    async def scenario(user):
        await user.press("2", "r", "right")
        bars = [part for strip in screen_strips(user.app) for part in strip if "█" in part.text]
        assert bars and not any(part.style.reverse for part in bars)
        await user.press("enter")
        assert "Details" in user.sees() and "Overview  Balance" in user.sees()

    drive(scenario, history, ready)


def test_in_a_read_only_folder_the_report_is_offered_at_home(ready, folder, tmp_path, monkeypatch):
    # Permissions do not bind root, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda path, mode: not os.path.samefile(path, folder))  # noqa: PTH121
    drive(lambda user: user.press("2", "r", "e", "enter"), tmp_path / "last.csv", ready)
    assert (tmp_path / "audit-report.html").exists()


def test_the_summary_of_local_law_144_offers_to_add_its_tables(ready, history):
    async def scenario(user):
        await user.press("2", "r", "e", "down", "enter", "down", "down", "down", "enter")
        assert "Add the tables?" in user.sees()
        await user.press("enter")
        assert "Selection rates by sex" in user.sees()
        await user.press("e", "down", "enter", "down", "down", "down", "enter")
        assert "ll144-report.html" in user.sees() and "Add the tables?" not in user.sees()

    drive(scenario, history, ready)
