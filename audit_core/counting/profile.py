"""A first look at a table's columns, before any of them has a role."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..readers.conventions import marks
from ..readers.table import SourceTable
from ..settings import Settings
from ..settings.probability_editing import stem_and_groups
from ..text import NOT_KNOWN, fold, merge_spellings
from .dates import is_date
from .names import ground_of, ground_of_group, names_the_rest
from .numbers import Cells
from .sum_suggestions import sets_adding_up

PROFILED_VALUES = 400_000
"""Rows times columns that the profile looks at, so that it is quick on any table."""
MOST_KEPT = 60
PASSES = frozenset({"y", "yes", "1", "true", "t", "x", "pass", "passed", "ja", "j", "oui", "si", "sí"})
"""How a column of yes and no says yes."""


class ColumnProfile(NamedTuple):
    name: str
    kind: str
    """number, date, text or empty."""
    distinct: int
    blanks: int
    rows: int
    """The first rows, which these figures are about."""
    complete: bool
    """Whether those are all the rows."""
    examples: tuple[str, ...]
    categories: tuple[str, ...] = ()
    """All its values, if they are few."""
    passed: int = 0
    """In a column of yes and no, a bit for each row that says yes. In one of dates and blanks, for each date."""
    part_of: tuple[str, ...] = ()
    """The columns, itself among them, that have one group each and add up to the whole in every row."""

    @property
    def is_quantity(self) -> bool:
        return self.kind == "number" and not self.passed and self.distinct > 1


def _passed(cells: Sequence[str | None], categories: Sequence[str]) -> int:
    """One value besides no may be there, such as 'withdrew'. Numbers that go past 1 are a scale."""
    others = set(map(fold, categories)) - PASSES - NOT_KNOWN
    if len(others) > 2 or any(map(marks, others - {"0"})):
        return 0
    yes = {text for text in set(cells) if text and fold(text) in PASSES}
    return int("".join("01"[text in yes] for text in cells), 2) if yes else 0


def _are_numbers(values: Sequence[str]) -> bool:
    """Among very many, a word such as 'Exempt' is a way to say 'not known', which the audit will ask about."""
    words = sum(not marks(text) for text in values)
    return words == 0 or (words <= 2 and len(values) > MOST_KEPT)


def _belong_together(names: Sequence[str]) -> bool:
    """Two columns also add up if one decides the other, as when only men are hired."""
    if len(names) > 2:
        return True
    others = [name for name in names if not (ground_of_group(name) or ground_of(name))]
    if len(others) == len(names):
        return bool(stem_and_groups(names)[0])
    return all(map(names_the_rest, others))


def profiled_rows(table: SourceTable) -> int:
    return max(200, PROFILED_VALUES // len(table.columns))


def profile(table: SourceTable) -> list[ColumnProfile]:
    limit = profiled_rows(table)
    rows = table.preview(0, limit + 1)
    columns = list(zip(*rows[:limit], strict=True)) or [()] * len(table.columns)
    found = []
    for name, cells in zip(table.columns, columns, strict=True):
        written = Counter(cells)
        blanks = sum(written.pop(text) for text in list(written) if not text or text.isspace())
        common = [text.strip() for text, _ in written.most_common(200)]
        distinct = len(set(map(fold, written))) if len(written) < 2000 else len(written)
        known = [text for text in common if fold(text) not in NOT_KNOWN]
        kind = "number" if _are_numbers(known) else "date" if all(map(is_date, known[:20])) else "text"
        kind = kind if common else "empty"
        categories = tuple(common) if distinct <= MOST_KEPT else ()
        sizes = (distinct, blanks, len(cells), len(rows) <= limit)
        passed = _passed(cells, categories) if categories else 0
        if kind == "date" and blanks:
            passed = int("".join("01"[bool(text and text.strip())] for text in cells), 2)
        found.append(ColumnProfile(name, kind, *sizes, tuple(common[:5]), categories, passed))
    sets = filter(_belong_together, sets_adding_up(dict(zip(table.columns, columns, strict=True))))
    part_of = {name: members for members in sets for name in members}
    return [each._replace(part_of=part_of.get(each.name, ())) for each in found]


def values(table: SourceTable, column: str, limit: int = 1000) -> list[tuple[str, int]]:
    """A column's commonest values over all rows, each with its rows. Blank is the empty text."""
    found = table.find(column)
    with table.workspace.lock:
        cells = table.counted([found]) or table.count([found])
        return merge_spellings(Cells(table, cells, Settings()).spellings(found, limit))
