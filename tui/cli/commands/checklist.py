from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from audit_core.errors import InputError
from audit_core.export.figures import of_audit
from audit_core.result import Audit
from audit_core.text import counted

from ..gate import gates
from ..options import TABLE, Ascii, FailOn, Format
from ..output import emit, enforce, prepare, print_text, tell

if TYPE_CHECKING:
    from audit_core.history import History


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="dataset, system, agqc, or the path of a YAML file.")],
    blank: Annotated[bool, typer.Option("--blank", help="Print a CSV of the questions, to fill in.")] = False,
    answers: Annotated[Path | None, typer.Option("--answers", metavar="FILE", help="Score a filled-in CSV.")] = None,
    by: Annotated[
        str, typer.Option("--by", metavar="NAME", help="Who gave the answers whose rows name nobody, or who settles.")
    ] = "",
    settle: Annotated[
        list[str] | None,
        typer.Option("--settle", metavar="ID=ANSWER", help="Settle a question on which people disagree. Repeatable."),
    ] = None,
    note: Annotated[str, typer.Option("--note", metavar="TEXT", help="With --settle: the reason.")] = "",
    document: Annotated[str, typer.Option("--document", metavar="TEXT", help="With --settle: what it rests on.")] = "",
    output: Format = TABLE,
    history: Annotated[
        Path | None,
        typer.Option(
            "--history", metavar="FILE", help="Add to the current audit in this file; alone, show its answers."
        ),
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new audit, and leave the current one as it is.")] = False,
    fail_on: FailOn = None,
    ascii: Ascii = False,
) -> None:
    """Print a checklist to fill in, score its answers, or settle a disagreement.

    Example: audit-tui checklist dataset --blank > answers.csv
    """
    from audit_core import checklists
    from audit_core.history import History
    from audit_core.views.sections.checklists import checklist_views

    tasks = sum(map(bool, (blank, answers, settle)))
    if tasks > 1 or not (tasks or history):
        raise InputError(
            "Give one of --blank, --answers FILE and --settle ID=ANSWER.",
            "--blank prints the questions; --answers scores them; --history FILE alone shows the answers so far.",
        )
    if new and not (history and answers):
        raise InputError("--new starts a new audit in a history, from a sheet.", "Give --history and --answers.")
    if (note or document) and not settle:
        raise InputError("--note and --document go with --settle.", "A sheet has columns for both.")
    if by and not tasks:
        raise InputError("--by says who answers, and no answers are given.", "Add --answers or --settle.")
    if blank:
        if history or fail_on or output == "json":
            raise InputError("--blank only prints a CSV.", "Keep --history, --fail-on and --format for --answers.")
        print_text(checklists.blank_checklist(name, by=by))
        return
    prepare(history if tasks else None, fail_on)
    if answers:
        audit = checklists.assess(name, answers, by=by)
        audit = _added(History(history), audit, new) if history else audit
    elif not history:
        raise InputError("--settle changes an audit in a history, and none is named.", "Add --history FILE.")
    else:
        audit = _current(store := History(history))
        if settle:
            rulings = {key: {"answer": word, "note": note, "document": document} for key, word in _rulings(settle)}
            store.save(audit := checklists.settle(name, rulings, audit, by=by))
            tell(f"Settled {counted(len(rulings), 'question')} in the audit of {audit.day} in {history}.")
    checklist = checklists.as_asked(audit, name)
    audit = _only(audit, checklist.name)
    emit(output, of_audit(audit), lambda: checklist_views(audit, checklist.name), ascii)
    enforce(gates(fail_on), audit)


def _added(history: "History", answered: Audit, new: bool) -> Audit:
    from audit_core.checklists import receipt
    from audit_core.history.carry_over import current

    before = current(history.listing())
    saved = history.add(answered, new)
    if before and saved.id == before.id:
        tell(f"Added to the audit of {saved.day} in {history.path}: {receipt(answered.answers, before.audit)}")
    else:
        tell(f"Saved to {history.path}.")
    return saved


def _current(history: "History") -> Audit:
    from audit_core.history.carry_over import current

    if saved := current(history.required()):
        return history.open(saved)
    raise InputError(f"{history.path} holds no audit with answers.", "Add some with --answers FILE.")


def _rulings(typed: list[str]) -> Iterable[tuple[str, str]]:
    found: dict[str, str] = {}
    for each in typed:
        question, _, answer = (part.strip() for part in each.rpartition("="))
        if not question:
            raise InputError(f"--settle {each} is not of the form ID=ANSWER.", "For example: --settle licence=no")
        if found.setdefault(question, answer) != answer:
            raise InputError(f"'{question}' is settled twice, differently.", "Give one answer for it.")
    return found.items()


def _only(audit: Audit, name: str) -> Audit:
    own = ("checklist", name)
    return replace(
        audit,
        answers=tuple(each for each in audit.answers if each.checklist == name),
        measurements=tuple(each for each in audit.measurements if (each.dimension, each.variant) == own),
        findings=tuple(each for each in audit.findings if (each.dimension, each.variant) == own),
    )
