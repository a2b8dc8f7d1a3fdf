from pathlib import Path
from typing import Annotated

import typer

from audit_core.errors import Cancelled
from audit_core.files import write_private
from audit_core.settings import Settings
from audit_core.settings.studies import STUDY_SETTINGS
from audit_core.targets import check_target

from ..options import TABLE, Ascii, FailOn, Format, HistoryFile, takes
from ..output import finish, prepare, showing_progress, tell

RunsFile = Annotated[
    Path | None, typer.Option("--runs", metavar="FILE", help="Also write the individual runs to this CSV file.")
]
SplitFirst = Annotated[bool, typer.Option("--split-first", help="Split before resampling, which is the default.")]


@takes(*STUDY_SETTINGS, leaving=("split_first",))
def command(
    settings: Settings,
    split_first: SplitFirst = False,
    runs: RunsFile = None,
    output: Format = TABLE,
    history: HistoryFile = None,
    fail_on: FailOn = None,
    ascii: Ascii = False,
) -> None:
    """Measure how much unfairness imbalance in an attribute risks. Ctrl+C keeps the finished runs.

    Example: audit-tui study loans.csv --protected education --label defaulted --adverse yes
    """
    from audit_core.study import conduct
    from audit_core.study.runs import HEADER

    store = prepare(history, fail_on)
    if split_first:
        settings = settings.updated({"split_first": True})
    if runs:
        check_target(runs, settings, history, HEADER)
    with showing_progress() as progress:
        study = conduct(settings, progress=progress)
    try:
        if runs:
            write_private(runs, study.runs_csv())
            tell(f"Wrote the runs to {runs}.")
    finally:
        finish(study.audit, output, store, None if study.partial else fail_on, ascii)
    if study.partial:
        raise Cancelled  # A script must not take a part for the whole.
