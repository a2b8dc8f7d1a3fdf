"""Rows that counting would not shrink, such as those with a model's unrounded score, are spooled to a file instead.

Grouping ten million different values takes longer than reading them, and a gigabyte. Parquet takes no memory, and
its dictionaries make a query on the other columns nearly as quick as one on their count. The first rows decide.
"""

from collections.abc import Sequence

from ..conventions import SHOWN_COMMA, Decimal
from ..numerals import Numeral
from ..workspace import Workspace

HEAD = 4096
MOST_COUNTED = 1_000_000
"""Combinations of values."""


def resists_counting(workspace: Workspace, head: str) -> bool:
    """By Chao's estimate of how many combinations the table `head` has not shown."""
    sizes = f"SELECT *, count(*) AS n FROM {head} GROUP BY ALL"
    [(rows, once, twice)] = workspace.rows(f"SELECT sum(n), count_if(n = 1), count_if(n = 2) FROM ({sizes})")
    return rows == HEAD and once**2 / (2 * (twice + 1)) >= MOST_COUNTED


def many_numbers(workspace: Workspace, head: str, names: Sequence[str], decimal: Decimal) -> list[Numeral]:
    """The columns that are worth reading as numbers once and for all, each in the ways that it needs."""
    mark = "comma" if decimal == SHOWN_COMMA else "point"
    ways = [Numeral(name, mark, is_formatted) for name in names for is_formatted in (False, True)]
    distinct = ", ".join(f"count(DISTINCT {way.sql})" for way in ways)
    [counts] = workspace.rows(f"SELECT {distinct} FROM {head}")
    found = {way: count for way, count in zip(ways, counts, strict=True) if count > HEAD / 4}
    return [way for way in found if not way.is_formatted or found[way] > found.get(Numeral(way.text, mark), 0)]
