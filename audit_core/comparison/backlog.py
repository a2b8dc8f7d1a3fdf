"""The flagged problems of audits before the baseline that no audit since has shown to be fixed."""

from collections.abc import Iterator, Sequence
from functools import cache

from ..history import History, SavedAudit
from ..history.baseline import baseline, predecessors
from ..result import FLAGGED, Audit, Problem
from ..result.groups import Parts, folded
from ..result.problems.problem import ProblemSubject, subject_of
from ..result.problems.reviews import OPEN
from ..stats.changes import INCOMPARABLE
from .gaps import GapsOverTime
from .reaudit import FIXED, Carried, FollowUp, Reaudit, is_of_fact, is_only_missing, last_review
from .recorded import Names, Recorded
from .unknowns import Unplaced, largest_other


def backlog(listing: Sequence[SavedAudit], earlier: Audit | None, later: Audit) -> tuple[Carried, ...]:
    """What `later` must follow besides the problems of `earlier`. Nothing, unless that is its baseline."""
    usual = baseline(listing, later)
    if not (earlier and usual and usual.id == earlier.id):
        return ()
    chain, carried = predecessors(listing, later), []
    followed, now = ({p.subject for p in each.problems if not is_only_missing(each, p)} for each in (earlier, later))
    for at, problem in _last_flagged(chain, followed):
        found = chain[at].audit
        is_open = problem.subject in now or last_review(found, chain[-1].audit, problem).status == OPEN
        if is_open and (measured := _last_measured(chain[at], problem, chain[at + 1 :])):
            carried.append(Carried(problem.subject, found, measured))
    return tuple(carried)


def past(listing: Sequence[SavedAudit], audit: Audit) -> tuple[Audit | None, tuple[Carried, ...]]:
    """An audit's baseline, and what is carried to it from others."""
    earlier = baseline(listing, audit)
    return (earlier.audit, backlog(listing, earlier.audit, audit)) if earlier else (None, ())


def _last_flagged(chain: Sequence[SavedAudit], followed: set[ProblemSubject]) -> Iterator[tuple[int, Problem]]:
    """Each other problem in the last audit that flagged it. Only such an audit is parsed whole."""
    seen = set(followed)
    for at, saved in reversed(list(enumerate(chain))):
        if saved.verdict != FLAGGED:
            continue
        outline = saved.outline
        if fresh := {subject_of(outline, each.key) for each in outline.findings if each.verdict == FLAGGED} - seen:
            flagged = [each for each in saved.audit.problems if each.verdict == FLAGGED and each.subject not in seen]
            yield from ((at, problem) for problem in flagged)
            # A subgroup's flag that has joined another problem is followed with that one.
            seen |= fresh | {each.subject for each in flagged}


def _last_measured(source: SavedAudit, problem: Problem, since: Sequence[SavedAudit]) -> Audit | None:
    """The last audit that measured the problem's leading gap, or None if one showed the problem to be fixed."""
    found = source.audit
    place, last = found.findings[problem.findings[0]].place, source
    groups = {folded(found.parts(place.attribute, group)) for group in (place.group, place.against) if group}
    largest = largest_other(Recorded(found, Names([found])), place) if groups else ""
    needed = groups | {folded(found.parts(place.attribute, largest))} if largest else groups

    def wanted(saved: SavedAudit, other: SavedAudit) -> frozenset[Parts]:
        outline = saved.outline
        vague = Unplaced(outline, other.outline, place.attribute).beside(groups)
        return frozenset({*needed, *(folded(outline.parts(place.attribute, group)) for group in vague)})

    of_source = cache(source.with_figures_of)
    for saved in since:
        if is_of_fact(place) or not groups:
            may_be_fixed = True
        else:
            before, after = of_source(wanted(source, saved)), saved.with_figures_of(wanted(saved, source))
            move = GapsOverTime(before, after).move(place)
            last, may_be_fixed = last if move.trend == INCOMPARABLE else saved, move.closed
        if may_be_fixed and Reaudit(found, saved.audit).followed(problem).fate == FIXED:
            return None
    return last.audit


def follow_up(earlier: Audit, later: Audit, history: History | None = None) -> tuple[FollowUp, ...]:
    """Each problem of the earlier audit as fixed, better, still open or worse, and then the new ones.

    With their history, flagged problems that are still open from audits before it are followed too.
    """
    return Reaudit(earlier, later, backlog(history.listing(), earlier, later) if history else ()).problems
