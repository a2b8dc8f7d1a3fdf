"""The auditor's word on a problem, and what is to be done about it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...errors import InputError, suggest
from ..results import Results
from .problem import PROBLEM, Problem, subject_of

OPEN, ACCEPTED, FIXED = STATUSES = "open", "accepted", "fixed"
ACTION = ("recommendation", "owner", "due", "response")
LONGEST = 5_000


class Review(NamedTuple):
    key: tuple[str, ...]
    """That of a problem, or of a finding."""
    status: str = OPEN
    note: str = ""
    recommendation: str = ""
    owner: str = ""
    due: str = ""
    response: str = ""
    """Management's."""
    rank: int = 0
    """Its place on a report's first page, from 1, if the auditor chose it."""

    def changed(self, **changes: Any) -> "Review":
        for name, value in changes.items():
            if name not in self._fields[1:]:
                raise InputError(f"A review has no '{name}'.", suggest(name, self._fields[1:]))
            if name == "status" and value not in STATUSES:
                raise InputError(f"A status cannot be '{value}'.", suggest(str(value), STATUSES))
            if name == "rank" and not (isinstance(value, int) and value >= 0):
                raise InputError(f"A rank cannot be '{value}'.", "Give a whole number from 1, or 0 for none.")
            if len(str(value)) > LONGEST:
                raise InputError(f"The {name} is past the limit of {LONGEST:,} characters.", "Summarise it.")
        texts: dict[str, Any] = {name: str(value).strip() for name, value in changes.items() if name != "rank"}
        return self._replace(**(changes | texts))

    def to_dict(self) -> dict[str, Any]:
        return dict(zip(self._fields[1:], self[1:], strict=True))


def review_of(results: Results, problem: Problem, reviews: Sequence[Review]) -> Review:
    """Its own review or, until it has one, the notes that were made on its findings and subgroups."""
    subjects = [subject_of(results, review.key) for review in reviews]
    for review, subject in zip(reversed(reviews), reversed(subjects), strict=True):
        if review.key[0] == PROBLEM and subject == problem.subject:
            return review._replace(key=problem.key)
    within = {subject_of(results, results.findings[at].key) for at in problem.findings} if reviews else set()
    found = [review for review, subject in zip(reviews, subjects, strict=True) if subject in within]
    # To accept a part is not to accept the whole, unless the headline speaks of it and no other part was left open.
    lead = results.findings[problem.findings[0]].key
    left_open = any(review.status == OPEN and review != Review(review.key) for review in found)
    status = OPEN if left_open else next((review.status for review in found if review.key == lead), OPEN)
    notes = (
        review.note if review.status in (status, OPEN) else f"Part marked {review.status}. {review.note}".strip()
        for review in sorted(found, key=lambda review: review.key != lead)
    )
    plans: dict[str, Any] = {name: _apart(getattr(each, name) for each in found) for name in ACTION}
    return Review(problem.key, status, _apart(notes), **plans)


def _apart(texts: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(filter(None, texts)))
