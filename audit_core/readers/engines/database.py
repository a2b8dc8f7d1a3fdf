"""A table or query in a SQL database, through SQLAlchemy."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Engine, exc

from ...errors import InputError, suggest
from ...files import file_errors
from ...progress import stoppable
from ...secrets import HIDDEN, USER_PASSWORD, hide_passwords
from ...text import fold_name, listed
from ..workspace import literal
from .remote import LOST, RemoteTable, first_line, subquery

_EXAMPLE = "Write it as postgresql://user@host:5432/database, sqlite:///file.db or sc://host:15002."
NEVER_WRITES = "Give a table or one SELECT that this user may read. audit-tui never writes to a database."


def parsed(address: str) -> URL:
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

    overruled: tuple[str, ...] = ("autocommit", "isolation_level")
    """Options of an address that would get round the transaction, or change the values that come back."""
    writing = ""
    """A pattern for the SQL that a read-only transaction does not stop."""
    index_free = ""
    """Put after a table's name, it has the rows read as they are stored and not in the order of an index."""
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

    def exact(self, connection: Connection, kinds: Sequence[Any]) -> list[str]:
        """SQL for each column, given its DB-API type code, that neither rounds a value nor equates different ones."""
        return self.references

    def spelling(self) -> Mapping[str, Callable[[Any], str | None]]:
        """By their local names, the columns whose values `as_text` would not write as a file's are written."""
        return {}

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """Never committed. With no parameters, a % or : in the SQL is only that."""
        try:
            connection = self._database.connect().execution_options(no_parameters=True)
        except exc.DBAPIError as error:
            raise InputError(
                f"Could not connect to {self.place}: {_said(error).rpartition('failed: ')[2]}",
                remedy="Check the address, the user and the password, and that the server is running.",
            ) from None
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The driver cannot use an option in {self.place}: {first_line(error)}", "Take it out of the address."
            ) from None
        with connection:
            self._running = connection.connection.driver_connection
            self.guard(connection)
            yield connection

    def connect(self) -> list[str]:
        self._source = self.query and subquery(self.query)
        if self.writing and re.search(self.writing, self.query, re.IGNORECASE | re.DOTALL):
            raise InputError("--query must be a single SELECT that only reads.", remedy=NEVER_WRITES)
        url = parsed(self.address)
        self._unused = [name for name in url.query if name.lower() in self.overruled]
        self._database = self.create(url.difference_update_query(self._unused))
        with self._connection() as connection:
            version = ".".join(map(str, connection.dialect.server_version_info or ()))
            self.engine = f"{self.engine or connection.dialect.name} {version}".strip()
            self._source = self.source(connection)
            empty = connection.exec_driver_sql(f"SELECT * FROM {self.relation()} WHERE 1 = 0")
            given, kinds = list(empty.keys()), [kind for _, kind, *_ in empty.cursor.description]
            empty.close()
            self.references = [f"audited.{self._quote(name)}" for name in given]
            self._exact = self.exact(connection, kinds)
            return given

    def source(self, connection: Connection) -> str:
        return self._source or self._find(sqlalchemy.inspect(connection))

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
        return self._exact[self.columns.index(column)]

    def numbered(self, columns: Sequence[str]) -> tuple[str, str]:
        position, relation = super().numbered(columns)
        return position, relation if self.query else f"{relation} {self.index_free}"

    @property
    def notes(self) -> tuple[str, ...]:
        unused = f"Not applied from the address, so as to read exactly and write nothing: {listed(self._unused)}."
        return (*super().notes, unused) if self._unused else super().notes

    def fetch(self, sql: str, names: Sequence[str]) -> AbstractContextManager[str]:
        # By way of a file, since DuckDB takes rows from Python slowly, and only with pandas' help.
        path = self.workspace.new_file()
        special = self.spelling()
        writers = [(name, special.get(name, as_text)) for name in names]
        with (
            self._connection() as connection,
            file_errors("A temporary file"),
            path.open("w", encoding="ascii") as file,
        ):
            for rows in stoppable(connection.exec_driver_sql(sql).partitions(10_000)):
                for row in rows:
                    texts = {name: write(value) for (name, write), value in zip(writers, row, strict=True)}
                    file.write(json.dumps(texts) + "\n")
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
        if isinstance(error, exc.DataError | exc.IntegrityError) or state.startswith(("P0", "45")):
            return InputError(
                f"A value stopped the query at {self.place} ({type(error.orig).__name__}).",
                remedy="Run the query in the database's own client to see which.",
            )
        return InputError(f"{self.place} refused the query: {_said(error)}", remedy=NEVER_WRITES)


def _said(error: exc.DBAPIError) -> str:
    """MySQL's drivers give a number first, and then the words."""
    parts: Sequence[object] = getattr(error.orig, "args", ())
    return first_line(parts[1] if len(parts) > 1 and isinstance(parts[0], int) else error.orig)


@contextmanager
def _json_lines(path: Path, names: Sequence[str]) -> Iterator[str]:
    kinds = ", ".join(f"{name}: 'VARCHAR'" for name in names)
    try:
        yield f"read_json({literal(str(path))}, format = 'newline_delimited', columns = {{{kinds}}})"
    finally:
        path.unlink()


def as_text(value: object) -> str | None:
    """A value as DuckDB writes it, so that groups have the same names wherever they were counted."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case Decimal():
            return format(value, "f")
        case datetime() if value.tzinfo:
            return f"{as_text(value.astimezone(UTC).replace(tzinfo=None))}+00"
        case datetime() | time() if value.microsecond:
            return str(value).rstrip("0")
        case bytes() | memoryview():
            return "".join(chr(b) if 32 <= b < 127 and b not in b"\\'\"" else f"\\x{b:02X}" for b in bytes(value))
    return str(value)
