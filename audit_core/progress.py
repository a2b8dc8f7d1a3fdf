"""How long work tells its caller where it is, and the one way in which it is stopped.

The caller's `progress` raises `Cancelled`. Code that is not handed it, such as a query or a fit, reaches it
through `checkpoint`.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import Cancelled

Progress = Callable[[str, float | None], None]
"""Takes the step in words and its finished share, if known. Raises `Cancelled` to stop the work."""
Result = TypeVar("Result")
INTERVAL = 0.1
"""Seconds between two chances to stop."""


def quiet(step: str, done: float | None) -> None:
    """Progress that nobody watches."""


@dataclass
class _Watch:
    progress: Progress
    step: str = ""
    done: float | None = None

    def __call__(self, step: str, done: float | None) -> None:
        self.step, self.done = step, done
        self.progress(step, done)


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(progress: Progress) -> Iterator[Progress]:
    """Let this thread's checkpoints reach `progress`. Report steps to what this gives, so that they can be repeated."""
    watch = _watch.get() if progress is quiet else _Watch(progress)
    token = _watch.set(watch)
    try:
        yield watch or quiet
    finally:
        _watch.reset(token)


def checkpoint(done: float | None = None) -> None:
    """A chance to stop. `done` is shown where the step has no share of its own."""
    if watch := _watch.get():
        watch.progress(watch.step, done if watch.done is None else watch.done)


def stoppable(steps: Iterable[Result]) -> Iterator[Result]:
    """Many short steps, with a checkpoint now and then."""
    due = 0.0
    for step in steps:
        if (now := time.monotonic()) > due:
            checkpoint()
            due = now + INTERVAL
        yield step


def interruptible(
    work: Callable[[], Result],
    interrupt: Callable[[], object],
    done: Callable[[], float | None] = lambda: None,
    patience: float | None = None,
) -> Result:
    """A call that blocks inside a library, on a thread of its own so that checkpoints and ctrl+c are still heard.

    Once stopped, it is interrupted until it ends, or for `patience` seconds.
    """
    outcome: list[Any] = []
    ended, stopping = threading.Event(), threading.Event()

    def unless_stopping(step: str, share: float | None) -> None:
        if stopping.is_set():
            raise Cancelled

    def run() -> None:
        try:
            with watched(unless_stopping):
                outcome.append(work())
        except BaseException as error:
            outcome.append(error)
        finally:
            ended.set()

    def insist() -> None:
        # Again and again, since the first request may come before the work has begun.
        deadline = time.monotonic() + (patience or math.inf)
        while not ended.is_set() and time.monotonic() < deadline:
            with suppress(Exception):
                interrupt()
            ended.wait(INTERVAL)

    # Daemons, since a server that has gone silent must not keep the program from ending.
    threading.Thread(target=run, name="interruptible", daemon=True).start()
    try:
        # A signal that reaches another thread is acted on only when this one wakes.
        while not ended.wait(INTERVAL):
            checkpoint(done())
    except BaseException:
        stopping.set()
        briefly(insist, patience)
        raise
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()
    return outcome[0]


def briefly(work: Callable[[], object], patience: float | None) -> None:
    """Tidying up, which is waited for only so long."""
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(patience)
