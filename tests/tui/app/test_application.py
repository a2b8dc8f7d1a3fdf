"""The whole path through the app, from a file to a finding, and back after quitting."""

import stat
from pathlib import Path

import pytest
from driving import drive

from audit_core.checklists import load
from audit_core.history import History
from audit_core.runner import run
from audit_core.settings import Settings
from audit_core.text import csv_text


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
        await user.press("up", "up")
        assert "Note: ask [b]legal" in user.sees()
        await user.press("3")
        assert "FLAGGED" in user.sees()
        await user.press("2")
        assert "There is no file" in user.sees()

    drive(second, history, resume=True)
    [audit] = History(history).audits()
    assert [answer.answer for answer in audit.answers] == ["yes", "partly", "no"]
    assert audit.get("impact_ratio", attribute="sex", group="F").value == pytest.approx(0.5)


def test_a_history_from_run_opens_on_the_overview_and_explains_itself(ready, history):
    History(history).save(run(ready))

    async def scenario(user):
        assert "Overview" in user.sees() and "FLAGGED" in user.sees()
        await user.press("question_mark")
        assert "not a legal conclusion" in user.reads()
        await user.press("escape", "enter")
        assert "Evidence" in user.sees() and "Decisions by sex" in user.sees()
        await user.press("escape", "n", "down")
        await user.type("known")
        await user.press("escape", "right", "slash")
        await user.type("shannon")
        assert "shannon" in user.sees().lower() and "simpson" not in user.sees().lower()

    drive(scenario, history, resume=True)
    audit = History(history).latest()
    assert [review[:3] for review in audit.reviews] == [(audit.problems[0].key, "accepted", "known")]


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


def grown(settings):
    with Path(settings.data[0]).open("r+") as file:
        file.write(file.readlines()[-1])


def test_a_fresh_start_carries_answers_over_as_the_command_does(ready, history):
    async def answering(user):
        await user.press("2", "r", "4", "y", "n")

    async def auditing_again(user):
        await user.press("2", "r")

    drive(answering, history, ready)
    grown(ready)
    drive(auditing_again, history, ready)
    first, second = History(history).audits()
    assert len(first.answers) == 2
    assert [(answer.answer, answer.carried) for answer in second.answers] == [(a.answer, True) for a in first.answers]


def test_answers_carry_over_after_a_first_run_without_the_outcome(ready, history):
    async def balance_first(user):
        await user.press("2", "r")
        user.app.change(prediction=ready.prediction, favourable=ready.favourable)
        await user.press("2", "r")

    drive(lambda user: user.press("2", "r", "4", "y", "n"), history, ready)
    grown(ready)
    drive(balance_first, history, Settings(data=ready.data, protected=ready.protected))
    assert [[answer.carried for answer in each.answers] for each in History(history).audits()] == [
        [False] * 2,
        [],
        [True] * 2,
    ]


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


def test_own_data_opened_from_the_demo_goes_in_the_real_history(loans, history):
    async def scenario(user):
        user.app.start_demo("credit")
        user.app.start_demo("credit")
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

    path, audits = drive(scenario, history, demo="credit")
    assert audits == 3
    assert not path.parent.exists()
    assert list(tmp_path.rglob("*")) == [folder]


def test_markup_and_escape_codes_stay_text_on_every_screen(folder, history):
    groups = ("[young]", "[/x]", "\x1b[31mred")
    rows = [("sex [/yr", "ok [b]"), *((groups[n % 3], "[y]" if n % 3 or n < 20 else "[/n]") for n in range(300))]
    (folder / "[a]\x1b.csv").write_text(csv_text(rows), encoding="utf-8")

    async def scenario(user):
        async def shows(text, *keys):
            await user.press(*keys)
            assert text in user.sees() and "\x1b" not in user.sees()

        await shows("[a]?.csv")
        await user.type("[a")
        await shows("?[31mred", "enter")
        await shows("sex [/yr", "enter")
        await shows("[/n]", "enter", "enter", "f")
        await shows("The groups of sex [/yr", "enter", "home", "down", "enter")
        await shows("[young]", "escape", "r")
        await shows("[young]", "enter")
        await shows("[young]", "escape", "right")
        await user.press("1", "o")
        await user.type("[/no]such")
        await shows("[/no]such", "enter")

    drive(scenario, history)


def test_escape_and_half_an_arrow_key_discard_nothing(ready, history):
    async def scenario(user):
        await user.press("4", "m")
        await user.type("half a thou")
        await user.press("escape")
        await user.type("[A[B[C[DOA")
        assert "Note: half a thou" in user.sees()
        await user.press("2", "end", "enter", "ctrl+u")
        await user.type("42")
        await user.press("escape", "enter", "enter")
        return user.app.session

    session = drive(scenario, history, ready)
    assert session.settings.seed == 42
    assert [(answer.answer, answer.note) for answer in session.audit.answers] == [("", "half a thou")]


def test_the_mouse_picks_steps_tabs_and_rows(ready, history):
    async def scenario(user):
        await user.click("Columns")
        await user.click("Run the audit")
        await user.click("Fairness")
        assert "Decisions by sex" in user.sees()
        await user.click("More")
        assert "Imbalance study" in user.sees()

    drive(scenario, history, ready)


def test_every_step_survives_resizing(ready, history):
    async def scenario(user):
        await user.press("2", "r")
        for step in "1234":
            await user.press(step)
            for size in ((30, 8), (160, 50), (80, 24)):
                await user.pilot.resize_terminal(*size)
            assert "ctrl+q quit" in user.sees()
        await user.press("3")
        assert "FLAGGED" in user.sees()

    drive(scenario, history, ready)


def test_picking_a_history_goes_on_with_it(ready, folder, history):
    drive(lambda user: user.press("2", "r"), folder / "spring.csv", ready)

    async def scenario(user):
        await user.type("spring\r")
        assert "FLAGGED" in user.sees() and user.app.session.path.name == "spring.csv"

    drive(scenario, history)
    assert not history.exists()


def test_groups_that_look_like_people_can_be_vouched_for(saved, history):
    rows = "".join(f"people {n % 16},{'AB'[n % 2]},{n % 3 == 0}\n" for n in range(640))
    settings = Settings(data=(str(saved(f"kin,g,ok\n{rows}")),), protected=("kin", "g"))

    async def scenario(user):
        await user.press("2", "r")
        assert "would single people out" in user.reads() and "codes" not in user.reads()
        await user.press("down", "enter", "r")

    drive(scenario, history, settings)
    assert len(History(history).latest().select("balance", attribute="kin", metric="count")) == 16
