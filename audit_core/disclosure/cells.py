"""An audit's outcome figures as linked tables of people, and which of their cells a report must hide."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations, product
from typing import NamedTuple

from ..counting.tally import joined
from ..result import FLAGGED, WARNING, Audit, Measurement
from ..settings.models import KINDS
from .suppression import Count, cover

OUTCOMES = ("bias", "fairness", "periods", "mitigation", "robustness")
"""The dimensions whose figures add up across groups."""
STRATA, PERIODS, BANDS = "strata", "periods", "score bands"

_RATES = {"selection_rate": "selection_rate", "base_rate": "base_rate", "calibration": "base_rate"}
_SIZES = ("accuracy", "mean_score", "mean_error", "flip_rate")
"""Other figures that add up, and that may rest on fewer people than a group's rates do."""
_BY_LEVEL = (*_RATES, "impact_ratio", "disparate_impact")
"""Outside the periods, only these figures have a stratum or a band as their item."""
_REST = "\0"
"""The level of the people who are in no stratum, period or band. It is never shown, but can be worked out."""

# What the reader loses: a part of a group least, then everyone's figures, and a whole group most.
_PART, _EVERYONE, _GROUP = 1, 100, 10_000


class Cell(NamedTuple):
    """A group, or everyone, perhaps within one level of a layer."""

    attribute: str = ""
    group: str = ""
    layer: str = ""
    level: str = ""

    @property
    def whole(self) -> "Cell":
        return Cell(self.attribute, self.group)


class Hidden(NamedTuple):
    cells: set[Cell]
    small: set[Cell]


def cell_of(figure: Measurement) -> Cell:
    if not (figure.item and figure.attribute) or not (figure.dimension == PERIODS or figure.metric in _BY_LEVEL):
        return Cell(figure.attribute, figure.group)
    layer = PERIODS if figure.dimension == PERIODS else BANDS if figure.metric == "calibration" else STRATA
    return Cell(figure.attribute, figure.group, layer, figure.item)


def is_sampled(figure: Measurement) -> bool:
    """Whether it comes from a model's share of the rows, in which every group is smaller."""
    return bool(figure.model) or figure.variant == "training"


def sizes(audit: Audit) -> dict[Cell, int]:
    """The people behind each group's outcome figures."""
    return {cell: count.people for table in _tables(audit, False) for cell, count in table.items()}


def hidden_cells(audit: Audit, smallest: int, also: Iterable[Cell] = (), secret: Iterable[Cell] = ()) -> list[Hidden]:
    """What to hide among all rows, and then among the models' rows.

    The cells in `also` are hidden as well, and those in `secret` are protected like small ones.
    """
    hidden, small, secrets = {*also, *secret}, set[Cell](), set(secret)
    found = []
    for sampled in (False, True):
        tables = _tables(audit, sampled)
        small = small | {cell for table in tables for cell, count in table.items() if 0 < count.people < smallest}
        hidden = hidden | small
        for table in tables if small or secrets else ():
            sums = _link(table, _pairs(table), fixed_total=sampled or _shows_total(audit))
            hidden = cover(table, sums, hidden, small | secrets, smallest)
        # How a group's scores are spread is an outcome too.
        hidden |= {cell for table in tables for cell in table if cell.layer == BANDS and cell.whole in hidden}
        found.append(Hidden(hidden, small))
    return found


def _shows_total(audit: Audit) -> bool:
    """A user's own model is audited on all rows, so its figures give everyone's labels in ways of their own."""
    return any(figure.model not in ("", *KINDS) for figure in audit.measurements)


def _tables(audit: Audit, sampled: bool) -> list[dict[Cell, Count]]:
    """One for each outcome that was counted: the labels, the decisions, each model's decisions."""
    figures = [each for dimension in OUTCOMES for each in audit.select(dimension) if is_sampled(each) == sampled]
    telling = {cell_of(f) for f in figures if f.verdict in (FLAGGED, WARNING)}
    references = {cell_of(f) for f in figures if f.metric == "reference" and not f.variant}
    everyone = max((figure.n or 0 for figure in figures), default=0) or 1
    tables: dict[tuple[str, ...], dict[Cell, Count]] = defaultdict(dict)
    for figure in figures:
        if (
            (figure.metric in _RATES or figure.metric in _SIZES)
            and figure.n
            and bool(figure.group) == bool(figure.attribute)
        ):
            cell = cell_of(figure)
            rate = figure.value or 0 if figure.metric in _RATES else 0.5
            worth = 1 + figure.n / everyone + 2 * (cell in telling) + 4 * (cell.whole in references)
            outcome = (figure.model, figure.variant, _RATES.get(figure.metric, figure.metric))
            tables[outcome][cell] = Count(figure.n, rate * figure.n, worth)
    _add_sides(tables.get(("", "", "base_rate"), {}), tables.get(("", "", "selection_rate"), {}))
    return list(tables.values())


def _add_sides(labels: dict[Cell, Count], decisions: Mapping[Cell, Count]) -> None:
    """Where a threshold falls between two score bands, the error rates give the sum on each side of it."""
    below: dict[Cell, int] = defaultdict(int)
    for cell, count in list(labels.items()):
        if cell.layer == BANDS and (decided := decisions.get(cell.whole)):
            below[cell.whole] += count.people
            sides = (round(decided.hits), decided.people - round(decided.hits))
            if below[cell.whole] in sides and below[cell.whole] < decided.people:
                labels[cell._replace(layer=f"{BANDS} up to")] = Count(below[cell.whole], 0, math.inf)


def _pairs(table: Mapping[Cell, Count]) -> dict[Cell, tuple[Cell, Cell]]:
    """The two groups that each intersection is part of."""
    groups: dict[str, list[Cell]] = defaultdict(list)
    for cell in table:
        if cell.group and not cell.layer:
            groups[cell.attribute].append(cell)
    return {
        cell: (one, other)
        for first, second in permutations(groups, 2)
        if (name := joined([first, second])) in groups
        for one, other in product(groups[first], groups[second])
        if (cell := Cell(name, joined([one.group, other.group]))) in table
    }


def _link(
    table: dict[Cell, Count], pairs: Mapping[Cell, tuple[Cell, Cell]], fixed_total: bool
) -> list[tuple[Cell, list[Cell]]]:
    """Every sum that holds among the cells. Sums that are not shown join the table, and worth is ranked."""
    parts: dict[tuple[Cell, str], list[Cell]] = defaultdict(list)
    for cell, count in list(table.items()):
        for key in _wholes(cell, pairs):
            parts[key].append(cell)
        if cell.layer == f"{BANDS} up to":
            bands = parts[cell.whole, BANDS]
            parts[cell, ""] = bands[: bands.index(cell._replace(layer=BANDS)) + 1]
        rank = _PART if cell.layer or cell in pairs else _GROUP if cell.group else _EVERYONE
        table[cell] = count._replace(worth=count.worth * rank)
    for (whole, layer), cells in list(parts.items()):
        if whole.group and whole in table and cells[0].layer == layer:
            people, hits = (table[whole][at] - sum(table[cell][at] for cell in cells) for at in (0, 1))
            if people > 0:
                rest = whole._replace(layer=layer, level=_REST)
                table[rest] = Count(int(people), hits, 0)
                for key in _wholes(rest, pairs):
                    parts[key].append(rest)
    for (whole, _), cells in parts.items():
        if whole not in table:
            table[whole] = Count(sum(table[c].people for c in cells), sum(table[c].hits for c in cells), 0)
    if fixed_total and Cell() in table:
        table[Cell()] = table[Cell()]._replace(worth=math.inf)
    return [(whole, cells) for (whole, _), cells in parts.items()]


def _wholes(cell: Cell, pairs: Mapping[Cell, tuple[Cell, Cell]]) -> Iterator[tuple[Cell, str]]:
    """The sums that a cell is part of, each as the whole and what it is divided by."""
    if cell in pairs:
        yield from ((group, "\0" + cell.attribute) for group in pairs[cell])
    elif cell.layer in (STRATA, PERIODS, BANDS):
        yield cell.whole, cell.layer
        yield Cell(layer=cell.layer, level=cell.level), cell.attribute
    elif cell.group and not cell.layer:
        yield Cell(), cell.attribute
