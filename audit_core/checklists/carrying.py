"""What a new audit takes over from an earlier one: answers for review, and the auditor's word on problems."""

from collections.abc import Iterator
from dataclasses import replace

from ..result import Audit, Checklist, Review
from ..result.problems.problem import PROBLEM, subject_of
from ..result.problems.reviews import FIXED, OPEN
from .definition import BUILT_IN, load, recorded
from .scoring import all_answers, scored


def carry_over(earlier: Audit, audit: Audit) -> Audit:
    """`audit` with the earlier reviews, and the earlier answers marked as carried. Its own ones win."""
    for name, asked in recorded(earlier).items():
        own = all_answers(audit, name)
        checklist = recorded(audit).get(name) or _present_form(asked)
        ids = {question.id for question in checklist.questions} - {answer.question for answer in own}
        carried = [
            answer._replace(carried=bool(answer.answer))
            for answer in all_answers(earlier, name)
            if answer.question in ids
        ]
        if carried:
            audit = scored(audit, checklist, (*own, *carried))
    return replace(audit, reviews=(*audit.reviews, *_reviews(earlier, audit)))


def _reviews(earlier: Audit, audit: Audit) -> Iterator[Review]:
    """Those of problems that have gone are kept too, for when they come back."""
    names = {problem.subject: problem.key for problem in audit.problems}
    found = {*names.values(), *(finding.key for finding in audit.findings)}
    reviewed = {review.key for review in audit.reviews}
    for review in earlier.reviews:
        if review.key[0] == PROBLEM:
            # The first page is chosen for each report.
            review = review._replace(key=names.get(subject_of(earlier, review.key), review.key), rank=0)
        if review.status == FIXED and review.key in found:
            # What is back has not been fixed, whatever was hoped last time.
            review = review._replace(status=OPEN, note=f"Marked fixed earlier, but found again. {review.note}".strip())
        if review.key not in reviewed:
            yield review


def _present_form(asked: Checklist) -> Checklist:
    """This release's version of a built-in checklist. A user's copy of one stays the user's."""
    if asked.name in BUILT_IN:
        present = load(asked.name)
        if (asked.title, asked.credit) == (present.title, present.credit) and not any(
            question.help for question in asked.questions
        ):
            return present
    return asked
