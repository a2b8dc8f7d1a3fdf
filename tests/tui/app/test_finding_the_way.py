"""Places where a newcomer would hesitate."""

import os
import sqlite3
from contextlib import closing

from driving import drive

from audit_core.history import History
from audit_tui.textual_internals import screen_strips


def test_typing_in_a_list_takes_the_named_column_before_one_that_holds_the_word(folder, history):
    rows = "".join(f"{'FM'[n % 2]},site {n % 2},{n % 3},1,2,3,4,5\n" for n in range(60))
    (folder / "wide.csv").write_text(f"sex,remark,site,a,b,c,d,e\n{rows}", encoding="utf-8")

    async def scenario(user):
        await user.type("wide\r")
        await user.press("enter", "up", "enter")
        await user.type("site")
        assert "remark" in user.sees()
        await user.press("enter")
        assert user.app.session.settings.protected == ("sex", "site")

    drive(scenario, history)


def test_the_list_of_files_leaves_out_reports_and_opens_a_sqlite_file(folder, history):
    (folder / "audit-report.html").touch()
    with closing(sqlite3.connect(folder / "bank.db")) as database:
        database.execute("CREATE TABLE clients AS SELECT 'F' AS sex")

    async def scenario(user):
        assert "bank.db" in user.sees() and "audit-report" not in user.sees()
        await user.type("bank\r")
        assert "Choose from: clients" in user.reads()

    drive(scenario, history)


def test_picking_a_history_goes_on_with_it(ready, folder, history):
    drive(lambda user: user.press("2", "r"), folder / "spring.csv", ready)

    async def scenario(user):
        await user.type("spring\r")
        assert "FLAGGED" in user.sees() and user.app.session.path.name == "spring.csv"

    drive(scenario, history)
    assert not history.exists()


def test_a_repeat_is_not_compared_until_it_has_something_of_its_own(ready, history):
    async def scenario(user):
        await user.press("2", "r", "4", "y", "6", "enter", "down", "down", "enter", "enter", "6")
        assert "[not run yet] [current]" in user.sees()
        await user.press("right")
        assert "This takes two audits" in user.sees()
        await user.press("4", "home", "enter")

    drive(scenario, history, ready)
    assert [saved.kind for saved in History(history).listing()] == ["audit", "checklist"]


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
