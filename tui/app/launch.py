"""Starting the app, and what is said after it has ended."""

import atexit
import os
import shlex
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from audit_core.errors import InputError
from audit_core.settings import Settings
from audit_core.text import printable

from ..alphabet import only_ascii
from ..session import Session
from .application import AuditApp


def launch(settings: Settings, history: Path, resume: bool, demo: str, ascii: bool) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "The app needs a terminal, and its input or output is not one.",
            remedy="Over SSH, connect with 'ssh -t'. In a script or a pipe, use 'audit-tui run'.",
        )
    with ExitStack() as scratch:
        session = Session(settings.anchored(), history, scratch, demo)
        if resume:
            session.check_resumable()
        app = AuditApp(session, resume, ascii or only_ascii())
        try:
            app.run()
        finally:
            app.clear_up()
    if app.session.saved and not (app.return_code or app.session.demo or app.session.failure):
        with suppress(OSError):  # The terminal may be gone.
            print(f"Saved. To go on: audit-tui --resume {printable(shlex.quote(str(app.session.path)))}", flush=True)
    _end(app.return_code or 0)


def _end(status: int) -> None:
    """A thread that is still inside a library aborts the process if the interpreter is taken down around it."""
    if any(thread.daemon for thread in threading.enumerate()):
        atexit._run_exitfuncs()  # They remove the temporary folders.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    if status:
        raise SystemExit(status)
