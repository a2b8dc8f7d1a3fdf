"""Rows, wherever they are. An engine says how to name them in SQL; the queries are written here, once."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

from ..errors import InputError, suggest
from ..result import Fact
from ..text import counted, fold_name, listed
from .arrays import GivenArray
from .conventions import Decimal
from .numerals import Numeral
from .workspace import Workspace

Result = TypeVar("Result")

MAX_COLUMNS = 5_000
MOST_DERIVED = 64
_PRIME = 2_147_483_579
"""Cubing modulo this is a permutation, and its square fits in 64 bits."""


def distinct_names(names: Sequence[Any]) -> tuple[str, ...]:
    """Column names that can all be chosen: a blank one gets its position, and a repeated one a number."""
    if len(names) > MAX_COLUMNS:
        raise InputError(
            f"The table has {len(names):,} columns; the limit is {MAX_COLUMNS:,}.",
            remedy="Check the separator, or export only the columns that the audit needs.",
        )
    found: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = base = " ".join(str(given).split()) or f"column {position}"
        copy = 1
        while name in found:
            copy += 1
            name = f"{base} ({copy})"
        found[name] = None
    return tuple(found)


class Unmatched(NamedTuple):
    """The rows of a join that have a partner, and those of each file that have none."""

    paired: int = 0
    """Of the second file. One of them may serve several of the first, as one person's applications."""
    first: int = 0
    second: int = 0
    rows: int = 0
    """All of the first file."""

    def said(self) -> str:
        return (
            f"Kept with blanks, having no partner in the second file: {self.first:,} of "
            f"{counted(self.rows, 'row')}. Not used, having no partner in the first: {self.second:,} of "
            f"the second file's {counted(self.paired + self.second, 'row')}."
        )


class SourceTable(ABC):
    """Copies in the workspace hold every value as text, in columns named by `local`."""

    name: str
    columns: tuple[str, ...]
    sheets: tuple[str, ...] = ()
    sheet = ""
    decimal = Decimal()
    unmatched = Unmatched()
    codes: Mapping[str, Mapping[str, float]] = {}
    """For each partly labelled column of numbers, the code behind each value label."""
    array_names: Mapping[GivenArray, str] = {}
    """The column that each array from Python has become."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._counted: tuple[frozenset[str], str] | None = None
        self._derived: dict[object, str] = {}
        self.parsed: dict[str, Sequence[Numeral]] = {}
        """By table of cells, the columns that it holds as numbers too, as there are too many to read for each query."""
        self.age_codes: dict[tuple[str, str], frozenset[str]] = {}
        """By workspace relation and column, as `counting/age_codes.py` has found them."""

    @abstractmethod
    def relation(self) -> str:
        """The rows, as the FROM part of a query in the engine's SQL."""

    @abstractmethod
    def store(self, sql: str, names: Sequence[str]) -> str:
        """Run a query in the engine, keep its rows as text in the workspace, and return that table's name."""

    @abstractmethod
    def count(self, columns: Sequence[str]) -> str:
        """As `cells`, but always counted afresh."""

    def quoted(self, column: str) -> str:
        """A column of `relation`."""
        return self.local(column)

    def shuffled(self, position: str, seed: int) -> str:
        """A seeded random sort key, from the SQL for a row's position, in arithmetic that all engines do alike."""
        a, b, c = (random.Random(f"{seed} {at}").randrange(_PRIME // 8, _PRIME) for at in range(3))
        x = f"((({position} % {_PRIME}) * {a} + {b}) % {_PRIME})"
        return f"((({x} * {x} % {_PRIME}) * {x} % {_PRIME}) * {c} % {_PRIME})"

    @property
    def notes(self) -> tuple[str, ...]:
        """What was understood of the source, in sentences."""
        return ()

    def facts(self) -> list[Fact]:
        return [Fact("source", self.name), Fact("reading", " ".join(self.notes))]

    def cited(self, column: str, value: str, instead: str = "a value") -> str:
        """A value for an error to show. An array's is not shown, since notebooks and logs keep their errors."""
        return instead if column in self.array_names.values() else value

    def local(self, column: str) -> str:
        return f"c{self.columns.index(column)}"

    def match(self, typed: str) -> list[str]:
        """The columns that a name can mean, whatever its case or spaces."""
        if typed in self.columns:
            return [typed]
        return [column for column in self.columns if fold_name(column) == fold_name(typed)]

    def find(self, typed: str) -> str:
        found = self.match(typed)
        if len(found) > 1:
            raise InputError(f"'{typed}' could be the column {listed(found)}.", "Type it in its exact case.")
        if not found:
            raise InputError(f"No column named '{typed}' in {self.name}.", self._instead_of(typed))
        return found[0]

    def _instead_of(self, typed: str) -> str:
        return suggest(typed, self.columns)

    def cells(self, columns: Iterable[str]) -> str:
        """The one pass: a workspace table of cells, each of `n` rows that are alike in these columns.

        Several cells may be alike too.
        """
        wanted = list(dict.fromkeys(columns))
        with self.workspace.lock:
            if kept := self.counted(wanted):
                return kept
            return self._keep(wanted, self.count(wanted))

    def _keep(self, columns: Iterable[str], cells: str) -> str:
        stale, self._counted = self._counted, (frozenset(columns), cells)
        if stale:
            self.workspace.drop(stale[1])
        return cells

    def derived(self, query: str | Callable[[], str], key: object = None) -> str:
        """A workspace table of a query's rows, kept while it is among the last few that were asked for."""
        key = key or query
        with self.workspace.lock:
            if not (name := self._derived.pop(key, "")):
                name = self.workspace.name()
                self.workspace.rows(f"CREATE TABLE {name} AS {query if isinstance(query, str) else query()}")
            self._derived[key] = name
            if len(self._derived) > MOST_DERIVED:
                self.workspace.drop(self._derived.pop(next(iter(self._derived))))
        return name

    def counted(self, columns: Iterable[str]) -> str:
        """The last pass's table, if it has these columns."""
        return self._counted[1] if self._counted and self._counted[0].issuperset(columns) else ""

    def _count(self, columns: Sequence[str], relation: str, limit: str = "") -> str:
        keys = ", ".join(map(self.quoted, columns))
        sql = f"SELECT {keys}, COUNT(*) AS n FROM {relation} GROUP BY {keys} {limit}"
        return self.store(sql, [*map(self.local, columns), "n"])

    def may_repeat(self, columns: Sequence[str], beside: Sequence[str]) -> list[str]:
        """Those of the columns that are worth asking `repeated` about. The columns `beside` are counted next."""
        return list(columns)

    def repeated(self, column: str, limit: int) -> list[str]:
        """Up to `limit` of a column's values that are in more than one row."""
        return self._repeated(column, self.relation(), limit)

    def _repeated(self, column: str, relation: str, limit: int) -> list[str]:
        key = self.quoted(column)
        sql = f"SELECT {key} FROM {relation} GROUP BY {key} HAVING COUNT(*) > 1 LIMIT {int(limit)}"
        with self.workspace.lock:
            found = self.store(sql, [self.local(column)])
            values = [text or "" for (text,) in self.workspace.rows(f"FROM {found}")]
            self.workspace.drop(found)
        return values

    def pick(self, columns: Sequence[str], limit: int, seed: int | None) -> str:
        """A workspace table of up to `limit` rows drawn at random, or with no seed the first, with positions in `r`."""
        wanted = ", ".join(f"{self.quoted(column)} AS {self.local(column)}" for column in columns)
        with self.workspace.lock:
            position, relation = self.numbered(columns)
            rows = f"SELECT {wanted}, {position} AS r FROM {relation}"
            order = "" if seed is None else f"ORDER BY {self.shuffled('r', seed)}, r "
            sql = f"SELECT * FROM ({rows}) numbered {order}LIMIT {int(limit)}"
            return self.store(sql, [*map(self.local, columns), "r"])

    def streamed(self, columns: Sequence[str], query: Callable[[str], Result]) -> Result | None:
        """Run a workspace query on the text of the counted rows, in their order and with no copy, if that can be."""
        return None

    def numbered(self, columns: Sequence[str]) -> tuple[str, str]:
        """The SQL for a row's position from 1, and the relation in which it holds."""
        return "ROW_NUMBER() OVER ()", self.relation()

    def preview(self, offset: int = 0, limit: int = 50) -> list[tuple[str | None, ...]]:
        every = ", ".join(map(self.quoted, self.columns))
        sql = f"SELECT {every} FROM {self.relation()} LIMIT {int(limit)} OFFSET {int(offset)}"
        page = self.store(sql, [f"c{position}" for position in range(len(self.columns))])
        rows = self.workspace.rows(f"SELECT * FROM {page}")
        self.workspace.drop(page)
        return rows

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def key_of(column: str) -> str:
    """Workspace SQL for an identifier, whatever its case or outer spaces, and the same for 1 and 1.0."""
    text = f"concat({column})"
    whole = rf"regexp_replace(trim({text}), '^(\d+)\.0*$', '\1')"
    return f"lower(CASE WHEN contains({text}, '.') THEN {whole} ELSE trim({text}) END)"


def copied_columns(names: Sequence[str]) -> str:
    """Columns as the workspace holds them: `n` and `r` as whole numbers, and all else as text."""
    return ", ".join(f"{name}::{'BIGINT' if name in ('n', 'r') else 'VARCHAR'} AS {name}" for name in names)


def copy_as_text(table: str, names: Sequence[str], source: str) -> str:
    return f"CREATE TABLE {table} AS SELECT {copied_columns(names)} FROM {source}"
