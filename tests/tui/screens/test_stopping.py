"""Stopped work ends, stays ended, and leaves nothing behind."""

import asyncio

import pytest
from driving import drive


async def begun(user, title):
    async with asyncio.timeout(60):
        while not (running := [job for job in user.app.jobs.active if job.title == title and job.running]):
            await asyncio.sleep(0.001)
    return running[0]


@pytest.mark.parametrize("key", ["ctrl+c", "escape"])
def test_a_stopped_export_writes_nothing(key, ready, history, folder):
    async def scenario(user):
        await user.press("2", "r", "e")
        user.app.simulate_key("enter")
        job = await begun(user, "Preparing the export")
        await user.press(key)
        assert job.cancelled and job.ended.is_set() and "stopped" in user.reads().lower()

    drive(scenario, history, ready)
    assert sorted(path.name for path in folder.iterdir()) == ["last.csv", "loans.csv"]


def test_leaving_an_export_in_one_burst_of_keys(ready, history):
    async def scenario(user):
        await user.press("2", "r")
        await user.type("e\r\r\x1b\x1b")
        await user.press("escape", "3")
        assert user.app.screen is user.app.main

    drive(scenario, history, ready)


def test_a_stopped_comparison_does_not_start_itself_again(ready, history):
    async def scenario(user):
        await user.press("2", "r")
        user.app.change(label="repaid")
        await user.press("r", "6")
        user.app.simulate_key("right")
        await begun(user, "Comparing audits")
        await user.press("ctrl+c")
        assert "stopped before its end" in user.reads()
        await user.press("left", "right")
        assert "stopped before its end" not in user.reads() and "Comparing" not in user.reads()

    drive(scenario, history, ready)
