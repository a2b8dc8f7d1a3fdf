"""The overall rate of a process had nobody left it, as the product of the stages' rates.

The plain overall rate keeps those who were refused early, and drops those who passed and then withdrew or are still
waiting. So a group that withdraws more often has a lower rate, however evenly it is treated.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...counting.tally import AttributeTallies, Groups
from ...metrics.outcome_kinds import DECISIONS


@dataclass(frozen=True)
class Stagewise:
    overall: AttributeTallies
    stages: Sequence[AttributeTallies]
    helps: bool

    def _rate(self, groups: Groups, group: str) -> float | None:
        return groups[group].favourable(DECISIONS.rate, self.helps).value if group in groups else None

    def _change(self, group: str, level: str, good: bool) -> float | None:
        """The product of the group's rates over its plain one. Where stages have no strata, that of the whole group."""
        has_level = level and all(each.strata for each in (self.overall, *self.stages))
        plain, *rates = (
            self._rate(each.strata.get(level, {}) if has_level else each.groups, group)
            for each in (self.overall, *self.stages)
        )
        product = 1.0
        for rate in rates:
            if rate is None:
                return None
            product *= rate
        if plain is None or plain == (0 if good else 1):
            return None
        return product / plain if good else (1 - product) / (1 - plain)

    def shift(self, group: str, other: str, level: str, good: bool) -> float:
        """What the ratio of two groups' favourable, or adverse, rates would be multiplied by."""
        ours, theirs = (self._change(name, level, good) for name in (group, other))
        return round(ours / theirs, 9) if ours is not None and theirs else 1
