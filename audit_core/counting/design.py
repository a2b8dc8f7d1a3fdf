"""Tallies where rows have weights or belong to the same people. People are known only by a running number."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..stats.confusion import STATES, Tally
from ..stats.design import DesignTally, Rows
from ..text import MISSING
from .roles import Roles
from .tally import Layers, singles_and_pairs

MANY_CELLS = 20_000


def layers_of(reading: Roles) -> Iterator[Layers]:
    """For each attribute and pair, from the one count."""
    groups = [f"g{at}" for at in range(len(reading.groupings))]
    layered = {name: each.groups for name in ("stratum", "period") if (each := getattr(reading, name))}
    keys = ", ".join(["weight", "label", "decision", *groups, *layered])
    workspace = reading.cells.table.workspace
    relation = f"(SELECT {reading.select()}, copies FROM {_unalike(reading)} WHERE {reading.reached or 'true'})"
    # In a fixed order, so that sums of weights do not depend on the engine or on the order of the rows.
    columns = workspace.arrays(
        f"SELECT {person_number('person')} AS number, {keys}, sum(people)::BIGINT AS people, copies FROM {relation} "
        f"WHERE people > 0 AND weight IS NOT NULL GROUP BY person, copies, {keys} ORDER BY ALL"
    )
    rows = rows_of(*(columns[name] for name in ("number", "people", "weight", "label", "decision", "copies")))
    levels = {name: (columns[name], names) for name, names in layered.items()}
    for chosen in singles_and_pairs(len(groups)):
        yield layers(rows, [columns[groups[at]] for at in chosen], levels)


def _unalike(reading: Roles) -> str:
    """The cells of one of each set of people whose rows count alike, with the size of that set in `copies`."""
    cells = reading.cells
    if "weight" in reading.design or cells.rows("count(*)")[0][0] < MANY_CELLS:
        return f"(SELECT *, 1 AS copies FROM {cells.name})"
    # A sum of well-mixed hashes does not depend on the order of the rows.
    signature = f"sum({cells.weight}::HUGEINT * hash(hash({reading.distinctions})))"
    people = f"SELECT {reading.person} AS who, {signature} AS signature FROM {cells.name} GROUP BY who"
    firsts = f"SELECT min(who) AS first, count(*) AS alike FROM ({people}) WHERE who IS NOT NULL GROUP BY signature"
    return cells.table.derived(
        f"SELECT * EXCLUDE (first, alike), coalesce(alike, 1) AS copies FROM {cells.name} LEFT JOIN ({firsts}) "
        f"ON first = {reading.person} WHERE first IS NOT NULL OR {reading.person} IS NULL"
    )


def person_number(person: str) -> str:
    """SQL that numbers people from 1, with 0 for a row that is a person of its own."""
    return f"CASE WHEN {person} IS NULL THEN 0 ELSE dense_rank() OVER (ORDER BY {person}) END"


def rows_of(person: Any, times: Any, weight: Any, label: Any, decision: Any, alike: Any = 1) -> Rows:
    """From entries in order of `person_number`, each of which occurs so many times, for so many people `alike`."""
    alone = person == 0
    own = np.where(alone, np.arange(len(person)), person + len(person))
    copies, rows = np.where(alone, times, alike), np.where(alone, 1, times)
    return Rows(own, copies, rows, rows * (weight / weight.max(initial=0)), label * len(STATES) + decision)


def layers(rows: Rows, codes: Sequence[Any], levels: Mapping[str, tuple[Any, Sequence[str]]]) -> Layers:
    """One attribute's tallies, from each entry's group in each of its parts, and its stratum and period."""
    found: dict[tuple[str, str], dict[tuple[int, ...], Tally]] = defaultdict(dict)
    found["", ""] = dict(_tallies(rows, codes))
    for kind, (column, names) in levels.items():
        for key, tally in _tallies(rows, [*codes, column]):
            level = names[key[-1]]
            if kind == "stratum" or level != MISSING:
                found[(level, "") if kind == "stratum" else ("", level)][key[:-1]] = tally
    return found


def _tallies(rows: Rows, codes: Sequence[Any]) -> Iterator[tuple[tuple[int, ...], Tally]]:
    if not len(rows.person):
        return
    combined = np.ravel_multi_index(tuple(codes), [int(each.max()) + 1 for each in codes])
    order = np.argsort(combined, kind="stable")
    for chosen in np.split(order, np.flatnonzero(np.diff(combined[order])) + 1):
        yield tuple(int(each[chosen[0]]) for each in codes), DesignTally.among(rows, chosen)
