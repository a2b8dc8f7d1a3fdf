"""The numbers in a column of ages that are nobody's age, and stand for 'not known'."""

from ..metrics.counts import NO_AGES
from ..readers.table import SourceTable
from ..text import plain

CHILDHOOD = 14
"""Years. Numbers that never reach this may be codes of bands, or on another scale."""
FEW = 12
"""Different values. More negative ones are an age that was centred, and fewer adult ones are the edges of bands."""
HEAP = 10
"""A 0 is a code where it is this many times as common as all other ages of childhood together."""


def age_codes(table: SourceTable, relation: str, column: str) -> frozenset[str]:
    """The usual codes, and those that the rows show: a few negative whole numbers, and a 0 among adults."""
    if (key := (relation, column)) not in table.age_codes:
        number = f"TRY_CAST(replace(text, ',', '.') AS DOUBLE) AS x, n FROM (SELECT {table.local(column)} AS text"
        [(negative, adult, zeros, children)] = table.workspace.rows(
            f"SELECT min(DISTINCT x, {FEW + 1}) FILTER (x < 0), count(DISTINCT x) FILTER (x >= {CHILDHOOD}), "
            f"sum(n) FILTER (x = 0), coalesce(sum(n) FILTER (x > 0 AND x < {CHILDHOOD}), 0) "
            f"FROM (SELECT {number}, sum(n) AS n FROM {relation} GROUP BY 1)) "
            f"WHERE isfinite(x) AND x NOT IN ({', '.join(NO_AGES)})"
        )
        found = negative or []
        if not adult or len(found) > FEW or not all(map(float.is_integer, found)):
            found = []
        elif adult > FEW and (zeros or 0) > HEAP * children:
            found.append(0)
        table.age_codes[key] = frozenset((*NO_AGES, *map(plain, found)))
    return table.age_codes[key]
