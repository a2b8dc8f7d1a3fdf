"""The ranges of scores in which calibration is measured. No edge is the lowest or highest person's score."""

import math
from typing import NamedTuple

from ...counting.counts import Counts
from ...counting.numbers import Cells
from ...counting.rounding import coarse
from ...metrics.counts import FEWEST
from ...readers.workspace import double

BINS = 10


class Bands(NamedTuple):
    low: float
    width: float
    names: list[str]
    chances: bool

    def position(self, score: float) -> int:
        """Of a score's band among the names."""
        return math.floor(max(0, min((score - self.low) / self.width + 1e-9, BINS - 1)))


def score_bands(counts: Counts, low: float, high: float) -> Bands:
    """Equal ranges from 0 to 1, over a scale whose ends many share, or else between two rounded percentiles."""
    cells = Cells(counts.reading.cells.table, counts.scored, counts.reading.cells.settings, "people")
    at_ends = ", ".join(f"sum(people) FILTER (score = {double(end)})" for end in (low, high))
    chances = low >= 0 and high <= 1
    is_open = not chances and min(cells.rows(at_ends)[0]) < FEWEST
    if chances:
        low, high = 0.0, 1.0
    elif is_open:
        (_, low), (high, _) = cells.ranked("score", (0.05, 0.95))
        low, high = (coarse(end, high - low or 10 * abs(high)) for end in (low, high))
    width = (high - low) / BINS or 1
    digits = 3 + math.ceil(math.log10(max(abs(low), abs(high), width, 1) / min(width, 1)))
    edges = [f"{low + step * width:.{digits}g}" for step in range(BINS + 1)]
    names = [f"{edges[step]} to {edges[step + 1]}" for step in range(BINS)]
    if is_open:
        names[0], names[-1] = f"under {edges[1]}", f"{edges[-2]} and over"
    return Bands(low, width, names, chances)
