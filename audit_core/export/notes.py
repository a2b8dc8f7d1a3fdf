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
        self._secrets: dict[object, dict[str, str]] = {}
        for whole, shown in pairs:
            marks = _marks(whole, shown) if whole.reviews else {}
            for review in whole.reviews:
                if (about := _subject(whole, review)) in marks:
                    texts = filter(None, (getattr(review, name) for name in _PROSE))
                    self._secrets.setdefault(about, {}).update(dict.fromkeys(texts, marks[about]))

    def _review(self, audit: Audit, review: Review) -> Review:
        secrets = self._secrets.get(_subject(audit, review), {}).items()
        return review.changed(
            **{name: mark for name in _PROSE for text, mark in secrets if text in getattr(review, name)}
        )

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


def _subject(audit: Audit, review: Review) -> object:
    return subject_of(audit, review.key) if review.key[0] == PROBLEM else review.key


def _marks(whole: Audit, shown: Audit) -> dict[object, str]:
    """The findings and problems that lose their figures, each with what stands in the place of its notes."""
    kept = {finding.key: finding.message for finding in shown.findings}
    marks: dict[object, str] = {}
    for finding in whole.findings:
        if finding.key not in kept:
            marks[finding.key] = ""  # To mark the place would tell that there is a finding.
        # A contradicted answer is worded anew from whichever figures are left.
        elif kept[finding.key] != finding.message and finding.dimension != "checklist":
            marks[finding.key] = WITHHELD_TEXT
    leads = ((problem.subject, whole.findings[problem.findings[0]].key) for problem in whole.problems)
    return marks | {subject: marks[lead] for subject, lead in leads if lead in marks}


def _texts(review: Review) -> list[str]:
    return [text for text in (review.note, review.recommendation, review.owner, review.due, review.response) if text]


def _about(audit: Audit, reviews: Iterable[Review]) -> str:
    def name(review: Review) -> str:
        _, dimension, _, _, attribute, group, item, _ = review.key
        return audit.words.people(attribute, group) if group else audit.words.column(attribute) or item or dimension

    return listed(dict.fromkeys(map(name, reviews)), 4)
