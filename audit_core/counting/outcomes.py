"""Which rows have the named outcome, by their label, their decision or their score. Nothing is guessed."""

from typing import NamedTuple

from ..errors import InputError
from ..stats.confusion import NAMED, OTHER, UNKNOWN
from ..text import BLANK, NOT_KNOWN, fold, listed, merge_spellings, parse_number, plain
from .groups import MAX_GROUPS, lookup
from .numbers import Cells, double


class Outcome(NamedTuple):
    sql: str = f"{UNKNOWN}::INT"
    """A row's state: OTHER, NAMED or UNKNOWN."""
    values: tuple[str, str] = ("", "")
    """The commonest other and named value, as the file spells them."""
    rule: str = ""


def outcomes(cells: Cells, columns: list[str]) -> list[Outcome]:
    """The label and decision columns are read together, since a value need only be in one of them."""
    settings = cells.settings
    spellings = {column: cells.spellings(column, MAX_GROUPS + 1) for column in columns}
    option = "--favourable" if settings.helps else "--adverse"
    there = "; ".join(f"'{column}' has {_listing(found)}" for column, found in spellings.items())
    if columns and not settings.outcome:
        raise InputError(
            f"Which value is the positive outcome is never guessed: {there}.",
            remedy="Name it with --favourable if it helps the person, or with --adverse if it harms them.",
        )
    named, other = {fold(value) for value in settings.outcome}, {fold(value) for value in settings.other}
    if both := named & other:
        raise InputError(f"'{min(both)}' is given to both {option} and --other.", "Give it to one of them.")
    present = {column: {fold(text) for text, _ in found} for column, found in spellings.items()}
    for value in settings.outcome if columns else ():
        if not any(fold(value) in values for values in present.values()):
            raise InputError(f"No row has the outcome '{value}': {there}.", f"Give {option} one of those values.")
    opposite = {c: present[c] - named - (cells.missing(c) | set(NOT_KNOWN)) | (present[c] & other) for c in columns}
    if BLANK in other:
        other.add("")
        # Beside a tick box, the blanks of a column that spells out its opposite outcome stay unknown.
        ticked = [column for column in columns if not opposite[column]] or columns
        for column in ticked:
            opposite[column] |= set() if BLANK in cells.missing(column) else present[column] & {""}
    for column in columns:
        _check_opposite(cells, column, spellings[column], opposite[column] - other, bool(opposite[column] & other))
        if not opposite[column]:
            _check_one_sided(cells, column, spellings[column], present[column] & named)
        elsewhere = other.union(*(opposite[each] for each in columns if each != column))
        if not present[column] & named and elsewhere and not opposite[column] <= elsewhere:
            raise InputError(
                f"The two outcome columns use different words: {there}.",
                remedy=f"Say what each value of '{column}' means, with {option} or --other.",
            )
    return [_outcome(cells, column, spellings[column], named, opposite[column]) for column in columns]


def _check_opposite(cells: Cells, column: str, found: list[tuple[str, int]], rest: set[str], has_other: bool) -> None:
    if len(found) > MAX_GROUPS or len(rest) + has_other > 1:
        many_numbers = len(rest) > 10 and all(parse_number(value) is not None for value in rest)
        raise InputError(
            f"Column '{column}' has several values besides the named outcome: {_listing(found)}.",
            remedy="Give a numeric output to --score, and a numeric truth to --target."
            if many_numbers
            else "Name each with --other if it is the opposite outcome, or with --missing if it is not known.",
        )


def _check_one_sided(cells: Cells, column: str, found: list[tuple[str, int]], named: set[str]) -> None:
    """With no opposite outcome every group's rate is 100%, which would pass as even treatment."""
    values = {fold(text) for text, _ in found}
    if len(named) > 1:
        raise InputError(
            f"Every value of '{column}' is named as the positive outcome: {_listing(found)}.",
            remedy="Name only the values that help the person, or only those that harm them.",
        )
    if named and "" in values and BLANK not in cells.missing(column):
        raise InputError(
            f"Column '{column}' has only the named outcome and blanks: {_listing(found)}.",
            remedy=f"Give --other {BLANK} if a blank is the opposite outcome, or --missing {BLANK} if it is not known.",
        )
    if lost := values & {fold(value) for value in cells.settings.missing if parse_number(value) is not None}:
        raise InputError(
            f"--missing {min(lost)} would leave '{column}' with no opposite outcome.",
            remedy=f"Say which column it is meant for: --missing COL={min(lost)}",
        )


def _outcome(cells: Cells, column: str, found: list[tuple[str, int]], named: set[str], opposite: set[str]) -> Outcome:
    states = {text: NAMED if fold(text) in named else OTHER if fold(text) in opposite else UNKNOWN for text, _ in found}
    settings = cells.settings
    first = {state: text.strip() or BLANK for text, state in reversed(states.items())}
    values = (first.get(OTHER, f"not {settings.outcome[0]}"), first.get(NAMED, settings.outcome[0]))
    rule = f"{column} = {' or '.join(settings.outcome)} is {settings.direction}"
    against = merge_spellings((text or BLANK, 1) for text, state in states.items() if state == OTHER)
    rule += f", and {listed(text for text, _ in against)} not." if against else "."
    return Outcome(lookup(f"coalesce({cells.table.local(column)}, '')", states, UNKNOWN), values, rule)


def _listing(found: list[tuple[str, int]]) -> str:
    return listed((f"{text[:40] or BLANK} ({rows:,})" for text, rows in merge_spellings(found)), 12)


def median(cells: Cells, score: str) -> float | None:
    middle = cells.ranked(score, (0.5,))
    return sum(middle[0]) / 2 if middle else None


def beyond(score: str, cut: float, lower: bool, strictly: bool) -> str:
    """SQL for whether a score is on the named side of a cut."""
    return f"({score} {'<' if lower else '>'}{'' if strictly else '='} {double(cut)})"


def thresholded(cells: Cells, column: str, score: str) -> Outcome:
    """The decision that a threshold makes of a score."""
    settings = cells.settings
    at_median = fold(settings.threshold) == "median"
    cut = median(cells, score) if at_median else parse_number(settings.threshold)
    if cut is None:
        cause = f"'{column}' has no scores" if at_median else f"--threshold cannot be '{settings.threshold}'"
        raise InputError(f"{cause}.", remedy="Give a column of numbers, and a number such as 0.5 or 'median'.")
    side = "below" if settings.lower_scores else "above"
    where = f"strictly {side} its median, {cut:.12g}," if at_median else f"at or {side} {plain(cut)}"
    rule = f"{column} {where} means {settings.outcome[0]}, which is {settings.direction}."
    sql = f"coalesce({beyond(score, cut, settings.lower_scores, at_median)}::INT, {UNKNOWN})"
    return Outcome(sql, (f"not {settings.outcome[0]}", settings.outcome[0]), rule)
