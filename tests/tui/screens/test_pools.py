"""Thousands of pools in the app."""

from driving import drive
from pools import POOLED, applicants

from audit_core.settings import Settings


def test_many_pools_can_be_worded_and_audited(folder, history):
    applicants(700, 20, bad=0.2).to_csv(folder / "jobs.csv", index=False)

    async def scenario(user):
        await user.press("2", "w")
        words = user.reads()
        await user.press("escape", "r")
        return words, user.reads()

    words, results = drive(scenario, history, Settings().updated({"data": str(folder / "jobs.csv"), **POOLED}))
    assert "requisition" in words
    assert "limit" not in words
    assert "R-large" in results
