"""The stages of a process, from a column for each, or from one status column."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from audit_core.counting import hiring_suggestions as suggest
from audit_core.counting.suggestions import ranked_for
from audit_core.errors import InputError
from audit_core.settings import Settings, editing, selection_editing

from ..session import Session
from ..widgets.dialogs import Ask, Choose
from ..widgets.menu import Choice
from ..widgets.text import paragraphs, plain
from .base import BaseApp
from .counted import CountedList, look_up
from .ordering import OrderedList
from .roles import free_columns

if TYPE_CHECKING:
    from audit_core.counting.column_values import Passes

ANOTHER_SOURCE = "another source"
MOST_STAGE_VALUES = 6


def _passed(each: "Passes") -> str:
    return f"{each.passed:,} of {each.judged:,} passed" + (f", {each.passed / each.judged:.0%}" if each.judged else "")


class StageColumns(OrderedList):
    """Closes with the settings, or with ANOTHER_SOURCE."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "values", "other values pass"),
        Binding("o", "another", "one status column"),
    ]

    def __init__(self, ticked: Sequence[str]) -> None:
        super().__init__("Stages", "Tick the columns that say who passed a stage, first stage first.")
        free = free_columns(self.session, "stage")
        profile = self.session.profile
        self.dated = [each.name for each in profile if each.kind == "date" and each.blanks]
        few = [each.name for each in ranked_for("prediction", profile) if each.distinct <= MOST_STAGE_VALUES]
        self.ticked, self.offered = (
            list(ticked),
            [*ticked, *(name for name in dict.fromkeys(few + self.dated) if name in free and name not in ticked)],
        )

    def _unconfirmed(self) -> Settings:
        return selection_editing.with_stages(self.session.settings, self.ticked, self.session.columns, self.dated)

    def answer(self) -> Settings:
        spelled = (name for name in self.ticked if name not in self.dated)
        settings, passing = self._unconfirmed(), suggest.passing_values(self.session.profile, spelled)
        return settings if settings.outcome or not passing else selection_editing.helped_by(settings, passing)

    def written(self) -> Settings | None:
        """Only Enter says what passes."""
        return self._unconfirmed() if self.touched else None

    def draw(self) -> None:
        self._show([])
        settings = self.answer().implied()
        if not (self.ticked and settings.outcome):
            self.say("Enter goes on to ask which values pass." if self.ticked else "No stage is ticked.")
            return
        means = "passed" if settings.helps else "was held back"
        said = [f"{' or '.join(settings.outcome)} means that the person {means}"] * any(
            not s.listing for s in settings.stage
        )
        said += ["a date means that the person passed"] * any(each.is_dated for each in settings.stage)
        self.say(f"Enter confirms that {', and '.join(said)}.")
        self.count(lambda values: values.passes(settings), self._show)

    def _show(self, passes: Sequence["Passes"]) -> None:
        details: dict[str, str | Text] = {name: self.session.described(name) for name in self.offered}
        details |= {name: plain(_passed(each), "cyan") for name, each in zip(self.ticked, passes, strict=False)}
        self.menu.show(self.rows(self.offered, details))

    def action_tick(self) -> None:
        super().action_tick()
        if self.menu.value in self.ticked:
            self.menu.action_move(1)

    def action_values(self) -> None:
        self.close(editing.without_outcome(self._unconfirmed()))

    def action_another(self) -> None:
        self.close(ANOTHER_SOURCE)


class StatusStages(CountedList):
    """Closes with the settings, or with ANOTHER_SOURCE."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "further(1)", "how far"),
        Binding("left,h", "further(-1)", show=False),
        Binding("m", "unknown", "not known"),
        Binding("w", "names", "name the stages"),
        Binding("o", "another", "other column"),
    ]

    def __init__(self, column: str, found: Sequence[tuple[str, int]]) -> None:
        lead = "Left and right set the last stage that each status passed.\nPress m on one that has no result yet."
        super().__init__(f"How far did each {column} get?", lead)
        self.column, self.found, self.settings = column, dict(found), self.session.settings
        given = [each for each in self.settings.stage if editing.column_of(each, self.session.columns) == column]
        self.names = [each.name for each in given if each.is_status] or list(suggest.USUAL_STAGES)
        self.question = (self.heading, "\n".join(self.found))
        if begun := self.app.unfinished.pop(self.question, ""):
            (self.names, self.reach), self.touched = json.loads(begun), True
        elif any(each.is_status for each in given):
            # One that is in no stage, but reads as if it passed some, may be new in this data.
            reach = selection_editing.reach_of(given, list(self.found))
            doubted = () if self.session.measured else [value for value in reach if suggest.how_far(value)]
            self.reach = {value: far for value, far in reach.items() if far or value not in doubted}
        else:
            self.reach = {value: far for value in self.found if (far := suggest.how_far(value)) is not None}

    @property
    def _known(self) -> list[str]:
        return editing.known_values(self.settings, {self.column: list(self.found.items())}, self.column)

    def _rows(self) -> Iterator[Choice]:
        known, width = set(self._known), len(f"{max(self.found.values(), default=0):,}")
        for value, rows in self.found.items():
            if value not in known:
                far = plain("not known", "dim")
            elif (passed := self.reach.get(value)) is None:
                far = plain("?", "bold yellow")
            else:
                bar = "#" * passed + "·" * (len(self.names) - passed)
                far = plain(f"{bar} {self.names[passed - 1] if passed else 'no stage'}", "cyan")
            yield Choice(value, value or "(blank)", Text.assemble((f"{rows:>{width},}  ", "dim"), far))

    def answer(self) -> Settings:
        known = self._known
        if unsaid := [value for value in known if value not in self.reach]:
            raise InputError(f"Say how far each status with a ? got: {len(unsaid)} to go.")
        reach = {value: self.reach[value] if value in known else 0 for value in self.found}
        return selection_editing.with_statuses(self.settings, self.column, self.names, reach)

    def draw(self) -> None:
        def show(passes: Sequence["Passes"]) -> None:
            width = max(len(each.stage) for each in passes)
            self.say(paragraphs(*(plain(f"{each.stage:<{width}}  {_passed(each)}", "bold") for each in passes)))

        self.menu.show(self._rows())
        try:
            settings = self.answer()
        except InputError as error:
            self.say(f"Stages: {', '.join(self.names)}. {error}")
        else:
            self.count(lambda values: values.passes(settings), show)

    def on_mount(self) -> None:
        self.call_later(self._to_next_open)

    def _to_next_open(self) -> None:
        self.menu.select(next((value for value in self._known if value not in self.reach), None))

    def action_done(self) -> None:
        self._to_next_open()
        super().action_done()

    def action_further(self, step: int) -> None:
        if (value := self.menu.value) is not None:
            self.settings = editing.without_unknown(self.settings, self.column, value)
            self.reach[value] = max(0, min(len(self.names), self.reach.get(value, 0) + step))
            self.redraw()

    def action_unknown(self) -> None:
        if (value := self.menu.value) in self._known:
            self.settings = editing.with_unknown(self.settings, self.column, value)
            self.redraw()

    def action_names(self) -> None:
        def keep(names: list[str]) -> None:
            self.reach, self.names = selection_editing.restaged(self.reach, self.names, names), names
            self.redraw()

        lead = "In order, separated by commas. Add, rename or take out any."
        self.app.ask(Ask("The stages", ", ".join(self.names), lead, selection_editing.stage_names), keep)

    def action_another(self) -> None:
        self.close(ANOTHER_SOURCE)

    def written(self) -> Settings | None:
        try:
            return super().written()
        except InputError:
            # Half an answer cannot be a setting, so it waits for the dialog to be opened again.
            self.app.unfinished[self.question] = json.dumps([self.names, self.reach])
            return None


def suggested_stages(session: Session) -> str:
    if nested := suggest.funnel(session.profile):
        return ", ".join(nested)
    return f"from {status}" if (status := suggest.status_column(session.profile)) else ""


def ask_stages(app: BaseApp, then: Callable[[], object]) -> None:
    """`then` is called once there are stages."""

    def keep(answer: Settings | str) -> None:
        if isinstance(answer, Settings):
            app.revise(answer)
            if answer.stage:
                then()
            return
        free = free_columns(session, "stage")
        statuses = (
            each.name for each in ranked_for("status", session.profile) if each.name in free and each.categories
        )
        choices = [Choice(name, name, session.described(name)) for name in statuses]
        app.ask(Choose("Which column has the status?", [*choices, Choice("", "(a column for each stage)")]), start)

    def start(status: str) -> None:
        if status:
            look_up(
                app, lambda values: values.to_tick(status), lambda found: app.ask(StatusStages(status, found), keep)
            )
        else:
            app.ask(StageColumns(given or nested), keep)

    session = app.session
    stages, free = session.settings.stage, free_columns(session, "stage")
    given = [editing.column_of(each, session.columns) for each in stages if not each.is_status]
    nested = [name for name in suggest.funnel(session.profile) if name in free]
    if given or (nested and not stages):
        start("")
    else:
        start(editing.column_of(stages[0], session.columns) if stages else suggest.status_column(session.profile))
