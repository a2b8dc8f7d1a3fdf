"""The files behind Spark's rows. They are listed by Spark, since this machine may not see them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException

from ...errors import InputError
from ...text import listed
from ..table_formats import table_format

_LIBRARIES = {"Delta Lake": "delta", "Iceberg": "iceberg", "Hudi": "hudi"}
_LOGS = "{_delta_log,.hoodie,metadata}/*"
_BY_LINE = ("csv", "json")
"""Spark drops a malformed row of these, or runs it into the next, and keeps no count. So their lines are counted."""
_PLAIN = ("InMemoryFileIndex", "CatalogFileIndex", "MetadataLogFileIndex")
"""Spark's own ways to find files. The library of a table format brings another."""
_SCAN = re.compile(r"FileScan (\w+) ([^\[]*)\[.*? Location: (\w+)[^\[]*\[(.*?)\], PartitionFilters", re.DOTALL)
SETTINGS = {
    # A cluster set to pass over unreadable files would leave people out without a word.
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    # A plan then names every path in full, and writes each scan of plain files in the one way.
    "spark.sql.maxMetadataStringLength": str(2**30),
    "spark.sql.maxPlanStringLength": str(2**30),
    "spark.sql.sources.useV1SourceList": "avro,csv,json,kafka,orc,parquet,text,xml",
}


@dataclass(frozen=True)
class Scan:
    """Plain files that a query reads."""

    format: str
    table: str
    """Its name in the catalogue, if it has one."""
    roots: tuple[str, ...]


def read_path(session: Any, path: str) -> Any:
    """Parquet files, or a table with a log through that format's library."""
    path = path.rstrip("/") or path
    kind = table_format(_files(session, [f"{path}/{_LOGS}"], probing=True))
    if not kind or re.search(r"[*?{]", path):
        return session.read.parquet(path)
    try:
        rows = session.read.format(_LIBRARIES[kind]).load(path)
        rows.schema  # noqa: B018  Spark Connect would wait until the rows are used.
    except (PySparkException, Py4JJavaError):
        raise InputError(
            f"{path} is a table in the {kind} format, which this Spark could not open through that format's library.",
            remedy="Add the library to Spark, give the table's name in the catalogue, or export its current rows.",
        ) from None
    return rows


def check_files(session: Any, view: str, query: str) -> None:
    """Refuse a view of files that Spark would read wrongly, or in part, without a word."""
    _check_options("The query", query)
    for scan in _scans(session, view):
        if scan.format == "xml":
            raise InputError(
                f"{scan.table or listed(scan.roots, 2)} is XML, whose malformed rows Spark passes over.",
                remedy="Save the rows as Parquet.",
            )
        files = _files(session, list(map(_escaped, scan.roots)))
        _check_no_log(session, files)
        definition = _definition(session, scan.table) if scan.table else ""
        if scan.table:
            _check_options(scan.table, definition)
            _check_table(session, scan.table, files)
        if scan.format in _BY_LINE and files:
            _check_none_hidden(session, scan, files)
            _check_lines(session, scan, definition)
        if scan.format in ("parquet", "orc") and files:
            _check_none_hidden(session, scan, files)
            _check_none_empty(session, scan, files)
            if not scan.table:
                _check_counts(session, scan, files)


def _scans(session: Any, view: str) -> list[Scan]:
    plan = session.sql(f"EXPLAIN SELECT * FROM {view}").first()[0]
    found = (
        Scan(kind.lower(), table, tuple(re.split(r", (?=\w+:/)", roots)))
        for kind, table, index, roots in _SCAN.findall(plan)
        if index in _PLAIN and roots
    )
    return list(dict.fromkeys(found))


def _check_options(name: str, definition: str) -> None:
    """The options of a table or query outrank the session's settings."""
    if option := re.search(r"(?i)(ignore(?:Corrupt|Missing)Files)\W+true", definition):
        raise InputError(
            f"{name} has the option {option[1]}, so Spark would leave files out without a word.",
            remedy="Take the option off, or give --table the path of the files.",
        )


def _quoted(table: str) -> str:
    return ".".join(f"`{part}`" for part in table.split("."))


def _definition(session: Any, table: str) -> str:
    described = session.sql(f"DESCRIBE TABLE EXTENDED {_quoted(table)}").collect()
    return " ".join(str(row.data_type) for row in described)


def _check_lines(session: Any, scan: Scan, definition: str) -> None:
    """Each line that is not blank must be one row, or a file's header."""
    roots = list(map(_escaped, scan.roots))
    rows = session.table(_quoted(scan.table)) if scan.table else session.read.format(scan.format).load(roots)
    text = session.read.option("recursiveFileLookup", "true").text(roots).where("trim(value) != ''")
    lines, files = text.selectExpr("count(*)", "count(DISTINCT _metadata.file_path)").first()
    # A bare count parses no column, and so would meet no malformed row.
    broken = "count(_corrupt_record)" if "_corrupt_record" in rows.columns else "0"
    counted, spoilt, _ = rows.selectExpr("count(*)", broken, "max(hash(*))").first()
    has_header = scan.format == "csv" and re.search(r"(?i)\bheader\W+true", definition)
    if counted - spoilt != (lines - files if has_header else lines):
        raise InputError(
            f"{scan.table or listed(scan.roots, 2)} has {lines:,} lines, of which Spark reads {counted - spoilt:,} as "
            "rows. It may have dropped or joined malformed ones.",
            remedy="Audit the files themselves, without Spark, or save the rows as Parquet.",
        )


def _check_table(session: Any, table: str, files: Sequence[str]) -> None:
    if unread := set(files) - set(map(_plain, session.table(_quoted(table)).inputFiles())):
        raise InputError(
            f"The folder of {table} has files that Spark would leave out: {listed(sorted(unread), 3)}.",
            remedy="Have the table's partitions repaired, or give --table the path of the files.",
        )


def _check_no_log(session: Any, files: Sequence[str]) -> None:
    """The log may be in any folder above a file, as it is when a partition is named."""
    folders = _folders(files)
    for entry in _files(session, [f"{pattern}/{_LOGS}" for pattern in _patterns(folders)], probing=True):
        root = entry.rsplit("/", 2)[0]
        if root in folders and (kind := table_format([entry.removeprefix(root)])):
            raise InputError(
                f"These files are part of {root}, a table in the {kind} format. Without its log, deleted and "
                "replaced rows would be counted.",
                remedy="Give --table that folder or the table's name. To choose a partition, use WHERE in --query.",
            )


def _check_none_hidden(session: Any, scan: Scan, files: Sequence[str]) -> None:
    """Spark lists no file whose name starts with _ or a dot, but does say whether a pattern matches any."""
    above = _folders(scan.roots)
    inside = _folders(files) - (above - set(scan.roots))
    for pattern in _patterns(inside):
        try:
            _listing(session).load(f"{pattern}/{{_,.[^_]}}*.{scan.format}").inputFiles()
        except AnalysisException:
            continue
        raise InputError(
            f"Spark would leave out a .{scan.format} file in {pattern}, since its name starts with _ or a dot.",
            remedy="Rename it, or move it away.",
        )


def _check_none_empty(session: Any, scan: Scan, files: Sequence[str]) -> None:
    full = set(_read_from(_listing(session).load(list(map(_escaped, scan.roots)))))
    if empty := [file for file in files if file not in full and file.endswith(f".{scan.format}")]:
        raise InputError(f"Spark would leave out {listed(empty, 3)}, of 0 bytes.", "Write it again, or remove it.")


def _check_counts(session: Any, scan: Scan, files: Sequence[str]) -> None:
    """Spark skips subfolders that are not partitions, and files that lie beside partitions."""
    named = set(scan.roots)
    if all(file in named or file.rpartition("/")[0] in named for file in files):
        return

    def rows(recursive: bool) -> Any:
        # With no column to read, a count comes from the files' footers.
        reader = session.read.schema("audit_tui_none INT").option("recursiveFileLookup", recursive)
        return reader.format(scan.format).load(list(map(_escaped, scan.roots)))

    read, every = rows(recursive=False), rows(recursive=True)
    if (counted := read.count()) != (held := every.count()):
        raise InputError(
            f"The files in {listed(scan.roots, 2)} hold {held:,} rows, of which Spark would read {counted:,}. It "
            f"leaves out {listed(sorted(set(_read_from(every)) - set(_read_from(read))), 3)}.",
            remedy="Keep the files in one folder, or all in partition folders such as year=2026.",
        )


def _read_from(rows: Any) -> list[str]:
    return [_plain(row[0]) for row in rows.select("_metadata.file_path").distinct().collect()]


def _listing(session: Any) -> Any:
    return session.read.format("binaryFile").option("recursiveFileLookup", "true")


def _files(session: Any, patterns: Sequence[str], probing: bool = False) -> list[str]:
    """When `probing`, a pattern may match nothing, or lie in a folder that this user may not list."""
    found = []
    for paths in [[pattern] for pattern in patterns] if probing else [list(patterns)]:
        try:
            found += _listing(session).load(paths).inputFiles()
        except (PySparkException, Py4JJavaError) as error:
            if not (probing and re.search("PATH_NOT_FOUND|AccessDenied|AccessControl|Permission denied", str(error))):
                raise
    return sorted(map(_plain, found))


def _plain(uri: str) -> str:
    """As a plan writes it. Elsewhere a path is percent-encoded, and a local one may begin with file:///."""
    return unquote(uri).replace(":///", ":/", 1)


def _folders(files: Iterable[str]) -> set[str]:
    """Every folder above the files, up to the root of their file system or bucket."""
    found = set()
    for folder in {file.rpartition("/")[0] for file in files}:
        while "/" in folder and not folder.endswith(":/"):
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return found


def _patterns(folders: Iterable[str]) -> list[str]:
    """Patterns that match the folders, with one for all the partitions of a level."""
    return sorted({re.sub(r"=[^/]*", "=*", _escaped(folder)) for folder in folders})


def _escaped(path: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)
