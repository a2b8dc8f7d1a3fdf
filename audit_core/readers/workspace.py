"""A private DuckDB database and temporary folder, for the life of one table."""

import errno
import json
import os
import tempfile
import threading
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import IO, Any

import duckdb

from ..errors import InputError
from ..files import file_errors, temporary_folder_full
from ..progress import interruptible, stoppable

MEMORY_MB, MAX_THREADS = 1000, 4
"""Half of a server's 2 GB is left to Python. DuckDB needs 250 MB for each thread to spill rather than fail."""
_NO_ROOM = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "max_temp_directory_size")


def literal(text: str) -> str:
    """Text as a DuckDB constant."""
    return "('" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "')"


def literals(texts: Sequence[str]) -> str:
    """A list of texts as one constant, which DuckDB reads far faster than many."""
    return f"from_json({literal(json.dumps(texts))}, '[\"VARCHAR\"]')"


def double(number: float) -> str:
    """A number as SQL. Through text, since a bare literal would be a DECIMAL and round differently."""
    return f"'{number!r}'::DOUBLE"


class Workspace:
    def __init__(self) -> None:
        with file_errors("the temporary folder"):
            self._folder = tempfile.TemporaryDirectory(prefix="audit-tui-")
        self._numbers = count()
        self._spools: dict[str, Path] = {}
        self.lock = threading.RLock()
        self.db = duckdb.connect(
            config={
                # Either of these would fetch extensions from the network.
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": str(self.path()),
                "threads": min(os.cpu_count() or 1, MAX_THREADS),
                "memory_limit": f"{MEMORY_MB}MB",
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

    def utf8_copy(self, text: IO[str]) -> Path:
        """The rest of an open file, in the one encoding that DuckDB reads."""
        copy = self.new_file()
        with copy.open("w", encoding="utf-8", newline="") as out:
            out.writelines(stoppable(iter(lambda: text.read(1 << 20), "")))
        return copy

    def alias(self, path: Path) -> str:
        """A plain name for a file, as SQL. DuckDB would take `*` or brackets in the real one for a pattern."""
        link = self.path()
        link.symlink_to(path.absolute())
        return literal(str(link))

    def spool(self, relation: str, run: Callable[[str], object]) -> str:
        """A table, kept on disk, of a relation's rows in any order, each with an `n` of 1."""
        name, path = self.name(), self.path()
        # A small limit, since much of the time would go to dictionaries that are given up.
        options = "COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 2048, PRESERVE_ORDER false, USE_TMP_FILE false"
        try:
            run(f"COPY {relation} TO {literal(str(path))} (FORMAT parquet, {options})")
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._spools[name] = path
        rows = f"read_parquet({literal(str(path))}, hive_partitioning = false)"
        self.rows(f"CREATE VIEW {name} AS SELECT *, 1::BIGINT AS n FROM {rows}")
        return name

    def drop(self, table: str) -> None:
        self.rows(f"DROP {'VIEW' if table in self._spools else 'TABLE'} {table}")
        if table in self._spools:
            self._spools.pop(table).unlink()

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return self._run(lambda: self.db.execute(sql, parameters).fetchall())

    def frame(self, sql: str) -> Any:
        return self._run(lambda: self.db.execute(sql).df())

    def arrays(self, sql: str) -> dict[str, Any]:
        """Columns as NumPy arrays, which spares loading pandas."""
        return dict(self._run(lambda: self.db.sql(sql).fetchnumpy()))

    def _run(self, query: Callable[[], Any]) -> Any:
        try:
            with self.lock:
                return interruptible(query, self.db.interrupt, self._done)
        except duckdb.OperationalError as error:
            if any(words in str(error) for words in _NO_ROOM):
                raise temporary_folder_full() from error
            if isinstance(error, duckdb.OutOfMemoryException):
                raise InputError(
                    f"Counting this needs more memory than the limit of {MEMORY_MB:,} MB.", "Choose fewer columns."
                ) from error
            raise

    def _done(self) -> float | None:
        percent = self.db.query_progress()
        return percent / 100 if percent >= 0 else None

    def close(self) -> None:
        self.db.close()
        self._folder.cleanup()
