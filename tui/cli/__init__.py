"""The `audit-tui` command: picks the subcommand, and turns every failure into a message and an exit status."""

import io
import os
import signal
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from audit_core.errors import Cancelled, exit_status, explained
from audit_core.text import printable
from audit_core.version import VERSION

from ..garbage import collect_seldom

COMMANDS = ("app", "run", "study", "sources", "model", "matched", "checklist", "history", "compare", "report", "verify")
_OWN_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")
INTERRUPTED = 130


def _version(wanted: bool) -> None:
    if wanted:
        print(f"audit-tui {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Audit automated decision systems, in the terminal and offline.

    With no command it opens the app:

    audit-tui [DATA] [--resume FILE] [--history FILE] [--demo] [--ascii]

    Exit status: 0 done, 1 a --fail-on verdict occurred or verify found a difference, 2 bad input.
    """


def build(names: Iterable[str] = COMMANDS) -> typer.Typer:
    from .options import Strict

    # Typer's own tracebacks can show local variables, and so people's records.
    cli = typer.Typer(
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    cli.callback()(_root)
    for name in names:
        cli.command(name, cls=Strict)(import_module(f".commands.{name}", __package__).command)
    return cli


def _opens_app(first: str) -> bool:
    """A bare word that names no file is a mistyped command, for which Typer has a suggestion."""
    mistyped = first.isalpha() and not Path(first).exists()
    return not mistyped and first.partition("=")[0] not in (*COMMANDS, *_OWN_OPTIONS)


def main() -> None:
    collect_seldom()
    arguments = sys.argv[1:]
    if "_AUDIT_TUI_COMPLETE" not in os.environ and _opens_app(arguments[0] if arguments else ""):
        arguments.insert(0, "app")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        # Leaving by an exception removes temporary files; `nohup` has asked for its signal to be ignored.
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        build(arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS)(arguments, prog_name="audit-tui")
    except SystemExit as leaving:
        # Typer gives a closed pipe status 1, which here would mean that a gate had failed.
        sys.exit(128 + signal.SIGPIPE if isinstance(leaving.__context__, BrokenPipeError) else leaving.code)
    except Cancelled:
        sys.exit(INTERRUPTED)
    except Exception as error:
        known = explained(error)
        cause = known.cause if known is not error else printable(known.cause)
        print(f"Error: {cause}", printable(known.remedy), sep="\n", file=sys.stderr)
        sys.exit(exit_status(error))
