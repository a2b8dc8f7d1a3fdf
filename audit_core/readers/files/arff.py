"""ARFF, as Weka and OpenML write it. SciPy's reader refuses text attributes, and holds the file in memory."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ...errors import InputError
from ...text import MISSING, counted
from ..workspace import Workspace
from .decoding import text_encoding, undecodable
from .dialect import MAX_ROW
from .part import Part, rows_part

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,]*+)\s*+(,|%.*|$)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
Lines = Iterator[tuple[int, str]]


def arff_part(workspace: Workspace, path: Path, name: str, given_encoding: str) -> Part:
    encoding, notes = text_encoding(path, name, given_encoding)
    try:
        with path.open(encoding=encoding) as file:
            lines = _lines(file, name)
            columns = _attributes(lines, name)
            part = rows_part(workspace, (_row(*line, len(columns), name) for line in lines), columns, name)
    except UnicodeError as error:
        raise undecodable(name, encoding) from error
    part.heeds, part.notes = ("encoding",), ["ARFF.", *notes]
    return part


def _lines(file: TextIO, name: str) -> Lines:
    """Numbered, and without comments or blank lines."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_ROW), ""), 1):
        if len(line) == MAX_ROW:
            raise _faulty(number, name, f"is longer than the limit of {MAX_ROW:,} characters")
        if (text := line.strip()) and not text.startswith("%"):
            yield number, text


def _attributes(lines: Lines, name: str) -> list[str]:
    columns: list[str] = []
    for number, line in lines:
        if columns and re.fullmatch(r"(?i)@data\s*(%.*)?", line):
            return columns
        if attribute := _ATTRIBUTE.fullmatch(line):
            if attribute[2].lower().startswith("relational"):
                raise _faulty(number, name, "declares a table within the table")
            columns.append(_unquoted(attribute[1]))
        elif not line.lower().startswith("@relation"):
            raise _faulty(number, name, "should be @relation, @attribute or, after those, @data")
    raise InputError(f"{name} has no @data line.", "Check that the copy is complete.")


def _row(number: int, line: str, width: int, name: str) -> list[str]:
    if line.startswith("{"):
        raise _faulty(number, name, "is a sparse row, which is not read")
    values, position, following = [], 0, ","
    while following == ",":
        if not (found := _VALUE.match(line, position)):
            raise _faulty(number, name, "has a quote out of place")
        value, following, position = found[1].rstrip(), found[2], found.end()
        if value[:1] not in "'\"" and (comment := re.search(r"\s%", value)):
            value, following = value[: comment.start()].rstrip(), ""
        values.append(MISSING if value == "?" else _unquoted(value))
    if len(values) != width:
        raise _faulty(number, name, f"has {counted(len(values), 'value')}, not {width}")
    return values


def _unquoted(text: str) -> str:
    if not text.startswith(("'", '"')):
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _faulty(number: int, name: str, fault: str) -> InputError:
    return InputError(f"Line {number:,} of {name} {fault}.", "Correct it, or save the table as CSV or Parquet.")
