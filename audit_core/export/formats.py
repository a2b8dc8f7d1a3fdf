"""Every format that results are written in, for the app, the commands and Python alike."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..text import csv_text


class Figures(NamedTuple):
    """A result in the shapes that scripts read. Each is made only if it is asked for."""

    record: Callable[[], Any]
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[Any]]]


class Format(NamedTuple):
    endings: tuple[str, ...]
    purpose: str
    render: Callable[[Any], str]
    """Takes a `Document` if this is a format of reports, and otherwise `Figures`."""
    is_report: bool = False


def _page(name: str) -> Callable[[Any], str]:
    def render(document: Any) -> str:
        from . import pages

        return getattr(pages, name)(document)

    return render


FORMATS = {
    "html": Format((".html", ".htm"), "HTML, for a browser or for printing to PDF", _page("html"), is_report=True),
    "md": Format((".md", ".markdown"), "Markdown, for a wiki or a repository", _page("markdown"), is_report=True),
    "json": Format(
        (".json",), "every figure and finding, for scripts", lambda it: json.dumps(it.record(), allow_nan=False) + "\n"
    ),
    "csv": Format((".csv",), "every figure, for a spreadsheet", lambda it: csv_text([it.header, *it.rows()])),
}
REPORT_FORMATS = tuple(name for name, each in FORMATS.items() if each.is_report)
FIGURE_FORMATS = tuple(name for name, each in FORMATS.items() if not each.is_report)


def format_of(target: Path, among: Sequence[str]) -> str:
    """Which of these formats a file's name asks for."""
    ending = target.suffix.lower()
    for name in among:
        if ending in FORMATS[name].endings:
            return name
    usual = " or ".join(FORMATS[name].endings[0] for name in among)
    hint = " For a PDF, print the HTML file from a browser." if ending == ".pdf" else ""
    raise InputError(f"Cannot tell the format from '{target.name}'.", f"End the name with {usual}.{hint}")
