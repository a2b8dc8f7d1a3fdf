"""Which audits of a history belong in one report."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..checklists import all_answers, recorded, scored
from ..checklists.scoring import without
from ..history import SavedAudit
from ..history.baseline import same_system
from ..history.choosing import choose
from ..history.saves import with_results
from ..result import Audit

APART = ("study", "sources")


@dataclass(frozen=True)
class Selection:
    audit: Audit
    others: tuple[Audit, ...] = ()
    """Checklists, studies and news-source audits that were saved on their own, oldest first."""
    earlier: Audit | None = None

    @property
    def with_checklists(self) -> Audit:
        """The audit with the others' answers, checked against its own figures."""
        audit = self.audit
        for other in self.others:
            for name in _confirmed(other):
                audit = scored(audit, recorded(other)[name], all_answers(other, name))
        return audit


def pick(listing: Sequence[SavedAudit], typed: Sequence[str] = ()) -> tuple[SavedAudit, list[SavedAudit]]:
    """The audit to report on and any named to go with it. By default it is the last audit of decisions."""
    if typed:
        first, *named = dict.fromkeys(choose(listing, each) for each in typed)
        return first, named
    runs = [saved for saved in listing if saved.kind == "audit"]
    return (runs or with_results(listing))[-1], []


def gather(listing: Sequence[SavedAudit], audit: Audit, named: Sequence[SavedAudit] = ()) -> Selection:
    at = next((at for at, saved in enumerate(listing) if saved.id == audit.id), len(listing))
    before, after = listing[:at], listing[at + 1 :]
    others = [saved.audit for saved in named] or _belonging(audit, before, after)
    alike = {audit.kind} | ({"imported"} if audit.kind == "checklist" else set())
    earlier = (
        saved.audit
        for saved in reversed(before)
        if saved.kind in alike and same_system(saved.settings, audit.settings)
        if all(saved.id != other.id for other in others)
    )
    return Selection(audit, tuple(sorted(others, key=lambda other: other.created)), next(earlier, None))


def _belonging(audit: Audit, before: Sequence[SavedAudit], after: Sequence[SavedAudit]) -> list[Audit]:
    """Whatever was saved after an audit of decisions belongs to it, until the next one."""
    ended = next((at for at, saved in enumerate(after) if saved.kind == "audit"), len(after))
    later = after[:ended] if audit.kind == "audit" else []
    unclaimed = [] if any(saved.kind == "audit" for saved in before) else before
    found: list[Audit] = []
    covered: set[str] = set()
    for saved in (*reversed(later), None, *reversed(unclaimed)):
        if saved is None:
            covered |= _subjects(audit)
        elif saved.kind in ("checklist", *APART) and _subjects(saved.audit) - covered:
            other = saved.audit
            for name in covered & set(recorded(other)):
                other = without(other, name)
            found.append(other)
            covered |= _subjects(other)
    return found


def _subjects(audit: Audit) -> set[str]:
    return {f"kind:{audit.kind}"} if audit.kind in APART else set(_confirmed(audit))


def _confirmed(audit: Audit) -> list[str]:
    """The checklists that were answered for this audit, not merely carried into it."""
    return list(dict.fromkeys(each.checklist for each in audit.answers if each.answer and not each.carried))
