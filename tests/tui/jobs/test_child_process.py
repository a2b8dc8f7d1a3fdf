"""Work in a child process."""

import os
import time

import pytest
from driving import drive

PATIENCE = 60
"""Only so that a broken app fails its test instead of hanging it."""


@pytest.fixture
def slow(folder, monkeypatch):
    """Work that never looks up, as a fit does."""
    source = "import os, time\ndef fit(progress):\n    progress(str(os.getpid()), 0.5)\n    time.sleep(600)\n"
    (folder / "slow_work.py").write_text(source, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.syspath_prepend(folder)
    return __import__("slow_work").fit


@pytest.mark.parametrize("key", ["ctrl+c", "ctrl+q"])
def test_stopping_or_quitting_ends_a_fit_but_escape_does_not(slow, history, key):
    async def scenario(user):
        job = user.app.jobs.start_in_child("Fitting", slow, done=pytest.fail)
        deadline = time.monotonic() + PATIENCE
        while "50%" not in user.sees() and time.monotonic() < deadline:
            await user.pilot.pause(0.02)
        await user.press("escape", wait=False)
        assert job.running and not job.cancelled
        await user.press(key, wait=key == "ctrl+c")
        return job

    job = drive(scenario, history)
    assert job.ended.wait(PATIENCE)
    with pytest.raises(ProcessLookupError):
        os.kill(int(job.step), 0)
