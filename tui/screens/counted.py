"""Dialogs that count rows while the user chooses, and the questions that any count may raise."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from audit_core.errors import DayOrMonth, InputError, StrayText
from audit_core.settings.editing import with_unknown
from audit_core.settings.labels import without_options

from ..widgets.dialogs import ChoiceMenu, Choose, Confirm
from ..widgets.menu import Choice
from ..widgets.text import plain
from .base import BaseApp, SessionDialog

if TYPE_CHECKING:
    from audit_core.counting.column_values import ColumnValues

COUNTING = "Counting the rows"
DATE_ORDERS = [
    Choice("dmy", "The day comes first", "01/02/2026 is 1 February"),
    Choice("mdy", "The month comes first", "01/02/2026 is January 2"),
]
Count = Callable[["ColumnValues"], Any]


def ask_date_order(app: BaseApp, cause: str, then: Callable[[], object]) -> None:
    def keep(order: str) -> None:
        app.change(date_order=order)
        then()

    app.ask(Choose("Which comes first in dates?", DATE_ORDERS, lead=cause), keep)


def failing(app: BaseApp, again: Callable[[], object]) -> Callable[[InputError], None]:
    """For a job that is tried again once the user has said what its fault leaves open."""

    def not_known(error: StrayText) -> None:
        app.revise(with_unknown(app.session.settings, error.column, error.value))
        again()

    def failed(error: InputError) -> None:
        if isinstance(error, DayOrMonth):
            ask_date_order(app, error.cause, again)
        elif isinstance(error, StrayText) and error.value:
            question = Confirm("Does it mean 'not known'?", error.cause, "Yes, in this column, and go on")
            app.ask(question, lambda _: not_known(error))
        else:
            app.fail(error)

    return failed


def look_up(app: BaseApp, count: Count, then: Callable[[Any], object]) -> None:
    """Count first, for a dialog that has nothing to show without it."""

    def done(found: Any) -> None:
        # Someone who has gone on meanwhile must not have a dialog open under their hands.
        if app.screen is screen and app.place() == place:
            then(found)

    screen, place = app.screen, app.place()
    if values := app.session.column_values:
        app.jobs.start(COUNTING, lambda _: count(values), done, failing(app, lambda: look_up(app, count, then)))


class CountingDialog(SessionDialog):
    """Its last lines say what the choices so far come to, or what is wrong with them."""

    DEFAULT_CSS = "CountingDialog .summary { dock: bottom; padding: 1 2 0 2; }"

    def __init__(self, title: str, lead: str = "") -> None:
        super().__init__(title, lead)
        self.summary = Static(classes="summary")

    def say(self, text: str | Text, style: str = "bold") -> None:
        """In place of any count that is still under way."""
        if self.job:
            self.job.cancel()
        self.summary.update(plain(text, style) if isinstance(text, str) else text)

    def refuse(self, error: InputError) -> None:
        self.say(without_options(str(error)), "bold red")

    def count(self, count: Count, show: Callable[[Any], object]) -> None:
        def failed(error: InputError) -> None:
            if isinstance(error, DayOrMonth):
                ask_date_order(self.app, error.cause, lambda: self.count(count, show))
            else:
                self.say(without_options(error.cause), "yellow")

        if values := self.session.column_values:
            self.job = self.app.jobs.start(COUNTING, lambda _: count(values), show, failed)


class TickMenu(ChoiceMenu):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.done", "done")]
    ENTER_HINT = "enter ticks the marked line"


class CountedList(CountingDialog):
    """Enter confirms what is shown, a suggestion included. Escape keeps it only once the user has changed it."""

    def __init__(self, title: str, lead: str) -> None:
        super().__init__(title, lead)
        self.menu, self.touched = TickMenu(), False

    def body(self) -> ComposeResult:
        yield from (self.menu, self.summary)

    def on_mount(self) -> None:
        self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    def answer(self) -> Any:
        """Raises an InputError while something is still open."""
        raise NotImplementedError

    def redraw(self) -> None:
        self.touched = True
        self.draw()

    def action_done(self) -> None:
        try:
            self.close(self.answer())
        except InputError as error:
            self.refuse(error)

    def written(self) -> Any:
        return self.answer() if self.touched else None


class TickList(CountedList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "tick", "tick")]
    ticked: list[Any]

    def action_tick(self) -> None:
        if (value := self.menu.value) in self.ticked:
            self.ticked.remove(value)
        elif value is not None:
            self.ticked.append(value)
        self.redraw()

    def on_menu_chosen(self) -> None:
        self.action_tick()
