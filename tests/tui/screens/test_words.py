"""Naming things in the app."""

from dataclasses import replace

from driving import drive


async def _name(user, words):
    await user.press("enter", "ctrl+u")
    await user.type(words)
    await user.press("enter")


def test_words_are_given_once_and_reach_the_results_and_the_next_audit(ready, history, loans):
    async def first(user):
        await user.press("2", "w", "enter")
        await user.type("given a loan")
        assert "Sex F: given a loan … times as often as sex M" in user.reads()
        await user.press("enter", "down", "down")
        await _name(user, "Women")
        await _name(user, "women")
        assert "would both be called" in user.reads()
        assert "--group" not in user.reads()
        await user.press("ctrl+u")
        await user.type("Men")
        await user.press("enter", "escape", "r")
        assert not user.app.session.stale
        return user.reads()

    async def second(user):
        await user.press("2", "r")
        assert "Women: given a loan" in user.reads()
        await user.press("ctrl+p")
        await user.type("own words")
        await user.press("enter")
        await _name(user, "")
        await user.press("escape")
        return user.app.session.audit

    assert "Women: given a loan 0.50 times as often as Men" in drive(first, history, ready)
    later = loans.with_name("later.csv")
    later.write_text(loans.read_text() + "x,F,30,no,no,0.1\n")
    assert drive(second, history, replace(ready, data=(str(later),))).findings[0].message.startswith("Women: approved")


def test_a_name_goes_when_its_outcome_is_turned_round_or_its_group_is_gone(ready, history):
    async def scenario(user):
        await user.press("2", "up", "enter", "a", "enter", "home", "down", "enter", "space", "g")
        await user.type("female")
        await user.press("enter", "escape", "r")
        return user.app.session.audit

    result = drive(scenario, history, replace(ready, outcome_name="hired", group_name=("sex:F=Women", "sex:M=Men")))
    assert result.settings.adverse
    assert result.settings.outcome_name == ""
    assert [name.words for name in result.settings.group_name] == ["Men"]


def test_a_code_of_one_attribute_is_made_not_known_and_taken_back(ready, history):
    async def scenario(user):
        await user.press("2", "home", "down", "enter", "m")
        assert "(missing)" in user.sees()
        await user.press("escape", "slash")
        await user.type("Not known\r")
        assert "'F' in sex" in user.sees()
        await user.press("down", "enter")
        return user.app.session.settings.missing

    assert drive(scenario, history, ready) == ()
