"""Every format that results are written in, for the app, the commands and Python alike."""

import json
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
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
    render: Callable[[Any], Any]
    """Takes a `Document` if this is a format of reports, and otherwise `Figures`. Gives text or bytes."""
    is_report: bool = False
    is_office: bool = False
    """People go on working in such a file."""


def _report(endings: tuple[str, ...], purpose: str, module: str, function: str, is_office: bool = False) -> Format:
    """Its module is imported on use, along with its libraries."""

    def render(document: Any) -> str | bytes:
        return getattr(import_module(f".{module}", __package__), function)(document)

    return Format(endings, purpose, render, is_report=True, is_office=is_office)


FORMATS = {
    "html": _report((".html", ".htm"), "HTML, for a browser or for printing to PDF", "pages", "html"),
    "md": _report((".md", ".markdown"), "Markdown, for a wiki or a repository", "pages", "markdown"),
    "docx": _report((".docx",), "Word, to edit and sign", "word.report", "report", is_office=True),
    "xlsx": _report((".xlsx",), "Excel, with a sheet for each table", "excel.workbook", "workbook", is_office=True),
    "json": Format(
        (".json",), "every figure and finding, for scripts", lambda it: json.dumps(it.record(), allow_nan=False) + "\n"
    ),
    "csv": Format((".csv",), "every figure, for a spreadsheet", lambda it: csv_text([it.header, *it.rows()])),
}
REPORT_FORMATS = tuple(name for name, each in FORMATS.items() if each.is_report)
FIGURE_FORMATS = tuple(name for name, each in FORMATS.items() if not each.is_report)


def rendered(made: Any, target: Path) -> str | bytes:
    """A document in the format that a file's name asks for, unless it would replace someone's work."""
    chosen = FORMATS[format_of(target, REPORT_FORMATS)]
    if chosen.is_office:
        from .office import check_unedited

        check_unedited(target)
    return chosen.render(made)


def format_of(target: Path, among: Sequence[str]) -> str:
    """Which of these formats a file's name asks for."""
    ending = target.suffix.lower()
    for name in among:
        if ending in FORMATS[name].endings:
            return name
    usual = " or ".join(FORMATS[name].endings[0] for name in among)
    hint = " For a PDF, print the HTML file from a browser." if ending == ".pdf" else ""
    raise InputError(f"Cannot tell the format from '{target.name}'.", f"End the name with {usual}.{hint}")
