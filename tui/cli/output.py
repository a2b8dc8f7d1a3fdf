"""What the commands put out: progress, messages, results and the exit status."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from audit_core.export.figures import of_audit
from audit_core.export.formats import FORMATS, Figures
from audit_core.progress import Progress, quiet
from audit_core.result import FLAGGED, Audit
from audit_core.text import listed, printable

from .gate import Gate, closes, gates, unjudged
from .hints import assumptions, hints
from .options import TABLE, Output

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from audit_core.comparison.changes import Change
    from audit_core.history import History, SavedAudit
    from audit_core.views.types import View

MOST_LINES = 60


def prepare(path: Path | None, fail_on: list[str] | None = None) -> "History | None":
    """Refuse before the work what `finish` would refuse after it."""
    gates(fail_on)
    if not path:
        return None
    from audit_core.history import History

    history = History(path)
    history.check()
    return history


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Progress on standard error, if that is a terminal and the work lasts long enough to notice."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from .progress import Ticker

    with Ticker(sys.stderr) as ticker:
        yield ticker.report


def _drawing(ascii: bool) -> tuple["Console", Callable[["View"], list["Text"]]]:
    from rich.console import Console

    from ..alphabet import only_ascii
    from ..render import lines

    console = Console(highlight=False)
    width = min(console.width, 140) if console.is_terminal else max(console.width, 100)
    return console, lambda view: [line.text for line in lines(view, width, ascii or only_ascii())]


def print_views(views: Iterable["View"], ascii: bool = False) -> None:
    console, draw = _drawing(ascii)
    for number, drawn in enumerate(map(draw, views)):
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


def _results(audit: Audit, listing: Sequence["SavedAudit"], full: bool, ascii: bool) -> Iterable["View"]:
    from audit_core.views.sections import overview

    if len(listing) > 1:
        from audit_core.comparison.backlog import past

        earlier, carried = past(listing, audit)
        opening = list(overview.views(audit, earlier, carried=carried))
    else:
        opening = list(overview.views(audit))
    return _every_section(audit, opening) if full else _overview(audit, opening, ascii)


def _every_section(audit: Audit, opening: list["View"]) -> Iterator["View"]:
    from audit_core.views.sections import sections
    from audit_core.views.types import Note

    for each in sections(audit):
        yield Note(f"== {each.title} ==")
        yield from opening if each.name == "overview" else each.views
    if hinted := hints(audit):
        yield Note(hinted, faint=True)


def _overview(audit: Audit, views: list["View"], ascii: bool) -> list["View"]:
    """In at most MOST_LINES, by leaving out the last views and then the last problems."""
    from audit_core.views.sections import filled_titles
    from audit_core.views.types import Note, ProblemList

    _, draw = _drawing(ascii)
    rest = [title for name, title in filled_titles(audit).items() if name != "overview"]
    closing = Note(f"--full also prints {listed(rest, 20)}. {hints(audit)}".strip(), faint=True)
    room, shown = MOST_LINES - len(draw(closing)), list["View"]()
    for view in views:
        if isinstance(view, ProblemList):
            every, view = view.rows, replace(view, rows=view.rows[:room])
            while len(view.rows) > 1 and len(draw(view)) >= room:
                left_out = every[len(view.rows) - 1 :]
                flagged = sum(row.tag == FLAGGED for row in left_out)
                view = replace(view, rows=view.rows[:-1], note=f"And {len(left_out):,} more, {flagged:,} flagged.")
        if (room := room - len(draw(view)) - 1) < 0:
            break
        shown.append(view)
    return [*shown, closing]


def finish(
    audit: Audit,
    output: Output,
    history: "History | None" = None,
    fail_on: list[str] | None = None,
    ascii: bool = False,
    full: bool = True,
) -> None:
    """Save, print and set the exit status. The results are printed even if they could not be saved."""
    kept, listing = audit, []
    for message in assumptions(audit):
        tell(message)
    try:
        if history:
            kept = history.add(audit)
            for message in sorted(finding.message for finding in {*kept.findings} - {*audit.findings}):
                tell(message)
            tell(f"Saved to {history.path}.")
            listing = history.listing() if output == TABLE else []
    finally:
        # Scripts get the figures of this run alone, and the auditor's word on its problems.
        figures = of_audit(replace(audit, reviews=kept.reviews))
        emit(output, figures, lambda: _results(kept, listing, full, ascii), ascii)
    enforce(gates(fail_on), audit)


def enforce(chosen: Sequence[Gate], audit: Audit, changes: Sequence["Change"] = ()) -> None:
    if closes(chosen, audit, changes):
        raise typer.Exit(1)
    for message in unjudged(chosen, audit):
        tell(message)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
