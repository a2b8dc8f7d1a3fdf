"""A run that fails on something that the user can settle asks, and goes on."""

import pytest
from driving import drive


@pytest.mark.parametrize("checks", ["", "proxies"])
def test_text_among_numbers_can_be_called_not_known(ready, loans, history, checks):
    loans.write_text(loans.read_text(encoding="utf-8").replace(",0.25\n", ",Exempt\n"), encoding="utf-8")

    async def scenario(user):
        await user.press("2", "r")
        assert "should hold numbers, but has 'Exempt'" in user.reads()
        await user.press("down", "enter")
        return user.app.session.audit.settings.options()["missing"]

    assert drive(scenario, history, ready.updated({"score": "rating", "checks": checks})) == ["rating=Exempt"]
