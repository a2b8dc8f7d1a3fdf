"""What a file's first bytes say of its format. The app asks before DuckDB is loaded."""

from contextlib import suppress
from pathlib import Path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(128)


def is_sqlite(path: str | Path) -> bool:
    """False for whatever is not a readable file. A pipe is left unread."""
    with suppress(OSError, ValueError):
        return Path(path).is_file() and first_bytes(Path(path)).startswith(b"SQLite format 3\0")
    return False
