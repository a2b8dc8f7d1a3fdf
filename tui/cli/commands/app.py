from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from audit_core.demo import chosen
from audit_core.errors import InputError
from audit_core.settings import (
    Settings,
)

from ..options import OF_AN_AUDIT, Ascii, takes


@takes(*OF_AN_AUDIT)
def command(
    settings: Settings,
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on where this history stops.")] = None,
    history: Annotated[Path | None, typer.Option(metavar="FILE", help="Save here, not to last.csv.")] = None,
    demo: Annotated[
        bool,
        typer.Option(
            "--demo", help="Try it on synthetic data; also `--demo hiring` and `--demo lending`. Nothing is kept."
        ),
    ] = False,
    ascii: Ascii = False,
) -> None:
    """Open the terminal app, which is also what happens with no command. Options fill in its first steps."""
    from ...app.launch import launch

    if demo and resume:
        raise InputError("--demo brings its own data and history.", remedy="Leave out --demo, or the file.")
    kind = chosen(settings) if demo else ""
    if resume and history and resume.resolve() != history.resolve():
        raise InputError("--resume saves to the file that it opens.", "Leave out --history, or copy the file first.")
    launch(
        replace(settings, data=()) if demo else settings,
        resume or history or Path("last.csv"),
        resume is not None,
        kind,
        ascii,
    )
