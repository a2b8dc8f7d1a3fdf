"""What became of each problem of an earlier audit, and which problems are new."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..checklists import answers_to, disputes, recorded
from ..checklists.scoring import DISPUTED
from ..metrics.counts import LIKE_WITH_LIKE_RATIOS, MIN_REFERENCE, UNEVEN_MISSING
from ..metrics.population import REPRESENTATION
from ..metrics.regressions import NEED_CONTROLS, WALKS
from ..registry import describe
from ..result import FLAGGED, Audit, Finding, Measurement, Problem, Review
from ..result.formatting import label_of, show, show_day, variant_of
from ..result.problems.problem import ProblemSubject, subject_of
from ..result.problems.regressed import basis_points, is_percent
from ..result.problems.reviews import OPEN
from ..stats.changes import CHANGED, IMPROVED, INCOMPARABLE, NOISE, SAME, WORSENED
from ..text import capitalised
from .cautions import cautions, show_rates
from .gaps import GapsOverTime, Move

FIXED, BETTER, STILL_OPEN, WORSE, NEW = FATES = "fixed", "better", "still open", "worse", "new"
_OF_THE_OUTCOME = ("impact_ratio", "adverse_ratio", *LIKE_WITH_LIKE_RATIOS)


def is_of_fact(place: Measurement) -> bool:
    """Whether its problem is counted, not estimated."""
    return place.dimension in ("data", "balance", "checklist") and place.metric != REPRESENTATION


def is_only_missing(audit: Audit, problem: Problem) -> bool:
    """Whether all that is found of a group is that its outcomes are missing, which leaves an earlier gap unseen."""
    return all(audit.findings[at].code == UNEVEN_MISSING for at in problem.findings)


class Carried(NamedTuple):
    """A flagged problem that the baseline did not find, and that is not shown to be fixed."""

    subject: ProblemSubject
    found: Audit
    """The last audit that flagged it."""
    measured: Audit
    """The last that measured its leading gap."""


class FollowUp(NamedTuple):
    fate: str
    earlier: Problem | None
    later: Problem | None
    """None if this audit has no flag or warning on the subject. That alone does not make it fixed."""
    evidence: str
    review: Review
    caution: str = ""
    """The end of the evidence, which no short form of it may leave out."""
    blind_spot: Move | None = None
    """A flagged gap that is still open, and could not be followed."""

    @property
    def problem(self) -> Problem:
        """As it was last seen."""
        found = self.later or self.earlier
        assert found
        return found

    @property
    def has_flag(self) -> bool:
        """Then or now."""
        return _is_flagged(self.earlier) or _is_flagged(self.later)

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
    def __init__(
        self, earlier: Audit, later: Audit, carried: Sequence[Carried] = (), measured: Audit | None = None
    ) -> None:
        """With `measured`, the gaps of the earlier problems are followed from that audit, which lies between."""
        self.earlier, self.later, self.carried = earlier, later, carried
        self.gaps = GapsOverTime(measured or earlier, later, earlier.settings)

    @cached_property
    def problems(self) -> tuple[FollowUp, ...]:
        """Those that have been open longest, the earlier ones in their order, and then the new ones."""
        followed = [*filter(None, map(self._carried, self.carried))]
        older = {each.problem.subject for each in followed}
        followed += (self.followed(each) for each in self.earlier.problems if each.subject not in older)
        known = {each.problem.subject for each in followed}
        return (*followed, *(self._new(each) for each in self.later.problems if each.subject not in known))

    @property
    def flags_first(self) -> list[FollowUp]:
        """So that no earlier warning buries a new flag."""
        return sorted(self.problems, key=lambda each: not each.has_flag)

    @property
    def lapsed_flags(self) -> int:
        """Flagged problems that are not found again, and are neither shown to be fixed nor closed by the auditor."""
        lapsed = (each for each in self.problems if not each.later or is_only_missing(self.later, each.later))
        return sum(each.has_flag and each.fate != FIXED and each.review.status == OPEN for each in lapsed)

    def _carried(self, carried: Carried) -> FollowUp | None:
        subject, found, measured = carried
        # A report may withhold the problem.
        if not (problem := next((each for each in found.problems if each.subject == subject), None)):
            return None
        followed = Reaudit(found, self.later, measured=measured).followed(problem)
        # Against a small sample in between, even a much wider gap would be within noise.
        if followed.fate == STILL_OPEN and (direct := Reaudit(found, self.later).followed(problem)).fate == WORSE:
            followed, measured = direct, found
        since = "Since then" if measured.id == found.id else "Since it was last measured"
        told = f"{since}: {followed.evidence[:1].lower()}{followed.evidence[1:]}" if followed.evidence else ""
        return followed._replace(evidence=f"Flagged earlier, on {show_day(found.day)}. {told}".strip())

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
        return next((trend for trend in (WORSENED, CHANGED, IMPROVED, NOISE, SAME) if trend in found), INCOMPARABLE)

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

    def followed(self, earlier: Problem) -> FollowUp:
        later = next((each for each in self.later.problems if each.subject == earlier.subject), None)
        review = self.later.review_of(later) if later else last_review(self.earlier, self.later, earlier)
        lead = self.gaps.move(self.earlier.findings[earlier.findings[0]].place)
        if is_of_fact(lead.place):
            fate, evidence = (STILL_OPEN, "") if later else self._of_fact(earlier)
        elif later:
            now = [self.later.findings[at].place for at in later.findings]
            fate, evidence = self._of_standing(lead, self.gaps.move(now[0]))
            fate, evidence = self._among_alike(fate, evidence, [each for each in now if each.metric in WALKS])
        else:
            fate, evidence = self._of_lapsed(earlier, lead)
        flags = map(self.gaps.move, _flags(self.earlier, earlier)) if fate == BETTER else ()
        if hidden := next((move for move in flags if move.is_hidden), None):
            fate, evidence = STILL_OPEN, f"The {self._named(hidden.place)} is not shown to be better: {hidden.reason}."
        is_measured, both = not is_of_fact(lead.place), (self.gaps.matching.earlier, self.gaps.matching.later)
        caution = cautions(*both, lead.place) if fate in (FIXED, BETTER) and is_measured else ""
        is_blind = is_measured and lead.trend == INCOMPARABLE and _is_flagged(earlier)
        blind_spot = (hidden or (lead if is_blind else None)) if review.status == OPEN else None
        evidence = f"{evidence} {caution}".strip()
        if is_measured and lead.is_hidden and fate == STILL_OPEN:
            caution = f"{lead.reason}."
        return FollowUp(fate, earlier, later, evidence, review, caution, blind_spot)

    def _of_standing(self, then: Move, now: Move) -> tuple[str, str]:
        if worse := next((move for move in (now, then) if move.trend == WORSENED), None):
            return WORSE, f"{self._went(worse)}."
        if then.is_hidden:
            return STILL_OPEN, f"The {self._named(then.place)} is not shown to be better: {then.reason}."
        if then.trend == INCOMPARABLE:
            return STILL_OPEN, f"There is no trend to give: {then.reason}."
        if then.trend == IMPROVED:
            return BETTER, f"{self._went(then)}."
        return STILL_OPEN, f"{self._went(then)}{', within noise' if then.trend == NOISE else ''}."

    def _among_alike(self, fate: str, evidence: str, places: Sequence[Measurement]) -> tuple[str, str]:
        """A raw gap also narrows when other people apply, so it is no better while like people fare as they did."""
        moves = [move for move in map(self.gaps.move, places) if move.trend != INCOMPARABLE]
        if worse := next((move for move in moves if move.trend == WORSENED and fate != WORSE), None):
            return WORSE, f"{self._went(worse)}."
        if stuck := next((move for move in moves if move.trend != IMPROVED and fate == BETTER), None):
            return STILL_OPEN, f"{self._went(stuck)}, within noise. {evidence}"
        return fate, evidence

    def _of_lapsed(self, problem: Problem, lead: Move) -> tuple[str, str]:
        """A flag also goes when there are fewer people, so only a gap that is shown to have closed is fixed."""
        if lead.trend == INCOMPARABLE:
            return STILL_OPEN, f"Not found again, and not shown to be fixed: {lead.reason}."
        fate = {IMPROVED: BETTER, WORSENED: WORSE}.get(lead.trend, STILL_OPEN)
        standing = {each.subject for each in self.later.problems}
        if problem.subject in self._found_now:
            return fate, f"{self._went(lead)}. It is now part of another problem."
        if not lead.closed and self.gaps.is_laxer:
            return (
                fate,
                f"{self._went(lead)}. This audit's limits are laxer, and the earlier ones do not clear it.",
            )
        if not lead.closed:
            return fate, f"{self._went(lead)}. Not found again, but the data cannot show that it has closed."
        if self._comparator_lacks_outcomes(lead.place):
            return fate, f"{self._went(lead)}, but its comparator lacks outcomes unevenly, which can hide a gap."
        unproven = (move for move in map(self.gaps.move, _flags(self.earlier, problem)) if not move.closed)
        if other := next(unproven, None):
            return BETTER, f"{self._went(lead)}. The {self._named(other.place)} is not shown to have closed too."
        if not standing.isdisjoint(_subjects(self.earlier, problem)):
            return BETTER, f"{self._went(lead)}. A subgroup still has a problem."
        return FIXED, f"{self._went(lead)}, and is surely inside the band."

    def _comparator_lacks_outcomes(self, place: Measurement) -> bool:
        other = subject_of(self.earlier, place.at(group=place.against).finding(UNEVEN_MISSING, "", "").key)
        uneven = (each for each in self.later.findings if each.code == UNEVEN_MISSING)
        alike = (each for each in uneven if (each.model, each.variant) == (place.model, place.variant))
        return any(subject_of(self.later, each.key) == other for each in alike)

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
            return FIXED, "Every group now has enough people."
        return FIXED, "The new data does not have this problem."

    def _named(self, place: Measurement) -> str:
        """With its stratum, variant and model, since a problem's headline may speak of another figure."""
        words, settings = self.later.words, self.later.settings
        level = place.item and (words.group(settings.factor, place.item) if settings.within else place.item)
        where = (
            words.where(place.variant, "") or (variant_of(place) and f"for {place.variant}"),
            level and f"in {level}",
            place.model and f"{'under' if self.later.model_of(place) else 'in'} {words.column(place.model)}",
        )
        is_overall = settings.within and not (place.item or place.variant) and place.metric not in LIKE_WITH_LIKE_RATIOS
        is_overall = is_overall and place.metric not in (REPRESENTATION, *NEED_CONTROLS)
        return " ".join(filter(None, ("overall" if is_overall else "", label_of(place), *where)))

    def _went(self, move: Move) -> str:
        before, after = (show(move.place.metric, each.value) for each in (move.before, move.after))
        if describe(move.place.metric).unit == "amount" and is_percent(self.later, move.place):
            before, after = (f"{basis_points(each.value or 0)} bp" for each in (move.before, move.after))
        went = f"is still {after}" if before == after else f"went from {before} to {after}"
        if move.harms:
            then, now = map(show_rates, move.harms)
            why = ", but only as the harm grew for both," if move.trend == CHANGED else ", as the adverse rates went"
            went += f"{why} from {then} to {now}"
        return f"The {self._named(move.place)} {went}"


def last_review(earlier: Audit, later: Audit, problem: Problem) -> Review:
    """Of a problem that only the earlier audit has. The auditor can still change it in the later one."""
    own = (each for each in later.reviews if each.key == problem.key)
    return next(own, None) or earlier.review_of(problem)._replace(rank=0)


def _is_flagged(problem: Problem | None) -> bool:
    return problem is not None and problem.verdict == FLAGGED


def _subjects(audit: Audit, problem: Problem) -> set[ProblemSubject]:
    return {subject_of(audit, audit.findings[at].key) for at in problem.findings}


def _flags(audit: Audit, problem: Problem) -> Iterator[Measurement]:
    """The places of the flags on the group itself."""
    findings: Iterable[Finding] = (audit.findings[at] for at in problem.findings)
    own = (each for each in findings if subject_of(audit, each.key) == problem.subject)
    # The overall rate follows from the stages, and has too few people ever to be surely inside the band.
    if audit.words.stage(audit.findings[problem.findings[0]].variant):
        own = (each for each in own if each.variant or each.metric not in _OF_THE_OUTCOME)
    return (each.place for each in own if each.verdict == FLAGGED and not audit.is_stand_in(each.model))
