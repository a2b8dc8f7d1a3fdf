"""Saving: whole or not at all, and beside other processes."""

import os
import random
import re
import resource
import stat
import subprocess
import sys
from dataclasses import replace

import pytest
from histories import example, resave, saved

from audit_core import checklists
from audit_core.errors import InputError
from audit_core.export.statements import statements, with_statements
from audit_core.history import History, store
from audit_core.result import (
    Answer,
    Audit,
)
from audit_core.settings import Settings


def test_a_save_appends_only_what_changed_to_a_private_file(path):
    (audit,) = saved(path, example())
    before = path.read_bytes()
    saved(path, audit)
    assert path.read_bytes() == before
    saved(path, replace(audit, answers=(Answer("own", "1.10", "yes"),)))
    assert path.read_bytes().removeprefix(before).count(b"\n") == 2
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_passwords_are_not_recorded_and_unknown_settings_do_not_stop_reading(path):
    saved(path, Audit(Settings(data=["postgresql://u:hunter2@db.invalid/x"], label="y")))
    assert b"hunter2" not in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b",seed,", b",novel,"))
    audit = History(path).latest()
    assert (audit.settings.label, audit.facts["setting:novel"]) == ("y", "0")


def test_a_save_cut_at_any_byte_counts_whole_or_not_at_all(path):
    first, second, third = (example(measurements=example().measurements[-4:]) for _ in range(3))
    saved(path, first, second)
    whole = path.read_bytes()
    sealed = [found.end() for found in re.finditer(rb",x[0-9a-f]{8}", whole)]
    for end in range(len(whole)):
        path.write_bytes(whole[:end])
        kept = [audit for audit, needed in zip([first, second], sealed, strict=True) if end >= needed]
        assert [each.id for each in History(path).listing()] == [audit.id for audit in kept], end
        if end % 97 == 0:
            saved(path, third)
            assert History(path).audits() == [*kept, third]


def test_places_that_cannot_hold_a_history(path, monkeypatch):
    with pytest.raises(InputError, match="no folder"):
        History(path / "x" / "h.csv").check()
    with pytest.raises(InputError, match="no file"):
        History(path).latest()
    os.mkfifo(path)
    with pytest.raises(InputError, match="not an ordinary file"):
        History(path).listing()
    path.unlink()
    saved(path, example())
    monkeypatch.setattr(store, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="past the limit"):
        History(path).listing()


def test_a_full_disk_loses_nothing_and_the_next_save_works(path):
    history, first, second = History(path), example(), example()
    history.save(first)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 500, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            history.save(second)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    history.save(second)
    assert History(path).audits() == [first, second]


SAVER = """
import sys
from audit_core.history import History
from audit_core.result import Audit, Measurement
history = History(sys.argv[1])
for _ in range(int(sys.argv[2])):
    audit = Audit(measurements=tuple(Measurement(item=str(n), value=n / 7) for n in range(200)))
    history.save(audit)
    print(audit.id, flush=True)
"""


def saver(path, count):
    return subprocess.Popen([sys.executable, "-c", SAVER, path, str(count)], stdout=subprocess.PIPE, text=True)


def test_processes_that_save_together_or_are_killed_lose_nothing(path):
    saved(path, example())
    resave(path, ";")
    done = [line for process in [saver(path, 25), saver(path, 25)] for line in process.communicate()[0].split()]
    assert len(done) == 50
    for seed in range(3):
        process = saver(path, 10_000)
        done += [process.stdout.readline().strip() for _ in range(random.Random(seed).randint(1, 5))]
        process.kill()
        done += process.communicate()[0].split()
    sizes = {audit.id: len(audit.measurements) for audit in History(path).audits()}
    assert {sizes[audit_id] for audit_id in done} == {200}


def test_a_statement_made_by_another_process_outlasts_the_next_saves(path):
    saved(path, with_statements(checklists.assess("dataset", {"origin": "yes"}), {"auditor": "A", "purpose": "P"}))
    one, other = History(path), History(path)
    mine = with_statements(one.latest(), {"auditor": "B"})
    other.save(with_statements(other.latest(), {"conclusion": "Stop it.", "purpose": ""}))
    for answers in ({"risks": "yes"}, {"metadata": "no"}):
        one.save(mine := checklists.assess("dataset", answers, mine))
    assert statements(History(path).latest()) == {"auditor": "B", "conclusion": "Stop it."}


def test_two_sittings_on_one_audit_keep_both_sets_of_answers(path):
    saved(path, checklists.assess("dataset", {"origin": "yes", "scope": "yes"}))
    one, other = History(path), History(path)
    mine, theirs = one.latest(), other.latest()
    other.save(checklists.assess("dataset", {"licence": "no", "scope": ""}, theirs))
    for answers in ({"risks": "yes"}, {"metadata": "no"}):
        one.save(mine := checklists.assess("dataset", answers, mine))
    audit = History(path).latest()
    assert {answer.question for answer in audit.answers} == {"origin", "licence", "risks", "metadata"}
    assert audit.get("score", variant="dataset").value == 0.5
