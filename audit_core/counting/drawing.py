"""Drawing rows that are in scope from the source."""

from collections.abc import Callable, Sequence

from .roles import Roles

MAX_COUNT_ROWS = 2_000_000
"""With `--count`, every row is fetched so that people, not rows, can be drawn."""


def picked(
    reading: Roles, columns: Sequence[str], limit: int, pick: Callable[..., str] | None = None
) -> tuple[str, str]:
    """The table that was drawn, by the table's own `pick` or by this, and up to `limit` of its rows in scope."""
    cells, seed = reading.cells, reading.cells.settings.seed
    outside = sum(cells.outside.values())
    [(inside,)] = cells.rows("sum(n)")
    # The scope is known only once values are read, so enough more are drawn to leave as many.
    drawn = min((limit * 1.05 + 100) * (1 + outside / inside), MAX_COUNT_ROWS + 1) if outside else limit
    table = (pick or cells.table.pick)(columns, int(drawn), None if drawn >= inside + outside else seed)
    rows = cells.prepared(f"(SELECT *, 1 AS n FROM {table})")
    if outside and not cells.settings.count:
        rows = f"(FROM {rows} ORDER BY {cells.table.shuffled('r', seed)}, r LIMIT {limit})"
    return table, rows
