"""Checklists: loading, answering, scoring, and setting answers against what was measured."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from ..result import Audit
from .carrying import carry_over
from .definition import BUILT_IN, Checklist, Link, Question, load, recorded
from .evidence import evidence, figure_name
from .scoring import ANSWERS, answers_to, keep_answers, with_answers
from .sheet import blank, read_answers

__all__ = [
    "ANSWERS",
    "BUILT_IN",
    "Checklist",
    "Link",
    "Question",
    "answers_to",
    "assess",
    "blank",
    "carry_over",
    "evidence",
    "figure_name",
    "keep_answers",
    "load",
    "read_answers",
    "recorded",
    "with_answers",
]


def assess(checklist: str | Path, answers: str | Path | Mapping[str, str], audit: Audit | None = None) -> Audit:
    """Score a filled-in sheet, or answers by question id, alone or as part of `audit`."""
    loaded = load(checklist)
    given = answers if isinstance(answers, Mapping) else read_answers(loaded, answers)
    if not given:
        raise InputError("There are no answers to score.", remedy="Answer yes, partly, no or n/a.")
    return with_answers(audit or Audit(kind="checklist"), loaded, given)
