"""The auditor's word on problems: a note and a status, an action plan, and which of them lead the report."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.app import ComposeResult

from audit_core.result import Audit, Problem, Review
from audit_core.result.problems.reviews import LONGEST

from ..widgets.dialogs import Ask, ChooseMany, Dialog
from ..widgets.field import SteeringField
from ..widgets.menu import Choice, Menu
from ..widgets.text import plain
from .base import SessionDialog

STATUSES = {
    "open": "still to be dealt with",
    "accepted": "looked into and justified",
    "fixed": "the system has been changed",
}
_PLAN = {
    "recommendation": ("Recommendation", "What should be done. Keep the suggestion, or write your own."),
    "owner": ("Owner", "The role or team that answers for it."),
    "due": ("Due", "The date by which it is to be done."),
    "response": ("Management's response", "What those responsible for the system say to it."),
}


class ReviewDialog(Dialog):
    def __init__(self, noun: str, about: str, before: Review) -> None:
        super().__init__(f"Your word on this {noun}", about)
        self.before = before
        self.menu = Menu(map(Choice, STATUSES, STATUSES, STATUSES.values()), before.status)
        self.field = SteeringField(self.menu, before.note, "A note, which goes in the report")
        self.field.max_length = LONGEST

    def body(self) -> ComposeResult:
        yield self.field
        yield self.menu

    def on_input_submitted(self) -> None:
        self.action_back()

    def written(self) -> Review | None:
        review = self.before.changed(status=self.menu.value, note=self.field.value)
        return None if review == self.before else review


class PlanDialog(SessionDialog):
    """Each line is kept as soon as it is written."""

    DEFAULT_CSS = "PlanDialog .help-line { height: 4; padding-top: 1; }"

    def __init__(self, problem: Problem, review: Review, keep: Callable[[Review], None]) -> None:
        super().__init__("Action plan", problem.headline)
        self.problem, self.review, self.keep = problem, review, keep
        self.menu = Menu(self._rows())

    def body(self) -> ComposeResult:
        yield self.menu
        yield self.menu.help_line

    def _rows(self) -> Iterator[Choice]:
        for name, (label, help) in _PLAN.items():
            text = getattr(self.review, name)
            suggested = name == "recommendation" and f"Suggested: {self.problem.next_step}"
            detail = plain(text) if text else suggested or "not stated"
            yield Choice(name, label, detail, text or suggested or help, partial(self._ask, name))

    def _ask(self, name: str) -> None:
        label, help = _PLAN[name]
        text = getattr(self.review, name) or (self.problem.next_step if name == "recommendation" else "")
        self.app.push_screen(Ask(label, text, help, partial(self._write, name)))

    def _write(self, name: str, text: str) -> None:
        self.review = self.review.changed(**{name: text})
        self.keep(self.review)
        self.menu.show(self._rows())


class FirstPage(ChooseMany):
    """Closes with the reviews whose rank has changed."""

    def __init__(self, audit: Audit) -> None:
        self.reviews = [audit.review_of(problem) for problem in audit.problems]
        ranked = sorted((review.rank, at) for at, review in enumerate(self.reviews) if review.rank)
        super().__init__(
            "The problems on a report's first page",
            (Choice(at, f"{each.verdict}: {each.headline}") for at, each in enumerate(audit.problems)),
            (at for _, at in ranked),
            "Tick them in the order that you want. With none ticked, the worst lead. The report always has them all.",
        )

    def _rank(self, at: int) -> int:
        return self.ticked.index(at) + 1 if at in self.ticked else 0

    def _rows(self) -> list[Choice]:
        return [each._replace(label=f"[{self._rank(each.value) or ' '}] {each.label}") for each in self.choices]

    def written(self) -> list[Review]:
        ranked = (review._replace(rank=self._rank(at)) for at, review in enumerate(self.reviews))
        return [review for review in ranked if review not in self.reviews]

    def action_back(self) -> None:
        self.close(self.written())
