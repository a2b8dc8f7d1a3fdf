"""A population's rows, fitted to the attributes and groups of an audit."""

import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from ..counting.counts import Counts
from ..counting.tally import AttributeTallies
from ..errors import InputError
from ..readers.conventions import TOTALS
from ..result.words import Words
from ..text import MISSING, fold_name, joined, listed
from .names import GroupNames, Meant, readings
from .reading import PopulationFile, PopulationRow

ROUNDING = 0.02
"""How far the groups may be from their total, as a part of it."""
_TOTAL = re.compile(rf"(?:{'|'.join(TOTALS)}|all)(?:[ ,:].*)?|.* total|everyone|overall|both sexes")


class Yardstick(NamedTuple):
    attribute: AttributeTallies
    shares: Mapping[str, float]
    """Of the known groups that have people in the population, whether or not the data has them."""
    unused: tuple[str, ...]
    """Its rows that are no known group: totals, and people whose group is not known."""

    @property
    def lacking(self) -> list[str]:
        """The known groups that have people in the data alone."""
        return [group for group in _present(self.attribute) if group not in self.shares]


class Fitted(NamedTuple):
    yardsticks: tuple[Yardstick, ...]
    unaudited: tuple[str, ...]
    """The population's other attributes."""


def fit(population: PopulationFile, counts: Counts, words: Words) -> Fitted:
    table = counts.reading.cells.table
    names = {each.name: GroupNames(each, counts.reading.cells, words) for each in counts.reading.groupings}
    spelled = {
        fold_name(joined([spell(part) for part in parts])): (attribute.name, parts)
        for spell in (words.column, str)
        for attribute in counts.attributes
        for parts in (attribute.parts[::-1] or (attribute.name,), attribute.parts or (attribute.name,))
    }
    covered: dict[str, list[tuple[PopulationRow, tuple[str, ...]]]] = {}
    others: dict[str, list[PopulationRow]] = {}
    for row in population.rows:
        if found := spelled.get(fold_name(row.attribute)) or spelled.get(fold_name(row.attribute.replace("&", " & "))):
            covered.setdefault(found[0], []).append((row, found[1]))
        else:
            others.setdefault(row.attribute, []).append(row)
    for name, rows in others.items():
        is_column = all(table.match(part.strip()) for part in name.split("&")) or table.match(name)
        if not covered or (not is_column and _is_mistyped(name, rows, names, covered)):
            raise InputError(
                f"{population.name} has the attribute '{name}', but the audit is of {listed(names, 10)}.",
                remedy="Name each attribute as the data names its column, and a pair as 'A & B', or remove its rows.",
            )
    if not covered:
        raise InputError(f"{population.name} has no groups.", "Give it a row for each group.")
    fitted = (_yardstick(each, covered[each.name], names, words) for each in counts.attributes if each.name in covered)
    return Fitted(tuple(fitted), tuple(others))


def _is_mistyped(
    name: str,
    rows: Sequence[PopulationRow],
    names: Mapping[str, GroupNames],
    covered: Mapping[str, Sequence[tuple[PopulationRow, tuple[str, ...]]]],
) -> bool:
    """A file may cover more than the data does. Such an attribute has a name and groups of its own."""
    if "&" in name:
        return any(_is_mistyped(part, (), names, covered) for part in name.split("&"))
    if fold_name(name) in map(fold_name, names):
        return False
    if get_close_matches(fold_name(name), list(map(fold_name, names)), cutoff=0.75):
        return True
    for attribute, groups in names.items():
        given = {fold_name(row.group) for row, _ in covered.get(attribute, ())}
        new = (row.group for row in rows if fold_name(row.group) not in given)
        if any(map(groups.could_be, new)):
            return True
    return False


def _present(attribute: AttributeTallies) -> list[str]:
    return [group for group, tally in attribute.groups.items() if tally.people and group not in attribute.unknown]


def _is_total(name: str, parts: Sequence[GroupNames]) -> bool:
    """'All other races' is a group, and so is whatever the data has."""
    return any(
        _TOTAL.fullmatch(fold_name(text)) and "other" not in fold_name(text) and not part.knows(text)
        for reading in readings(name, len(parts)) or [(name,)]
        for text, part in zip(reading, parts, strict=False)
    )


def _meant(row: PopulationRow, parts: Sequence[GroupNames]) -> dict[str, Meant]:
    """By single attribute. Of several readings, the one that finds most of the data's groups."""
    found = [
        {part.attribute: part.meant(text) for part, text in zip(parts, reading, strict=True)}
        for reading in readings(row.group, len(parts))
    ]
    if not found:
        raise InputError(
            f"The population's group '{row.group}' of {row.attribute} has only one part.", "Write it as 'A & B'."
        )
    return max(found, key=lambda reading: sum(each.in_data for each in reading.values()))


def _yardstick(
    attribute: AttributeTallies,
    rows: Sequence[tuple[PopulationRow, tuple[str, ...]]],
    names: Mapping[str, GroupNames],
    words: Words,
) -> Yardstick:
    sizes: dict[str, float] = {}
    seen: dict[str, list[tuple[PopulationRow, list[Meant]]]] = {}
    totals, unknown = [], []
    for row, order in rows:
        parts = [names[part] for part in order]
        if _is_total(row.group, parts):
            totals.append(row)
            continue
        by_part = _meant(row, parts)
        meant = [by_part[part] for part in attribute.parts or order]
        if any(each.group == MISSING for each in meant):
            unknown.append(row)
            continue
        group = joined([each.group for each in meant])
        for earlier, theirs in seen.setdefault(group, []):
            if all(map(Meant.overlaps, meant, theirs)):
                raise InputError(
                    f"The population counts people of {row.attribute} twice, in '{earlier.group}' and '{row.group}'.",
                    remedy="Keep one row for each group, from one place and time.",
                )
        seen[group].append((row, meant))
        sizes[group] = sizes.get(group, 0) + row.size
    name, are_shares = words.column(attribute.name), any(row.is_share for row, _ in rows)
    _check_names(attribute, sizes, words)
    if not attribute.is_pair:
        given = {group: [meant[0] for _, meant in found] for group, found in seen.items()}
        _check_joins(names[attribute.name], given)
    # A pair's totals may be those of its parts.
    stated = [row.size for row in totals if not attribute.is_pair]
    _check_sum(name, sum(sizes.values()), sum(row.size for row in unknown), stated, are_shares)
    sizes = {group: sizes[group] for group in (*attribute.groups, *sizes) if sizes.get(group)}
    if len(sizes) < 2:
        raise InputError(
            f"The population has people in fewer than two groups of {name}.", "Give a row for each of its groups."
        )
    whole = sum(sizes.values())
    for group, size in sizes.items():
        may_be_total = group not in attribute.groups and len(sizes) > 2 and not (are_shares or totals)
        if may_be_total and math.isclose(2 * size, whole, rel_tol=1e-3):
            raise InputError(
                f"The population's '{group}' is no group of {name}, and is as large as all the others together.",
                remedy="If it is their total, name it Total. If it is a group, add a row named Total.",
            )
    unused = tuple(row.group for row in (*totals, *unknown))
    return Yardstick(attribute, {group: size / whole for group, size in sizes.items()}, unused)


def _check_names(attribute: AttributeTallies, sizes: Mapping[str, float], words: Words) -> None:
    """Where each side has a group that the other lacks, they may be one, and neither is reported as missing."""
    strangers = [group for group, size in sizes.items() if size and group not in attribute.groups]
    present = _present(attribute)
    if strangers and (unlisted := [group for group in present if group not in sizes]):
        name = attribute.name
        raise InputError(
            f"For {words.column(name)}, the population has {words.groups(name, strangers)}, which the data lacks, and "
            f"lacks {words.groups(name, unlisted)}. The data has {words.groups(name, present, 20)}.",
            remedy="Spell each group as the data does. If these are different groups, give the data's a row with 0.",
        )


def _check_joins(names: GroupNames, given: Mapping[str, Sequence[Meant]]) -> None:
    """Part of a joined group would pass for the whole. A value with the group's own name may well mean the whole."""
    has_strangers = not all(each.in_data for found in given.values() for each in found)
    for group, found in given.items():
        is_whole = len(found) == 1 and found[0].piece == fold_name(group) and not has_strangers
        if not is_whole and (others := names.other_values(group, found)):
            raise InputError(
                f"The population has only some values of the joined group '{group}' of {names.attribute}, and lacks "
                f"{listed(map(repr, others))}.",
                remedy="Give a row for each of its values, with 0 if need be.",
            )


def _check_sum(name: str, known: float, unknown: float, totals: Sequence[float], are_shares: bool) -> None:
    """Groups that overlap, or that are left out, would make every share wrong."""

    def reaches(total: float) -> bool:
        return any(abs(found - total) <= ROUNDING * total for found in (known, known + unknown))

    remedy = "Give every group once, so that nobody is in two of them."
    if are_shares and not (reaches(1) or reaches(100)):
        raise InputError(f"The population's shares of {name} add up to {known + unknown:g}, not 1 or 100.", remedy)
    if totals and not any(map(reaches, totals)):
        raise InputError(
            f"The population's groups of {name} add up to {known + unknown:,.10g}, but their total is given as "
            f"{totals[0]:,.10g}.",
            remedy,
        )
