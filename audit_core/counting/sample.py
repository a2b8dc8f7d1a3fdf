"""Rows, for the checks that need more than counts: all of them, or a seeded sample."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..errors import InputError
from ..readers.table import SourceTable
from ..result import MISSING
from ..settings import Settings
from ..stats.confusion import UNKNOWN
from ..text import fold
from . import design, drawing, people
from .drawing import MAX_COUNT_ROWS
from .identifiers import MOST_KINDS, is_identifier, is_named_for_people
from .numbers import GLANCE, Cells, NotNumeric
from .roles import Roles, read
from .tally import AttributeTallies, Count, Layers, attribute_of, layers_from, singles_and_pairs

MAX_VALUES = 20_000_000
"""Rows times columns: a wide table gets a smaller sample."""
MOST_PICKS = 4
_picks: WeakKeyDictionary[SourceTable, dict[object, str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Sample:
    features: pd.DataFrame
    """float64 and category columns; none that is excluded, or has a role such as the label, person or weight."""
    identifiers: tuple[str, ...]
    """Features that name a row or a person, not describe them."""
    protected: tuple[str, ...]
    """The protected columns' own names, in the order of `groups`."""
    groups: pd.DataFrame
    """Each row's group, in one category column per attribute."""
    label: Any
    """1 for the named outcome, 0 for the other and nan where unknown; None without a label."""
    decision: Any
    outcomes: tuple[str, str]
    """The other and the named outcome, as the file spells them."""
    population: int
    positions: Any
    """Each row's place among the source's rows, from 1."""
    strata: Any = None
    """Each row's level of the like-with-like factor, as categories; None without one."""
    unknown: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each attribute, its groups besides `(missing)` that are not known."""
    person: Any = None
    """A number for each row's person, and 0 for a row that stands alone. None without a person or a weight."""
    weight: Any = None
    """0 where a row has none."""
    lasting: Any = None
    """Where no column is the person: the known groups that one person's rows would agree on."""

    def __len__(self) -> int:
        return len(self.groups)

    def one_row_each(self, seed: int, population: int) -> "Sample":
        """With one row of each person, drawn at random, as a sample of so many people."""
        order = np.random.default_rng(seed).permutation(len(self))
        _, first = np.unique(
            np.where(self.person == 0, -1 - np.arange(len(self)), self.person)[order], return_index=True
        )
        kept = np.sort(order[first])
        columns = {name: getattr(self, name) for name in ("label", "decision", "positions", "strata")}
        frames = {name: getattr(self, name).iloc[kept].reset_index(drop=True) for name in ("features", "groups")}
        cut: dict[str, Any] = {name: None if each is None else each[kept] for name, each in columns.items()}
        return replace(self, **frames, **cut, population=population, person=None, weight=None)

    def attributes(self, rows: Any = slice(None), label: Any = None, decision: Any = None) -> list[AttributeTallies]:
        """Tallies of the chosen rows, from their labels and decisions, for each attribute and pair."""
        codes = np.column_stack([self.groups[name].cat.codes for name in self.groups])[rows]
        states = [
            np.full(len(codes), UNKNOWN) if each is None else np.nan_to_num(np.asarray(each, float), nan=UNKNOWN)
            for each in (label, decision)
        ]
        labels, decisions = (each.astype(int) for each in states)

        def layers(parts: Any) -> Layers:
            if self.person is None:
                counted = Counter(zip(map(tuple, parts.tolist()), labels.tolist(), decisions.tolist(), strict=True))
                return layers_from(Count(*cell, size) for cell, size in counted.items())
            order = np.argsort(self.person[rows], kind="stable")
            order = order[self.weight[rows][order] > 0]
            columns = (self.person[rows], np.ones(len(parts), int), self.weight[rows], labels, decisions)
            return design.layers(design.rows_of(*(each[order] for each in columns)), list(parts[order].T), {})

        found = []
        for chosen in singles_and_pairs(codes.shape[1]):
            names = [self.groups.columns[at] for at in chosen]
            groups = [list(self.groups[name].cat.categories) for name in names]
            unknown = [self.unknown.get(name, ()) for name in names]
            found.append(attribute_of(names, groups, layers(codes[:, chosen]), unknown=unknown))
        return found


def sample(
    table: SourceTable, settings: Settings, limit: int, columns: Sequence[str] | None = None, as_written: bool = False
) -> Sample:
    """Up to `limit` people in the source's order, grouped and labelled just as they were counted.

    Features `as_written` keep every spelling and `--missing` value, since someone else's model tells them apart.
    """
    with table.workspace.lock:
        reading = read(table, settings)
        [(population,)] = reading.cells.rows(f"sum({reading.cells.weight})")
        taken = {column for role, column in reading.roles.items() if role != "period"}
        taken |= {*reading.outcome_columns, *map(table.find, settings.exclude)}
        features = [c for c in table.columns if c not in taken] if columns is None else list(map(table.find, columns))
        wanted = list(dict.fromkeys([*features, *reading.columns]))
        limit = min(limit, MAX_VALUES // len(wanted))
        drawn = MAX_COUNT_ROWS + 1 if settings.count else limit
        _, rows = drawing.picked(reading, wanted, drawn, partial(_kept_pick, table))
        literal = replace(settings, missing=(), kept=settings.kept._replace(every_age=True))
        cells = Cells(table, rows, literal if as_written else settings)
        plain = cells.plain_numbers(features)
        values = [plain.get(column) or _feature(cells, column) for column in features]
        named = "".join(f", {sql} AS f{at}" for at, sql in enumerate(values))
        frame = table.workspace.frame(
            f"SELECT * REPLACE ({design.person_number('person')} AS person) "
            f"FROM (SELECT r, {reading.select()}{named} FROM {cells.name}) ORDER BY r, decision"
        )
    if settings.count:
        frame = _people(frame, limit, settings.seed)
    typed = {c: _typed(frame[f"f{at}"], cells.missing(c), as_written) for at, c in enumerate(features)}
    return _identified(reading, _assemble(reading, frame, pd.DataFrame(typed, index=frame.index), int(population)))


def _kept_pick(table: SourceTable, columns: Sequence[str], limit: int, seed: int | None) -> str:
    """As `table.pick`. The last few stay in the workspace, so that the next check or audit need not read the source."""
    kept, key = _picks.setdefault(table, {}), (frozenset(columns), limit, seed)
    kept[key] = kept.pop(key, "") or table.pick(columns, limit, seed)
    if len(kept) > MOST_PICKS:
        table.workspace.rows(f"DROP TABLE {kept.pop(next(iter(kept)))}")
    return kept[key]


def _assemble(reading: Roles, frame: pd.DataFrame, features: pd.DataFrame, population: int) -> Sample:
    groups = {}
    for at, each in enumerate(reading.groupings):
        column = pd.Categorical.from_codes(frame[f"g{at}"], each.groups)
        groups[each.name] = column if (column == MISSING).any() else column.set_categories(each.groups[:-1])
    label, decision = (
        frame[name].astype(float).replace(UNKNOWN, np.nan).to_numpy() if outcome.column else None
        for name, outcome in (("label", reading.label), ("decision", reading.decision))
    )
    stratum = None if reading.many_pools else reading.stratum
    return Sample(
        features=features,
        identifiers=(),
        protected=reading.protected,
        groups=pd.DataFrame(groups),
        label=label,
        decision=decision,
        outcomes=(reading.label if reading.label.column else reading.decision).values,
        population=population,
        positions=frame["r"].to_numpy(),
        strata=pd.Categorical.from_codes(frame["stratum"], stratum.groups) if stratum else None,
        unknown={each.name: each.unknown for each in reading.groupings},
        person=frame["person"].to_numpy() if reading.design else None,
        weight=frame["weight"].fillna(0).to_numpy() if reading.design else None,
    )


def _feature(cells: Cells, column: str) -> str:
    """SQL for a feature: a number if every known value is one, and otherwise text."""
    raw = cells.table.local(column)
    for rows in (replace(cells, name=f"(FROM {cells.name} LIMIT {GLANCE})"), cells):
        if rows.rows("1", f"WHERE {cells.is_padded(column)} LIMIT 1"):
            return raw
        try:
            number = rows.number(column)
        except NotNumeric:
            return raw
        except InputError:
            if rows is cells:
                raise
    return number


def _typed(values: pd.Series, missing: set[str], as_written: bool) -> pd.Series:
    if values.dtype.kind == "f":
        return values.astype("float64")
    if as_written:
        return values.mask(values == "").astype("category")
    shown: dict[str, str | None] = dict.fromkeys(("", *missing))
    spellings = values.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    merged = {text: shown.setdefault(fold(text), text.strip()) for text in spellings}
    return values.map(merged).astype("category")


def _people(frame: pd.DataFrame, limit: int, seed: int) -> pd.DataFrame:
    if len(frame) > MAX_COUNT_ROWS:
        raise InputError(f"With --count, this check reads at most {MAX_COUNT_ROWS:,} rows.", "Leave the check out.")
    ends = frame["people"].fillna(0).astype("int64").cumsum().to_numpy()
    drawn = np.random.default_rng(seed).choice(ends[-1], min(limit, ends[-1]), replace=False)
    return frame.iloc[np.searchsorted(ends, np.sort(drawn), side="right")].reset_index(drop=True)


def _identified(reading: Roles, rows: Sample) -> Sample:
    features = {name: values for name, values in rows.features.items() if name not in reading.protected}
    if "person" in reading.design:
        owners, groups = [pd.Series(rows.person).replace(0, np.nan)], None
    else:
        # Even under `--person none`, a column that names people tells how many of them share another's values.
        named = (each for name, each in features.items() if is_named_for_people(name, each.nunique()))
        owners = [each for each in named if each.nunique() > MOST_KINDS]
        known = {g.name: [x for x in g.groups[:-1] if x not in g.unknown] for g in people.lasting(reading.groupings)}
        groups = pd.DataFrame({name: rows.groups[name].cat.set_categories(each) for name, each in known.items()})
    # A row whose person is not known is a person of its own.
    numbered = [np.where(each.isna(), -1 - np.arange(len(rows)), pd.factorize(each)[0]) for each in owners]
    repeating = (each for each in numbered if len(np.unique(each)) < len(rows))
    who = pd.Series(max(repeating, key=lambda each: len(np.unique(each)), default=np.arange(len(rows))))
    found = tuple(name for name, values in features.items() if is_identifier(name, values, who, groups))
    return replace(rows, identifiers=found, lasting=groups)


def text_rows(table: SourceTable, columns: Sequence[str], limit: int, seed: int = 0) -> pd.DataFrame:
    """Up to `limit` rows of these columns as they are written, in the source's order."""
    found = list(dict.fromkeys(map(table.find, columns)))
    with table.workspace.lock:
        picked = table.pick(found, limit, seed)
        frame = table.workspace.frame(f"SELECT * EXCLUDE (r) FROM {picked} ORDER BY r")
        table.workspace.rows(f"DROP TABLE {picked}")
    return frame.set_axis(found, axis=1)
