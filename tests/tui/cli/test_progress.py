"""The commands' line of progress."""

import io
import time

from audit_tui.cli.progress import Ticker


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_step_is_shown_as_text_on_one_line_once_the_work_has_lasted(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")
    terminal = Terminal()
    with Ticker(terminal) as ticker:
        assert "Working" not in terminal.getvalue()
        for step, shown in (("[b]a[/x] :x: \x1b[31m", "[b]a[/x] :x: ?[31m 25% ("), ("x" * 200, "x" * 60)):
            ticker.report(step, 0.25)
            deadline = time.monotonic() + 30
            while shown not in terminal.getvalue():
                assert time.monotonic() < deadline, terminal.getvalue()
                time.sleep(0.02)
    written = terminal.getvalue()
    assert written.isascii() and "x" * 61 not in written and "ctrl+c stops" in written
    assert written.endswith("\x1b[2K")
