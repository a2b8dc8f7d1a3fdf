"""What the commands put out: progress, messages, results and the exit status."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from audit_core.export.figures import of_audit
from audit_core.export.formats import FORMATS, Figures
from audit_core.progress import Progress, quiet
from audit_core.result import Audit
from audit_core.text import printable

from .gate import Gate, closes, gates, unjudged
from .options import TABLE, Output

if TYPE_CHECKING:
    from audit_core.comparison.changes import Change
    from audit_core.views.types import View


def prepare(history: Path | None, fail_on: list[str] | None = None) -> None:
    """Refuse before the work what `finish` would refuse after it."""
    gates(fail_on)
    if history:
        from audit_core.history import History

        History(history).check()


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Progress on standard error, if that is a terminal and the work lasts long enough to notice."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from .progress import Ticker

    with Ticker(sys.stderr) as ticker:
        yield ticker.report


def print_views(views: Iterable["View"], ascii: bool = False) -> None:
    from rich.console import Console

    from ..render import lines
    from ..render.alphabet import only_ascii

    console = Console(highlight=False)
    width = min(console.width, 140) if console.is_terminal else max(console.width, 100)
    for number, view in enumerate(views):
        drawn = [line.text for line in lines(view, width, ascii or only_ascii())]
        print(end="\n" if number else "")
        if console.is_terminal:
            console.print(*drawn, sep="\n", soft_wrap=True)
        else:
            print(*(text.plain.rstrip() for text in drawn), sep="\n")


def print_text(text: str) -> None:
    """In UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))


def emit(output: Output, figures: Figures, views: Callable[[], Iterable["View"]], ascii: bool) -> None:
    if output == TABLE:
        print_views(views(), ascii)
    else:
        print_text(FORMATS[output].render(figures))


def _every_section(audit: Audit) -> Iterator["View"]:
    from audit_core.views.sections import sections
    from audit_core.views.types import Note

    return (view for each in sections(audit) for view in (Note(f"== {each.title} =="), *each.views))


def finish(
    audit: Audit, output: Output, history: Path | None = None, fail_on: list[str] | None = None, ascii: bool = False
) -> None:
    """Save, print and set the exit status. The results are printed even if they could not be saved."""
    try:
        if history:
            from audit_core.history import History

            kept = History(history).add(audit)
            for message in sorted(finding.message for finding in {*kept.findings} - {*audit.findings}):
                tell(message)
            tell(f"Saved to {history}.")
    finally:
        emit(output, of_audit(audit), lambda: _every_section(audit), ascii)
    enforce(gates(fail_on), audit)


def enforce(chosen: Sequence[Gate], audit: Audit, changes: Sequence["Change"] = ()) -> None:
    if closes(chosen, audit, changes):
        raise typer.Exit(1)
    for message in unjudged(chosen, audit):
        tell(message)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
