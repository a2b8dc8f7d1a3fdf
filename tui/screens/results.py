"""Results: the overview, then a tab for each section that has something to show."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.history.choosing import when
from audit_core.result import Audit, Review
from audit_core.views import sections
from audit_core.views.types import Note, View

from ..render import lines
from ..widgets.dialogs import Dialog
from ..widgets.views import ViewList
from .base import TAB_KEYS, TabbedPane
from .copying import CopyDialog
from .review import ReviewDialog

EMPTY = (
    "There are no results yet.\n\nOpen a file under Data (key 1), say which columns matter under Columns "
    "(key 2), and press r. The checklists (key 4) need no data."
)
STALE = "The settings under Columns have changed since these results. Press r to run the audit again."
OUTDATED = "A file has changed or gone since these results. Press r to run the audit again."


class Sections(TabbedPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        *TAB_KEYS,
        Binding("y", "copy", "copy", show=False, tooltip="Copy or save this tab as text"),
    ]
    DEFAULT_CSS = "Sections > TabBar { margin-bottom: 1; }"

    def __init__(self, audit: Audit | None = None) -> None:
        super().__init__()
        self.list = ViewList(EMPTY)
        self.current, self._fixed = "overview", audit
        self._drawn: Audit | None = None
        self._titles: dict[str, str] = {}
        self._built: dict[str, tuple[View, ...]] = {}
        self._cursors: dict[str, int] = {}

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield self.list

    def exported(self) -> Audit:
        return self._fixed or self.session.audit

    async def open_tab(self, tab: str) -> None:
        if tab and tab != self.current:
            self._cursors[self.current], self.current = self.list.position, tab
            self.draw()
            self.list.filter_by("")
            self.list.restart(self._cursors.get(tab, 0))

    def draw(self) -> None:
        audit = replace(self.exported(), place="", draft=None)
        if audit != self._drawn:
            self._drawn, self._titles, self._built = audit, sections.filled_titles(audit), {}
        if self._titles and self.current not in self._titles:
            self.current = next(iter(self._titles))
        self.tabs.show(self._titles, self.current)
        self.list.show(self.views(), self._drawn)

    def views(self) -> Iterator[View]:
        if self._drawn and self._titles:
            if self.current not in self._built:
                self._built[self.current] = sections.section(self._drawn, self.current).views
            yield from self._built[self.current]

    def action_copy(self) -> None:
        drawn = ([*(line.text.plain for line in lines(view, 72, self.app.ascii)), ""] for view in self.views())
        if text := [line for view in drawn for line in view]:
            self.app.push_screen(CopyDialog(self._titles[self.current], text, f"{self.current}.txt"))


class ResultsPane(Sections):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run again"),
        Binding("t", "explore", "threshold", tooltip="Explore the threshold"),
        Binding("n", "review", "note", show=False, tooltip="Give this finding a note and a status"),
        Binding("b", "reference", "as reference", show=False, tooltip="Make this group the reference"),
        Binding("c", "screen.command", "command", show=False, tooltip="Show the command that repeats this audit"),
    ]

    def views(self) -> Iterator[View]:
        if self.session.stale:
            yield Note(STALE)
        elif self.session.outdated:
            yield Note(OUTDATED)
        yield from super().views()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        figures, settings = self.list.subject.figures, self.session.settings
        return {
            "run": self.session.stale or bool(settings.protected),
            "explore": self.session.measured and bool(settings.score),
            "review": self.list.subject.finding is not None,
            "reference": bool(figures and figures[0].group and figures[0].dimension in ("bias", "fairness")),
        }.get(action, True)

    def action_run(self) -> None:
        self.app.run_audit(self.current)

    def action_explore(self) -> None:
        from .explorer import explore

        self.app.opener.need(lambda: explore(self.app), afresh=True)

    def action_reference(self) -> None:
        from audit_core.settings.editing import with_reference

        figure = self.list.subject.figures[0]
        if any(each.column == figure.attribute for each in self.session.settings.protected):
            self.app.revise(with_reference(self.session.settings, figure.attribute, figure.group))
            self.action_run()
        else:
            self.app.tell("A reference is chosen for one attribute, not for a pair.")

    def action_review(self) -> None:
        def keep(review: Review) -> None:
            self.session.review(review)
            self.app.changed()

        if finding := self.list.subject.finding:
            self.app.ask(ReviewDialog(finding, self.session.audit), keep)


class EarlierResults(Dialog):
    DEFAULT_CLASSES = "tall"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("e", "export", "export")]

    def __init__(self, audit: Audit) -> None:
        super().__init__(f"The audit of {when(audit.created)} UTC, as it was saved")
        self.sections = Sections(audit)

    def body(self) -> ComposeResult:
        yield self.sections

    def on_mount(self) -> None:
        self.sections.draw()

    def action_export(self) -> None:
        from .export import ExportDialog

        self.app.push_screen(ExportDialog(self.sections.exported()))
