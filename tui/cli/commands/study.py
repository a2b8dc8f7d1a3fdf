from pathlib import Path
from typing import Annotated

import typer

from audit_core.errors import Cancelled, InputError
from audit_core.files import write_private
from audit_core.settings import Settings
from audit_core.settings.studies import STUDY_SETTINGS

from ..shared import Ascii, FailOn, Format, HistoryFile, Output, finish, prepare, showing_progress, takes, tell

RunsFile = Annotated[
    Path | None, typer.Option("--runs", metavar="FILE", help="Also write the individual runs to this CSV file.")
]


@takes(*STUDY_SETTINGS)
def command(
    settings: Settings,
    runs: RunsFile = None,
    output: Format = Output.table,
    history: HistoryFile = None,
    fail_on: FailOn = None,
    ascii: Ascii = False,
) -> None:
    """Measure how much unfairness imbalance in an attribute risks. Ctrl+C keeps the finished runs.

    Example: audit-tui study loans.csv --protected education --label defaulted --adverse yes
    """
    from audit_core.study import conduct

    prepare(history, fail_on)
    if runs:
        _check_target(runs, history)
    with showing_progress() as progress:
        study = conduct(settings, progress=progress)
    try:
        if runs:
            write_private(runs, study.runs_csv())
            tell(f"Wrote the runs to {runs}.")
    finally:
        finish(study.audit, output, history, None if study.partial else fail_on, ascii)
    if study.partial:
        raise Cancelled  # A script must not take a part for the whole.


def _check_target(runs: Path, history: Path | None) -> None:
    """Before the work, and so that a slip of the keyboard cannot replace the data or the history."""
    from audit_core.study.runs import replaceable

    if not runs.parent.is_dir():
        raise InputError(f"There is no folder for {runs}.", "Check the path and its spelling.")
    if not replaceable(runs) or (history and runs.resolve() == history.resolve()):
        raise InputError(f"{runs} holds something other than a study's runs.", "Give --runs another name.")
