"""Teamwork on a checklist: who is answering, sheets out and in, and settling a disagreement."""

from collections.abc import Callable
from pathlib import Path
from textwrap import shorten
from typing import ClassVar

from textual.binding import Binding, BindingType

from audit_core import checklists
from audit_core.checklists import Checklist, Question
from audit_core.history.carry_over import current
from audit_core.history.saves import DRAFT
from audit_core.result import Answer, Audit
from audit_core.result.checklist import SETTLES, Standing
from audit_core.text import counted, csv_text, fold_name, listed

from ..widgets.browser import PickFile
from ..widgets.dialogs import Ask, Choose, Confirm
from ..widgets.menu import Choice
from .base import BaseApp
from .files import ask_new_file

KEYS = {"y": "yes", "p": "partly", "n": "no", "x": "n/a"}
MOST_REASONS, REASON_LENGTH = 5, 140
"""More would push the choices off a small screen."""


class AskText(Ask):
    def written(self) -> str:
        return self.field.value


class ChooseRuling(Choose):
    """The keys that answer a question settle it too."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding(key, f"rule('{word}')", word) for key, word in KEYS.items()]

    def action_rule(self, word: str) -> None:
        self.close(word)


class Respondent:
    """The person at the keyboard. The name is not saved, since a colleague may resume the same history."""

    def __init__(self, app: BaseApp) -> None:
        self.app = app
        self.name = ""
        self._asked = False

    @property
    def audit(self) -> Audit:
        return self.app.session.audit

    def keep(self, audit: Audit) -> None:
        session = self.app.session
        session.audit, session.place = audit, self.app.place()
        session.save()
        self.app.changed()

    def _known(self) -> dict[str, str]:
        return {fold_name(answer.by): answer.by for answer in self.audit.answers if answer.by}

    def _ask(self, title: str, name: str, lead: str, then: Callable[[str], object]) -> None:
        known = self._known()
        lead += f"\nSo far: {listed(known.values(), 8)}." if known else ""
        self.app.ask(Ask(title, name, lead), lambda typed: then(known.get(fold_name(typed), " ".join(typed.split()))))

    def ask_name(self, then: Callable[[], object] | None = None) -> None:
        def named(name: str) -> None:
            was_unnamed, self.name, self._asked = not self.name, name, True
            self.app.changed()
            if then:
                then()
            elif name and was_unnamed:
                self._offer_signing()

        self._ask("Who is answering?", self.name, "Your name or team goes with each answer that you give.", named)

    def once_known(self, then: Callable[[], object]) -> None:
        """Someone who works alone is never asked."""
        if self._asked or not any(answer.by for answer in self.audit.answers):
            then()
        else:
            self.ask_name(then)

    def _offer_signing(self) -> None:
        signed = checklists.signed(self.audit, self.name)
        if count := len(set(self.audit.answers) - set(signed.answers)):
            text = f"This audit has {counted(count, 'answer')} without a name."
            question = Confirm("Are they yours?", text, f"Yes, they are by {self.name}", no="No, leave them unnamed")
            self.app.ask(question, lambda _: self.keep(checklists.signed(self.audit, self.name)))

    def own(self, checklist: Checklist, question: Question) -> Answer:
        """Their ruling or answer on a question, which is empty if they have none."""
        blank = Answer(checklist.name, question.id, "", by=self.name)
        standing = checklists.standings(self.audit, checklist.name).get(question.id)
        said = standing.answers if standing else ()
        rulings = (each for each in said if each.key == blank._replace(role=SETTLES).key and not each.carried)
        return next(rulings, None) or checklists.own_answer(said, blank) or blank

    def write_blank(self, checklist: Checklist) -> None:
        lead = "It opens in any spreadsheet, and has columns for the answer, a note, a name and a document."
        content = csv_text(checklists.blank(checklist))
        ask_new_file(self.app, "A blank sheet to hand out", f"{checklist.name}-answers.csv", content, lead)

    def import_sheet(self, checklist: Checklist) -> None:
        def read(path: Path) -> None:
            answers = checklists.read_answers(checklist, path)
            if all(answer.by for answer in answers):
                self._join(checklist, answers)
                return
            lead = f"{path.name} has answers without a name."
            self._ask(
                "Whose answers are these?",
                "",
                lead,
                lambda name: self._join(checklist, checklists.read_answers(checklist, path, name)),
            )

        self.app.ask(PickFile(f"A filled-in sheet for: {checklist.title}"), lambda path: read(Path(path)))

    def _join(self, checklist: Checklist, answers: list[Answer]) -> None:
        session = self.app.session
        is_untouched = self.audit.kind == DRAFT and not (self.audit.answers or session.settings.data)
        if is_untouched and (saved := current(session.history.listing())):
            session.resume(session.history.open(saved))
        told = f"Added {checklists.receipt(answers, self.audit)}"
        self.keep(checklists.handed_in(self.audit, checklist, answers))
        self.app.go("checklists", checklist.name)
        self.app.tell(told)

    def settle(self, checklist: Checklist, question: Question, standing: Standing) -> None:
        def rule(word: str, note: str) -> None:
            ruling = self.own(checklist, question)
            document = ruling.document if ruling.role == SETTLES else ""
            ruling = Answer(checklist.name, question.id, word, note.strip(), by=self.name, document=document)
            self.keep(checklists.with_ruling(self.audit, checklist, ruling))
            left = len(checklists.disputes(self.audit, checklist))
            self.app.tell(f"Settled as {word}. " + (f"{left:,} more to settle: u goes on." if left else ""))

        def ask_why(word: str) -> None:
            lead = "It stays on record with everyone's answers. It may be left empty."
            self.app.ask(Ask(f"Why {word}?", lead=lead), lambda note: rule(word, note))

        def choice(word: str) -> Choice:
            who = [each.who for each in standing.answers if each.answer == word]
            return Choice(word, word, listed(dict.fromkeys(who)))

        reasons = [shorten(f"{each.who}: {each.grounds}", REASON_LENGTH) for each in standing.answers if each.grounds]
        lead = "\n".join((question.text, *reasons[-MOST_REASONS:]))
        dialog = ChooseRuling("Settle: which answer stands?", map(choice, KEYS.values()), standing.counted.answer, lead)
        self.app.ask(dialog, ask_why)
