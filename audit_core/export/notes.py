"""The auditor's notes in a report: none tells what is withheld, and none is left out without their knowing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..result import Audit, Review
from ..result.problems.problem import PROBLEM, subject_of
from ..text import listed

WITHHELD_TEXT = "Withheld with the figures."
_PROSE = ("note", "recommendation", "response")


class Discretion:
    """Made from audits as saved, each with its withheld form. Notes pass from one audit to the next."""

    def __init__(self, *pairs: tuple[Audit, Audit]) -> None:
        self._marks: dict[object, str] = {}
        for whole, shown in pairs:
            kept = {finding.key: finding.message for finding in shown.findings}
            # To mark a note on a finding that is left out would tell that there is one.
            marks = {
                finding.key: WITHHELD_TEXT if finding.key in kept else ""
                for finding in whole.findings
                if kept.get(finding.key) != finding.message
            }
            self._marks.update(marks.items())
            for problem in whole.problems if marks else ():
                if (lead := whole.findings[problem.findings[0]].key) in marks:
                    self._marks[problem.subject] = marks[lead]

    def _review(self, audit: Audit, review: Review) -> Review:
        mark = self._marks.get(subject_of(audit, review.key) if review.key[0] == PROBLEM else review.key)
        return review if mark is None else review.changed(**{name: mark for name in _PROSE if getattr(review, name)})

    def applied(self, audit: Audit) -> Audit:
        return replace(audit, reviews=tuple(self._review(audit, review) for review in audit.reviews))

    def told(self, audit: Audit, earlier: Audit | None, printed: Sequence[Review]) -> Iterator[str]:
        """`audit` and `earlier` are as saved. What only lingers from a problem of long ago is not missed."""
        saved = [(each, review) for each in filter(None, (audit, earlier)) for review in each.reviews]
        if secret := [review for each, review in saved if self._review(each, review) != review]:
            yield f"Your notes on {_about(audit, secret)} are left out, as they are about figures that are withheld."
        old = [review[1:-1] for review in earlier.reviews] if earlier else []
        texts = [text for review in printed for text in _texts(review)]
        if lost := [
            review
            for review in audit.reviews
            if review not in secret and review[1:-1] not in old
            if not all(any(own in text for text in texts) for own in _texts(review))
        ]:
            yield f"Your notes on {_about(audit, lost)} are left out, as the report has no such problem or finding."


def _texts(review: Review) -> list[str]:
    return [text for text in (review.note, review.recommendation, review.owner, review.due, review.response) if text]


def _about(audit: Audit, reviews: Iterable[Review]) -> str:
    def name(review: Review) -> str:
        _, dimension, _, _, attribute, group, item, _ = review.key
        return audit.words.people(attribute, group) if group else audit.words.column(attribute) or item or dimension

    return listed(dict.fromkeys(map(name, reviews)), 4)
