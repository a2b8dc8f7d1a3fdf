"""The tallies of every attribute and pair, and the ledger of rows, from the one pass."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from ..errors import InputError
from ..metrics.counts import WITHDREW
from ..metrics.metric import PERIODS, STRATA
from ..metrics.pools import MANY_POOLS
from ..readers.table import SourceTable
from ..result import MISSING, Attribute, Fact, Layer, joined
from ..result.groups import FACTOR, crossings, intersections
from ..result.words import Words
from ..settings import Settings, naming
from ..settings.specs import CODES
from ..stats.confusion import UNKNOWN, Tally
from ..text import plain
from ..version import REVISION, RULES
from .groups import EVERYONE
from .roles import MAX_LAYERED, Roles, read
from .tally import AttributeTallies, Count, Layers, attribute_of, layers_from, singles_and_pairs

MAX_INTERSECTIONS = 20_000


@dataclass(frozen=True)
class Counts:
    reading: Roles
    attributes: tuple[AttributeTallies, ...]
    """Each protected attribute, then each pair."""
    rows: int
    excluded: dict[str, int]
    """Rows that are outside the scope, withdrew, or lack something that a figure needs, by reason."""

    @cached_property
    def everyone(self) -> Tally:
        alone = replace(self.reading, groupings=(EVERYONE,), stratum=None, period=None)
        return Tally.total((self.attributes or _attributes(alone))[0].groups.values())

    @cached_property
    def scored(self) -> str:
        """The relation of the cells that have a score, with one row of each person."""
        reading = self.reading
        groups = ", ".join(f"g{at}" for at in range(len(reading.groupings)))
        columns, rows = f"{groups}, score, label, target", f"{reading.relation} WHERE score IS NOT NULL AND people > 0"
        if "person" not in reading.design:
            return f"(SELECT {columns}, people FROM {rows})"
        # The least of exponential draws picks a cell in proportion to its rows.
        key = f"concat_ws('|', {reading.cells.settings.seed}, person, score, label, target)"
        draw = f"-ln((md5_number_lower({key}) % 1000000007 + 0.5) / 1000000007) / times"
        return reading.cells.table.derived(
            f"SELECT {columns}, CASE WHEN person IS NULL THEN times ELSE 1 END AS people "
            f"FROM (SELECT person, {columns}, sum(people)::BIGINT AS times FROM {rows} GROUP BY ALL) "
            f"QUALIFY person IS NULL OR row_number() OVER (PARTITION BY person ORDER BY {draw}, {groups}) = 1"
        )

    @cached_property
    def by_decision(self) -> dict[str, "Counts"]:
        """By column, the counts of each decision alone."""
        reading = self.reading
        later = {column: replace(reading, decision=each) for column, each in list(reading.decisions.items())[1:]}
        counted = {column: replace(self, reading=each, attributes=_attributes(each)) for column, each in later.items()}
        return {reading.roles.get("prediction", ""): self} | counted

    @cached_property
    def by_step(self) -> dict[str, "Counts"]:
        """By name, the counts of each stage or further cut."""
        readings = {name: self.reading.at(step) for name, step in self.reading.steps.items()}
        return {name: replace(self, reading=each, attributes=_attributes(each)) for name, each in readings.items()}

    def paired(self, first: str, later: str) -> tuple[AttributeTallies, ...]:
        """Tallies with one decision in the place of the label, and the other in that of the decision."""
        decisions = self.reading.decisions
        return _attributes(
            replace(self.reading, label=decisions[first], decision=decisions[later], stratum=None, period=None)
        )

    def structure(self, items: Collection[str] | None = None) -> Iterator[Attribute | Layer]:
        """Of many pools, only those among the `items` of the audit's figures are named."""
        yield from (each.structure for each in self.attributes)
        first, stratum = next(iter(self.attributes), AttributeTallies("", {})), self.reading.stratum
        strata, crossed = tuple(first.strata), stratum.parts if stratum else ()
        if stratum and not (self.attributes or self.reading.many_pools):
            strata = stratum.groups[:-1]
        if stratum and first.pools and items is not None:
            strata = tuple(level for level in stratum.groups if level in items)
            crossed = tuple(parts for parts in crossed if joined(parts) in items)
        for kind, grouping, levels in ((STRATA, stratum, strata), (PERIODS, self.reading.period, first.periods)):
            if grouping and levels:
                yield Layer(kind, grouping.name, tuple(levels))
        if crossed:
            for factor, own in zip(self.reading.factors, zip(*crossed, strict=True), strict=True):
                yield Layer(FACTOR, factor.name, own)

    def words(self, settings: Settings) -> Words:
        structure = list(self.structure())
        pairs = intersections(each for each in structure if isinstance(each, Attribute))
        return Words(settings, pairs | crossings(each for each in structure if isinstance(each, Layer)))

    def facts(self, settings: Settings) -> list[Fact]:
        reading, words = self.reading, Words(settings)
        tallies = sorted((a.name.casefold(), sorted(a.groups.values())) for a in self.attributes)
        decisions = [each for each in reading.decisions.values() or [reading.decision] if each.column]
        tallies += [
            (name, sorted(a.groups.values())) for name, each in self.by_step.items() for a in each.attributes[:1]
        ]
        tallies = tallies or [("", [self.everyone])]
        labels = [reading.label] if reading.label.column else []
        rules = [each.rule(words, settings, is_label=each is reading.label) for each in (*labels, *decisions)]
        return [
            Fact("counts_sha256", hashlib.sha256(repr(tallies).encode()).hexdigest()),
            Fact(RULES, REVISION),
            Fact("rule", " ".join(rules)),
            *(Fact("meaning", each.meaning, each.column) for each in (*labels, *decisions)),
            *(Fact("stage", step.decision.meaning, name) for name, step in reading.steps.items() if settings.stage),
            *(Fact("decision", each.rule(words, settings), column) for column, each in reading.decisions.items()),
            *(Fact("cuts", ",".join(map(plain, g.edges)), g.name) for g in reading.divisions if g.edges),
            *(Fact(CODES, str(len(g.groups) - 1), g.name) for g in reading.divisions if g.guess == CODES),
            *(Fact(role, column) for role, column in reading.design.items()),
            *(Fact(MANY_POOLS, each.name) for each in [reading.stratum] if each and reading.many_pools),
        ]


def count(table: SourceTable, settings: Settings) -> Counts:
    """With other bands, groups or outcomes for the same columns, the source is not read again."""
    with table.workspace.lock:
        reading = read(table, settings)
        _check_size(reading)
        return Counts(reading, _attributes(reading), *_ledger(reading))


def named(table: SourceTable, settings: Settings) -> Settings:
    """With the auditor's names checked against the columns and the groups."""
    if not (settings.column_name or settings.group_name):
        return settings
    with table.workspace.lock:
        divisions = read(table, settings).divisions if settings.group_name else ()
    settings = settings.fitted(table.columns)
    groups = {each.name: tuple(map(table.find, each.columns)) for each in settings.probabilities}
    columns = tuple(dict.fromkeys([*table.columns, *groups]))
    return naming.checked(settings, columns, groups | {each.name: each.groups for each in divisions})


def _check_size(reading: Roles) -> None:
    names = [each.name for each in reading.groupings]
    if alike := [name for name in map(joined, combinations(names, 2)) if name in names]:
        raise InputError(f"'{alike[0]}' is the name of a column, and of two others together.", "Rename that column.")
    if (groups := reading.groups) > MAX_INTERSECTIONS:
        raise InputError(
            f"These attributes make {groups:,} groups and intersections; the limit is {MAX_INTERSECTIONS:,}.",
            remedy="Join values (`--group`), or audit the attribute with the most groups on its own.",
        )
    if (period := reading.period) and groups * (len(period.groups) - 1) > MAX_LAYERED:
        raise InputError(
            f"{groups:,} groups in each level of '{period.name}' are past the limit of {MAX_LAYERED:,} in all.",
            remedy="Use fewer attributes, groups or levels.",
        )


def _attributes(reading: Roles) -> tuple[AttributeTallies, ...]:
    if not reading.groupings:
        return ()
    if reading.stratum and reading.many_pools:
        from .pools import with_pools

        return with_pools(_attributes(replace(reading, stratum=None)), reading)
    if reading.design:
        from .design import layers_of

        found = layers_of(reading)
    else:
        found = _layers(reading)
    levels = reading.stratum.groups if reading.stratum else ()
    parts = ([reading.groupings[at] for at in each] for each in singles_and_pairs(len(reading.groupings)))
    return tuple(
        attribute_of([g.name for g in each], [g.groups for g in each], layers, levels, [g.unknown for g in each])
        for each, layers in zip(parts, found, strict=True)
    )


def _layers(reading: Roles) -> Iterator[Layers]:
    groupings, stratum, period = reading.groupings, reading.stratum, reading.period
    chosen = singles_and_pairs(len(groupings))
    layers = ["", *(["stratum, "] if stratum else []), *(["period, "] if period else [])]
    sets = ", ".join(
        f"({', '.join(f'g{at}' for at in each)}, {layer}label, decision)" for each in chosen for layer in layers
    )
    rows = reading.cells.table.workspace.rows(
        f"SELECT [{', '.join(f'g{at}' for at in range(len(groupings)))}], {'stratum' if stratum else 'NULL'}, "
        f"{'period' if period else 'NULL'}, label, decision, sum(people) "
        f"FROM {reading.relation} GROUP BY GROUPING SETS ({sets})"
    )
    cells: dict[tuple[int, ...], list[Count]] = defaultdict(list)
    for codes, level, time, label, decision, people in rows:
        when = period.groups[time] if period and time is not None else ""
        if when != MISSING:
            where = stratum.groups[level] if stratum and level is not None else ""
            key = tuple(code for code in codes if code is not None)
            owners = tuple(at for at, code in enumerate(codes) if code is not None)
            cells[owners].append(Count(key, label, decision, people or 0, where, when))
    return (layers_from(cells[each]) for each in chosen)


def why_left_out(reading: Roles) -> str:
    """SQL for what a row lacks, if anything, from the columns of `Roles.select` and its withdrawal."""
    needs = {
        "count": "people IS NULL",
        "weight": "weight IS NULL",
        "label": f"label = {UNKNOWN}",
        "prediction": "undecided",
        "score": "score IS NULL",
        "target": "target IS NULL",
        "period": f"period = {len(reading.period.groups) - 1}" if reading.period else "",
    }
    words = {"prediction": "decision", "period": "date"}
    settings, asked = reading.cells.settings, set(reading.roles)
    if settings.stage or settings.selected or settings.ranking:
        asked.add("prediction")
    lacks = (f"CASE WHEN {sql} THEN '{words.get(role, role)}' END" for role, sql in needs.items() if role in asked)
    reason = f"'no ' || nullif(concat_ws(' or ', {', '.join([*lacks, 'NULL'])}), '')"
    return f"CASE WHEN withdrew AND undecided THEN '{WITHDREW}' ELSE {reason} END" if settings.withdrew else reason


def _ledger(reading: Roles) -> tuple[int, dict[str, int]]:
    settings, reason = reading.cells.settings, why_left_out(reading)
    relation = f"(SELECT {reading.select()}, n{', withdrew' * bool(settings.withdrew)} FROM {reading.cells.name})"
    rows = dict(reading.cells.table.workspace.rows(f"SELECT {reason}, sum(n) FROM {relation} GROUP BY 1 ORDER BY 1"))
    excluded = {**reading.cells.outside, **{reason: number for reason, number in rows.items() if reason and number}}
    return sum(excluded.values()) + rows.get(None, 0), excluded
