"""A private DuckDB database and temporary folder, for the life of one table."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import duckdb

from ..errors import Cancelled, InputError


def literal(text: str) -> str:
    """Text as a DuckDB constant."""
    return "('" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "')"


class Workspace:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="audit-tui-")
        self._numbers = count()
        self._cancels = 0
        self.lock = threading.RLock()
        threads = min(os.cpu_count() or 1, 16)
        self.db = duckdb.connect(
            config={
                # Either of these would fetch extensions from the network.
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": str(self.path()),
                "threads": threads,
                "memory_limit": f"{250 * max(threads, 4)}MB",
            }
        )
        # Sampling would give a pandas column of mixed objects the type of its first values.
        self.db.execute(
            "SET enable_progress_bar_print = false; SET enable_progress_bar = true; "
            "SET pandas_analyze_sample = 0; SET TimeZone = 'UTC'"
        )

    def name(self) -> str:
        """An unused name for a table."""
        return f"t{next(self._numbers)}"

    def path(self) -> Path:
        """An unused path in the private folder."""
        return Path(self._folder.name, self.name())

    def new_file(self) -> Path:
        path = self.path()
        path.touch(mode=0o600)
        return path

    def alias(self, path: Path) -> str:
        """A plain name for a file, as SQL. DuckDB would take `*` or brackets in the real one for a pattern."""
        link = self.path()
        link.symlink_to(path.absolute())
        return literal(str(link))

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return self._run(lambda: self.db.execute(sql, parameters).fetchall())

    def frame(self, sql: str) -> Any:
        return self._run(lambda: self.db.execute(sql).df())

    def _run(self, query: Callable[[], Any]) -> Any:
        """On a thread of its own: inside DuckDB the caller may not notice ctrl+c until the query ends."""
        outcome: list[Any] = []
        ended = threading.Event()

        def work() -> None:
            try:
                outcome.append(query())
            except Exception as error:
                outcome.append(error)
            finally:
                ended.set()

        with self.lock:
            threading.Thread(target=work, daemon=True).start()
            try:
                # A signal that reaches another thread is acted on only when this one wakes.
                while not ended.wait(0.1):
                    pass
            finally:
                while not ended.is_set():
                    self.db.interrupt()
                    ended.wait(0.05)
        [result] = outcome
        if isinstance(result, duckdb.InterruptException):
            raise Cancelled from result
        if isinstance(result, duckdb.OutOfMemoryException):
            raise InputError(
                "There is not enough memory or temporary space to count this.",
                remedy="Choose fewer columns, or set TMPDIR to a folder with more room.",
            ) from result
        if isinstance(result, Exception):
            raise result
        return result

    def watch(self, steps: Iterator[Any]) -> Iterator[Any]:
        """Steps of work in Python, which `cancel` stops as it does a query."""
        cancels = self._cancels
        for step in steps:
            if self._cancels != cancels:
                raise Cancelled
            yield step

    def cancel(self) -> None:
        self._cancels += 1
        self.db.interrupt()

    def close(self) -> None:
        self.db.close()
        self._folder.cleanup()
