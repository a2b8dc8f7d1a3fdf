"""The encoding of a file, and what the user is told of it."""

import codecs
from pathlib import Path

from ...errors import InputError
from ...files import file_encoding


def named_encoding(name: str) -> str:
    try:
        "".encode(name or "utf-8")
    except LookupError as error:
        raise InputError(f"There is no encoding named '{name}'.", "Try utf-8, utf-16 or cp1252.") from error
    return codecs.lookup(name).name.removesuffix("-sig") if name else ""


def text_encoding(path: Path, name: str, given: str) -> tuple[str, list[str]]:
    """The codec that reads a text file without its byte order mark, and any note on it."""
    encoding = named_encoding(given) or file_encoding(path, name, settle=True)
    notes = [] if given or encoding.startswith("utf") else [assumed("Windows-1252")]
    return "utf-8-sig" if encoding == "utf-8" else encoding, notes


def assumed(encoding: str) -> str:
    return (
        f"The text is not Unicode, so {encoding} was assumed; if letters look wrong, name the encoding (`--encoding`)."
    )


def undecodable(name: str, encoding: str) -> InputError:
    return InputError(
        f"{name} was read as {encoding.removesuffix('-sig')}, but has text in another encoding.",
        remedy="Name the right one with --encoding, such as cp1252 or utf-8.",
    )
