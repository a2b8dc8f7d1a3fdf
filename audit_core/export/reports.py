"""From a history file to a report on disk."""

import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError, suggest
from ..files import write_private
from ..history import History
from ..targets import check_target
from . import SMALLEST
from .blocks import Document
from .formats import REPORT_FORMATS, format_of, rendered
from .selection import gather, passed_over, pick
from .statements import with_statements

TEMPLATES = {
    "audit": "the full audit, with a one-page summary",
    "summary": "two pages in everyday words, for a board",
    "ai-act": "evidence for the EU AI Act, item by item",
    "ll144": "the public summary for New York City's Local Law 144",
}


def write_report(
    history: str | Path,
    output: str | Path,
    template: str = "audit",
    audits: str | int | Iterable[str | int] = (),
    smallest_group: int = SMALLEST,
    tell: Callable[[str], object] = warnings.warn,
    **statements: object,
) -> Path:
    """Write a report on an audit in `history`, as HTML, Markdown, Word or Excel by the extension of `output`.

    `audits` are numbers, ids or dates: the audit to report on, then any to go with it. Statements, such as
    `auditor="..."`, are saved to the history. `tell` hears what is withheld, disclosed or missing first.
    """
    from .documents import document

    store, target = History(Path(history).expanduser()), Path(output).expanduser()
    listing = store.required()
    format_of(target, REPORT_FORMATS)
    typed = [audits] if isinstance(audits, str | int) else list(audits)
    saved, named = pick(listing, [str(each) for each in typed], concluding=bool(statements.get("conclusion")))
    audit = with_statements(store.open(saved), statements)
    check_target(target, audit.settings, store.path)
    made = document(gather(listing, audit, named), template_named(template), smallest_group)
    if audit != saved.audit:
        store.save(audit)
    for notice in (*store.notes, *([] if typed else passed_over(listing, saved)), *made.notices):
        tell(notice)
    write_document(made, target)
    return target


def template_named(typed: str) -> str:
    name = typed.strip().lower().replace("_", "-")
    if name not in TEMPLATES:
        raise InputError(f"There is no template named '{typed}'.", remedy=suggest(typed, TEMPLATES))
    return name


def write_document(made: Document, target: Path) -> None:
    write_private(target, rendered(made, target))
