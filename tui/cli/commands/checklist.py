from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from audit_core.errors import InputError
from audit_core.result import Audit

from ..shared import (
    Ascii,
    FailOn,
    Format,
    HistoryFile,
    Output,
    failing,
    prepare,
    print_audit,
    print_csv,
    print_views,
    tell,
)


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="dataset, system, agqc, or the path of a YAML file.")],
    blank: Annotated[bool, typer.Option("--blank", help="Print a CSV of the questions, to fill in.")] = False,
    answers: Annotated[Path | None, typer.Option("--answers", metavar="FILE", help="Score a filled-in CSV.")] = None,
    output: Format = Output.table,
    history: HistoryFile = None,
    new: Annotated[
        bool,
        typer.Option("--new", help="Start a new audit, even if the newest one in the history lacks these answers."),
    ] = False,
    fail_on: FailOn = None,
    ascii: Ascii = False,
) -> None:
    """Print a checklist to fill in, or score its answers.

    Example: audit-tui checklist dataset --blank > answers.csv
    """
    from audit_core import checklists
    from audit_core.history import History, following
    from audit_core.history.carry_over import awaiting
    from audit_core.views.sections.checklists import checklist_views

    checklist = checklists.load(name)
    if blank == bool(answers):
        raise InputError(
            "Give either --blank or --answers FILE.", "--blank prints the questions; --answers scores them."
        )
    if not answers:
        print_csv(checklists.blank(checklist))
        return
    prepare(history, fail_on)
    audit = checklists.assess(name, answers)
    if not audit.answers:
        raise InputError(f"{answers} has no answers.", remedy="Write yes, partly, no or n/a in its answer column.")
    if history:
        saved = History(history)
        joined = None if new else awaiting(saved, checklist.name)
        audit = checklists.with_answers(joined, checklist, audit.answers) if joined else audit
        saved.save(audit if joined else following(saved, audit))
        tell(f"Added to the audit of {audit.created[:10]} in {history}." if joined else f"Saved to {history}.")
    audit = _only(audit, checklist.name)
    if output == Output.table:
        print_views(checklist_views(audit, checklist.name), ascii)
    else:
        print_audit(audit, output)
    if failing(fail_on) & audit.verdicts():
        raise typer.Exit(1)


def _only(audit: Audit, name: str) -> Audit:
    own = ("checklist", name)
    return replace(
        audit,
        measurements=tuple(each for each in audit.measurements if (each.dimension, each.variant) == own),
        findings=tuple(each for each in audit.findings if (each.dimension, each.variant) == own),
    )
