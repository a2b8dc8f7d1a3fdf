"""Cuts and figures that are found in the data, moved off the value of any one person."""

import math
from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise

from ..metrics.counts import FEWEST
from ..readers.workspace import double
from .numbers import Cells
from .ranks import position


def coarse(value: float, spread: float) -> float:
    """To the second digit of the spread."""
    return round(value, 1 - math.floor(math.log10(spread))) + 0.0 if spread else value


def impersonal(cells: Cells, number: str, cuts: Collection[float], downward: bool = False) -> set[float]:
    """For each value at which a band starts, the shortest number that divides the people alike.

    A value that enough people share stays. With `downward`, bands run from their cut down.
    """
    sign = -1 if downward else 1
    # Each cut has a range to itself, so the range before it ends with the next lower value.
    edges = sorted({edge for cut in cuts for edge in (sign * cut, math.nextafter(sign * cut, math.inf))})
    ranges = cells.table.workspace.rows(
        f"SELECT max(x), sum(w) FROM {cells.values(f'{sign} * {number}')} GROUP BY {position('x', edges)} ORDER BY 1"
    )
    moved = {
        sign * last: sign * _shortest(before, last) + 0.0
        for (before, _), (last, people) in pairwise([(None, 0), *ranges])
        if people < FEWEST and sign * last in cuts
    }
    return {moved.get(cut, cut) for cut in cuts}


def _shortest(before: float | None, value: float) -> float:
    """Above `before`, and at most the value."""
    exact, first = Fraction(repr(value)), math.floor(math.log10(abs(value) or 1))
    steps = (Fraction(10) ** power for power in range(first, first - 17, -1))
    tries = (float(exact // step * step) for step in steps)
    return next((each for each in tries if before is None or each > before), value)


def quoted(cells: Cells, number: str, value: float) -> str:
    """A median for a sentence: to three digits, unless enough people share it."""
    [(holders,)] = cells.rows(f"coalesce(sum({cells.weight}), 0)", f"WHERE {number} = {double(value)}")
    exact, rounded = f"{value:.12g}", f"{float(f'{value:.3g}'):.12g}"
    return exact if not 0 < holders < FEWEST or exact == rounded else f"about {rounded}"
