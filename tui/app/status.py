"""The line above the keys: the job in progress, or else the last message."""

import time

from rich.text import Text

from ..jobs.runner import Job
from ..widgets.text import plain

INTERVAL = 0.2
"""Seconds between two redraws. A job that is over sooner is never shown."""
MESSAGE_SECONDS = 6
BAR_CELLS = 10


def status_line(jobs: list[Job], message: str, told_at: float) -> Text:
    now = time.monotonic()
    begun = [job for job in jobs if now - job.started > INTERVAL]
    # Stopped work stays in sight until it has really ended.
    shown = [job for job in begun if job.wanted] or [job for job in begun if job.running]
    if not shown:
        return plain(message if now - told_at < MESSAGE_SECONDS else "", "bold")
    job = next((job for job in reversed(shown) if job.running), shown[0])
    line = Text.assemble(("ctrl+c", "bold cyan"), " stop  ")
    if job.share is not None:
        filled = round(BAR_CELLS * min(1, max(0, job.share)))
        line.append(f"{'━' * filled}{'·' * (BAR_CELLS - filled)} {job.share:.0%} ", "cyan")
    line.append(plain("Stopping…" if job.cancelled else f"{job.step or job.title}…"))
    # Work that cannot tell how far it is must still show that it is alive.
    if job.share is None and (seconds := int(now - job.started)) > 1:
        line.append(f" {seconds} s")
    return line
