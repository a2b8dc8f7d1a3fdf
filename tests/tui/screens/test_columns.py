"""Choosing columns and groups."""

from dataclasses import replace

import pytest
from driving import drive

from audit_core.settings import Settings
from audit_core.text import csv_text
from audit_tui.screens.columns import ColumnsPane
from audit_tui.screens.settings import help_for
from support import GERMAN_COLUMNS, public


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
        await user.press("enter", "home", "down", "enter", "space", "down", "space", "space", "g")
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


def test_typing_in_a_list_takes_the_named_column_before_one_that_holds_the_word(folder, history):
    rows = "".join(f"{'FM'[n % 2]},site {n % 2},{n % 3},1,2,3,4,5\n" for n in range(60))
    (folder / "wide.csv").write_text(f"sex,remark,site,a,b,c,d,e\n{rows}", encoding="utf-8")

    async def scenario(user):
        await user.type("wide\r")
        await user.press("enter", "up", "enter")
        await user.type("site")
        assert "remark" in user.sees()
        await user.press("enter")
        assert user.app.session.settings.options()["protected"] == ["sex", "site"]

    drive(scenario, history)


def test_a_column_with_another_role_is_not_ticked(ready, history):
    async def scenario(user):
        await user.press("2", "home", "down", "space")
        assert "[ ] sex" in user.sees() and "sex has another role" in user.sees()

    drive(scenario, history, replace(ready, protected="years", within="sex"))


def test_the_direction_of_a_score_is_asked_in_words(ready, history):
    async def scenario(user):
        await user.press("2", "r")
        assert "Is a high value of rating good or bad for the person?" in user.reads()
        await user.press("a")
        return user.app.session.audit.settings

    assert drive(scenario, history, replace(ready, prediction="", favourable=(), score="rating")).adverse


def test_a_list_longer_than_the_screen_keeps_its_help_its_last_row_and_its_filter_in_sight(folder, history):
    rows = [[f"column{n}" for n in range(60)], range(60), range(1, 61)]
    (folder / "wide.csv").write_text(csv_text(rows), encoding="utf-8")

    async def scenario(user):
        await user.press("2", "end", "up", "up", "up", "up", "enter", "end", "space")
        assert "› [x] column59" in user.sees() and help_for("exclude") in user.reads().partition("[ ]")[0]
        await user.type("mn1")
        assert "/mn1_" in user.sees()
        await user.press("enter", "enter")
        return user.app.session.settings.exclude

    assert drive(scenario, history, Settings(data=("wide.csv",))) == ("column59", "column1")


def test_factors_people_and_weights_are_chosen_in_the_form(folder, history):
    rows = "".join(f"{'FM'[n % 2]},{n % 3 % 2},{'ab'[n % 5 % 2]},{n % 7},{n % 20},{1 + n % 4}\n" for n in range(120))
    (folder / "visits.csv").write_text(f"sex,ok,dept,years,case,weight\n{rows}", encoding="utf-8")

    async def scenario(user):
        async def choose(row, *values):
            user.app.screen.query_one(ColumnsPane).menu.select(row)
            await user.press("enter")
            for value in values:
                user.app.screen.menu.select(value)
                await user.press("space" if row == "within" else "enter")

        await user.press("2")
        await choose("within", "dept", "years")
        await user.press("enter")
        await choose("years:")
        await user.type("3\r")
        await choose("person", "case")
        await choose("count", "weight", "weight")
        await user.press("r")
        return user.app.session.audit

    typed = {"data": folder / "visits.csv", "protected": "sex", "prediction": "ok", "favourable": 1}
    audit = drive(scenario, history, Settings().updated(typed))
    chosen = {"within": ["dept", "years:3"], "person": "case", "weight": "weight"}
    assert chosen.items() <= audit.settings.options().items()
    assert audit.get("people").value == 20


def test_a_typed_number_takes_the_place_of_the_old_one(ready, history):
    async def scenario(user):
        await user.press("2", "slash")
        await user.type("impact band\r0.95\r")
        return user.app.session.settings.impact_band

    assert drive(scenario, history, ready) == 0.95


def test_the_order_of_dates_is_asked_for_a_run_in_the_child_too(ready, loans, history):
    header, *rows = loans.read_text(encoding="utf-8").splitlines()
    loans.write_text("\n".join([f"{header},day", *(f"{row},01/02/2026" for row in rows)]), encoding="utf-8")

    async def scenario(user):
        await user.press("2", "r")
        assert "Which comes first in dates?" in user.sees()
        await user.press("enter")
        assert user.app.session.measured

    drive(scenario, history, ready.updated({"period": "day", "checks": "proxies"}))
