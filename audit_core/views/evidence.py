"""What lies behind a line of the overview: a problem's charts and findings, an attribute's, or a trust score's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..comparison.reaudit import last_review
from ..metrics.counts import LIKE_WITH_LIKE_RATIOS
from ..metrics.metric import STRATA
from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..metrics.regressions import DIMENSIONS, PAY
from ..registry import describe
from ..result import Audit, Finding, Measurement, Problem, Review
from ..result.formatting import show, show_day, show_interval
from ..result.problems.figures import figure_of, rates_of
from ..result.problems.problem import TREATMENT
from ..result.steps import of_step
from ..result.worded import worded
from .alike import judged_beside
from .explanation import details
from .regressions import walk_table
from .scoreboard import Treatment
from .sections import section
from .sections.checklists import radar, score_views
from .sections.grid import interval_heading
from .sections.stages import funnels
from .sections.steps import at_step
from .types import Note, Row, Table, Topic, View

_PLAN = {"recommendation": "Recommendation", "owner": "Owner", "due": "Due", "response": "Management's response"}


def of_problem(audit: Audit, problem: Problem, review: Review) -> Iterator[View]:
    """The chart comes first. Every one of its findings is here, as a row or as a sentence."""
    shown = worded(audit)
    findings = [shown.findings[at] for at in problem.findings]
    gaps = [each for each in findings if rates_of(shown, each.place) and figure_of(shown, each)]
    own = [each for each in gaps if not shown.is_pair(each.attribute) or each.group == findings[0].group]
    yield from chart(audit, problem)
    if problem.subject.dimension == "flips":
        yield from _tables(_narrowed(audit, problem.attribute), "flips")
    yield from (
        funnels(shown, findings[0].attribute, findings[0].item) if findings[0].variant in shown.settings.steps else ()
    )
    if judged := judged_beside(shown, findings[0].place):
        yield from walk_table(shown, judged)
    if own:
        yield _gaps(shown, own)
    if problem.caveat:
        yield Note(problem.caveat)
    yield from (Note(each.message, each) for each in findings if each not in gaps)
    yield from _subgroups(shown, [each for each in gaps if each not in own])
    yield from _review(problem, review)


def _review(problem: Problem, review: Review) -> Iterator[View]:
    if review.note:
        yield Topic(review.note, heading=f"Note ({review.status})")
    yield from (Topic(text, heading=title) for name, title in _PLAN.items() if (text := getattr(review, name)))
    if not review.recommendation:
        yield Topic(problem.next_step, heading="A sensible next step")


def chart(audit: Audit, problem: Problem) -> Iterator[Table]:
    """The table that holds the figure of a problem's headline, with the other groups beside it."""
    lead = worded(audit).findings[problem.findings[0]]
    stratum = lead.item if lead.dimension in TREATMENT else ""
    narrowed = of_step(_narrowed(audit, audit.findings[problem.findings[0]].attribute, stratum), lead.variant)
    figure, step = figure_of(worded(audit), lead), lead.variant * (lead.variant in worded(audit).settings.steps)
    figure = figure.at(variant="") if figure and step else figure
    if lead.dimension in DIMENSIONS:
        narrowed, figure, step = (
            _narrowed(audit, audit.findings[problem.findings[0]].attribute),
            figure_of(worded(audit), lead),
            "",
        )
    for table in _tables(narrowed, _section_of(audit, lead)):
        if table.scale and any(row.about and (not figure or _holds(row, figure)) for row in table.rows):
            yield at_step(table, step)
            return


def _holds(row: Row, figure: Measurement) -> bool:
    return any(each.key == figure.key for each in row.about)


def _section_of(audit: Audit, lead: Finding) -> str:
    if lead.dimension in DIMENSIONS:
        return PAY if lead.dimension == PAY else "prices" if lead.model and lead.metric != "odds_ratio" else "controls"
    if lead.dimension not in TREATMENT[:2]:
        return lead.dimension if lead.dimension in ("balance", "proxies") else ""
    if lead.item or lead.metric in LIKE_WITH_LIKE_RATIOS:
        return "strata"
    if lead.code == "score_gap":
        return "scores"
    if lead.model and lead.model not in audit.decisions:
        return "models"
    return "labels" if lead.dimension == LABELS.dimension else "fairness"


def _narrowed(audit: Audit, attribute: str, stratum: str = "") -> Audit:
    """One attribute alone, which is drawn as a single one even if it is a pair. With a stratum, no other is left."""
    shown, name = worded(audit), audit.words.column(attribute)
    others = set(shown.levels(STRATA)) - {stratum} if stratum else set()
    figures = tuple(each for each in shown.measurements if each.attribute in ("", name) and each.item not in others)
    return replace(shown, measurements=figures, findings=(), attributes=())


def _tables(narrowed: Audit, name: str) -> Iterator[Table]:
    return (view for view in (section(narrowed, name).views if name else ()) if isinstance(view, Table))


def _rated(audit: Audit, findings: Sequence[Finding]) -> Iterator[tuple[Finding, Measurement, str, str]]:
    """Each with its figure, its group's rate and its comparator's."""
    for finding in findings:
        figure, rates = figure_of(audit, finding), rates_of(audit, finding.place)
        if figure and rates:
            yield finding, figure, show(DECISIONS.rate, rates.ours.value), show(DECISIONS.rate, rates.theirs.value)


def _gaps(audit: Audit, findings: Sequence[Finding]) -> Table:
    """One group's rates beside its comparator's, which heads its column if it is always the same."""
    alike = len({finding.against for finding in findings}) == 1
    rows = []
    for finding, figure, *rates in _rated(audit, findings):
        what = _what(audit, finding) + ("" if alike else f", against {finding.against}")
        cells = (what, *rates, show(finding.metric, figure.value), show_interval(figure))
        rows.append(Row(cells, (figure,), finding.verdict))
    headings = (findings[0].group, findings[0].against if alike else "other")
    return Table("The gaps", ("", *headings, "ratio", interval_heading(audit)), tuple(rows))


def _subgroups(audit: Audit, findings: Sequence[Finding]) -> Iterator[Table]:
    """A table for each rate."""
    by_rate: dict[str, list[Row]] = {}
    for finding, figure, ours, theirs in _rated(audit, findings):
        cells = (finding.group, ours, finding.against, theirs, show(finding.metric, figure.value))
        by_rate.setdefault(_what(audit, finding), []).append(Row(cells, (figure,), finding.verdict))
    for what, rows in by_rate.items():
        yield Table(f"Subgroups: {what}", ("subgroup", "rate", "against", "rate", "ratio"), tuple(rows))


def _what(audit: Audit, finding: Finding) -> str:
    """The rate that a ratio compares, and where."""
    contrast, words = describe(finding.metric).contrast, audit.words.at(finding.variant)
    if not contrast or contrast.favourable is None:
        what = words.error(finding.metric)
    else:
        named = contrast.favourable == audit.settings.helps
        what = words.labelled(named) if finding.dimension == LABELS.dimension else words.decided(named)
    what = f"{what} {words.stage(finding.variant)}".strip()
    return ", ".join(filter(None, (what, finding.item, finding.model)))


def is_about_attribute(figures: Sequence[Measurement]) -> bool:
    return bool(figures) and (figures[0].dimension, figures[0].metric) == ("balance", "shannon")


def of_figures(audit: Audit, figures: Sequence[Measurement], earlier: Audit | None = None) -> Iterator[View]:
    """For a row of a scoreboard its charts, and for any other row its figures."""
    first = figures[0]
    if (first.dimension, first.metric, first.item) == ("checklist", "score", ""):
        yield radar(audit, first.variant, [earlier] if earlier else [])
        yield from score_views(audit, first.variant)
    elif is_about_attribute(figures):
        yield from _of_attribute(audit, first.attribute)
    else:
        yield from details(figures, None, audit)


def of_problem_or_earlier(audit: Audit, earlier: Audit | None, problem: Problem) -> Iterator[View]:
    """A problem that has gone is shown as it was, and then its attribute as it is."""
    if problem in audit.problems or not earlier:
        yield from of_problem(audit, problem, audit.review_of(problem))
        return
    yield Note(f"This was found in the audit of {show_day(earlier.day)}.", strong=True)
    yield from of_problem(earlier, problem, last_review(earlier, audit, problem))
    if now := list(_of_attribute(audit, problem.attribute)):
        yield from (Note("In this audit:", strong=True), *now)


def _of_attribute(audit: Audit, attribute: str) -> Iterator[View]:
    narrowed, treatment = _narrowed(audit, attribute), Treatment(audit)
    own = treatment.models != [""] and not audit.decisions
    name = "labels" if treatment.kind is LABELS else "models" if own else "fairness"
    yield from funnels(worded(audit), audit.words.column(attribute))
    charts = [table for table in _tables(narrowed, name) if table.scale and any(row.verdict for row in table.rows)]
    charts += [table for name in ("controls", "prices", PAY) for table in _tables(narrowed, name) if table.scale]
    balance = list(_tables(narrowed, "balance"))
    yield from (*charts[:1], *balance[:1], *_tables(narrowed, "strata"), *charts[1:], *balance[1:])
