"""Rates by group as bars, narrow enough to stand beside the overview."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..metrics.counts import LINEAR
from ..metrics.regressions import PROBABILITIES
from ..registry import describe
from ..result import SERIOUS, Audit, Finding, Measurement, Problem, worst
from ..result.contrasts import kind_of
from ..result.formatting import WITHHELD, show, show_day
from ..result.problems.problem import TREATMENT
from ..result.worded import worded
from ..text import capitalised
from .alike import judged_beside, walk_bars
from .scoreboard import Treatment
from .sections.grid import rate_words
from .types import Score, Scoreboard, ScoreRow

MOST_GROUPS = 12
_ERRORS = {"fpr": "fpr", "tnr": "fpr", "fnr": "fnr", "tpr": "fnr", "fdr": "fdr", "precision": "fdr"}
"""The error rate that each rate is one side of."""


def of_problem(audit: Audit, problem: Problem, now: Audit) -> Iterator[Scoreboard]:
    """If its audit is not the one of `now`, its charts are dated, and follow its leading rate as that is now."""
    if audit is now:
        yield from _charts(audit, problem)
        return
    lead = audit.findings[problem.findings[0]]
    if place := _rate_behind(lead):
        yield from (replace(chart, title=f"{chart.title}, now") for chart in _rates(now, place, lead.group))
    yield from (replace(chart, title=f"{chart.title}, on {show_day(audit.day)}") for chart in _charts(audit, problem))


def _charts(audit: Audit, problem: Problem) -> Iterator[Scoreboard]:
    """Each rate in which its group is worse off, with the other groups."""
    findings = [audit.findings[at] for at in problem.findings]
    lead = findings[0]
    if lead.dimension == "balance":
        yield from _shares(audit, lead.attribute)
    own = (each for each in findings if (each.attribute, each.group) == (lead.attribute, lead.group))
    for place in dict.fromkeys(filter(None, map(_rate_behind, own))):
        yield from _rates(audit, place, lead.group)
    shown = worded(audit)
    if judged := judged_beside(shown, shown.findings[problem.findings[0]].place):
        yield from walk_bars(shown, judged)


def of_attribute(audit: Audit, attribute: str) -> Iterator[Scoreboard]:
    treatment = Treatment(audit)
    variant = LINEAR if audit.fact(PROBABILITIES, attribute) else ""
    place = Measurement(treatment.kind.dimension, treatment.models[0], variant, attribute)
    yield from _rates(audit, place.at(metric=treatment.kind.rate))
    yield from _shares(audit, attribute)
    for metric in ("fnr", "fpr") if audit.settings.helps else ("fpr", "fnr"):
        yield from _rates(audit, place.at(metric=metric))


def marked(chart: Scoreboard) -> Scoreboard:
    """With a pointer in place of each verdict, which leaves the bars more room."""
    rows = (replace(row, scores=tuple(replace(s, word=s.word and "◂") for s in row.scores)) for row in chart.rows)
    return replace(chart, rows=tuple(rows))


def _rate_behind(finding: Finding) -> Measurement | None:
    """Where the rate that a finding compares stands, for any group."""
    metric, place = describe(finding.metric), finding.place.at(group="", against="")
    if finding.dimension not in TREATMENT or not metric.contrast:
        return None
    return place.at(metric=_ERRORS[metric.contrast.rate] if metric.is_error_ratio else kind_of(place).rate)


def _rates(audit: Audit, place: Measurement, first: str = "") -> Iterator[Scoreboard]:
    words = audit.words
    title = rate_words(audit, place.metric)
    if place.variant in audit.settings.steps:
        title = f"{words.at(place.variant).decided()} {words.where(place.variant, '')}".strip()
    title = ", ".join(filter(None, (title, words.group(audit.settings.factor, place.item), place.model)))
    fields = {name: getattr(place, name) for name in ("model", "variant", "attribute", "item", "metric")}
    found = [each for each in audit.findings if each.verdict in SERIOUS and _rate_behind(each) == place]
    yield from _bars(audit, title, audit.select(place.dimension, **fields), found, first)


def _shares(audit: Audit, attribute: str) -> Iterator[Scoreboard]:
    shares = audit.select("balance", variant="", attribute=attribute, metric="share")
    return _bars(audit, "share of the people", shares, (), "")


def _bars(
    audit: Audit, title: str, rates: Sequence[Measurement], found: Sequence[Finding], first: str
) -> Iterator[Scoreboard]:
    """Of many groups, those with a finding and the largest."""
    rates = [rate for rate in rates if rate.group and (rate.n or rate.withheld)]
    verdicts = {rate.group: worst(each.verdict for each in found if each.group == rate.group) for rate in rates}
    others = {each.against for each in found if each.group == first}

    def interest(rate: Measurement) -> tuple[object, ...]:
        size = rate.value if rate.metric == "share" else rate.n
        return rate.group != first, rate.group not in others, not verdicts[rate.group], -(size or 0)

    def row(rate: Measurement) -> ScoreRow:
        text, verdict = WITHHELD if rate.withheld else show(rate.metric, rate.value), verdicts[rate.group]
        return ScoreRow(audit.words.group(rate.attribute, rate.group), (Score(text, rate.value, "", verdict, verdict),))

    if shown := sorted(sorted(rates, key=interest)[:MOST_GROUPS], key=lambda rate: -(rate.value or 0)):
        note = f"And {len(rates) - len(shown):,} more groups." if len(rates) > len(shown) else ""
        yield Scoreboard((), tuple(map(row, shown)), note, capitalised(title))
