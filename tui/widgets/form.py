"""Settings as a list. Enter edits one in the way that its declaration calls for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from audit_core.settings import Settings
from audit_core.settings.option import Setting, declared

from .dialogs import Ask, Choose, ChooseMany, PickFile
from .menu import Choice, Menu
from .pane import InApp, plain

SETTINGS = {setting.field: setting for setting in declared(Settings)}
CHECKS = {
    "consistency": "do similar people have the same label?",
    "proxies": "do other columns give a protected attribute away?",
    "slices": "is some combination of people treated worse?",
    "mitigation": "six ways to lower a model's bias, and what each costs",
    "explanations": "what a model rests on, and why it refuses wrongly",
    "robustness": "how easily small changes flip a model's decision",
    "cost": "a model's CPU time, size, and estimated energy and CO2",
    "all": "all of these",
}
_HELP = {
    "checks": "These read the rows, and take longer. The checks of a model train a decision tree, "
    "unless you choose another model under More."
}
_UNSET = {"mitigate": "all models", "model_outcome": "as in the data"}


class Action(NamedTuple):
    label: str
    callback: Callable[[], object]
    detail: str = ""


def help_for(field: str) -> str:
    return _HELP.get(field) or SETTINGS[field].option.help.removesuffix(" Repeatable.")


def setting_row(settings: Settings, field: str, label: str = "", unset: str = "none") -> Choice:
    value = getattr(settings.without_secrets(), field)
    label = label or SETTINGS[field].name.replace("-", " ").capitalize()
    if isinstance(value, bool):
        return Choice(field, label, plain("yes") if value else "no")
    if not value and value == SETTINGS[field].default and (unset != "none" or not isinstance(value, int)):
        return Choice(field, label, _UNSET.get(field, unset))
    return Choice(field, label, plain(", ".join(value) if isinstance(value, tuple) else str(value)))


def _typed(setting: Setting, text: str) -> Any:
    if isinstance(setting.default, tuple):
        return setting.convert([part.strip() for part in text.split(",")])
    return setting.convert(text)


def edit(
    owner: InApp,
    settings: Settings,
    field: str,
    label: str,
    then: Callable[[Any], object],
    columns: Sequence[str] | None = None,
) -> None:
    """Ask for a setting's new value, and hand it to `then`."""
    setting, value, help = SETTINGS[field], getattr(settings, field), help_for(field)
    columns = owner.session.columns if columns is None else columns
    if setting.option.metavar == "COL":
        choices = [Choice(name, name, owner.session.described(name)) for name in columns]
    else:
        choices = [Choice(name, name, CHECKS.get(name, "")) for name in setting.option.choices]
    ask = owner.shell.ask
    if isinstance(value, bool):
        then(not value)
    elif choices and isinstance(value, tuple):
        ask(ChooseMany(label, choices, value, help), then)
    elif choices:
        unset = [] if setting.default else [Choice("", "(none)")]
        ask(Choose(label, unset + choices, value, help), then)
    elif setting.option.metavar == "FILE" and not value:
        ask(PickFile(label, help), lambda path: then(str(path)))
    else:
        text = ", ".join(value) if isinstance(value, tuple) else str(value or "")
        ask(Ask(label, text, help, partial(_typed, setting)), lambda typed: then(_typed(setting, typed)))


class SettingsForm(InApp, Vertical):
    DEFAULT_CSS = """
    SettingsForm { height: auto; }
    SettingsForm > Static { height: 2; padding: 0 2; }
    """

    def __init__(self, *fields: str, actions: Iterable[Action] = (), labels: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.fields, self.actions, self.labels = fields, list(actions), labels or {}
        self.menu = Menu()

    def compose(self) -> ComposeResult:
        yield self.menu
        yield Static()

    def on_mount(self) -> None:
        self.watch(self.app, "revision", self.draw)

    def _row(self, field: str) -> Choice:
        return setting_row(self.session.settings, field, self.labels.get(field, ""))

    def draw(self) -> None:
        actions = [Choice(n, plain(action.label, "bold"), action.detail) for n, action in enumerate(self.actions)]
        self.menu.styles.height = len(actions) + len(self.fields)
        self.menu.show([*map(self._row, self.fields), *actions])

    def on_menu_moved(self, event: Menu.Moved) -> None:
        event.stop()
        self.query_one(Static).update(plain(help_for(event.value) if event.value in SETTINGS else "", "dim"))

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        event.stop()
        field = event.value
        if isinstance(field, int):
            self.actions[field].callback()
        else:
            label = str(self._row(field).label)
            edit(self, self.session.settings, field, label, lambda value: self.shell.change(**{field: value}))
