from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from audit_core.errors import InputError
from audit_core.export.formats import Figures
from audit_core.text import counted

from ..options import TABLE, Ascii, Format
from ..output import emit, tell

if TYPE_CHECKING:
    from audit_core.history import SavedAudit

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="History files, or the AGQC questionnaire's CSV.")]
_COLUMNS = ("number", "created", "id", "kind", "summary", "trial_of", "pinned")


def command(
    files: Files,
    recover: Annotated[
        Path | None,
        typer.Option("--recover", metavar="OUT", help="Copy the readable audits of a damaged file to a new one."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List the trial runs too, under their audits.")] = False,
    pin: Annotated[
        str,
        typer.Option(
            "--pin", metavar="AUDIT", help="Make this audit the baseline of later ones; 'none' takes pins off."
        ),
    ] = "",
    output: Format = TABLE,
    ascii: Ascii = False,
) -> None:
    """List the audits in a history, or recover them from a damaged one.

    Example: audit-tui history last.csv
    """
    from audit_core.history import History
    from audit_core.history.baseline import PINNED, fold_trials
    from audit_core.history.choosing import choose
    from audit_core.views.listing import audits_table

    if (recover or pin) and len(files) > 1:
        raise InputError(f"--{'recover' if recover else 'pin'} takes one history file.", "Name each file on its own.")
    if recover:
        tell(f"Copied {counted(History(files[0]).recover(recover), 'audit')} to {recover}.")
        files = [recover]
    if pin:
        history = History(files[0])
        history.pin(None if pin.strip().lower() == "none" else choose(history.required(), pin).id)
    listing = listing_of(files)
    trial_of = {run.id: each.audit.id for each in fold_trials(listing) for run in each.trials}
    rows = [
        (n, each.created, each.id, each.kind, each.description, trial_of.get(each.id, ""), PINNED in each.facts)
        for n, each in enumerate(listing, 1)
    ]
    figures = Figures(
        lambda: {"format": 1, "audits": [dict(zip(_COLUMNS, row, strict=True)) for row in rows]}, _COLUMNS, lambda: rows
    )
    emit(output, figures, lambda: [audits_table(listing, everything)], ascii)


def listing_of(files: Iterable[Path]) -> "list[SavedAudit]":
    """The audits of these files, with whatever the user should know about them on standard error."""
    from audit_core.history import History
    from audit_core.history.choosing import combined

    histories = [History(file) for file in files]
    try:
        return combined(histories)
    finally:
        for note in (note for history in histories for note in history.notes):
            tell(note)
