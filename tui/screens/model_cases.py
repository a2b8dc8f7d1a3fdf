"""Browsing a model's refused cases, and voting on their explanations."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.models.survey import QUESTIONS, tally, with_vote
from audit_core.models.variants import METHODS
from audit_core.result.words import Words
from audit_core.text import counted
from audit_core.views.sections.explanations import survey_table

from ..cases import TRUTH, case_lines
from ..render import lines
from ..widgets.dialogs import Choose
from ..widgets.lines import CursorList, Entry
from ..widgets.menu import Choice
from ..widgets.text import plain
from .base import SessionDialog

if TYPE_CHECKING:
    from audit_core.models.explanations.cases import Case, Refusal
    from audit_core.models.inspection import OpenModels

MOST_LISTED = 2000


class Ballot(NamedTuple):
    """A second vote on the same ballot replaces the first."""

    audit: str
    model: str
    row: int
    question: str


def _detail(case: "Refusal", attributes: list[str], words: Words) -> str:
    part = "" if case.held_out else "training row"
    return "   ".join(
        filter(None, (TRUTH[case.wrongly].ljust(15), ", ".join(map(words.group, attributes, case.groups)), part))
    )


class CaseList(Choose):
    DEFAULT_CLASSES = "tall"

    def __init__(self, models: "OpenModels", model: str, refusals: "list[Refusal]", votes: dict[Ballot, str]) -> None:
        lead = f"{model} refuses {counted(len(refusals), 'case')}."
        if len(refusals) > MOST_LISTED:
            lead += f" The first {MOST_LISTED:,} are listed."
        self.models, self.model, self.refusals, self.votes = models, model, refusals[:MOST_LISTED], votes
        attributes, words = list(models.model(model).sample.groups), Words(models.settings)
        choices = (
            Choice(at, f"row {case.row}", _detail(case, attributes, words)) for at, case in enumerate(self.refusals)
        )
        super().__init__("Refused cases", choices, lead=lead)

    def chosen(self, position: int) -> None:
        self.app.push_screen(CaseDialog(self, position))


class Explanations(CursorList):
    def __init__(self, owner: "CaseDialog") -> None:
        super().__init__()
        self.owner = owner

    def lay_out(self, width: int) -> Iterator[Entry]:
        case = self.owner.case
        if case is None:
            yield Entry(plain("Explaining this case…", "dim"))
            return
        yield from map(Entry, case_lines(case, width, self.app.ascii, Words(self.owner.session.settings)))
        cast = (f"most {question}: {METHODS[vote]}" for question in QUESTIONS if (vote := self.owner.vote(question)))
        if mine := "; ".join(cast):
            yield from (Entry(Text()), Entry(plain(mine, "green")))
        if self.owner.totals:
            yield Entry(Text())
            table = survey_table(self.owner.totals, "Votes in this history")
            yield from (Entry(line.text) for line in lines(table, width, self.app.ascii))


class CaseDialog(SessionDialog):
    DEFAULT_CLASSES = "tall"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n,right", "turn(1)", "next", key_display="n"),
        Binding("p,left", "turn(-1)", "previous", key_display="p"),
        Binding("u", "vote('understandable')", "understandable"),
        Binding("a", "vote('acceptable')", "acceptable"),
    ]

    def __init__(self, cases: CaseList, position: int) -> None:
        super().__init__(f"Why {cases.model} refuses")
        self.cases, self.position = cases, position
        self.case: Case | None = None
        self.totals: Counter[tuple[str, str]] = Counter()
        self.explanations = Explanations(self)

    def body(self) -> ComposeResult:
        yield self.explanations

    def on_mount(self) -> None:
        self.action_turn(0)
        self._count_votes()

    def _count_votes(self) -> None:
        def show(totals: Counter[tuple[str, str]]) -> None:
            self.totals = totals
            self.show(self.case)

        read = partial(self.session.audits, lambda saved: saved.with_metrics(set(QUESTIONS.values())))
        self.app.jobs.start("Counting the votes", lambda _: tally(read()), show, alone=True)

    def show(self, case: "Case | None") -> None:
        self.case = case
        if self.explanations.is_attached:
            self.explanations.redraw()

    def action_turn(self, step: int) -> None:
        cases = self.cases
        self.position = (self.position + step) % len(cases.refusals)
        cases.menu.select(self.position)
        self.show(None)
        explain = partial(cases.models.explain, cases.refusals[self.position].row, cases.model)
        self.job = self.app.jobs.start("Explaining the case", explain, self.show)

    def _ballot(self, question: str) -> Ballot:
        return Ballot(self.session.audit.id, self.cases.model, self.cases.refusals[self.position].row, question)

    def vote(self, question: str) -> str:
        return self.cases.votes.get(self._ballot(question), "")

    def action_vote(self, question: str) -> None:
        def record(method: str) -> None:
            self.session.audit = with_vote(self.session.audit, question, method, self.vote(question))
            self.cases.votes[self._ballot(question)] = method
            self.session.save()
            self.app.changed()
            self._count_votes()
            self.show(self.case)
            self.app.tell(f"Recorded: {METHODS[method]} as the most {question}.")

        if not self.session.measured:
            self.app.tell("Votes are kept with an audit: go back and run it first.")
        elif self.case:
            help = "Imagine that you are this applicant. Only the totals are saved."
            methods = map(Choice, METHODS, METHODS.values())
            self.app.ask(Choose(f"Which is the most {question}?", methods, self.vote(question), help), record)
