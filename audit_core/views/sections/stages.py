"""Where groups are held back: one grid of stages and strata, and each attribute's funnel."""

from collections.abc import Iterator, Sequence

from ...metrics.metric import STRATA
from ...metrics.outcome_kinds import DECISIONS
from ...metrics.pools import MANY_POOLS
from ...result import CLEAR, INCONCLUSIVE, SERIOUS, Audit, Measurement, severity, worst
from ...result.formatting import WITHHELD, show
from ...result.problems.figures import largest_group, rates_of
from ...result.widest import is_reference, is_unsettled_harm, underlying
from ..types import Note, Row, Score, Scoreboard, ScoreRow, Table, View
from . import steps
from .grid import cell, of_rows, size
from .pooled import OVERALL

MOST_LEVELS = 12
"""Beyond this many strata, the grid has only those with a flag or a warning."""
_SIDES = (DECISIONS.ratio, "adverse_ratio")


def views(audit: Audit) -> Iterator[View]:
    if not (audit.settings.stage and audit.select(DECISIONS.dimension, metric=DECISIONS.rate)):
        return
    yield _grid(audit)
    yield from (
        Note(each.message, each)
        for each in audit.findings
        if each.code in ("stage_of_gap", "stage_skipped", "status_unplaced", "status_open", "uneven_withdrawal")
    )
    for attribute in (each.name for each in audit.attributes if not each.parts):
        yield from funnels(audit, attribute)
        yield from _withdrawals(audit, attribute)
    yield from steps.tables(audit)


def _judged(audit: Audit) -> dict[tuple[str, str], list[Measurement]]:
    """By stage and stratum, the ratios of known groups that are, or may be, behind their comparators."""
    found: dict[tuple[str, str], list[Measurement]] = {}
    for figure in map(underlying, audit.select(DECISIONS.dimension, model="")):
        if figure.metric in _SIDES and not is_reference(figure) and not audit.is_pair(figure.attribute):
            behind = figure.value is None or (figure.value <= 1) == (figure.metric == DECISIONS.ratio)
            tells = figure.metric == DECISIONS.ratio or is_unsettled_harm(figure, audit.settings.impact_band)
            known = not audit.unknown_parts(figure.attribute, figure.group)
            if behind and ((known and tells) or figure.verdict in SERIOUS):
                found.setdefault((figure.variant, figure.item), []).append(figure)
    return found


def _grid(audit: Audit) -> Table:
    judged, levels, rows = _judged(audit), audit.levels(STRATA), list[Row]()
    hidden: set[str] = set()
    some = len(levels) > MOST_LEVELS or bool(audit.fact(MANY_POOLS))
    for stage in (*audit.settings.steps, ""):
        rates = audit.select(DECISIONS.dimension, model="", variant=stage, metric=DECISIONS.rate)
        hidden |= {each.item for each in rates if each.withheld and not audit.is_pair(each.attribute)}
        if steps.everyone_passed(audit, stage):
            rows.append(Row((stage or OVERALL, f"everyone{' shown' * bool(hidden)} passed", "", "", "", "")))
            continue
        for level in ("", *levels):
            figures = judged.get((stage, level), [])
            if not some or not level or worst(each.verdict for each in figures) in SERIOUS:
                rows += _rows(audit, f"  {level}" if level else stage or OVERALL, figures, level in hidden)
    note = "A row has the plainest gap, or each one with a flag or warning, against the largest group unless "
    note += "another is named. SD is standard deviations."
    note += " Groups whose figures are withheld appear only if they have one." * bool(hidden)
    note += " Strata with neither are not listed." * some
    return Table(
        "Where groups are held back",
        ("stage" + f", {audit.settings.factor}" * bool(levels), "group", "ratio", "SD", "p-value", "shortfall"),
        tuple(rows),
        note=note,
    )


def _rows(audit: Audit, name: str, figures: Sequence[Measurement], some_hidden: bool) -> Iterator[Row]:
    def beside(figure: Measurement, metric: str) -> Measurement | None:
        return audit.find(figure.at(metric=metric))

    def rank(figure: Measurement) -> tuple[int, float]:
        z = beside(figure, "stage_z")
        return severity(figure.verdict if figure.verdict in SERIOUS else INCONCLUSIVE), (z and z.value) or 0

    judged = [each for each in figures if each.value is not None or each.verdict in (*SERIOUS, INCONCLUSIVE)]
    ranked = sorted((each for each in judged if each.metric == DECISIONS.ratio or each.verdict in SERIOUS), key=rank)
    shown = {(each.attribute, each.group): each for each in reversed(ranked) if each.verdict in SERIOUS}
    if not ranked:
        yield Row((name, WITHHELD if some_hidden else "no gap", "", "", "", ""))
    for at, figure in enumerate(sorted(shown.values(), key=rank) or ranked[:1]):
        tests = [beside(figure, f"stage_{metric}") for metric in ("z", "p_value", "shortfall")]
        rates = rates_of(audit, figure.at(metric=DECISIONS.ratio, against=tests[0].against)) if tests[0] else None
        ratio = show(DECISIONS.ratio, rates.ratio) if rates else cell(figure)
        # The plainest gap can be clear while a smaller group's, or an adverse ratio, is not known.
        verdict = figure.verdict if figure.verdict in SERIOUS else worst(each.verdict for each in judged)
        verdict = "" if some_hidden and verdict == CLEAR else verdict
        who, against = audit.words.people(figure.attribute, figure.group), (tests[0] or figure).against
        if against not in ("", largest_group(audit, figure.attribute)):
            who += f" vs {audit.words.people(figure.attribute, against)}"
        cells = ("" if at else name, who, ratio, *_shown(*tests))
        yield Row(cells, (figure, *filter(None, tests)), verdict)


def _shown(z: Measurement | None, *others: Measurement | None) -> tuple[str, ...]:
    return f"{z.value:.2f}" if z and z.value is not None else cell(z), *map(cell, others)


def funnels(audit: Audit, attribute: str, level: str = "") -> Iterator[Scoreboard]:
    """The share of each group that is still in after each stage."""
    stages = audit.settings.steps if audit.settings.stage else ()
    place, rows = Measurement(DECISIONS.dimension, attribute=attribute, item=level, metric=DECISIONS.rate), []
    serious = (each for each in audit.findings if each.verdict in SERIOUS and each.code != "uneven_withdrawal")
    found = [each for each in serious if (each.attribute, each.item) == (attribute, level)]
    firsts = (
        audit.select(place.dimension, model="", variant=stages[0], attribute=attribute, item=level) if stages else ()
    )
    for first in (each for each in firsts if each.metric == place.metric and (each.n or each.withheld)):
        rates = [audit.find(first.at(variant=stage)) for stage in stages]
        scores, left = [Score(size(first))], 1.0
        for stage, rate in zip(stages, rates, strict=True):
            if not rate or rate.value is None:
                scores.append(Score(WITHHELD if any(each and each.withheld for each in rates) else "-"))
                continue
            left *= rate.value if audit.settings.helps else 1 - rate.value
            verdict = worst(each.verdict for each in found if (each.group, each.variant) == (first.group, stage))
            scores.append(Score(f"{left:.0%}", left, word="◂" * bool(verdict), tone=verdict))
        rows.append(ScoreRow(first.group, tuple(scores), tuple(filter(None, rates))))
    if rows:
        note = "The share still in after each stage" + ", had nobody withdrawn" * bool(audit.settings.withdrew) + "."
        note += of_rows(audit, "Shares") + " ◂ marks a flag or warning." * any(
            score.word for row in rows for score in row.scores
        )
        title = f"Funnel by {attribute}" + f", in {level}" * bool(level)
        yield Scoreboard((attribute, "people", *stages), tuple(rows), note, title)


def _withdrawals(audit: Audit, attribute: str) -> Iterator[Table]:
    stages, figures = (
        audit.settings.steps,
        audit.select(DECISIONS.dimension, attribute=attribute, metric="withdrawal_rate"),
    )
    by_group: dict[str, dict[str, Measurement]] = {}
    for figure in figures:
        by_group.setdefault(figure.group, {})[figure.variant] = figure
    rows = (
        Row((group, *(cell(own.get(stage)) or "-" for stage in stages)), tuple(own.values()))
        for group, own in by_group.items()
    )
    if by_group:
        note = "Of those who reached each stage, the share who left there. They are in none of its other figures."
        yield Table(f"Withdrawals by {attribute}", (attribute, *stages), tuple(rows), note=note)
