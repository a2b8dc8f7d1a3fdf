from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from audit_core.errors import InputError
from audit_core.export.figures import of_audit
from audit_core.result import Audit

from ..gate import gates
from ..options import TABLE, Ascii, FailOn, Format, HistoryFile
from ..output import emit, enforce, prepare, print_text, tell


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="dataset, system, agqc, or the path of a YAML file.")],
    blank: Annotated[bool, typer.Option("--blank", help="Print a CSV of the questions, to fill in.")] = False,
    answers: Annotated[Path | None, typer.Option("--answers", metavar="FILE", help="Score a filled-in CSV.")] = None,
    output: Format = TABLE,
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
    from audit_core.history import History
    from audit_core.views.sections.checklists import checklist_views

    checklist = checklists.load(name)
    if blank == bool(answers):
        raise InputError(
            "Give either --blank or --answers FILE.", "--blank prints the questions; --answers scores them."
        )
    if new and not history:
        raise InputError("--new starts a new audit in a history, and none is named.", "Add --history FILE.")
    if not answers:
        if history or fail_on or output == "json":
            raise InputError("--blank only prints a CSV.", "Keep --history, --fail-on and --format for --answers.")
        print_text(checklists.blank_checklist(name))
        return
    prepare(history, fail_on)
    audit = checklists.assess(name, answers)
    if history:
        saved = History(history).add(audit, new)
        if saved.id == audit.id:
            tell(f"Saved to {history}.")
        else:
            audit = saved
            tell(f"Added to the audit of {audit.day} in {history}.")
    audit = _only(audit, checklist.name)
    emit(output, of_audit(audit), lambda: checklist_views(audit, checklist.name), ascii)
    enforce(gates(fail_on), audit)


def _only(audit: Audit, name: str) -> Audit:
    own = ("checklist", name)
    return replace(
        audit,
        measurements=tuple(each for each in audit.measurements if (each.dimension, each.variant) == own),
        findings=tuple(each for each in audit.findings if (each.dimension, each.variant) == own),
    )
