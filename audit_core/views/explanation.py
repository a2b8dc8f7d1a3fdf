"""What Enter and `?` say about a figure or a finding."""

from collections.abc import Iterator, Sequence

from ..metrics.metric import Role
from ..registry import describe, dimension
from ..result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Audit, Finding, Measurement
from ..result.formatting import show_figure, show_interval
from ..text import counted
from .types import Note, ProblemRow, Row, Table, Topic, View

MOST_FIGURES = 300
VERDICT_MEANINGS = {
    FLAGGED: "The figure is outside its band, and chance is an unlikely reason. It calls for a closer look; "
    "it is not a legal conclusion.",
    WARNING: "A sign of risk, such as a gap that is real although its size may be inside the band.",
    INCONCLUSIVE: "These data can neither show a problem nor rule one out. This is not a pass.",
    UNDEFINED: "The figure cannot be computed from these data. This is not a pass.",
    CLEAR: "This figure is inside its band. That says nothing about what was not measured.",
}
_FATES = {
    "fixed": "An earlier problem that these data show to have gone. It is not enough that its flag went.",
    "unclear": "An earlier problem that is not found again, but that these data do not show to be fixed. This is not "
    "a pass.",
    "better": "The gap has narrowed since the earlier audit, by more than chance explains.",
    "worse": "The gap has widened since the earlier audit, by more than chance explains.",
    "still open": "Since the earlier audit, it is not shown to be fixed, better or worse.",
}
_BETTER = {
    "higher": "Higher is better.",
    "lower": "Lower is better.",
    "one": "Closer to 1 is better.",
    "zero": "Closer to 0 is better.",
}


def _subject(figure: Measurement) -> str:
    moved = figure.dimension == "flips" and figure.item
    whom = (f"{figure.group} → {figure.item}",) if moved else (figure.group, figure.item)
    return ", ".join(filter(None, (figure.model, figure.variant, figure.attribute, *whom)))


def _units(figure: Measurement) -> tuple[str, str]:
    return ("person", "people") if figure.metric == "people_needed" else dimension(figure.dimension).unit


def behind(finding: Finding, audit: Audit) -> list[Measurement]:
    """The figures about what a finding is about, its own first."""
    if not finding.dimension:
        return []
    fields = {name: getattr(finding, name) for name in ("model", "variant", "attribute", "group", "item")}
    narrowed = {name: value for name, value in fields.items() if value or name in ("model", "variant")}
    found = audit.select(finding.dimension, **narrowed)
    if finding.group:
        del narrowed["group"]
        references = audit.select(finding.dimension, metric="reference", **{"item": "", **narrowed})
        for group in ({finding.against} if finding.against else {f.group for f in references}) - {finding.group}:
            found += audit.select(finding.dimension, group=group, **narrowed)
    return sorted(found, key=lambda figure: (figure.group != finding.group, figure.metric != finding.metric))


def details(figures: Sequence[Measurement], finding: Finding | None, audit: Audit | None) -> Iterator[View]:
    if finding:
        yield Note(finding.message, finding)
        figures = figures or (behind(finding, audit) if audit else ())
    references = {_subject(figure) for figure in figures if figure.metric == "reference" and figure.value}
    by_subject: dict[str, list[Row]] = {}
    for figure in figures[:MOST_FIGURES]:
        if figure.metric != "reference":
            tested = Role.RESTATES in describe(figure.metric).role and figure.item
            label = describe(figure.metric).label + (f" ({describe(figure.item).label})" if tested else "")
            label += f" against {figure.against}" if figure.against else ""
            size = "" if figure.n is None else f"{figure.n:,}"
            cells = (label, show_figure(figure), show_interval(figure), size)
            subject = _subject(figure._replace(item="") if tested else figure)
            by_subject.setdefault(subject, []).append(Row(cells, (figure,), figure.verdict))
    for subject, rows in by_subject.items():
        title = subject + (" (the reference)" if subject in references else "")
        yield Table(title, ("figure", "value", "interval", _units(figures[0])[1]), tuple(rows))
    if len(figures) > MOST_FIGURES:
        yield Note(f"These are the first {MOST_FIGURES} of {len(figures):,} figures; an export has them all.")
    if finding:
        yield Note(f"The code of this finding is {finding.code}.")


def _definition(name: str, figure: Measurement | None = None) -> Note:
    metric = describe(name)
    head = metric.label[:1].upper() + metric.label[1:]
    if figure:
        notes = filter(None, (show_interval(figure), "" if figure.n is None else counted(figure.n, *_units(figure))))
        head = f"{head}: {show_figure(figure)} ({'; '.join(notes)})".removesuffix(" ()")
    source = f"Source: {metric.source.rstrip('.')}." if metric.source else ""
    body = " ".join(filter(None, (metric.definition, _BETTER.get(metric.better), source)))
    return Topic(body, heading=head)


def fate_meaning(row: ProblemRow | None) -> Iterator[View]:
    """What a re-audit's words for a problem mean. One that has gone is then explained as it was."""
    words = [word for word in (row.tag, row.fate) if word in _FATES] if row else []
    yield from (Topic(_FATES[word], heading=word.capitalize()) for word in words)
    if row and row.tag in _FATES:
        yield Note("In the earlier audit:", strong=True)


def explanation(figures: Sequence[Measurement], finding: Finding | None, charted: Sequence[str]) -> Iterator[View]:
    if finding:
        yield Note(finding.message, finding)
    elif figures and _subject(figures[0]):
        yield Note(_subject(figures[0]))
    by_metric: dict[str, Measurement | None] = {}
    for figure in figures:
        by_metric.setdefault(figure.metric, figure)
    for name in filter(None, (finding.metric if finding else "", *charted)):
        by_metric.setdefault(name, None)
    yield from (_definition(name, figure) for name, figure in by_metric.items())
    verdicts = [finding.verdict] if finding else [figure.verdict for figure in figures]
    for verdict in dict.fromkeys(verdicts):
        if verdict in VERDICT_MEANINGS:
            yield Topic(VERDICT_MEANINGS[verdict], heading=verdict.capitalize())
    if any(figure.low is not None for figure in figures):
        yield Topic(
            "The range of true values that agree with these data. Fewer people make it wider.", heading="Interval"
        )
