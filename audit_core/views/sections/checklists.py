"""Checklists: the scores, a radar, and every answer with its note."""

from collections.abc import Iterable, Iterator

from ...checklists import BUILT_IN, Checklist, Question, answers_to, disputes, evidence, load, recorded, standings
from ...checklists.evidence import name_in_words
from ...result import WARNING, Audit, Measurement
from ...result.checklist import Standing, credit
from ...result.formatting import show_figure, show_interval
from ..types import Note, Radar, Row, Scale, Series, Table, View

OVERLAYS = 2
"""More earlier audits than this make a radar unreadable."""


def views(audit: Audit) -> Iterator[View]:
    for name in answered(audit):
        yield from checklist_views(audit, name)


def checklist_views(audit: Audit, name: str) -> Iterator[View]:
    yield from score_views(audit, name)
    yield radar(audit, name)
    if answers_to(audit, name):
        yield answers_table(audit, checklist_of(audit, name))


def answered(audit: Audit) -> list[str]:
    """The names of the checklists that an audit has scores for."""
    return list(dict.fromkeys([*recorded(audit), *(figure.variant for figure in audit.select("checklist"))]))


def checklist_of(audit: Audit, name: str) -> Checklist:
    """Imported scores come without their checklist, and an unanswered one is not recorded."""
    return recorded(audit).get(name) or (load(name) if name in BUILT_IN else Checklist(name, name, "", ()))


def score_views(audit: Audit, name: str) -> Iterator[View]:
    checklist = checklist_of(audit, name)
    figures = {(figure.item, figure.metric): figure for figure in audit.select("checklist", variant=name)}

    def row(label: str, item: str) -> Row:
        size = sum(item in ("", question.category) for question in checklist.questions)
        score, applicable, count = (figures.get((item, m)) for m in ("score", "score_applicable", "answered"))
        progress = f"{count.value:.0f}/{size}" if count else "" if score else f"0/{size}"
        about = tuple(figure for figure in (score, applicable, count) if figure)
        return Row((label, progress, _percent(score), _percent(applicable)), about, bar=score)

    for finding in audit.findings:
        if (finding.dimension, finding.variant) == ("checklist", name):
            yield Note(finding.message, finding)
    if (to_settle := disputes_table(audit, checklist)).rows:
        yield to_settle
    caveats = ", ".join(each for each in ("partial", "disputed") if (mark := figures.get(("", each))) and mark.value)
    yield Table(
        checklist.title,
        ("category", "answered", "score", "without n/a"),
        (
            row(f"Overall ({caveats})" if caveats else "Overall", ""),
            *(row(category, category) for category in checklist.categories),
        ),
        Scale(0, 1, filled=True),
        note=f"Self-declared, not measured. Version {checklist.version}. {checklist.credit}".strip(),
    )


def _percent(figure: Measurement | None) -> str:
    return "-" if figure is None or figure.value is None else f"{figure.value:.0%}"


def radar(audit: Audit, name: str, earlier: Iterable[Audit] = ()) -> Radar:
    """The category scores, over those of the last audits in `earlier` (oldest first) that have any."""
    checklist = checklist_of(audit, name)

    def series(each: Audit, label: str) -> Series:
        scores = {figure.item: figure.value for figure in each.select("checklist", variant=name, metric="score")}
        return Series(label, tuple(scores.get(category) for category in checklist.categories))

    others = [each for each in earlier if each.id != audit.id and each.select("checklist", variant=name)]
    shown = [audit, *reversed(others[-OVERLAYS:])]
    days = [each.day for each in shown]
    labels = days if len(set(days)) == len(days) else [f"{each.day} {each.id[:5]}" for each in shown]
    return Radar(
        f"{checklist.title} by category",
        checklist.categories,
        tuple(
            series(each, label + (" (imported)" if each.kind == "imported" else ""))
            for each, label in zip(shown, labels, strict=True)
        ),
    )


def disputes_table(audit: Audit, checklist: Checklist) -> Table:
    rows = tuple(
        Row((question.text, standing.said, standing.counted.answer, question.id))
        for question, standing in disputes(audit, checklist).items()
    )
    return Table(f"{checklist.title}: to settle", ("question", "answers", "scored as", "id"), rows)


def answers_table(audit: Audit, checklist: Checklist) -> Table:
    """Names, notes and documents share a column, since more columns would clip the questions in a terminal."""
    said = standings(audit, checklist.name)
    verdicts = {f.item: f.verdict for f in audit.findings if (f.dimension, f.variant) == ("checklist", checklist.name)}
    rows = []
    for question in checklist.questions:
        standing = said.get(question.id)
        cells = (_word(standing), _grounds(standing)) if standing else ("unanswered", "")
        verdict = WARNING if standing and standing.disputed else verdicts.get(question.id, "")
        rows.append(Row((question.text, *cells), tuple(evidence(audit, question)[:3]), verdict))
    is_shared = any(answer.by or answer.sheet for standing in said.values() for answer in standing.answers)
    columns = ("question", "answer", "who said what" if is_shared else "note")
    return Table(f"{checklist.title}: answers", columns, tuple(rows))


def _word(standing: Standing) -> str:
    word = standing.counted.answer or "unanswered"
    states = {"disputed": standing.disputed, "settled": standing.settled, "carried over": standing.counted.carried}
    state = ", ".join(name for name, holds in states.items() if holds)
    return f"{word} ({state})" if state else word


def _grounds(standing: Standing) -> str:
    first, *others = standing.answers
    if not others:
        return ": ".join(filter(None, (first.who if first.by or first.sheet else "", first.grounds)))
    return "; ".join(
        f"{credit(each)}: {', '.join(filter(None, (each.answer, each.grounds)))}" for each in standing.answers
    )


def said_table(standing: Standing) -> Table:
    """Each person's word on one question."""
    rows = tuple(
        Row((credit(each), each.answer + (" (carried over)" if each.carried else ""), each.note, each.document))
        for each in standing.answers
    )
    return Table("Who said what", ("by", "answer", "note", "document"), rows)


def evidence_table(audit: Audit, question: Question, most: int = 5) -> Table | None:
    """What this audit measured that bears on a question, to show beside it."""
    figures = evidence(audit, question)
    rows = tuple(
        Row((name_in_words(audit, f), show_figure(f), show_interval(f)), (f,), f.verdict) for f in figures[:most]
    )
    note = f"{len(figures) - most} more in the results." if len(figures) > most else ""
    return Table("Measured in this audit", ("figure", "value", "interval"), rows, note=note) if rows else None
