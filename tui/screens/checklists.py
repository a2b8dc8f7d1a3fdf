"""Checklists: one key answers a question and moves on."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from audit_core.checklists import Checklist, Question, answers_to, evidence, load
from audit_core.result import Answer
from audit_core.result.formatting import figure_name, show
from audit_core.views.explanation import Topic
from audit_core.views.sections import checklists as section
from audit_core.views.types import Note, Radar, View

from ..render import lines, verdict_text
from ..widgets.browser import PickFile
from ..widgets.dialogs import Ask
from ..widgets.menu import Choice, Menu
from ..widgets.text import paragraphs, plain
from ..widgets.views import ShowViews
from .base import TAB_KEYS, TabbedPane

SHORT_TITLES = {"dataset": "Data set", "system": "AI system", "agqc": "Trustworthiness"}
STYLES = {"yes": "green", "partly": "yellow", "no": "red", "n/a": "dim"}
RADAR_WIDTH = 56
WIDE = 118


class Questions(Menu):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", show=False)]

    def filter_entered(self) -> None:
        """Only go to the question: choosing it could confirm a carried answer unseen."""
        self.filter_by("")


class AskNote(Ask):
    def written(self) -> str:
        return self.field.value


class ChecklistsPane(TabbedPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer('yes')", "yes"),
        Binding("p", "answer('partly')", "partly"),
        Binding("n", "answer('no')", "no"),
        Binding("x", "answer('n/a')", "n/a"),
        Binding("m", "note", "note", tooltip="Add a note to this answer"),
        Binding("s", "scores", "scores", tooltip="Show the scores and the radar"),
        *TAB_KEYS,
        Binding("question_mark", "about", "more"),
        Binding("backspace,delete", "answer('')", "undo", show=False, tooltip="Take this answer back"),
        Binding("u", "next_open", "unanswered", show=False, tooltip="Go to the next unanswered question"),
        Binding("o", "own", "own checklist", show=False, tooltip="Open your own checklist (YAML)"),
    ]
    DEFAULT_CSS = f"""
    ChecklistsPane #progress {{ padding: 0 2; height: 1; }}
    ChecklistsPane Questions {{ width: 1fr; }}
    ChecklistsPane #radar {{ width: {RADAR_WIDTH}; display: none; }}
    """

    def __init__(self) -> None:
        super().__init__()
        self.menu = Questions()
        self.current = "dataset"

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield Static(id="progress")
        with Horizontal():
            yield self.menu
            yield Static(id="radar")
        yield Static(id="about", classes="aside")

    def on_mount(self) -> None:
        self.watch(self.menu, "highlighted", self._draw_about)

    @property
    def checklist(self) -> Checklist:
        known = self.session.checklists()
        return known.get(self.current) or known["dataset"]

    @property
    def given(self) -> dict[str, Answer]:
        return answers_to(self.session.audit, self.checklist.name)

    @property
    def question(self) -> Question | None:
        return next((each for each in self.checklist.questions if each.id == self.menu.value), None)

    @property
    def tab(self) -> str:
        return f"{self.current}/{self.menu.value or ''}"

    async def open_tab(self, tab: str) -> None:
        name, _, question = tab.partition("/")
        if name in self.session.checklists():
            self.current = name
            self.menu.filter_by("")
            self.draw()
            self.menu.action_first()
            self.menu.select(question or self._next_open(0))

    def _next_open(self, start: int) -> str | None:
        """The first question from `start` on, wrapping round, that has no confirmed answer."""
        questions, given = self.checklist.questions, self.given
        settled = {key for key, answer in given.items() if answer.answer and not answer.carried}
        return next((q.id for q in (*questions[start:], *questions[:start]) if q.id not in settled), None)

    def draw(self) -> None:
        audit, titles = self.session.audit, {}
        for name, checklist in self.session.checklists().items():
            done = sum(bool(a.answer) and not a.carried for a in answers_to(audit, name).values())
            titles[name] = f"{SHORT_TITLES.get(name, checklist.title)} {done}/{len(checklist.questions)}"
        self.current = self.checklist.name
        self.tabs.show(titles, self.current)
        self.menu.show(self._rows())
        self.query_one("#progress", Static).update(self._progress())
        self._draw_radar()

    def _score(self, category: str, metric: str = "score") -> str:
        found = self.session.audit.select("checklist", variant=self.current, item=category, metric=metric)
        return f"{found[0].value:.0%}" if found and found[0].value is not None else ""

    def _progress(self) -> Text:
        given = [answer for answer in self.given.values() if answer.answer]
        if not given:
            return plain("One key answers a question and moves on. Each answer is saved at once.", "dim")
        line = plain(f"Score {self._score('')}")
        if len(given) < len(self.checklist.questions):
            line.append(" so far")
        if any(answer.answer == "n/a" for answer in given) and self._score("", "score_applicable"):
            line.append(f", {self._score('', 'score_applicable')} without n/a")
        if carried := sum(answer.carried for answer in given):
            return line.append(f". {carried} carried over (?): enter confirms one.", "yellow")
        return line.append(". Self-declared, not measured.", "dim")

    def _rows(self) -> Iterator[Choice]:
        given, category = self.given, None
        for question in self.checklist.questions:
            if question.category != category:
                category = question.category
                yield Choice(None, category, self._score(category))
            answer = given.get(question.id) or Answer("", "", "")
            said = f"{answer.answer or '·'}{'?' if answer.carried else ''}"
            word = plain(said.ljust(7), STYLES.get(answer.answer, "dim"))
            mark = "!" if self._objection(question) else "*" if answer.note else " "
            yield Choice(question.id, Text.assemble(word, (mark, "bold yellow"), " ", plain(question.text)))

    def _objection(self, question: Question) -> Note | None:
        about = ("checklist", self.current, question.id)
        found = (f for f in self.session.audit.findings if (f.dimension, f.variant, f.item) == about)
        return next((Note(finding.message, finding) for finding in found), None)

    def _draw_about(self) -> None:
        parts: list[str | Text] = []
        if question := self.question:
            answer, figures = self.given.get(question.id), evidence(self.session.audit, question)
            parts = [plain(question.text, "bold")]
            if self._objection(question):
                parts.append(plain("The answer is yes, but what was measured speaks against it.", "bold yellow"))
            if answer and answer.note:
                parts.append(Text.assemble(("Note: ", "cyan"), plain(answer.note)))
            for figure in figures[:2]:
                measured = plain(f"{figure_name(figure)} {show(figure.metric, figure.value)} ")
                parts.append(Text.assemble(("Measured: ", "cyan"), measured, verdict_text(figure.verdict)))
            parts += [question.help, plain(_articles(question), "dim")]
        self.query_one("#about", Static).update(paragraphs(*parts))

    def _radar(self) -> Radar:
        return section.radar(self.session.audit, self.current, self.session.earlier_answers(self.current))

    def _draw_radar(self) -> None:
        panel = self.query_one("#radar", Static)
        panel.display = self.app.size.width >= WIDE and self.app.size.height >= 34 and bool(self.given)
        if panel.display:
            panel.update(Text("\n").join(line.text for line in lines(self._radar(), RADAR_WIDTH - 1, self.app.ascii)))

    def on_resize(self) -> None:
        self.query_one("#about").styles.height = max(4, min(9, self.size.height - 8))
        self._draw_radar()

    def _give(self, move_on: bool, **changes: str) -> None:
        checklist, question = self.checklist, self.question
        if question is None:
            return
        answer = self.given.get(question.id) or Answer(checklist.name, question.id, "")
        answer = answer._replace(**changes, carried=answer.carried and "answer" not in changes)  # type: ignore[arg-type]
        was_open = self._next_open(0)
        if move_on:
            self.menu.action_move(1)
        self.session.place = self.app.place()
        self.session.answer(checklist, answer)
        if self._objection(question) and "answer" in changes:
            self.app.tell("What was measured speaks against that yes (marked !).")
        elif was_open and not self._next_open(0):
            self.app.tell("This checklist is complete: s shows its scores, → opens the next.")
        self.app.changed()

    def action_answer(self, word: str) -> None:
        self._give(bool(word), answer=word)

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        answer = self.given.get(event.value)
        if answer and answer.carried:
            self.action_answer(answer.answer)
        else:
            self.action_about()

    def action_note(self) -> None:
        if question := self.question:
            before = self.given.get(question.id)
            dialog = AskNote("Note", before.note if before else "", question.text)
            self.app.ask(dialog, lambda note: self._give(False, note=note.strip()))

    def action_next_open(self) -> None:
        if question := self.question:
            self.menu.select(self._next_open(self.checklist.questions.index(question) + 1))

    def action_about(self) -> None:
        if question := self.question:
            answer = self.given.get(question.id)
            views: list[View | None] = [
                Topic(question.text),
                self._objection(question),
                Note(f"Note: {answer.note}") if answer and answer.note else None,
                Note(f"{question.help}\n{_articles(question)}".strip()),
                section.evidence_table(self.session.audit, question, 50),
                Note("Yes scores 2, partly or planned 1, no and n/a 0. Backspace takes an answer back."),
            ]
            self.app.push_screen(ShowViews(question.category, filter(None, views), self.session.audit))

    def action_scores(self) -> None:
        audit = self.session.audit
        views = [self._radar(), *section.score_views(audit, self.current)]
        self.app.push_screen(ShowViews(f"{self.checklist.title}: scores", views, audit))

    def action_own(self) -> None:
        def add(path: Path) -> None:
            self.app.go("checklists", self.session.add_checklist(load(path)))

        self.app.ask(PickFile("Your own checklist, as a YAML file"), add)


def _articles(question: Question) -> str:
    return f"EU AI Act: {', '.join(question.articles)}" if question.articles else ""
