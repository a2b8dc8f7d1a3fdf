"""From what the user named to plain files: folders, standard input and packed files."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path, PurePath
from typing import IO

from ...errors import InputError
from ...files import file_errors
from ...progress import stoppable
from ...text import listed
from ..signatures import first_bytes, is_sqlite
from ..workspace import Workspace
from .part import unreadable
from .statistics import STATISTICS

MAX_UNPACKED = 50_000_000_000
MAX_RATIO = 500
"""How many times its packed size a file may grow to, once past `FREE_BYTES`. Real tables stay under 100."""
FREE_BYTES = 500_000_000
MAX_WORKBOOK = 2_000_000_000
"""Unpacked bytes. Unlike text, a workbook is held in memory."""

_PACKERS = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
_DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt", ".data", ".dat")
SUFFIXES = (*_DELIMITED, ".parquet", ".gz", ".bz2", ".xz", ".zip", *WORKBOOKS, *JSON, *STATISTICS, ".arff")


def gather(workspace: Workspace, names: Sequence[str]) -> list[tuple[Path, str]]:
    """Each file with the name to call it by. A pipe is read into the workspace, as it can be read only once."""
    files: list[tuple[Path, str]] = []
    for name in names:
        path = Path(name).expanduser()
        with file_errors(name):
            if name == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise InputError("Nothing is piped to standard input.", "Pipe a file in, or give its name.")
                files.append((_spool(workspace, sys.stdin.buffer, name, MAX_UNPACKED), "standard input"))
            elif path.is_dir():
                files += [(each, str(each)) for each in _tables_in(path)]
            else:
                with path.open("rb") as file:
                    files.append((path if path.is_file() else _spool(workspace, file, name, MAX_UNPACKED), name))
    if len({path.resolve() for path, _ in files}) < len(files):
        raise InputError("A file is named twice, which would count its people twice.", "Name each file once.")
    return files


def _is_table(name: PurePath) -> bool:
    aside = any(part.startswith((".", "_", "~$")) for part in name.parts) or name.stem.lower() == "readme"
    return not aside and name.suffix.lower() in SUFFIXES


def _tables_in(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.rglob("*") if path.is_file() and _is_table(path.relative_to(folder)))
    if not found:
        raise InputError(f"The folder {folder} has no data files.", f"Their names end in {listed(SUFFIXES, 30)}.")
    return found


def _spool(workspace: Workspace, stream: IO[bytes], name: str, limit: int) -> Path:
    path = workspace.new_file()
    with path.open("wb") as out:
        for block in stoppable(iter(lambda: stream.read(1 << 20), b"")):
            out.write(block)
            _check_size(out.tell(), limit, name)
    return path


def _check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} unpacks to more than its limit of {limit / 1e6:,.0f} MB.",
            remedy="If it really is that large, save it as a plain CSV or Parquet file and audit that.",
        )


def unpack(workspace: Workspace, path: Path, name: str) -> tuple[Path, str]:
    """The file, or the table packed in it, and its format as an extension. Content says more than the name."""
    limit = min(MAX_UNPACKED, max(FREE_BYTES, MAX_RATIO * path.stat().st_size))
    inner = PurePath(name)
    for signature, module in _PACKERS.items():
        if first_bytes(path).startswith(signature):
            path, inner = _decompress(workspace, path, name, limit, module), PurePath(inner.stem)
    if first_bytes(path).startswith(b"PK\x03\x04"):
        path, inner = _unzip(workspace, path, name, limit)
    start, suffix = first_bytes(path), inner.suffix.lower()
    if is_sqlite(path):
        raise InputError(f"{name} is a SQLite database.", f"Name it as sqlite:///{name}, with --table.")
    if start.startswith(b"PAR1"):
        return path, ".parquet"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return path, ".ods" if b"opendocument" in start else ".xlsx"
    if start.lstrip().startswith(b'{"'):
        return path, ".jsonl"
    return path, ".csv" if suffix in WORKBOOKS else suffix


def _decompress(workspace: Workspace, path: Path, name: str, limit: int, module: str) -> Path:
    import lzma
    import zlib

    try:
        with import_module(module).open(path) as stream:
            return _spool(workspace, stream, name, limit)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "errno", None):
            raise
        raise unreadable(name, error) from error


def _unzip(workspace: Workspace, path: Path, name: str, limit: int) -> tuple[Path, PurePath]:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                _check_size(sum(member.file_size for member in members), min(limit, MAX_WORKBOOK), name)
                return path, PurePath(name)
            tables = [member for member in members if _is_table(PurePath(member.filename))]
            if len(tables) != 1:
                found = listed(member.filename for member in tables) or "no table"
                raise InputError(f"{name} holds {found}.", remedy="Unpack it, and name the file or the folder.")
            _check_size(tables[0].file_size, limit, name)
            with archive.open(tables[0]) as stream:
                inner = _spool(workspace, stream, name, limit)
    except (zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        raise unreadable(name, error) from error
    if PurePath(tables[0].filename).suffix.lower() in WORKBOOKS and zipfile.is_zipfile(inner):
        return _unzip(workspace, inner, name, limit)
    return inner, PurePath(tables[0].filename)
