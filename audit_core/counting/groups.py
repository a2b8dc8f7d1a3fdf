"""From a protected column's text to its groups: spellings merged, values joined, numbers cut into bands."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..errors import InputError, TooManyGroups
from ..readers.conventions import TOTALS, marks
from ..readers.table import SourceTable
from ..readers.workspace import double, literal, literals
from ..result import MISSING
from ..settings import Settings
from ..settings.specs import CODES, QUARTERS, ColumnSpec, GroupBy, NamedGroup
from ..text import NOT_KNOWN, fold, joined, level_order, listed, plain
from .names import names_an_age, names_codes
from .numbers import Cells
from .rounding import impersonal
from .ticks import SEVERAL, ticked, ticks_in
from .unknown import may_be_unknown, says_unknown

MAX_GROUPS = 500
MAX_POOLS = 50_000
MAX_BRANCHES = 32
MAX_PLAIN_NUMBERS = 12
"""A quantity with more values than this is cut into quartiles."""
MAX_CODES = 50
"""Whole numbers with more values than this are a quantity, unless their name says otherwise."""


class Grouping(NamedTuple):
    name: str
    sql: str
    """A row's group, as its position in `groups`."""
    groups: tuple[str, ...]
    """Ends with `(missing)`, whether or not anyone is in it."""
    edges: tuple[float, ...] = ()
    doubtful: tuple[str, ...] = ()
    """Groups that may stand for 'not known'."""
    unknown: tuple[str, ...] = ()
    """Groups that plainly do, besides `(missing)`."""
    guess: str = ""
    """`codes` or `quartiles`, where it holds many numbers and nobody has said which they are."""
    parts: tuple[tuple[str, ...], ...] = ()
    """Where it crosses several factors, each group's level of each."""


EVERYONE = Grouping("", "0::INT", ("everyone", MISSING))
"""Stands in where every protected attribute is given as probabilities."""


def column_of(table: SourceTable, spec: ColumnSpec) -> str:
    if spec.fault:
        raise InputError(*spec.fault)
    return table.find(spec.column)


def check_protected(table: SourceTable, settings: Settings) -> list[str]:
    """The protected columns."""
    columns = [column_of(table, each) for each in settings.protected]
    if twice := [column for column in columns if columns.count(column) > 1]:
        raise InputError(f"'{twice[0]}' is given as protected twice.", remedy="Give it once, with all its cuts.")
    for group in settings.group:
        if table.match(group.column) not in ([column] for column in columns):
            raise NamedGroup.misfit(group)
    return columns


def grouping(cells: Cells, by: GroupBy, most: int = MAX_GROUPS) -> Grouping:
    name, column = by.column, column_of(cells.table, by)
    joins = [group for group in cells.settings.group if cells.table.match(group.column) == [column]]
    if by.kind == QUARTERS and joins:
        raise InputError(f"'{name}' has both quartiles and joined values (`--group`).", "Give cuts of your own.")
    if by.cuts:
        return _joined_bands(_bands(name, cells.number(column), by.cuts), joins)
    spellings = cells.some_spellings(column, 4 * most)
    commonest = [text for text, _ in spellings[: 4 * MAX_GROUPS]]
    guess = "" if by.kind or joins else guessed(column, commonest, cells.missing(column))
    if QUARTERS in (by.kind, guess):
        number = cells.number(column)
        return _bands(name, number, _quartiles(cells, number))._replace(guess=guess)
    return _categories(cells, name, column, spellings, joins, most)._replace(guess=guess)


def guessed(column: str, texts: Sequence[str], missing: set[str]) -> str:
    """Whether many numbers are a quantity or codes. A stray word does not turn ages into seventy groups."""
    if len(texts) <= MAX_PLAIN_NUMBERS:
        return ""
    values = {fold(text) for text in texts} - missing - set(NOT_KNOWN)
    numbers = [value for value in values if marks(value)]
    if len(numbers) <= max(MAX_PLAIN_NUMBERS, len(values) / 2):
        return ""
    if any(re.fullmatch(r"0\d+", value) for value in numbers):
        return CODES
    whole = all(re.fullmatch(r"-?\d+", value) for value in numbers)
    many = len(numbers) > MAX_CODES and not names_codes(column)
    return QUARTERS if names_an_age(column) or many or not whole else CODES


def _quartiles(cells: Cells, number: str) -> tuple[float, ...]:
    ranked = cells.ranked(number, (0, 0.25, 0.5, 0.75))
    if not ranked:
        return (0.0,)
    lowest = ranked[0][0]
    edges = {edge for _, edge in ranked[1:]} - {lowest}
    if not edges:
        [(above,)] = cells.rows(f"min({number})", f"WHERE {number} > {double(lowest)}")
        edges = {lowest if above is None else above}
    return tuple(sorted(impersonal(cells, number, edges)))


def _bands(name: str, number: str, edges: Sequence[float]) -> Grouping:
    inner = (f"{plain(low)} to <{plain(high)}" for low, high in pairwise(edges))
    groups = (f"<{plain(edges[0])}", *inner, f">={plain(edges[-1])}", MISSING)
    _check_size(name, len(groups) - 1)
    band = " + ".join(f"({number} >= {double(edge)})::INT" for edge in edges)
    return Grouping(name, f"coalesce({band}, {len(groups) - 1})", groups, tuple(edges))


def _joined_bands(bands: Grouping, joins: Sequence[NamedGroup]) -> Grouping:
    if not joins:
        return bands
    own, joined_as = {fold(band).replace(" ", ""): band for band in bands.groups[:-1]}, dict[str, str]()
    for join in joins:
        for value in join.values:
            if not (band := own.get(fold(value).replace(" ", ""))):
                raise InputError(f"'{bands.name}' has no band '{value}'.", f"It has {listed(own.values(), 20)}.")
            if joined_as.setdefault(band, join.name) != join.name:
                raise InputError(f"'{band}' is in two groups of '{bands.name}'.", "Put each band in one group.")
    shown = [joined_as.get(band, band) for band in bands.groups]
    groups = (*dict.fromkeys(group for group in shown if group != MISSING), MISSING)
    return bands._replace(sql=f"{[groups.index(group) for group in shown]}[{bands.sql} + 1]", groups=groups)


def _categories(
    cells: Cells,
    name: str,
    column: str,
    spellings: Sequence[tuple[str, int]],
    joins: Sequence[NamedGroup],
    most: int,
) -> Grouping:
    """One group per value, in its commonest spelling."""
    _check_size(name, len(spellings) // 4 + 1, most)
    shown = dict.fromkeys(("", MISSING, *cells.missing(column)), MISSING)
    declared: dict[str, str] = {}
    for join in joins:
        group = declared.setdefault(fold(join.name), join.name)
        for value in map(fold, join.members):
            if value and shown.setdefault(value, group) not in (group, MISSING):
                raise InputError(f"'{value}' is in two groups of '{name}'.", "Put each value in one group.")
    ticks = ticked([text for text, _ in spellings]) if most == MAX_GROUPS else {}
    for text, name_of_all in ticks.items():
        same = (value for value in shown if set(ticks_in(value)) == set(ticks_in(fold(text))))
        group = shown.get(next(same, SEVERAL)) or name_of_all
        shown.setdefault(fold(text), group)
    folded = {text: fold(text) for text, _ in spellings}
    for text, value in folded.items():
        shown.setdefault(value, declared.get(value) or unicodedata.normalize("NFC", text.strip("\0").strip()))
    own = {shown[value] for value in folded.values()} - {MISSING, *declared.values()}
    if cells.settings.count and (totals := sorted(group for group in own if fold(group) in (*TOTALS, "all"))):
        raise InputError(
            f"'{name}' has rows named {listed(totals)}, which would count people twice.",
            remedy=f"Remove those rows or, if it is a real group, give it a name (`--group {name}:NAME={totals[0]}`).",
        )
    groups = (*(group for group in declared.values() if group != MISSING), *sorted(own, key=level_order), MISSING)
    _check_size(name, len(groups) - 1, most)
    positions = {group: position for position, group in enumerate(groups)}
    raw, codes = cells.table.local(column), {text: positions[shown[value]] for text, value in folded.items()}
    if len(groups) - 1 > MAX_GROUPS:
        return Grouping(name, joined_lookup(cells, raw, codes, len(groups) - 1), groups)
    sql = lookup(raw, codes, len(groups) - 1)
    known = cells.settings.known_in(column, cells.table.columns)
    unsettled = [group for group in groups[:-1] if fold(group) not in known]
    doubtful = tuple(group for group in unsettled if group in own and may_be_unknown(group))
    return Grouping(name, sql, groups, doubtful=doubtful, unknown=tuple(filter(says_unknown, unsettled)))


def crossed(cells: Cells, factors: Sequence[Grouping]) -> Grouping:
    """One level for each combination of the factors' levels that occurs."""
    if len(factors) == 1:
        return factors[0]
    name, codes = joined([each.name for each in factors]), f"[{', '.join(each.sql for each in factors)}]"
    found = [key for (key,) in cells.rows(f"DISTINCT {codes}", f"ORDER BY 1 LIMIT {MAX_POOLS + 1}")]
    if len(found) > MAX_POOLS:
        raise TooManyGroups(
            f"'{name}' has more than the limit of {MAX_POOLS:,} combinations.",
            remedy="Give fewer factors to --within, or cut a number into wider bands.",
        )
    parts = tuple(tuple(each.groups[at] for each, at in zip(factors, key, strict=True)) for key in found)
    if len(found) > MAX_GROUPS:
        positions = {",".join(map(str, key)): at for at, key in enumerate(found)}
        sql = joined_lookup(cells, f"concat_ws(',', {', '.join(each.sql for each in factors)})", positions, len(found))
    else:
        sql = f"(list_position({found}, {codes}) - 1)"
    return Grouping(name, sql, (*map(joined, parts), MISSING), parts=parts)


def lookup(sql: str, codes: Mapping[str, int], otherwise: int) -> str:
    codes = {text: code for text, code in codes.items() if code != otherwise}
    # A CASE tries its branches one by one, while a cast to an ENUM hashes. Its members must be plain constants.
    if len(codes) > MAX_BRANCHES and not any("\0" in text for text in codes):
        members = ", ".join(literal(text)[1:-1] for text in codes)
        return f"coalesce({list(codes.values())}[enum_code(TRY_CAST({sql} AS ENUM({members})))::INT + 1], {otherwise})"
    cases = " ".join(f"WHEN {literal(text)} THEN {code}" for text, code in codes.items())
    return f"(CASE {sql} {cases} ELSE {otherwise} END)" if cases else f"{otherwise}::INT"


def joined_lookup(cells: Cells, sql: str, codes: Mapping[str, int], otherwise: int) -> str:
    """Through a table, since a CASE tries its branches one by one."""
    texts, numbers = literals(list(codes)), list(codes.values())
    table = cells.table.derived(f"SELECT unnest({texts}) AS spelt, unnest('{numbers}'::INT[]) AS position")
    return f"coalesce((SELECT position FROM {table} WHERE spelt = {sql}), {otherwise})"


def _check_size(name: str, groups: int, most: int = MAX_GROUPS) -> None:
    if groups > most == MAX_POOLS:
        raise TooManyGroups(
            f"'{name}' has more than the limit of {MAX_POOLS:,} levels.",
            remedy="Audit a part of the rows at a time, with --where, or give --within a wider factor.",
        )
    if groups > most:
        raise TooManyGroups(
            f"'{name}' has more than the limit of {most:,} groups, as an ID or free text would.",
            remedy="Choose another column, cut a number into bands, or join values (`--group`).",
        )
