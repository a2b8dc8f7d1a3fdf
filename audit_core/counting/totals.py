"""Rows of a table of counts that add up other rows, and would count their people twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from weakref import WeakKeyDictionary

from ..errors import InputError
from ..readers.conventions import TOTALS, is_figure
from ..readers.table import SourceTable
from ..readers.workspace import literal
from ..text import fold, listed
from .groups import MAX_GROUPS
from .numbers import Cells

LOOKED_AT = 100_000
"""Rows times columns that are searched for the name of a total in columns that the audit does not use."""
_WORD = rf"\b(?:{'|'.join(TOTALS)}|sub-?totals?|all|overall|everyone|everybody|combined|both sexes|insgesamt)\b"
_EVERYONE = re.compile(r"(?:applica(?:nt|tion)|candidate|employee|person|group|race|sexe|gender)s?|people|")
_labels: WeakKeyDictionary[SourceTable, dict[str, bool]] = WeakKeyDictionary()

Labels = tuple[str, ...]


def _rest(label: str) -> str | None:
    """What the name of a total says besides, as 'male' in 'Male total'. None for any other name."""
    text, words = re.subn(_WORD, " ", fold(label))
    return text.strip(" :,-()*") if words and not re.search(r"\bothers?\b", text) else None


def is_named(label: str) -> bool:
    return _rest(label) is not None


def columns_for(table: SourceTable) -> list[str]:
    """If the first rows name a total, every column of labels: it may be a total over one that has no role."""
    if table not in _labels:
        rows, found = table.preview(0, LOOKED_AT // len(table.columns)), {}
        for column, cells in zip(table.columns, zip(*rows, strict=True), strict=False):
            words = {text for text in set(cells) if text and not is_figure(text)}
            has_total = any(map(is_named, words))
            if words and (has_total or len(words) <= MAX_GROUPS):
                found[column] = has_total
        _labels[table] = found
    return list(_labels[table]) if any(_labels[table].values()) else []


def refuse(cells: Cells, columns: Sequence[str]) -> None:
    """`columns` are those that tell the rows apart."""
    names = {column: _names(cells, column) for column in columns}
    if not any(names.values()):
        return
    texts = ", ".join(f"coalesce({cells.table.local(column)}, '')" for column in columns)
    rows = cells.rows(f"{texts}, sum({cells.weight})", f"WHERE {cells.weight} > 0 GROUP BY ALL ORDER BY ALL")
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for labels in _totals({row[:-1]: row[-1] for row in rows}, list(names.values())):
        # One condition that leaves the row out is enough.
        column, label = next(pair for pair in zip(columns, labels, strict=True) if pair[1] in names[pair[0]])
        found[column][label.strip()] = None
    if found:
        said = listed(f"'{label}' in '{column}'" for column, own in found.items() for label in own)
        conditions = " --where ".join(f'"{column}!={",".join(own)}"' for column, own in found.items())
        raise InputError(
            f"The rows named {said} are totals of other rows, which would count people twice.",
            f"Leave them out with --where (`--where {conditions}`). If one is a real group, give it to --known.",
        )


def _names(cells: Cells, column: str) -> set[str]:
    """The column's values that are named like a total, unless the user has vouched for them."""
    table, settings, raw = cells.table, cells.settings, cells.table.local(column)
    real = settings.known_in(column, table.columns)
    real |= {fold(value) for each in settings.group if table.match(each.column) == [column] for value in each.members}
    found = cells.rows(f"DISTINCT {raw}", f"WHERE regexp_matches(lower({raw}), '{_WORD}')")
    names = {text for (text,) in found if is_named(text) and fold(text) not in real}
    # Where every row says 'All jobs', none adds up others by that.
    return (
        names
        if names and cells.rows("1", f"WHERE coalesce({raw}, '') NOT IN ({', '.join(map(literal, names))}) LIMIT 1")
        else set()
    )


def _totals(people: Mapping[Labels, int], names: Sequence[Collection[str]]) -> Iterator[Labels]:
    """The rows that are named like a total, and add up the plain rows that agree with their other labels."""
    named = {row: n for row, n in people.items() if any(text in own for text, own in zip(row, names, strict=True))}
    plain = [(tuple(map(fold, row)), n) for row, n in people.items() if row not in named]
    if not plain:
        return
    # Whole sets of subtotals show themselves even where a heading is written only once.
    if sum(named.values()) % sum(n for _, n in plain) == 0:
        yield from named
        return
    values = [set(column) for column in zip(*(row for row, _ in plain), strict=True)]
    sums: dict[tuple[int, ...], Counter[Labels]] = {}
    for row, size in named.items():
        rests = {at: _rest(text) or "" for at, text in enumerate(row) if text in names[at]}
        wanted = {at: rests.get(at, fold(text)) for at, text in enumerate(row)}
        wanted = {at: text for at, text in wanted.items() if text and text in values[at]}
        if (places := tuple(wanted)) not in sums:
            sums[places] = Counter()
            for other, n in plain:
                sums[places][tuple(other[at] for at in places)] += n
        parts = sums[places][tuple(wanted.values())]
        # A published total often takes in people whom no row lists. 'All' alone may be a real value.
        is_plain = any(_EVERYONE.fullmatch(rest) and fold(row[at]) != "all" for at, rest in rests.items())
        if size == parts or (is_plain and size > parts > 0):
            yield row
