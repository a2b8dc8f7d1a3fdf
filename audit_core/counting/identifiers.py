"""Whether a column says who someone is. Every check that chooses columns by itself asks here."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from ..metrics.counts import FEWEST
from .names import ground_of, names_a_person, names_a_record, names_a_shared_thing, names_someone

if TYPE_CHECKING:
    import pandas as pd

MOST_KINDS = 12
"""With no more values than this, a column such as `student` or `customer` says what someone is, not who."""
LEAST_ROWS = 20
"""In fewer rows, every value is rare."""
MOSTLY = 0.9
"""Not all, since records have slips."""
LEAST_EVIDENCE = 4
"""The values that chance would have spread over several groups."""

Crossing = Iterable[tuple[Hashable, Hashable, int]]
"""A column's values against the known groups of one attribute, with the rows of each."""


def keeps_to_one_group(crossings: Iterable[Crossing]) -> bool:
    """Whether the rows of a value agree on the protected attributes far beyond chance, as one person's do."""
    found = expected = 0.0
    for crossing in crossings:
        by_value: dict[Hashable, list[int]] = defaultdict(list)
        by_group = Counter[Hashable]()
        for value, group, rows in crossing:
            by_value[value].append(rows)
            by_group[group] += rows
        if repeated := [rows for rows in by_value.values() if sum(rows) > 1]:
            found += sum(map(_mixture, repeated))
            expected += len(repeated) * _mixture(list(by_group.values()))
    return expected >= LEAST_EVIDENCE and found <= (1 - MOSTLY) * expected


def _mixture(rows: list[int]) -> float:
    """The chance that two of these rows are in different groups."""
    return 1 - sum(each * (each - 1) for each in rows) / (sum(rows) * (sum(rows) - 1))


def may_be_people(name: str, distinct: int) -> bool:
    """A country or a job can fix someone's group too, so a column that is named as one is not suspected."""
    return distinct > MOST_KINDS and (names_someone(name) or not (ground_of(name) or names_a_shared_thing(name)))


def is_named_for_people(name: str, distinct: int) -> bool:
    """A `phone` of three values is yes, no or not known."""
    return distinct > 3 if names_someone(name) else distinct > MOST_KINDS and names_a_person(name)


def follows_people(name: str, values: "pd.Series", groups: "pd.DataFrame") -> bool:
    """Whether each value seems to be one person's, on several rows. A group that is not known is NaN."""
    crossed = (values.groupby([values, groups[each]], observed=True).size().items() for each in groups)
    return may_be_people(name, values.nunique()) and keeps_to_one_group(
        ((*pair, rows) for pair, rows in each) for each in crossed
    )


def is_identifier(name: str, values: "pd.Series", people: "pd.Series", groups: "pd.DataFrame | None") -> bool:
    """`people` numbers each row's person as far as that is known, and `groups` is given where it is not."""
    known, distinct = values.count(), values.nunique()
    if is_named_for_people(name, distinct):
        return True
    if known < LEAST_ROWS:
        return False
    holders = people.groupby(values, observed=True).transform("nunique")
    rare = (holders < FEWEST).sum() > MOSTLY * known
    if names_a_record(name) and (rare or distinct >= known / 2):
        return True
    if values.dtype.kind != "f" or names_a_record(name):
        return bool(rare and distinct > MOST_KINDS) or (groups is not None and follows_people(name, values, groups))
    return _is_serial(name, values, holders, groups)


def _is_serial(name: str, values: "pd.Series", holders: "pd.Series", groups: "pd.DataFrame | None") -> bool:
    """A salary is one person's too, but it is a quantity, and only ever used in bands. A serial number is not."""
    distinct = values.nunique()
    if distinct < LEAST_ROWS or (values.dropna() % 1 != 0).any():
        return False
    dense = values.max() - values.min() < 1.5 * distinct
    if holders.max() == 1:
        return bool(dense or values.is_monotonic_increasing)
    if groups is None or not dense or not follows_people(name, values, groups):
        return False
    # Years of service can fix an age band too, but in order.
    in_order = groups.groupby(values).first()
    return any((each != each.shift()).sum() > 2 * each.nunique() for _, each in in_order.items())
