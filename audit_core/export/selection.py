"""Which audits of a history belong in one report."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..checklists import all_answers, recorded, scored
from ..checklists.scoring import without
from ..comparison.backlog import backlog
from ..comparison.reaudit import Carried
from ..history import SavedAudit
from ..history.baseline import PINNED, Folded, baseline, fold_trials, is_rerun, same_system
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
    carried: tuple[Carried, ...] = ()

    @property
    def apart(self) -> list[Audit]:
        """Those of the others that have a section of their own."""
        return [other for other in self.others if other.kind in APART]

    @property
    def with_checklists(self) -> Audit:
        """The audit with the others' answers, checked against its own figures."""
        audit = self.audit
        for other in self.others:
            for name in _confirmed(other):
                audit = scored(audit, recorded(other)[name], all_answers(other, name))
        return audit


def pick(
    listing: Sequence[SavedAudit], typed: Sequence[str] = (), concluding: bool = False
) -> tuple[SavedAudit, list[SavedAudit]]:
    """The audit to report on and any named to go with it.

    By default it is the run that stands for the last audit. A new conclusion passes over an older one or a pin, but not
    over reviewed problems.
    """
    if typed:
        first, *named = dict.fromkeys(choose(listing, each) for each in typed)
        return first, named
    runs = _last_runs(listing)
    return runs.worked_on if concluding else runs.audit, []


def _last_runs(listing: Sequence[SavedAudit]) -> Folded:
    last = ([saved for saved in listing if saved.kind == "audit"] or with_results(listing))[-1]
    return next(each for each in fold_trials(listing) if last in each.runs)


def passed_over(listing: Sequence[SavedAudit], picked: SavedAudit) -> list[str]:
    """What to say where the default is not the run that was just made."""
    runs = _last_runs(listing)
    if (last := runs.runs[-1]) is picked:
        return []
    number, latest = (listing.index(each) + 1 for each in (picked, last))
    why = "has problems that you reviewed"
    if picked is runs.marked:
        why = "is pinned" if PINNED in picked.facts else "has your conclusion"
    return [
        f"This report is on audit {number}, which {why}, and not on the later run on the same data. "
        f"For that one, name audit {latest}{' or give it a conclusion' * (last is runs.worked_on)}."
    ]


def gather(listing: Sequence[SavedAudit], audit: Audit, named: Sequence[SavedAudit] = ()) -> Selection:
    at = next((at for at, saved in enumerate(listing) if saved.id == audit.id), len(listing))
    before, after = listing[:at], listing[at + 1 :]
    others = [saved.audit for saved in named] or _belonging(audit, before, after)
    unused = [saved for saved in before if all(saved.id != other.id for other in others)]
    earlier = baseline(listing, audit) if audit.kind == "audit" else _last_of_its_kind(unused, audit)
    past = earlier.audit if earlier else None
    return Selection(audit, tuple(sorted(others, key=lambda other: other.created)), past, backlog(listing, past, audit))


def _last_of_its_kind(before: Sequence[SavedAudit], audit: Audit) -> SavedAudit | None:
    alike = {audit.kind} | ({"imported"} if audit.kind == "checklist" else set())
    found = (saved for saved in reversed(before) if saved.kind in alike and same_system(saved.settings, audit.settings))
    return next(found, None)


def _belonging(audit: Audit, before: Sequence[SavedAudit], after: Sequence[SavedAudit]) -> list[Audit]:
    """Whatever was saved after an audit of decisions belongs to it, until the next one that is no trial run."""
    audits = (at for at, saved in enumerate(after) if saved.kind == "audit" and not is_rerun(audit, saved))
    ended = next(audits, len(after))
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
