"""Which rows have the named outcome, by their label, their decision or their score. Nothing is guessed."""

from typing import NamedTuple

from ..errors import InputError
from ..settings.outcomes import meanings
from ..settings.specs import Threshold
from ..stats.confusion import NAMED, OTHER, UNKNOWN
from ..text import BLANK, fold, listed, merge_spellings, plain
from .groups import MAX_GROUPS, lookup
from .numbers import Cells, double
from .rounding import quoted


class Outcome(NamedTuple):
    sql: str = f"{UNKNOWN}::INT"
    """A row's state: OTHER, NAMED or UNKNOWN."""
    values: tuple[str, str] = ("", "")
    """The commonest other and named value, as the file spells them."""
    rule: str = ""
    condition: str = ""
    """What a score must be, where a threshold decides."""


def outcomes(cells: Cells, columns: list[str]) -> list[Outcome]:
    spellings = {column: cells.spellings(column, MAX_GROUPS + 1) for column in columns}
    found = meanings(cells.settings, spellings, cells.table.columns)
    for column, each in found.items():
        if each.fault:
            raise each.fault
        if len(spellings[column]) > MAX_GROUPS:
            raise InputError(f"Column '{column}' has over {MAX_GROUPS} spellings.", "Give a numeric output to --score.")
    return [_outcome(cells, column, spellings[column], each.named, each.opposite) for column, each in found.items()]


def _outcome(cells: Cells, column: str, found: list[tuple[str, int]], named: set[str], opposite: set[str]) -> Outcome:
    states = {text: NAMED if fold(text) in named else OTHER if fold(text) in opposite else UNKNOWN for text, _ in found}
    settings = cells.settings
    first = {state: text.strip() or BLANK for text, state in reversed(states.items())}
    values = (first.get(OTHER, f"not {settings.outcome[0]}"), first.get(NAMED, settings.outcome[0]))
    rule = f"{column} = {' or '.join(settings.outcome)} is {settings.direction}"
    against = merge_spellings((text or BLANK, 1) for text, state in states.items() if state == OTHER)
    rule += f", and {listed(text for text, _ in against)} not." if against else "."
    return Outcome(lookup(f"coalesce({cells.table.local(column)}, '')", states, UNKNOWN), values, rule)


def median(cells: Cells, score: str) -> float | None:
    middle = cells.ranked(score, (0.5,))
    return sum(middle[0]) / 2 if middle else None


def beyond(score: str, cut: float, lower: bool, strictly: bool) -> str:
    """SQL for whether a score is on the named side of a cut."""
    return f"({score} {'<' if lower else '>'}{'' if strictly else '='} {double(cut)})"


def thresholded(cells: Cells, column: str, score: str, threshold: Threshold) -> Outcome:
    """The decision that a threshold makes of a score."""
    settings = cells.settings
    at_median = threshold.cut is None
    if (cut := median(cells, score) if at_median else threshold.cut) is None:
        raise InputError(f"'{column}' has no scores.", remedy="Give a column of numbers.")
    side = "below" if settings.lower_scores else "above"
    where = f"strictly {side} its median, {quoted(cells, score, cut)}" if at_median else f"at or {side} {plain(cut)}"
    rule = f"{column} {where}{',' if at_median else ''} means {settings.outcome[0]}, which is {settings.direction}."
    sql = f"coalesce({beyond(score, cut, settings.lower_scores, at_median)}::INT, {UNKNOWN})"
    return Outcome(sql, (f"not {settings.outcome[0]}", settings.outcome[0]), rule, f"{column} {where}")
