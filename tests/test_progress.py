"""Whatever is running, a `progress` that raises stops it."""

import time

import pytest

from audit_core import Cancelled, audit
from audit_core.errors import InputError, exit_status, explained
from audit_core.models.threads import alone
from audit_core.progress import checkpoint, quiet, stoppable, watched
from audit_core.readers.workspace import Workspace

ENDLESS = "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up) SELECT i % 2 AS g FROM up"


def stopping_after(calls, steps):
    def progress(step, done):
        steps.append(step)
        if len(steps) > calls:
            raise Cancelled

    return progress


def test_the_api_stops_in_the_middle_of_a_query(saved):
    steps = []
    with pytest.raises(Cancelled):
        audit(f"sqlite:///{saved(b'', 'empty.db')}", query=ENDLESS, protected="g", progress=stopping_after(5, steps))
    assert steps == ["Reading the data"] * 6


def test_a_stopped_query_leaves_the_workspace_usable():
    workspace = Workspace()
    with pytest.raises(Cancelled), watched(stopping_after(1, [])):
        workspace.rows("SELECT sum(hash(i)) FROM range(1000000000000) r(i)")
    assert workspace.rows("SELECT 7") == [(7,)]


def test_loops_and_threads_stop_too():
    def forever():
        for _ in stoppable(iter(int, 1)):
            time.sleep(0.001)

    with pytest.raises(Cancelled), watched(stopping_after(1, [])):
        forever()
    with pytest.raises(Cancelled):
        alone(forever, "Waiting", stopping_after(1, []))


def test_work_that_nobody_watches_does_not_hide_an_outer_stop():
    with watched(stopping_after(0, [])), watched(quiet), pytest.raises(Cancelled):
        checkpoint()


def test_a_fault_is_told_by_its_place_and_never_by_its_words(monkeypatch):
    monkeypatch.delenv("AUDIT_TUI_DEBUG")
    with pytest.raises(KeyError) as caught:
        {}["Private Person"]
    told = str(explained(caught.value))
    assert "KeyError at tests/test_progress.py" in told
    assert "Private" not in told
    assert (exit_status(caught.value), exit_status(InputError("Wrong."))) == (3, 2)
