"""The app on a real pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager

from audit_core.history import History
from audit_tui.app.terminal import to_ascii
from support import command

PATIENCE = 60
"""Only so that a broken app fails its test instead of hanging it."""


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process, self.output = descriptor, process, b""

    def send(self, keys, until):
        os.write(self.descriptor, keys)
        start = len(self.output)
        while until not in self.output[start:]:
            assert select.select([self.descriptor], [], [], PATIENCE)[0], self.output[-2000:]
            self.output += os.read(self.descriptor, 65536)


@contextmanager
def terminal(*arguments, program=("-m", "audit_tui"), **variables):
    ours, theirs = pty.openpty()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG", "AUDIT_TUI"))
    }
    environment |= {"TERM": "xterm", "COLUMNS": "80", "LINES": "24", "LANG": "C.UTF-8"} | variables
    words = [sys.executable, *program, *arguments]
    with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        try:
            yield Terminal(ours, process)
        finally:
            process.kill()


def test_in_the_c_locale_it_draws_ascii_survives_odd_bytes_and_ends_when_the_line_drops(history):
    with terminal(LANG="C") as screen:
        screen.send(b"", until=b"Checklists only")
        screen.send(b"\x1b[B\r", until=b"Provenance")
        screen.send(b"m", until=b"Note")
        screen.send(b"M\xe4nner\xff", until=b"nner")
        screen.send(b"\r", until=b"Note: ")
        screen.send(b"y", until=b"1/13")
        os.close(screen.descriptor)
        assert screen.process.wait(PATIENCE) == 0
    assert screen.output.isascii()
    assert History(history).latest().answers[0][2:4] == ("yes", "Männerÿ")


def test_the_first_screen_imports_nothing_heavy():
    with terminal(program=("-X", "importtime", "-m", "audit_tui")) as screen:
        screen.send(b"", until=b"Checklists only")
    imported = {line.rpartition(b"|")[2].strip() for line in screen.output.splitlines()}
    assert b"textual.app" in imported
    assert not imported & {b"pandas", b"numpy", b"sklearn", b"scipy", b"duckdb"}


def test_an_unexpected_error_prints_no_record():
    program = (
        "from audit_tui.cli import main; from audit_tui.screens.answering import Respondent\n"
        "def keep(*_):\n  record = 'Private' + ' Person'; raise KeyError(record)\n"
        "Respondent.keep = keep; main()"
    )
    with terminal(program=("-c", program)) as screen:
        screen.send(b"", until=b"Checklists only")
        screen.send(b"\x1b[B\r", until=b"Provenance")
        screen.send(b"y", until=b"KeyError")
        assert screen.process.wait(PATIENCE) == 3
    assert b"Private Person" not in screen.output


def test_without_a_terminal_it_says_what_to_do():
    done = command(stdin=subprocess.DEVNULL)
    assert done.returncode == 2
    assert "ssh -t" in done.stderr


def test_ascii_stand_ins_keep_the_width():
    assert to_ascii("╭─ São 日本 ✓ e\u0301 │") == "+- Sao ???? + e |"


def test_quitting_during_work_that_never_looks_up_is_clean(ready, tmp_path):
    program = (
        "import duckdb, audit_core.runner; from audit_tui.cli import main\n"
        "def run(settings, table, progress):\n  progress('Endless', None)\n"
        "  while True: duckdb.connect().execute('SELECT sum(hash(i)) FROM range(100000) r(i)').fetchall()\n"
        "audit_core.runner.run = run; main()"
    )
    (scratch := tmp_path / "scratch").mkdir()
    with terminal(*ready.data, "--protected", "sex", program=("-c", program), TMPDIR=str(scratch)) as screen:
        screen.send(b"", until=b"200 rows")
        screen.send(b"2r", until=b"Endless")
        screen.send(b"\x03", until=b"Stopping")
        screen.send(b"\x11", until=b"To go on")
        assert screen.process.wait(PATIENCE) == 0
    assert not list(scratch.iterdir())


def test_results_that_are_drawn_but_not_yet_saved_outlast_a_dropped_line(ready, history):
    program = (
        "from audit_tui.app.application import AuditApp; from audit_tui.cli import main\n"
        "AuditApp._save = lambda app: None; main()"  # The line drops before that save's turn.
    )
    roles = ("--protected", "sex", "--prediction", "approved", "--favourable", "yes")
    with terminal(*ready.data, *roles, program=("-c", program)) as screen:
        screen.send(b"", until=b"200 rows")
        screen.send(b"2r", until=b"FLAGGED")
        assert not History(history).latest().measurements
        os.close(screen.descriptor)
        assert screen.process.wait(PATIENCE) == 0
    assert History(history).latest().get("impact_ratio", attribute="sex", group="F").verdict == "flagged"
