"""Results: the overview, then a tab for each section that has something to show."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from audit_core.history.choosing import when
from audit_core.result import Audit, Problem, Review
from audit_core.result.worded import as_saved
from audit_core.views import sections
from audit_core.views.sections import overview
from audit_core.views.types import Note, Section, View

from ..render import lines
from ..widgets.dialogs import Dialog
from ..widgets.views import SidePane, ViewList
from .base import TAB_KEYS, TabbedPane
from .copying import CopyDialog
from .matched_files import ask_whose, has_matched_files
from .review import FirstPage, PlanDialog, ReviewDialog

WIDE, VERY_WIDE = 120, 156
"""Columns from which the evidence stands beside sentences, and beside tables."""
AROUND_THE_SCORES = 19
"""Lines of the screen that the frame, the trust scores and the first problem take."""
EMPTY = (
    "There are no results yet.\n\nOpen a file under Data (key 1), say which columns matter under Columns "
    "(key 2), and press r. The checklists (key 4) need no data."
)
WITH_A_REFERENCE = ("bias", "fairness", "controlled", "pay")
STALE = "The settings under Columns have changed since these results. Press r to run the audit again."
OUTDATED = "A file has changed or gone since these results. Press r to run the audit again."


class Sections(TabbedPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        *TAB_KEYS,
        Binding("i", "intersections", "intersections", tooltip="Show or hide pairs of attributes"),
        Binding("y", "copy", "copy", show=False, tooltip="Copy or save this tab as text"),
    ]
    DEFAULT_CSS = """
    Sections > TabBar { margin-bottom: 1; }
    Sections ViewList { width: 1fr; }
    Sections ViewList.beside { min-width: 80; }
    """

    def __init__(self, audit: Audit | None = None) -> None:
        super().__init__()
        self.list, self.side = ViewList(EMPTY), SidePane()
        self.side.display = False
        self.current, self._fixed = "overview", audit
        self._drawn: Audit | None = None
        self._titles: dict[str, str] = {}
        self._built: dict[tuple[str, object], tuple[View, ...]] = {}
        self._cursors: dict[str, int] = {}
        self._with_pairs = False
        self._beside: object = None

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield Horizontal(self.list, self.side)

    def exported(self) -> Audit:
        return self._fixed or self.session.audit

    async def open_tab(self, tab: str) -> None:
        if tab and tab != self.current:
            if self.list.stops:
                self._cursors[self.current] = self.list.position
            self.current = tab
            self.draw()
            self.list.filter_by("")
            if self._cursors.get(tab, self._first_stop()) == self._first_stop():
                self._show_the_top()
            else:
                self.list.restart(self._cursors[tab])

    def draw(self) -> None:
        audit = self.exported().left_at("", None)
        earlier = self.session.baseline(audit)
        is_another = not self._drawn or self._drawn.id != audit.id
        if is_another or earlier != self.list.earlier:
            self.list.carried = self.session.backlog(earlier, audit)
        if (audit, earlier) != (self._drawn, self.list.earlier):
            self._drawn, self._titles, self._built = audit, sections.filled_titles(audit), {}
            self.list.earlier, self._beside = earlier, None
        if self._titles and self.current not in self._titles:
            self.current = next(iter(self._titles))
        self.tabs.show(self._titles, self.current)
        self.list.show(self.views(), self._drawn)
        if is_another and self.current == "overview":
            self._show_the_top()
        self._draw_side()

    def _show_the_top(self) -> None:
        self.list.restart()
        self.list.move_to(self._first_stop(), reveal=False)

    def _first_stop(self) -> int:
        """The first problem, since that is what Enter should open."""
        values = (self.list.entries[line].value for line in self.list.stops)
        return next((at for at, value in enumerate(values) if value and value.problem), 0)

    def on_resize(self) -> None:
        if self._drawn:
            self.draw()

    def on_view_list_moved(self, event: ViewList.Moved) -> None:
        event.stop()
        self._draw_side()

    def _draw_side(self) -> None:
        least = WIDE if self.current in ("overview", "findings") else VERY_WIDE
        self.side.display = self.app.size.width >= least and bool(self.list.stops)
        self.list.set_class(self.side.display, "beside")
        roomy = self.app.size.width >= VERY_WIDE
        if self.side.display and self._beside != (self.list.subject, roomy):
            self._beside = self.list.subject, roomy
            self.side.show(self.list.glance(roomy))

    def views(self) -> Iterator[View]:
        if not (self._drawn and self._titles):
            return
        if self.current == "overview":
            more = bool(self.list.earlier) + bool(overview.unusual_limits(self._drawn))
            most = max(3, self.app.size.height - AROUND_THE_SCORES - more)
            yield from self._once(
                most, partial(overview.views, self._drawn, self.list.earlier, most, self.list.carried)
            )
            return
        audit, name = self._drawn, self.current
        singles = self._once("singles", lambda: sections.section(audit, name).views)
        yield from singles
        if self._with_pairs:
            yield from self._once("pairs", lambda: sections.intersections(audit, Section(name, "", singles)))

    def _once(self, part: object, build: Callable[[], Iterable[View]]) -> tuple[View, ...]:
        if (self.current, part) not in self._built:
            self._built[self.current, part] = tuple(build())
        return self._built[self.current, part]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "intersections" or bool(self._drawn and sections.has_intersections(self._drawn, self.current))

    def action_intersections(self) -> None:
        first = len(self.list.stops)
        self._with_pairs = not self._with_pairs
        self.draw()
        if self._with_pairs:
            self.list.show_from(first)
        shown = "shown after the single attributes" if self._with_pairs else "hidden"
        self.app.tell(f"Intersections are {shown}.")

    def action_copy(self) -> None:
        drawn = ([*(line.text.plain for line in lines(view, 72, self.app.ascii)), ""] for view in self.views())
        if text := [line for view in drawn for line in view]:
            self.app.push_screen(CopyDialog(self._titles[self.current], text, f"{self.current}.txt"))


class ResultsPane(Sections):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run again", show=False, tooltip="Run the audit again"),
        Binding("t", "explore", "threshold", show=False, tooltip="Explore the threshold"),
        Binding("n", "review", "note", tooltip="Give this problem a note and a status"),
        Binding(
            "a", "plan", "action plan", show=False, tooltip="Say what is to be done about this problem, and by whom"
        ),
        Binding(
            "f", "first_page", "first page", show=False, tooltip="Choose and order the problems that lead a report"
        ),
        Binding("m", "matched", "matched files", tooltip="List refusals beside the most similar approvals"),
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
            "run": self.session.stale or bool(settings.attribute_names),
            "explore": self.session.measured and bool(settings.score),
            "review": bool(self.list.subject.finding or self.list.subject.problem),
            "matched": self.session.measured and has_matched_files(self.session.audit),
            "plan": bool(self.list.subject.problem),
            "first_page": self.current == "overview" and bool(self._drawn and self._drawn.problems),
            "reference": bool(figures and figures[0].group and figures[0].dimension in WITH_A_REFERENCE),
        }.get(action, super().check_action(action, parameters))

    def action_run(self) -> None:
        self.app.run_audit(self.current if self.session.measured else "overview")

    def action_explore(self) -> None:
        from .explorer import explore

        self.app.opener.need(lambda: explore(self.app), afresh=True)

    def action_matched(self) -> None:
        (figures, finding, problem), audit = self.list.subject, self.session.audit
        about = problem or (as_saved(audit, finding) if finding else as_saved(audit, figures[0]) if figures else None)
        ask_whose(self.app, *(audit.parts(about.attribute, about.group)[0] if about else ()))

    def action_reference(self) -> None:
        from audit_core.settings.editing import with_reference

        figure = as_saved(self.session.audit, self.list.subject.figures[0])
        if figure.attribute in self.session.settings.attribute_names:
            self.app.revise(with_reference(self.session.settings, figure.attribute, figure.group))
            self.action_run()
        else:
            self.app.tell("A reference is chosen for one attribute, not for a pair.")

    def _selected_review(self) -> tuple[Problem | None, Review] | None:
        """A finding that is part of a problem is reviewed with it."""
        (_, finding, problem), audit = self.list.subject, self.session.audit
        if finding:
            finding = as_saved(audit, finding)
            problem = next((p for p in audit.problems if finding in (audit.findings[at] for at in p.findings)), None)
            if not problem:
                return None, next((each for each in audit.reviews if each.key == finding.key), Review(finding.key))
        if problem and problem not in audit.problems and (earlier := self.list.owner(problem)):
            from audit_core.comparison.reaudit import last_review

            return problem, last_review(earlier, audit, problem)
        return (problem, audit.review_of(problem)) if problem else None

    def _keep(self, *reviews: Review) -> None:
        self.session.review(*reviews)
        self.app.changed()

    def action_review(self) -> None:
        if found := self._selected_review():
            problem, review = found
            finding = self.list.subject.finding
            about = problem.headline if problem else finding.message if finding else ""
            self.app.ask(ReviewDialog("problem" if problem else "finding", about, review), self._keep)

    def action_plan(self) -> None:
        problem, review = self._selected_review() or (None, None)
        if problem and review:
            self.app.push_screen(PlanDialog(problem, review, self._keep))

    def action_first_page(self) -> None:
        self.app.ask(FirstPage(self.session.audit), lambda reviews: self._keep(*reviews))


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
