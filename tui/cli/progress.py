"""One line of progress for the commands."""

import shutil
import threading
import time
from typing import Self, TextIO

from audit_core.text import printable

INTERVAL = 0.5


class Ticker:
    """Redraws from a thread, so that the clock runs during a step that reports nothing."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._step = "Working"
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._tick, daemon=True)

    def report(self, step: str, done: float | None) -> None:
        self._step = printable(step) + ("" if done is None else f" {done:.0%}")

    def _tick(self) -> None:
        start, line = time.monotonic(), ""
        while not self._over.wait(INTERVAL):
            line = f"{self._step} ({time.monotonic() - start:.0f} s, ctrl+c stops)"
            print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K", end="", file=self._stream, flush=True)
        if line:
            print("\r\x1b[K", end="", file=self._stream, flush=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._over.set()
        self._thread.join()
