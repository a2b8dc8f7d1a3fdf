"""Questions to the user. Escape closes one, and never throws away what was typed or ticked."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from audit_core.errors import InputError
from audit_core.result import Audit
from audit_core.secrets import is_address
from audit_core.text import printable
from audit_core.views.types import View

from .browser import Browser
from .field import Field
from .foot import Foot
from .menu import Choice, Menu
from .pane import InApp, paragraphs, plain

SHORT_LIST = 6


class Dialog(InApp, ModalScreen[Any]):
    """A titled box. With the class `tall` it fills the screen."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "back")]

    def __init__(self, title: str, help: str = "") -> None:
        super().__init__()
        self.heading, self.help_text = title, help
        self.hand_over: Callable[[Any], None] = lambda answer: None

    def written(self) -> Any:
        """What the user has written and must not lose, if the dialog is closed by Escape or by quitting."""

    def body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Content(printable(self.heading))  # type: ignore[assignment]
            if self.help_text:
                yield Static(paragraphs(*self.help_text.split("\n")), classes="lead")
            yield from self.body()
        yield Foot()

    def fit(self, menu: Menu, rows: int, below: int = 0) -> None:
        """Make a menu as tall as its rows, or as the screen allows."""
        width, height = self.app.size
        help = paragraphs(*self.help_text.split("\n")).wrap(self.app.console, max(10, min(width, 100) - 8))
        menu.styles.height = max(2, min(rows, height - 4 - below - (len(help) + 1) * bool(self.help_text)))

    def close(self, result: Any = None) -> None:
        # Two keys in one packet can both ask for this, and only the screen on top can be dismissed.
        if self.app.screen is self:
            self.dismiss(result)

    def action_back(self) -> None:
        self.close(self.written())


class Ask(Dialog):
    def __init__(
        self, title: str, value: str = "", help: str = "", check: Callable[[str], object] | None = None
    ) -> None:
        super().__init__(title, help)
        self.given, self.check = value, check

    def body(self) -> ComposeResult:
        self.field = Field(self.shell.unfinished.pop((self.heading, self.given), self.given))
        yield self.field
        yield Static(classes="problem")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            if self.check:
                self.check(event.value)
        except InputError as error:
            self.query_one(".problem", Static).update(plain(str(error), "bold red"))
        else:
            self.close(event.value)

    def action_back(self) -> None:
        self.shell.unfinished[self.heading, self.given] = self.field.value
        super().action_back()


class Choose(Dialog):
    BELOW = 0
    """Lines that a subclass puts under the menu."""
    BINDINGS: ClassVar[list[BindingType]] = [Binding("slash", "", "filter")]

    def __init__(self, title: str, choices: Iterable[Choice], current: Any = None, help: str = "") -> None:
        super().__init__(title, help)
        self.choices, self.current = list(choices), current

    def body(self) -> ComposeResult:
        self.menu = Menu()
        yield self.menu

    def on_resize(self) -> None:
        self.fit(self.menu, len(self.choices) + (len(self.choices) > SHORT_LIST), self.BELOW)

    def on_key(self, event: events.Key) -> None:
        """Typing narrows a long list, as it does the list of files."""
        letter = event.character or ""
        if letter.isalnum() and event.key not in self.active_bindings and len(self.choices) > SHORT_LIST:
            event.stop()
            self.menu.filter_by(letter, typing=True)

    def on_mount(self) -> None:
        self.query_one(Menu).show(self.listed(), self.current)

    def listed(self) -> list[Choice]:
        return self.choices

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        self.chosen(event.value)

    def chosen(self, value: Any) -> None:
        self.close(value)


def ticked_label(ticked: bool, label: object) -> str:
    return f"[{'x' if ticked else ' '}] {label}"


class ChooseMany(Choose):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "tick"),
        Binding("enter", "back", "done", priority=True),
    ]

    def __init__(self, title: str, choices: Iterable[Choice], ticked: Iterable[Any], help: str = "") -> None:
        super().__init__(title, choices, help=help)
        self.ticked = list(ticked)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "back" and any(menu.typing for menu in self.query(Menu)))

    def listed(self) -> list[Choice]:
        return [
            c if c.value is None else c._replace(label=ticked_label(c.value in self.ticked, c.label))
            for c in self.choices
        ]

    def chosen(self, value: Any) -> None:
        if value in self.ticked:
            self.ticked.remove(value)
        elif value is not None:
            self.ticked.append(value)
        self.query_one(Menu).show(self.listed())

    def action_tick(self) -> None:
        self.chosen(self.query_one(Menu).value)

    def action_back(self) -> None:
        self.close(tuple(self.ticked))


class Confirm(Choose):
    def __init__(self, title: str, text: str, yes: str = "Yes", harmless: bool = False) -> None:
        super().__init__(title, [Choice(False, "No, go back"), Choice(True, yes)], harmless, text)


class Problem(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "back", "back")]

    def __init__(self, error: InputError) -> None:
        super().__init__("That did not work")
        self.error = error

    def body(self) -> ComposeResult:
        cause = (plain(line, "bold") for line in self.error.cause.split("\n"))
        yield Static(paragraphs(*cause, *self.error.remedy.split("\n")))


class PickFile(Dialog):
    DEFAULT_CLASSES = "tall"

    def __init__(self, title: str, help: str = "", offers: Iterable[Choice] = ()) -> None:
        super().__init__(title, help)
        self.browser = Browser("Type a path, or pick below")
        self.browser.offers = list(offers)

    def body(self) -> ComposeResult:
        yield self.browser

    def on_browser_picked(self, event: Browser.Picked) -> None:
        self.close(event.value if is_address(event.value) else Path(event.value))


class ShowViews(Dialog):
    """As tall as its content, so that a short one leaves in sight what it is about."""

    DEFAULT_CSS = "ShowViews ViewList { height: auto; max-height: 100%; }"
    DEFAULT_CLASSES = "wide"

    def __init__(self, title: str, views: Iterable[View], audit: Audit | None = None) -> None:
        super().__init__(title)
        self.views, self.audit = list(views), audit

    def body(self) -> ComposeResult:
        from .views import ViewList

        yield ViewList(views=self.views, audit=self.audit)
