"""Conditions on rows, for the scope and for withdrawals: ticked values, or a range."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Label

from audit_core.counting.ages import check_century, is_birth
from audit_core.counting.dates import lacks_century
from audit_core.counting.hiring_suggestions import withdrawal_column, withdrawals
from audit_core.counting.suggestions import ranked_for
from audit_core.errors import InputError
from audit_core.settings import editing
from audit_core.settings.conditions import COMPARISONS, IS, IS_NOT, Condition
from audit_core.settings.scope_editing import LOWER, UPPER, exchanged, limits_of, listing_of, values_of
from audit_core.text import counted, level_order, parse_number

from ..widgets.dialogs import Choose
from ..widgets.field import Field
from ..widgets.menu import Choice, Menu, ticked_label
from .ages import ask_day, whole_date
from .base import BaseApp
from .counted import CountingDialog, TickList, look_up

if TYPE_CHECKING:
    from audit_core.counting.column_values import Matches

SCOPE, WITHDREW = "where", "withdrew"
OTHER_COLUMN = "other column"


def _outcome(field: str, found: "Matches") -> str:
    if field == SCOPE:
        return f"Keeps {found.every:,} of {counted(found.total, 'row')}."
    return f"{found.some:,} of {counted(found.total, 'row')} are withdrawals."


class ValueTicks(TickList):
    """Closes with a list of one condition or none, or with OTHER_COLUMN."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "turn", "keep or leave out"),
        Binding("o", "another", "other column"),
    ]

    def __init__(self, field: str, column: str, found: Sequence[tuple[str, int]], given: Condition | None) -> None:
        super().__init__(f"Scope: {column}" if field == SCOPE else f"Who withdrew, by {column}?", " ")
        self.field, self.column, self.found, self.given = field, column, dict(found), given
        self.sign = given.sign if given else IS
        suggested = withdrawals(column, self.found) if field == WITHDREW else []
        self.ticked = values_of(given.listing, self.found) if given else suggested
        in_order = sorted(self.found, key=level_order) if field == SCOPE else self.found
        self.offered = list(dict.fromkeys([*self.ticked, *in_order]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"turn": self.field == SCOPE, "another": not self.given}.get(action, True)

    def answer(self) -> list[Condition]:
        return [Condition(self.column, self.sign, listing_of(self.ticked, self.found))] if self.ticked else []

    def _rows(self) -> Iterator[Choice]:
        for value in self.offered:
            rows = counted(self.found[value], "row") if value in self.found else "not among the values here"
            yield Choice(value, ticked_label(value in self.ticked, value or "(blank)"), rows)

    def draw(self) -> None:
        from audit_core.counting.column_values import MOST_OFFERED

        if self.field == WITHDREW:
            lead = f"Tick the values that mean that the person {'left' if self.sign == IS else 'did not leave'} "
            lead += "of their own accord. Whoever withdrew counts as neither passed nor held back."
        else:
            lead = f"Tick the values to {'keep' if self.sign == IS else 'leave out'}."
        if len(self.found) >= MOST_OFFERED:
            lead += f" These are the {MOST_OFFERED:,} commonest."
        self.lead.update(lead)
        self.menu.show(self._rows())
        if conditions := self.answer():
            self.count(
                lambda values: values.matches(self.session.settings, conditions),
                lambda found: self.say(_outcome(self.field, found)),
            )
        else:
            self.say("Nothing is ticked, so this is no condition.", "dim")

    def action_turn(self) -> None:
        self.sign = IS_NOT if self.sign == IS else IS
        self.redraw()

    def action_another(self) -> None:
        self.close(OTHER_COLUMN)


class RangeDialog(CountingDialog):
    """Closes with a condition for each limit that is filled in."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,up", "other_end", "other end", key_display="↑↓"),
    ]
    DEFAULT_CSS = "RangeDialog Label { padding: 0 2; }"

    def __init__(self, column: str, is_date: bool, given: Sequence[Condition], of_births: bool, age_on: str) -> None:
        example = "Write dates as 2026-07-01." if is_date else "Write numbers as 2500 or 2.5."
        super().__init__(f"A range of {column}", f"{example} Either end can stay empty.")
        self.column, self.is_date, self.of_births, self.age_on = column, is_date, of_births, age_on
        self.ends: dict[str, Field] = {}
        for signs in (LOWER, UPPER):
            own = next((each for each in given if each.sign in signs), Condition(column, signs[0], ""))
            self.ends[own.sign] = Field(self.app.unfinished.pop((self.heading, own.sign), own.listing))

    def body(self) -> ComposeResult:
        days = {">=": "on or after", ">": "after", "<=": "on or before", "<": "before"}
        for sign, end in self.ends.items():
            yield Label((days if self.is_date else COMPARISONS)[sign].capitalize())
            yield end
        yield self.summary

    def _limit(self, typed: str) -> str:
        if self.of_births:
            check_century(typed)
        if self.is_date:
            return whole_date(typed, self.session.settings.date_order)
        if parse_number(typed) is None:
            raise InputError(f"'{typed}' is no number.", "Write it as 2500 or 2.5.")
        return typed

    def _conditions(self) -> list[Condition]:
        typed = {sign: end.value.strip() for sign, end in self.ends.items()}
        return [Condition(self.column, sign, self._limit(text)) for sign, text in typed.items() if text]

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        try:
            conditions = self._conditions()
        except InputError:
            self.say("")  # It may be half typed. Enter says what is wrong.
            return
        if conditions:
            self.count(
                lambda values: values.matches(self.session.settings.updated({"age_on": self.age_on}), conditions),
                lambda found: self.say(_outcome(SCOPE, found)),
            )
        else:
            self.say("With neither end, this is no condition.", "dim")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            conditions = self._conditions()
        except InputError as error:
            self.refuse(error)
            return
        if event.input is next(iter(self.ends.values())):
            self.focus_next()
        else:
            self.close(conditions)

    def action_other_end(self) -> None:
        self.focus_next()

    def action_back(self) -> None:
        self.app.unfinished |= {(self.heading, sign): end.value for sign, end in self.ends.items() if end.value}
        super().action_back()


class ConditionList(CountingDialog):
    """Each change is saved at once."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("backspace,delete", "remove", "remove")]

    def __init__(self, field: str) -> None:
        leads = {
            SCOPE: "A row is audited if it meets every condition.",
            WITHDREW: "Whoever meets any of these withdrew.",
        }
        super().__init__("Scope" if field == SCOPE else "Who withdrew?", leads[field])
        self.conditions, self.menu = Conditions(self.app, field, self._draw), Menu()

    def body(self) -> ComposeResult:
        yield from (self.menu, self.summary)

    def on_mount(self) -> None:
        self._draw()

    def _draw(self) -> None:
        def show(found: "Matches") -> None:
            self._list([counted(rows, "row") for rows in found.each])
            self.say(_outcome(self.conditions.field, found))

        given = self.conditions.given
        self._list([""] * len(given))
        self.say("")
        if given:
            self.count(lambda values: values.matches(self.session.settings, given), show)

    def _list(self, sizes: Sequence[str]) -> None:
        conditions = self.conditions
        rows = [
            Choice(each, each.said(), size, action=partial(conditions.edit, each))
            for each, size in zip(conditions.given, sizes, strict=True)
        ]
        add, done = Choice("add", "Add a condition", action=conditions.add), Choice("done", "Done", action=self.close)
        self.menu.show([*rows, add, done])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "remove" or isinstance(self.menu.value, Condition)

    def action_remove(self) -> None:
        self.conditions.keep([self.menu.value], [])


class Conditions:
    """The questions that add or change one of a setting's conditions. `then` follows any answer."""

    def __init__(self, app: BaseApp, field: str, then: Callable[[], object]) -> None:
        self.app, self.session, self.field, self.then = app, app.session, field, then

    @property
    def given(self) -> tuple[Condition, ...]:
        return self.session.settings.where if self.field == SCOPE else self.session.settings.withdrew

    def ask(self) -> None:
        if self.given:
            self.app.push_screen(ConditionList(self.field))
        elif self.field == WITHDREW and (column := withdrawal_column(self.session.profile)):
            self._tick(column)
        else:
            self.add()

    def add(self) -> None:
        ranked = ranked_for("status" if self.field == WITHDREW else "", self.session.profile)
        names = [each.name for each in ranked] or self.session.columns
        title = "Which column says who withdrew?" if self.field == WITHDREW else "Keep rows by which column?"
        self.app.ask(Choose(title, (Choice(name, name, self.session.described(name)) for name in names)), self._about)

    def edit(self, condition: Condition) -> None:
        column = editing.column_of(condition, self.session.columns)
        if condition.sign in COMPARISONS:
            self._range(column, limits_of([condition, *self.given], column, self.session.columns))
        else:
            self._tick(column, condition)

    def keep(self, old: Sequence[Condition], new: Sequence[Condition] | str) -> None:
        if isinstance(new, str):
            self.add()
        else:
            self.app.change(**{self.field: exchanged(self.given, old, new)})
            self.then()

    def _about(self, column: str) -> None:
        profile = next((each for each in self.session.profile if each.name == column), None)
        limits = limits_of(self.given, column, self.session.columns)
        if self.field == WITHDREW or not profile or profile.kind not in ("number", "date") or profile.distinct <= 2:
            self._tick(column)
        else:
            ways = [
                Choice(partial(self._range, column, limits), "Give a range"),
                Choice(partial(self._tick, column), "Tick values"),
            ]
            self.app.ask(Choose(f"Which rows, by {column}?", ways), lambda way: way())

    def _tick(self, column: str, given: Condition | None = None) -> None:
        def ask(found: Sequence[tuple[str, int]]) -> None:
            self.app.ask(ValueTicks(self.field, column, found, given), partial(self.keep, [given] if given else []))

        look_up(self.app, lambda values: values.to_tick(column), ask)

    def _range(self, column: str, given: Sequence[Condition]) -> None:
        is_date = any(each.name == column and each.kind == "date" for each in self.session.profile)
        is_date = any(parse_number(each.listing) is None for each in given) if given else is_date
        table, settings = self.session.table, self.session.settings
        of_births = bool(is_date and table and is_birth(table, settings, column))
        examples = (text for each in self.session.profile if each.name == column for text in each.examples)

        def ask(day: str) -> None:
            def keep(new: Sequence[Condition]) -> None:
                if new:
                    self.app.change(age_on=day)
                self.keep(given, new)

            self.app.ask(RangeDialog(column, is_date, given, of_births, day), keep)

        if of_births and not settings.age_on and any(map(lacks_century, examples)):
            ask_day(self.app, column, ask)
        else:
            ask(settings.age_on)
