"""PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine

from ...errors import InputError, import_extra
from .database import Database


class Postgres(Database):
    engine = "PostgreSQL"
    # Before version 16, resetting this makes the transaction writable.
    writing = r"set_config\W+transaction_read_only"
    _in_order = False

    def create(self, url: URL, **options: Any) -> Engine:
        if url.get_driver_name() == "psycopg":
            import_extra("psycopg", "postgres")
        if url.get_driver_name().startswith("psycopg"):
            # Without these, a silent server is waited on for hours.
            waits = {"connect_timeout": "10", "keepalives_idle": "20", "keepalives_interval": "5"}
            usual = {"application_name": "audit-tui", "client_encoding": "utf8", "keepalives_count": "4", **waits}
            url = url.set(query=usual | dict(url.query))
        return super().create(url)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with super()._connection() as connection:
            yield connection
            self._check(connection, "Take out the function that switches it off. Changes to rows were rolled back.")

    def _check(self, connection: Connection, remedy: str) -> None:
        if connection.exec_driver_sql("SHOW transaction_read_only").scalar() != "on":
            raise InputError(f"{self.place} did not keep a read-only transaction open.", remedy)

    def guard(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        # Where each statement is a transaction of its own, the server only warns, and the setting is gone by now.
        self._check(connection, "Use the usual driver, as in postgresql://, and connect to the server itself.")
        # Values are written in full and alike on every server, and a scan starts at the first row.
        wanted = {"TimeZone": "UTC", "DateStyle": "ISO", "extra_float_digits": "3", "synchronize_seqscans": "off"}
        if self._in_order:
            wanted |= {"max_parallel_workers_per_gather": "0", "enable_indexonlyscan": "off"}
        connection.exec_driver_sql("; ".join(f"SET LOCAL {name} = '{value}'" for name, value in wanted.items()))
        # The query ends even if this process is killed, on servers that can tell.
        connection.exec_driver_sql(
            "SELECT set_config(name, '1s', true) FROM pg_settings "
            "WHERE name = 'client_connection_check_interval' AND version() LIKE '%linux%'"
        )
        if connection.dialect.driver == "psycopg":
            from psycopg.types.string import TextLoader

            # Python has no date for 'infinity'.
            for kind in ("date", "timestamp", "timestamptz", "interval", "json", "jsonb"):
                self._running.adapters.register_loader(kind, TextLoader)

    def exact(self, connection: Connection, kinds: Sequence[Any]) -> list[str]:
        # citext, and a collation that is not deterministic, would make one group of different spellings.
        texts = set(connection.exec_driver_sql("SELECT oid FROM pg_type WHERE typcategory = 'S'").scalars())
        return [
            f'CAST({column} AS text) COLLATE "C"' if kind in texts else column
            for column, kind in zip(self.references, kinds, strict=True)
        ]

    def fetch(self, sql: str, names: Sequence[str]) -> AbstractContextManager[str]:
        # Parallel workers speed up a count, but would give a sample or a page other rows each time.
        self._in_order = "n" not in names
        return super().fetch(sql, names)
