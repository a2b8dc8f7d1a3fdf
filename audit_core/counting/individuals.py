"""Refuses groups, strata and periods that are single people, since their names and figures would be recorded."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..errors import Individuals
from ..metrics.counts import FEWEST
from ..settings.specs import CODES
from ..text import MISSING, names_a_birth
from .ages import holds_dates
from .groups import MAX_GROUPS, Grouping
from .identifiers import LEAST_ROWS, MOSTLY, is_named_for_people, keeps_to_one_group, may_be_people
from .names import names_a_person, names_someone
from .numbers import Cells
from .people import NOBODY_KNOWN, lasting

PROTECTED, WITHIN, PERIOD = "protected", "within", "period"
FEW_SINGLES, MANY_SINGLES = 10, 50
"""Fewer single people are a small table. Up to the second they may be a long tail, as of rare nationalities."""
MANY_THIN = 100
"""From so many strata of a few people each, if they are most of them, a list of strata is one of people."""
FEWEST_LEVELS = 3
TAIL = 0.1
"""The share of people that such a tail may hold."""
_WORDS = {
    PROTECTED: (
        "groups",
        "Choose a column that people share, join values (`--group`), or turn a date of birth into an age.",
    ),
    WITHIN: (
        "levels",
        "Give --within fewer or wider factors, such as the job. A column that says whose row it is goes to --person.",
    ),
    PERIOD: ("periods", "Give the date of the decision, or a longer unit such as the year (`--period COL:year`)."),
}


def _refusal(name: str, option: str, why: str) -> Individuals:
    return Individuals(f"'{name}' would single people out: {why}.", _WORDS[option][1])


def _doubt(name: str, option: str, why: str) -> Individuals:
    error = Individuals(
        _refusal(name, option, why).cause,
        f"If it says whose row it is, give it to --person. If many people share each value, say so (`COL:{CODES}`).",
    )
    error.doubted = name
    return error


def _sizes(cells: Cells, level: str, person: str) -> list[tuple[int, int]]:
    """Each number of people that a level has, with the number of such levels."""
    rows = f"SELECT {level} AS level, {person} AS person, {cells.weight} AS people FROM {cells.name}"
    size = "count(DISTINCT person) + coalesce(sum(people) FILTER (person IS NULL), 0)"
    return cells.table.workspace.rows(
        f"SELECT size, count(*) FROM (SELECT {size} AS size FROM ({rows}) "
        "WHERE people > 0 AND level IS NOT NULL GROUP BY level) GROUP BY size"
    )


def _known(grouping: Grouping) -> str:
    """SQL for a row's group, and NULL where that is not known."""
    return f"nullif({grouping.sql}, {grouping.groups.index(MISSING)})"


def _are_people(cells: Cells, name: str, singles: int, levels: int) -> bool:
    """Many a requisition has one applicant, but not nearly every one. A date that few share may be their birthday."""
    is_dated = any(holds_dates(cells, column) for column in cells.table.match(name) if column not in cells.ages)
    return is_dated or names_a_birth(name) or is_named_for_people(name, levels) or singles > MOSTLY * levels


def refuse_values(cells: Cells, name: str, value: str, option: str, person: str) -> None:
    """Where there are too many values to group, the real cause may be that few people share any."""
    _refuse_rare(cells, name, dict(_sizes(cells, value, person)), option)


def _refuse_rare(cells: Cells, name: str, sizes: Mapping[int, int], option: str) -> None:
    rare, levels = sum(number for size, number in sizes.items() if size < FEWEST), sum(sizes.values())
    if 2 * rare > levels and (option != WITHIN or _are_people(cells, name, sizes.get(1, 0), levels)):
        raise _refusal(name, option, f"{rare:,} of its {levels:,} values belong to fewer than {FEWEST} people each")


def refuse_levels(
    cells: Cells, grouping: Grouping, option: str, person: str, others: Sequence[Grouping] = (), vouched: bool = False
) -> bool:
    """Returns whether they are pools so thin that they can be used only if the small ones go unnamed.

    `others` are the protected attributes, by which one person's rows can be told where no column names them.

    Subgroups and wholly segregated teams look the same, so the user may have `vouched` that people share the levels.
    """
    name, levels = grouping.name, len(grouping.groups) - 1
    if levels < FEWEST_LEVELS:
        return False
    named = is_named_for_people(name, levels) and not grouping.edges
    sizes = Counter(dict(_sizes(cells, _known(grouping), person)))
    if levels > MAX_GROUPS:
        _refuse_rare(cells, name, sizes, option)
    singles, people = sizes[1], sum(size * number for size, number in sizes.items())
    rare = sum(number for size, number in sizes.items() if size < FEWEST)
    thin = option == WITHIN and rare >= MANY_THIN and 2 * rare > sizes.total() and not cells.settings.kept.every_stratum
    if 2 * singles > sizes.total():
        [(rows,)] = cells.rows(f"sum({cells.weight})")
        # In a column that is nearly all blank, a few values can be everyone's who has one.
        alone = 2 * singles > people and rows >= LEAST_ROWS
        many = named or alone or singles >= MANY_SINGLES or singles >= max(FEW_SINGLES, TAIL * people)
        thin = thin or many
        if many and (option != WITHIN or grouping.edges or _are_people(cells, name, singles, sizes.total())):
            raise _refusal(
                name, option, f"{singles:,} of its {sizes.total():,} {_WORDS[option][0]} are one person each"
            )
    if not (vouched or person != NOBODY_KNOWN or grouping.edges):
        _refuse_doubtful(cells, grouping, option, others)
    return thin


def _refuse_doubtful(cells: Cells, grouping: Grouping, option: str, others: Sequence[Grouping]) -> None:
    name, levels = grouping.name, len(grouping.groups) - 1
    if is_named_for_people(name, levels) and names_someone(name):
        why = f"it is named like an identifier, and has {levels:,} values"
        raise _doubt(name, option, why)
    every = max(1, levels // (4 * MAX_GROUPS))  # A few thousand levels are evidence enough.
    crossings = (
        cells.rows(
            f"{_known(grouping)} AS level, {_known(each)} AS member, sum({cells.weight}) AS people",
            f"GROUP BY ALL HAVING level % {every} = 0 AND member IS NOT NULL AND people > 0",
        )
        for each in lasting([each for each in others if each is not grouping])
    )
    if (may_be_people(name, levels) or names_a_person(name)) and keeps_to_one_group(crossings):
        why = f"each of its {levels:,} values keeps to one protected group, as the rows of one person do"
        raise _doubt(name, option, why)
