"""Fetching the cases of a regression from the source."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..errors import InputError
from ..metrics.counts import NO_AGES, OLDEST
from ..readers.workspace import literal
from ..settings.specs import MissingValue
from ..stats.confusion import NAMED, OTHER, STATES, UNKNOWN
from ..stats.model_matrix import Sampling, Term
from ..text import MISSING
from . import drawing
from .age_codes import heaps
from .cases import Cases, Control, Membership
from .controls import MAX_LEVELS, ControlColumn, control_column
from .counts import why_left_out
from .names import names_an_age, names_an_age_in_years
from .numbers import Cells
from .probabilities import chance, membership
from .roles import Roles, regressed_columns

MAX_REGRESSED = 1_000_000
"""Rows in scope. Of more, regressions take a sample."""
HEAD = 10_000
LARGEST = 1e100


class _Wanted(NamedTuple):
    """How the columns that only regressions use are read, as SQL."""

    controls: Sequence[ControlColumn]
    too_fine: Sequence[ControlColumn]
    amounts: dict[str, str]
    chances: Sequence[dict[str, str]]
    """For each attribute, by column."""
    declared: Sequence[MissingValue]

    @classmethod
    def of(cls, cells: Cells) -> "_Wanted":
        table, settings = cells.table, cells.settings
        controls = [control_column(cells, by) for by in settings.control]
        too_fine, named = _too_fine(controls), (*settings.price, settings.pay, settings.variable_pay)
        return cls(
            [] if too_fine else controls,
            too_fine,
            {name: cells.number(table.find(name)) for name in named if name},
            [{c: chance(cells, c) for c in map(table.find, each.columns)} for each in settings.probabilities],
            list(_declared(cells, {table.find(each.name) for each in controls if each.levels})),
        )

    @property
    def numbers(self) -> dict[str, str]:
        """By column."""
        chances = {column: sql for each in self.chances for column, sql in each.items()}
        return {each.name: each.sql for each in self.controls} | self.amounts | chances


class _Unforeseen(Exception):
    """The first rows do not tell how all rows are to be read."""


@dataclass(frozen=True)
class _Head(Cells):
    def _mark(self, column: str, texts: str, whole: bool) -> NoReturn:
        super()._mark(column, texts, whole)
        raise _Unforeseen

    def ranked(self, number: str, shares: Sequence[float]) -> NoReturn:
        raise _Unforeseen

    def age_codes(self, column: str) -> set[str]:
        if not names_an_age_in_years(column):
            return set()
        if not (codes := super().age_codes(column)) <= set(NO_AGES):
            raise _Unforeseen
        return codes


def cases(reading: Roles) -> Cases:
    table = reading.cells.table
    with table.workspace.lock:
        if found := table.streamed(_columns(reading), partial(_foreseen, reading)):
            return found
        with numbered(reading) as (found, _):
            return found


@contextmanager
def numbered(reading: Roles, also: Sequence[str] = ()) -> Iterator[tuple[Cases, str]]:
    """With their positions, and a workspace table of their text, that of `also` included, by position in `r`.

    Both come from one query, since a database need not number its rows alike twice.
    """
    table = reading.cells.table
    with table.workspace.lock:
        if reading.cells.settings.count and _in_scope(reading) > MAX_REGRESSED:
            raise InputError(
                f"With --count, regressions read at most {MAX_REGRESSED:,} rows.", "Keep a part of them with --where."
            )
        drawn, rows = drawing.picked(reading, _columns(reading, also), MAX_REGRESSED)
        try:
            wanted = _Wanted.of(replace(reading.cells, name=rows, counted=""))
            yield _assembled(reading, wanted, _arrays(reading, wanted, rows, "r", " ORDER BY r, decision")), drawn
        finally:
            table.workspace.drop(drawn)


def _columns(reading: Roles, also: Sequence[str] = ()) -> list[str]:
    regressed = regressed_columns(reading.cells.table, reading.cells.settings)
    return list(dict.fromkeys([*reading.columns, *regressed, *also]))


def _in_scope(reading: Roles) -> int:
    return int(reading.cells.rows("sum(n)")[0][0])


def _foreseen(reading: Roles, source: str) -> Cases | None:
    """Straight from the source, read as its first rows suggest. That takes a third of the time of a copy.

    A value that those rows did not prepare for comes out as nan. So if every nan is one of their own ways to write
    'not known', and every row came, a copy would give the same.
    """
    cells, table = reading.cells, reading.cells.table
    if _in_scope(reading) > MAX_REGRESSED or (cells.settings.decimal or table.decimal.mark) != "point":
        return None
    first = table.workspace.name()
    table.workspace.rows(f"CREATE TABLE {first} AS FROM {source} LIMIT {HEAD}")
    head = _Head(**vars(replace(cells, name=cells.prepared(first), counted="")))
    try:
        wanted = _Wanted.of(head)
        read = {table.find(name): sql for name, sql in wanted.numbers.items() if table.find(name) not in cells.ages}
        raws = {f"coalesce({table.local(column)}, '')": sql for column, sql in read.items()}
        unknown = {
            raw: [text for (text,) in head.rows(f"DISTINCT {raw}", f"WHERE {sql} IS NULL")] for raw, sql in raws.items()
        }
    except (_Unforeseen, InputError):
        return None
    finally:
        table.workspace.drop(first)
    blanks = (f"({raw} IN ({', '.join(map(literal, own or ['']))}))::INT" for raw, own in unknown.items())
    found = _arrays(reading, wanted, cells.prepared(source), f"{' + '.join(blanks) or 0} AS blanks")
    lacking = sum(np.count_nonzero(np.isnan(found[sql])) for sql in read.values())
    is_whole = lacking == found["blanks"].sum() and found["n"].sum() == _in_scope(reading)
    in_doubt = any(_may_have_codes(found[sql], found["n"]) for column, sql in read.items() if names_an_age(column))
    return _assembled(reading, wanted, found) if is_whole and not in_doubt else None


def _may_have_codes(ages: np.ndarray, rows: np.ndarray) -> bool:
    """Which only all rows can tell."""
    if ((ages <= 0) | (ages > OLDEST)).any():
        return True
    return bool(heaps(dict(enumerate(np.bincount(np.nan_to_num(ages).astype(int), rows)))))


def _declared(cells: Cells, categories: set[str]) -> Iterator[MissingValue]:
    table = cells.table
    columns = regressed_columns(table, cells.settings)
    for value in cells.settings.missing:
        meant = ((column, text) for column in columns for text in value.in_column([value], column, table.columns))
        yield from [value] * any(cells.has(column, text, column not in categories) for column, text in meant)


def _too_fine(controls: Sequence[ControlColumn]) -> list[ControlColumn]:
    """The fewest that must go for the rest to be within the limit."""
    left, found = sorted(controls, key=lambda each: each.levels), []
    while sum(each.levels or 1 for each in left) > MAX_LEVELS:
        found.append(left.pop())
    return found


def _decisions(reading: Roles) -> Iterator[tuple[tuple[str, str], str]]:
    for column, outcome in (reading.decisions or {"": reading.decision}).items():
        yield from [((column, ""), outcome.sql)] * bool(outcome.column)
    for name, step in reading.steps.items():
        yield ("", name), f"CASE WHEN {step.reached or 'true'} THEN {step.decision.sql} ELSE {UNKNOWN} END"


def _arrays(reading: Roles, wanted: _Wanted, rows: str, also: str, order: str = "") -> dict[str, Any]:
    """Numbers and outcomes by their SQL, and the rest by name. `also` is one more column, which ends in its name."""
    numbers = {*wanted.numbers.values(), *[reading.score] * ("score" in reading.roles)}
    outcomes = {*dict(_decisions(reading)).values(), *[reading.label.sql] * bool(reading.label.column)}
    own = {sql: f"x{at}" for at, sql in enumerate(sorted(numbers | outcomes))}
    added = "".join(
        f", coalesce(({sql})::DOUBLE, 'nan') AS {name}" if sql in numbers else f", ({sql})::TINYINT AS {name}"
        for sql, name in own.items()
    )
    read = f"SELECT {reading.select()}, n{', withdrew' * bool(reading.cells.settings.withdrew)}, {also}{added}"
    # No identifier leaves the workspace.
    person = "CASE WHEN person IS NULL THEN -1 ELSE (hash(person) >> 1)::BIGINT END AS person"
    columns = [
        *own.values(),
        *(f"g{at}" for at in range(len(reading.groupings))),
        f"n::INT AS n, coalesce(people, 0)::DOUBLE AS people, ({why_left_out(reading)}) IS NULL AS whole",
        *["coalesce(weight, 0) AS weight"] * ("weight" in reading.design),
        *[person] * ("person" in reading.design),
        *["stratum"] * bool(reading.stratum),
        also.split()[-1],
    ]
    found = reading.cells.table.workspace.arrays(f"SELECT {', '.join(columns)} FROM ({read} FROM {rows}){order}")
    return {sql: found.pop(name) for sql, name in own.items()} | found


def _counted(found: dict[str, Any]) -> dict[str, Any]:
    """The rows that count for anything, with each person's together."""
    counts = (found["people"] > 0) & (found.get("weight", 1) > 0)
    if not counts.any():
        raise InputError("No row has a count and a weight above 0.", "Check --count and --weight.")
    if "person" not in found:
        return found if counts.all() else {name: values[counts] for name, values in found.items()}
    person, kept = np.where(found["person"] < 0, -1 - np.arange(len(counts)), found["person"]), np.flatnonzero(counts)
    kept = kept[np.argsort(person[kept], kind="stable")]
    return {name: values[kept] for name, values in (found | {"person": person}).items()}


def _assembled(reading: Roles, wanted: _Wanted, fetched: dict[str, Any]) -> Cases:
    settings, found = reading.cells.settings, _counted(fetched)
    size, rows = len(found["n"]), int(found["n"].sum())
    in_scope = _in_scope(reading) - (int(fetched["n"].sum()) - rows)
    amounts = wanted.amounts | ({settings.score: reading.score} if settings.score else {})
    for name, sql in (*amounts.items(), *((each.name, each.sql) for each in wanted.controls)):
        if max(np.fmax.reduce(found[sql], initial=0), -np.fmin.reduce(found[sql], initial=0)) > LARGEST:
            raise InputError(f"Column '{name}' has a number past {LARGEST:g}.", "Name it with --missing.")

    def favourable(sql: str) -> Any:
        meanings = {OTHER: not settings.helps, NAMED: settings.helps, UNKNOWN: np.nan}
        return np.array([meanings[state] for state in STATES])[found[sql]]

    attributes = []
    for at, each in enumerate(reading.groupings):
        term, unknown = Term(found[f"g{at}"], len(each.groups)), frozenset((*each.unknown, MISSING))
        attributes.append(Membership(each.name, each.groups, term, np.ones(size, bool), unknown))
    for spec, columns in zip(settings.probabilities, wanted.chances, strict=True):
        chances = [found[sql] for sql in columns.values()]
        term, known = membership(spec, chances, found["n"], "a sample of " * (rows < in_scope))
        attributes.append(Membership(spec.name, tuple(columns), term, known, is_columns=True))
    weight = found["weight"] / found["weight"].mean() if "weight" in found else np.ones(size)
    return Cases(
        attributes=attributes,
        controls=[Control(each, found[each.sql]) for each in wanted.controls],
        too_fine=wanted.too_fine,
        decisions={place: favourable(sql) for place, sql in _decisions(reading)},
        label=favourable(reading.label.sql) if reading.label.column else None,
        amounts={name: found[sql] for name, sql in amounts.items()},
        strata=found.get("stratum"),
        sampling=Sampling(found["people"], weight, found.get("person")),
        rows=found["n"],
        whole=found["whole"],
        in_scope=in_scope,
        declared=wanted.declared,
        positions=found.get("r"),
    )
