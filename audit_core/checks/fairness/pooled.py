"""A group against its comparator over all pools: standard deviations, the shortfall to parity, and agreement."""

from collections.abc import Iterator

from ...result import Entry
from ...result.formatting import show
from ...stats.stratified import PooledTests
from .references import Breakdown
from .sentences import who, whom


def pooled_entries(each: Breakdown, group: str, other: str, tests: PooledTests | None) -> Iterator[Entry]:
    if not tests:
        return
    values: dict[str, float | None] = {"pooled_z": tests.parity.z, "parity_shortfall": tests.parity.shortfall}
    if found := tests.homogeneity:
        values |= {
            "homogeneity_p": found.p_value,
            "homogeneity_chi_square": found.chi_square,
            "homogeneity_pools": found.pools,
        }
    elif tests.pools > 1:
        values["homogeneity_p"] = None
    place = each.place.at(group=group, against=other)
    # The smaller side, which is the one that a report must protect.
    yield from (place.at(metric=metric, value=value, n=min(tests.people)) for metric, value in values.items())
    if found and found.p_value <= _level(each):
        tested = f"{found.pools:,}" + f" of {tests.pools:,}" * (found.pools < tests.pools)
        message = (
            f"{who(each, group)}: the gap to {whom(each, other)} differs from one "
            f"{each.words.column(each.settings.factor)} to another (p-value {show('homogeneity_p', found.p_value)}, "
            f"over {tested} pools). No pooled or like-with-like figure can stand for them all: read each on its own."
        )
        yield place.at(metric="homogeneity_p").finding("pools_disagree", "", message, 0.6)


def _level(each: Breakdown) -> float:
    """Bonferroni's, with an equal share for each attribute, stage and decision."""
    settings = each.settings
    decisions = max(len(settings.prediction), settings.decides) + len(settings.steps) + bool(settings.label)
    return (1 - settings.confidence) / (max(1, decisions * len(settings.protected)) * len(each.sizes))
