"""Long model work on background threads, so that the caller can report progress and stop at any moment.

Threads suit it better than processes: the fits release the interpreter's lock, and share one copy of the rows.
"""

import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from ..errors import Cancelled
from ..progress import Progress, checkpoint, watched
from .silence import silenced

Result = TypeVar("Result")

MOST_WORKERS = 4
"""By default. The server is shared, and each fit needs memory of its own."""


@lru_cache(maxsize=1)
def _pools(_modules: int) -> ThreadpoolController:
    """Finding them takes longer than many a task, and only an import brings another."""
    return ThreadpoolController()


def together(tasks: Sequence[Callable[[], Result]], step: str, progress: Progress, workers: int = 0) -> list[Result]:
    """The result of each task, in order. Tasks must not share a random generator."""
    results: list[Any] = [None] * len(tasks)
    shares = [0.0] * len(tasks)
    failures: list[BaseException] = []
    stop, waiting = threading.Event(), iter(range(len(tasks)))
    pools = _pools(len(sys.modules))

    def note(position: int, _: str, share: float | None) -> None:
        if stop.is_set():
            raise Cancelled
        shares[position] = shares[position] if share is None else share

    def serve() -> None:
        pools.limit(limits=1, user_api="openmp")  # OpenMP's limit is per thread; BLAS has one for all.
        try:
            for position in waiting:
                with watched(partial(note, position)), silenced():
                    checkpoint()
                    results[position] = tasks[position]()
                    checkpoint(1.0)
        except BaseException as error:
            failures.append(error)

    count = min(len(tasks), workers or min(cpu_count(), MOST_WORKERS)) if len(tasks) > 1 else len(tasks)
    threads = [threading.Thread(target=serve, daemon=True) for _ in range(count)]
    # Several BLAS threads make small fits many times slower, and change the last digits.
    # scikit-learn clears the warning filters for a moment, for all threads; recording hides what slips through.
    with pools.limit(limits=1), warnings.catch_warnings(record=True, action="ignore"):
        progress(step, 0.0)
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive() and not failures:
                    thread.join(0.1)
                    progress(step, sum(shares) / len(shares))
        finally:
            stop.set()
            deadline = time.monotonic() + 0.3
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0.0, deadline - time.monotonic()))
    if failures:
        raise failures[0]
    return results


def alone(task: Callable[[], Result], step: str, progress: Progress) -> Result:
    return together([task], step, progress)[0]
