"""Where numbers stand among each other, found without sorting millions of them."""

from collections.abc import Sequence

from ..readers.workspace import Workspace, double

BINS = 4096


def position(number: str, edges: Sequence[float], first: int = 0) -> str:
    """SQL for how many of the rising edges a known number reaches, by bisection."""
    if not edges:
        return f"{first}::INT"
    half = len(edges) // 2
    above, below = position(number, edges[half + 1 :], first + half + 1), position(number, edges[:half], first)
    return f"CASE WHEN {number} >= {double(edges[half])} THEN {above} ELSE {below} END"


def some_quantiles(workspace: Workspace, rows: str, number: str, shares: Sequence[float]) -> list[float]:
    """Those of about one in 256 of the values. They divide work, and no result depends on them."""
    [(found,)] = workspace.rows(
        f"SELECT quantile_disc({number}, {list(shares)}::DOUBLE[]) FROM {rows} WHERE hash({number}) % 256 = 0"
    )
    return found or []


def ranked(workspace: Workspace, values: str, shares: Sequence[float]) -> list[tuple[float, float]]:
    """For each share of the people `w`, the first value `x` that reaches it and the first that passes it.

    A histogram shows the bins in which the shares fall, and only those are sorted.
    """
    low, high = some_quantiles(workspace, values, "x", (0.01, 0.99)) or (0.0, 0.0)
    place = f"floor((x - {double(low)}) / {double(high / BINS - low / BINS or 1)})"
    binned = f"(SELECT *, least(greatest({place}, -1), {BINS})::INT AS bin FROM {values})"
    running = "sum(w) OVER (ORDER BY x) AS upto, sum(w) OVER () AS total"
    histogram = f"SELECT bin, min(x) AS x, sum(w) AS w FROM {binned} GROUP BY bin"
    holds = " OR ".join(f"total * {share} BETWEEN upto - w AND upto" for share in shares)
    bins = [at for (at,) in workspace.rows(f"SELECT bin FROM (SELECT *, {running} FROM ({histogram})) WHERE {holds}")]
    if not bins:
        return []
    lumps = f"SELECT min(x) AS x, sum(w) AS w FROM {binned} GROUP BY bin, CASE WHEN bin IN {bins} THEN x END"
    firsts = ", ".join(f"min(x) FILTER (upto {way} total * {share})" for share in shares for way in (">=", ">"))
    [found] = workspace.rows(f"SELECT {firsts} FROM (SELECT x, {running} FROM ({lumps}))")
    return list(zip(found[::2], found[1::2], strict=True))
