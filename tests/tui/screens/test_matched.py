"""Matched files in the app."""

import re
import stat

import pandas as pd
import pytest
from driving import drive
from lending_files import OPTIONS, loan_files, with_race

from audit_core import History, audit, matched_files, write_report
from audit_core.settings import Settings


@pytest.fixture
def data(folder):
    with_race(loan_files()).to_csv(folder / "files.csv", index=False)
    return folder / "files.csv"


def resumed(scenario, data, history, size=(80, 24), **options):
    History(history).add(audit(data, **OPTIONS | options))
    return drive(scenario, history, resume=True, size=size)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_the_list_is_read_and_exported_and_nothing_of_it_is_kept(data, history, folder, size):
    async def scenario(user):
        await user.press("2", "r")
        assert "m matched files" in user.reads()
        await user.press("m")
        assert "› sex: F beside M" in user.reads()
        await user.press("enter")
        assert "holds individuals' records" in user.reads()
        assert "refused 138 LN000137 Denied 849 35.10" in user.reads()
        await user.press("n", "ctrl+u")
        await user.type("7\r")
        await user.press("e", "ctrl+u")
        await user.type("last.csv\r")
        assert "Export to" in user.reads()
        assert "inputs." in user.reads()
        await user.press("ctrl+u")
        await user.type("list.csv\r")
        await user.type("/LN000137\r")
        assert ("#1 " in user.reads(), "#2 " in user.reads()) == (True, False)
        await user.press("escape", "escape")
        assert "LN0" not in user.reads()

    drive(scenario, history, Settings().updated({"data": str(data), **OPTIONS}), size=size)
    assert list(pd.read_csv(folder / "list.csv").row) == list(matched_files(data, most=7, **OPTIONS).to_frame().row)
    assert stat.S_IMODE((folder / "list.csv").stat().st_mode) == 0o600
    write_report(history, folder / "report.md")
    written = [path for path in folder.parent.rglob("*") if path.is_file()]
    assert {path.name for path in written if b"LN0" in path.read_bytes()} == {"files.csv", "list.csv"}
    assert {"last.csv", "report.md"} <= {path.name for path in written}


def test_the_key_is_offered_only_with_controls(data, history):
    async def scenario(user):
        shown = user.reads()
        await user.press("ctrl+p")
        await user.type("similar approvals")
        return shown, user.reads()

    shown, palette = resumed(scenario, data, history, control=())
    assert "n note" in shown
    assert "atched files" not in shown
    assert "List refusals" not in palette
    assert "List refusals" in resumed(scenario, data, history)[1]


def test_the_question_starts_from_the_selected_problems_group(data, history):
    async def scenario(user):
        await user.press("m")
        return user.reads()

    shown = resumed(scenario, data, history, protected=["branch_id", "sex"], group_name="sex:F=Women")
    assert "› sex: Women beside M" in shown
    assert shown.index("branch_id: ") < shown.index("› sex: Women")


def test_probabilities_offer_only_the_list_for_everyone(data, history):
    async def scenario(user):
        await user.press("m")
        asked = user.reads()
        await user.press("enter")
        return asked, user.reads()

    asked, shown = resumed(scenario, data, history, protected=(), probabilities="race=p_a,p_b")
    assert "would write down their inferred group" in asked
    assert "race: p_" not in asked
    assert "Everyone (denied) beside" in shown
    assert "LN000137" in shown


def test_a_resumed_audit_notices_that_its_file_has_changed(data, history):
    async def scenario(user):
        await user.press("m", "enter")
        return user.reads()

    History(history).add(audit(data, **OPTIONS))
    data.write_text(data.read_text().replace("35.10", "35.20"))
    shown = drive(scenario, history, resume=True)
    # The temporary folder's name decides where the path is folded.
    assert re.search(" ?".join("files.csv") + " has changed since these results", shown)
    assert "LN0" not in shown
