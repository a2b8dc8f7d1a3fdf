"""One protected attribute's groups: bands, joins and the reference."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.counting.suggestions import gives_ages
from audit_core.counting.ticks import SEVERAL
from audit_core.result import MISSING
from audit_core.result.words import Words
from audit_core.settings import Settings, editing
from audit_core.text import counted, listed

from ..widgets.dialogs import Ask
from ..widgets.menu import Choice, Menu, ticked_label
from ..widgets.text import plain
from .base import SessionDialog
from .counted import failing
from .outcome import ValueMenu
from .words import ask_group_name

if TYPE_CHECKING:
    from audit_core.counting.groups import Grouping

CUTS_HELP = "25, 45 gives the bands <25, 25 to <45 and >=45. Or type quartiles, or codes for a group per number."
AGES_HELP = "Ages in years: 25, 40 gives the bands <25, 25 to <40 and >=40."


class GroupsDialog(SessionDialog):
    DEFAULT_CLASSES = "tall"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "bands", "bands"),
        Binding("space", "tick", "tick"),
        Binding("g", "join", "join"),
        Binding("s", "several", "join all with several ticks"),
        Binding("u", "undo", "undo join"),
        Binding("r", "reference", "reference"),
        Binding("w", "name", "name it"),
        Binding("m", "unknown", "not known"),
    ]

    def __init__(self, column: str) -> None:
        super().__init__(f"The groups of {column}", "Counting…")
        self.column, self.menu = column, ValueMenu()
        self.groups: list[tuple[str, int]] = []
        self.edges: tuple[float, ...] = ()
        self.unknown: tuple[str, ...] = ()
        self.ticked: list[str] = []
        self.has_several = False

    def body(self) -> ComposeResult:
        yield self.menu

    def on_mount(self) -> None:
        self._try(self.session.settings)

    def _try(self, settings: Settings) -> None:
        """Settings are kept only once the groups could be made with them."""
        column_values, changes = self.session.column_values, settings != self.session.settings
        typed = editing.protected_by_column(settings, self.session.columns)[self.column]

        def done(found: "tuple[list[tuple[str, int]], Grouping]") -> None:
            (self.groups, grouping), self.ticked = found, []
            self.edges, self.unknown = grouping.edges, grouping.unknown
            self.has_several = any(";" in group for group, _ in self.groups)
            if changes:
                self.app.revise(settings)
            if self.is_attached:
                self._draw()

        def again() -> None:
            now = self.session.settings
            missing = dict.fromkeys((*settings.missing, *now.missing))
            self._try(settings.updated({"date_order": now.date_order, "missing": tuple(missing)}))

        if column_values:
            failed = failing(self.app, again)
            job = self.app.jobs.start(
                "Counting the groups", lambda _: column_values.groups(settings, typed), done, failed
            )
            # A change is kept even if the dialog is left before it has been counted.
            self.job = None if changes else job

    @property
    def _cuts(self) -> str:
        return editing.protected_by_column(self.session.settings, self.session.columns)[self.column].listed_cuts

    @property
    def _is_age(self) -> bool:
        return any(each.name == self.column and gives_ages(each) for each in self.session.profile)

    @property
    def _reference(self) -> str:
        return editing.reference_of(self.session.settings, self.column)

    def _joined(self, group: str) -> list[str]:
        joins = editing.joins_of(self.session.settings, self.column)
        return [value for join in joins if join.name == group for value in join.values]

    def _rows(self) -> Iterator[Choice]:
        total, words = sum(rows for _, rows in self.groups), Words(self.session.settings)
        for group, rows in self.groups:
            size = f"{counted(rows, 'row'):>{len(counted(total, 'row'))}} {rows / (total or 1):6.1%}  "
            marks = Text.assemble(size, ("reference  " if group == self._reference else "", "bold cyan"))
            marks.append("not known  " if group in self.unknown else "", "yellow")
            if (name := words.group(self.column, group)) != group:
                marks.append_text(plain(f"{name}  ", "cyan"))
            label = ticked_label(group in self.ticked, group)
            yield Choice(group, label, marks.append_text(plain(",".join(self._joined(group)), "dim")))

    def _draw(self) -> None:
        lead = "Tick values with space and press g to join them. "
        if self.edges:
            lead = (
                "b sets the cuts. "
                if self._cuts
                else "Cut into quartiles; b sets your own cuts, or says that these are codes. "
            )
        if self._is_age:
            lead = f"Age in whole years on {self.session.settings.age_on}; {lead}"
        if not self._reference:
            lead += "The group that is treated best becomes the reference, unless you choose one with r."
        self.lead.update(plain(lead or f"The others are compared with {self._reference}."))
        self.menu.show(self._rows())
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        group = self.menu.value
        is_text = any(each.name == self.column and each.kind != "number" for each in self.session.profile)
        joinable = group not in (None, MISSING) and bool(self._cuts or not self.edges)
        return {
            "bands": bool(self.edges) or not is_text or self._is_age,
            "several": self.has_several,
            "tick": joinable,
            "join": joinable or bool(self.ticked),
            "undo": bool(group and self._joined(group)),
            "unknown": joinable and not (self.edges or self._joined(group)),
            "name": group not in (None, MISSING),
            "reference": group not in (None, MISSING),
        }.get(action, True)

    def action_bands(self) -> None:
        cut, help = (editing.with_ages_cut, AGES_HELP) if self._is_age else (editing.with_bands, CUTS_HELP)
        banded = partial(cut, self.session.settings, self.session.columns, self.column)
        self.app.ask(Ask(f"Cut {self.column} at", self._cuts, help, banded), self._try)

    def action_tick(self) -> None:
        if self.menu.value in self.ticked:
            self.ticked.remove(self.menu.value)
        else:
            self.ticked.append(self.menu.value)
        self._draw()
        self.menu.action_move(1)

    def action_join(self) -> None:
        groups = self.ticked or [self.menu.value]
        joined = partial(editing.with_join, self.session.settings, self.column, groups=groups)
        self.app.ask(Ask("Name of the group", "", f"For {listed(groups)}.", joined), self._try)

    def action_several(self) -> None:
        joined = partial(editing.with_join, self.session.settings, self.column, groups=[SEVERAL])
        self.app.ask(Ask("Name of the group", "Two or more", "For everyone who ticked several.", joined), self._try)

    def action_undo(self) -> None:
        self._try(editing.without_join(self.session.settings, self.column, self.menu.value))

    def action_reference(self) -> None:
        group = "" if self.menu.value == self._reference else self.menu.value
        self.app.revise(editing.with_reference(self.session.settings, self.column, group))
        self._draw()

    def action_unknown(self) -> None:
        settings = self.session.settings
        self._try(editing.with_unknown(settings, self.column, self.menu.value))
        self.app.tell(f"{self.menu.value} now counts as not known. 'Not known' under Columns takes that back.")

    def action_name(self) -> None:
        def keep(settings: Settings) -> None:
            self.app.revise(settings)
            self._draw()
            self.menu.action_move(1)

        self.session.take_earlier_words()
        groups = [group for group, _ in self.groups]
        self.app.ask(ask_group_name(self.session.settings, self.column, groups, self.menu.value), keep)

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        self.close()
