"""Odd text, failed saves, damage and stray keys lose nothing."""

from driving import drive

from audit_core.history import History
from audit_core.runner import run
from audit_core.settings import Settings
from audit_core.text import csv_text
from audit_tui.widgets.field import masked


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
        await shows("The groups of sex [/yr", "enter", "home", "enter")
        await shows("[young]", "escape", "r")
        await shows("[young]", "enter")
        await shows("[young]", "escape", "right")
        await user.press("1", "o")
        await user.type("[/no]such")
        await shows("[/no]such", "enter")

    drive(scenario, history)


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


def test_keys_that_arrive_in_one_packet_act_in_order(ready, history):
    async def scenario(user):
        await user.type("4ymno, not yet\rp3")
        assert "2 of 13 questions answered" in user.reads()
        await user.press("ctrl+p")
        await user.type("run the\r")
        assert "FLAGGED" in user.sees()
        await user.type("4mhalf a n")
        await user.press("ctrl+q")

    drive(scenario, history, ready)
    answers = [answer[2:4] for answer in History(history).latest().answers]
    assert answers == [("yes", ""), ("partly", "no, not yet"), ("", "half a n")]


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


def test_a_password_is_never_shown_or_stored(history, tmp_path):
    address = "nosuchdriver://ann:s3@c/ret@localhost/db"
    assert not any("3" in masked(address[:end]) for end in range(len(address) + 1))
    assert masked("postgresql://ann@corp:hal") == "postgresql://ann@corp:***"
    assert masked("sc://localhost:15002/;token=abc;x=1") == "sc://localhost:15002/;token=***;x=1"

    async def scenario(user):
        await user.type(address)
        assert "ann:********@localhost/db" in user.sees()
        await user.press("enter")
        assert "Query" in user.sees() and "s3" not in user.sees()
        await user.press("escape", "tab", "tab", "tab", "y")

    drive(scenario, history)
    assert not any(b"s3" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_mouse_picks_steps_tabs_and_rows(ready, history):
    async def scenario(user):
        async def click(text):
            y, line = next((y, line) for y, line in enumerate(user.sees().split("\n")) if text in line)
            await user.pilot.click(offset=(line.index(text), y))
            await user.settle()

        await click("Columns")
        await click("Run the audit")
        await click("Fairness")
        assert "Decisions by sex" in user.sees()
        await click("More")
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
