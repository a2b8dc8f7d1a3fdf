"""Each attribute's reference group, and the other groups set against it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...counting.tally import AttributeTallies, Groups
from ...errors import InputError, suggest
from ...metrics.outcome_kinds import OutcomeKind
from ...result import Measurement, joined
from ...settings import Settings
from ...stats.confusion import Tally
from ...stats.rates import Estimate, Rate, ratio
from ...stats.significance import gap
from ...text import fold, same_names
from .verdicts import Disparity, default_reference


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
    named, groups = {}, {attribute.name: attribute.groups for attribute in attributes}
    for reference in (each.among(list(groups)) for each in settings.reference):
        if not (found := same_names(reference.column, list(groups))):
            raise InputError(
                f"--reference '{reference}' does not name a protected attribute.",
                remedy=f"Write COL=GROUP. {suggest(reference.column, groups)}",
            )
        name = found[0]
        if not (matches := [group for group in groups[name] if fold(group) == fold(reference.group)]):
            raise InputError(f"'{name}' has no group '{reference.group}'.", suggest(reference.group, groups[name]))
        named[name] = matches[0]
    return named
