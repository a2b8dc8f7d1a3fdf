"""What a file's first and last bytes say of its format. The app asks before DuckDB is loaded."""

import re
from contextlib import suppress
from pathlib import Path

_SIGNATURES = {
    rb"\x1f\x8b": ".gz",
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)": ".bz2",
    rb"\xfd7zXZ": ".xz",
    rb"PK\x03\x04": ".zip",
    rb"PAR1": ".parquet",
    rb"\xd0\xcf\x11\xe0": ".xls",
    rb"\$FL[23]@": ".sav",
    rb"<stata_dta>": ".dta",
    rb"HEADER RECORD\*{7}LIB": ".xpt",
    rb'\s*\{"': ".jsonl",
}


def format_of(start: bytes) -> str:
    """The usual extension of a file that begins so, or "" if its beginning does not tell."""
    return next((suffix for signature, suffix in _SIGNATURES.items() if re.match(signature, start)), "")


def first_bytes(path: Path, count: int = 128) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def last_bytes(path: Path, count: int = 1 << 16) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - count))
        return file.read()


def starts_with(path: str | Path, signature: bytes) -> bool:
    """False for whatever is not a readable file. A pipe is left unread."""
    with suppress(OSError, ValueError):
        return Path(path).is_file() and first_bytes(Path(path), len(signature)) == signature
    return False


def is_sqlite(path: str | Path) -> bool:
    return starts_with(path, b"SQLite format 3\0")
