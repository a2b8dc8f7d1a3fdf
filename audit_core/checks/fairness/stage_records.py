"""What the auditor should know of how stages were recorded."""

from collections.abc import Iterator

from ...counting.groups import MAX_GROUPS, column_of
from ...counting.hiring_suggestions import how_far, is_open
from ...counting.roles import Roles
from ...metrics.counts import FEWEST
from ...result import WARNING, Finding, Measurement
from ...result.words import Words
from ...stats.confusion import NAMED, OTHER
from ...text import counted, listed, merge_spellings

OUT_OF_ORDER = 0.05
"""The share of a later stage's rows that may skip a stage before the order itself is in doubt."""


def skipped_stages(reading: Roles, words: Words) -> Iterator[Finding]:
    steps = {name: step for name, step in reading.steps.items() if step.skipped}
    if not steps:
        return
    nexts = dict(zip(reading.steps, list(reading.steps.values())[1:], strict=False))
    sums = (f"sum(n) FILTER ({step.skipped}), sum(n) FILTER ({nexts[name].reached})" for name, step in steps.items())
    [found] = reading.cells.rows(", ".join(sums))
    skipped = {name: (rows, of) for name, rows, of in zip(steps, found[::2], found[1::2], strict=True) if rows}
    if skipped:
        where = listed(f"{counted(rows, 'row')} at {words.stage(name)}" for name, (rows, _) in skipped.items())
        many = any(rows > OUT_OF_ORDER * of for rows, of in skipped.values())
        message = f"Some passed a later stage without an earlier one, and count as having passed it: {where}."
        message += " Check the order of the stages." * many
        yield Measurement("data", item="stages").finding("stage_skipped", WARNING if many else "", message, 0.2)


def unplaced_statuses(reading: Roles, words: Words) -> Iterator[Finding]:
    """A status that no stage names is a refusal at the first, which is wrong for one that is new or was overlooked."""
    cells, settings = reading.cells, reading.cells.settings
    if not (settings.stage and settings.stage[0].is_status):
        return
    column, first = column_of(cells.table, settings.stage[0]), reading.steps[settings.steps[0]].decision.sql

    def statuses(state: int) -> list[tuple[str, int]]:
        rest = f"WHERE {first} = {state} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MAX_GROUPS}"
        return merge_spellings(cells.rows(f"coalesce({cells.table.local(column)}, ''), sum(n)", rest))

    every = merge_spellings(cells.spellings(column, MAX_GROUPS))
    if waiting := [text for text, rows in every if rows >= FEWEST and is_open(settings, text)]:
        message = (
            f"In {words.column(column)}, these are still open, and count as undecided at the stage that they reached: "
            f"{listed(map(repr, waiting), 12)}."
        )
        yield Measurement("data", item=column).finding("status_open", "", message, 0.2)
    passing, refused = map(statuses, (NAMED, OTHER) if settings.helps else (OTHER, NAMED))
    least = min(filter(None, (how_far(text) for text, _ in passing)), default=None)
    shared = [text for text, rows in refused if rows >= FEWEST]
    doubted = [text for text in shared if least and (how_far(text) or 0) >= least]
    if shown := doubted or shared:
        message = f"In {words.column(column)}, these count as having passed no stage: {listed(map(repr, shown), 12)}."
        message += " They read as if they had got further." * bool(doubted)
        yield Measurement("data", item=column).finding("status_unplaced", WARNING if doubted else "", message, 0.2)
