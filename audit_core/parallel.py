"""Many fits at once. Joblib's workers never import the caller's script, so a plain script needs no guard."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 4
"""Each worker holds its own copy of the rows and of scikit-learn, and the server is shared."""


def spread(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int = 0
) -> Generator[Result, None, None]:
    """The result of each task, in order. Closing the generator stops the workers.

    One worker means this process; none means one per core, up to `MOST_WORKERS`.
    """
    from joblib import Parallel, cpu_count, delayed

    pool = Parallel(
        n_jobs=workers or min(cpu_count(), MOST_WORKERS),
        return_as="generator",
        batch_size=1,
        # Joblib would otherwise pass large arrays, which are people's records, through temporary files.
        max_nbytes=None,
        initializer=_obey,
        initargs=(os.getpid(),),
    )
    results = pool(delayed(_on_one_thread)(work, task) for task in tasks)
    try:
        for result in results:  # noqa: UP028  (`yield from` would close them outside the filter below)
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # It warns that tasks were cancelled.
            results.close()


def _on_one_thread(work: Callable[[Task], Result], task: Task) -> Result:
    """Threads make small fits several times slower, and the last digits depend on how many there are."""
    import sklearn  # noqa: F401  (a library can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return work(task)


def _obey(parent: int) -> None:
    """Leave Ctrl+C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
