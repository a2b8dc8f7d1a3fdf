"""The encoding of a file that is not delimited text, and what the user is told of it."""

from pathlib import Path

from ...errors import InputError
from ...files import file_encoding
from .delimited import _named_encoding as named_encoding

__all__ = ["assumed", "named_encoding", "text_encoding", "undecodable"]


def text_encoding(path: Path, name: str, given: str) -> tuple[str, list[str]]:
    """The codec that reads a text file without its byte order mark, and any note on it."""
    encoding = named_encoding(given) or file_encoding(path, name, settle=True)
    notes = [] if given or encoding.startswith("utf") else [assumed("Windows-1252")]
    return "utf-8-sig" if encoding == "utf-8" else encoding, notes


def assumed(encoding: str) -> str:
    return f"Its text is not Unicode, so {encoding} was assumed; --encoding names another."


def undecodable(name: str, encoding: str) -> InputError:
    return InputError(
        f"{name} was read as {encoding.removesuffix('-sig')}, but has text in another encoding.",
        remedy="Name the right one with --encoding, such as cp1252 or utf-8.",
    )
