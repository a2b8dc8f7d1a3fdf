"""What people declare in an audit: the checklists that were asked, and the answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..text import fold_name

WORDS = ("no", "n/a", "partly", "yes")
"""The least favourable first."""
SETTLES, HEARD = "settles", "heard"


class Link(NamedTuple):
    """Metrics that bear on a question, and the verdicts on them that speak against a yes."""

    metrics: tuple[str, ...]
    contradicted_by: tuple[str, ...] = ()


class Question(NamedTuple):
    id: str
    category: str
    text: str
    help: str = ""
    evidence: tuple[Link, ...] = ()
    articles: tuple[str, ...] = ()
    """Provisions of the EU AI Act."""


@dataclass(frozen=True)
class Checklist:
    name: str
    title: str
    version: str
    questions: tuple[Question, ...]
    credit: str = ""

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(question.category for question in self.questions))


class Answer(NamedTuple):
    """One person's answer to a question: yes, partly, no, n/a, or empty with only a note or a document."""

    checklist: str
    question: str
    answer: str
    note: str = ""
    carried: bool = False
    """Taken over from an earlier audit, and not yet confirmed."""
    by: str = ""
    document: str = ""
    sheet: str = ""
    """The name of the file that it came in, if it has no `by`: two sheets may be two people's."""
    role: str = ""
    """SETTLES for the auditor's ruling on a disagreement, and HEARD for the answers that they ruled on."""

    @property
    def who(self) -> str:
        return self.by or (f"unnamed ({self.sheet})" if self.sheet else "unnamed")

    @property
    def grounds(self) -> str:
        return " ".join(filter(None, (self.note, f"[see {self.document}]" if self.document else "")))

    @property
    def person(self) -> tuple[str, str]:
        return fold_name(self.by), self.sheet

    @property
    def key(self) -> tuple[object, ...]:
        """A person has one answer in force, and may have several on record."""
        return self.checklist, self.question, self.person, self.role, self.answer if self.role == HEARD else ""


class Standing(NamedTuple):
    """All that was said on one question, and what it comes to."""

    answers: tuple[Answer, ...]

    @property
    def in_force(self) -> list[Answer]:
        return [each for each in self.answers if each.answer and each.role != HEARD]

    @property
    def disputed(self) -> bool:
        return len({each.answer for each in self.in_force}) > 1

    @property
    def settled(self) -> bool:
        return not self.disputed and self.counted.role == SETTLES

    @property
    def counted(self) -> Answer:
        """The one that is scored: in a disagreement, the least favourable."""
        ranked = (each for word in WORDS for role in (SETTLES, "") for each in self.in_force
                  if (each.answer, each.role) == (word, role))  # fmt: skip
        return next(ranked, self.answers[0])

    @property
    def said(self) -> str:
        """'Ann: yes; Bo: no; settled by Cy: no'."""
        given = (each for each in self.answers if each.answer)
        return "; ".join(f"{credit(each)}: {each.answer}" for each in given)


def credit(answer: Answer) -> str:
    return f"settled by {answer.by or 'the auditor'}" if answer.role == SETTLES else answer.who


def by_question(answers: Iterable[Answer]) -> dict[tuple[str, str], Standing]:
    """By the checklist's name and the question's id."""
    found: dict[tuple[str, str], list[Answer]] = {}
    for answer in answers:
        found.setdefault((answer.checklist, answer.question), []).append(answer)
    return {key: Standing(tuple(each)) for key, each in found.items()}


def answer_dicts(answers: Iterable[Answer]) -> list[dict[str, Any]]:
    """Everyone's answers, in the shape that `--format json` prints."""
    return [
        answer._asdict() | {"scored_as": standing.counted.answer, "disputed": standing.disputed}
        for standing in by_question(answers).values()
        for answer in standing.answers
    ]
