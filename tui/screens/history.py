"""History: every saved audit, two of them side by side, and trends over all."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from audit_core.errors import InputError
from audit_core.history import History, SavedAudit
from audit_core.history.baseline import PINNED, fold_trials
from audit_core.history.choosing import before, combined, comparable, series, when
from audit_core.history.saves import with_results
from audit_core.progress import Progress
from audit_core.result import Audit
from audit_core.settings.labels import without_options
from audit_core.text import counted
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

if TYPE_CHECKING:
    from audit_core.comparison.reaudit import Carried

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


def side_by_side(pair: list[SavedAudit], progress: Progress, carried: Sequence["Carried"] = ()) -> list[View]:
    from audit_core.comparison.changes import compare
    from audit_core.views.comparison import comparison_views

    return list(comparison_views(compare(pair[0].audit, pair[1].audit), carried=carried))


def over_time(listing: list[SavedAudit], last_id: str, progress: Progress) -> list[View]:
    from audit_core.views.comparison import trend_views

    last = next(saved for saved in listing if saved.id == last_id)
    progress("Reading the audits", None)
    return trend_views(series(listing, last))


def verification(audit: Audit, folder: Path, progress: Progress) -> list[View]:
    from audit_core.comparison.verify import verify
    from audit_core.views.verification import views

    return list(views(verify(audit, folder, progress=progress)))


class HistoryPane(TabbedPane):
    DEFAULT_CSS = "HistoryPane > TabBar { margin-bottom: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *TAB_KEYS,
        Binding("c", "compare", "compare", tooltip="Choose two audits to compare"),
        Binding("p", "pin", "pin", tooltip="Make this audit the baseline of later ones, or take its pin off"),
        Binding("t", "trials", "trial runs", tooltip="Show or fold the runs on the same data"),
        Binding("o", "add_file", "other file", tooltip="Show the audits of another history file too"),
        Binding("escape", "list", "back", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.menu, self.list = Menu(), ViewList()
        self.current = "audits"
        self.listing: list[SavedAudit] = []
        self._unfolded = False
        self._others: list[History] = []
        self._earlier_id = self._later_id = ""
        self._built: dict[str, tuple[object, list[View]]] = {}
        self._begun: object = None
        self._carried_for: object = None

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
            self.listing, views = [], [Note(without_options(each)) for each in (error.cause, error.remedy)]
        if not self.listing:
            views = views or [Note(EMPTY)]
        elif self.current == "audits":
            self.menu.show(self._choices(self.listing, folded=True))
        else:
            views = self._views()
        self.menu.display, self.list.display = views is None, views is not None
        earlier, later = self._pair() if self.current == "compare" else (None, None)
        self.list.earlier = earlier.audit if earlier else None
        self.list.show(views or (), later.audit if later else None)
        if self.screen.focused in (self.menu, self.list, None):
            self.screen.set_focus(self.menu if views is None else self.list)
        self.refresh_bindings()

    @property
    def _with_results(self) -> list[SavedAudit]:
        """A draft has nothing to compare or verify."""
        return [saved for saved in self.listing if saved.kind != DRAFT]

    def _choices(self, offered: list[SavedAudit], folded: bool = False) -> Iterator[Choice]:
        """The newest first. Trial runs stand under their audit, and where `folded` only once they are asked for."""
        numbers = {saved.id: number for number, saved in enumerate(self.listing, 1)}
        width = len(str(len(self.listing)))

        def choice(saved: SavedAudit, *marks: str) -> Choice:
            states = {"current": saved.id == self.session.audit.id, "baseline": PINNED in saved.facts}
            states["edited"] = saved.edited
            shown = filter(None, (*marks, _KINDS.get(saved.kind), *filter(states.get, states)))
            detail = Text.assemble(*((f"[{mark}] ", "bold") for mark in shown), plain(saved.summary))
            return Choice(saved.id, f"{numbers[saved.id]:>{width}}  {when(saved.created)}", detail)

        for each in reversed(fold_trials(offered)):
            shown = [run for run in each.trials if not folded or self._unfolded or run.id == self.session.audit.id]
            hidden = len(each.trials) - len(shown)
            yield choice(each.audit, counted(hidden, "trial run") if hidden else "")
            yield from (choice(run, "trial") for run in reversed(shown))

    def _find(self, audit_id: str | None) -> SavedAudit | None:
        return next((saved for saved in self.listing if saved.id == audit_id), None)

    def _later(self) -> SavedAudit | None:
        chosen = self._find(self._later_id)
        return chosen or (with_results(self.listing)[-1] if self.listing else None)

    def _pair(self) -> tuple[SavedAudit | None, SavedAudit | None]:
        later = self._later()
        return self._find(self._earlier_id) or (later and before(self.listing, later)), later

    def _views(self) -> list[View]:
        earlier, later = self._pair()
        if not (earlier and later):
            return [Note(TOO_FEW)]
        if self.current == "compare":
            if self._carried_for != (pair := [(saved.id, saved.revision) for saved in (earlier, later)]):
                from audit_core.comparison.backlog import backlog

                self._carried_for, self.list.carried = pair, backlog(self.listing, earlier.audit, later.audit)
            build = partial(side_by_side, carried=self.list.carried)
            return self._in_background([earlier, later], build, [earlier, later])
        return self._in_background(comparable(self.listing, later), partial(over_time, last_id=later.id), self.listing)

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
        saved = self._find(self.menu.value) if self.current == "audits" else None
        if action == "trials":
            return bool(saved) and len(fold_trials(self.listing)) < len(self.listing)
        return {
            "compare": len(self._with_results) > 1,
            "list": self.current != "audits",
            "pin": bool(saved and saved.kind == "audit"),
        }.get(action, True)

    def action_trials(self) -> None:
        self._unfolded = not self._unfolded
        self.draw()

    def action_pin(self) -> None:
        if not (saved := self._find(self.menu.value)):
            return
        pinning = PINNED not in saved.facts
        try:
            self.session.pin(saved.id if pinning else None)
        except InputError as error:
            self.app.fail(error)
            return
        self._earlier_id = ""
        self.app.changed()
        against = "this one" if pinning else "the last audit of other data"
        self.app.tell(f"Later audits are now set against {against}.")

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

        usual = before(self.listing, saved) or saved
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
