from typing import Annotated

import typer

from audit_core.errors import InputError
from audit_core.export.figures import of_comparison
from audit_core.result import VERDICTS

from ..gate import gates
from ..options import TABLE, Ascii, Format
from ..output import emit, enforce, tell
from .history import Files, listing_of

_CHOICE = "its number in `audit-tui history`, its id or its date"


def command(
    files: Files,
    earlier: Annotated[
        str, typer.Option("--earlier", metavar="AUDIT", help=f"The audit to compare with: {_CHOICE}.")
    ] = "",
    later: Annotated[
        str, typer.Option("--later", metavar="AUDIT", help="The audit to judge. Default: the newest.")
    ] = "",
    trends: Annotated[
        bool, typer.Option("--trends", help="Follow the main figures through every audit, and compare first and last.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="List every figure, not only the main ones.")] = False,
    output: Format = TABLE,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            "--fail-on",
            metavar="TREND[:NAME]",
            help="Exit with status 1 on a trend, such as worsened, or a verdict, anywhere or in the dimension or "
            "metric NAME. Repeatable.",
        ),
    ] = None,
    ascii: Ascii = False,
) -> None:
    """Show what changed between the newest audit and its baseline, or those chosen.

    Example: audit-tui compare audits.csv --fail-on worsened
    """
    from audit_core.comparison.backlog import backlog
    from audit_core.comparison.changes import compare
    from audit_core.comparison.reaudit import Reaudit
    from audit_core.comparison.summary import NOTHING_COMPARABLE, findings
    from audit_core.history.choosing import last_pair, series
    from audit_core.stats.changes import TRENDS
    from audit_core.views.comparison import comparison_views, trend_views

    chosen = gates(fail_on, (*TRENDS, *VERDICTS))
    listing = listing_of(files)
    first, second = last_pair(listing, earlier, later)
    followed = []
    if trends:
        followed = [saved for saved in series(listing, second) if not earlier or saved.created >= first.created]
        first = followed[0] if len(followed) > 1 and not earlier else first
    comparison = compare(first.audit, second.audit)
    carried = backlog(listing, first.audit, second.audit)
    emit(
        output,
        of_comparison(comparison, carried),
        lambda: [
            *trend_views(followed),
            *comparison_views(comparison, everything, carried=carried),
        ],
        ascii,
    )
    if output == TABLE and not trends and (number := len(series(listing, second))) > 2:
        tell(f"There are {number} audits: --trends follows them all.")
    enforce(chosen, second.audit, comparison.changes)
    # A gate that has nothing to look at must not pass.
    if any(not gate.name for gate in chosen) and any(
        finding.code == NOTHING_COMPARABLE for finding in findings(comparison)
    ):
        raise InputError(
            "--fail-on cannot judge these two audits: their main figures cannot be compared.",
            remedy="Choose two audits of one system with --earlier and --later.",
        )
    for followed_up in Reaudit(first.audit, second.audit, carried).problems if chosen else ():
        if (gap := followed_up.blind_spot) and gap.is_hidden and any(gate.covers(gap.place) for gate in chosen):
            raise InputError(
                f"--fail-on cannot judge a gap that was flagged: {gap.reason}.",
                remedy="Restore the missing values, or mark the problem accepted or fixed.",
            )
