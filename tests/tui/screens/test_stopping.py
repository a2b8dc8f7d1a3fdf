"""Stopped work ends, stays ended, and leaves nothing behind."""

import asyncio
import threading
import time

import pytest
from driving import drive


async def begun(user, title):
    async with asyncio.timeout(60):
        while not (running := [job for job in user.app.jobs.active if job.title == title and job.running]):
            await asyncio.sleep(0.001)
    return running[0]


def hold_next_job(jobs, wanted):
    """It does its work, but hands the result over only once it has been stopped: the latest that a key can come."""

    def start(title, function, *rest, **options):
        def held(progress):
            result = function(progress)
            while jobs.busy_with(wanted):
                time.sleep(0.002)
            return result

        if title != wanted:
            return usual(title, function, *rest, **options)
        del jobs.start
        return usual(title, held, *rest, **options)

    usual, jobs.start = jobs.start, start


@pytest.mark.parametrize("key", ["ctrl+c", "escape"])
def test_a_stopped_export_writes_nothing(key, ready, history, folder):
    async def scenario(user):
        await user.press("2", "r", "e")
        hold_next_job(user.app.jobs, "Preparing the export")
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
        hold_next_job(user.app.jobs, "Comparing audits")
        user.app.simulate_key("right")
        await begun(user, "Comparing audits")
        await user.press("ctrl+c")
        assert "stopped before its end" in user.reads()
        await user.press("left", "right")
        assert "stopped before its end" not in user.reads() and "Comparing" not in user.reads()

    drive(scenario, history, ready)


def test_a_late_count_of_groups_does_not_undo_what_was_chosen_meanwhile(ready, history):
    async def scenario(user):
        await user.press("2", "home", "down")
        held = threading.Event()
        user.app.jobs.in_turn(held.wait)
        await user.press("enter", wait=False)
        async with asyncio.timeout(60):
            while not user.app.jobs.active:
                await asyncio.sleep(0.001)
        user.app.change(label="repaid")
        held.set()
        await user.settle()
        return user.app.session.settings.label

    assert drive(scenario, history, ready) == "repaid"


def test_training_for_the_refused_cases_can_be_stopped_and_begun_again(ready, history):
    async def scenario(user):
        await user.press("5", "end", "up")
        hold_next_job(user.app.jobs, "Preparing the models")
        user.app.simulate_key("enter")
        await begun(user, "Preparing the models")
        await user.press("ctrl+c")
        assert user.app.screen is user.app.main
        await user.press("enter")
        assert "tree refuses" in user.reads()
        await user.press("enter")
        assert "Shapley" in user.reads()

    drive(scenario, history, ready.updated({"label": "repaid"}))
