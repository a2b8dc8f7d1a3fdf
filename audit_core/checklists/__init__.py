"""Checklists: loading, answering, scoring, and setting answers against what was measured."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError, suggest
from ..result import Answer, Audit, Checklist, Question
from ..text import csv_text
from .answering import handed_in, join, own_answer, receipt, signed, with_answers, with_ruling
from .carrying import carry_over
from .definition import BUILT_IN, load, recorded
from .evidence import evidence
from .scoring import all_answers, answers_to, disputes, keep_answers, scored, standings
from .sheet import blank, read_answers

Given = Mapping[str, str | Mapping[str, str]]
"""By question id: the answer, or a mapping with any of _FIELDS."""
_FIELDS = ("answer", "note", "document", "by")


def assess(checklist: str | Path, answers: str | Path | Given, audit: Audit | None = None, *, by: str = "") -> Audit:
    """Score a filled-in sheet, or answers by question id, alone or as part of `audit`.

    `by` is who gave the answers that name nobody.
    """
    loaded, audit = load(checklist), audit or Audit(kind="checklist")
    if not isinstance(answers, Mapping):
        return handed_in(audit, loaded, read_answers(loaded, answers, by))
    given = _answers(loaded, answers, by)
    if not with_answers(Audit(), loaded, given).answers:
        raise InputError("There are no answers to score.", remedy="Answer yes, partly, no or n/a.")
    return with_answers(audit, loaded, given)


def settle(checklist: str | Path, answers: Given, audit: Audit, *, by: str = "") -> Audit:
    """`audit` with the auditor's answers to questions on which people disagree."""
    asked = as_asked(audit, checklist)
    for ruling in _answers(asked, answers, by):
        audit = with_ruling(audit, asked, ruling)
    return audit


def as_asked(audit: Audit, checklist: str | Path) -> Checklist:
    """One of an audit's checklists, by its name or its file."""
    asked = recorded(audit)
    name = str(checklist) if str(checklist) in asked else load(checklist).name
    if name not in asked:
        raise InputError(f"The audit of {audit.day} has no answers to {name}.", "Add a filled-in sheet first.")
    return asked[name]


def _answers(checklist: Checklist, answers: Given, by: str) -> list[Answer]:
    found = []
    for question, given in answers.items():
        fields = given if isinstance(given, Mapping) else {"answer": given}
        if unknown := [name for name in fields if name not in _FIELDS]:
            raise InputError(f"The answer to '{question}' has no field '{unknown[0]}'.", suggest(unknown[0], _FIELDS))
        answer, note, document, own = (fields.get(name, "") for name in _FIELDS)
        found.append(Answer(checklist.name, question, answer, note, by=own or by, document=document))
    return found


def blank_checklist(checklist: str | Path, *, by: str = "") -> str:
    """A CSV of the questions, for `by` or anyone to fill in."""
    return csv_text(blank(load(checklist), by))
