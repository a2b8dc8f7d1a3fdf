"""Checklists: one key answers a question and moves on."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from audit_core.checklists import Checklist, Question, answers_to, evidence, load, standings, with_answers
from audit_core.checklists.evidence import name_in_words
from audit_core.result import Answer
from audit_core.result.checklist import SETTLES, Standing, credit
from audit_core.result.formatting import show
from audit_core.views.sections import checklists as section
from audit_core.views.types import Note, Radar, Topic, View

from ..render import lines, verdict_text
from ..widgets.browser import PickFile
from ..widgets.menu import Choice, Menu
from ..widgets.text import paragraphs, plain
from ..widgets.views import ShowViews
from .answering import KEYS, AskText, Respondent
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


class ChecklistsPane(TabbedPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"answer('{word}')", word) for key, word in KEYS.items()),
        Binding("m", "note", "note", tooltip="Add a note to this answer"),
        Binding("d", "document", "document", tooltip="Cite a document for this answer"),
        Binding("s", "scores", "scores", tooltip="Show the scores and the radar"),
        Binding("i", "import", "import", tooltip="Import a filled-in sheet"),
        Binding("b", "blank", "blank sheet", tooltip="Write a blank sheet to hand out"),
        *TAB_KEYS,
        Binding("question_mark", "about", "more"),
        Binding("w", "who", "who", show=False, tooltip="Say who is answering"),
        Binding("backspace,delete", "answer('')", "undo", show=False, tooltip="Take your answer back"),
        Binding("u", "next_open", "unanswered", show=False, tooltip="Go to the next unanswered or disputed question"),
        Binding("o", "own", "own checklist", show=False, tooltip="Open your own checklist (YAML)"),
    ]
    DEFAULT_CSS = f"""
    ChecklistsPane #summary {{ padding: 0 2; height: 1; }}
    ChecklistsPane #progress {{ width: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }}
    ChecklistsPane #who {{ width: auto; max-width: 26; padding-left: 1; text-wrap: nowrap; text-overflow: ellipsis; }}
    ChecklistsPane Questions {{ width: 1fr; }}
    ChecklistsPane #radar {{ width: {RADAR_WIDTH}; display: none; }}
    """

    def __init__(self) -> None:
        super().__init__()
        self.menu = Questions()
        self.current = "dataset"
        self._just_answered: Question | None = None
        """Until the user moves the cursor that has gone on from it."""

    def compose(self) -> ComposeResult:
        yield self.tabs
        with Horizontal(id="summary"):
            yield Static(id="progress")
            yield Static(id="who")
        with Horizontal():
            yield self.menu
            yield Static(id="radar")
        yield Static(id="about", classes="aside")

    def on_mount(self) -> None:
        self.watch(self.menu, "highlighted", self._draw_about)

    def on_key(self, event: events.Key) -> None:
        if event.key not in ("m", "d"):
            self._just_answered = None

    def on_click(self) -> None:
        self._just_answered = None

    @property
    def checklist(self) -> Checklist:
        known = self.session.checklists()
        return known.get(self.current) or known["dataset"]

    @property
    def given(self) -> dict[str, Answer]:
        return answers_to(self.session.audit, self.checklist.name)

    @property
    def said(self) -> dict[str, Standing]:
        return standings(self.session.audit, self.checklist.name)

    @cached_property
    def respondent(self) -> Respondent:
        return Respondent(self.app)

    @property
    def question(self) -> Question | None:
        return next((each for each in self.checklist.questions if each.id == self.menu.value), None)

    @property
    def tab(self) -> str:
        return f"{self.current}/{self.menu.value or ''}"

    async def open_tab(self, tab: str) -> None:
        name, _, question = tab.partition("/")
        if name in self.session.checklists():
            self.current, self._just_answered = name, None
            self.menu.filter_by("")
            self.draw()
            self.menu.action_first()
            self.menu.select(question or self._next_open(0))

    def _next_open(self, start: int) -> str | None:
        """The first question from `start` on, wrapping round, that has no confirmed answer or is disputed."""
        questions = self.checklist.questions
        done = {key for key, each in self.said.items() if each.in_force and not (each.counted.carried or each.disputed)}
        return next((q.id for q in (*questions[start:], *questions[:start]) if q.id not in done), None)

    def draw(self) -> None:
        audit, titles = self.session.audit, {}
        for name, checklist in self.session.checklists().items():
            done = sum(bool(a.answer) and not a.carried for a in answers_to(audit, name).values())
            titles[name] = f"{SHORT_TITLES.get(name, checklist.title)} {done}/{len(checklist.questions)}"
        self.current = self.checklist.name
        self.tabs.show(titles, self.current)
        self.menu.show(self._rows())
        self.query_one("#progress", Static).update(self._progress())
        name = self.respondent.name
        who = Text.assemble(("w ", "bold cyan"), plain(f"as {name}") if name else plain("your name", "dim"))
        self.query_one("#who", Static).update(who)
        self._draw_about()
        self._draw_radar()

    def _score(self, category: str, metric: str = "score") -> str:
        found = self.session.audit.select("checklist", variant=self.current, item=category, metric=metric)
        return f"{found[0].value:.0%}" if found and found[0].value is not None else ""

    def _progress(self) -> Text:
        given = [answer for answer in self.given.values() if answer.answer]
        if not given:
            return plain("One key answers and moves on. Each answer is saved at once.", "dim")
        line = plain(f"Score {self._score('')}")
        if len(given) < len(self.checklist.questions):
            line.append(" so far")
        if disputed := sum(each.disputed for each in self.said.values()):
            return line.append(f". {disputed} disputed ({self._unequal}): enter settles one.", "yellow")
        if carried := sum(answer.carried for answer in given):
            return line.append(f". {carried} carried over (?): enter confirms one.", "yellow")
        if any(answer.answer == "n/a" for answer in given) and self._score("", "score_applicable"):
            line.append(f", {self._score('', 'score_applicable')} without n/a")
        return line.append(". Self-declared.", "dim")

    def _rows(self) -> Iterator[Choice]:
        said, category = self.said, None
        for question in self.checklist.questions:
            if question.category != category:
                category = question.category
                yield Choice(None, category, self._score(category))
            standing = said.get(question.id) or Standing((Answer("", "", ""),))
            answer = standing.counted
            word = f"{answer.answer or '·'}{'?' if answer.carried else ''}".ljust(7)
            marks = {
                self._unequal: standing.disputed,
                "!": self._objection(question),
                "*": any(each.grounds for each in standing.answers),
            }
            mark = (next((mark for mark, holds in marks.items() if holds), " "), "bold yellow")
            label = Text.assemble(plain(word, STYLES.get(answer.answer, "dim")), mark, " ", plain(question.text))
            yield Choice(question.id, label)

    @property
    def _unequal(self) -> str:
        return "#" if self.app.ascii else "≠"

    def _objection(self, question: Question) -> Note | None:
        about = ("checklist", self.current, question.id)
        found = (f for f in self.session.audit.findings if (f.dimension, f.variant, f.item) == about)
        return next((Note(finding.message, finding) for finding in found), None)

    def _draw_about(self) -> None:
        parts: list[str | Text] = []
        if question := self.question:
            standing, figures = self.said.get(question.id), evidence(self.session.audit, question)
            parts = [plain(question.text, "bold")]
            if self._objection(question):
                parts.append(plain("The answer is yes, but what was measured speaks against it.", "bold yellow"))
            parts += _said(standing) if standing else ()
            for figure in figures[:2]:
                measured = plain(f"{name_in_words(self.session.audit, figure)} {show(figure.metric, figure.value)} ")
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

    def _give(self, answer: Answer) -> None:
        self.respondent.keep(with_answers(self.session.audit, self.checklist, [answer]))

    def _answer(self, question: Question, word: str) -> None:
        own, before = self.respondent.own(self.checklist, question), self.said.get(question.id)
        if before and before.counted.carried and before.counted.answer == word and not own.grounds:
            # To confirm an answer is to confirm what it rests on.
            own = own._replace(note=before.counted.note, document=before.counted.document)
        was_open = self._next_open(0)
        self.menu.action_move(1)
        self._give(own._replace(answer=word, carried=False, sheet=""))
        standing, self._just_answered = self.said[question.id], question
        if standing.disputed:
            self.app.tell(f"Disputed ({self._unequal}): {standing.said}.")
        elif standing.counted.answer != word:
            self.app.tell(f"That was settled as {standing.counted.answer}. Enter on it settles it anew.")
        elif self._objection(question):
            self.app.tell("What was measured speaks against that yes (marked !).")
        elif was_open and not self._next_open(0):
            self.app.tell("This checklist is complete: s shows its scores, → opens the next.")

    def _withdraw(self, question: Question) -> None:
        own, standing = self.respondent.own(self.checklist, question), self.said.get(question.id)
        if own.answer and own.role != SETTLES:
            self._give(own._replace(answer="", carried=False))
        elif standing and standing.settled:
            self.app.tell("A settled answer stays on record. Enter settles it anew.")
        elif standing and standing.in_force:
            self.app.tell(f"Only your own answer can be taken back. This is by {standing.counted.who}.")

    def _with_question(self, act: Callable[[Question], object]) -> None:
        if question := self.question:
            self.respondent.once_known(lambda: act(question))

    def action_answer(self, word: str) -> None:
        self._with_question(lambda question: self._answer(question, word) if word else self._withdraw(question))

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        standing = self.said.get(event.value)
        if standing and (standing.disputed or (standing.settled and not standing.counted.carried)):
            self._with_question(lambda question: self.respondent.settle(self.checklist, question, standing))
        elif standing and standing.counted.carried:
            self.action_answer(standing.counted.answer)
        else:
            self.action_about()

    def _write(self, field: str, title: str, help: str = "") -> None:
        def ask(question: Question) -> None:
            own = self.respondent.own(self.checklist, question)
            heading = f"{title} for the answer just given" if self._just_answered else title
            dialog = AskText(heading, getattr(own, field), f"{question.text}\n{help}")
            self.app.ask(dialog, lambda text: self._give(own._replace(**{field: text.strip()})))

        # The cursor has gone on by itself, and a note is meant for the answer that was just given.
        self._with_question(lambda question: ask(self._just_answered or question))

    def action_note(self) -> None:
        self._write("note", "Note")

    def action_document(self) -> None:
        self._write("document", "Document", "Its title, path or address, and the page. It is cited, not copied.")

    def action_who(self) -> None:
        self.respondent.ask_name()

    def action_import(self) -> None:
        self.respondent.import_sheet(self.checklist)

    def action_blank(self) -> None:
        self.respondent.write_blank(self.checklist)

    def action_next_open(self) -> None:
        if question := self.question:
            self.menu.select(self._next_open(self.checklist.questions.index(question) + 1))

    def action_about(self) -> None:
        if question := self.question:
            standing = self.said.get(question.id)
            views: list[View | None] = [
                Topic("", heading=question.text),
                self._objection(question),
                section.said_table(standing) if standing else None,
                Note(f"{question.help}\n{_articles(question)}".strip()),
                section.evidence_table(self.session.audit, question, 50),
                Note("Yes scores 2, partly or planned 1, no and n/a 0. Backspace takes your answer back."),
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


def _said(standing: Standing) -> Iterator[Text]:
    """Who answered, and on what grounds."""
    first, *others = standing.answers
    if not others:
        fields = (
            ("By", first.who if first.by or first.sheet else ""),
            ("Note", first.note),
            ("Document", first.document),
        )
        if shown := [Text.assemble((f"{label}: ", "cyan"), plain(text)) for label, text in fields if text]:
            yield Text("  ").join(shown)
        return
    if standing.disputed:
        yield plain(f"Disputed: scored as {standing.counted.answer} until it is settled with enter.", "bold yellow")
    for answer in sorted(standing.answers, key=lambda each: each.role != SETTLES):
        said = plain(answer.answer, STYLES.get(answer.answer, ""))
        label = credit(answer).replace("settled", "Settled", 1) if answer.role == SETTLES else answer.who
        yield Text.assemble(
            plain(f"{label}: ", "cyan"), said, ". " if said and answer.grounds else "", plain(answer.grounds)
        )


def _articles(question: Question) -> str:
    return f"EU AI Act: {', '.join(question.articles)}" if question.articles else ""
