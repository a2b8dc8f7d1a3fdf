"""From a history file to a report on disk."""

import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError, suggest
from ..files import write_private
from ..history import History
from . import SMALLEST
from .blocks import Document
from .selection import gather, pick
from .statements import with_statements

TEMPLATES = {
    "audit": "the full audit, with a one-page summary",
    "ai-act": "evidence for the EU AI Act, item by item",
    "ll144": "the public summary for New York City's Local Law 144",
}
_HTML, _MARKDOWN = (".html", ".htm"), (".md", ".markdown")
REPORT_ENDINGS = _HTML + _MARKDOWN


def write_report(
    history: str | Path,
    output: str | Path,
    template: str = "audit",
    audits: str | int | Iterable[str | int] = (),
    smallest_group: int = SMALLEST,
    tell: Callable[[str], object] = warnings.warn,
    **statements: object,
) -> Path:
    """Write a report on an audit in `history`, as HTML or Markdown according to the extension of `output`.

    `audits` are numbers, ids or dates: the audit to report on, then any to go with it. Statements, such as
    `auditor="..."`, are saved to the history. `tell` hears what is withheld, disclosed or missing first.
    """
    from .documents import document

    store, target = History(Path(history).expanduser()), Path(output).expanduser()
    listing = store.required()
    check_target(target, store.path)
    typed = [audits] if isinstance(audits, str | int) else audits
    saved, named = pick(listing, [str(each) for each in typed])
    audit = with_statements(store.open(saved), statements)
    made = document(gather(listing, audit, named), template_named(template), smallest_group)
    if audit != saved.audit:
        store.save(audit)
    for notice in (*store.notes, *made.notices):
        tell(notice)
    write_document(made, target)
    return target


def template_named(typed: str) -> str:
    name = typed.strip().lower().replace("_", "-")
    if name not in TEMPLATES:
        raise InputError(f"There is no template named '{typed}'.", remedy=suggest(typed, TEMPLATES))
    return name


def check_target(target: Path, *inputs: str | Path, endings: tuple[str, ...] = REPORT_ENDINGS) -> None:
    if target.suffix.lower() not in endings:
        usual = " or ".join(ending for ending in endings if ending not in (_HTML[1], _MARKDOWN[1]))
        hint = " For a PDF, print the HTML file from a browser." * (target.suffix.lower() == ".pdf")
        raise InputError(f"Cannot tell the format from '{target.name}'.", f"End the name with {usual}.{hint}")
    # Unlike Path.exists, this one does not raise on a name that is too long.
    if any(os.path.exists(each) and os.path.exists(target) and target.samefile(each) for each in inputs):  # noqa: PTH110
        raise InputError(f"{target} is the audit's history or data.", remedy="Choose another name.")


def write_document(made: Document, target: Path) -> None:
    from . import pages

    write_private(target, pages.html(made) if target.suffix.lower() in _HTML else pages.markdown(made))
