"""A run is always of what the source holds now."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from driving import drive

from audit_core.history import History
from audit_tui.jobs import child_process


def ratios(history):
    return [round(each.get("impact_ratio", attribute="sex", group="F").value, 2) for each in History(history).audits()]


def approve_fewer(path):
    """15 women in place of 30, in a file of the same size and date."""
    before, lines = path.stat(), path.read_text(encoding="utf-8").split("\n")
    lines[71:86] = [line.replace("yes,yes", "no ,yes") for line in lines[71:86]]
    path.write_bytes("\n".join(lines).encode().replace(b"\n", b"\r\n" if b"\r" in path.read_bytes() else b"\n"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_a_changed_file_is_read_afresh_and_one_that_has_gone_loses_nothing(ready, loans, history):
    async def scenario(user):
        await user.press("2", "r", "4", "y", "3")
        approve_fewer(loans)
        await user.press("right")
        assert "has changed or gone since these results" in user.reads()
        await user.press("r")
        assert "read afresh" in user.reads() and "has changed or gone" not in user.reads()
        away = loans.rename(loans.with_name("away"))
        await user.press("r")
        assert "There is no file" in user.reads()
        away.rename(loans)
        await user.press("escape", "r")
        assert "the results are the same" in user.reads()

    drive(scenario, history, ready)
    assert ratios(history) == [0.5, 0.25]
    assert [[each.carried for each in audit.answers] for audit in History(history).audits()] == [[False], [True]]


def test_a_file_added_to_the_folder_reaches_the_preview_and_the_run(ready, loans, folder, history):
    (parts := folder / "parts").mkdir()
    header = loans.rename(parts / "a.csv").read_text(encoding="utf-8").split("\n")[0]

    async def scenario(user):
        await user.press("2", "r")
        rows = (f"G{n},F,30,no,no,0.1" for n in range(100))
        (parts / "b.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        await user.press("1")
        assert "300 rows" in user.sees()
        await user.press("2", "r")

    drive(scenario, history, ready.updated({"data": [str(parts)]}))
    assert ratios(history) == [0.5, 0.25]


def test_a_changed_joined_file_reaches_the_threshold_explorer(ready, folder, history):
    def score(women):
        rows = (f"{sex}{n},{int(n < limit)}" for sex, limit in (("F", women), ("M", 50)) for n in range(100))
        (folder / "scores.csv").write_text("\n".join(["id,points", *rows]), encoding="utf-8")

    async def scenario(user):
        await user.press("2", "r")
        score(10)
        await user.press("t")
        assert "lowest impact ratio 0.20" in user.sees()

    score(40)
    options = {"prediction": "", "score": "points", "threshold": "1", "join": "scores.csv", "key": "id"}
    drive(scenario, history, ready.updated(options))


def test_a_database_is_asked_again(ready, folder, history):
    def execute(sql, rows=((),)):
        with closing(sqlite3.connect(folder / "loans.db")) as database, database:
            database.executemany(sql, rows)

    execute("CREATE TABLE loans (sex, approved)")
    rows = [(sex, "yes" if n < limit else "no") for sex, limit in (("F", 30), ("M", 60)) for n in range(100)]
    execute("INSERT INTO loans VALUES (?, ?)", rows)

    async def scenario(user):
        await user.press("2", "r", "r")
        assert "the results are the same" in user.reads()
        execute("UPDATE loans SET approved = 'no' WHERE rowid <= 15")
        await user.press("r")

    drive(scenario, history, ready.updated({"data": [f"sqlite:///{folder}/loans.db"], "table": "loans"}))
    assert ratios(history) == [0.5, 0.25]


@pytest.mark.parametrize("changed", ["data", "model"])
def test_the_model_screens_do_not_keep_a_model_of_changed_files(changed, ready, loans, folder, history):
    import pandas as pd
    import skops.io
    from sklearn.tree import DecisionTreeClassifier

    def save(refused_years):
        years = pd.DataFrame({"years": range(18, 68)})
        answers = ["no"] * refused_years + ["yes"] * (50 - refused_years)
        skops.io.dump(DecisionTreeClassifier().fit(years, answers), folder / "own.skops")

    async def scenario(user):
        await user.press("5", "end", "up", "enter")
        assert "refuses 40 cases" in user.reads()
        if changed == "model":
            save(5)
        else:
            loans.write_text(loans.read_text(encoding="utf-8").replace(",18,", ",60,"), encoding="utf-8")
        await user.press("escape", "enter")
        assert f"refuses {20 if changed == 'model' else 36} cases" in user.reads()

    save(10)
    drive(scenario, history, ready.updated({"label": "repaid", "model": ["own.skops"], "other_decisions": True}))


def test_the_child_serves_each_run_and_is_ended_with_its_data(ready, loans, folder, history):
    def child():
        [waiting] = child_process._waiting
        return waiting

    async def scenario(user):
        await user.press("2", "r")
        first = child()
        user.app.change(impact_band=0.3)
        await user.press("r")
        assert child() == first and "FLAGGED" not in user.sees()
        approve_fewer(loans)
        await user.press("r")
        assert child() == first and ratios(history) == [0.5, 0.5, 0.25]
        user.app.open_picked(str(shutil.copy(loans, folder / "other.csv")))
        await user.settle()
        assert not (first.alive or child_process._waiting)

    drive(scenario, history, ready.updated({"checks": "proxies"}))
