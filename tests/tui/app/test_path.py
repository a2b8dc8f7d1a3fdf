"""The whole path through the app, from a file to a finding, and back after quitting."""

import re
import shlex
import stat
from dataclasses import replace

import pytest
from driving import drive

from audit_core.checklists import load
from audit_core.errors import InputError
from audit_core.history import History
from audit_core.runner import run
from audit_core.settings import Settings
from audit_core.text import csv_text
from support import GERMAN_COLUMNS, printed, public


def test_from_launch_to_a_finding_then_quit_and_resume_without_the_data(loans, history):
    async def first(user):
        await user.type("lo")
        await user.press("enter")
        assert "200 rows" in user.sees()
        await user.press("enter")
        assert "[x] sex" in user.sees()
        await user.press("enter", "enter", "enter")
        assert "say which value helps or harms" in user.sees()
        await user.press("down", "f")
        assert "90 of 200 favourable" in user.sees()
        await user.press("enter", "r")
        assert "FLAGGED" in user.sees() and "0.50" in user.sees()
        assert user.keystrokes <= 15

        await user.press("4", "y", "p", "m")
        await user.type("ask [b]legal")
        await user.press("enter", "n")
        assert "3/73" in user.sees()
        await user.press("ctrl+q")

    drive(first, history)
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    loans.unlink()

    async def second(user):
        assert "› ·        Does the documentation say what the data is meant for?" in user.sees()
        await user.press("up")
        assert "Note: ask [b]legal" in user.sees()
        await user.press("3")
        assert "FLAGGED" in user.sees()
        await user.press("2")
        assert "There is no file" in user.sees()

    drive(second, history, resume=True)
    [audit] = History(history).audits()
    assert [answer.answer for answer in audit.answers] == ["yes", "partly", "no"]
    assert audit.get("impact_ratio", attribute="sex", group="F").value == pytest.approx(0.5)


def test_german_credit_with_names_bands_and_joins_gives_the_published_figures(history):
    async def scenario(user):
        assert "What are the columns called?" in user.sees()
        await user.type("a,b")
        await user.press("enter")
        assert "That is 2 names for 21 columns." in user.sees()
        await user.press("ctrl+u")
        await user.type(GERMAN_COLUMNS)
        await user.press("enter", "enter", "down", "enter", "enter", "f")
        assert "700 of 1,000 favourable" in user.sees()
        await user.press("enter", "home", "enter", "space", "down", "space", "space", "g")
        await user.type("male")
        await user.press("enter")
        assert "690 rows" in user.sees()
        await user.press("escape", "down", "down", "enter", "b")
        await user.type("25")
        await user.press("enter")
        assert "149 rows" in user.sees()
        await user.press("escape", "r")
        return user.app.session.audit

    audit = drive(scenario, history, Settings(data=(str(public("german.data")),)))
    assert audit.get("disparate_impact", attribute="age", group="<25").value == pytest.approx(0.821248)
    sex = audit.get("disparate_impact", attribute="personal_status", group="A92")
    assert sex.value == pytest.approx(0.896567)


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
        await user.press("2", "home", "enter", "r", "escape", "3")
        assert "have changed since these results" in user.reads()
        await user.press("r")

    drive(scenario, history, ready)
    first, second = History(history).audits()
    assert first.get("impact_ratio", attribute="sex", group="F").value == pytest.approx(0.5)
    assert second.get("impact_ratio", attribute="sex", group="M").value == pytest.approx(2)
    assert first.answers == second.answers != ()


def test_a_history_from_run_opens_on_the_overview_and_explains_itself(ready, history):
    History(history).save(run(ready))

    async def scenario(user):
        assert "Overview" in user.sees() and "FLAGGED" in user.sees()
        await user.press("question_mark")
        assert "not a legal conclusion" in user.reads()
        await user.press("escape", "enter")
        assert "impact ratio" in user.sees()
        await user.press("escape", "n", "down")
        await user.type("known")
        await user.press("escape", "right", "slash")
        await user.type("shannon")
        assert "shannon" in user.sees().lower() and "simpson" not in user.sees().lower()

    drive(scenario, history, resume=True)
    audit = History(history).latest()
    assert audit.reviews == ((audit.findings[0].key, "accepted", "known"),)


def test_a_change_that_was_not_run_is_resumed_but_never_recorded_as_the_results_settings(ready, history):
    async def first(user):
        await user.press("2", "r", "2")
        user.app.change(label="repaid")

    async def second(user):
        assert "repaid  100 of 200 favourable" in user.sees()

    drive(first, history, ready)
    assert History(history).latest().settings.label == ""
    drive(second, history, resume=True)


def test_a_fresh_start_beside_a_history_adds_to_it(ready, history):
    earlier = run(ready)
    History(history).save(earlier)

    async def scenario(user):
        assert "Go on with the last audit" in user.sees()
        await user.press("tab", "tab", "tab", "y")

    drive(scenario, history)
    first, second = History(history).audits()
    assert (first, second.kind) == (earlier, "checklist")


def test_a_new_audit_carries_answers_over_for_review(ready, history):
    async def scenario(user):
        await user.press("2", "r", "4", "y", "n")
        user.app.repeat(user.app.session.audit)
        await user.settle()
        await user.press("enter", "r", "4", "home")
        assert "yes?" in user.sees() and "2 carried over" in user.sees()
        await user.press("enter")
        assert "1 carried over" in user.sees()

    drive(scenario, history, ready)
    first, second = History(history).audits()
    assert [answer.carried for answer in (*first.answers, *second.answers)] == [False, False, False, True]
    assert second.settings == first.settings


def test_a_file_of_the_web_questionnaire_is_read_but_never_written(folder, history):
    web = folder / "web.csv"
    text = csv_text([(*load("agqc").categories, "Timestamp"), (*[0.5] * 15, "3/4/2025")])
    web.write_text(text, encoding="utf-8")

    async def scenario(user):
        assert "2025-03-04" in user.sees()
        await user.press("4", "left", "y", "s")
        assert "2025-03-04 (imported)" in user.sees()

    drive(scenario, web, resume=True)
    assert web.read_text(encoding="utf-8") == text
    assert [audit.kind for audit in History(history).audits()] == ["imported", "checklist"]


def test_a_resumed_address_is_not_connected_to_until_asked(ready, history, monkeypatch):
    opened = []

    def open_table(settings):
        opened.append(settings.data)
        raise InputError("No answer.")

    address = {"data": "nosuchdriver://ann:secret@localhost/db", "table": "loans"}
    History(history).save(replace(run(ready), settings=ready.updated(address).without_secrets()))
    monkeypatch.setattr("audit_core.readers.open_table", open_table)

    async def scenario(user):
        await user.press("2", "1")
        assert "not connected" in user.sees() and not opened
        await user.press("enter")
        await user.type("s3cr@t")
        assert "s3cr" not in user.sees()
        await user.press("enter")

    drive(scenario, history, resume=True)
    assert opened == [("nosuchdriver://ann:s3cr%40t@localhost/db",)]
    assert b"s3cr" not in history.read_bytes()


def test_own_checklist_needs_no_data_and_resumes_without_its_file(folder, history):
    own = folder / "ours.yaml"
    own.write_text(
        "title: Ours [/x]\ncategories:\n- name: One\n  questions:\n"
        "  - {id: a, text: First?}\n  - {id: b, text: Second?}\n",
        encoding="utf-8",
    )

    async def first(user):
        await user.press("down", "enter", "o")
        await user.type("ours")
        await user.press("enter", "y")

    async def second(user):
        assert "Ours [/x] 1/2" in user.sees()
        await user.press("p", "s")
        assert "75%" in user.sees()

    drive(first, history)
    own.unlink()
    drive(second, history, resume=True)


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
    assert float(audit.settings.threshold) == cut
    assert audit.get("impact_ratio", attribute="sex", group="F").value == pytest.approx(ratio)


def test_own_data_opened_from_the_demo_goes_in_the_real_history(loans, history):
    async def scenario(user):
        user.app.start_demo()
        user.app.start_demo()
        user.app.open_picked(str(loans))
        await user.settle()
        assert "last.csv saved" in user.sees()

    drive(scenario, history)
    [audit] = History(history).audits()
    assert (audit.settings.data, audit.answers) == ((str(loans),), ())


def test_the_demo_leaves_no_trace(folder, history, tmp_path):
    async def scenario(user):
        assert "FLAGGED" in user.sees() and "synthetic demo" in user.sees()
        await user.press("4", "y", "s")
        assert "2026-07-01" in user.sees() and "2026-10-01" in user.sees()
        return user.app.session.path, len(user.app.session.audits())

    path, audits = drive(scenario, history, demo=True)
    assert audits == 3
    assert not path.parent.exists()
    assert list(tmp_path.rglob("*")) == [folder]
