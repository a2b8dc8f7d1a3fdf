"""Thousands of strata, kept as arrays. A pool gets tallies of its own only when it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..stats.confusion import STATES, sides
from ..stats.pools import Members, Units
from ..text import joined
from . import design
from .groups import Grouping
from .roles import Roles
from .tally import AttributeTallies, Count, Groups, layers_from, singles_and_pairs


@dataclass(frozen=True)
class Pools:
    """One attribute in every pool."""

    levels: Sequence[str]
    entries: dict[str, Any]
    """The counted cells, in order of person and pool, which all attributes share."""
    parts: dict[str, Grouping]
    """By their column among the entries."""

    def _name(self, key: Sequence[int]) -> str:
        return joined([each.groups[at] for each, at in zip(self.parts.values(), key, strict=True)])

    def members(self, rate: str, helps: bool) -> dict[str, Members]:
        """Each group's favourable outcomes by pool, among those who have that rate."""
        entries, shape = self.entries, [len(each.groups) for each in self.parts.values()]
        cell = entries["label"] * len(STATES) + entries["decision"]
        hits, misses = map(np.array, sides(rate)[:: 1 if helps else -1])
        counted = np.flatnonzero((hits | misses)[cell])
        codes = np.ravel_multi_index([entries[part][counted] for part in self.parts], shape)
        # In the smallest type, which NumPy sorts in one pass.
        order = counted[np.argsort(codes.astype(np.min_scalar_type(np.prod(shape))), kind="stable")]
        sizes = np.bincount(codes)
        found = {}
        for code, chosen in zip(np.flatnonzero(sizes), np.split(order, np.cumsum(sizes[sizes > 0])), strict=False):
            found[self._name([int(at) for at in np.unravel_index(code, shape)])] = self._of(chosen, hits[cell[chosen]])
        return found

    def _of(self, chosen: Any, won: Any) -> Members:
        pool, times = self.entries["stratum"][chosen], self.entries["people"][chosen]
        if "number" not in self.entries:
            return Members.counted(pool, times * won, times)
        number = self.entries["number"][chosen]
        alone = number == 0
        person, rows = np.where(alone, np.arange(len(pool)), number + len(pool)), np.where(alone, 1, times)
        size = rows * self.entries["weight"][chosen].astype(float)
        starts = np.flatnonzero(np.diff(person, prepend=-1) | np.diff(pool, prepend=-1))
        sums = (np.add.reduceat(each, starts) for each in (rows, size * won, size))
        return Members.of(Units(pool[starts], person[starts], np.where(alone, times, 1)[starts], *sums))

    def tallies(self, pool: int) -> Groups:
        """As a stratum has them."""
        chosen = np.flatnonzero(self.entries["stratum"] == pool)
        own = {name: column[chosen] for name, column in self.entries.items()}
        codes = [own[part].astype(int) for part in self.parts]
        if "number" in own:
            columns = (
                own["number"],
                own["people"].astype(int),
                own["weight"].astype(float),
                own["label"],
                own["decision"],
            )
            layers = design.layers(design.rows_of(*columns), codes, {})
        else:
            keys = map(tuple, np.transpose(codes).tolist())
            layers = layers_from(map(Count, keys, *(own[name].tolist() for name in ("label", "decision", "people"))))
        return {self._name(key): tally for key, tally in sorted(layers["", ""].items())}


def with_pools(attributes: Sequence[AttributeTallies], reading: Roles) -> tuple[AttributeTallies, ...]:
    assert reading.stratum
    entries, groupings = _entries(reading), reading.groupings
    return tuple(
        replace(each, pools=Pools(reading.stratum.groups, entries, {f"g{at}": groupings[at] for at in chosen}))
        for each, chosen in zip(attributes, singles_and_pairs(len(groupings)), strict=True)
    )


def _entries(reading: Roles) -> dict[str, Any]:
    """In small types, since every stage keeps its own until the verdicts are in."""
    keys = ["stratum::INT AS stratum", *(f"g{at}::SMALLINT AS g{at}" for at in range(len(reading.groupings)))]
    keys += ["label::TINYINT AS label", "decision::TINYINT AS decision"]
    if reading.design:
        # Sorting hashes is far quicker than sorting text, and among millions of people no two are alike.
        keys = ["CASE WHEN person IS NULL THEN 0 ELSE hash(person) | 1 END::UBIGINT AS number", *keys, "weight"]
    # In a fixed order, so that sums of weights do not depend on the engine or on the order of the rows.
    entries = reading.cells.table.workspace.arrays(
        f"SELECT {', '.join(keys)}, sum(people)::BIGINT AS people FROM {reading.relation} "
        f"WHERE people > 0 AND weight IS NOT NULL GROUP BY ALL {'ORDER BY ALL' * bool(reading.design)}"
    )
    if entries["people"].max(initial=0) < 2**31:
        entries["people"] = entries["people"].astype(np.int32)
    if reading.design:
        hashes, weight = entries["number"], entries["weight"]
        entries["number"] = np.cumsum(np.diff(hashes, prepend=np.uint64(0)) != 0, dtype=np.int32)
        is_weighted = "weight" in reading.design
        entries["weight"] = weight / weight.max(initial=0) if is_weighted else np.broadcast_to(1.0, len(weight))
    return entries
