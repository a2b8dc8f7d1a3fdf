"""The change in a rate between two decisions about the same people."""

import math
from typing import NamedTuple

from .confusion import Tally
from .rates import Estimate, Rate, critical
from .significance import two_sided


class PairedChange(NamedTuple):
    changed: Rate
    """Of those with both decisions, who is decided differently."""
    gains: Rate
    """Of those, who gains."""

    @classmethod
    def of(cls, tally: Tally, helps: bool) -> "PairedChange":
        """From a tally that has the first decision in the place of the label."""
        return cls(tally.rate("disagreement"), tally.favourable("turned_named", helps))

    @property
    def people(self) -> int:
        return self.changed.people

    @property
    def gained(self) -> int:
        """Whole people, whatever their weight or number of rows."""
        return self.gains.only(hits=True).people

    @property
    def lost(self) -> int:
        return self.gains.only(hits=False).people

    @property
    def value(self) -> float:
        return (self.changed.value or 0) * (2 * (self.gains.value or 0) - 1) + 0.0

    @property
    def _adjusted(self) -> tuple[float, float]:
        """Bonett and Price's centre and standard error, which add one person to each way of changing."""
        gains, share = self.gains, self.changed.value
        size = (min(gains.effective / share, self.changed.effective) if share else self.changed.effective) + 2
        up, down = (
            ((share or 0) * part * (size - 2) + 1) / size for part in (gains.value or 0, 1 - (gains.value or 0))
        )
        return up - down, math.sqrt((up + down - (up - down) ** 2) / size)

    @property
    def error(self) -> float:
        return self._adjusted[1]

    def estimate(self, confidence: float) -> Estimate:
        centre, reach = self._adjusted[0], critical(confidence) * self.error
        return Estimate(self.value, max(-1.0, centre - reach), min(1.0, centre + reach))

    @property
    def p_value(self) -> float:
        """McNemar's test: exact up to 1,000 changes, and with a continuity correction beyond."""
        total, fewer = round(self.gains.effective), round(min(self.gains.hits, self.gains.misses))
        if total > 1000:
            return two_sided(max(0, total - 2 * fewer - 1) / math.sqrt(total))
        return min(1.0, 2 * sum(math.comb(total, k) for k in range(fewer + 1)) / (1 << total))
