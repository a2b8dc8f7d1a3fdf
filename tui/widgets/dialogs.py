"""Questions to the user. Escape closes one, and never throws away what was typed or ticked."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from textual import events, getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from audit_core.errors import InputError
from audit_core.settings.labels import without_options

from .field import Field
from .footer import TwoLineFooter
from .host import WidgetHost
from .menu import Choice, Menu, ticked_label
from .text import paragraphs, plain

SHORT_LIST = 6


class Dialog(ModalScreen[Any]):
    """A titled box. With the class `tall` it fills the screen."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "back")]
    app = getters.app(WidgetHost)

    def __init__(self, title: str, lead: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.heading = title
        self.lead = Static(paragraphs(*lead.split("\n")), classes="lead")
        self.lead.display = bool(lead)
        self.hand_over: Callable[[Any], None] = lambda answer: None

    def written(self) -> Any:
        """What the user has written and must not lose, if the dialog is closed by Escape or by quitting."""

    def body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = plain(self.heading)
            yield self.lead
            yield from self.body()
        yield TwoLineFooter()

    def close(self, result: Any = None) -> None:
        # Two keys in one packet can both ask for this, and only the screen on top can be dismissed.
        if self.app.screen is self:
            self.leave()
            self.dismiss(result)

    def leave(self) -> None:
        """Called once, as the dialog closes."""

    def action_back(self) -> None:
        self.close(self.written())


class Ask(Dialog):
    """Closes with what `accept` makes of the text, or stays open and shows its objection."""

    def __init__(
        self, title: str, value: str = "", lead: str = "", accept: Callable[[str], Any] = str, secret: bool = False
    ) -> None:
        super().__init__(title, lead)
        self.question, self.accept = (title, value), accept
        self.field = Field(self.app.unfinished.pop(self.question, value))
        self.field.password = secret

    def replacing(self) -> "Ask":
        """With its value selected, so that what is typed takes its place."""
        self.field.select_on_focus = True
        return self

    def body(self) -> ComposeResult:
        yield self.field
        yield Static(classes="objection")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.close(self.accept(event.value))
        except InputError as error:
            self.query_one(".objection", Static).update(plain(without_options(str(error)), "bold red"))

    def action_back(self) -> None:
        if self.written() is None and not self.field.password:
            self.app.unfinished[self.question] = self.field.value
        super().action_back()


class ChoiceMenu(Menu):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("slash", "filter", "filter")]

    def on_key(self, event: events.Key) -> None:
        """Typing narrows a long list, as it does the list of files."""
        starts = not self.typing and (event.character or "").isalnum() and event.key not in self.screen.active_bindings
        if starts and len(self.choices) > SHORT_LIST:
            event.stop().prevent_default()
            self.filter_by(event.character or "", typing=True)


class Choose(Dialog):
    def __init__(self, title: str, choices: Iterable[Choice], current: Any = None, lead: str = "") -> None:
        super().__init__(title, lead)
        self.menu = ChoiceMenu(choices, current)

    def body(self) -> ComposeResult:
        yield self.menu

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        self.chosen(event.value)

    def chosen(self, value: Any) -> None:
        self.close(value)


class ChooseMany(Choose):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "tick"),
        Binding("enter", "back", "done", priority=True),
    ]

    def __init__(self, title: str, choices: Iterable[Choice], ticked: Iterable[Any], lead: str = "") -> None:
        self.choices, self.ticked = list(choices), list(ticked)
        super().__init__(title, self._rows(), lead=lead)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "back" and self.menu.typing)

    def _rows(self) -> list[Choice]:
        return [each._replace(label=ticked_label(each.value in self.ticked, each.label)) for each in self.choices]

    def chosen(self, value: Any) -> None:
        if value in self.ticked:
            self.ticked.remove(value)
        else:
            self.ticked.append(value)
        self.menu.show(self._rows())

    def action_tick(self) -> None:
        self.menu.action_select()

    def action_back(self) -> None:
        self.close(tuple(self.ticked))


class Confirm(Choose):
    """A no is the same as going back."""

    def __init__(self, title: str, text: str, yes: str, harmless: bool = False, no: str = "No, go back") -> None:
        super().__init__(title, [Choice(False, no), Choice(True, yes)], harmless, text)

    def chosen(self, value: bool) -> None:
        self.close(value or None)


class ErrorDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "back", "back")]

    def __init__(self, error: InputError) -> None:
        super().__init__("That did not work")
        self.error = error

    def body(self) -> ComposeResult:
        cause = (plain(line, "bold") for line in without_options(self.error.cause).split("\n"))
        yield Static(paragraphs(*cause, *without_options(self.error.remedy).split("\n")))
