"""Labels and decisions are compared in the same way; a kind says which of the two is in view."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...counting.tally import AttributeTallies, Groups, joined
from ...errors import InputError, suggest
from ...result import Measurement
from ...settings import Settings
from ...stats.confusion import Tally
from ...stats.rates import Estimate, Rate, ratio
from ...stats.significance import gap
from ...text import fold, fold_name
from .verdicts import Disparity, default_reference


@dataclass(frozen=True)
class OutcomeKind:
    dimension: str
    rate: str
    ratio: str
    noun: str


LABELS = OutcomeKind("bias", "base_rate", "disparate_impact", "label")
DECISIONS = OutcomeKind("fairness", "selection_rate", "impact_ratio", "decision")


@dataclass(frozen=True)
class Breakdown:
    """One attribute, seen through one kind, with its reference group."""

    attribute: AttributeTallies
    kind: OutcomeKind
    settings: Settings
    place: Measurement
    reference: str = ""
    picked: bool = False
    """Whether the reference was picked from the data, which counts as having tried every pair."""

    def favourable(self, tally: Tally) -> Rate:
        return tally.favourable(self.kind.rate, self.settings.helps)

    def rates(self, groups: Groups) -> dict[str, Rate]:
        """The favourable rate of each group that has one."""
        return {group: rate for group, tally in groups.items() if (rate := self.favourable(tally)).people}

    def compare(self, place: Measurement, metric: str, group: Rate, reference: Rate, among: int) -> Disparity:
        """A group against the reference, as one of `among` groups in the table."""
        defined = group.people and reference.people
        estimate = ratio(group, reference, self.settings.confidence) if defined else Estimate()
        is_impact = metric == self.kind.ratio
        return Disparity(
            figure=place.of(metric, *estimate, n=group.people),
            group=group,
            reference=reference,
            gap=gap(group, reference) if defined else None,
            band=self.settings.impact_band if is_impact else self.settings.error_band,
            two_sided=not is_impact,
            tries=self.tries(among),
        )

    def tries(self, among: int) -> float:
        return max(1.0, among / 2) if self.picked else 1.0


def breakdown(
    attribute: AttributeTallies, kind: OutcomeKind, settings: Settings, place: Measurement, named: dict[str, str]
) -> Breakdown:
    place = place.at(dimension=kind.dimension, attribute=attribute.name)
    rates = Breakdown(attribute, kind, settings, place).rates(attribute.groups)
    reference = named.get(attribute.name, "")
    if not reference and attribute.is_pair and all(part in named for part in attribute.parts):
        reference = joined([named[part] for part in attribute.parts])
        reference = reference if reference in rates else ""
    if reference:
        return Breakdown(attribute, kind, settings, place, reference)
    picked = default_reference(rates, attribute.unknown, settings.confidence)
    return Breakdown(attribute, kind, settings, place, picked or "", picked=True)


def named_references(attributes: Sequence[AttributeTallies], settings: Settings) -> dict[str, str]:
    """The groups that `--reference` names, by attribute, in the audit's own spelling."""
    named = {}
    for typed in settings.reference:
        splits = [(typed[:at], typed[at + 1 :]) for at, mark in enumerate(typed) if mark == "="]
        found = [(a, group) for name, group in splits for a in attributes if fold_name(a.name) == fold_name(name)]
        if not found:
            raise InputError(
                f"--reference '{typed}' does not name a protected attribute.",
                remedy=f"Write COL=GROUP. {suggest(typed.partition('=')[0], (a.name for a in attributes))}",
            )
        attribute, group = found[0]
        matches = [name for name in attribute.groups if fold(name) == fold(group)]
        if not matches:
            raise InputError(f"'{attribute.name}' has no group '{group}'.", suggest(group, attribute.groups))
        named[attribute.name] = matches[0]
    return named
