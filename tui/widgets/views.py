"""Any views, with a cursor, a filter, and an explanation of every figure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from audit_core.result import Audit, Finding, Measurement
from audit_core.views.explanation import Topic, details, explanation
from audit_core.views.types import Note, Table, View

from ..render import lines
from .dialogs import ShowViews
from .lines import CursorList, Entry


class ViewList(CursorList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "details"),
        Binding("question_mark", "explain", "explain"),
        Binding("slash", "filter", "filter", show=False, tooltip="Filter this tab"),
    ]

    def __init__(
        self, empty: str = "", id: str | None = None, views: Iterable[View] = (), audit: Audit | None = None
    ) -> None:
        super().__init__(id)
        self.empty, self.views, self.audit = empty, list(views), audit

    def on_mount(self) -> None:
        self.redraw()

    def show(self, views: Iterable[View], audit: Audit | None = None) -> None:
        """With the audit, Enter on a finding also gives the figures behind it."""
        before, self.views, self.audit = self.views, list(views), audit
        if self.views != before or not self.views:
            self.redraw()

    @property
    def figures(self) -> tuple[Measurement, ...]:
        return self.value[0] if self.value else ()

    @property
    def finding(self) -> Finding | None:
        return self.value[1] if self.value else None

    def _filtered(self) -> Iterator[View]:
        for view in self.views:
            if not self.wanted:
                yield view
            elif isinstance(view, Table):
                rows = tuple(row for row in view.rows if self.matches(view.title, *row.cells, row.verdict))
                if rows:
                    yield replace(view, rows=rows)
            elif isinstance(view, Note):
                if self.matches(view.text, view.finding.verdict if view.finding else ""):
                    yield view
            elif self.matches(view.title):
                yield view

    def lay_out(self, width: int) -> Iterator[Entry]:
        views = list(self._filtered()) or [Note("Nothing matches." if self.wanted else self.empty)]
        for number, view in enumerate(views):
            if number:
                yield Entry(Text())
            drawn = lines(view, width, self.shell.ascii)
            if isinstance(view, Topic):
                drawn[0].text.stylize("bold")
            for line in drawn:
                about = (line.about, line.finding)
                yield Entry(line.text, about if any(about) else None, line.selectable)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "explain":
            return self.screen.id != "explanation" and bool(self.value or self._charted() or not self.screen.is_modal)
        return action != "open" or (bool(self.value) and self.screen.id not in ("details", "explanation"))

    def action_open(self) -> None:
        if self.check_action("open", ()):
            self._show("details", "Details", details(self.figures, self.finding, self.audit))

    def _show(self, name: str, title: str, views: Iterable[View]) -> None:
        dialog = ShowViews(title, views, self.audit)
        dialog.id = name
        self.app.push_screen(dialog)

    def _charted(self) -> list[str]:
        """A chart has no cursor, so its metric is explained from anywhere on the page."""
        return [metric for view in self.views if (metric := getattr(view, "metric", ""))]

    def action_explain(self) -> None:
        if views := list(explanation(self.figures, self.finding, self._charted())):
            self._show("explanation", "What this means", views)
        else:
            self.shell.action_keys()
