"""Work in a child process."""

import os
import signal
import time
from pathlib import Path

import pytest
from driving import drive

from audit_core.errors import InputError
from audit_core.progress import quiet
from audit_tui.jobs.child_process import ChildProcess, end_waiting_child, load_ahead
from support import python

PATIENCE = 60
"""Only so that a broken app fails its test instead of hanging it."""
WORK = """
import os, sys, tempfile, time
def fit(progress):
    progress(str(os.getpid()), 0.5)
    time.sleep(600)
def loaded(module, progress):
    return module in sys.modules
def whereabouts(divisor=1, progress=None):
    return os.getpid() // divisor, os.getcwd(), tempfile.mkstemp()[1]
"""


@pytest.fixture
def work(folder, monkeypatch):
    """Its `fit` never looks up, as a real one does not."""
    (folder / "slow_work.py").write_text(WORK, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.syspath_prepend(folder)
    end_waiting_child()
    return __import__("slow_work")


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize("key", ["ctrl+c", "ctrl+q"])
def test_stopping_or_quitting_ends_a_fit_but_escape_does_not(work, history, key, is_new):
    if not is_new:
        ChildProcess(work.whereabouts)(quiet)

    async def scenario(user):
        job = user.app.jobs.start_in_child("Fitting", work.fit, done=pytest.fail)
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


def test_a_child_serves_call_after_call_until_one_fails(work, folder, monkeypatch):
    first, _, left = (call := ChildProcess(work.whereabouts))(quiet)
    call.kill()  # Too late to concern the child.
    assert ChildProcess(work.whereabouts, only=True)(quiet)[0] != first
    monkeypatch.chdir(folder.parent)
    assert ChildProcess(work.whereabouts)(quiet)[:2] == (first, str(folder.parent))
    with pytest.raises(InputError, match="ZeroDivisionError"):
        ChildProcess(work.whereabouts, 0)(quiet)
    assert not Path(left).exists()
    assert ChildProcess(work.whereabouts)(quiet)[0] != first


def test_a_child_loads_ahead_and_survives_what_cannot_be_loaded(work):
    load_ahead("no_such_module")
    assert not ChildProcess(work.loaded, "colorsys")(quiet)
    load_ahead("colorsys")
    assert ChildProcess(work.loaded, "colorsys")(quiet)


def test_a_child_that_was_killed_while_it_waited_is_replaced(work):
    first, _, left = ChildProcess(work.whereabouts)(quiet)
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert ChildProcess(work.whereabouts)(quiet)[0] != first
    assert not Path(left).exists()


def test_nothing_of_a_waiting_child_outlasts_the_program(work):
    script = (
        "import slow_work\nfrom audit_tui.jobs.child_process import ChildProcess\n"
        "print(*ChildProcess(slow_work.whereabouts)(lambda *_: None))"
    )
    child, _, left = python(script).split()
    assert not Path(left).exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(child), 0)
