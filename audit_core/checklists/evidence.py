"""The measurements that bear on a question, and the answers that they contradict."""

from collections.abc import Iterator, Mapping

from ..metrics.counts import LINEAR
from ..metrics.metric import Role
from ..registry import METRICS, dimension
from ..result import WARNING, Answer, Audit, Checklist, Finding, Link, Measurement, Question, severity
from ..result.formatting import figure_name, show
from ..result.widest import is_reference, underlying
from ..text import counted

DIMENSION = "checklist"
CONTRADICTED = "answer_contradicted"
_WIDEST = {name for name, metric in METRICS.items() if Role.WIDEST in metric.role}


def evidence(audit: Audit, question: Question) -> list[Measurement]:
    """The audit's figures that a question links to, the worst verdict first."""
    linked = dict.fromkeys(figure for link in question.evidence for figure in _linked(audit, link))
    return sorted(linked, key=lambda figure: severity(figure.verdict))


def name_in_words(audit: Audit, figure: Measurement) -> str:
    """A figure's name, in the auditor's words for its columns and groups."""
    words, attribute = audit.words, figure.attribute
    item = (
        words.column(figure.item) if figure.dimension == "proxies" else words.group(audit.settings.factor, figure.item)
    )
    return figure_name(
        figure.at(
            attribute=words.column(attribute),
            group=words.group(attribute, figure.group),
            against=words.group(attribute, figure.against),
            item=item,
            model=words.column(figure.model),
        )
    )


def _group(figure: Measurement) -> tuple[str, ...]:
    return figure.at(item="", metric="").key


def _linked(audit: Audit, link: Link) -> list[Measurement]:
    # Variants are experiments, such as a mitigation, and say nothing about the system as it is.
    figures = [
        figure
        for figure in audit.measurements
        if (figure.metric in link.metrics or (figure.metric in _WIDEST and underlying(figure).metric in link.metrics))
        and figure.variant in ("", LINEAR, "unmitigated")
        and dimension(figure.dimension).of_system
        and figure.value is not None
    ]
    # Where the real decisions were measured, a model trained for the audit does not stand in for them.
    real = {figure.metric for figure in figures if not audit.model_of(figure)}
    references = {_group(figure) for figure in audit.select(metric="reference")}
    return [
        figure
        for figure in figures
        if not (audit.model_of(figure) and figure.metric in real)
        and not (_group(figure) in references and is_reference(figure) and not figure.verdict)
    ]


def contradictions(audit: Audit, checklist: Checklist, given: Mapping[str, Answer]) -> Iterator[Finding]:
    for question in checklist.questions:
        if question.id not in given or given[question.id].answer != "yes":
            continue
        against = [
            figure
            for link in question.evidence
            if link.contradicted_by
            for figure in _linked(audit, link)
            # A model that was trained for the audit is not the system that the answer is about.
            if figure.verdict in link.contradicted_by and not audit.is_stand_in(figure.model)
        ]
        if against:
            first = min(against, key=lambda f: (severity(f.verdict), f.dimension != "fairness", -(f.n or 0)))
            more = f", and {counted(len(against) - 1, 'more figure')}" if len(against) > 1 else ""
            # The value of a figure about a handful of people would travel in reports that withhold it.
            value = "" if first.n is not None and first.n < 30 else f" of {show(first.metric, first.value)}"
            yield Finding(
                CONTRADICTED,
                WARNING,
                f'"{question.text}" was answered yes, but this audit speaks against it: '
                f"{name_in_words(audit, first)}{value} ({first.verdict}){more}.",
                DIMENSION,
                variant=checklist.name,
                item=question.id,
                weight=0.9,
            )
