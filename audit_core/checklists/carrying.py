"""What a new audit takes over from an earlier one: answers for review, and the auditor's word on findings."""

from dataclasses import replace

from ..result import Audit, Checklist
from .definition import BUILT_IN, load, recorded
from .scoring import answers_to, with_answers


def carry_over(earlier: Audit, audit: Audit) -> Audit:
    """`audit` with the earlier reviews, and the earlier answers marked as carried. Its own ones win."""
    for name, asked in recorded(earlier).items():
        own = answers_to(audit, name)
        checklist = recorded(audit).get(name) or _present_form(asked)
        ids = {question.id for question in checklist.questions} - own.keys()
        carried = [
            answer._replace(carried=bool(answer.answer))
            for answer in answers_to(earlier, name).values()
            if answer.question in ids
        ]
        if carried:
            audit = with_answers(audit, checklist, carried)

    found, reviewed = (
        {finding.key for finding in audit.findings},
        {review.finding for review in audit.reviews},
    )
    reviews = [
        # A finding that is back has not been fixed, whatever was hoped last time.
        review._replace(status="open", note=f"Marked fixed earlier, but found again. {review.note}".strip())
        if review.status == "fixed" and review.finding in found
        else review
        for review in earlier.reviews
        if review.finding not in reviewed
    ]
    return replace(audit, reviews=(*audit.reviews, *reviews))


def _present_form(asked: Checklist) -> Checklist:
    """This release's version of a built-in checklist. A user's copy of one stays the user's."""
    if asked.name in BUILT_IN:
        present = load(asked.name)
        if (asked.title, asked.credit) == (present.title, present.credit) and not any(
            question.help for question in asked.questions
        ):
            return present
    return asked
