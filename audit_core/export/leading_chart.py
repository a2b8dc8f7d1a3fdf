"""The one chart of a first page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..registry import describe
from ..result import SERIOUS, Audit, Measurement, Problem, worst
from ..result.contrasts import kind_of
from ..result.formatting import show_figure, variant_of
from ..result.steps import of_step
from ..result.worded import worded
from ..text import capitalised, counted
from ..views import evidence
from ..views.scoreboard import Treatment
from ..views.sections.grid import rate_words, size
from ..views.types import Score, Scoreboard, ScoreRow, Table
from .fitting import clipped, short_name

MOST_GROUPS = 6
_FULL_BARS = (0.01, 0.05, 0.1, 0.25, 1)
_ERROR_OF = {"tpr": "fnr", "tnr": "fpr", "precision": "fdr"}


def leading_chart(
    audit: Audit, problems: Sequence[Problem], most: int = MOST_GROUPS, rates_only: bool = False
) -> Scoreboard | Table | None:
    """Of the first problem that has one, and otherwise of the lowest ratio. It draws at `most` so many groups."""
    return next(_charts(audit, problems, most, rates_only), None)


def _charts(audit: Audit, problems: Sequence[Problem], most: int, rates_only: bool) -> Iterator[Scoreboard | Table]:
    shown = worded(audit)
    for problem in problems:
        places = [shown.findings[at].place for at in problem.findings]
        lead = places[0]
        if _rate_of(lead):
            yield from _rates(shown, lead, [each for each in places if each.group == lead.group], most)
        elif not rates_only:
            yield from (_shortened(table, lead, most) for table in evidence.chart(audit, problem))
    treatment = Treatment(shown)
    lowest = (treatment.worst_off(each.name) for each in shown.attributes if not each.parts)
    for figure in sorted(filter(None, lowest), key=lambda each: (each.value is None, each.value or 0)):
        yield from _rates(shown, figure.at(metric=treatment.kind.ratio), [], most)


def _rate_of(place: Measurement) -> str:
    """The rate that a ratio compares: that of the named outcome, or of an error."""
    contrast = describe(place.metric).contrast
    if not (contrast and place.group and place.dimension in (DECISIONS.dimension, LABELS.dimension)):
        return ""
    return _ERROR_OF.get(contrast.rate, contrast.rate) or kind_of(place).rate


def _rates(audit: Audit, lead: Measurement, others: Sequence[Measurement], most: int) -> Iterator[Scoreboard]:
    """Each group's rate and, where the problem has it, the error that harms people."""
    main, harmful = kind_of(lead).rate, "fnr" if audit.settings.helps else "fpr"
    harms = any(_rate_of(each) == harmful and _table(each) == _table(lead) for each in others)
    rates = list(dict.fromkeys([main, _rate_of(lead), *[harmful] * harms]))
    groups = [each for each in audit.select(lead.dimension, metric=main) if each.group and _table(each) == _table(lead)]
    kept = sorted(groups, key=lambda each: (each.group not in (lead.group, lead.against), -(each.n or 0)))[:most]
    figures = [[audit.find(each.at(metric=rate)) or each.of(rate) for rate in rates] for each in groups if each in kept]
    longest = max((figure.value or 0 for row in figures for figure in row), default=0)
    full = next(each for each in _FULL_BARS if each >= min(longest, 1))
    found = [each for each in audit.findings if each.verdict in SERIOUS and _table(each.place) == _table(lead)]

    def score(figure: Measurement) -> Score:
        own = (each for each in found if each.group == figure.group and _rate_of(each.place) == figure.metric)
        verdict = worst(each.verdict for each in own)
        fill = None if figure.value is None else figure.value / full
        return Score(show_figure(figure), fill, word=verdict, tone=verdict)

    rows = (
        ScoreRow(short_name(row[0].group, 0.6), (Score(size(row[0])), *map(score, row)), tuple(row)) for row in figures
    )
    headings = [clipped(capitalised(rate_words(of_step(audit, lead.variant), rate)), 2, 0.3) for rate in rates]
    step = audit.words.where(lead.variant, "") or variant_of(lead)
    where = "".join(f", {text}" for text in (step, lead.item and f"in {lead.item}", lead.model) if text)
    title = clipped(f"{kind_of(lead).noun.capitalize()}s by {lead.attribute}{where}", 1, 0.85)
    notes = [
        f"“{heading}” is a share of those {_out_of(audit, rate)}."
        for rate, heading in zip(rates[1:], headings[1:], strict=True)
    ]
    notes += [f"A full bar is {full:.0%}."] * (full < 1)
    if longest:
        note = f"{clipped(' '.join(notes), 2)} {_more(audit, groups, kept)}".strip()
        yield Scoreboard(("Group", "People", *headings), tuple(rows), note, title)


def _out_of(audit: Audit, error: str) -> str:
    if error == "fdr":
        return audit.words.decided()
    said = audit.words.labelled(named=error == "fnr")
    return f"who {said}" if said.startswith("had ") else f"recorded as “{said}”"


def _table(place: Measurement) -> tuple[str, ...]:
    return place.dimension, place.model, place.variant, place.attribute, place.item


def _more(audit: Audit, groups: Sequence[Measurement], drawn: Sequence[Measurement]) -> str:
    """To pass over the group that fares worst in silence would give false comfort."""
    if len(drawn) == len(groups):
        return ""
    said, sign = f"{counted(len(groups) - len(drawn), 'more group')} not drawn", 1 if audit.settings.helps else -1
    known = (each for each in (*drawn, *groups) if each.value is not None)
    last = min(known, key=lambda each: sign * (each.value or 0), default=None)
    if last is None or last in drawn:
        return f"{said}."
    rate = "lowest" if audit.settings.helps else "highest"
    return f"{said}. The {rate} rate is that of {short_name(last.group, 0.4)}: {show_figure(last)} of {size(last)}."


def _shortened(table: Table, lead: Measurement, most: int) -> Table:
    def is_aside(at: int) -> bool:
        about = table.rows[at].about
        return not about or about[0].group not in (lead.group, lead.against)

    kept = sorted(sorted(range(len(table.rows)), key=is_aside)[:most])
    more = f"{counted(len(table.rows) - len(kept), 'more row')} not drawn." * (len(kept) < len(table.rows))
    return replace(table, rows=tuple(table.rows[at] for at in kept), note=f"{table.note} {more}".strip())
