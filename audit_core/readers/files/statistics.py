"""Stata, SPSS and SAS files, read a block of rows at a time, with value labels in place of their codes."""

import mmap
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...progress import checkpoint
from ...text import MISSING, counted, listed, parse_number
from ..signatures import first_bytes, last_bytes
from ..table import distinct_names
from ..workspace import Workspace, literal
from .decoding import assumed, named_encoding, undecodable
from .part import Part, incomplete, union, unreadable

BLOCK_BYTES = 300_000_000
"""The memory that one block of rows may take."""
_CELL_BYTES = 120
_RECORD = 80


class _Kind(NamedTuple):
    parser: str
    maker: str


STATISTICS = {
    ".dta": _Kind("dta", "Stata"),
    ".sav": _Kind("sav/zsav", "SPSS"),
    ".zsav": _Kind("sav/zsav", "SPSS"),
    ".por": _Kind("por", "SPSS"),
    ".sas7bdat": _Kind("sas7bdat", "SAS"),
    ".xpt": _Kind("xport", "SAS"),
}


@dataclass
class _Variable:
    """Turns one column's values into text, and remembers what it met."""

    storage: str
    labels: Mapping[Any, str]
    missing_ranges: list[dict[str, Any]]
    user_missing: int = 0
    labelled: set[tuple[str, float]] = field(default_factory=set)
    has_bare_number: bool = False
    is_ascii: bool = True

    def column(self, values: list[Any]) -> Any:
        """Plain numbers stay numbers, so that only those that are audited are ever written out."""
        import numpy as np

        if not (self.labels or self.missing_ranges or self.storage == "string"):
            with suppress(ValueError, TypeError):  # A user-missing letter, or a date.
                return np.array(values, np.float32 if self.storage == "float" else float)
        return np.array(self._texts(values), object)

    def _texts(self, values: list[Any]) -> list[str]:
        known = {value: self._text(value) for value in set(values)}
        texts = list(map(known.__getitem__, values))
        self.user_missing += texts.count(MISSING) if MISSING in known.values() else 0
        self.is_ascii &= "".join(known.values()).isascii()
        return texts

    def _text(self, value: Any) -> str:
        if value is None or value != value:
            return ""
        # A letter among numbers is Stata's .a or SAS's .A.
        if isinstance(value, str) and self.storage != "string":
            return MISSING
        if self.missing_ranges and any(each["lo"] <= value <= each["hi"] for each in self.missing_ranges):
            return MISSING
        is_number = isinstance(value, int | float)
        if label := self.labels.get(value):
            if is_number and parse_number(label) is None:
                self.labelled.add((label, float(value)))
            return label
        if not is_number:
            return str(value)
        self.has_bare_number = True
        if value % 1 == 0 and abs(value) < 2**53:
            return str(int(value))
        return _single_precision(value) if self.storage == "float" else repr(value)


def _single_precision(value: float) -> str:
    """The number that was typed, 0.7, where 32 bits hold 0.699999988."""
    import numpy as np

    return str(np.float32(value))


def statistics_part(workspace: Workspace, path: Path, name: str, suffix: str, given_encoding: str) -> Part:
    import pyreadstat

    kind, encoding = STATISTICS[suffix], named_encoding(given_encoding)
    # Stata's formats before 118 are not Unicode, and do not state their encoding.
    is_legacy = suffix == ".dta" and not re.search(rb"<release>1(1[89]|[2-9]\d)<", first_bytes(path))
    try:
        _, header = _parse(path, kind.parser, encoding, metadataonly=True)
        columns = distinct_names(header.column_names)
        variables = _variables(header, _catalogue(path, suffix, encoding))
        part = _stored(workspace, _blocks(path, name, kind, encoding, header, variables), columns, name)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            usual = "cp1252" if is_legacy else "utf-8" if suffix in (".dta", ".xpt") else "its header says"
            raise undecodable(name, encoding or usual) from error
        raise unreadable(name, error) from error
    by_name = dict(zip(columns, variables, strict=True))
    # A portable file carries its own table of characters.
    part.heeds = () if suffix == ".por" else ("encoding",)
    part.codes = {column: each.labelled for column, each in by_name.items() if each.labelled and each.has_bare_number}
    part.notes = [f"{kind.maker} file{', with its value labels' if any(each.labels for each in variables) else ''}."]
    if missing := [f"{column} ({each.user_missing:,})" for column, each in by_name.items() if each.user_missing]:
        part.notes.append(f"Its user-missing codes are read as not known, in {listed(missing)}.")
    stated = "Windows-1252" if is_legacy else header.file_encoding or "UTF-8"
    if not (encoding or stated.upper().startswith("UTF") or all(each.is_ascii for each in variables)):
        part.notes.append(assumed(stated))
    return part


def _parse(path: Path, parser: str, encoding: str, **options: Any) -> tuple[dict[str, list[Any]], Any]:
    # The public readers of .por and .xpt cannot tell a user-missing code from a blank.
    from pyreadstat._readstat_parser import parser_entry_point

    columns, header = parser_entry_point(
        str(path), parser, encoding=encoding or None, user_missing=True, output_format="dict", **options
    )
    return columns, header


def _catalogue(path: Path, suffix: str, encoding: str) -> Mapping[str, Mapping[Any, str]]:
    """SAS keeps its sets of value labels in a file of their own."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if suffix == ".sas7bdat" else ()
    found = next(filter(Path.exists, beside), None)
    return _parse(found, "sas7bcat", encoding)[1].value_labels if found else {}


def _variables(header: Any, catalogue: Mapping[str, Mapping[Any, str]]) -> list[_Variable]:
    return [
        _Variable(
            header.readstat_variable_types[column],
            catalogue.get(header.variable_to_label.get(column)) or header.variable_value_labels.get(column, {}),
            header.missing_ranges.get(column, []),
        )
        for column in header.column_names
    ]


def _stored(workspace: Workspace, blocks: Iterator[list[Any]], columns: Sequence[str], name: str) -> Part:
    """Each block goes to a Parquet file, so that a table of any size fits in memory."""
    import pandas as pd

    selects, rows = [], 0
    for block in blocks:
        view, file = workspace.name(), literal(str(workspace.path()))
        workspace.db.register(view, pd.DataFrame({f"c{at}": each for at, each in enumerate(block)}, copy=False))
        workspace.rows(f"COPY {view} TO {file} (FORMAT parquet)")
        workspace.db.unregister(view)
        texts = (f"{_as_text(f'c{at}', each.dtype.kind == 'f')} AS c{at}" for at, each in enumerate(block))
        selects.append(f"SELECT {', '.join(texts)} FROM read_parquet({file})")
        rows += len(block[0])
        checkpoint()
    part = Part(name, columns, union(selects), "")
    part.stated_rows = rows
    return part


def _as_text(column: str, is_number: bool) -> str:
    whole = f"WHEN {column} % 1 = 0 AND abs({column}) < {2**53} THEN {column}::BIGINT::VARCHAR"
    return f"CASE WHEN {column} IS NULL THEN '' {whole if is_number else ''} ELSE {column}::VARCHAR END"


def _blocks(
    path: Path, name: str, kind: _Kind, encoding: str, header: Any, variables: list[_Variable]
) -> Iterator[list[Any]]:
    width = sum(header.variable_storage_width.values())
    size, done = max(1, BLOCK_BYTES // (width + _CELL_BYTES * len(variables) + 1)), 0
    stated = header.number_rows if kind.parser not in ("xport", "por") and (header.number_rows or 0) > 0 else None
    while done != stated:
        block, _ = _parse(path, kind.parser, encoding, row_offset=done, row_limit=size)
        values = [each.column(block.pop(column)) for each, column in zip(variables, list(block), strict=True)]
        if not values:
            raise InputError(f"{name} has no columns.", "Check the export.")
        found = len(values[0])
        yield values
        done += found
        if found < size:
            break
    if stated is not None and done != stated:
        raise incomplete(name, f"its header gives {counted(stated, 'row')}, but it has {done:,}")
    if kind.parser == "xport":
        _check_transport(path, name, done, width)
    if kind.parser == "por" and not last_bytes(path, 2 * _RECORD).rstrip(b" \r\n\x1a").endswith(b"Z"):
        raise incomplete(name, "it lacks the mark that ends its data")


def _check_transport(path: Path, name: str, rows: int, width: int) -> None:
    """The format has no count of rows, but is made of whole records, with only spaces after the last row."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.find(b"HEADER RECORD*******OBS") + _RECORD
        if content.find(b"HEADER RECORD*******MEMB", start) >= 0:
            raise InputError(f"{name} holds several tables.", "Export the one to audit on its own.")
        padding = len(content) - start - rows * width
        if len(content) % _RECORD or not 0 <= padding < _RECORD or content[len(content) - padding :].strip(b" \0"):
            raise incomplete(name, f"it does not end after row {rows:,}")
