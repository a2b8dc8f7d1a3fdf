"""Reading small text files and writing private ones."""

import codecs
import csv
import errno
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError

MAX_YAML_BYTES = 1_000_000
_BLOCK = 1 << 16
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FIELD_LIMIT = threading.Lock()
_earlier_limits: list[int] = []


@contextmanager
def file_errors(path: str | Path, doing: str = "read") -> Iterator[None]:
    """Report what the operating system refuses as an error that the user can act on."""
    try:
        yield
    except FileNotFoundError as error:
        missing = "file" if doing == "read" else "folder for"
        raise InputError(f"There is no {missing} {path}.", remedy="Check the path and its spelling.") from error
    except OSError as error:
        # Reading takes no room, except for the copy in the temporary folder.
        if doing == "read" and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise temporary_folder_full() from error
        raise InputError(
            f"Cannot {doing} {path}: {error.strerror or error}.",
            remedy="Check the path, its permissions and the free space, or choose another place.",
        ) from error


def temporary_folder_full() -> InputError:
    import tempfile

    return InputError(
        f"The temporary folder {tempfile.gettempdir()} is full.",
        remedy="Make room there, or set TMPDIR to a folder with more room.",
    )


def encoding_of(content: bytes, name: str | Path) -> str:
    """Which of UTF-8, UTF-16 and Windows-1252 these bytes are written in."""
    if content.isascii():
        # Most files, and importing the library would be a tenth of a small audit's time.
        return "utf_8"
    from charset_normalizer import from_bytes

    # Left to choose among all encodings, the library reads German as Mac Icelandic or Big5.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False)
    readable = {encoding for match in matches for encoding in match.could_be_from_charset}
    for encoding in ("utf_8", "cp1252", "utf_16"):
        if encoding in readable and (encoding == "utf_16") == content.startswith(_UTF16_MARKS):
            if encoding == "cp1252" and _UTF8_LETTER.search(content):
                raise InputError(
                    f"{name} mixes UTF-8 and Windows-1252, as when two exports are pasted together.",
                    remedy="Give the parts as separate files, or save each as UTF-8 first.",
                )
            return encoding
    raise InputError(
        f"{name} is not text in UTF-8, UTF-16 or Windows-1252.",
        remedy="Save it as UTF-8; for a data file, --encoding names another encoding.",
    )


def file_encoding(path: Path, name: str, settle: bool = False) -> str:
    """A large file's encoding, judged by its first block or, to `settle` it, by the first that is not ASCII."""
    with path.open("rb") as file:
        sample = file.read(_BLOCK)
        while settle and sample.isascii() and (following := file.read(_BLOCK)):
            sample = following
        if not sample.startswith(_UTF16_MARKS):
            # To the end of the line, so that no character is cut in two.
            sample += file.readline(128 * _BLOCK)
    return codecs.lookup(encoding_of(sample, name)).name


def decode(content: bytes, name: str | Path) -> str:
    return content.decode(encoding_of(content, name)).removeprefix("\ufeff")


def read_text(path: str | Path, limit: int) -> str:
    """A whole text file of at most `limit` bytes."""
    with file_errors(path), Path(path).open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes.", "Check that it is the right file.")
    return decode(content, path)


@contextmanager
def long_csv_cells(longest: int = 2**31 - 1) -> Iterator[None]:
    """Let the csv module read cells this long. Its limit is process-wide, so the last thread to leave restores it."""
    with _FIELD_LIMIT:
        _earlier_limits.append(csv.field_size_limit(max(longest, csv.field_size_limit())))
    try:
        yield
    finally:
        with _FIELD_LIMIT:
            earlier = _earlier_limits.pop()
            if not _earlier_limits:
                csv.field_size_limit(earlier)


def read_yaml(path: str | Path) -> Any:
    """A YAML file with every scalar as text, so that `no` and `007` stay as they were typed."""
    from .yaml_text import parse

    return parse(read_text(path, MAX_YAML_BYTES), str(path))


def write_private(path: str | Path, content: str | bytes) -> None:
    """Write a file that only its owner can read, whole or not at all."""
    import tempfile

    target = Path(path).resolve()
    with file_errors(path, "write"):
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is not an ordinary file.", remedy="Give the name of a file to write.")
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content.encode("utf-8") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)
