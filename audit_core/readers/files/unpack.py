"""From what the user named to plain files: folders, standard input and packed files."""

import codecs
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from ...errors import InputError
from ...files import file_errors
from ...progress import stoppable
from ...text import listed
from ..signatures import first_bytes, format_of, is_sqlite, starts_with
from ..workspace import Workspace
from .folders import entries, is_hidden, refuse_files_of_a_table, refuse_table_format
from .part import unreadable
from .statistics import STATISTICS

MAX_UNPACKED = 50_000_000_000
MAX_RATIO = 500
"""How many times its packed size a file may grow to, once past `FREE_BYTES`. Real tables stay under 100."""
FREE_BYTES = 500_000_000
MAX_WORKBOOK = 2_000_000_000
"""Unpacked bytes. Unlike text, a workbook is held in memory."""

_BLOCK = 1 << 20
_SAMPLE = 1 << 16
_ASIDE = (".bak", ".old", ".orig", ".tmp", ".part", ".crc", ".docx", ".pptx", ".odt", ".doc", ".ppt", ".msg", ".md")
"""Backups, unfinished copies and documents, whose first bytes can be those of a table."""

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
_DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt", ".data", ".dat")
SUFFIXES = (*_DELIMITED, ".parquet", ".gz", ".bz2", ".xz", ".zip", *WORKBOOKS, *JSON, *STATISTICS, ".arff")


def gather(workspace: Workspace, names: Sequence[str], left_out: list[str]) -> list[tuple[Path, str]]:
    """Each file with the name to call it by. A pipe is read into the workspace, as it can be read only once.

    Whatever else is in a folder is added to `left_out`.
    """
    files: list[tuple[Path, str]] = []
    for name in names:
        path = Path(name).expanduser()
        with file_errors(name):
            if name == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise InputError("Nothing is piped to standard input.", "Pipe a file in, or give its name.")
                files.append((_spool(workspace, _blocks(sys.stdin.buffer), name, MAX_UNPACKED), "standard input"))
            elif path.is_dir():
                files += [(each, str(each)) for each in _tables_in(path, left_out)]
            else:
                with path.open("rb") as file:
                    files.append(
                        (path if path.is_file() else _spool(workspace, _blocks(file), name, MAX_UNPACKED), name)
                    )
    if len({path.resolve() for path, _ in files}) < len(files):
        raise InputError("A file is named twice, which would count its people twice.", "Name each file once.")
    refuse_files_of_a_table([(path, name) for path, name in files if starts_with(path, b"PAR1")])
    return files


def _is_table(name: PurePath, opener: Callable[[], IO[Any]]) -> bool:
    suffix = name.suffix.lower()
    if any(map(is_hidden, name.parts)) or name.stem.lower() == "readme" or suffix in _ASIDE or suffix.endswith("~"):
        return False
    if suffix in SUFFIXES:
        return True
    with opener() as file:
        start = file.read(_SAMPLE)
    return bool(format_of(start)) or _is_delimited(start)


def _is_delimited(start: bytes) -> bool:
    """Whether nearly all of the first lines have the same number of one separator."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").encode()
    lines = [line for line in re.sub(rb'"[^"]*"', b"x", start).splitlines()[:50] if line.strip()]
    counts = Counter((mark, line.count(mark)) for line in lines for mark in b",;\t|" if mark in line)
    return b"\0" not in start and max(counts.values(), default=0) >= max(2, 0.75 * len(lines))


def _tables_in(folder: Path, left_out: list[str]) -> list[Path]:
    names = {path: path.relative_to(folder) for path in entries(folder)}
    refuse_table_format([folder.resolve().name, *map(Path.as_posix, names.values())], f"{folder} holds")
    found = []
    for path, name in stoppable(names.items()):
        # A broken link may have been a table, so it is refused.
        with file_errors(path):
            if (path.is_file() or not path.exists()) and _is_table(name, partial(path.open, "rb")):
                path.stat()
                found.append(path)
            else:
                left_out.append(str(name))
    if not found:
        raise InputError(f"The folder {folder} has no data files.", f"Their names end in {listed(SUFFIXES, 30)}.")
    return found


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(_BLOCK), b"")


def _spool(workspace: Workspace, blocks: Iterable[bytes], name: str, limit: int) -> Path:
    path = workspace.new_file()
    with path.open("wb") as out:
        for block in stoppable(blocks):
            out.write(block)
            _check_size(out.tell(), limit, name)
    return path


def _check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} unpacks to more than its limit of {limit / 1e6:,.0f} MB.",
            remedy="If it really is that large, save it as a plain CSV or Parquet file and audit that.",
        )


def unpack(workspace: Workspace, path: Path, name: str, left_out: list[str]) -> tuple[Path, str]:
    """The file, or the table packed in it, and its format as an extension. Content says more than the name."""
    limit = min(MAX_UNPACKED, max(FREE_BYTES, MAX_RATIO * path.stat().st_size))
    inner = PurePath(name)
    if (packer := format_of(first_bytes(path))) in (".gz", ".bz2", ".xz"):
        path, inner = _decompress(workspace, path, name, limit, packer), PurePath(inner.stem)
    if format_of(first_bytes(path)) == ".zip":
        path, inner = _unzip(workspace, path, name, limit, left_out)
    start, suffix = first_bytes(path, 512), inner.suffix.lower()
    if is_sqlite(path):
        raise InputError(f"{name} is a SQLite database.", f"Name it as sqlite:///{name}, with --table.")
    if start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:100]:
        raise InputError(f"{name} is a tar archive.", remedy="Unpack it, and name the file or the folder.")
    found = format_of(start)
    if found in (".zip", ".xls"):
        return path, ".ods" if b"opendocument" in start else ".xlsx"
    return path, found or (".csv" if suffix in WORKBOOKS else suffix)


def _streams(file: IO[bytes], decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Every stream of a bzip2 or xz file. `bz2.open` and `lzma.open` end in silence at one that is damaged."""
    stream = None
    for block in _blocks(file):
        # Streams may be padded with zeros.
        while block := block if stream else block.lstrip(b"\0"):
            stream = stream or decompressor()
            yield stream.decompress(block, _BLOCK)
            while not (stream.eof or stream.needs_input):
                yield stream.decompress(b"", _BLOCK)
            block, stream = (stream.unused_data, None) if stream.eof else (b"", stream)
    if stream:
        raise EOFError


def _decompress(workspace: Workspace, path: Path, name: str, limit: int, packer: str) -> Path:
    import bz2
    import gzip
    import lzma
    import zlib

    try:
        if packer == ".gz":
            with gzip.open(path) as stream:
                return _spool(workspace, iter(lambda: stream.read(_BLOCK), b""), name, limit)
        with path.open("rb") as file:
            decompressor = bz2.BZ2Decompressor if packer == ".bz2" else lzma.LZMADecompressor
            return _spool(workspace, _streams(file, decompressor), name, limit)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "errno", None):
            raise
        raise unreadable(name, error) from error


def _unzip(workspace: Workspace, path: Path, name: str, limit: int, left_out: list[str]) -> tuple[Path, PurePath]:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                _check_size(sum(member.file_size for member in members), min(limit, MAX_WORKBOOK), name)
                return path, PurePath(name)
            refuse_table_format(archive.namelist(), f"{name} holds")
            files = [member for member in members if not member.is_dir()]
            tables = [each for each in files if _is_table(PurePath(each.filename), partial(archive.open, each))]
            if len(tables) != 1:
                found = listed(member.filename for member in tables) or "no table"
                raise InputError(f"{name} holds {found}.", remedy="Unpack it, and name the file or the folder.")
            left_out += (member.filename for member in files if member is not tables[0])
            _check_size(tables[0].file_size, limit, name)
            with archive.open(tables[0]) as stream:
                inner = _spool(workspace, _blocks(stream), name, limit)
    except (zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        raise unreadable(name, error) from error
    if PurePath(tables[0].filename).suffix.lower() in WORKBOOKS and zipfile.is_zipfile(inner):
        return _unzip(workspace, inner, name, limit, left_out)
    return inner, PurePath(tables[0].filename)
