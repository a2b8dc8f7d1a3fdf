"""One file or frame as DuckDB sees it, and the formats that need no more than that."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from ...errors import InputError
from ...progress import stoppable
from ...text import fold_name, listed
from ..conventions import Decimal
from ..table import distinct_names
from ..workspace import Workspace, literal


class Part:
    """`source` is a FROM clause whose columns are c0, c1 and so on."""

    sheets: tuple[str, ...] = ()
    sheet = ""
    decimal = Decimal()
    header: Sequence[str] = ()
    """The header row as written, where it or blank rows may turn up again among the data."""
    has_filler = False
    stated_rows: int | None = None
    """How many rows the file itself says that it has, as a Parquet footer does."""
    heeds: tuple[str, ...] = ()
    """The settings of FILE_LAYOUT that it reads by."""
    nested: tuple[str, ...] = ()
    """Columns that are left out, since a cell of theirs is no single value."""

    def __init__(self, name: str, columns: Sequence[Any], source: str, note: str) -> None:
        self.name = name
        self.columns = distinct_names(columns)
        self.source = source
        self.notes = [note]
        self.codes: Mapping[str, set[tuple[str, float]]] = {}
        """For each partly labelled column of numbers, its value labels with their codes."""

    def select(self, clean: bool) -> str:
        """Its rows; with `clean`, less any that are only filler, which costs a look at every column."""
        return self.source

    def measure(self) -> int | None:
        """How many rows there should be, known without DuckDB's reading of them. Every count is checked against it."""
        return self.stated_rows

    def explain(self) -> int | None:
        """After a count differed from `measure`: account for the difference in the notes, and give the true rows."""
        return self.measure()

    def repair(self) -> bool:
        """After DuckDB refused the rows: name the fault, or make them readable and return True."""
        return False


def aliases(width: int) -> str:
    return ", ".join(f"c{position}" for position in range(width))


def union(selects: Sequence[str]) -> str:
    """Nested in halves, since a chain of a thousand files is deeper than DuckDB's parser allows."""
    half = len(selects) // 2
    return f"({union(selects[:half])} UNION ALL {union(selects[half:])})" if half else f"({selects[0]})"


def codes_of(parts: Sequence[Part], columns: Sequence[str]) -> dict[str, dict[str, float]]:
    """By column, the code behind each value label that stands for one code in all the files."""
    pairs: dict[str, set[tuple[str, float]]] = {}
    for part in parts:
        for column, labelled in part.codes.items():
            pairs.setdefault(fold_name(column), set()).update(labelled)

    def unambiguous(labelled: set[tuple[str, float]]) -> dict[str, float]:
        uses = Counter(label for label, _ in labelled)
        return {label: code for label, code in sorted(labelled) if uses[label] == 1}

    return {column: unambiguous(pairs[fold_name(column)]) for column in columns if fold_name(column) in pairs}


def incomplete(name: str, sign: str) -> InputError:
    return InputError(f"{name} is incomplete: {sign}.", "Export it again, and check that the copy is complete.")


def unreadable(name: str, error: Exception) -> InputError:
    """DuckDB's own message may quote a person's record, so only its line number is passed on."""
    line = re.search(r"(?i)\bline:? (\d+)", str(error))
    return InputError(
        f"{name} is damaged or not in the format that it seems to be{f', near line {line[1]}' if line else ''}.",
        remedy="Export it again, and check that the copy is complete.",
    )


def parquet_part(workspace: Workspace, path: Path, name: str) -> Part:
    source = f"read_parquet({workspace.alias(path)}, hive_partitioning = false)"
    try:
        columns = [column for column, *_ in workspace.rows(f"DESCRIBE SELECT * FROM {source}")]
    except duckdb.Error as error:
        raise unreadable(name, error) from error
    return Part(name, columns, f"(SELECT * FROM {source} p({aliases(len(columns))}))", "Parquet.")


def rows_part(workspace: Workspace, rows: Iterable[Sequence[Any]], columns: Sequence[str], name: str) -> Part:
    """Rows that need no more interpreting, kept on disk so that a file of any size fits in memory."""
    part, copy = Part(name, columns, "", ""), workspace.new_file()
    with copy.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, quoting=csv.QUOTE_ALL)
        # DuckDB takes the first line end for the file's, even one inside quotes.
        writer.writerow(range(len(columns)))
        part.stated_rows = 0
        for row in stoppable(rows):
            writer.writerow(row)
            part.stated_rows += 1
    types = ", ".join(f"c{position}: 'VARCHAR'" for position in range(len(columns)))
    part.source = (
        f"read_csv({literal(str(copy))}, auto_detect = false, header = true, delim = ',', quote = '\"', "
        f"escape = '\"', strict_mode = true, allow_quoted_nulls = false, columns = {{{types}}})"
    )
    return part


def stack(parts: Sequence[Part], clean: bool, folders: dict[str, list[str]]) -> str:
    """Files of one shape as one relation, with their columns matched by name."""
    if len(parts) == 1:
        added = [f"{literal(value)} AS c{at}" for at, [value] in enumerate(folders.values(), len(parts[0].columns))]
        return f"(SELECT *, {', '.join(added)} FROM {parts[0].select(clean)})" if added else parts[0].select(clean)
    wanted = [fold_name(column) for column in parts[0].columns]
    selects = []
    for number, part in enumerate(parts):
        found = [fold_name(column) for column in part.columns]
        if sorted(found) != sorted(wanted):
            raise InputError(
                f"{part.name} and {parts[0].name} differ in their columns: {listed(sorted({*found} ^ {*wanted}))}.",
                remedy="Name only files of one shape; for predictions in a second file, use --join and --key.",
            )
        values = [f"c{at if found == wanted else found.index(name)}::VARCHAR" for at, name in enumerate(wanted)]
        values += [literal(each[number]) for each in folders.values()]
        named = ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
        selects.append(f"SELECT {named} FROM {part.select(clean)}")
    return union(selects)
