"""Any views, with a cursor, a filter, and an explanation of every figure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from rich.text import Text
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message

from audit_core.result import Audit, Finding, Measurement, Problem
from audit_core.result.worded import worded
from audit_core.views.explanation import details, explanation, fate_meaning
from audit_core.views.types import Note, ProblemList, ProblemRow, Scoreboard, Table, Topic, View

from ..render import lines
from .dialogs import Dialog
from .lines import CursorList, Entry
from .lists import matches

if TYPE_CHECKING:
    from audit_core.comparison.reaudit import Carried


class Selected(NamedTuple):
    """What a line is about."""

    figures: tuple[Measurement, ...] = ()
    finding: Finding | None = None
    problem: Problem | None = None


class ViewList(CursorList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "details"),
        Binding("question_mark", "explain", "explain"),
        Binding("slash", "filter", "filter", show=False, tooltip="Filter this tab"),
    ]

    class Moved(Message):
        """The cursor is on another line, or the lines have changed."""

    def __init__(self, empty: str = "", views: Iterable[View] = (), audit: Audit | None = None) -> None:
        super().__init__()
        self.empty, self.views, self.audit = empty, list(views), audit
        self.earlier: Audit | None = None
        """The baseline of `audit`, whose problems it may list too."""
        self.carried: Sequence[Carried] = ()

    def on_mount(self) -> None:
        self.redraw()

    def show(self, views: Iterable[View], audit: Audit | None = None) -> None:
        """With the audit, Enter on a finding also gives the figures behind it."""
        before, self.views, self.audit = self.views, list(views), audit
        if self.views != before or not self.views:
            self.redraw()

    @property
    def subject(self) -> Selected:
        return self.value or Selected()

    def move_to(self, position: int, reveal: bool = True) -> None:
        super().move_to(position, reveal)
        self.post_message(self.Moved())

    def evidence(self) -> list[View]:
        """What lies behind the line under the cursor."""
        from audit_core.views import evidence

        figures, finding, problem = self.subject
        if self.audit and problem:
            return list(evidence.of_problem_or_earlier(self.audit, self.owner(problem), problem))
        if self.audit and figures and not finding:
            return list(evidence.of_figures(self.audit, figures, self.earlier))
        return list(details(figures, finding, self.audit and worded(self.audit))) if self.value else []

    def glance(self, roomy: bool) -> list[View]:
        """Charts for the line under the cursor. Tables of ratios follow where they have room."""
        from audit_core.views import evidence, glance

        figures, _, problem = self.subject
        charts: list[Scoreboard] = []
        audit = self.owner(problem) if problem else None
        if problem and audit and self.audit:
            charts += glance.of_problem(audit, problem, self.audit)
        elif self.audit and evidence.is_about_attribute(figures):
            charts += glance.of_attribute(self.audit, figures[0].attribute)
        if roomy or not charts:
            return [*charts, *self.evidence()]
        topics = (view for view in self.evidence() if isinstance(view, Topic) and (not audit or audit is self.audit))
        return [*map(glance.marked, charts), *topics]

    def _row(self) -> ProblemRow | None:
        """The problem under the cursor as it is listed, with what became of it."""
        rows = (row for view in self.views if isinstance(view, ProblemList) for row in view.rows)
        return next((row for row in rows if row.problem == self.subject.problem), None)

    def owner(self, problem: Problem) -> Audit | None:
        """The audit whose findings a listed problem points to."""
        audits = (self.audit, self.earlier, *(each.found for each in self.carried))
        return next((audit for audit in audits if audit and problem in audit.problems), None)

    def _filtered(self) -> Iterator[View]:
        for view in self.views:
            if not self.wanted:
                yield view
            elif isinstance(view, Table):
                rows = tuple(row for row in view.rows if matches(self.wanted, view.title, *row.cells, row.verdict))
                if rows:
                    yield replace(view, rows=rows)
            elif isinstance(view, Scoreboard):
                if scored := tuple(row for row in view.rows if matches(self.wanted, row.name)):
                    yield replace(view, rows=scored)
            elif isinstance(view, ProblemList):
                found = (row for row in view.rows if matches(self.wanted, row.tag, row.fate, row.headline, *row.detail))
                if problems := tuple(found):
                    yield replace(view, rows=problems)
            elif isinstance(view, Note):
                heading = view.heading if isinstance(view, Topic) else ""
                if matches(self.wanted, heading, view.text, view.finding.verdict if view.finding else ""):
                    yield view
            elif matches(self.wanted, view.title):
                yield view

    def lay_out(self, width: int) -> Iterator[Entry]:
        return self._entries(list(self._filtered()) or [Note("Nothing matches." if self.wanted else self.empty)], width)

    def _entries(self, views: Iterable[View], width: int) -> Iterator[Entry]:
        for number, view in enumerate(views):
            if number:
                yield Entry(Text())
            for line in lines(view, width, self.app.ascii):
                subject = Selected(line.about, line.finding, line.problem)
                yield Entry(line.text, subject if any(subject) else None, line.selectable)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "explain":
            return self.screen.id != "explanation" and bool(self.value or self._charted() or not self.screen.is_modal)
        return action != "open" or (bool(self.value) and self.screen.id not in ("details", "explanation"))

    def action_open(self) -> None:
        if self.check_action("open", ()):
            row = self._row() or self.subject.problem
            title, lead = ("Evidence", [Topic(" ".join(row.detail), heading=row.headline)]) if row else ("Details", [])
            self.app.push_screen(ShowViews(title, [*lead, *self.evidence()], self.audit, id="details"))

    def _charted(self) -> list[str]:
        """A chart has no cursor, so its metric is explained from anywhere on the page."""
        return [metric for view in self.views if (metric := getattr(view, "metric", ""))]

    def action_explain(self) -> None:
        figures, finding, problem = self.subject
        if problem and (audit := self.owner(problem)):
            finding = audit.findings[problem.findings[0]]
        views = [*fate_meaning(self._row()), *explanation(figures, finding, self._charted())]
        if not views:
            raise SkipAction  # On to the screen, which lists the keys.
        self.app.push_screen(ShowViews("What this means", views, self.audit, id="explanation"))


class SidePane(ViewList, can_focus=False):
    """On a wide terminal, the evidence for the line that is selected beside it."""

    DEFAULT_CSS = "SidePane { border-left: solid ansi_bright_black; overflow-y: hidden; scrollbar-gutter: auto; }"

    def lay_out(self, width: int) -> Iterator[Entry]:
        whole = [view for view in self.views if not self._falls_apart(view, width)]
        entries = [Entry(entry.text) for entry in self._entries(whole, width)]
        if len(entries) > self.page_height > 1 or len(whole) < len(self.views):
            entries = [*entries, Entry(Text())][: max(1, self.page_height - 1)]
            entries.append(Entry(Text("Enter shows the rest.", "dim")))
        return iter(entries)

    def _falls_apart(self, view: View, width: int) -> bool:
        """Whether its columns would take three tables or more, which have blank lines between them."""
        return isinstance(view, Table) and sum(not line.text for line in lines(view, width, self.app.ascii)) > 1

    def on_resize(self) -> None:
        self.redraw()


class ShowViews(Dialog):
    """As tall as its content, so that a short one leaves in sight what it is about."""

    DEFAULT_CLASSES = "wide"

    def __init__(self, title: str, views: Iterable[View], audit: Audit | None = None, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self.list = ViewList(views=views, audit=audit)

    def body(self) -> ComposeResult:
        yield self.list
