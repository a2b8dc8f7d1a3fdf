"""A text file's physical lines, counted without parsing it."""

from pathlib import Path

from ...progress import stoppable
from ..signatures import first_bytes, last_bytes

_BLOCK = 1 << 16


def count_lines(path: Path) -> int:
    """Up to the last line that is not empty."""
    end = _line_end(path)
    with path.open("rb", buffering=0) as file:
        # `replace` finds a byte twice as fast as `count` does.
        blocks = stoppable(iter(lambda: file.read(_BLOCK), b""))
        ends = sum(len(block) - len(block.replace(end, b"")) for block in blocks)
    closing = _closing(path)
    return ends - closing.count(end) + (len(closing) < path.stat().st_size)


def empty_lines_at_end(path: Path) -> int:
    return max(0, _closing(path).count(_line_end(path)) - 1)


def _line_end(path: Path) -> bytes:
    start = first_bytes(path, _BLOCK)
    return b"\r" if b"\r" in start and b"\n" not in start else b"\n"


def _closing(path: Path) -> bytes:
    """The line ends with which the file ends."""
    tail = last_bytes(path)
    return tail[len(tail.rstrip(b"\r\n")) :]
