"""What became of each problem of an earlier audit, and which problems are new."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..checklists import answers_to, disputes, recorded
from ..checklists.scoring import DISPUTED
from ..metrics.counts import MIN_REFERENCE
from ..metrics.population import REPRESENTATION
from ..result import FLAGGED, Audit, Finding, Measurement, Problem, Review
from ..result.formatting import label_of, show
from ..result.problems.problem import ProblemSubject, subject_of
from ..stats.changes import IMPROVED, INCOMPARABLE, NOISE, SAME, WORSENED
from ..text import capitalised
from .gaps import GapsOverTime, Move

FIXED, BETTER, STILL_OPEN, WORSE, NEW = FATES = "fixed", "better", "still open", "worse", "new"


class FollowUp(NamedTuple):
    fate: str
    earlier: Problem | None
    later: Problem | None
    """None if this audit has no flag or warning on the subject. That alone does not make it fixed."""
    evidence: str
    review: Review

    @property
    def problem(self) -> Problem:
        """As it was last seen."""
        found = self.later or self.earlier
        assert found
        return found

    def to_dict(self) -> dict[str, Any]:
        problem = self.problem
        return {
            "fate": self.fate,
            "attribute": problem.attribute,
            "group": problem.group,
            "earlier": self.earlier and self.earlier.message,
            "later": self.later and self.later.message,
            "verdict": self.later.verdict if self.later else "",
            "evidence": self.evidence,
        } | self.review.to_dict()


class Reaudit:
    def __init__(self, earlier: Audit, later: Audit) -> None:
        self.earlier, self.later = earlier, later
        self.gaps = GapsOverTime(earlier, later)

    @cached_property
    def problems(self) -> tuple[FollowUp, ...]:
        """The earlier problems in their order, and then the new ones."""
        now = {problem.subject: problem for problem in self.later.problems}
        followed = [self._followed(problem, now.pop(problem.subject, None)) for problem in self.earlier.problems]
        return (*followed, *map(self._new, now.values()))

    def _new(self, problem: Problem) -> FollowUp:
        """New to the auditor, which need not mean new in the system."""
        lead, earlier = self.later.findings[problem.findings[0]], self.gaps.matching.earlier
        examined = lead.dimension in ("data", "checklist") or earlier.names.table(lead.place) in earlier.tables
        if lead.metric == REPRESENTATION:
            examined = earlier.find(lead.place) is not None
        evidence = "" if examined else "Not examined last time."
        return FollowUp(NEW, None, problem, evidence, self.later.review_of(problem))

    def trend(self, places: Iterable[Measurement]) -> str:
        """Of several gaps together: the worst of their trends. To lose a lead is not to be worse off."""
        moves = map(self.gaps.move, places)
        found = {NOISE if move.trend == WORSENED and not move.widened else move.trend for move in moves}
        return next((trend for trend in (WORSENED, IMPROVED, NOISE, SAME) if trend in found), INCOMPARABLE)

    def score_change(self, checklist: str) -> float | None:
        """None where other questions were asked or answered."""
        figure = self.later.find(Measurement("checklist", variant=checklist, metric="score"))
        previous, obstacle = self.gaps.matching.match(figure) if figure else (None, "")
        if obstacle or not (figure and previous) or figure.value is None or previous.value is None:
            return None
        return figure.value - previous.value

    @cached_property
    def _found_now(self) -> set[ProblemSubject]:
        """With the subgroups that have joined another problem."""
        return {subject for problem in self.later.problems for subject in _subjects(self.later, problem)}

    def _followed(self, earlier: Problem, later: Problem | None) -> FollowUp:
        review = self.later.review_of(later) if later else last_review(self.earlier, self.later, earlier)
        lead = self.gaps.move(self.earlier.findings[earlier.findings[0]].place)
        if lead.place.dimension in ("data", "balance", "checklist") and lead.place.metric != REPRESENTATION:
            fate, evidence = (STILL_OPEN, "") if later else self._of_fact(earlier)
        elif later:
            fate, evidence = self._of_standing(lead, self.gaps.move(self.later.findings[later.findings[0]].place))
        else:
            fate, evidence = self._of_lapsed(earlier, lead)
        return FollowUp(fate, earlier, later, evidence, review)

    def _of_standing(self, then: Move, now: Move) -> tuple[str, str]:
        if worse := next((move for move in (now, then) if move.trend == WORSENED), None):
            return WORSE, f"{self._went(worse)}."
        if then.trend == INCOMPARABLE:
            return STILL_OPEN, f"There is no trend to give: {then.reason}."
        if then.trend == IMPROVED:
            return BETTER, f"{self._went(then)}."
        return STILL_OPEN, f"{self._went(then)}{', within noise' if then.trend == NOISE else ''}."

    def _of_lapsed(self, problem: Problem, lead: Move) -> tuple[str, str]:
        """A flag also goes when there are fewer people, so only a gap that is shown to have closed is fixed."""
        if lead.trend == INCOMPARABLE:
            return STILL_OPEN, f"Not found again, and not shown to be fixed: {lead.reason}."
        fate = {IMPROVED: BETTER, WORSENED: WORSE}.get(lead.trend, STILL_OPEN)
        standing = {each.subject for each in self.later.problems}
        if problem.subject in self._found_now:
            return fate, f"{self._went(lead)}. It is now part of another problem."
        if not lead.closed:
            return fate, f"{self._went(lead)}. Not found again, but the data cannot show that it has closed."
        unproven = (move for move in map(self.gaps.move, _flags(self.earlier, problem)) if not move.closed)
        if other := next(unproven, None):
            return BETTER, f"{self._went(lead)}. The {label_of(other.place)} is not shown to have closed too."
        if not standing.isdisjoint(_subjects(self.earlier, problem)):
            return BETTER, f"{self._went(lead)}. A subgroup still has a problem."
        return FIXED, f"{self._went(lead)}, and is surely inside the band."

    def _of_fact(self, problem: Problem) -> tuple[str, str]:
        """Rows and answers are counted, not estimated."""
        lead, later = self.earlier.findings[problem.findings[0]], self.gaps.matching.later
        if lead.code == DISPUTED:
            was = disputes(self.earlier, recorded(self.earlier)[lead.variant])
            given = answers_to(self.later, lead.variant)
            if all(each.id in given and given[each.id].answer for each in was):
                return FIXED, "Each of those questions now has one answer."
            return STILL_OPEN, "Not found again, but those questions are not all answered."
        if lead.dimension == "checklist":
            answer = answers_to(self.later, lead.variant).get(lead.item)
            if answer and answer.answer not in ("", "yes"):
                return FIXED, f"The answer is now '{answer.answer}'."
            return STILL_OPEN, "Not found again, but the answer has not changed."
        table = later.tables.get(later.names.table(Measurement("balance", attribute=lead.attribute)), [])
        if lead.attribute and not table:
            return STILL_OPEN, f"{capitalised(self.later.words.column(lead.attribute))} was not audited this time."
        if lead.dimension == "balance":
            sizes = self.earlier.select("balance", variant="", attribute=lead.attribute, metric="count")
            known = (size for size in sizes if not self.earlier.unknown_parts(size.attribute, size.group))
            if any(not (now := later.find(size)) or (now.value or 0) < MIN_REFERENCE for size in known):
                return STILL_OPEN, "A group is still very small, or is no longer in the data."
        return FIXED, "These data no longer have it."

    def _went(self, move: Move) -> str:
        before, after = (show(move.place.metric, each.value) for each in (move.before, move.after))
        return f"The {label_of(move.place)} " + (
            f"is still {after}" if before == after else f"went from {before} to {after}"
        )


def last_review(earlier: Audit, later: Audit, problem: Problem) -> Review:
    """Of a problem that only the earlier audit has. The auditor can still change it in the later one."""
    own = (each for each in later.reviews if each.key == problem.key)
    return next(own, None) or earlier.review_of(problem)._replace(rank=0)


def _subjects(audit: Audit, problem: Problem) -> set[ProblemSubject]:
    return {subject_of(audit, audit.findings[at].key) for at in problem.findings}


def _flags(audit: Audit, problem: Problem) -> Iterator[Measurement]:
    """The places of the flags on the group itself."""
    findings: Iterable[Finding] = (audit.findings[at] for at in problem.findings)
    own = (each for each in findings if subject_of(audit, each.key) == problem.subject)
    return (each.place for each in own if each.verdict == FLAGGED and not audit.is_stand_in(each.model))


def follow_up(earlier: Audit, later: Audit) -> tuple[FollowUp, ...]:
    """Each problem of the earlier audit as fixed, better, still open or worse, and then the new ones."""
    return Reaudit(earlier, later).problems
