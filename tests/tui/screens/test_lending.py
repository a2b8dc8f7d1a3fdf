"""Controls, prices, pay and probabilities, without typing an option."""

import csv
from pathlib import Path
from statistics import fmean

import pytest
from driving import drive

from audit_core.demo import write_demo
from audit_core.settings import Settings
from audit_core.text import csv_text
from audit_tui.screens.columns import ColumnsPane

RACE = "race=p_white,p_black,p_hispanic,p_api"
CONTROLS = ["credit_score", "ltv", "dti", "income", "loan_amount"]
STAFF = [("sex", "department", "grade", "tenure", "salary", "bonus")] + [
    (sex, "AB"[n % 2], 1 + n % 3, n % 17, low + n, 10 * (n % 5))
    for sex, low in (("F", 840), ("M", 940))
    for n in range(90)
]


@pytest.fixture(scope="module")
def applicants(tmp_path_factory):
    [path] = write_demo(tmp_path_factory.mktemp("demo"), kind="lending").data
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def written(folder, rows, without=(), most=3000):
    names = [name for name in rows[0] if name not in without]
    text = csv_text([names, *([row[name] for name in names] for row in rows[:most])])
    (folder / "d.csv").write_text(text, encoding="utf-8")
    return Settings(data=("d.csv",))


@pytest.fixture
def staff(folder):
    (folder / "d.csv").write_text(csv_text(STAFF), encoding="utf-8")
    return Settings(data=("d.csv",))


async def go_to(user, label):
    await user.press("home")
    for _ in range(40):
        if f"› {label}" in user.reads():
            return
        await user.press("down")
    raise AssertionError(user.sees())


def options(user):
    return user.app.session.settings.options()


def test_enter_leads_through_the_decision_the_price_and_the_controls(applicants, folder, history):
    async def scenario(user):
        await user.press("2")
        assert "[x] race 4 columns: White, Black, Hispanic, API" in user.reads() and "p_hispanic" not in user.sees()
        await user.press("enter", "enter", "f", "enter")
        assert "› Price interest_rate? enter checks it" in user.reads()
        await user.press("enter", "enter", "enter")
        assert "[x] credit_score" in user.sees() and "[ ] sex" in user.sees()
        assert not any(name in user.sees() for name in ("] decision", "] interest_rate", "] p_black"))
        assert "control" not in options(user)
        await user.press("enter")
        assert "› Run the audit" in user.sees()
        await user.press("enter")
        assert user.app.session.measured, user.sees()
        return user.app.session.audit.settings.options()

    found = drive(scenario, history, written(folder, applicants))
    assert (found["control"], found["price"], found["probabilities"]) == (CONTROLS, ["interest_rate"], [RACE])
    assert (found["protected"], found["favourable"]) == (["sex"], ["Approved"])


def test_a_suggestion_that_is_left_with_escape_is_not_applied(applicants, folder, history):
    async def scenario(user):
        await user.press("2")
        for row in ("Price", "Controls"):
            await go_to(user, row)
            await user.press("enter", "escape")
        assert not {"price", "control"} & options(user).keys()

    drive(scenario, history, written(folder, applicants))


def test_a_control_becomes_codes_bands_and_a_number_again(staff, history):
    async def scenario(user):
        await user.press("2")
        await go_to(user, "Their numbers")
        await user.press("enter", "enter", "down", "enter", "enter", "down", "enter", "end", "enter")
        await user.type("five\r")
        assert "is not a list of numbers" in user.reads()
        await user.press("ctrl+u")
        await user.type("5, 10\r")
        assert "grade as codes; tenure cut at 5, 10" in user.reads()
        await user.press("up", "enter", "enter")
        assert options(user)["control"] == ["grade:codes", "tenure:5,10"]
        await go_to(user, "Their numbers")
        await user.press("enter", "enter", "home", "enter")
        assert options(user)["control"] == ["grade", "tenure:5,10"]

    drive(scenario, history, staff.updated({"pay": "salary", "control": ["grade", "tenure"]}))


def test_enter_leads_through_a_pay_audit(staff, history):
    async def scenario(user):
        await user.press("2", "r")
        assert "Kind of audit Pay " in user.reads() and "Set 'Pay' first" in user.reads()
        await user.press(*["enter"] * 9)
        assert user.app.session.measured, user.sees()
        return user.app.session.audit

    audit = drive(scenario, history, staff)
    chosen = {"pay": "salary", "variable-pay": "bonus", "within": "department"}
    chosen["control"] = ["department", "grade", "tenure"]
    assert chosen.items() <= audit.settings.options().items() and not audit.settings.outcome


def test_pay_that_was_saved_as_a_score_resumes_with_its_settings_in_sight(staff, history):
    async def first(user):
        await user.press("2", "r")

    async def again(user):
        await user.press("2")
        assert "Score salary" in user.reads() and "a higher score helps" in user.reads()
        assert user.app.session.measured and not user.app.session.stale

    drive(first, history, staff.updated({"score": "salary", "favourable": "high pay", "threshold": "median"}))
    drive(again, history, resume=True)


def test_probabilities_alone_take_a_reference_and_names_and_are_audited(applicants, folder, history):
    async def scenario(user):
        await user.press("2")
        await go_to(user, "[x] race")
        await user.press("enter", "r")
        share = fmean(float(row["p_white"]) for row in applicants[:2000])
        assert f"p_white {share:.1%} White reference" in user.reads()
        await user.press("end", "w", "ctrl+u")
        await user.type("Black\r")
        assert "would both be called" in user.reads()
        await user.press("ctrl+u")
        await user.type("Asian\r")
        await user.press("home", "enter")
        await user.type("likely race\r")
        await user.press("escape")
        assert "[x] likely race 4 columns: White, Black, Hispanic, Asian; reference White" in user.reads()
        await user.press("w")
        assert "p_api Asian" in user.reads()
        await user.press("escape", "r")
        assert user.app.session.measured and "Black" in user.sees(), user.sees()
        await user.press("r")
        assert "run again" in user.reads()

    given = {"prediction": "decision", "favourable": "Approved"}
    drive(scenario, history, written(folder, applicants, ["sex"]).updated(given))


def test_a_set_that_is_unticked_stays_and_takes_its_names_along(applicants, folder, history):
    async def scenario(user):
        await user.press("2")
        await go_to(user, "[x] race")
        await user.press("space")
        assert "› [ ] race" in user.sees() and options(user).keys() == {"data"}
        await user.press("r")
        assert "Tick or add at least one" in user.reads()
        await user.press("space")
        assert options(user)["probabilities"] == [RACE]

    drive(scenario, history, written(folder, applicants, ["sex"]))


def test_a_set_that_was_not_recognised_is_put_together_by_hand(folder, history):
    rows = [(n % 10 / 10, 200 + n, round(1 - n % 10 / 10, 1), "YN"[n % 3 % 2]) for n in range(50)]
    (folder / "d.csv").write_text(csv_text([("north", "size", "south", "ok"), *rows]), encoding="utf-8")

    async def scenario(user):
        await user.press("2")
        await go_to(user, "Add a column")
        await user.press("enter", "home", "enter", "space", "enter")
        assert "Tick two or more" in user.reads()
        await user.press("space")
        assert "size does not hold probabilities" in user.reads()
        await user.press("up", "space", "space")
        assert "They add up to 1 in each of the first 50 rows" in user.reads()
        await user.press("enter", "ctrl+u")
        await user.type("size\r")
        assert "is called 'size' already" in user.reads()
        await user.press("ctrl+u")
        await user.type("origin\r")
        await user.press("escape")
        assert "[x] origin 2 columns: North, South" in user.reads()
        assert options(user)["probabilities"] == ["origin=north,south"]

    drive(scenario, history, Settings(data=("d.csv",)))


def test_names_that_came_with_the_tick_do_not_keep_earlier_words_out(applicants, folder, history):
    async def scenario(user):
        await user.press("2", "r")
        return user.app.session.audit.settings

    given = {"prediction": "decision", "favourable": "Approved"}
    words = {"probabilities": RACE, "group_name": "race:p_api=Asian", "opposite_name": "turned down"}
    drive(scenario, history, written(folder, applicants).updated(given | words))
    later = drive(scenario, history, written(folder, applicants[3000:]).updated(given))
    assert later.opposite_name == "turned down"
    assert {each.words for each in later.group_name} == {"White", "Black", "Hispanic", "Asian"}


def test_controls_are_optional_in_a_single_decision_and_never_become_the_decision(ready, history):
    async def scenario(user):
        await user.press("2")
        await go_to(user, "Controls")
        await user.press("enter")
        await user.type("/years\r")
        await user.press("enter")
        assert options(user)["control"] == ["years"]
        user.app.screen.query_one(ColumnsPane).menu.select("prediction")
        await user.press("enter")
        assert "rating" in user.sees() and "years" not in [each.value for each in user.app.screen.menu.choices]

    drive(scenario, history, ready)


def test_the_demo_opens_on_both_planted_gaps_and_its_columns_as_lending(history):
    async def scenario(user):
        audit = user.app.session.audit
        assert len(user.app.session.audits()) == 3
        headlines = [each.headline for each in audit.problems]
        assert any(each.startswith("Black: approved") for each in headlines), headlines
        assert any(each.startswith("Hispanic: interest_rate") for each in headlines), headlines
        await user.press("2")
        assert "Kind of audit Lending " in user.reads() and "› Run the audit" in user.sees()

    drive(scenario, history, demo="lending")


def test_a_probability_whose_set_is_incomplete_is_ticked_only_with_a_warning(applicants, folder, history):
    async def scenario(user):
        await user.press("2")
        await go_to(user, "[ ] p_hispanic")
        await user.press("space")
        assert "Bands of a probability hide gaps" in user.reads()

    drive(scenario, history, written(folder, applicants, ["p_white"]))


def test_an_estimated_group_becomes_the_reference_from_the_prices(applicants, folder, history):
    async def scenario(user):
        await user.press("2", "r")
        await user.click("Prices")
        await go_to(user, "Black")
        await user.press("b")
        assert user.app.session.audit.settings.options()["reference"] == ["race=p_black"]
        assert "Differences from Black" in user.reads()

    drive(scenario, history, written(folder, applicants, ["sex"]).updated({"price": "interest_rate"}))
