"""Rows that stay in a database or in Spark, which is sent the queries and returns counts and samples."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from ...errors import Cancelled, InputError
from ...progress import interruptible
from ...result import Fact
from ...secrets import hide_passwords, scrub
from ...settings import Settings
from ...text import listed
from ..table import SourceTable, copy_as_text, distinct_names
from ..workspace import Workspace

MAX_COUNTED_ROWS = 2_000_000
"""Combinations of values that a count may bring back. A column of unrounded numbers makes one for each person."""
STOPPING_SECONDS = 5
LOST = "Check the server and the network, and try again."
QUERY_END = "; \t\r\n"
Result = TypeVar("Result")


def subquery(query: str) -> str:
    """The user's query in the place of a table, where SQL allows nothing but a SELECT."""
    query = query.strip().rstrip(QUERY_END)
    # Engines disagree on where a quotation ends, so only the lack of any semicolon shows that it is one statement.
    if ";" in query:
        raise InputError(
            "--query must be a single SELECT, with no semicolon inside it.",
            remedy="Take it out, even from a comment or a quoted value, or make the query a view.",
        )
    return f"(\n{query}\n)"


class RemoteTable(SourceTable):
    """The engine's methods run in a thread of their own, so that they can be stopped at any moment."""

    engine = ""
    """Its name and version."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        super().__init__(workspace)
        self.address, self.table, self.query = settings.data[0], settings.table.strip(), settings.query.strip()
        self.place = hide_passwords(self.address)
        self.name = f"{self.table or 'a query'} at {self.place}"
        try:
            self.given = self.ask(self.connect)
            if repeated := [name for name, times in Counter(self.given).items() if times > 1]:
                raise InputError(
                    f"The query has more than one column named {listed(repeated)}.", "Rename or drop all but one."
                )
            if not self.given:
                raise InputError(f"{self.name} has no columns.", remedy="Choose another table.")
            self.columns = distinct_names(self.given)
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def connect(self) -> list[str]:
        """Find the table or query, and return its columns as the engine spells them."""

    @abstractmethod
    def fetch(self, sql: str, names: Sequence[str]) -> AbstractContextManager[str]:
        """Run a query. Within the context that it returns, the workspace can read the rows by that FROM clause."""

    @abstractmethod
    def interrupt(self) -> None:
        """Ask the server to stop the running query, from another thread."""

    @abstractmethod
    def explain(self, error: Exception) -> InputError | None:
        """An engine's error in words that quote no one's record, or None if it is not the engine's."""

    def store(self, sql: str, names: Sequence[str]) -> str:
        table = self.workspace.name()
        with self.workspace.lock, self.ask(lambda: self.fetch(sql, names)) as source:
            self.workspace.rows(copy_as_text(table, names, source))
        return table

    def count(self, columns: Sequence[str]) -> str:
        with self.workspace.lock:
            table = self._count(columns, self.relation(), f"LIMIT {MAX_COUNTED_ROWS + 1}")
            if self.workspace.rows(f"SELECT count(*) FROM {table}")[0][0] > MAX_COUNTED_ROWS:
                [sizes] = self.workspace.rows(f"SELECT approx_count_distinct(COLUMNS(* EXCLUDE (n))) FROM {table}")
                self.workspace.drop(table)
                widest = columns[sizes.index(max(sizes))]
                raise InputError(
                    f"These columns have more than {MAX_COUNTED_ROWS:,} combinations of values, the limit for "
                    f"counts from a database or Spark; '{widest}' has the most values.",
                    remedy="Use --query to round it, or to cut a time to its day; or audit fewer attributes at once.",
                )
        return table

    def ask(self, work: Callable[[], Result]) -> Result:
        try:
            return interruptible(work, self.interrupt, patience=STOPPING_SECONDS)
        except Cancelled:
            raise
        except Exception as error:
            if not (known := error if isinstance(error, InputError) else self.explain(error)):
                raise
            failure = InputError(scrub(known.cause, self.address), scrub(known.remedy, self.address))
        # Raised out here so that the library's own exception, which may hold a password, is not attached.
        raise failure

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Counted in place by {self.engine}.",)

    def facts(self) -> list[Fact]:
        provenance = (
            f"{self.engine} gives no file to hash. In its place stand the address, the "
            f"{'query' if self.query else 'table name'}, the time of the audit and the counts that came back. "
            "They do not show that the rows are unchanged; verify counts again and compares every figure."
        )
        return [*super().facts(), Fact("provenance", provenance)]


def first_line(message: object) -> str:
    """Later lines of an engine's message repeat the query, a plan or a row."""
    line = " ".join(str(message).strip().partition("\n")[0].split())[:300]
    return line if line.endswith((".", "?")) else f"{line}."
