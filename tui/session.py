"""What the user is working on, and its saving. Knows nothing of screens."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from audit_core.checklists import (
    BUILT_IN,
    Checklist,
    answers_to,
    carry_over,
    keep_answers,
    load,
    recorded,
    with_answers,
)
from audit_core.errors import InputError
from audit_core.history import DamagedHistory, History, SavedAudit
from audit_core.history.baseline import same_system, with_pin
from audit_core.history.carry_over import following, keeping_references, last_like
from audit_core.history.saves import DRAFT
from audit_core.result import Audit, Review
from audit_core.settings import Settings, naming
from audit_core.settings.editing import reading_of
from audit_core.settings.probability_editing import made_names
from audit_core.text import counted, listed

from .stamps import Stamp, data_files, stamp

if TYPE_CHECKING:
    from audit_core.comparison.reaudit import Carried
    from audit_core.counting.column_values import ColumnValues
    from audit_core.counting.profile import ColumnProfile
    from audit_core.readers.table import SourceTable

SEARCHED = 50
"""How many audits back the radar looks for earlier scores."""
ASIDE = "aside"
"""The place of a study or source audit, which is saved beside the audit that the user is working on."""


def is_measured(audit: Audit) -> bool:
    return audit.kind not in (DRAFT, "checklist", "imported")


def _settled(audit: Audit) -> Audit:
    """Without where the user was, and what they had begun to change."""
    return audit.left_at("", None)


def _repeats(result: Audit, before: Audit) -> bool:
    """Whether a run found nothing new, and in the same files."""
    same_files = result.facts_named("sha256").items() <= before.facts_named("sha256").items()
    return same_files and set(result.measurements) <= set(before.measurements)


@lru_cache(maxsize=4)
def _differ(one: Settings, other: Settings) -> bool:
    return one.without_secrets() != other.without_secrets()


class Session:
    """Results are never replaced: a run that gives other results starts another audit."""

    def __init__(self, settings: Settings, path: Path, scratch: ExitStack, demo: str = "") -> None:
        self.history = History(path)
        self.scratch = scratch
        """Removes temporary folders when the app ends."""
        self.demo = demo
        """Which demo this is, if any."""
        self.folder = Path.cwd() if os.access(".", os.W_OK) else Path.home()
        """Where new files are offered."""
        self._settings = settings
        self.audit = Audit(kind=DRAFT)
        self.place = ""
        self.column_values: ColumnValues | None = None
        self.own_checklists: dict[str, Checklist] = {}
        self.saved = False
        self.failure: InputError | None = None
        """Why the last save failed, if it did."""
        self._unsaved: dict[str, Audit] = {}
        self._on_disk: dict[str, Audit] = {}
        self._ran = Settings()
        self._ran_on: Stamp | None = None
        """The files as they were for the results, if those were made since the app started."""

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings = settings.fitted(self.columns) if self.table else settings

    @property
    def path(self) -> Path:
        return self.history.path

    @property
    def table(self) -> "SourceTable | None":
        return self.column_values.table if self.column_values else None

    @property
    def profile(self) -> "list[ColumnProfile]":
        return self.column_values.profile if self.column_values else []

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.table.columns) if self.table else ()

    def described(self, column: str) -> str:
        """Enough of a column's values to recognise it by."""
        found = next((each for each in self.profile if each.name == column), None)
        if found is None:
            return ""
        size = counted(found.distinct, "value") + (" or more" if not found.complete and found.distinct > 20 else "")
        return f"{size}: {', '.join(found.examples)}{', …' if found.distinct > len(found.examples) else ''}"

    @property
    def measured(self) -> bool:
        return is_measured(self.audit)

    @property
    def stale(self) -> bool:
        """Whether the settings have changed since the results were made."""
        return self.measured and _differ(self.settings, self._ran)

    def inputs(self, settings: Settings) -> Stamp:
        """The data and the model files as they are now."""
        others = filter(None, (settings.population, settings.train))
        return stamp((*data_files(settings), *settings.model, *others), self.path)

    @property
    def outdated(self) -> bool:
        """Whether a file has changed or gone since the results were made."""
        return self.measured and self._ran_on is not None and self._ran_on != self.inputs(self._ran)

    @property
    def at_risk(self) -> bool:
        """Whether quitting now would lose more than the user's place."""
        return any(_settled(audit) != self._on_disk.get(audit.id) for audit in self._unsaved.values())

    @property
    def saving(self) -> bool:
        """Whether work is waiting for a save that has not been tried yet."""
        return self.at_risk and not self.failure

    def checklists(self) -> dict[str, Checklist]:
        """The built-in ones and the user's own. One that has answers stays as it was asked."""
        return {name: load(name) for name in BUILT_IN} | self.own_checklists | recorded(self.audit)

    def add_checklist(self, checklist: Checklist) -> str:
        """Offer a user's own checklist, or a newer form of it, and say under what name."""
        if checklist.name in BUILT_IN and checklist != load(checklist.name):
            checklist = replace(checklist, name=f"own-{checklist.name}")
        self.own_checklists[checklist.name] = checklist
        lost = answers_to(self.audit, checklist.name).keys() - {question.id for question in checklist.questions}
        if lost:
            raise InputError(
                f"The file lacks questions that this audit has answered: {listed(sorted(lost))}.",
                remedy="Give the checklist another name in its YAML, or take those answers back first.",
            )
        self.audit = with_answers(self.audit, checklist, [])
        return checklist.name

    def earlier_answers(self, name: str) -> list[Audit]:
        """The last audits with scores for a checklist. A rerun that only kept the same answers is no news."""
        found: list[Audit] = []
        with suppress(InputError):
            later = self.audit
            for saved in reversed(self.history.listing()[-SEARCHED:]):
                if saved.id == self.audit.id or saved.created > self.audit.created or len(found) == 2:
                    continue
                audit = saved.audit
                rerun = audit.day == later.day and audit.answers and set(audit.answers) <= set(later.answers)
                if audit.select("checklist", variant=name) and not rerun:
                    found.insert(0, later := audit)
        return found

    def answered(self) -> tuple[int, int]:
        """How many questions have a confirmed answer, and how many there are."""
        given = len(
            {(each.checklist, each.question) for each in self.audit.answers if each.answer and not each.carried}
        )
        return given, sum(len(checklist.questions) for checklist in self.checklists().values())

    def audits(self, excerpt: Callable[[SavedAudit], Audit] | None = None) -> list[Audit]:
        """Every audit, oldest first, whole unless an excerpt will do. Those that could not be saved are here too."""
        known: dict[str, Audit] = {}
        with suppress(InputError):  # A history that cannot be read is reported when it is saved to.
            known = {saved.id: (excerpt or self.history.open)(saved) for saved in self.history.listing()}
        return list((known | self._unsaved).values())

    def latest(self, kind: str) -> Audit | None:
        if waiting := [audit for audit in self._unsaved.values() if audit.kind == kind]:
            return waiting[-1]
        with suppress(InputError):
            return next((saved.audit for saved in reversed(self.history.listing()) if saved.kind == kind), None)
        return None

    def check_resumable(self) -> None:
        """Refuse a file that gives the app nothing to show or to recover."""
        try:
            self.history.required()
        except DamagedHistory as damaged:
            if not damaged.readable:
                raise

    def import_into(self, path: Path) -> None:
        """A file of the web questionnaire is never written to, so its results go on in a history of ours."""
        self._unsaved |= {audit.id: replace(audit, place=ASIDE) for audit in self.history.audits()}
        self.history = History(path)
        self.save()

    def last_worked_on(self) -> Audit:
        last = self.history.last_saved()
        if last.place != ASIDE:
            return last
        earlier = (self.history.open(saved) for saved in reversed(self.history.listing()))
        return next((audit for audit in earlier if audit.place != ASIDE), last)

    def resume(self, audit: Audit) -> None:
        self.audit, self.saved, self._ran_on = audit, True, None
        if audit.id not in self._unsaved:
            self._on_disk[audit.id] = _settled(audit)
        self.settings, self._ran = audit.draft or audit.settings, audit.settings
        opening = "results" if self.measured else "checklists" if audit.measurements else "data"
        self.place = opening if audit.place in ("", ASIDE) else audit.place

    def repeat(self, earlier: Audit, data: str) -> None:
        """Start an audit with the settings of an earlier one, and its answers carried over for review."""
        same = not data or data == earlier.settings.data[0]
        self.settings = earlier.settings if same else replace(earlier.settings, data=(data,))
        self.audit = carry_over(earlier, Audit(kind=DRAFT))
        self.save()

    def use(self, column_values: "ColumnValues", settings: Settings) -> None:
        """Work on this table from now on. Other data than that of the results starts another audit."""
        if self.measured and settings.without_secrets().data != self.audit.settings.data:
            self.audit, self.saved = Audit(kind=DRAFT), False
        self.column_values, self.settings = column_values, settings
        self.save()

    def adopt(self, result: Audit, settings: Settings, inputs: Stamp) -> None:
        """Make a run's result the current audit, with the answers and reviews given so far. `save` must follow."""
        before, same_data = self.audit, self._same_data(result, settings)
        self._ran, self._ran_on = settings, inputs
        if not self.measured:
            reviews = carry_over(Audit(reviews=before.reviews), result).reviews
            self.audit = replace(keep_answers(before, result), id=before.id, reviews=reviews)
            self.audit = self.following(self.audit)
        elif not same_data:
            self.audit = self.following(carry_over(before, result))
        elif result.settings != before.settings or not _repeats(result, before):
            self.audit = keep_answers(before, result)
            if not same_system(before.settings, result.settings):
                self.audit = self.following(self.audit)
        self._queue()

    def _same_data(self, result: Audit, settings: Settings) -> bool:
        if digest := result.facts.get("sha256"):
            return digest == self.audit.facts.get("sha256")
        # A database has no file hash. It counts as the same within one sitting, until the same question gets
        # another answer.
        same_source = self._ran_on is not None and reading_of(settings) == reading_of(self._ran)
        return same_source and (result.settings != self.audit.settings or _repeats(result, self.audit))

    def read_last_audit(self, settings: Settings) -> None:
        """For a job: a large audit takes a while to parse, and the history then has it at hand."""
        with suppress(InputError):
            last_like(self.history.listing(), settings)

    def continuing(self, settings: Settings) -> Settings:
        """With the earlier audit's references. The words are this session's, from which one can be taken away."""
        with suppress(InputError):
            settings = keeping_references(settings, last_like(self.history.listing(), settings))
        return naming.lenient(settings)

    def take_earlier_words(self) -> None:
        """A new audit without words of its own starts from those of the last audit of the same system."""
        made = made_names(self.settings)
        own = replace(self.settings, group_name=tuple(each for each in self.settings.group_name if each not in made))
        with suppress(InputError):
            if not (self.measured or naming.has_words(own)):
                taken = naming.handed_on(self.history.continuing(own), self.settings)
                self.settings = replace(taken, kept=self.settings.kept)

    def following(self, audit: Audit) -> Audit:
        with suppress(InputError):  # A history that cannot be read is reported when it is saved to.
            return following(self.history.listing(), audit)
        return audit

    def review(self, *reviews: Review) -> None:
        for review in reviews:
            self.audit = self.audit.with_review(review)
        self.save()

    def baseline(self, audit: Audit) -> Audit | None:
        with suppress(InputError):  # A history that cannot be read is reported when it is saved to.
            return self.history.baseline(audit)
        return None

    def backlog(self, earlier: Audit | None, audit: Audit) -> "tuple[Carried, ...]":
        if earlier:
            from audit_core.comparison.backlog import backlog

            with suppress(InputError):
                return backlog(self.history.listing(), earlier, audit)
        return ()

    def pin(self, audit_id: str | None) -> None:
        """Make a saved audit the baseline of later ones, or none."""
        self.history.pin(audit_id)
        self.audit = with_pin(self.audit, self.audit.id == audit_id)

    def add(self, audit: Audit) -> None:
        self._unsaved[audit.id] = replace(audit, place=ASIDE)
        self.save()

    def _queue(self) -> None:
        """Add the current audit, as it stands, to what the next save writes."""
        audit = self.audit
        if not self.measured and audit.kind != "imported":
            kind = DRAFT if all(answer.carried for answer in audit.answers) else "checklist"
            audit = replace(audit, settings=self.settings.without_secrets(), kind=kind)
        self.audit = audit.left_at(self.place, self.settings.without_secrets() if self.stale else None)
        if self.measured or audit.answers or (audit.settings.data and audit.kind == DRAFT):
            self._unsaved[audit.id] = self.audit

    def save(self) -> None:
        """Put everything on disk. What cannot be saved is kept for the next try."""
        self._queue()
        try:
            for waiting in list(self._unsaved.values()):
                whole = self.history.save(waiting)
                if waiting is self.audit and whole.answers != waiting.answers:
                    # A colleague has answered meanwhile. Saving again makes that the state to go on from.
                    self.audit = self._unsaved[waiting.id] = self.history.save(whole)
                self._on_disk[waiting.id] = _settled(self._unsaved.pop(waiting.id))
                self.saved = True
            self.failure = None
        except InputError as error:
            # Someone who only reads a history that they may not write to needs no warning.
            self.failure = error if self.at_risk else None

    def save_to(self, path: Path) -> None:
        """Go on in another history file."""
        other = History(path)
        other.check()
        # Earlier audits that can still be read go along, so that comparisons keep working.
        known = {saved.id for saved in other.listing()}
        for audit in self.audits():
            if audit.id not in known:
                other.save(audit)
        self.history = other
        self.save()
