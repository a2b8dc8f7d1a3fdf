"""Ticking things and putting them in order, as for the outcomes of a decision."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from audit_core.errors import InputError
from audit_core.settings import Settings, editing
from audit_core.settings.scope_editing import values_of
from audit_core.settings.selection_editing import with_classes
from audit_core.text import counted, listed

from ..widgets.menu import Choice
from .counted import TickList


class OrderedList(TickList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("u", "shift(-1)", "move up"), Binding("d", "shift(1)", "down")]

    def rows(self, offered: Iterable[str], details: Mapping[str, str | Text]) -> Iterator[Choice]:
        """Those that are ticked come first, numbered."""
        for place, name in enumerate(self.ticked, 1):
            yield Choice(name, f"[{place}] {name}", details.get(name, ""))
        yield from (Choice(name, f"[ ] {name}", details.get(name, "")) for name in offered if name not in self.ticked)

    def action_shift(self, step: int) -> None:
        if (name := self.menu.value) in self.ticked:
            place = self.ticked.index(name)
            self.ticked.insert(max(0, place + step), self.ticked.pop(place))
            self.redraw()


class OutcomeOrder(OrderedList):
    """Closes with the settings."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("m", "unknown", "not known")]

    def __init__(self, column: str, found: Sequence[tuple[str, int]]) -> None:
        lead = "Tick the outcomes in order, starting with the best for the person. Untick all for no order."
        super().__init__(f"The order of {column}", lead)
        self.column, self.found, self.settings = column, dict(found), self.session.settings
        given = values_of(",".join(self.settings.classes), self.found)
        self.ticked = [value for value in given if value in self._known]

    @property
    def _known(self) -> list[str]:
        return editing.known_values(self.settings, {self.column: list(self.found.items())}, self.column)

    def draw(self) -> None:
        known = self._known
        sizes = {
            value: counted(n, "row") + ("" if value in known else ", not known") for value, n in self.found.items()
        }
        self.menu.show(self.rows(filter(None, self.found), sizes))
        cuts = (f"at least {value}" if at else value for at, value in enumerate(self.ticked[:-1]))
        self.say(f"Judged: {', then '.join(cuts)}" if len(self.ticked) > 1 else "")

    def action_tick(self) -> None:
        if self.menu.value is not None:
            self.settings = editing.without_unknown(self.settings, self.column, self.menu.value)
        if self.menu.value in self._known:
            super().action_tick()
            self.menu.select(next((value for value in self._known if value not in self.ticked), None))

    def action_unknown(self) -> None:
        if (value := self.menu.value) in self._known:
            self.settings = editing.with_unknown(self.settings, self.column, value)
            self.ticked = [each for each in self.ticked if each != value]
            self.redraw()

    def answer(self) -> Settings:
        if self.ticked and (left := [value for value in self._known if value not in self.ticked]):
            raise InputError(f"Give {listed(left)} a place too, or press m if it means that the outcome is not known.")
        return with_classes(self.settings, self.ticked)

    def written(self) -> Settings | None:
        return with_classes(self.settings, self.ticked) if self.touched else None
