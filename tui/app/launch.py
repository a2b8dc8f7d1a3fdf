"""Starting the app, and what is said after it has ended."""

import shlex
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from audit_core.errors import InputError
from audit_core.settings import Settings
from audit_core.text import printable

from ..render.alphabet import only_ascii
from ..session import Session
from .application import AuditApp


def launch(settings: Settings, history: Path, resume: bool, demo: bool, ascii: bool) -> None:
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
    if app.return_code:
        raise SystemExit(app.return_code)
    if app.session.saved and not (app.session.demo or app.session.failure):
        with suppress(OSError):  # The terminal may be gone.
            print(f"Saved. To go on: audit-tui --resume {printable(shlex.quote(str(app.session.path)))}", flush=True)
