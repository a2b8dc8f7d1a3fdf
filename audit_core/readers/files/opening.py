"""The reader for each kind of file, and what is said of the files that were left out."""

from collections.abc import Sequence
from pathlib import Path

from ...files import file_errors
from ...settings import Settings
from ...text import listed
from ..workspace import Workspace
from .arff import arff_part
from .delimited import DelimitedPart
from .folders import is_hidden
from .json_objects import json_part
from .part import Part, parquet_part
from .statistics import STATISTICS, statistics_part
from .unpack import JSON, WORKBOOKS, unpack


def open_part(
    workspace: Workspace, path: Path, name: str, settings: Settings, left_out: list[str], parquet: dict[Part, Path]
) -> Part:
    """Adds what a zip holds beside its table to `left_out`, and a Parquet file to `parquet`."""
    with file_errors(name):
        path, suffix = unpack(workspace, path, name, left_out)
        if suffix == ".parquet":
            part = parquet_part(workspace, path, name)
            parquet[part] = path
            return part
        if suffix in STATISTICS:
            return statistics_part(workspace, path, name, suffix, settings.encoding)
        if suffix in JSON:
            return json_part(workspace, path, name, settings.encoding)
        if suffix == ".arff":
            return arff_part(workspace, path, name, settings.encoding)
        if suffix in WORKBOOKS:
            from .workbook import WorkbookPart

            return WorkbookPart(workspace, path, name, suffix, settings)
        return DelimitedPart(workspace, path, name, settings)


def in_files(names: Sequence[str]) -> str:
    return f"In {'each of ' * (len(names) > 1)}{listed(names)}"


def left_out_notes(names: Sequence[str]) -> list[str]:
    """Hidden files are named apart, as a Spark folder has one for each of its parts."""
    hidden = [name for name in names if any(map(is_hidden, Path(name).parts))]
    others = sorted(set(names) - set(hidden))
    notes = [f"Left out, as not data: {listed(others, len(others))}."] if others else []
    return notes + ([f"Left out, as hidden: {listed(sorted(hidden, key=_is_checksum), 10)}."] if hidden else [])


def _is_checksum(name: str) -> bool:
    return name.endswith(".crc")
