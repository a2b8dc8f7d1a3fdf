"""What a process of stages adds to the verdicts: the size of each gap, its part of the whole, and withdrawals."""

import math
from collections.abc import Iterator, Sequence

from ...result import SERIOUS, Entry, Measurement
from ...result.formatting import show
from ...stats.confusion import Tally
from ...text import capitalised
from . import sentences
from .pairs import RateTable
from .verdicts import Disparity


def entries(tables: Sequence[RateTable]) -> Iterator[Entry]:
    """`tables` are those of single attributes: overall and at each stage, for everyone and in each stratum."""
    funnels: dict[tuple[str, str], list[RateTable]] = {}
    for table in tables:
        place = table.each.place
        yield from _gaps(table)
        if place.variant:
            funnels.setdefault((place.attribute, place.item), []).append(table)
        if place.variant and not place.item and table.each.settings.withdrew:
            yield from _withdrawals(table, everyone=place.attribute == tables[0].each.place.attribute)
    for funnel in (each for each in funnels.values() if len(each) == len(each[0].each.settings.stage) > 1):
        for group in funnel[0].rates:
            found = (gap for table in funnel if (gap := _telling(table, group)) and gap.verdict in SERIOUS)
            if plainest := min(found, key=lambda gap: gap.gap.p_value if gap.gap else 1, default=None):
                yield from _parts(funnel, group, plainest.figure.against)


def _telling(table: RateTable, group: str) -> Disparity | None:
    """Against the comparator that gives the group its verdict, or else the reference."""
    if found := table.worst.get(group):
        return table.disparity(group, found[0].figure.against, found[0].side)
    reference = table.each.reference
    return table.disparity(group, reference, table.sides[0]) if reference and group in table.rates else None


def _gaps(table: RateTable) -> Iterator[Measurement]:
    for group in table.each.sizes:
        if (found := _telling(table, group)) and found.gap and group != found.figure.against:
            plain = table.disparity(group, found.figure.against, table.sides[0])
            values = {
                "stage_z": found.gap.z,
                "stage_p_value": found.gap.p_value,
                "stage_shortfall": sentences.shortfall(plain),
            }
            for metric, value in values.items():
                yield plain.figure.of(metric, value, n=plain.group.people).at(against=plain.figure.against)


def _withdrawals(table: RateTable, everyone: bool) -> Iterator[Measurement]:
    each = table.each
    tallies = {each.place.at(group=group): tally for group, tally in each.groups.items() if tally.people}
    tallies |= {each.place.at(attribute=""): Tally.total(each.groups.values())} if everyone else {}
    for place, tally in tallies.items():
        yield place.of_rate("withdrawal_rate", tally.rate("base_rate"), each.settings.confidence)


def _parts(funnel: Sequence[RateTable], group: str, other: str) -> Iterator[Entry]:
    """The logarithms of the stages' ratios add up, to that of the overall ratio if nobody withdrew."""
    if not all(group in table.rates and other in table.rates for table in funnel):
        return
    gaps = [table.disparity(group, other, table.sides[0]) for table in funnel]
    logarithms = [math.log(gap.figure.value) for gap in gaps if gap.figure.value]
    if len(logarithms) < len(gaps) or (whole := sum(logarithms)) >= 0:
        return
    shares = [gap.figure.of("gap_share", part / whole, n=gap.figure.n).at(against=other)
              for gap, part in zip(gaps, logarithms, strict=True)]  # fmt: skip
    yield from shares
    most, each = max(shares, key=lambda share: share.value or 0), funnel[0].each
    who = ", ".join(filter(None, (each.words.people(most.attribute, group), each.words.where("", most.item))))
    part = "all" if (most.value or 0) >= 0.995 else f"{most.value:.0%}"
    message = (
        f"{capitalised(who)}: the stage {each.words.stage(most.variant)} makes {part} of the gap to "
        f"{sentences.whom(each, other)}. The stages' ratios multiply to {show('impact_ratio', math.exp(whole))}."
    )
    yield most.finding("stage_of_gap", "", message, 0.5)
