"""Checklists: loading, answering, scoring, and setting answers against what was measured."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from ..result import Audit, Checklist, Question
from ..text import csv_text
from .carrying import carry_over
from .definition import BUILT_IN, load, recorded
from .evidence import evidence
from .scoring import answers_to, keep_answers, with_answers
from .sheet import blank, read_answers


def assess(checklist: str | Path, answers: str | Path | Mapping[str, str], audit: Audit | None = None) -> Audit:
    """Score a filled-in sheet, or answers by question id, alone or as part of `audit`."""
    loaded = load(checklist)
    given = answers if isinstance(answers, Mapping) else read_answers(loaded, answers)
    if not with_answers(Audit(), loaded, given).answers:
        raise InputError("There are no answers to score.", remedy="Answer yes, partly, no or n/a.")
    return with_answers(audit or Audit(kind="checklist"), loaded, given)


def blank_checklist(checklist: str | Path) -> str:
    """A CSV of the questions, to fill in."""
    return csv_text(blank(load(checklist)))
