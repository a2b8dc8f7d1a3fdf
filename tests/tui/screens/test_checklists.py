"""Answering questions."""

from driving import drive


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
