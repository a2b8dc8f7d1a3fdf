"""Failed saves and damage lose nothing."""

import pytest
from driving import drive

from audit_core.history import History
from audit_core.runner import run
from audit_tui.textual_internals import screen_strips


def test_a_failed_save_is_shown_and_goes_on_elsewhere(folder):
    async def scenario(user):
        await user.press("down", "enter", "y")
        assert "Your work is not saved" in user.sees()
        await user.press("escape", "n")
        assert "NOT SAVED" in user.sees()
        await user.press("ctrl+q")
        assert user.app.is_running and "quit anyway" in user.sees()
        await user.press("enter", "p")
        assert "NOT SAVED" not in user.sees()

    drive(scenario, folder / "gone" / "last.csv")
    answers = History(folder / "audit-history.csv").latest().answers
    assert [answer.answer for answer in answers] == ["yes", "no", "partly"]


def test_a_file_that_is_no_history_is_left_alone(history):
    history.write_text("name,total\nours,12\n", encoding="utf-8")

    async def scenario(user):
        await user.press("tab", "tab", "tab", "y")
        assert "This file has not been changed" in user.reads()

    drive(scenario, history)
    assert history.read_text(encoding="utf-8") == "name,total\nours,12\n"


def test_a_damaged_history_offers_its_readable_audits(ready, history, folder):
    for _ in range(2):
        History(history).save(run(ready))
    lines = history.read_bytes().splitlines(keepends=True)
    damaged = b"".join([*lines[:3], b'1,"broken\n', *lines[4:]])
    history.write_bytes(damaged)

    async def scenario(user):
        assert "damaged at line 4" in user.reads()
        await user.press("enter")
        assert "FLAGGED" in user.sees()

    drive(scenario, history, resume=True)
    assert history.read_bytes() == damaged
    assert len(History(folder / "recovered.csv").audits()) == 1


def test_new_results_are_on_the_screen_before_they_are_saved_and_not_called_saved_until_then(
    ready, history, monkeypatch
):
    async def scenario(user):
        frames, before_saving, save = [], [], History.save

        def watched(self, audit):
            before_saving.extend(frames[-1:] if audit.measurements else [])
            return save(self, audit)

        await user.press("2")
        user.app.post_display_hook = lambda: frames.append([line.text for line in screen_strips(user.app, True)])
        monkeypatch.setattr(History, "save", watched)
        await user.press("r")
        top, *rest = before_saving[0]
        assert top.split()[-1] == "saving" and "FLAGGED" in "".join(rest)
        assert "last.csv saved" in user.sees()
        assert History(history).latest().measurements == user.app.session.audit.measurements

    drive(scenario, history, ready, every_frame=True)


def test_results_that_cannot_be_saved_say_so(ready, history):
    async def scenario(user):
        await user.press("2")
        history.write_text("name,total\nours,12\n", encoding="utf-8")
        await user.press("r")
        assert "Your work is not saved" in user.sees()
        await user.press("escape")
        assert "NOT SAVED" in user.sees() and "FLAGGED" in user.sees()

    drive(scenario, history, ready)


def test_a_fault_in_drawing_new_results_does_not_lose_them(ready, history, monkeypatch):
    async def scenario(user):
        monkeypatch.setattr("audit_core.views.sections.filled_titles", lambda audit: 1 / 0)
        await user.press("2", "r")

    with pytest.raises(ZeroDivisionError):
        drive(scenario, history, ready)
    assert History(history).latest().measurements == run(ready).measurements


def test_saving_the_users_place_gathers_no_problem_again(ready, history, monkeypatch):
    async def scenario(user):
        await user.press("2", "r")
        monkeypatch.setattr("audit_core.result.audit.gather", lambda audit: pytest.fail("gathered again"))
        await user.press("right")

    drive(scenario, history, ready)
    [saved] = History(history).listing()
    assert saved.audit.place == "results/balance" and "1 flagged problem" in saved.summary
