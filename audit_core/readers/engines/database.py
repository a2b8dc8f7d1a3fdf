"""A table or query in a SQL database, through SQLAlchemy."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Engine, exc

from ...errors import InputError, import_extra, suggest
from ...files import file_errors
from ...progress import stoppable
from ...secrets import HIDDEN, USER_PASSWORD, hide_passwords
from ...settings import Settings
from ...text import fold_name
from ..workspace import Workspace, literal
from .remote import LOST, RemoteTable, first_line, subquery

_EXAMPLE = "Write it as postgresql://user@host:5432/database, sqlite:///file.db or sc://host:15002."


def open_database(workspace: Workspace, settings: Settings) -> "Database":
    kinds = {"postgresql": Postgres, "sqlite": Sqlite, "mysql": MySql, "mariadb": MySql}
    return kinds.get(_parsed(settings.data[0]).get_backend_name(), Database)(workspace, settings)


def _parsed(address: str) -> URL:
    typed = USER_PASSWORD.search(address)
    try:
        url = sqlalchemy.make_url(address.strip().removeprefix("jdbc:"))
    except (exc.ArgumentError, ValueError):
        url = None
    # SQLAlchemy would take what follows a stray @ for the host, and send the password there.
    if "@" in typed[1] if typed else url and url.password:
        raise InputError("The address has an @ that does not come just before its host.", "Write that one as %40.")
    if not url:
        raise InputError(f"{hide_passwords(address)} is not a database address.", remedy=_EXAMPLE)
    if url.password == HIDDEN:
        # A recorded address: the driver may find the password in its own file or variable.
        url = url._replace(password=None)
    driver = url.drivername.lower()
    return url.set(drivername="postgresql+psycopg" if driver in ("postgres", "postgresql") else driver)


class Database(RemoteTable):
    """Each query has a connection of its own, so that none holds locks while the auditor reads and thinks."""

    _running: Any = None

    def create(self, url: URL, **options: Any) -> Engine:
        try:
            return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **options)
        except exc.NoSuchModuleError:
            raise InputError(
                f"{url.drivername}:// is not a kind of database that is installed here.",
                remedy=f"{_EXAMPLE} Download a file first; for another database, install its SQLAlchemy dialect.",
            ) from None
        except ImportError as error:
            raise InputError(
                f"This database needs the driver {error.name}, which is not installed.",
                remedy="Install it with pip, or name another in the address, as in mysql+pymysql://.",
            ) from None

    def guard(self, connection: Connection) -> None:
        """Have the server refuse every write, if its dialect has a way."""

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """Never committed. With no parameters, a % or : in the SQL is only that."""
        try:
            connection = self._database.connect().execution_options(no_parameters=True)
        except exc.DBAPIError as error:
            raise InputError(
                f"Could not connect to {self.place}: {first_line(error.orig).rpartition('failed: ')[2]}",
                remedy="Check the address, the user and the password, and that the server is running.",
            ) from None
        with connection:
            self._running = connection.connection.driver_connection
            self.guard(connection)
            yield connection

    def connect(self) -> list[str]:
        self._source = self.query and subquery(self.query)
        self._database = self.create(_parsed(self.address))
        with self._connection() as connection:
            version = ".".join(map(str, connection.dialect.server_version_info or ()))
            self.engine = f"{self.engine or connection.dialect.name} {version}".strip()
            self._source = self._source or self._find(sqlalchemy.inspect(connection))
            return list(connection.exec_driver_sql(f"SELECT * FROM {self.relation()} WHERE 1 = 0").keys())

    def _find(self, inspector: sqlalchemy.Inspector) -> str:
        """The table that `name` or `schema.name` means, whatever its case."""

        def tables(schema: str | None) -> dict[str, tuple[str, ...]]:
            names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
            if inspector.dialect.name == "postgresql":
                names += inspector.get_materialized_view_names(schema)
                names += inspector.get_foreign_table_names(schema)  # type: ignore[attr-defined]
            return {".".join(path): path for path in ((schema, name) if schema else (name,) for name in sorted(names))}

        typed, known = self.table.replace('"', ""), tables(None)
        for schema in inspector.get_schema_names():
            if fold_name(typed).startswith(f"{fold_name(schema)}."):
                known |= tables(schema)
        found = [name for name in (self.table, typed) if name in known][:1]
        found = found or [name for name in known if fold_name(name) == fold_name(typed)]
        if len(found) != 1:
            raise InputError(
                f"No table named '{self.table}' at {self.place}." if typed else "Name a --table, or give a --query.",
                remedy=suggest(typed, known) if known else "For a table in another schema, write SCHEMA.TABLE.",
            )
        return ".".join(map(self._quote, known[found[0]]))

    def _quote(self, name: str) -> str:
        dialect = self._database.dialect
        quoted = dialect.identifier_preparer.quote(name)
        # SQLAlchemy doubles each % for a driver that is given parameters.
        return quoted.replace("%%", "%") if dialect.paramstyle in ("format", "pyformat") else quoted

    def relation(self) -> str:
        return f"{self._source} audited"

    def quoted(self, column: str) -> str:
        return f"audited.{self._quote(self.given[self.columns.index(column)])}"

    def fetch(self, sql: str, names: Sequence[str]) -> AbstractContextManager[str]:
        # By way of a file, since DuckDB takes rows from Python slowly, and only with pandas' help.
        path = self.workspace.new_file()
        with (
            self._connection() as connection,
            file_errors("A temporary file"),
            path.open("w", encoding="ascii") as file,
        ):
            for rows in stoppable(connection.exec_driver_sql(sql).partitions(10_000)):
                file.writelines(json.dumps(dict(zip(names, map(_text, row), strict=True))) + "\n" for row in rows)
        return _json_lines(path, names)

    def interrupt(self) -> None:
        self._running.cancel()

    def explain(self, error: Exception) -> InputError | None:
        if not isinstance(error, exc.SQLAlchemyError):
            return None
        if not isinstance(error, exc.DBAPIError):
            return InputError(f"{self.place} cannot be used: {first_line(error)}", remedy=_EXAMPLE)
        if error.connection_invalidated:
            return InputError(f"The connection to {self.place} was lost.", remedy=LOST)
        # Only a complaint about the SQL, the rights or the server is sure not to quote a value.
        state = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "pgcode", None) or ""
        if isinstance(error, exc.DataError | exc.IntegrityError) or state.startswith("P0"):
            return InputError(
                f"A value stopped the query at {self.place} ({type(error.orig).__name__}).",
                remedy="Run the query in the database's own client to see which.",
            )
        return InputError(
            f"{self.place} refused the query: {first_line(error.orig)}",
            remedy="Give a table or one SELECT that this user may read. audit-tui never writes to a database.",
        )


class Postgres(Database):
    engine = "PostgreSQL"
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

    def guard(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        # Values are written in full and alike on every server, and a scan starts at the first row.
        wanted = {"TimeZone": "UTC", "DateStyle": "ISO", "extra_float_digits": "3", "synchronize_seqscans": "off"}
        if self._in_order:
            wanted["max_parallel_workers_per_gather"] = "0"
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

    def fetch(self, sql: str, names: Sequence[str]) -> AbstractContextManager[str]:
        # Parallel workers speed up a count, but would give a sample or a page other rows each time.
        self._in_order = "n" not in names
        return super().fetch(sql, names)


class MySql(Database):
    engine = "MySQL or MariaDB"

    def guard(self, connection: Connection) -> None:
        connection.exec_driver_sql("START TRANSACTION READ ONLY")
        self._number = connection.exec_driver_sql("SELECT CONNECTION_ID()").scalar_one()

    def interrupt(self) -> None:
        with self._database.connect() as other:
            other.exec_driver_sql(f"KILL QUERY {int(self._number)}")


class Sqlite(Database):
    engine = "SQLite"

    def create(self, url: URL, **options: Any) -> Engine:
        path = Path(url.database or "").expanduser()
        if url.host or not path.is_file():
            raise InputError(
                f"There is no SQLite file at {self.place}.",
                remedy="Write sqlite:///file.db for one in this folder, or sqlite:////full/path/file.db.",
            )
        read_only = f"{path.absolute().as_uri()}?mode=ro"
        return super().create(url.set(query={}), creator=lambda: sqlite3.connect(read_only, uri=True))

    def interrupt(self) -> None:
        self._running.interrupt()

    def explain(self, error: Exception) -> InputError | None:
        if "Could not decode" in str(error):
            return InputError(f"{self.name} has text that is not UTF-8.", remedy="Load it again as UTF-8.")
        return super().explain(error)


@contextmanager
def _json_lines(path: Path, names: Sequence[str]) -> Iterator[str]:
    kinds = ", ".join(f"{name}: 'VARCHAR'" for name in names)
    try:
        yield f"read_json({literal(str(path))}, format = 'newline_delimited', columns = {{{kinds}}})"
    finally:
        path.unlink()


def _text(value: object) -> str | None:
    """A value as DuckDB writes it, so that groups have the same names wherever they were counted."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case Decimal():
            return format(value, "f")
        case datetime() if value.tzinfo:
            return f"{_text(value.astimezone(UTC).replace(tzinfo=None))}+00"
        case datetime() | time() if value.microsecond:
            return str(value).rstrip("0")
        case bytes() | memoryview():
            return "".join(chr(b) if 32 <= b < 127 and b not in b"\\'\"" else f"\\x{b:02X}" for b in bytes(value))
    return str(value)
