"""Decisions that no column spells out: the top of a ranking, and a table's number selected."""

from dataclasses import replace

from ..errors import InputError
from ..readers.workspace import double, literal
from ..settings.conditions import Top
from ..stats.confusion import NAMED, OTHER, UNKNOWN
from ..text import NOT_KNOWN, plain
from .groups import column_of
from .numbers import Cells
from .outcomes import Outcome


def ranked(inside: Cells, top: Top, column: str, lists: str) -> Outcome:
    """The first places of each list, and everyone tied with the last of them. `lists` is their column, if any.

    Rows outside the scope keep their places, since the scope chooses who is audited and not who was selected.
    """
    table, settings, key = inside.table, inside.settings, "''"
    cells = Cells(table, inside.counted or inside.name, settings)
    score, people = cells.number(column), "n"
    if settings.count:
        people = f"n * {cells.number(column_of(table, settings.count), whole=True)}::HUGEINT"
    if lists:
        unknown = ", ".join(map(literal, sorted({*NOT_KNOWN, *cells.missing(lists)})))
        name = f"lower(trim({cells.table.local(lists)}))"
        key = f"(CASE WHEN {name} NOT IN ({unknown}) THEN {name} END)"
    standing = f"-{score}" if settings.lower_scores else score
    # In whole numbers of millionths, so that 7% of 100 is not a hair over 7.
    places = (
        f"(size * {round(top.size * 10_000)} + 999999) // 1000000"
        if top.is_share
        else f"least(size, {double(top.size)})"
    )
    values = f"SELECT {key} AS list, {standing} AS x, sum({people})::BIGINT AS w FROM {cells.name} GROUP BY ALL"
    running = (
        "SELECT list, x, sum(w) OVER (PARTITION BY list ORDER BY x DESC) AS upto, sum(w) OVER (PARTITION BY list) "
        f"AS size FROM ({values}) WHERE x IS NOT NULL AND list IS NOT NULL AND w > 0"
    )
    last = cells.table.derived(f"SELECT list, max(x) AS lowest FROM ({running}) WHERE upto >= {places} GROUP BY list")
    if not cells.table.workspace.rows(f"FROM {last} LIMIT 1"):
        raise InputError(f"'{column}' has no scores{' in any list' * bool(lists)}.", "Give a column of numbers.")
    side, each = "lowest" if settings.lower_scores else "highest", f" of each {lists}" * bool(lists)
    whole = " (in scope or not)" * bool(settings.where)
    where = f"among the {side} {plain(top.size)}{'%' * top.is_share}{each}{whole}, or tied with them"
    sql = f"coalesce(({standing} >= (SELECT lowest FROM {last} WHERE list = {key}))::INT, {UNKNOWN})"
    name = settings.outcome[0]
    return Outcome(sql, (f"not {name}", name), column, where, condition=f"{column} {where}")


def halved(cells: Cells, column: str, count: str) -> tuple[Cells, Outcome]:
    """Each row of a table as two: those who were selected, and the rest. `count` is SQL for both together."""
    chosen = cells.number(column, whole=True)
    if cells.rows("1", f"WHERE {chosen} NOT BETWEEN 0 AND {count} OR {chosen} % 1 != 0 LIMIT 1"):
        raise InputError(
            f"In some row, '{column}' is more than the count of people, below 0, or no whole number.",
            "Give --selected a number of people, not a rate, and --count everyone who applied.",
        )
    both = cells.then(
        lambda rows: f"(SELECT * REPLACE (n * half AS n), n AS times FROM {rows}, (VALUES (0), (1)) halves(half))"
    )
    people = f"CASE WHEN half = 1 THEN coalesce({chosen}, 0 * {count}) ELSE {count} - coalesce({chosen}, 0) END"
    good, bad = (NAMED, OTHER) if cells.settings.helps else (OTHER, NAMED)
    sql = f"(CASE WHEN {chosen} IS NULL THEN {UNKNOWN} WHEN half = 1 THEN {good} ELSE {bad} END)"
    values = ("not selected", "selected") if cells.settings.helps else ("selected", "not selected")
    meaning = ("being counted", "not being counted") if cells.settings.helps else ("not being counted", "being counted")
    return replace(both, weight=f"(times::HUGEINT * ({people})::BIGINT)"), Outcome(sql, values, column, *meaning)
