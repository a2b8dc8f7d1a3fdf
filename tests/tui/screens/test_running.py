"""A run that fails on something that the user can settle asks, and goes on."""

import pytest
from driving import drive


@pytest.mark.parametrize(
    "role",
    [{"score": "rating"}, {"score": "rating", "checks": "proxies"}, {"control": "rating"}, {"where": "rating>0.1"}],
)
def test_text_among_numbers_can_be_called_not_known(ready, loans, history, role):
    loans.write_text(loans.read_text(encoding="utf-8").replace(",0.25\n", ",Exempt\n"), encoding="utf-8")

    async def scenario(user):
        await user.press("2", "r")
        assert "should hold numbers, but has 'Exempt'" in user.reads()
        await user.press("down", "enter")
        return user.app.session.audit.settings.options()["missing"]

    assert drive(scenario, history, ready.updated(role)) == ["rating=Exempt"]


@pytest.mark.parametrize("where", ["approved=yes,no", "approved!=withdrawn"])
def test_an_outcome_that_is_out_of_scope_needs_no_meaning(ready, loans, history, where):
    loans.write_text(loans.read_text(encoding="utf-8").replace(",no,no,", ",withdrawn,no,", 10), encoding="utf-8")

    async def scenario(user):
        await user.press("2", "r")
        return user.app.session.audit.get("rows_used").value

    assert drive(scenario, history, ready.updated({"where": where, "other": "no"})) == 190
