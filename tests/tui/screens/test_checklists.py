"""Answering questions."""

from driving import drive

from audit_core import History, assess
from audit_core.checklists import load
from audit_core.runner import run


def test_own_checklist_needs_no_data_and_resumes_without_its_file(folder, history):
    own = folder / "ours.yaml"
    own.write_text(
        "title: Ours [/x]\ncategories:\n- name: One\n  questions:\n"
        "  - {id: a, text: First?}\n  - {id: b, text: Second?}\n",
        encoding="utf-8",
    )

    async def first(user):
        await user.press("down", "enter", "o")
        await user.type("ours")
        await user.press("enter", "y")

    async def second(user):
        assert "Ours [/x] 1/2" in user.sees()
        await user.press("p", "s")
        assert "75%" in user.sees()

    drive(first, history)
    own.unlink()
    drive(second, history, resume=True)


def test_a_held_key_stops_at_the_last_question_and_a_click_confirms_nothing(history):
    async def scenario(user):
        await user.press("down", "enter", "n")
        await user.type("y" * 15)
        user.app.repeat(user.app.session.audit)
        await user.press("home")
        await user.click("Is it published how")
        return user.app.session.audit.answers

    answers = drive(scenario, history)
    assert [answer.answer for answer in answers] == ["no", *["yes"] * 12]
    assert all(answer.carried for answer in answers)


def test_a_sheet_goes_out_comes_back_into_the_current_audit_and_is_settled(ready, folder, history):
    History(history).save(first := assess("dataset", {"origin": "yes"}, run(ready), by="Ann [b]"))

    async def scenario(user):
        await user.press("tab", "tab", "tab", "b", "enter")
        sheet = folder / "dataset-answers.csv"
        sheet.write_text(sheet.read_text("utf-8").replace("?,,,,", "?,no,Internal only,,Wiki", 1), "utf-8")
        await user.press("i")
        await user.type("dataset-answers\r")
        await user.type("Bo\r")
        assert "1 disputed" in user.sees() and "Ann [b]: yes" in user.sees()
        assert "Bo: no. Internal only [see Wiki]" in user.sees()
        await user.press("enter")
        await user.type("Cy\r")
        await user.press("p")
        await user.type("In part\r")
        assert "disputed" not in user.sees() and "Settled by Cy: partly. In part" in user.sees()

    drive(scenario, history)
    [audit] = History(history).audits()
    assert (audit.id, audit.get("score", variant="dataset").value) == (first.id, 0.5)
    assert [(each.by, each.answer) for each in audit.answers] == [("Ann [b]", "yes"), ("Bo", "no"), ("Cy", "partly")]


def test_a_name_is_given_once_and_a_colleagues_answers_arrive_and_stay(history):
    async def scenario(user):
        await user.press("down", "enter", "y", "w")
        await user.type("Ann\r")
        await user.press("down", "enter", "d")
        await user.type("Policy 7\r")
        History(history).add(assess("dataset", {"origin": "no", "scope": "yes"}, by="Bo"))
        await user.press("n")
        assert "1 disputed" in user.sees()
        History(history).add(assess("dataset", {"origin": "partly"}, by="Bo"))
        await user.press("backspace")
        assert "Only your own answer" in user.sees()
        await user.press("y")

    drive(scenario, history)
    assert {(a.question, a.by, a.answer, a.document) for a in History(history).latest().answers} == {
        ("origin", "Ann", "yes", ""),
        ("origin", "Bo", "partly", ""),
        ("collection", "Ann", "no", "Policy 7"),
        ("scope", "Ann", "yes", ""),
        ("scope", "Bo", "yes", ""),
    }


def test_a_note_goes_on_the_answer_just_given_until_the_cursor_is_moved(ready, history):
    async def scenario(user):
        await user.press("4", "n", "m")
        await user.type("First\r")
        await user.press("d")
        await user.type("Page 3\r")
        await user.press("y", "down", "m")
        await user.type("Fourth\r")
        return {each.question: (each.answer, each.note, each.document) for each in user.app.session.audit.answers}

    ids = [question.id for question in load("dataset").questions]
    expected = {ids[0]: ("no", "First", "Page 3"), ids[1]: ("yes", "", ""), ids[3]: ("", "Fourth", "")}
    assert drive(scenario, history, ready) == expected
