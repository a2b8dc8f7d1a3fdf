"""The settings that repeat a saved audit, whatever the defaults have become since."""

from dataclasses import replace

from ..checks.ll144_scope import is_decided
from ..counting.unknown import says_unknown
from ..history.carry_over import keeping_references
from ..metrics.counts import SELECTION
from ..metrics.metric import Role
from ..metrics.outcome_kinds import DECISIONS
from ..metrics.pools import MANY_POOLS, POOLED_TESTS
from ..metrics.regressions import WALKS
from ..registry import describe
from ..result import MISSING, Audit, Measurement
from ..settings import Settings
from ..settings.auditing import NOBODY
from ..settings.models import RECORDED
from ..settings.specs import CODES, GroupBy, Headcount, MissingValue
from ..version import RULES


def has_earlier_rules(audit: Audit) -> bool:
    return audit.version.startswith("0.1.")


def is_unrevised(audit: Audit) -> bool:
    """Whether it is from before audits recorded their rules. Those knew no codes for an age."""
    return not audit.fact(RULES)


def same_rules(one: Audit, other: Audit) -> bool:
    return (one.version, one.fact(RULES)) == (other.version, other.fact(RULES))


def selective_tables(audit: Audit) -> set[tuple[str, str]]:
    """By model and attribute, where some error rates are undefined because one decision has no labels."""
    places = {(f.model, f.attribute, f.group) for f in audit.measurements if f.metric in ("precision", "npv") and f.n}
    undefined = (f for f in audit.measurements if f.metric == "accuracy" and f.value is None)
    return {(f.model, f.attribute) for f in undefined if (f.model, f.attribute, f.group) in places}


def rule_changed(old: Measurement, new: Measurement | None, again: Audit, selective: set[tuple[str, str]]) -> bool:
    """Whether a figure of release 0.1 is defined otherwise now."""
    if old.metric == "below_four_fifths":
        return True
    if old.variant == SELECTION:
        return new is None and not is_decided(again.settings)  # They were the labels' rates.
    if (old.model, old.attribute) in selective and Role.UNLABELLED not in describe(old.metric).role:
        return old.dimension in (DECISIONS.dimension, "periods")
    # A shortfall goes with a verdict, and a stratum without the reference has one of its own.
    return (old.metric == "shortfall" and new is None) or (old.value is None and bool(old.item))


def as_then(old: Measurement, new: Measurement) -> Measurement:
    """A recomputed figure with what release 0.1 worked out otherwise: its verdict, and one interval."""
    if old.metric == "bias_reduction":
        new = new.at(low=old.low, high=old.high)
    return new.at(verdict=old.verdict)


def without_later_metrics(again: Audit, audit: Audit) -> Audit:
    """A repetition of an audit, without the figures that were first given after it was made."""
    later = {
        *(() if audit.select(metric="pooled_z") else POOLED_TESTS),
        *(walk.corrected for walk in WALKS.values() if is_unrevised(audit)),
    }
    return replace(
        again,
        measurements=tuple(each for each in again.measurements if each.metric not in later),
        findings=tuple(each for each in again.findings if each.metric not in later),
    )


def settings_as_recorded(audit: Audit) -> Settings:
    """With its references. Release 0.1 took each row for a person, each value for a group and any count for people."""
    settings = keeping_references(audit.settings, audit, binding=has_earlier_rules(audit))
    kept = settings.kept._replace(every_stratum=not audit.fact(MANY_POOLS))
    if is_unrevised(audit):
        kept = kept._replace(every_age=True, earlier_verdicts=True)
    settings = replace(settings, kept=kept)
    if settings.has_model and not audit.facts_named(RECORDED):  # Earlier releases compared no decisions.
        settings = replace(settings, other_decisions=settings.other_decisions or bool(settings.prediction))
    if not has_earlier_rules(audit) or audit.kind not in ("audit", "study"):
        return settings
    cuts = audit.facts_named("cuts")
    columns = [*cuts, *(each.name for each in audit.attributes), *(layer.column for layer in audit.layers)]

    def pinned(typed: GroupBy) -> GroupBy:
        by = typed.among(columns)
        if by.cuts:
            return by
        edges = cuts.get(by.column)
        return GroupBy(by.column, tuple(map(float, edges.split(",")))) if edges else GroupBy(by.column, kind=CODES)

    groups = dict.fromkeys(group for each in audit.attributes for group in each.groups if group != MISSING)
    return replace(
        settings,
        protected=tuple(map(pinned, settings.protected)),
        within=tuple(map(pinned, settings.within)),
        known=tuple(MissingValue("", value) for value in filter(says_unknown, groups)),
        person=NOBODY,
        key=settings.key if settings.join else "",
        count=settings.count and Headcount(str(settings.count), confirmed=True),
    )
