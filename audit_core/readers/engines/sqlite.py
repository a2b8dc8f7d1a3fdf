"""A SQLite file."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine

from ...errors import InputError
from .database import Database


class Sqlite(Database):
    engine = "SQLite"
    overruled = (*Database.overruled, "mode", "uri", "immutable", "nolock", "cache", "vfs", "detect_types")
    index_free = "NOT INDEXED"

    def create(self, url: URL, **options: Any) -> Engine:
        path = Path(url.database or "").expanduser()
        if url.host or not path.is_file():
            raise InputError(
                f"There is no SQLite file at {self.place}.",
                remedy="Write sqlite:///file.db for one in this folder, or sqlite:////full/path/file.db.",
            )
        read_only = f"{path.absolute().as_uri()}?mode=ro"
        return super().create(url.set(query={}), creator=lambda: sqlite3.connect(read_only, uri=True))

    def exact(self, connection: Connection, kinds: Sequence[Any]) -> list[str]:
        return [f"{column} COLLATE BINARY" for column in self.references]

    def interrupt(self) -> None:
        self._running.interrupt()

    def explain(self, error: Exception) -> InputError | None:
        if "Could not decode" in str(error):
            return InputError(f"{self.name} has text that is not UTF-8.", remedy="Load it again as UTF-8.")
        return super().explain(error)
