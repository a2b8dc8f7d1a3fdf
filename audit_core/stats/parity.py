"""The gaps between groups' rates in one figure. Groups whose rate is undefined are left out; a gap needs two."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from .confusion import Tally
from .rates import Estimate, Rate, difference

PARITY, ODDS, BIAS = "demographic_parity_difference", "equalized_odds_difference", "bias_measure"


class Gaps(NamedTuple):
    parity: float | None
    odds: float | None

    @property
    def bias(self) -> float | None:
        """Teixeira et al.'s measure, as their results table has it."""
        return None if self.parity is None or self.odds is None else 0.32 * self.parity + 0.12 * self.odds


def _widest(rates: Sequence[float]) -> float | None:
    return max(rates) - min(rates) if len(rates) > 1 else None


def gaps(selection: Sequence[float], tpr: Sequence[float], fpr: Sequence[float]) -> Gaps:
    """The demographic parity and equalized odds differences, from each group's rates."""
    true, false = _widest(tpr), _widest(fpr)
    return Gaps(_widest(selection), None if true is None or false is None else max(true, false))


def gap_estimates(
    selection: Sequence[Rate], tpr: Sequence[Rate], fpr: Sequence[Rate], confidence: float
) -> dict[str, Estimate]:
    """Both gaps and the bias measure, from intervals that hold for all pairs at once.

    A bootstrap of the widest gap would never reach 0.
    """

    def ends(*tables: Sequence[Rate]) -> tuple[float, float]:
        pairs = [pair for rates in tables for pair in combinations((each for each in rates if each.people), 2)]
        found = [difference(*pair, 1 - (1 - confidence) / len(pairs)) for pair in pairs]
        lows, highs = [each.low or 0.0 for each in found], [each.high or 0.0 for each in found]
        return max([0.0, *lows, *(-high for high in highs)]), max([0.0, *highs, *(-low for low in lows)])

    value, (low, high) = gaps(*map(_defined, (selection, tpr, fpr))), map(Gaps, ends(selection), ends(tpr, fpr))
    estimates = {
        PARITY: Estimate(value.parity, low.parity, high.parity),
        ODDS: Estimate(value.odds, low.odds, high.odds),
        BIAS: Estimate(value.bias, low.bias, high.bias),
    }
    return {name: Estimate() if each.value is None else each for name, each in estimates.items()}


def _defined(rates: Iterable[Rate]) -> list[float]:
    return sorted(value for rate in rates if (value := rate.value) is not None)


def summaries(tallies: Iterable[Tally]) -> dict[str, float | None]:
    """Every summary of Mecati et al., Teixeira et al. and Fairlearn, by its metric's name."""
    every = list(tallies)
    selection, tpr, fpr, fnr, accuracies = (
        _defined(tally.rate(name) for tally in every) for name in ("selection_rate", "tpr", "fpr", "fnr", "accuracy")
    )
    found, accuracy = gaps(selection, tpr, fpr), _widest(accuracies)
    misses, alarms = (rates[0] / rates[-1] if len(rates) > 1 and rates[-1] else None for rates in (fnr, fpr))
    five_term = None
    if found.bias is not None and accuracy is not None and misses is not None and alarms is not None:
        five_term = found.bias + 0.32 * accuracy + 0.12 / (1 + math.exp(-misses)) + 0.12 / (1 + math.exp(-alarms))
    return {
        "independence": _mean_gap(selection),
        "separation_tpr": _mean_gap(tpr),
        "separation_fpr": _mean_gap(fpr),
        PARITY: found.parity,
        "accuracy_difference": accuracy,
        ODDS: found.odds,
        "fnr_min_max": misses,
        "fpr_min_max": alarms,
        BIAS: found.bias,
        "bias_measure_five_term": five_term,
    }


def _mean_gap(ordered: Sequence[float]) -> float | None:
    """The mean gap over all pairs: each step between neighbours counts once per pair that spans it."""
    size = len(ordered)
    steps = ((ordered[at] - ordered[at - 1]) * at * (size - at) for at in range(1, size))
    return math.fsum(steps) / math.comb(size, 2) if size > 1 else None


def smoothed_edf(rates: Iterable[Rate]) -> float | None:
    """The largest log-ratio between two groups' smoothed chances of either outcome."""
    chances = [(rate.hits + 0.5) / (rate.effective + 1) for rate in rates if rate.effective]
    if len(chances) < 2:
        return None
    low, high = min(chances), max(chances)
    return max(math.log(high / low), math.log((1 - low) / (1 - high)))
