"""Choosing the controls, and how the numbers of each enter the comparison."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from audit_core.counting import control_suggestions
from audit_core.counting.names import may_hold_codes
from audit_core.counting.suggestions import is_birth_date
from audit_core.settings import editing
from audit_core.settings.control_editing import with_control_as, with_controls
from audit_core.settings.kinds import PAY, AuditKind
from audit_core.settings.specs import CODES, GroupBy
from audit_core.text import listed

from ..widgets.dialogs import Ask, Choose
from ..widgets.menu import Choice
from ..widgets.text import plain
from .base import BaseApp
from .groups import CUTS_HELP
from .roles import ALSO_A_CONTROL, ColumnTicks, column_choices, columns_of, suggestion, taken_columns
from .settings import SETTINGS, help_for

CONTROL = "control"
TICKS_HELP = "Tick legitimate factors, known before the decision. One that is itself biased hides part of a gap."
NUMBERS_HELP = "As a number, each step up counts the same. As codes or bands, each has an effect of its own."
NUMBER, BANDS = "number", "bands"


def _form(control: GroupBy) -> str:
    return control.said().removeprefix(control.column).strip() or "as a number"


class ControlRows:
    """`given` is called once the controls have been answered."""

    def __init__(self, app: BaseApp, kind: AuditKind, given: Callable[[], object]) -> None:
        self.app, self.session, self.kind, self.given = app, app.session, kind, given

    @property
    def likely(self) -> list[str]:
        """A column with another role may be a control, but of those only the worker category is suggested."""
        used = taken_columns(self.session, CONTROL).union(*(columns_of(self.session, role) for role in ALSO_A_CONTROL))
        found = [each for each in control_suggestions.controls(self.session.profile, self.kind) if each not in used]
        # Workers are not alike if they do different work.
        return [*columns_of(self.session, "within"), *found] if self.kind is PAY else found

    @property
    def _numbers(self) -> list[GroupBy]:
        numbers = {
            each.name for each in self.session.profile if each.is_quantity or re.search(r"\d", "".join(each.examples))
        }
        given, columns = self.session.settings.control, self.session.columns
        return [each for each in given if each.cuts or each.kind or editing.column_of(each, columns) in numbers]

    def rows(self) -> Iterator[Choice]:
        given = plain(", ".join(each.column for each in self.session.settings.control))
        likely = self.likely if CONTROL in self.kind.main else []
        offer = suggestion(listed(likely, 3)) if likely else "compare people who are alike in legitimate factors"
        yield Choice(CONTROL, SETTINGS[CONTROL].label, given or offer, help_for(CONTROL), self._ask)
        if numbers := self._numbers:
            divided = plain("; ".join(each.said() for each in numbers if each.cuts or each.kind))
            detail = divided or "as numbers; enter for codes or bands"
            yield Choice("control numbers", "  Their numbers", detail, NUMBERS_HELP, self._ask_which)

    def _ask(self) -> None:
        def keep(chosen: Sequence[str]) -> None:
            self.app.revise(with_controls(self.session.settings, chosen, self.session.columns, coded))
            self.given()

        def means(ticked: list[str]) -> str:
            return f"Groups are also compared among people alike in {listed(ticked, 6)}."

        coded = {
            e.name for e in self.session.profile if e.kind == "number" and e.distinct > 2 and may_hold_codes(e.name)
        }
        now, likely = columns_of(self.session, CONTROL), self.likely
        births = {each.name for each in self.session.profile if is_birth_date(each)}
        left_out = (taken_columns(self.session, CONTROL) | births).difference(now)
        offered = column_choices(self.session, CONTROL, left_out, now + likely)
        title = f"{SETTINGS[CONTROL].label}: what may rightly make a difference"
        self.app.ask(ColumnTicks(title, TICKS_HELP, offered, now or likely, means), keep)

    def _ask_which(self) -> None:
        if len(numbers := self._numbers) == 1:
            self._ask_form(numbers[0])
        else:
            choices = (Choice(each, each.column, _form(each)) for each in numbers)
            self.app.ask(Choose("Which control?", choices, lead=NUMBERS_HELP), self._ask_form)

    def _ask_form(self, control: GroupBy) -> None:
        def keep(changed: GroupBy) -> None:
            self.app.revise(with_control_as(self.session.settings, changed))

        def chosen(form: str) -> None:
            if form == BANDS:
                cuts = control.listed_cuts or control.kind.replace(CODES, "")
                self.app.ask(Ask(f"Cut {column} at", cuts, CUTS_HELP, partial(editing.divided, column)), keep)
            else:
                keep(GroupBy(column, kind=CODES if form == CODES else ""))

        column = control.column
        forms = [
            Choice(NUMBER, "A number", "each step up counts the same"),
            Choice(CODES, "Codes", "each value is a category of its own"),
            Choice(BANDS, "Bands", "at cuts that you type, or at its quartiles"),
        ]
        now = CODES if control.kind == CODES else BANDS if control.cuts or control.kind else NUMBER
        self.app.ask(Choose(f"How does {column} count?", forms, now, self.session.described(column)), chosen)
