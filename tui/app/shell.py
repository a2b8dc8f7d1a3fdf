"""What any screen can ask of the app: a dialog, a message, or work in the background."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rich.text import Text
from textual import events
from textual.app import App
from textual.reactive import var

from audit_core.errors import Cancelled, InputError, exit_status, explained
from audit_core.progress import Progress

from ..widgets.dialogs import Dialog, Problem
from ..widgets.pane import plain
from .jobs import Child, Job, Worker
from .typeahead import Typeahead

MESSAGE_SECONDS = 6
BAR_CELLS = 10


class Shell(App[None]):
    status: var[Text] = var(Text)
    """The line above the keys."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.animation_level = "none"
        self.jobs: list[Job] = []
        self.unfinished: dict[tuple[str, str], str] = {}
        """What was typed into a question that Escape then closed."""
        self._message = ""
        self._worker = Worker(self._report)
        self.typeahead = Typeahead(self)

    def on_mount(self) -> None:
        self._events = asyncio.get_running_loop()
        self._ticker = self.set_interval(0.2, self._show_status, pause=True)
        self.run_worker(self.typeahead.release())

    async def on_event(self, event: events.Event) -> None:
        if not self.typeahead.holds(event):
            await super().on_event(event)

    def ask(self, dialog: Dialog, then: Callable[[Any], object]) -> None:
        """Show a dialog, and hand its answer to `then` unless the user went back."""

        def answered(answer: Any) -> None:
            try:
                if answer is not None:
                    then(answer)
            except InputError as error:
                self.fail(error)

        dialog.hand_over = answered
        self.push_screen(dialog, answered)

    def tell(self, text: str) -> None:
        def expire() -> None:
            if self._message is text:
                self._message = ""
                self._show_status()

        self._message = text
        self._show_status()
        self.set_timer(MESSAGE_SECONDS, expire)

    def fail(self, error: InputError) -> None:
        self.push_screen(Problem(error))

    def work(
        self,
        title: str,
        function: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[InputError], object] | None = None,
    ) -> Job:
        return self._start(Job(title, function, done, failed or self.fail))

    def work_apart(
        self,
        title: str,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], object],
        patience: float = 0,
    ) -> Job:
        child = Child(function, *arguments, patience=patience)
        job = Job(title, child, done, self.fail, child.stop, partial=patience > 0)
        # A thread of its own, so that the data can be looked at while a model is fitted.
        return self._start(job, Worker(self._report))

    def work_alone(
        self,
        title: str,
        function: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[InputError], object],
    ) -> Job:
        """For work that needs no open table, and so need not wait for the other jobs."""
        return self._start(Job(title, lambda _: function(), done, failed), Worker(self._report))

    def in_turn(self, function: Callable[[], object]) -> None:
        """Do something brief, which cannot be cancelled, after the jobs that are waiting."""
        self._worker.submit(Job("", lambda _: function(), lambda _: None, self.fail))

    def _start(self, job: Job, worker: Worker | None = None) -> Job:
        self.cancel(job.title)
        self.jobs.append(job)
        (worker or self._worker).submit(job)
        if worker:
            worker.stop(0)
        self._ticker.resume()
        self._ticker.reset()
        return job

    def cancel(self, title: str) -> None:
        for job in self.jobs:
            if job.title == title:
                job.cancel()

    def busy_with(self, title: str) -> bool:
        return any(job.title == title and not job.cancelled for job in self.jobs)

    def _report(self, job: Job) -> None:
        with suppress(RuntimeError):  # The app has ended meanwhile.
            self._events.call_soon_threadsafe(self.call_later, self._finish, job)

    def _finish(self, job: Job) -> None:
        self.jobs = [each for each in self.jobs if each is not job]
        if not self.jobs:
            self._ticker.pause()
        self._show_status()
        if job.error is None and (job.partial or not job.cancelled):
            job.done(job.result)
        elif job.error and not (job.cancelled or isinstance(job.error, Cancelled)):
            job.failed(explained(job.error))
        if not self.jobs and (job.error or job.cancelled):
            self.changed()

    def changed(self) -> None:
        """Draw the screen again."""

    def _show_status(self) -> None:
        wanted = [job for job in self.jobs if job.partial or not job.cancelled]
        if not wanted:
            self.status = plain(self._message, "bold")
            return
        job = next((job for job in reversed(wanted) if job.running), wanted[0])
        share = job.share
        filled = round(BAR_CELLS * min(1, max(0, share or 0)))
        bar = "" if share is None else f"{'━' * filled}{'·' * (BAR_CELLS - filled)} {share:.0%} "
        doing = "Stopping" if job.cancelled else job.step or job.title
        # Work that cannot tell how far it is must still show that it is alive.
        seconds = int(time.monotonic() - job.started)
        waited = f" {seconds} s" * (share is None and seconds > 1)
        self.status = Text.assemble(("ctrl+c", "bold cyan"), " stop  ", (bar, "cyan"), plain(f"{doing}…{waited}"))

    def action_stop(self) -> None:
        for job in self.jobs:
            job.cancel()
        self.tell("Stopped." if self.jobs else "Nothing is running. Press ctrl+q to quit.")

    def end_jobs(self) -> bool:
        """Stop everything, and say whether the table is free to be closed."""
        for job in self.jobs:
            job.cancel()
            if isinstance(job.function, Child):
                job.function.kill()
                job.ended.wait(0.5)
        return self._worker.stop(0.5)

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print a traceback with local variables, and they can hold people's records.
        self._return_code = exit_status(error)
        self._exception = self._exception or error
        self._exception_event.set()
        self.panic(plain(str(explained(error))))
