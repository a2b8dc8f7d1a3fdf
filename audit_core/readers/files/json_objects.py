"""JSON Lines, or one array of objects."""

import codecs
from pathlib import Path

import duckdb

from ...errors import InputError
from ..signatures import first_bytes, last_bytes, starts_with
from ..workspace import Workspace, literal
from .decoding import text_encoding, undecodable
from .part import Part, incomplete, unreadable

_END = 1 << 16


def json_part(workspace: Workspace, path: Path, name: str, given_encoding: str) -> Part:
    """Values are taken as text, since a type guessed from the first lines would round later ones."""
    encoding, notes = text_encoding(path, name, given_encoding)
    if encoding != "utf-8-sig" or given_encoding or starts_with(path, codecs.BOM_UTF8):
        try:
            with path.open(encoding=encoding) as text:
                path = workspace.utf8_copy(text)
        except UnicodeError as error:
            raise undecodable(name, encoding) from error
    if _is_left_open(path):
        raise incomplete(name, "its array is never closed")
    source = f"read_json_objects({workspace.alias(path)}, compression = 'uncompressed', format = 'auto')"
    try:
        shapes = workspace.rows(
            f"SELECT json_keys(json) AS keys, count(*) AS n FROM {source} GROUP BY keys ORDER BY n DESC, keys"
        )
    except duckdb.Error as error:
        raise unreadable(name, error) from error
    if not shapes or not all(keys for keys, _ in shapes) or _is_wrapped(workspace, source, shapes):
        raise InputError(
            f"{name} is not a series of JSON objects, one for each row.",
            remedy="Write one object per line, or one array of them; in pandas, use orient='records'.",
        )
    columns = list(dict.fromkeys(key for keys, _ in shapes for key in keys))
    pointers = (literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in columns)
    values = ", ".join(f"json ->> {pointer} AS c{position}" for position, pointer in enumerate(pointers))
    part = Part(name, columns, f"(SELECT {values} FROM {source})", "JSON Lines.")
    part.heeds = ("encoding",)
    part.notes += notes
    return part


def _is_left_open(path: Path) -> bool:
    """DuckDB reads an array that is cut off after a comma as if it ended there."""
    return first_bytes(path, _END).lstrip().startswith(b"[") and not last_bytes(path, _END).rstrip().endswith(b"]")


def _is_wrapped(workspace: Workspace, source: str, shapes: list[tuple[list[str], int]]) -> bool:
    """A lone object that holds the table, by column or under a key, would pass for one person."""
    if sum(rows for _, rows in shapes) > 1:
        return False
    [(kinds,)] = workspace.rows(f"SELECT json_type(json, '$.*') FROM {source}")
    return "OBJECT" in kinds or "ARRAY" in kinds
