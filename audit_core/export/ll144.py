"""The public summary of a bias audit under New York City's Local Law 144."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..checks.ll144_scope import NO_TOOL, SAMPLED, category_of, lacking
from ..errors import InputError
from ..metrics.counts import SCORING, SELECTION, WITHDREW
from ..result import Audit, Measurement
from ..result.formatting import show
from ..result.worded import worded
from ..text import capitalised, listed
from ..views.sections import ll144
from ..views.types import Note
from .blocks import Block, Chapter, Details, Notice, Points, Signature
from .chapters import day
from .scope import period, scope
from .statements import NOT_STATED, STATEMENTS, stated, statements

_REQUIRED = ("organisation", "system", "auditor", "independence", "data_source", "first_use")
_OF_THE_SCOPE = ("Scope", "Decision", "Withdrew, where")
_TEST_DATA = re.compile(r"(?i)\btest[- ]?(data|set)|\b(synthetic|simulated)\b")
_STAGES = (
    "A stage's applicants are those who reached it. Someone who withdrew is in the tables of the stages that they "
    "passed, and in no others."
)
_REPEATS = (
    "Some people were assessed more than once. The tables count each assessment, and a person is of unknown "
    "category if any of their assessments is."
)
_NOTES = (
    "A selection rate is the share of a category that was selected. A scoring rate is the share that scored "
    "better than the median of everyone assessed.",
    "People whose category is not known are counted under each table, and are in none of its rates.",
    "A ratio that rests on few people can move a great deal by chance.",
    "This summary gives figures. It does not say whether the tool meets this or any other law, nor whether the "
    "auditor is independent as the law requires.",
)


def public_summary(audit: Audit, smallest: int) -> tuple[tuple[Chapter, ...], tuple[str, ...]]:
    """Its chapters, and what the auditor must know before it is written. It names no file, since it is public."""
    if not (figures := _published(audit)):
        raise InputError(
            f"This audit has no Local Law 144 tables{f': {NO_TOOL}' * audit.settings.ll144}.",
            remedy="Run it again with --ll144, the tool's output, and --protected for sex and race/ethnicity.",
        )
    made, required = statements(audit), [*_REQUIRED]
    if "test_data_reason" in made or _TEST_DATA.search(made.get("data_source", "")):
        required.insert(-1, "test_data_reason")
    required += ["exclusion_reason"] * any(figure.metric == "left_out" for figure in figures)
    faults = [finding.message for finding in audit.findings if finding.code == SAMPLED]
    if absent := lacking(audit.attributes):
        faults.append(
            f"The audit has {listed(f'no {each}' for each in absent)}, so the required tables are not all here."
        )
    if missing := [STATEMENTS[name].label.lower() for name in required if name not in made]:
        faults.append(f"Required, and still missing: {listed(missing, len(missing))}.")
    assessed = next(figure.n for figure in figures if figure.metric == "unknown")
    repeated = bool(audit.fact("person"))
    # Rows of a table of counts are neither people nor applications.
    withdrawn = (
        "Rows of withdrawals" if audit.settings.count else "Withdrawn applications" if repeated else "Withdrawals"
    )
    facts = (
        *stated(audit, *required, blank=NOT_STATED),
        *stated(audit, "purpose"),
        *([(STATEMENTS["period"].label, covered)] if (covered := period(audit)) != NOT_STATED else []),
        *(
            pair
            for pair in scope(audit).pairs
            if pair[0] in _OF_THE_SCOPE and (pair[0] != "Decision" or audit.settings.steps)
        ),
        ("Date of the bias audit", day(audit)),
        *(_people(audit, figures) if repeated else ()),
        ("Assessments, which the tables count" if repeated else "People assessed", show("count", assessed)),
        *(
            (f"{withdrawn} besides", show("count", rows.value))
            for rows in audit.select("data", metric="rows_excluded", item=WITHDREW)
        ),
        ("Record", f"{audit.id}, made by audit-tui {audit.version}"),
    )
    opening: list[Block] = [Details("Under New York City's Local Law 144 of 2021", facts)]
    notices = []
    if faults:
        opening.insert(0, Notice("Not ready to publish.", " ".join(faults)))
        notices.append(f"Not ready to publish under Local Law 144. {' '.join(faults)}")
    if small := list(dict.fromkeys(_disclosed(audit, figures, smallest))):
        notices.append(
            f"Local Law 144 requires every category's rate, so this summary shows, or lets a reader work out, the "
            f"outcomes of fewer than {smallest} people: {listed(small, 6)}."
        )
    notes = (*[_REPEATS] * repeated, *[_STAGES] * bool(audit.settings.stage), *_NOTES)
    published = worded(replace(audit, measurements=tuple(figures)))
    return (
        Chapter("summary", "Summary", tuple(opening)),
        *_results(published),
        Chapter(
            "notes",
            "Notes",
            (Points("", notes), Signature(made.get("auditor", ""))),
        ),
    ), tuple(notices)


def _people(audit: Audit, figures: Sequence[Measurement]) -> list[tuple[str, str]]:
    """Those in the first tables. Without that figure there is only everyone, undecided or withdrawn ones too."""
    if own := [figure for figure in figures if figure.metric == "unknown_people"]:
        return [("People assessed", show("count", own[0].n))]
    return [("People in the data", show("count", each.value)) for each in audit.select("data", metric="people")]


def _results(audit: Audit) -> Iterator[Chapter]:
    """With stages, a chapter for all of them together, and one for each that anyone failed."""
    steps = audit.settings.steps
    for at, step in enumerate(("", *steps)):
        own = tuple(each for each in audit.measurements if audit.step_of(each) == step)
        views = tuple(ll144.views(replace(audit, measurements=own)))
        if step and {each.value for each in own if each.metric == "selection_rate"} <= {1, None}:
            views = (Note("Everyone who reached this stage, and did not withdraw, passed it."),)
        title = f"At {step}" if audit.words.stage(step) else capitalised(step) or f"Results{', overall' * bool(steps)}"
        yield Chapter(f"results{f'-{at}' * bool(at)}", title, views)


def without_levels(audit: Audit) -> Audit:
    """For reports that withhold: the tables of a level or a stage would give away cells that are hidden elsewhere."""
    kept = tuple(
        each
        for each in audit.measurements
        if not (each.variant in (SELECTION, SCORING) and (each.item or audit.step_of(each)))
    )
    return audit if len(kept) == len(audit.measurements) else replace(audit, measurements=kept)


def _published(audit: Audit) -> list[Measurement]:
    """The law's three tables. Until both categories are there, all the tables, as a draft."""
    figures = ll144.figures(audit)
    if lacking(audit.attributes):
        return figures
    asked = {attribute.name for attribute in audit.attributes if not attribute.parts and category_of(attribute)}
    return [figure for figure in figures if all(name in asked for name, _ in audit.parts(figure.attribute))]


def _disclosed(audit: Audit, figures: Sequence[Measurement], smallest: int) -> Iterator[str]:
    """Small categories, and the few of a category whose other one is not known, which subtraction gives away."""
    rates = [figure for figure in figures if figure.metric == "selection_rate" and figure.n]
    # The tables count assessments, of which a few people can have many.
    real = {
        (f.attribute, f.group, f.item): f.n or 0 for f in audit.select("fairness", variant="", metric="selection_rate")
    }
    real |= {(f.attribute, f.group, ""): f.n or 0 for f in audit.select("balance", metric="count")}
    sizes = {figure.key: figure.n or 0 for figure in rates}
    known: Counter[tuple[Measurement, str]] = Counter()
    for figure in rates:
        people = (real.get((figure.attribute, figure.group, level), smallest) for level in ("", figure.item))
        if min(sizes[figure.key], *people) < smallest:
            yield _who(figure)
        if len(parts := audit.parts(figure.attribute, figure.group)) > 1:
            for (name, group), (other, _) in (parts, parts[::-1]):
                known[figure.at(attribute=name, group=group).of(figure.metric), other] += sizes[figure.key]
    for (whole, other), size in known.items():
        if 0 < sizes.get(whole.key, 0) - size < smallest:
            yield f"{_who(whole)} of unknown {other}"


def _who(figure: Measurement) -> str:
    return (
        f"{figure.attribute} '{figure.group}'"
        + f" in {figure.item}" * bool(figure.item)
        + f" ({figure.model})" * bool(figure.model)
    )
