"""What a process of stages adds to the verdicts: the size of each gap, and its part of the whole."""

import math
from collections.abc import Iterator, Sequence

from ...result import SERIOUS, Entry, Measurement
from ...result.formatting import show
from ...text import capitalised
from . import sentences
from .pairs import RateTable
from .verdicts import Disparity
from .withdrawals import withdrawals


def entries(tables: Sequence[RateTable]) -> Iterator[Entry]:
    """`tables` are those of single attributes: overall and at each stage, for everyone and in each stratum."""
    together: dict[tuple[str, str], list[RateTable]] = {}
    for table in tables:
        yield from _gaps(table)
        together.setdefault((table.each.place.attribute, table.each.place.item), []).append(table)
    yield from withdrawals([each for table in tables if (each := table.each).place.variant and not each.place.item])
    for own in together.values():
        funnel = [table for table in own if table.each.place.variant]
        for group in funnel[0].rates if len(funnel) == len(own[0].each.settings.stage) > 1 else ():
            found = [gap for table in own if (gap := _telling(table, group)) and gap.verdict in SERIOUS]
            # A gap at a stage comes before the overall one, as it does among the findings.
            if plainest := min(
                found, key=lambda d: (not d.figure.variant, d.gap.p_value if d.gap else 1), default=None
            ):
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


def _parts(funnel: Sequence[RateTable], group: str, other: str) -> Iterator[Entry]:
    """The logarithms of the stages' ratios add up, to that of the overall ratio if nobody withdrew."""
    if not all(group in table.rates and other in table.rates for table in funnel):
        return
    gaps = [table.disparity(group, other, table.sides[0]) for table in funnel]
    logarithms = [math.log(gap.figure.value) for gap in gaps if gap.figure.value]
    if len(logarithms) < len(gaps) or (whole := sum(logarithms)) > -0.005:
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
