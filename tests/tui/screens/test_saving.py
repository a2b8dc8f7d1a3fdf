"""Failed saves and damage lose nothing."""

from driving import drive

from audit_core.history import History
from audit_core.runner import run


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
