"""Which rows are one person's. No identifier leaves the workspace."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from ..readers.table import SourceTable, key_of
from ..readers.workspace import literal
from ..text import MISSING, NOT_KNOWN, fold
from .groups import EVERYONE, Grouping
from .identifiers import MOST_KINDS
from .names import names_a_person, names_an_identifier
from .numbers import Cells

NOBODY_KNOWN = "NULL::VARCHAR"
"""SQL for a row's person where no column says."""
AGREEING = 0.9
"""The share of repeated people whose rows must agree on the protected attributes, since records have slips."""
_repeats: WeakKeyDictionary[SourceTable, dict[str, bool]] = WeakKeyDictionary()


def identity(cells: Cells, column: str) -> str:
    """SQL for a row's person, and NULL where that is not known."""
    text = key_of(cells.table.local(column))
    unknown = ", ".join(map(literal, sorted({*NOT_KNOWN, *cells.missing(column), "unknown", "none", "-"})))
    return f"(CASE WHEN {text} NOT IN ({unknown}) THEN {text} END)"


def candidates(table: SourceTable, taken: Sequence[str]) -> Iterator[str]:
    """The columns that are named like a person's identifier and have a value twice. Each is looked at once."""
    known, free = _repeats.setdefault(table, {}), [column for column in table.columns if column not in taken]
    least = dict.fromkeys(filter(names_an_identifier, free), 0)
    least |= {column: MOST_KINDS for column in free if names_a_person(column)}
    doubtful = table.may_repeat([column for column in least if column not in known], taken)
    for column in least:
        if column not in known:
            repeated = table.repeated(column, 50) if column in doubtful else ()
            known[column] = sum(fold(text) not in NOT_KNOWN for text in repeated) > least[column]
        if known[column]:
            yield column


def lasting(groupings: Sequence[Grouping]) -> Sequence[Grouping]:
    """People grow out of an age band, so bands count only if there is nothing else."""
    return [each for each in groupings if not each.edges] or groupings or [EVERYONE]


def agreement(cells: Cells, person: str, groupings: Sequence[Grouping]) -> float | None:
    """The share of repeated people who are in one known group of each attribute, or None if nobody repeats."""
    kept = lasting(groupings)
    unknown = ([each.groups.index(group) for group in (*each.unknown, MISSING)] for each in kept)
    known = [
        f"CASE WHEN {each.sql} NOT IN ({', '.join(map(str, codes))}) THEN {each.sql} END AS g{at}"
        for at, (each, codes) in enumerate(zip(kept, unknown, strict=True))
    ]
    agrees = " AND ".join(f"min(g{at}) IS NOT DISTINCT FROM max(g{at})" for at in range(len(kept)))
    [(share,)] = cells.table.workspace.rows(
        f"SELECT avg(agrees::INT) FROM (SELECT {agrees} AS agrees FROM "
        f"(SELECT {person} AS person, n, {', '.join(known)} FROM {cells.name}) "
        "WHERE person IS NOT NULL GROUP BY person HAVING sum(n) > 1)"
    )
    return None if share is None else float(share)


def is_negligible(cells: Cells, person: str) -> bool:
    """Whether so few people repeat, and only once, that no variance can be out by more than two in a hundred."""
    [(most, squares, rows)] = cells.table.workspace.rows(
        f"SELECT max(m), sum(m * m), sum(m) FROM (SELECT sum(n) AS m FROM (SELECT {person} AS person, n "
        f"FROM {cells.name}) WHERE person IS NOT NULL GROUP BY person)"
    )
    return bool(most <= 2 and 100 * squares <= 102 * rows)
