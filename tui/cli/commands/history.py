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
_COLUMNS = ("number", "created", "id", "kind", "summary")


def command(
    files: Files,
    recover: Annotated[
        Path | None,
        typer.Option("--recover", metavar="OUT", help="Copy the readable audits of a damaged file to a new one."),
    ] = None,
    output: Format = TABLE,
    ascii: Ascii = False,
) -> None:
    """List the audits in a history, or recover them from a damaged one.

    Example: audit-tui history last.csv
    """
    from audit_core.history import History
    from audit_core.history.choosing import when
    from audit_core.views.types import Row, Table

    if recover:
        if len(files) > 1:
            raise InputError("--recover takes one history file.", remedy="Recover each file on its own.")
        tell(f"Copied {counted(History(files[0]).recover(recover), 'audit')} to {recover}.")
        files = [recover]
    rows = [
        (n, each.created, each.id, each.kind, ("edited, " if each.edited else "") + each.summary)
        for n, each in enumerate(listing_of(files), 1)
    ]
    figures = Figures(
        lambda: {"format": 1, "audits": [dict(zip(_COLUMNS, row, strict=True)) for row in rows]}, _COLUMNS, lambda: rows
    )
    shown = tuple(Row((str(number), when(created), *rest)) for number, created, *rest in rows)
    emit(
        output,
        figures,
        lambda: [Table("Audits, oldest first", ("#", "made (UTC)", "id", "kind", "summary"), shown)],
        ascii,
    )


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
