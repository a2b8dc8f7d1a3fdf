"""The rows of a population's file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..counting.numbers import Cells, NotNumeric
from ..errors import InputError
from ..metrics.population import POPULATION
from ..readers import open_table
from ..readers.table import SourceTable
from ..result import Fact
from ..secrets import is_address
from ..settings import Settings
from ..text import fold_name, listed

MAX_ROWS = 20_000
_PEOPLE = ("people", "count", "population")
_SHARES = ("share", "percent", "percentage", "%", "share (%)", "share %", "proportion")
_LAYOUT = "It needs a header row with the columns attribute, group and people (or share), and a row for each group."


class PopulationRow(NamedTuple):
    attribute: str
    group: str
    size: float
    is_share: bool


class PopulationFile(NamedTuple):
    name: str
    rows: tuple[PopulationRow, ...]
    facts: tuple[Fact, ...]


def read(path: str) -> PopulationFile:
    if is_address(path) or path == "-":
        raise InputError("--population must be a file.", "Save the table as one, and give its name.")
    try:
        with open_table(Settings(data=(path,))) as table:
            rows = tuple(_rows(table))
            found = {fact.name: fact.text for fact in table.facts()}
    except InputError as error:
        # The options that a reader offers would apply to the data, not to this file.
        remedy = _LAYOUT if "--" in error.remedy else error.remedy
        raise InputError(f"The population cannot be read. {error.cause}", remedy) from error
    name = Path(path).name
    facts = Fact(POPULATION, f"{name}. {found['reading']}"), Fact("sha256", found["sha256"], POPULATION)
    return PopulationFile(name, rows, facts)


def _rows(table: SourceTable) -> Iterator[PopulationRow]:
    columns = [_column(table, names) for names in (("attribute",), ("group",), (*_PEOPLE, *_SHARES))]
    records = table.preview(0, MAX_ROWS + 1)
    if not 0 < len(records) <= MAX_ROWS:
        how_many = f"more than the limit of {MAX_ROWS:,}" if records else "no"
        raise InputError(f"{table.name} has {how_many} rows.", _LAYOUT)
    are_shares = fold_name(columns[-1]) in _SHARES
    sizes, attribute = _numbers(table, columns[-1], whole=not are_shares), ""
    for record in records:
        named, group, text = (record[table.columns.index(column)] or "" for column in columns)
        # A sheet with merged cells names each attribute only in its first row.
        attribute, group, size = named.strip() or attribute, group.strip(), sizes.get(text)
        if not group and not text.strip():
            continue
        if not attribute:
            raise InputError(f"In {table.name}, the group '{group}' has no attribute.", _LAYOUT)
        if size is None or size < 0:
            given = f"'{text.strip()}'" if text.strip() else "nothing"
            raise InputError(
                f"In {table.name}, {attribute} '{group}' has {given} under {columns[-1]}.",
                remedy="Give each group a number, 0 or more.",
            )
        yield PopulationRow(attribute, group, size, are_shares or "%" in text)


def _column(table: SourceTable, names: Sequence[str]) -> str:
    if name := next(filter(table.match, names), None):
        return table.find(name)
    raise InputError(f"{table.name} has no column named '{names[0]}', only {listed(table.columns, 10)}.", _LAYOUT)


def _numbers(table: SourceTable, column: str, whole: bool) -> dict[str, float | None]:
    """What each of a column's texts stands for, without any percent sign."""
    text = table.local(column)
    bare = f"(SELECT {text} AS written, replace({text}, '%', '') AS {text}, n FROM {table.cells([column])})"
    cells = Cells(table, bare, Settings())
    try:
        return dict(cells.rows(f"written, {cells.number(column, whole and not _has_percent(cells))}"))
    except InputError as error:
        remedy = "Give each group a number." if isinstance(error, NotNumeric) else "Write it with fewer decimals."
        raise InputError(error.cause, remedy) from error


def _has_percent(cells: Cells) -> bool:
    return bool(cells.rows("1", "WHERE contains(written, '%') LIMIT 1"))
