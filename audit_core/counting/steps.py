"""Decisions of several steps: the stages of a process, or each cut of ordered outcomes."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..metrics.counts import RESERVED_VARIANTS
from ..settings.conditions import ANY_DATE, values_in
from ..settings.outcomes import values_listed
from ..stats.confusion import NAMED, OTHER, UNKNOWN
from ..text import BLANK, NOT_KNOWN, fold, listed
from .ages import holds_dates
from .conditions import is_among
from .groups import MAX_GROUPS, column_of, lookup
from .hiring_suggestions import is_open
from .numbers import Cells
from .outcomes import Outcome

MAX_STEPS = 12
_PLACEHOLDER = r"^[-0/.: ]+$|\b(0001|1899|1900|9999)\b"
"""What systems write for no date."""


class DecisionStep(NamedTuple):
    decision: Outcome
    reached: str = ""
    """SQL for whether a row got this far, unless all did."""
    withdrew: Outcome = Outcome()
    skipped: str = ""
    """SQL for whether a row passed a later stage, and not this one."""


def _state(cells: Cells, passes: str, fails: str) -> str:
    good, bad = (NAMED, OTHER) if cells.settings.helps else (OTHER, NAMED)
    return f"(CASE WHEN {passes} THEN {good} WHEN {fails} THEN {bad} ELSE {UNKNOWN} END)"


def _outcome(cells: Cells, sql: str, column: str, good: str, bad: str) -> Outcome:
    named, other = (good, bad) if cells.settings.helps else (bad, good)
    return Outcome(sql, (other, named), column, named, other)


def stages(cells: Cells, columns: Mapping[str, Outcome]) -> tuple[Outcome, dict[str, DecisionStep]]:
    """The overall decision, and each stage. `columns` has the outcome of each column of yes and no.

    Whoever passed a stage was not held back by an earlier one, and so counts as having passed those.
    """
    settings = cells.settings
    _check_names([each.name for each in settings.stage])
    left = "withdrew" if settings.withdrew else "false"
    # A status that nobody in scope has is no slip.
    everyone = Cells(cells.table, cells.counted or cells.name, settings)
    passes, fails, meanings = [], [], []
    for stage in settings.stage:
        column = column_of(cells.table, stage)
        if stage.is_dated:
            dated, lacking = _dated(cells, column)
            passes.append(dated)
            fails.append(lacking)
            meanings.append((column, "a date", "no date"))
        elif stage.listing:
            unknown = cells.missing(column) | set(NOT_KNOWN)
            blanks = {
                text: 0
                for text, _ in cells.spellings(column, 4 * MAX_GROUPS)
                if fold(text) in unknown or is_open(settings, text)
            }
            passes.append(is_among(everyone, column, stage.listing))
            fails.append(lookup(f"coalesce({cells.table.local(column)}, '')", blanks, 1) + " = 1")
            values = values_in(stage.listing, {fold(text) for text, _ in everyone.spellings(column, 4 * MAX_GROUPS)})
            meanings.append((column, " or ".join(f"'{value}'" for value in values), "any other status"))
        else:
            own, (good, bad) = columns[column], (NAMED, OTHER) if settings.helps else (OTHER, NAMED)
            passes.append(f"{own.sql} = {good}")
            fails.append(f"{own.sql} = {bad}")
            meanings.append((column, *((own.named, own.opposite) if settings.helps else (own.opposite, own.named))))
    steps, refusals, reached = {}, [], ""
    for at, stage in enumerate(settings.stage):
        passed, later = f"({' OR '.join(passes[at:])})", " OR ".join(passes[at + 1 :])
        steps[stage.name] = DecisionStep(
            _outcome(cells, _state(cells, passed, f"{fails[at]} AND NOT {left}"), *meanings[at]),
            reached,
            Outcome(f"({left} AND NOT {passed})::INT") if settings.withdrew else Outcome(),
            f"(({later}) AND NOT {passes[at]})" if later and not stage.is_status else "",
        )
        # Only the stage that someone reached can refuse them, whatever the later ones say.
        refusals.append(f"({reached or 'true'} AND {fails[at]} AND NOT {passed})")
        reached = passed
    return _outcome(cells, _state(cells, passes[-1], f"({' OR '.join(refusals)}) AND NOT {left}"), *meanings[-1]), steps


def _dated(cells: Cells, column: str) -> tuple[str, str]:
    """SQL for whether a row has a date, and for whether it surely has none."""
    text, missing = f"trim(coalesce({cells.table.local(column)}, ''))", cells.missing(column)
    is_date = f"(regexp_matches({text}, '\\d') AND NOT regexp_matches({text}, '{_PLACEHOLDER}'))"
    others = [each for (each,) in cells.rows(f"DISTINCT {text}", f"WHERE NOT {is_date} ORDER BY 1 LIMIT {MAX_GROUPS}")]
    words = [each for each in others if fold(each) not in missing | NOT_KNOWN and not re.search(_PLACEHOLDER, each)]
    if words:
        raise InputError(
            f"Column '{column}' has '{words[0][:40]}', which is no date.",
            "A stage of dates has a date or a blank in each row. Name a word for 'undecided' with --missing.",
        )
    lacking = {each: 1 for each in others if fold(each) not in missing and not (each == "" and BLANK in missing)}
    return is_date, f"{lookup(text, lacking, 0)} = 1"


def refuse_dates(cells: Cells) -> None:
    """In a stage that is given as a column of yes and no."""
    for column in (column_of(cells.table, each) for each in cells.settings.stage if not each.listing):
        if holds_dates(cells, column):
            raise InputError(
                f"The stage '{column}' holds dates, and not yes and no.",
                f"If a date means that the person passed, say so (`--stage '{column}:{ANY_DATE}'`).",
            )


def _check_names(names: Sequence[str]) -> None:
    if len(names) > MAX_STEPS:
        raise InputError(f"There are more than the limit of {MAX_STEPS} stages.", "Keep the ones that matter.")
    folded = [fold(name) for name in names]
    if taken := [name for name in names if folded.count(fold(name)) > 1 or name in RESERVED_VARIANTS]:
        raise InputError(
            f"The name '{taken[0]}' is given to a stage twice, or is one that the results use.",
            "Give the stage a name of its own (`--stage NAME=COL`).",
        )


def cuts(cells: Cells, column: str) -> tuple[Outcome, dict[str, DecisionStep]]:
    """The best outcome against the rest, and then each further cut."""
    settings, spellings = cells.settings, cells.spellings(column, MAX_GROUPS + 1)
    classes, present = settings.classes, {fold(text) for text, _ in spellings}
    ranks = {fold(value): at for at, value in enumerate(classes)}
    if not 2 <= len(ranks) == len(classes) <= MAX_STEPS:
        raise InputError(f"--classes takes 2 to {MAX_STEPS} different values.", "Give them in order, best first.")
    has = f"'{column}' has {values_listed(spellings)}."
    if absent := [value for value in classes if fold(value) not in present]:
        raise InputError(f"No row has the outcome '{absent[0]}': {has}", "Check the spelling, or leave it out.")
    if present - set(ranks) - cells.missing(column) - set(NOT_KNOWN):
        raise InputError(
            f"Not every outcome has its place in the order: {has}",
            "Add the others to --classes, or give them to --missing if they are not known.",
        )
    known = {text: ranks[fold(text)] for text, _ in spellings if fold(text) in ranks}
    rank = lookup(cells.table.local(column), known, len(classes))

    def cut(at: int) -> Outcome:
        good, bad = (
            listed(f"'{v}'" for v in some).replace("' and '", "' or '") for some in (classes[:at], classes[at:])
        )
        return _outcome(cells, _state(cells, f"{rank} < {at}", f"{rank} < {len(classes)}"), column, good, bad)

    return cut(1), {name: DecisionStep(cut(at)) for at, name in enumerate(settings.lower_cuts, 2)}
