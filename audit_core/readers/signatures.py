"""What a file's first bytes say of its format. The app asks before DuckDB is loaded."""

from contextlib import suppress
from pathlib import Path


def first_bytes(path: Path, count: int = 128) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def starts_with(path: str | Path, signature: bytes) -> bool:
    """False for whatever is not a readable file. A pipe is left unread."""
    with suppress(OSError, ValueError):
        return Path(path).is_file() and first_bytes(Path(path), len(signature)) == signature
    return False


def is_sqlite(path: str | Path) -> bool:
    return starts_with(path, b"SQLite format 3\0")
