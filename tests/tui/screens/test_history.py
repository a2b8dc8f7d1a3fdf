"""The list of saved audits."""

from driving import drive

from audit_core.history import History


def test_a_repeat_is_not_compared_until_it_has_something_of_its_own(ready, history):
    async def scenario(user):
        await user.press("2", "r", "4", "y", "6", "enter", "down", "down", "enter", "enter", "6")
        assert "[not run yet] [current]" in user.sees()
        await user.press("right")
        assert "This takes two audits" in user.sees()
        await user.press("4", "home", "enter")

    drive(scenario, history, ready)
    assert [saved.kind for saved in History(history).listing()] == ["audit", "checklist"]
