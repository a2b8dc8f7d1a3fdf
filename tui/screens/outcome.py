"""Saying which outcome helps or harms the person. No answer is offered as a default."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from audit_core.settings import Settings, editing
from audit_core.settings.editing import ADVERSE, FAVOURABLE, Values
from audit_core.settings.scope_editing import in_scope
from audit_core.text import counted, listed

from ..widgets.dialogs import Dialog
from ..widgets.menu import Choice, Menu
from ..widgets.text import paragraphs, plain
from .base import BaseApp, SessionDialog
from .counted import look_up
from .ordering import OutcomeOrder
from .words import ask_words

COUNTING = "Counting the outcomes"
IN_ORDER = "in order"
STYLES = {FAVOURABLE: "bold green", ADVERSE: "bold red"}


class Outcomes:
    """The outcome columns of the present settings, and the questions that they leave open."""

    def __init__(self, app: BaseApp) -> None:
        self.app, self.session = app, app.session

    def _columns(self) -> list[str]:
        return editing.outcome_columns(self.session.settings, self.session.columns)

    @property
    def _decision(self) -> str:
        return editing.column_of(next(iter(self.session.settings.prediction), ""), self.session.columns)

    def _counted(self) -> Values:
        """Of the outcome columns that have been counted. A value that is out of scope needs no meaning."""
        counted = self.session.column_values.values if self.session.column_values else {}
        scope, columns = self.session.settings.where, self.session.columns
        return {each: in_scope(scope, each, columns, counted[each]) for each in self._columns() if each in counted}

    @property
    def decisions(self) -> list[str]:
        """The decision's known values, once they have been counted."""
        counted = self.session.column_values.values if self.session.column_values else {}
        return editing.known_values(self.session.settings, counted, self._decision) if self._decision in counted else []

    def ask_order(self, then: Callable[[], object] = lambda: None) -> None:
        def keep(settings: Settings) -> None:
            self.app.revise(settings)
            self.ask(then=then)

        if column := self._decision:
            look_up(
                self.app,
                lambda values: values.find_values([column])[column],
                lambda found: self.app.ask(OutcomeOrder(column, found), keep),
            )

    def count(self, then: Callable[[Values], object] = lambda values: None) -> None:
        def done(_: Values) -> None:
            self.app.changed()
            then(self._counted())

        column_values, columns = self.session.column_values, self._columns()
        if column_values and all(column in column_values.values for column in columns):
            then(self._counted())
        elif column_values:
            self.app.jobs.start(COUNTING, lambda _: column_values.find_values(columns), done)

    def preview(self, typed: str) -> str:
        values = self._counted()
        column = editing.column_of(typed, self.session.columns)
        return editing.outcome_preview(self.session.settings, values, column) if values.get(column) else ""

    def summary(self) -> Text:
        settings = self.session.settings
        if not settings.outcome:
            return plain("not said yet", "bold yellow")
        verb = "is" if len(settings.outcome) == 1 else "are"
        words = f"{listed(settings.outcome)} {verb} {FAVOURABLE if settings.helps else ADVERSE}"
        words += f" ({own})" if (own := listed(filter(None, (settings.outcome_name, settings.label_name)))) else ""
        better = "higher" if settings.helps != settings.lower_scores else "lower"
        return plain(f"{words}; a {better} score helps" if settings.score else words)

    def ask(self, always: bool = False, score_changed: bool = False, then: Callable[[], object] = lambda: None) -> None:
        """Ask what is still open, and go on only if nothing is."""
        before = self.session.settings

        def about_values(values: Values) -> None:
            if values and (always or not editing.is_settled(self.session.settings, values)):
                orderable = self._decision in values and len(self.decisions) > 2 and not before.prediction[1:]
                self.app.ask(OutcomeDialog(values, orderable), answered)
            else:
                about_score(True)

        def answered(answer: bool | str) -> None:
            if answer == IN_ORDER:
                self.ask_order(then)
            else:
                about_score(bool(answer))

        def about_score(settled: bool) -> None:
            now = self.session.settings
            # The direction of a score is stored relative to the named outcome, so it does not outlive it.
            unsaid = (not now.outcome and not now.target) or now.helps != before.helps or now.outcome != before.outcome
            if settled and now.score and (always or score_changed or unsaid):
                self.app.ask(ScoreDialog(now.score), score_said)
            elif settled:
                then()

        def score_said(high_helps: bool) -> None:
            self.app.revise(editing.with_score_direction(self.session.settings, high_helps, self.session.columns))
            then()

        self.count(about_values)


class ValueMenu(Menu):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", "done")]


class OutcomeDialog(SessionDialog):
    """Each key is saved at once. Closes with whether every value now has a meaning, or with IN_ORDER."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "mean('favourable')", "favourable (helps)"),
        Binding("a", "mean('adverse')", "adverse (harms)"),
        Binding("m", "mean('not known')", "not known"),
        Binding("o", "order", "put in order"),
        Binding("w", "words", "your words"),
    ]
    DEFAULT_CSS = "OutcomeDialog #preview { dock: bottom; padding: 1 2 0 2; }"

    def __init__(self, values: Values, orderable: bool) -> None:
        help = (
            "Go to a value. Press f if it is good for the person, or a if it is bad.\n"
            "Mark the one that the system predicts: error rates call it positive."
        )
        help += "\nIf they run from best to worst, press o to put them in order." if orderable else ""
        super().__init__("Which outcome helps or harms the person?", help)
        self.values, self.orderable, self.menu = values, orderable, ValueMenu()

    def body(self) -> ComposeResult:
        yield self.menu
        yield Static(id="preview")

    def on_mount(self) -> None:
        self._draw()

    def _rows(self) -> Iterator[Choice]:
        for column, found in self.values.items():
            yield Choice(None, column)
            meaning = editing.effects(self.session.settings, self.values, column)
            width = max((len(counted(rows, "row")) for _, rows in found), default=0) + 1
            for value, rows in found:
                size = counted(rows, "row").rjust(width)
                detail = Text.assemble((size, "dim"), "  ", (meaning[value] or "?", STYLES.get(meaning[value], "")))
                yield Choice((column, value), value or "(blank)", detail)

    def _draw(self) -> None:
        settings = self.session.settings
        self.menu.show(self._rows())
        previews = (f"{c}: {editing.outcome_preview(settings, self.values, c)}" for c in self.values)
        self.query_one("#preview", Static).update(paragraphs(*(plain(line, "bold") for line in previews)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "words":
            return editing.is_settled(self.session.settings, self.values)
        return action != "order" or self.orderable

    def action_order(self) -> None:
        self.close(IN_ORDER)

    def action_words(self) -> None:
        ask_words(self.app)

    def action_mean(self, meaning: str) -> None:
        if self.menu.value:
            column, value = self.menu.value
            self.app.revise(editing.with_meaning(self.session.settings, self.values, column, value, meaning))
            self._draw()

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if editing.is_settled(self.session.settings, self.values):
            self.close(True)
        else:
            self.app.tell("Mark the values with f or a first: the line under them says what is open.")

    def action_back(self) -> None:
        self.close(editing.is_settled(self.session.settings, self.values))


class ScoreDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "say(True)", "a high score helps"),
        Binding("a", "say(False)", "a high score harms"),
    ]

    def __init__(self, column: str) -> None:
        help = (
            f"Is a high value of {column} good or bad for the person?\n \n"
            "Press f if it is favourable, as with a credit rating or a test result.\n"
            "Press a if it is adverse, as with a risk of default or of fraud,\nor a rank where 1 is the best."
        )
        super().__init__("Which way does the score point?", help)

    def action_say(self, high_helps: bool) -> None:
        self.close(high_helps)
