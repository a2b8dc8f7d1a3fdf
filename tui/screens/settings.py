"""Settings as rows of a menu. Enter edits one in the way that its declaration calls for."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from audit_core.registry import OPTIONAL
from audit_core.settings import Settings
from audit_core.settings.labels import without_options
from audit_core.settings.option import Setting, declared
from audit_core.settings.specs import MissingValue, said
from audit_core.text import parse_number

from ..widgets.browser import PickFile
from ..widgets.dialogs import Ask, Choose, ChooseMany
from ..widgets.menu import Choice
from ..widgets.text import plain
from .base import BaseApp

SETTINGS = {setting.field: setting for setting in declared(Settings)}
CHECKS = OPTIONAL | {"all": "all of these"}
_HELP = {
    "checks": "These read the rows, and take longer. The checks of a model train a decision tree, "
    "unless you choose another model under More.",
    "stage": "The steps of the process in order, from a yes/no column for each or from one status column. "
    "A stage's rate is those who passed it, of those who reached it.",
    "control": "Does a gap remain among people who are alike in these? The raw gap is shown too, and controls never "
    "clear it.",
    "withdrew": "Those who left of their own accord are counted apart, at the stage where they left.",
    "where": "Audit only some rows: tick values, or give a range. The report says what each condition left out.",
    "date_order": "Whether the day or the month comes first, where dates such as 01/02/2024 leave it open.",
    "unmatched": "A second file, such as self-identification, may cover only some people. Their rows can be kept.",
}
_MEANINGS = CHECKS | {
    "dmy": "the day comes first",
    "mdy": "the month comes first",
    "refuse": "every row must have a partner",
    "keep": "they stay, with blanks",
}
_UNSET = {
    "mitigate": "all models",
    "model_outcome": "as in the data",
    "model_threshold": "the model's own",
    "train": "a part of the audited rows",
    "population": "none: equal shares are the yardstick",
    "date_order": "as the dates show",
}


def help_for(field: str) -> str:
    return _HELP.get(field) or without_options(SETTINGS[field].option.help.removesuffix(" Repeatable."))


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _typed(setting: Setting, text: str) -> Any:
    if isinstance(setting.default, tuple):
        return setting.convert([part.strip() for part in text.split(",")])
    return setting.convert(text)


class SettingRows:
    """Of the session's settings, unless others are given with a way to change them."""

    def __init__(
        self,
        app: BaseApp,
        settings: Settings | None = None,
        change: Callable[..., object] | None = None,
        columns: Sequence[str] | None = None,
    ) -> None:
        self.app, self.settings, self.change = app, settings or app.session.settings, change or app.change
        self.columns = app.session.columns if columns is None else columns

    def row(self, field: str, unset: str = "none") -> Choice:
        value = getattr(self.settings.without_secrets(), field)
        label = SETTINGS[field].label
        row = partial(Choice, field, label, help=help_for(field), action=partial(self._edit, field, label))
        if isinstance(value, bool):
            return row(plain("yes") if value else "no")
        if not value and value == SETTINGS[field].default and (unset != "none" or not isinstance(value, int)):
            return row(_UNSET.get(field, unset))
        if len(SETTINGS[field].option.choices) == 2 and value in _MEANINGS:
            return row(plain(_MEANINGS[value]))
        return row(plain(_as_text(value) if isinstance(value, float) else said(value)))

    def _edit_values(
        self, label: str, values: tuple[MissingValue, ...], help: str, keep: Callable[[Any], None]
    ) -> None:
        """A list, since a value of one column alone could be typed only in the syntax of its option."""

        def chosen(value: MissingValue | str) -> None:
            if isinstance(value, MissingValue):
                keep(tuple(each for each in values if each != value))
            else:
                self.app.ask(Ask(label, "", help), lambda typed: keep((*values, *map(str.strip, typed.split(",")))))

        given = (Choice(each, each.said(), "enter takes it back") for each in values)
        self.app.ask(Choose(label, [Choice("add", "Add a value"), *given], lead=help), chosen)

    def _edit(self, field: str, label: str) -> None:
        def keep(value: Any) -> None:
            self.change(**{field: value})

        setting, value, help = SETTINGS[field], getattr(self.settings, field), help_for(field)
        if setting.option.metavar == "COL":
            choices = [Choice(name, name, self.app.session.described(name)) for name in self.columns]
        else:
            choices = [Choice(name, name, _MEANINGS.get(name, "")) for name in setting.option.choices]
        if isinstance(value, bool):
            keep(not value)
        elif setting.option.spec is MissingValue and value:
            self._edit_values(label, value, help, keep)
        elif choices and isinstance(value, tuple):
            self.app.ask(ChooseMany(label, choices, value, help), keep)
        elif choices:
            unset = [] if setting.default else [Choice("", "(none)")]
            self.app.ask(Choose(label, unset + choices, value, help), keep)
        elif setting.option.metavar == "FILE" and not value:
            self.app.ask(PickFile(label, help), lambda path: keep(str(path)))
        else:
            question = Ask(label, _as_text(value or ""), help, partial(_typed, setting))
            self.app.ask(question.replacing() if parse_number(question.field.value) is not None else question, keep)
