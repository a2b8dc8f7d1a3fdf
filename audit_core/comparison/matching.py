"""Finds a figure's counterpart in an earlier audit, and says when the two do not measure the same thing."""

from functools import cached_property
from typing import NamedTuple

from ..checklists import all_answers
from ..counting.names import names_an_age_in_years
from ..history.imported import IMPORTED
from ..metrics.counts import LIKE_WITH_LIKE_RATIOS, LINEAR, NO_AGES, NOT_AN_AGE, SCORES, SELECTION, TRAINING, WEIGHTED
from ..metrics.metric import STRATA, Role
from ..metrics.outcome_kinds import LABELS
from ..metrics.pools import POOLED_TESTS
from ..metrics.regressions import CONTROLLED, NEED_CONTROLS, PAY
from ..models.variants import MITIGATIONS, REFITTED, THRESHOLDS
from ..registry import describe, dimension
from ..result import Audit, Measurement
from ..result.widest import is_widest, underlying
from ..settings import Settings
from ..text import fold, listed, parse_number
from .as_recorded import is_unrevised, same_rules
from .population import other_population
from .recorded import Recorded
from .verify import is_repeatable

_OF_THE_DRAW = ("seed", "seeds", "permutations", "data", "workers")
"""Settings that choose the random draws, or that change no figure once the hashes agree."""
_OF_SCORES = {metric.name for metric in SCORES}
OTHER_REFERENCE = "the reference group differs"
UNMEASURED = "it was not measured both times"
WITHHELD = "it is withheld"
OTHER_COMPARATOR = "a widest ratio may be against another group in each audit"
OWN_COMPARATOR = "it is not given against the same group in both audits"


def has_own_comparator(figure: Measurement) -> bool:
    return Role.OWN_COMPARATOR in describe(figure.metric).role


class Match(NamedTuple):
    previous: Measurement | None
    obstacle: str = ""
    """Why the two must not be subtracted."""


class Matching:
    """Two audits, both seen against the later one's reference groups."""

    def __init__(self, earlier: Recorded, later: Recorded) -> None:
        self.earlier, self.later, self.names = earlier, later, later.names
        self.old, self.new = earlier.audit.settings, later.audit.settings
        self._unlike: dict[tuple[str, ...], str] = {}

    @cached_property
    def same_rows(self) -> bool:
        old, new = ((each.facts.get("sha256"), each.settings.sheet) for each in (self.earlier.audit, self.later.audit))
        return (
            bool(old[0]) and old == new and all(self.old.scope(each) == self.new.scope(each) for each in (False, True))
        )

    @cached_property
    def only_redrawn(self) -> bool:
        """Whether nothing but the random draws differs, so that no change can be more than noise."""
        if not (self.same_rows and same_rules(self.earlier.audit, self.later.audit)):
            return False
        old, new = (
            (
                each.facts_named("sha256"),
                {name: value for name, value in each.settings.options().items() if name not in _OF_THE_DRAW},
            )
            for each in (self.earlier.audit, self.later.audit)
        )
        return old == new

    def is_exact(self, figure: Measurement) -> bool:
        """Whether any difference in a figure is real. Another seed draws other rows from the same file."""
        if figure.dimension == "checklist":
            return True
        counted = dimension(figure.dimension).counted and not self._model(figure) and figure.variant != TRAINING
        drawn_alike = figure.dimension != "study" and all(
            getattr(self.old, name) == getattr(self.new, name) for name in ("seed", "model_rows")
        )
        # Earlier releases split a model's rows by the named outcome, and so otherwise where that is adverse.
        if self._model(figure) or figure.variant == TRAINING:
            drawn_alike = drawn_alike and (self.new.helps or self.earlier.audit.version == self.later.audit.version)
        return self.same_rows and (drawn_alike or (counted and Role.SAMPLED not in describe(figure.metric).role))

    def match(self, figure: Measurement) -> Match:
        previous = self.earlier.find(figure)
        if figure.withheld:
            return Match(previous, WITHHELD)
        if is_widest(figure) and self._was_there(figure):
            return Match(previous, self.unlike(underlying(figure)) or OTHER_COMPARATOR)
        if has_own_comparator(figure) and self._was_there(figure):
            alike = previous and fold(previous.against) == fold(figure.against)
            return Match(previous, self._obstacle(previous, figure) if previous and alike else OWN_COMPARATOR)
        if self.other_reference(figure):
            reference = self.later.reference(figure)
            redone = self.earlier.against(figure, reference) if reference else None
            if not redone:
                return Match(previous, OTHER_REFERENCE if previous or self._was_there(figure) else "")
            previous = redone
        return Match(previous, self._obstacle(previous, figure) if previous else "")

    def unlike(self, figure: Measurement) -> str:
        """Why a figure does not mean the same in both audits, if it does not."""
        kind = figure.dimension, figure.model, figure.variant, figure.attribute, figure.item, figure.metric
        if kind not in self._unlike:
            self._unlike[kind] = self._other_meaning(figure)
        return self._unlike[kind] or self._other_groups(figure)

    def other_reference(self, figure: Measurement) -> bool:
        if not (kind := describe(figure.metric).reference):
            return False
        old, new = self.earlier.reference(figure, kind), self.later.reference(figure, kind)
        return bool(old and new and self.names.group(old) != self.names.group(new))

    def _was_there(self, figure: Measurement) -> bool:
        return self.names.group(figure) in self.earlier.groups(figure)

    def _obstacle(self, previous: Measurement, figure: Measurement) -> str:
        if figure.dimension == "checklist":
            place = (figure.variant, figure.item)
            if place not in self._unlike:
                self._unlike[place] = _unlike_checklists(self.earlier.audit, self.later.audit, *place)
            scored = figure.metric in ("score", "score_applicable")
            if scored and self._unlike[place]:
                return self._unlike[place]
        elif obstacle := self.unlike(figure):
            return obstacle
        if not is_repeatable(figure):
            return "timings and votes vary from run to run"
        if previous.withheld:
            return WITHHELD
        if (previous.value is None) != (figure.value is None):
            return "it is undefined in one of the audits"
        return ""

    def _other_stages(self, figure: Measurement) -> bool:
        step = self.later.audit.step_of(figure) if figure.variant == SELECTION else figure.variant
        in_both = all(step in ("", *each.steps) for each in (self.old, self.new))
        return in_both and _reached(self.old, step) != _reached(self.new, step)

    def _model(self, figure: Measurement) -> str:
        return self.later.audit.model_of(figure)

    @cached_property
    def _other_scope(self) -> bool:
        return self.old.scope(of_period=False) != self.new.scope(of_period=False)

    @cached_property
    def _other_outcome(self) -> bool:
        def meaning(settings: Settings) -> tuple[object, ...]:
            # With a score alone, the outcome's value is only a name.
            values = settings.outcome if settings.label or settings.prediction or settings.stage else ()
            return settings.helps, set(map(fold, values))

        return meaning(self.old) != meaning(self.new)

    def _other_meaning(self, figure: Measurement) -> str:
        metric, declared = describe(figure.metric), dimension(figure.dimension)
        if declared.name != "data" and declared.of_system and fold(self.old.weight) != fold(self.new.weight):
            return "the weights differ"
        if declared.name != "data" and declared.of_system and self._other_scope:
            return "the scope differs"
        if declared.name != "data" and self._recoded and (columns := self._read_otherwise(figure)):
            return f"other values of {listed(columns)} are read as not known"
        if figure.variant in MITIGATIONS and (reason := self._other_refits(figure)):
            return reason
        if other_population(self.earlier, self.later, figure):
            return "the population differs"
        # A rate is over rows either way, but counts, shares and summaries are of people.
        is_rate = figure.dimension != "balance" and (metric.judged or metric.contrast or Role.TALLIED in metric.role)
        if (
            declared.of_system
            and not is_rate
            and len({fold(a.audit.fact("person")) for a in (self.earlier, self.later)}) > 1
        ):
            return "only one audit allows for repeated people"
        if (declared.regressed or figure.variant in (LINEAR, WEIGHTED)) and (reason := self._other_regression(figure)):
            return reason
        is_amount = declared.regressed and (figure.dimension == PAY or bool(figure.model and not self._model(figure)))
        if is_amount or not declared.uses_outcome:
            return ""
        if self._other_outcome:
            return "the named outcome differs"
        if figure.dimension in ("fairness", CONTROLLED) and self._other_stages(figure):
            return "the stages, or who is taken to have withdrawn, differ"
        needs_label = figure.dimension != "fairness" or self._model(figure) or Role.UNLABELLED not in metric.role
        needs_label = needs_label and not (declared.regressed and self.new.decides)
        if needs_label and self.old.label and self.new.label and fold(self.old.label) != fold(self.new.label):
            return "the label column differs"
        stratified = figure.metric in (*LIKE_WITH_LIKE_RATIOS, *POOLED_TESTS) or (
            figure.item and metric.layer == STRATA
        )
        if stratified and not declared.layer and _factor(self.old) != _factor(self.new):
            return "the like-with-like factor differs"
        return ""

    @cached_property
    def _recoded(self) -> set[str]:
        """The columns of numbers in which a code such as 999 is a number in only one of the audits."""
        new, later = self.new, self.later.audit
        audits = self.earlier.audit, later
        facts = [fact for each in audits for fact in each.facts_named(NOT_AN_AGE).items()]
        coded = [(fold(column), code) for column, codes in facts for code in codes.split(",")]
        found = {column for column, _ in coded} if any(map(is_unrevised, audits)) else set()
        if (self.old.missing, self.old.known) != (new.missing, new.known):
            specs = (*new.protected, *new.where, *new.control)
            columns = (*(each.column for each in specs), new.score, *new.price, new.pay, new.variable_pay)
            for column in filter(None, columns):
                ages = {code for name, code in coded if name == fold(column)}
                found |= {column} if _codes(self.old, column, ages) != _codes(new, column, ages) else set()
        return set(map(fold, found))

    def _read_otherwise(self, figure: Measurement) -> list[str]:
        """Those of the recoded columns that a figure rests on."""
        new, later, declared = self.new, self.later.audit, dimension(figure.dimension)
        columns = [name for name, _ in later.parts(figure.attribute) if later.fact("cuts", name)]
        columns += [each.column for each in new.where]
        if declared.uses_outcome and declared.name != LABELS.dimension:
            columns += [new.score] if new.threshold or new.top or figure.metric in _OF_SCORES else []
        if declared.regressed:
            columns += [*new.price, new.pay, new.variable_pay]
            columns += [each.column for each in new.control if underlying(figure).metric in NEED_CONTROLS]
        return [column for column in dict.fromkeys(columns) if fold(column) in self._recoded]

    def _other_refits(self, figure: Measurement) -> str:
        audits = (self.earlier.audit, self.later.audit)
        if len({bool(each.fact("training rows", figure.model)) for each in audits}) > 1:
            return "only one audit has a file of training rows"
        controlled = {bool(each.select("mitigation", model=figure.model, variant=REFITTED)) for each in audits}
        rests_on_it = figure.variant == THRESHOLDS or figure.metric in ("bias_reduction", "flip_rate_change")
        return "only one audit has a refitted control" * (rests_on_it and len(controlled) > 1)

    def _other_regression(self, figure: Measurement) -> str:
        old, new = self.old, self.new
        if _chances(old, figure.attribute) != _chances(new, figure.attribute):
            return "the columns of probabilities differ"
        if underlying(figure).metric in NEED_CONTROLS and _controls(old) != _controls(new):
            return "the controls differ"
        if figure.dimension == PAY and (fold(old.pay), fold(old.variable_pay)) != (
            fold(new.pay),
            fold(new.variable_pay),
        ):
            return "the columns of pay differ"
        if figure.dimension == PAY and figure.item and describe(figure.metric).layer and _factor(old) != _factor(new):
            return "the categories of worker differ"
        if figure.dimension == CONTROLLED and not figure.model:
            if describe(underlying(figure).metric).unit == "amount":
                return "the score differs" * (fold(old.score) != fold(new.score))
            return "one is of decisions, and the other of labels" * (old.decides != new.decides)
        return ""

    @cached_property
    def _redefined(self) -> set[tuple[str, str]]:
        """Groups that keep their name but join other values. A band's name is its definition."""
        old, new = _joins(self.old), _joins(self.new)
        return {group for group in old | new if old.get(group) != new.get(group)}

    def _other_groups(self, figure: Measurement) -> str:
        if not figure.attribute:
            return ""
        groups = self.earlier.groups(figure), self.later.groups(figure)
        if not figure.group and groups[0] != groups[1]:
            return "the groups differ" if all(groups) else UNMEASURED
        if not self._redefined:
            return ""
        involved = set(self.names.group(figure))
        if not figure.group:
            involved = {group for group in self._redefined if (group[0], "") in involved}
        elif figure.dimension == "flips":
            involved |= set(self.names.group(figure.at(group=figure.item)))
        elif describe(figure.metric).reference == "reference" and (reference := self.later.reference(figure)):
            involved |= set(self.names.group(reference))
        return "a group was defined differently" if involved & self._redefined else ""


def _reached(settings: Settings, stage: str) -> object:
    """What decides whom a rate is out of: the stage before it, and whether withdrawals are set apart."""
    before = dict(zip(settings.steps[1:], settings.steps, strict=False)).get(stage, "") if settings.stage else ""
    return before, bool(settings.withdrew)


def _codes(settings: Settings, column: str, found: set[str]) -> object:
    """The numbers that stand for 'not known' in a column, given the codes for an age that were `found` in it."""
    missing = {value for value in settings.missing_in(column, [column]) if parse_number(value) is not None}
    ages = {*NO_AGES, *found} if names_an_age_in_years(column) else found
    return missing | (ages - settings.known_in(column, [column]))


def _controls(settings: Settings) -> object:
    return {(fold(each.column), each.cuts, each.kind) for each in settings.control}


def _chances(settings: Settings, attribute: str) -> object:
    return [set(map(fold, each.columns)) for each in settings.probabilities if fold(each.name) == fold(attribute)]


def _factor(settings: Settings) -> object:
    return [(fold(each.column), each.cuts) for each in settings.within]


def _joins(settings: Settings) -> dict[tuple[str, str], set[str]]:
    joins: dict[tuple[str, str], set[str]] = {}
    for group in settings.group:
        joins.setdefault((fold(group.column), fold(group.name)), set()).update(map(fold, group.values))
    return joins


def _unlike_checklists(earlier: Audit, later: Audit, name: str, category: str) -> str:
    if (earlier.kind == IMPORTED) != (later.kind == IMPORTED):
        return "the web questionnaire also scores follow-up questions"

    def asked(audit: Audit) -> set[tuple[str, ...]]:
        questions = (question for each in audit.checklists if each.name == name for question in each.questions)
        return {(each.id, each.category, each.text) for each in questions if category in ("", each.category)}

    def answered(audit: Audit) -> set[str]:
        return {each.question for each in all_answers(audit, name) if each.answer}

    if (questions := asked(earlier)) != asked(later):
        return "the checklist's questions differ"
    in_one = answered(earlier) ^ answered(later)
    return "other questions were answered" if any(key in in_one for key, _, _ in questions) else ""
