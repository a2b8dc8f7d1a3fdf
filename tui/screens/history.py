"""History: every saved audit, two of them side by side, and trends over all."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.errors import InputError
from audit_core.history import History, SavedAudit
from audit_core.history.choosing import combined, comparable, series, when
from audit_core.history.saves import with_results
from audit_core.progress import Progress
from audit_core.result import Audit
from audit_core.views.types import Note, View

from ..jobs.child_process import portable
from ..session import DRAFT
from ..widgets.browser import PickFile
from ..widgets.dialogs import Choose
from ..widgets.menu import Choice, Menu
from ..widgets.text import plain
from ..widgets.views import ShowViews, ViewList
from .base import TAB_KEYS, TabbedPane
from .results import EarlierResults

TABS = {"audits": "Audits", "compare": "Compare", "trends": "Trends"}
COMPARING = "Comparing audits"
EMPTY = (
    "No audit has been saved yet.\n\nRun one (keys 1 and 2) or answer a checklist (key 4). "
    "To look at audits in another file, press o."
)
TOO_FEW = (
    "This takes two audits of one system.\n\nTo repeat an audit on newer data, choose it under Audits. "
    "To add audits from another file, press o."
)
STOPPED = "This was stopped before its end. To start it again, leave this tab and come back."
_KINDS = {DRAFT: "not run yet", "study": "imbalance study", "sources": "news sources", "imported": "imported"}


def side_by_side(pair: list[SavedAudit], progress: Progress) -> list[View]:
    from audit_core.views.comparison import views

    return views(pair[0].audit, pair[1].audit)


def over_time(listing: list[SavedAudit], last_id: str, progress: Progress) -> list[View]:
    from audit_core.views.comparison import trend_views

    last = next(saved for saved in listing if saved.id == last_id)
    followed, audits = series(listing, last), []
    for number, saved in enumerate(followed):
        progress("Reading the audits", number / len(followed))
        audits.append(saved.audit)
    return trend_views(audits)


def verification(audit: Audit, folder: Path, progress: Progress) -> list[View]:
    from audit_core.comparison.verify import verify
    from audit_core.views.verification import views

    try:
        return list(views(verify(audit, folder, progress=progress)))
    except InputError as error:
        remedy = f"{error.remedy} The command takes these options: audit-tui verify FILE --audit {audit.id}"
        raise InputError(error.cause, remedy) from error


class HistoryPane(TabbedPane):
    DEFAULT_CSS = "HistoryPane > TabBar { margin-bottom: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *TAB_KEYS,
        Binding("c", "compare", "compare", tooltip="Choose two audits to compare"),
        Binding("o", "add_file", "other file", tooltip="Show the audits of another history file too"),
        Binding("escape", "list", "back", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.menu, self.list = Menu(), ViewList()
        self.current = "audits"
        self.listing: list[SavedAudit] = []
        self._others: list[History] = []
        self._earlier_id = self._later_id = ""
        self._built: dict[str, tuple[object, list[View]]] = {}
        self._begun: object = None

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield self.menu
        yield self.list

    async def open_tab(self, tab: str) -> None:
        if tab in TABS and tab != self.current:
            self.current, self._begun = tab, None
            self.list.filter_by("")
            self.list.restart()
            self.draw()

    def exported(self) -> Audit:
        chosen = self._find(self.menu.value) if self.current == "audits" else self._later()
        return chosen.audit if chosen else self.session.audit

    def draw(self) -> None:
        self.tabs.show(TABS, self.current)
        views: list[View] | None = None
        try:
            own = [self.session.history] if self.session.history.listing() else []
            self.listing = combined([*own, *self._others])
        except InputError as error:
            self.listing, views = [], [Note(error.cause), Note(error.remedy)]
        if not self.listing:
            views = views or [Note(EMPTY)]
        elif self.current == "audits":
            self.menu.show(self._choices(self.listing))
        else:
            views = self._views()
        self.menu.display, self.list.display = views is None, views is not None
        self.list.show(views or ())
        if self.screen.focused in (self.menu, self.list, None):
            self.screen.set_focus(self.menu if views is None else self.list)
        self.refresh_bindings()

    @property
    def _with_results(self) -> list[SavedAudit]:
        """A draft has nothing to compare or verify."""
        return [saved for saved in self.listing if saved.kind != DRAFT]

    def _choices(self, offered: list[SavedAudit]) -> Iterator[Choice]:
        width, ids = len(str(len(self.listing))), {saved.id for saved in offered}
        for number, saved in reversed(list(enumerate(self.listing, 1))):
            if saved.id in ids:
                marks = {"current": saved.id == self.session.audit.id, "edited": saved.edited}
                shown = filter(None, (_KINDS.get(saved.kind), *filter(marks.get, marks)))
                detail = Text.assemble(*((f"[{mark}] ", "bold") for mark in shown), plain(saved.summary))
                yield Choice(saved.id, f"{number:>{width}}  {when(saved.created)}", detail)

    def _find(self, audit_id: str | None) -> SavedAudit | None:
        return next((saved for saved in self.listing if saved.id == audit_id), None)

    def _later(self) -> SavedAudit | None:
        chosen = self._find(self._later_id)
        return chosen or (with_results(self.listing)[-1] if self.listing else None)

    def _views(self) -> list[View]:
        later = self._later()
        before = comparable(self.listing, later)[:-1] if later else []
        earlier = self._find(self._earlier_id) or (before[-1] if before else None)
        if not (earlier and later):
            return [Note(TOO_FEW)]
        if self.current == "compare":
            return self._in_background([earlier, later], side_by_side, [earlier, later])
        return self._in_background([*before, later], partial(over_time, last_id=later.id), self.listing)

    def _in_background(
        self, audits: list[SavedAudit], build: Callable[..., list[View]], given: list[SavedAudit]
    ) -> list[View]:
        # Moving about the app saves the user's place, which must not start the work again.
        tab, state = self.current, [(saved.id, saved.revision) for saved in audits]

        def done(views: list[View]) -> None:
            self._built[tab] = state, views or [Note(TOO_FEW)]
            if self.display:
                self.draw()

        built_for, built = self._built.get(tab, (None, []))
        if built_for == state:
            return built
        if self._begun != (tab, state):
            self._begun = tab, state
            self.app.jobs.start_in_child(COMPARING, build, portable(given), done=done)
        return [Note("Comparing…" if self.app.jobs.busy_with(COMPARING) else STOPPED)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"compare": len(self._with_results) > 1, "list": self.current != "audits"}.get(action, True)

    def action_list(self) -> None:
        self.app.go("history", "audits")

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if saved := self._find(event.value):
            dialog = Choose(f"The audit of {when(saved.created)} UTC", self._uses(saved), lead=saved.summary)
            self.app.ask(dialog, lambda use: use())

    def _uses(self, saved: SavedAudit) -> Iterator[Choice]:
        app, audit = self.app, saved.audit
        if audit.measurements:
            yield Choice(lambda: app.push_screen(EarlierResults(audit)), "Look at it", "as it was saved")
        if saved.kind != DRAFT and len(self._with_results) > 1:
            yield Choice(partial(self._choose_other, saved), "Compare it with", "another audit")
        if saved.kind not in ("study", "sources", "imported"):
            yield Choice(lambda: app.resume(self.session.history.open(saved)), "Go on with it", "where it stopped")
            yield Choice(partial(app.repeat, audit), "New audit like it", "same settings, answers carried over")
        if saved.kind not in (DRAFT, "imported"):
            yield Choice(partial(self._verify, audit), "Verify it", "recompute it from its data")

    def action_compare(self) -> None:
        if self.current == "audits" and (saved := self._find(self.menu.value)) and saved.kind != DRAFT:
            self._choose_other(saved)
        else:
            first = Choose("Compare which audit?", self._choices(self._with_results), self._later_id)
            self.app.ask(first, lambda audit_id: self._choose_other(self._find(audit_id) or self.listing[-1]))

    def _choose_other(self, saved: SavedAudit) -> None:
        def chosen(other_id: str) -> None:
            self._earlier_id, self._later_id = (each.id for each in self.listing if each.id in (saved.id, other_id))
            self.app.go("history", "compare")

        usual = comparable(self.listing, saved)[-2:][0]
        title = f"Compare the audit of {when(saved.created)} with"
        others = [each for each in self._with_results if each.id != saved.id]
        self.app.ask(Choose(title, self._choices(others), usual.id), chosen)

    def _verify(self, audit: Audit) -> None:
        def done(views: list[View]) -> None:
            self.app.push_screen(ShowViews("Verification", views))

        self.app.jobs.start_in_child("Verifying", verification, audit, self.session.path.parent, done=done)

    def action_add_file(self) -> None:
        def add(path: str | Path) -> None:
            history = History(path)
            self.app.tell(f"Added to this list: {len(history.required())} from {history.path.name}.")
            self._others.append(history)
            self.app.go("history", "audits")

        help = "A history, or the CSV of the AGQC web questionnaire. It is only read."
        self.app.ask(PickFile("Audits from another file", help), add)
