"""Which rows have the named outcome, by their label, their decision or their score. Nothing is guessed."""

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError
from ..readers.workspace import double
from ..result.words import Words
from ..settings import Settings
from ..settings.outcomes import meanings
from ..settings.specs import Threshold
from ..stats.confusion import NAMED, OTHER, UNKNOWN
from ..text import BLANK, fold, level_order, parse_number, plain
from .groups import MAX_GROUPS, lookup
from .numbers import Cells
from .rounding import quoted

MOST_NAMED = 5


class Outcome(NamedTuple):
    sql: str = f"{UNKNOWN}::INT"
    """A row's state: OTHER, NAMED or UNKNOWN."""
    values: tuple[str, str] = ("", "")
    """The commonest other and named value, as the file spells them."""
    column: str = ""
    named: str = ""
    """What the column holds for the named outcome, as in `'hired'` or `at or above 5`."""
    opposite: str = ""
    condition: str = ""
    """What a score must be, where a threshold decides."""

    @property
    def meaning(self) -> str:
        """In the data's terms alone, so that two audits' can be compared."""
        return (f"{self.named}, against {self.opposite}" if self.opposite else self.named).casefold()

    def rule(self, words: Words, settings: Settings, is_label: bool = False) -> str:
        """In a sentence."""
        own = settings.label_name if is_label else settings.outcome_name
        own = own or (settings.outcome[0] if self.condition else "")
        other = "adverse" if settings.helps else "favourable"
        pause = "," if self.condition and "," in self.named else ""
        rule = f"In {words.column(self.column)}, {'a score ' if self.condition else ''}{self.named}{pause} is the "
        rule += f"{settings.direction} {'outcome' if is_label else 'decision'}{f' ({own})' if own else ''}"
        return f"{rule}, and {self.opposite} the {other} one." if self.opposite else f"{rule}."


def outcomes(cells: Cells, columns: list[str]) -> list[Outcome]:
    if not columns:
        return []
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
    ours = _alternatives([text for text, state in states.items() if state == NAMED] or settings.outcome)
    theirs = _alternatives(text for text, state in states.items() if state == OTHER)
    return Outcome(lookup(f"coalesce({cells.table.local(column)}, '')", states, UNKNOWN), values, column, ours, theirs)


def _alternatives(spellings: Iterable[str]) -> str:
    """In one order whatever their counts, which would otherwise look like a change of rule."""
    spelled = {fold(text): text.strip() for text in reversed(list(spellings))}
    values = [key if parse_number(key) is not None else spelled[key] for key in sorted(spelled, key=level_order)]
    shown = [f"'{value}'" if value else f"a {BLANK}" for value in values]
    if len(shown) > MOST_NAMED:
        shown[MOST_NAMED - 1 :] = [f"{len(shown) - MOST_NAMED + 1:,} more"]
    return " or ".join(shown)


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
    sql = f"coalesce({beyond(score, cut, settings.lower_scores, at_median)}::INT, {UNKNOWN})"
    return Outcome(
        sql, (f"not {settings.outcome[0]}", settings.outcome[0]), column, where, condition=f"{column} {where}"
    )
