"""A call in a process of its own, for a library that can be neither stopped nor told how much memory to use."""

import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ...progress import interruptible

Result = TypeVar("Result")


def capped(memory: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """Raises MemoryError if the call needs more than `memory` bytes."""
    start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
    with subprocess.Popen(
        [sys.executable, "-P", "-c", start, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as child:
        call = pickle.dumps((memory, function, arguments))
        answer, _ = interruptible(lambda: child.communicate(call), child.kill)
    # Rust aborts when it is refused memory, and the system kills when it has none.
    if child.returncode in (-signal.SIGABRT, -signal.SIGKILL):
        raise MemoryError
    if child.returncode:
        raise RuntimeError(f"The reader ended with status {child.returncode}.")
    outcome = pickle.loads(answer)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def serve() -> None:
    memory, function, arguments = pickle.load(sys.stdin.buffer)
    # A core dump would hold people's records.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Refused where a lower limit already holds.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    try:
        outcome = function(*arguments)
    except Exception as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)
