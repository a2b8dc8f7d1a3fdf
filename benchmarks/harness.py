"""What the benchmarks share: timing a call or a whole process, and printing a table."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
WORK = ROOT / ".bench"
"""Generated data and the peers' environments."""
PUBLIC = Path(os.environ.get("AUDIT_TUI_DATA", ROOT.parent / "shared" / "data"))
"""The folder with the public data sets that examples/ names."""
# An installed package has its bytecode, so timed processes must be able to keep theirs.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
AUDIT_TUI = [sys.executable, "-m", "audit_tui"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory of the largest process."""
    output: str


def timed(function: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median seconds of a call, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def process(words: Sequence[object], repeats: int = 1) -> Run:
    """The run with the median wall time, from start to exit. Raises if the command fails."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output, tempfile.NamedTemporaryFile("r") as usage:
            # A child starts with its parent's peak memory, so a small process in between measures it.
            wrapped = [sys.executable, "-S", "-c", _MEASURE, usage.name, *map(str, words)]
            subprocess.run(wrapped, stdout=output, check=True)
            output.seek(0)
            seconds, kilobytes = map(float, usage.read().split())
            runs.append(Run(seconds, kilobytes / 1024, output.read()))
    return sorted(runs)[len(runs) // 2]


def in_turns(*commands: Sequence[object], repeats: int) -> list[Run]:
    """Each command's median run. Taking turns spreads a busy moment of the machine over them all."""
    rounds = [[process(words) for words in commands] for _ in range(repeats)]
    return [sorted(runs)[repeats // 2] for runs in zip(*rounds, strict=True)]


_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as out:
    print(time.perf_counter() - start, usage.ru_maxrss, file=out)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as they are measured."""
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| " + " | ".join(columns) + " |\n|" + "---|" * len(columns))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
