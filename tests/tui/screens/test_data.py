"""The preview, and how a file is read."""

import re

from driving import drive

from audit_core.readers.table import SourceTable
from audit_core.settings import Settings
from audit_core.text import csv_text
from audit_tui.widgets.preview import BLOCK


def test_a_long_wide_file_is_paged_and_long_cells_are_clipped(folder, history):
    rows = [[f"c{n}" for n in range(60)], *([f"row{row}", "x" * 500, *range(58)] for row in range(1, 701))]
    (folder / "wide.csv").write_text(csv_text(rows), encoding="utf-8")

    async def scenario(user):
        assert "x…" in user.sees() and "of 60" in user.sees()
        await user.press(*["pagedown"] * 60)
        assert "700  row700" in user.sees()
        await user.press("home", "right", "right")
        assert "Columns 3 to" in user.sees() and "\n       1 " in user.sees()

    drive(scenario, history, Settings(data=("wide.csv",)))


def test_a_second_file_is_joined_from_the_reading_dialog(loans, folder, history):
    keys = [f"{sex}{n}" for sex in "FM" for n in range(100)]
    (folder / "second.csv").write_text(csv_text([("id", "said"), *((k, "go") for k in keys)]), encoding="utf-8")

    async def scenario(user):
        await user.press("r", "end", "up", "up", "enter")
        await user.type("sec")
        await user.press("enter", "enter", "down", "enter", "enter")
        assert "said" in user.sees() and "Joined with" in user.reads()

    drive(scenario, history, Settings(data=(str(loans),)))


def test_the_preview_holds_one_block_however_far_it_is_paged(folder, history):
    (folder / "long.csv").write_text(csv_text([("n", "m"), *((n, -n) for n in range(1, 2001))]), encoding="utf-8")

    async def scenario(user):
        table, asked = user.app.session.table, []
        read = table.preview
        table.preview = lambda start, size: asked.append(size) or read(start, size)
        await user.press(*["pagedown"] * 40)
        rows = re.findall(r"(\d+) +(\d+) +-(\d+)\n", user.sees())
        assert len(rows) > 10 and all(int(number) > 400 and number == n == m for number, n, m in rows)
        await user.press("home")
        assert "-1\n" in user.sees()
        return asked

    asked = drive(scenario, history, Settings(data=("long.csv",)))
    assert len(asked) > 2 and set(asked) == {300}


def test_the_first_rows_do_not_wait_for_the_profile(folder, history, monkeypatch):
    (folder / "d.csv").write_text(csv_text([("a", "b"), ("first", 1), ("second", 2)]), encoding="utf-8")
    asked, preview = [], SourceTable.preview
    monkeypatch.setattr(SourceTable, "preview", lambda self, *page: asked.append(page[1]) or preview(self, *page))

    async def scenario(user):
        await user.type("d.csv\r")
        assert "first" in user.sees() and user.app.session.profile

    drive(scenario, history)
    assert asked[0] == BLOCK < asked[-1]


def test_a_model_is_listed_before_the_data_beside_it(ready, folder, history):
    (folder / "model.txt").touch()

    async def scenario(user):
        await user.press("5", "down", "enter")
        assert "› model.txt" in user.sees() and "loans.csv" in user.sees()

    drive(scenario, history, ready)


def test_the_name_of_the_history_takes_the_room_that_there_is(ready, folder):
    async def scenario(user):
        await user.press("2", "r")
        assert re.search("Data ✓ .* History +hiring.csv saved$", user.sees(), re.MULTILINE)

    drive(scenario, folder / "hiring.csv", ready)
