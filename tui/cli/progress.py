"""One line of progress for the commands."""

from collections.abc import Iterable
from typing import TextIO

from rich.console import Console, RenderableType
from rich.progress import Progress, TextColumn
from rich.table import Column

from audit_core.text import printable

QUIET_SECONDS = 0.5
"""Work that is over sooner shows no line."""


class Ticker(Progress):
    def __init__(self, stream: TextIO) -> None:
        line = "{task.description} ({task.elapsed:.0f} s, ctrl+c stops)"
        super().__init__(
            # An ellipsis is not ASCII, and a step may name a user's column.
            TextColumn(line, markup=False, table_column=Column(no_wrap=True, overflow="crop")),
            console=Console(file=stream),
            transient=True,
            refresh_per_second=1 / QUIET_SECONDS,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self.task = self.add_task("Working", total=None)

    def report(self, step: str, done: float | None) -> None:
        self.update(self.task, description=printable(step if done is None else f"{step} {done:.0%}"))

    def get_renderables(self) -> Iterable[RenderableType]:
        yield self.make_tasks_table(task for task in self.tasks if (task.elapsed or 0) >= QUIET_SECONDS)
