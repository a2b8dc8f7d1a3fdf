"""Starting, watching and stopping jobs. Textual's thread workers will not do: a stuck one holds up quitting."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from audit_core.errors import Cancelled, InputError, explained
from audit_core.progress import Progress, watched

from .child_process import ChildProcess

Done = Callable[[Any], object]
Failed = Callable[[InputError], object]
GRACE = 0.5
"""Seconds that quitting waits for a job to end."""


@dataclass(eq=False)
class Job:
    title: str
    function: Callable[[Progress], Any]
    done: Done
    failed: Failed
    keeps_partial_result: bool = False
    step: str = ""
    share: float | None = None
    cancelled: bool = False
    running: bool = False
    started: float = field(default_factory=time.monotonic)
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def wanted(self) -> bool:
        return self.keeps_partial_result or not self.cancelled

    def progress(self, step: str, share: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        self.step, self.share = step, share

    def cancel(self) -> None:
        self.cancelled = True
        if self.running and isinstance(self.function, ChildProcess):
            self.function.stop()


class Jobs:
    """A table serves one caller at a time, so jobs take turns unless they are started `alone`."""

    def __init__(self, call_later: Callable[..., object], failed: Failed, ended: Callable[[bool], object]) -> None:
        """`ended` is told of the end of each job, and whether it gave its whole result."""
        self.active: list[Job] = []
        self._call_later, self._failed, self._ended = call_later, failed, ended
        self._turns: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def start(
        self,
        title: str,
        function: Callable[[Progress], Any],
        done: Done,
        failed: Failed | None = None,
        alone: bool = False,
    ) -> Job:
        """A job replaces any other of its title."""
        self.cancel(title)
        self.active.append(job := Job(title, function, done, failed or self._failed))
        if alone:
            threading.Thread(target=self._run, args=(job,), daemon=True).start()
        else:
            self._turns.put(lambda: self._run(job))
        return job

    def start_in_child(
        self,
        title: str,
        function: Callable[..., Any],
        *arguments: Any,
        done: Done,
        patience: float = 0,
        only: bool = False,
    ) -> Job:
        job = self.start(title, ChildProcess(function, *arguments, patience=patience, only=only), done, alone=True)
        job.keeps_partial_result = patience > 0
        return job

    def in_turn(self, function: Callable[[], object]) -> None:
        """Do something brief, which cannot be cancelled, after the jobs that are waiting."""
        self._turns.put(lambda: self._run(Job("", lambda _: function(), lambda _: None, self._failed)))

    def cancel(self, title: str) -> None:
        for job in self.active:
            if job.title == title:
                job.cancel()

    def busy_with(self, title: str) -> bool:
        return any(job.title == title and not job.cancelled for job in self.active)

    def shut_down(self) -> bool:
        """Stop everything, and say whether the table is free to be closed."""
        for job in self.active:
            job.cancel()
            if isinstance(job.function, ChildProcess):
                job.function.kill()
                job.ended.wait(GRACE)
        self._turns.put(None)
        self._thread.join(GRACE)
        return not self._thread.is_alive()

    def _serve(self) -> None:
        while turn := self._turns.get():
            turn()

    def _run(self, job: Job) -> None:
        job.running = True
        try:
            job.progress("", None)
            with watched(job.progress) as progress:
                outcome = job.function(progress)
        except Exception as error:
            outcome = error
        finally:
            job.running = False
            job.ended.set()
        with suppress(RuntimeError):  # The app has ended meanwhile.
            self._call_later(self._finish, job, outcome)

    def _finish(self, job: Job, outcome: Any) -> None:
        self.active = [each for each in self.active if each is not job]
        if not isinstance(outcome, Exception):
            try:
                if job.wanted:
                    job.done(outcome)
            except InputError as error:
                self._failed(error)
        elif not (job.cancelled or isinstance(outcome, Cancelled)):
            job.failed(explained(outcome))
        self._ended(not (job.cancelled or isinstance(outcome, Exception)))
