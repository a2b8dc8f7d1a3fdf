"""MariaDB and MySQL."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from typing import Any

from sqlalchemy import URL, Connection, Engine, exc

from ...errors import InputError, import_extra
from .database import NEVER_WRITES, Database, as_text
from .remote import QUERY_END, subquery

# The protocol's type codes, which every driver passes on.
_FLOAT, _TIMESTAMP, _TIME, _BIT = 4, 7, 11, 16
_STRINGS = (15, *range(247, 255))
_EXACT_COLLATIONS = ("utf8mb4_nopad_bin", "utf8mb4_0900_bin", "utf8mb4_bin")
"""MariaDB's, MySQL's, and for older servers one that overlooks only spaces at the end."""
_EVERY_ROW = f"LIMIT {2**63 - 1}"


class MySql(Database):
    engine = "MySQL or MariaDB"
    overruled = (*Database.overruled, "charset", "collation", "use_unicode")
    writing = r"into.*(out|dump)file"
    index_free = "USE INDEX ()"

    def create(self, url: URL, **options: Any) -> Engine:
        if "init_command" in map(str.lower, url.query):
            raise InputError(
                "An address cannot have an init_command, which could write.", f"Take it out. {NEVER_WRITES}"
            )
        if "+" not in url.drivername and not find_spec("MySQLdb"):
            url = url.set(drivername=f"{url.drivername}+pymysql")
        if url.get_driver_name() == "pymysql":
            import_extra("pymysql", "mysql")
        # A statement that commits of itself would end a read-only transaction, but not a read-only session.
        wanted = {"charset": "utf8mb4", "init_command": "SET SESSION TRANSACTION READ ONLY"}
        return super().create(url.update_query_dict(wanted))

    def guard(self, connection: Connection) -> None:
        connection.exec_driver_sql("START TRANSACTION READ ONLY")
        connection.exec_driver_sql("SET time_zone = '+00:00', @audit_tui_row = 0")
        self._number = connection.exec_driver_sql("SELECT CONNECTION_ID()").scalar_one()

    def source(self, connection: Connection) -> str:
        if re.search(r"(?i)\border\s+by\b", self.query):
            # MariaDB drops a subquery's ORDER BY unless it has a LIMIT. One that has its own cannot take another.
            ordered = subquery(f"{self.query.rstrip(QUERY_END)}\n{_EVERY_ROW}")
            with suppress(exc.ProgrammingError):
                connection.exec_driver_sql(f"SELECT 1 FROM {ordered} audited WHERE 1 = 0")
                return ordered
        source = super().source(connection)
        if not self.query:
            try:
                connection.exec_driver_sql(f"SELECT 1 FROM {source} {self.index_free} WHERE 1 = 0")
            except exc.DBAPIError:
                # A view takes no hint about indexes.
                self.index_free = ""
        return source

    def exact(self, connection: Connection, kinds: Sequence[Any]) -> list[str]:
        self._kinds = kinds
        known = set(connection.exec_driver_sql("SHOW COLLATION LIKE 'utf8mb4%bin'").scalars())
        collation = next(name for name in _EXACT_COLLATIONS if name in known)
        columns = list(zip(self.references, kinds, strict=True))
        # Text and bytes have the same type codes.
        asked = ", ".join(f"CHARSET(MAX({column}))" if kind in _STRINGS else "'binary'" for column, kind in columns)
        *charsets, _ = connection.exec_driver_sql(f"SELECT {asked}, COUNT(*) FROM {self.relation()} WHERE 1 = 0").one()

        def sql(column: str, kind: int, charset: str) -> str:
            if kind == _FLOAT:
                # The server sends only six digits of a FLOAT, and all those of a DOUBLE.
                return f"({column} + 0e0)"
            if kind == _BIT:
                return f"CAST({column} AS UNSIGNED)"
            return column if charset == "binary" else f"CONVERT({column} USING utf8mb4) COLLATE {collation}"

        return [sql(column, kind, charset) for (column, kind), charset in zip(columns, charsets, strict=True)]

    def spelling(self) -> Mapping[str, Callable[[Any], str | None]]:
        writers = {_FLOAT: _single, _TIMESTAMP: _instant, _TIME: _clock}
        kinds = zip(self.columns, self._kinds, strict=True)
        return {self.local(column): writers[kind] for column, kind in kinds if kind in writers}

    def numbered(self, columns: Sequence[str]) -> tuple[str, str]:
        """MariaDB's ROW_NUMBER() OVER () takes the rows in an order of its own."""
        return "(@audit_tui_row := @audit_tui_row + 1)", super().numbered(columns)[1]

    def interrupt(self) -> None:
        with self._database.connect() as other:
            other.exec_driver_sql(f"KILL QUERY {int(self._number)}")


def _single(value: float | None) -> str | None:
    """The fewest digits that tell a single-precision number from its neighbours."""
    import numpy as np

    return None if value is None else as_text(float(str(np.float32(value))))


def _instant(value: object) -> str | None:
    return as_text(value.replace(tzinfo=UTC) if isinstance(value, datetime) else value)


def _clock(value: object) -> str | None:
    """A TIME comes as a duration, which may be negative or longer than a day."""
    if not isinstance(value, timedelta):
        return as_text(value)
    hours, rest = divmod(abs(value), timedelta(hours=1))
    return f"{'-' if value < timedelta() else ''}{hours:02}{str(as_text((datetime.min + rest).time()))[2:]}"
