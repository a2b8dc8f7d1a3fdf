"""The evidence map: each item of the EU AI Act, marked measured, attested or missing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..checklists import answers_to, recorded
from ..checklists.evidence import CONTRADICTED
from ..files import read_yaml
from ..registry import DIMENSIONS, describe, dimension, sections
from ..result import SERIOUS, VERDICTS, Audit, Measurement
from ..result.widest import underlying
from ..text import counted, listed
from .blocks import Evidence, Requirement, Requirements
from .statements import STATEMENTS, statements

MEASURED, ATTESTED, MISSING = "measured", "attested", "missing"
MEANINGS = {
    MEASURED: "The audit has figures that bear on the item. They may be good or bad.",
    ATTESTED: "Someone has stated that it is in place. This was not checked.",
    MISSING: "Neither. Evidence may exist outside this audit.",
}


def mapping() -> dict[str, dict[str, dict[str, Any]]]:
    found: dict[str, dict[str, dict[str, Any]]] = read_yaml(Path(__file__).parent / "templates/ai-act.yaml")
    return found


def evidence_map(audit: Audit) -> list[Requirements]:
    # A model trained for the audit, a mitigation or a resampled study says nothing about the system itself.
    own = [
        figure
        for figure in audit.measurements
        if dimension(figure.dimension).of_system and not dimension(figure.dimension).layer
        if not audit.is_stand_in(figure.model)
        and (figure.variant in ("", "unmitigated") or figure.dimension == "robustness")
    ]
    return [
        Requirements(title, tuple(_requirement(audit, own, *item) for item in items.items()))
        for title, items in mapping().items()
    ]


def _requirement(audit: Audit, own: list[Measurement], reference: str, item: Mapping[str, Any]) -> Requirement:
    figures = list(_figures([each for each in own if underlying(each).metric in item.get("metrics", ())]))
    claims = [*_answers(audit, item.get("questions", ())), *_statements(audit, item.get("statements", ()))]
    support = {supports for _, supports in claims} - {None}
    status = MEASURED if figures else ATTESTED if support == {True} else MISSING
    evidence = (*figures, *(each for each, _ in claims))
    if unasked := _unanswered(audit, item.get("questions", ())):
        evidence += (Evidence("Not answered", f"{listed(unasked)}."),)
    return Requirement(
        reference, item["subject"], status, evidence or (Evidence("", "Outside what this audit covers."),)
    )


def _figures(figures: list[Measurement]) -> Iterator[Evidence]:
    for name in DIMENSIONS:
        own = [each for each in figures if each.dimension == name]
        if shown := [each for each in own if each.value is not None or each.verdict in SERIOUS]:
            chapter = next((check.name for check in sections().values() if check.dimension.name == name), "")
            names = listed(dict.fromkeys(describe(underlying(each).metric).label for each in shown))
            verdicts = Counter(each.verdict for each in own)
            judged = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in VERDICTS if verdicts[verdict])
            text = f"{names} ({counted(len(own), 'figure')}{': ' if judged else ''}{judged})."
            yield Evidence("Measured", text, chapter)


def _answers(audit: Audit, questions: list[str]) -> Iterator[tuple[Evidence, bool | None]]:
    """Each answer, and whether it supports the item, speaks against it, or does neither."""
    contradicted = {f"{f.variant}/{f.item}" for f in audit.findings if f.code == CONTRADICTED}
    for name, checklist in recorded(audit).items():
        given = answers_to(audit, name)
        for question in checklist.questions:
            answer, full = given.get(question.id), f"{name}/{question.id}"
            if full not in questions or not (answer and answer.answer):
                continue
            remark, supports = "", {"yes": True, "n/a": None}.get(answer.answer, False)
            if full in contradicted:
                remark, supports = " The measurements speak against this.", False
            elif answer.carried:
                remark, supports = " Carried over, and not confirmed.", False
            yield Evidence(f"Answered {answer.answer}", question.text + remark, "checklists"), supports


def _unanswered(audit: Audit, questions: list[str]) -> list[str]:
    answered = {f"{answer.checklist}/{answer.question}" for answer in audit.answers if answer.answer}
    return [question for question in questions if question not in answered]


def _statements(audit: Audit, names: list[str]) -> Iterator[tuple[Evidence, bool | None]]:
    for name in names:
        label = STATEMENTS[name].label
        if name in statements(audit):
            yield Evidence("Stated", f"{label}.", "summary" if name == "purpose" else "method"), True
        else:
            yield Evidence("Not stated", f"{label}."), False
