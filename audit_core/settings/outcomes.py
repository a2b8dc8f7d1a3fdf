"""What each value of the label and decision columns means. Nothing is guessed: the app asks, and a count refuses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..metrics.counts import FEWEST
from ..text import BLANK, NO_VALUE, NOT_KNOWN, counted, fold, listed, merge_spellings, parse_number
from . import Settings

MOST_LISTED = 12
Values = Mapping[str, Sequence[tuple[str, int]]]
"""For each outcome column, its values with their rows."""


class Meanings(NamedTuple):
    """One column's values, folded. Those in none of these are not known."""

    named: set[str]
    opposite: set[str]
    unsettled: set[str]
    """The user has yet to say."""
    fault: InputError | None = None
    """Why the column cannot be counted so."""


def meanings(settings: Settings, values: Values, columns: Sequence[str]) -> dict[str, Meanings]:
    """The columns are read together, since a value need only be in one of them."""
    named, other = set(map(fold, settings.outcome)), set(map(fold, settings.other))
    present = {column: {fold(text) for text, _ in found} for column, found in values.items()}
    missing = {column: settings.missing_in(column, columns) for column in values}
    opposite = {c: present[c] - named - missing[c] - set(NOT_KNOWN) | (present[c] & other) for c in values}
    if BLANK in other:
        other.add("")
        # Beside a tick box, the blanks of a column that spells out its opposite outcome stay unknown.
        for column in [column for column in values if not opposite[column]] or values:
            opposite[column] |= set() if BLANK in missing[column] else present[column] & {""}
    unnamed = _unnamed(settings, values, set[str]().union(*present.values()))

    def settled(column: str) -> Meanings:
        ours, assumed = present[column] & named, opposite[column] - other
        elsewhere = other.union(*(opposite[each] for each in values if each != column))
        blanks = present[column] & {""} if BLANK not in missing[column] else set()
        has = f"Column '{column}' has"
        if unnamed:
            return Meanings(ours, opposite[column] & other, assumed | (blanks if len(assumed) == 1 else set()), unnamed)
        if assumed and len(opposite[column]) > 1:
            many_numbers = len(assumed) > 10 and all(parse_number(value) is not None for value in assumed)
            remedy = "Say of each whether it is the opposite outcome (`--other V`) or is not known (`--missing V`)."
            fault = InputError(
                f"{has} several values besides the named outcome: {values_listed(values[column], example=True)}.",
                "Give a numeric output to --score, and a numeric truth to --target." if many_numbers else remedy,
            )
            return Meanings(ours, opposite[column] & other, assumed, fault)
        if not ours and elsewhere and not opposite[column] <= elsewhere:
            fault = InputError(
                f"The two outcome columns use different words: {_contents(values)}.",
                remedy=f"Say what each value of '{column}' means (`--{settings.direction} V` or `--other V`).",
            )
            return Meanings(ours, set(), assumed, fault)
        if opposite[column]:
            return Meanings(ours, opposite[column], set())
        unsettled = blanks if len(ours) == 1 else set()
        return Meanings(ours, set(), unsettled, _one_sided(settings, column, values[column], ours, unsettled))

    return {column: settled(column) for column in values}


def _unnamed(settings: Settings, values: Values, present: set[str]) -> InputError | None:
    if not settings.outcome:
        return InputError(
            f"Which value is the positive outcome is never guessed: {_contents(values)}.",
            remedy="Name it, as one that helps the person (`--favourable V`) or harms them (`--adverse V`).",
        )
    if both := set(map(fold, settings.outcome)) & set(map(fold, settings.other)):
        return InputError(
            f"'{min(both)}' is given as both the {settings.direction} outcome and its opposite (`--other`).",
            "Give it as one of them.",
        )
    if absent := [value for value in settings.outcome if fold(value) not in present]:
        cause = f"No row has the outcome '{absent[0]}': {_contents(values)}."
        if present - {""} and present <= NO_VALUE | {""}:
            return InputError(cause, "None is known. If they are formulas, work them out and save the sheet again.")
        if all(fold(part) in present for part in absent[0].split(",")):
            return InputError(
                cause, f"Give each value by itself (`--{settings.direction} A --{settings.direction} B`)."
            )
        # Naming the only value that is there with the same option would turn the outcome round.
        does, opposite, undoes = ("helps", "adverse", "harms") if settings.helps else ("harms", "favourable", "helps")
        return InputError(
            cause,
            f"Check the spelling: only a value that {does} the person is {settings.direction}. If nobody had that "
            f"outcome, name the value that {undoes} them instead (`--{opposite} V`).",
        )
    return None


def _one_sided(
    settings: Settings, column: str, found: Sequence[tuple[str, int]], named: set[str], blanks: set[str]
) -> InputError | None:
    """With no opposite outcome every group's rate is 100%, which would pass as even treatment."""
    if len(named) > 1:
        return InputError(
            f"Every value of '{column}' is named as the positive outcome: {values_listed(found)}.",
            remedy="Name only the values that help the person, or only those that harm them.",
        )
    if blanks:
        return InputError(
            f"Column '{column}' has only the named outcome and blanks: {values_listed(found)}.",
            remedy=f"Say whether a blank is the opposite outcome (`--other {BLANK}`) or is not known "
            f"(`--missing {BLANK}`).",
        )
    codes = {fold(each.value) for each in settings.missing if not each.column and parse_number(each.value) is not None}
    if lost := codes & {fold(text) for text, _ in found}:
        return InputError(
            f"Giving {min(lost)} to --missing would leave '{column}' with no opposite outcome.",
            remedy=f"Say which column it is meant for (`--missing COL={min(lost)}`).",
        )
    return None


def _contents(values: Values) -> str:
    return "; ".join(f"'{column}' has {values_listed(found)}" for column, found in values.items())


def values_listed(found: Sequence[tuple[str, int]], example: bool = False) -> str:
    """A few shared categories are no one's value. Of the others, one at most is given, as an `example`."""
    values = merge_spellings(found)
    few = len(values) <= MOST_LISTED
    shown = [(text, rows) for text, rows in values if not text or (few and rows >= FEWEST)]
    rest = [each for each in values if each not in shown]
    if example and rest:
        shown.append(rest.pop())
    names = [f"{text[:40] or BLANK} ({rows:,})" for text, rows in shown]
    others = counted(len(rest), f"{'rare' if few else 'other' if shown else 'different'} value")
    return listed([*names, others] if rest else names, MOST_LISTED + 1)
