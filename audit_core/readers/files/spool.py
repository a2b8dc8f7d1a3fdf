"""Rows that counting would not shrink, such as those with a model's unrounded score, are kept in a file instead.

Grouping ten million different values takes longer than reading them, and a gigabyte. Parquet takes no memory, and
its dictionaries make a query on the other columns nearly as quick as one on their count.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ..numerals import Numeral
from ..table import copied_columns
from ..workspace import Workspace

HEAD = 4096
MOST_COUNTED = 1_000_000
"""Combinations of values."""

Query = Callable[[str], list[tuple[Any, ...]]]


def spooled(
    workspace: Workspace, query: Query, names: Sequence[str], relation: str, mark: str
) -> tuple[str, list[Numeral]] | None:
    """The rows as cells of one each, with their columns of many numbers read once. None if counting is better."""
    text = f"SELECT {copied_columns(names)} FROM {relation}"
    sizes = f"SELECT *, count(*) AS n FROM ({text} LIMIT {HEAD}) GROUP BY ALL"
    [(rows, once, twice)] = query(f"SELECT sum(n), count_if(n = 1), count_if(n = 2) FROM ({sizes})")
    # Chao's estimate of how many combinations the first rows have not shown.
    if rows != HEAD or once**2 / (2 * (twice + 1)) < MOST_COUNTED:
        return None
    ways = [Numeral(name, mark, is_formatted) for name in names for is_formatted in (False, True)]
    [counts] = query(f"SELECT {', '.join(f'count(DISTINCT {way.sql})' for way in ways)} FROM ({text} LIMIT {HEAD})")
    distinct = dict(zip(ways, counts, strict=True))
    parsed = [
        way
        for way in ways
        if distinct[way] > max(HEAD / 4, distinct[Numeral(way.text, mark)] if way.is_formatted else 0)
    ]
    return workspace.spool(f"SELECT *{''.join(f', {each.definition}' for each in parsed)} FROM ({text})", query), parsed
