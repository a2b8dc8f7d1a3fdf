"""What people declare in an audit: the checklists that were asked, and the answers."""

from dataclasses import dataclass
from typing import NamedTuple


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
    """The answer to one checklist question: yes, partly, no, n/a, or empty with only a note."""

    checklist: str
    question: str
    answer: str
    note: str = ""
    carried: bool = False
    """Taken over from an earlier audit, and not yet confirmed."""
