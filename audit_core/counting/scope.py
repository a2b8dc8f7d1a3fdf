"""The counted cells, with only the rows in scope, and with ages and withdrawals worked out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from ..metrics.counts import OUTSIDE
from ..readers.table import SourceTable
from ..settings import Settings
from ..settings.specs import GroupBy
from . import ages
from .conditions import meets
from .dates import Days
from .groups import column_of
from .numbers import Cells


def columns_for(table: SourceTable, settings: Settings) -> list[str]:
    """Those that must be counted too. They may have any other role as well."""
    return [
        *(column_of(table, each) for each in (*settings.where, *settings.withdrew)),
        *ages.on_column(table, settings),
    ]


def asks_of_births(table: SourceTable, settings: Settings) -> bool:
    """Whether a condition may need the day that ages are taken on, to tell the century."""
    return any(ages.is_birth(table, settings, column_of(table, each)) for each in (*settings.where, *settings.withdrew))


def narrowed(cells: Cells, columns: Sequence[str], divided: Sequence[GroupBy]) -> Cells:
    """Counted again over `columns` alone, since dates would leave nearly a cell for every row, unless those do too."""
    table, settings, days = cells.table, cells.settings, Days(cells)
    dated = ages.dated(cells, divided)
    if not (settings.where or settings.withdrew or dated):
        return cells
    tests = [meets(cells, each, days) for each in settings.where]
    # A row is left out by the first condition that it fails, and is told apart if its value is not known.
    fails = "".join(f" WHEN {t} IS NULL THEN {2 * at + 1} WHEN NOT {t} THEN {2 * at}" for at, t in enumerate(tests))
    left = " OR ".join(f"coalesce({meets(cells, each, days)}, false)" for each in settings.withdrew)
    made = {"outside": f"CASE{fails} END" if fails else "NULL::INT", "withdrew": left or "false"}
    made |= {f"age_{table.local(column)}": ages.age(days, column) for column in dated}
    added = ", ".join(f"{sql} AS {name}" for name, sql in made.items())
    texts = [table.local(column) for column in dict.fromkeys(columns) if column not in dated]
    parsed = [each for each in cells.parsed if each.text in texts]
    kept, source = ", ".join([*texts, *(each.name for each in parsed), added]), days.joined(cells.name)
    if parsed:
        every = f"(SELECT {kept}, n FROM {source})"
    else:
        every = table.derived(f"SELECT {kept}, sum(n)::BIGINT AS n FROM {source} GROUP BY ALL")
    inside = cells.then(
        lambda relation: f"(FROM (SELECT *, {added} FROM {days.joined(relation)}) WHERE outside IS NULL)",
        f"(FROM {every} WHERE outside IS NULL)",
    )
    rows = dict(table.workspace.rows(f"SELECT outside, sum(n) FROM {every} GROUP BY 1"))
    outside: Counter[str] = Counter()
    for at, condition in enumerate(settings.where):
        outside[f"{OUTSIDE} “{condition.said()}”"] += rows.get(2 * at, 0)
        if unknown := rows.get(2 * at + 1):
            outside[f"{OUTSIDE}, with no {condition.column}"] += unknown
    if None not in rows:
        last = settings.where[max(rows) // 2]
        raise InputError(f"No row is left once only those are kept where {last.said()}.", "Widen --where.")
    in_years = {column: f"age_{table.local(column)}" for column in dated}
    return replace(inside, outside=outside, ages=in_years, parsed=parsed)
