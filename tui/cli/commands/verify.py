from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from audit_core.result import Measurement

from ..shared import Ascii, Format, Output, TrustModel, print_csv, print_json, print_views, showing_progress, tell
from .history import listing_of

if TYPE_CHECKING:
    from audit_core.comparison.verify import Verification

_FIELDS = (*Measurement._fields, *(f"recorded_{name}" for name in Measurement._fields[7:]))


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A history file.")],
    audit: Annotated[
        str, typer.Option("--audit", metavar="AUDIT", help="Its number, id or date. Default: the newest.")
    ] = "",
    data: Annotated[
        list[str] | None,
        typer.Option("--data", metavar="FILE", help="Where the data is now. A database must always be named here."),
    ] = None,
    join: Annotated[str, typer.Option("--join", metavar="FILE", help="Where the joined file is now.")] = "",
    model: Annotated[
        list[str] | None, typer.Option("--model", metavar="NAME|FILE", help="The models, if a file has moved.")
    ] = None,
    encoder: Annotated[
        str, typer.Option("--encoder", metavar="NAME", help="The encoder, if it has moved or needs a download.")
    ] = "",
    trust_model: TrustModel = False,
    output: Format = Output.table,
    ascii: Ascii = False,
) -> None:
    """Check the data's hash, recompute the last audit, and list every figure that differs.

    Example: audit-tui verify audits.csv --data loans.csv
    """
    from audit_core.comparison.verify import verify
    from audit_core.history.choosing import choose
    from audit_core.history.store import with_results
    from audit_core.views.verification import views

    listing = listing_of([file])
    chosen = choose(listing, audit) if audit else with_results(listing)[-1]
    with showing_progress() as progress:
        moved = {"data": data, "join": join, "model": model, "encoder": encoder}
        result = verify(chosen.audit, file.parent, trust_model, progress, **moved)
    if output == Output.json:
        print_json(
            result.audit.to_dict()
            | {
                "agrees": result.agrees,
                "checked": result.checked,
                "measurements": [dict(zip(_FIELDS, row, strict=True)) for row in _rows(result)],
                "findings": [finding._asdict() for finding in result.problems],
            }
        )
    elif output == Output.csv:
        print_csv([_FIELDS, *_rows(result)])
        for problem in result.problems:
            tell(problem.message)
    else:
        print_views(views(result), ascii)
    if not result.agrees:
        raise typer.Exit(1)


def _rows(result: "Verification") -> Iterator[tuple[Any, ...]]:
    for each in result.differences:
        now, then = (figure or Measurement() for figure in (each.recomputed, each.recorded))
        yield (*each.figure.key, *now[7:], *then[7:])
