"""What the settings make of a table's text: each row's groups, outcomes, score and weight, as SQL."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..errors import Individuals, InputError, TooManyGroups
from ..readers.table import SourceTable
from ..settings import Settings
from ..settings.auditing import NOBODY
from ..settings.specs import CODES, GroupBy
from ..settings.whole import check_whole
from ..stats.confusion import UNKNOWN
from ..text import fold, fold_name, joined, listed
from . import individuals, people, scope, totals
from .dates import periods
from .groups import MAX_GROUPS, MAX_POOLS, Grouping, check_protected, column_of, crossed, grouping
from .names import names_a_weight
from .numbers import Cells
from .outcomes import Outcome, outcomes, thresholded
from .selection import halved, ranked
from .steps import DecisionStep, cuts, refuse_dates, stages
from .tally import singles_and_pairs

MAX_PEOPLE = 10**12
MAX_LAYERED = 200_000
"""Groups times strata, or times periods, that are tallied one by one."""
NO_NUMBER = "NULL::DOUBLE"


@dataclass(frozen=True)
class Roles:
    cells: Cells
    roles: dict[str, str]
    """The column behind each of label, prediction, score, target, count, person, weight and period that is set."""
    protected: tuple[str, ...]
    groupings: tuple[Grouping, ...]
    label: Outcome
    decision: Outcome
    score: str
    target: str
    stratum: Grouping | None
    period: Grouping | None
    factors: tuple[Grouping, ...]
    """Those that the strata cross."""
    decisions: dict[str, Outcome]
    """By column, where there are several. `decision` is the first."""
    columns: tuple[str, ...]
    """All that were counted."""
    person: str
    weight: str
    doubted: tuple[str, ...] = ()
    """Columns that look like a person's identifier, but whose rows differ in the protected attributes."""
    stray: tuple[str, ...] = ()
    """Those in which too few values repeat to matter."""
    steps: dict[str, DecisionStep] = field(default_factory=dict)
    """By name. `decision` is then the overall one."""
    reached: str = ""
    """SQL for the rows that count, unless all do."""
    distinctions: str = ""
    """SQL for everything that any tally tells rows apart by."""
    many_pools: bool = False
    """The strata are too many, or too thin, for each to be tallied and recorded."""

    @property
    def design(self) -> dict[str, str]:
        """The person and weight columns, by role. Without either, rows are independent and count alike."""
        return {role: self.roles[role] for role in ("person", "weight") if role in self.roles}

    @property
    def groups(self) -> int:
        """How many known groups and intersections there can be."""
        sizes = [len(each.groups) - 1 for each in self.groupings]
        return sum(math.prod(sizes[at] for at in chosen) for chosen in singles_and_pairs(len(sizes)))

    @property
    def divisions(self) -> tuple[Grouping, ...]:
        return *self.groupings, *self.factors

    def select(self) -> str:
        """The SELECT list that reads a row of text."""
        columns = [f"{each.sql} AS g{position}" for position, each in enumerate(self.groupings)]
        columns += [f"{self.label.sql} AS label", f"{self.decision.sql} AS decision"]
        columns += [f"{self.score} AS score", f"{self.target} AS target", f"{self.cells.weight} AS people"]
        undecided = " OR ".join(f"{each.sql} = {UNKNOWN}" for each in self.decisions.values() or [self.decision])
        columns += [f"({undecided}) AS undecided", f"{self.person} AS person", f"{self.weight} AS weight"]
        columns += [
            f"{each.sql} AS {name}" for name, each in (("stratum", self.stratum), ("period", self.period)) if each
        ]
        return ", ".join(columns)

    @property
    def relation(self) -> str:
        """The counted cells, read."""
        return f"(SELECT {self.select()}, n FROM {self.cells.name}{f' WHERE {self.reached}' * bool(self.reached)})"

    @property
    def outcome_columns(self) -> set[str]:
        """Those that say what was decided, besides the roles. They are no features."""
        table, settings = self.cells.table, self.cells.settings
        amounts = (table.find(each) for each in (*settings.price, settings.pay, settings.variable_pay) if each)
        return {*self.decisions, *amounts, *(column_of(table, each) for each in (*settings.stage, *settings.withdrew))}

    def at(self, step: DecisionStep) -> "Roles":
        """With withdrawals in the place of the label."""
        return replace(self, decision=step.decision, label=step.withdrew, reached=step.reached, period=None, steps={})


def unhonoured(design: Mapping[str, str]) -> str:
    """The person and weight columns, for a sentence that says what cannot be allowed for."""
    words = {"person": "repeated people", "weight": "weights"}
    return listed(f"{words[role]} (column '{column}')" for role, column in design.items())


def read(table: SourceTable, settings: Settings) -> Roles:
    """Count the columns that the settings name, unless that is done, and make sense of their values."""
    reading = _with_person(table, settings)
    cells, person = reading.cells, reading.person
    thin = [
        individuals.refuse_levels(cells, each, option, person, reading.groupings, vouched=by.kind == CODES)
        for option, typed, found in (
            (individuals.PROTECTED, cells.settings.protected, reading.groupings),
            (individuals.WITHIN, cells.settings.within, reading.factors),
        )
        for by, each in zip(typed, found, strict=True)
    ]
    if reading.stratum and len(reading.factors) > 1:
        thin.append(individuals.refuse_levels(cells, reading.stratum, individuals.WITHIN, person))
    if reading.period:
        individuals.refuse_levels(cells, reading.period, individuals.PERIOD, person)
    levels = len(reading.stratum.groups) - 1 if reading.stratum else 0
    return replace(reading, many_pools=any(thin) or levels > MAX_GROUPS or levels * reading.groups > MAX_LAYERED)


def _with_person(table: SourceTable, settings: Settings) -> Roles:
    settings = settings.fitted(table.columns).implied()
    check_whole(settings)
    regressed = regressed_columns(table, settings)
    taken = [
        *check_protected(table, settings),
        *_factors(table, settings),
        *_roles(table, settings).values(),
        *_challengers(table, settings),
        *_stage_columns(table, settings),
        *scope.columns_for(table, settings),
    ]
    if settings.person or settings.selected:
        return _read(table, settings)
    doubted, stray = [], []
    for column in people.candidates(table, taken or regressed[:1]):
        try:
            found = _read(table, replace(settings, person=column))
        except Individuals:
            raise
        except InputError as error:
            _read(table, settings)  # A fault that has nothing to do with this column is raised as it is.
            remedy = (
                f"'{column}' repeats, so it was taken for --person. "
                f"Choose none to count each row apart (`--person {NOBODY}`)."
            )
            raise InputError(error.cause, remedy) from error
        if (share := people.agreement(found.cells, found.person, found.groupings)) is not None:
            if people.is_negligible(found.cells, found.person):
                stray.append(column)
                continue
            if share >= people.AGREEING:
                return found
            doubted.append(column)
    return replace(_read(table, settings), doubted=tuple(doubted), stray=tuple(stray))


def regressed_columns(table: SourceTable, settings: Settings) -> list[str]:
    """Those that only regressions read. A control may have another role too, but is never what it is to explain."""
    chances = [table.find(column) for each in settings.probabilities for column in each.columns]
    amounts = [table.find(column) for column in (*settings.price, settings.pay, settings.variable_pay) if column]
    controls = [column_of(table, each) for each in settings.control]
    decisions = [*map(table.find, settings.prediction), *_stage_columns(table, settings)]
    judged = [*chances, *amounts, *dict.fromkeys(decisions)]
    for columns in ([*judged, *controls], [*chances, *amounts, *check_protected(table, settings)]):
        if twice := [column for column in (*chances, *amounts, *controls) if columns.count(column) > 1]:
            raise InputError(f"Column '{twice[0]}' is given two roles.", remedy="Use each column for one thing.")
    names = [fold_name(name) for name in settings.attribute_names]
    if twice := [each.name for each in settings.probabilities if names.count(fold_name(each.name)) > 1]:
        raise InputError(f"Two protected attributes are named '{twice[0]}'.", "Give --probabilities another name.")
    return [*chances, *amounts, *controls]


def _challengers(table: SourceTable, settings: Settings) -> list[str]:
    return [table.find(column) for column in settings.prediction[1:]]


def _stage_columns(table: SourceTable, settings: Settings) -> list[str]:
    """A status column serves several stages."""
    statuses = dict.fromkeys(column_of(table, each) for each in settings.stage if each.listing)
    return [*(column_of(table, each) for each in settings.stage if not each.listing), *statuses]


def _factors(table: SourceTable, settings: Settings) -> list[str]:
    return [column_of(table, each) for each in settings.within]


def _roles(table: SourceTable, settings: Settings) -> dict[str, str]:
    names = (
        "label",
        "score",
        "target",
        "weight",
        "selected",
        *(() if fold(settings.person) == NOBODY else ("person",)),
    )
    roles = {role: table.find(getattr(settings, role)) for role in names if getattr(settings, role)}
    roles |= {"prediction": table.find(settings.prediction[0])} if settings.prediction else {}
    roles |= {role: column_of(table, spec) for role in ("count", "period") if (spec := getattr(settings, role))}
    if settings.count and not settings.count.confirmed and names_a_weight(name := roles["count"]):
        raise InputError(
            f"'{name}' is named like a sampling weight. Counted as people, weights make chance gaps look certain.",
            remedy=f"Give it to --weight. If it really counts people, say so (`--count {name}:people`).",
        )
    return roles


def _read(table: SourceTable, settings: Settings) -> Roles:
    protected, roles = check_protected(table, settings), _roles(table, settings)
    for column in settings.exclude:
        table.find(column)
    columns = [*protected, *roles.values(), *_factors(table, settings), *(later := _challengers(table, settings))]
    columns += _stage_columns(table, settings)
    if twice := [c for c in columns if columns.count(c) > 1 and c != roles.get("score")]:
        raise InputError(f"Column '{twice[0]}' is given two roles.", remedy="Use each column for one thing.")
    columns += [table.find(settings.ranking)] if settings.ranking else []
    labels = totals.columns_for(table) if settings.count else []
    columns = columns or regressed_columns(table, settings)[:1]  # Rows cannot be counted by no column.
    counted = list(dict.fromkeys([*columns, *labels, *scope.columns_for(table, settings)]))
    cells = Cells.of(table, table.cells(counted), settings, counted)
    if not cells.rows("1", "LIMIT 1"):
        raise InputError(f"{table.name} has no rows of data.", remedy="Check the export, or --header-row.")
    cells = scope.narrowed(cells, [*columns, *labels], (*settings.protected, *settings.within))
    if settings.age_on and not (cells.ages or scope.asks_of_births(table, settings)):
        raise InputError(
            "--age-on is given, but no column of dates has cuts.",
            "Make the date of birth a protected attribute, cut at an age (`--protected COL:40`).",
        )
    if settings.count:
        numbers = (roles["count"], roles.get("selected"), *cells.ages)
        cells = _counted(cells, roles["count"], [each for each in columns if each not in numbers])
        totals.refuse(cells, [each for each in dict.fromkeys([*columns, *labels]) if each not in numbers])
    refuse_dates(cells)
    spelled = [roles[role] for role in ("label", *(() if settings.classes else ("prediction",))) if role in roles]
    spelled += [*later, *(column_of(table, each) for each in settings.stage if not each.listing)]
    by_column = dict(zip(spelled, outcomes(cells, spelled), strict=True))
    score, target = (cells.number(roles[role]) if role in roles else NO_NUMBER for role in ("score", "target"))
    decision, steps = by_column.get(roles.get("prediction", ""), Outcome()), dict[str, DecisionStep]()
    if settings.threshold:
        decision = thresholded(cells, roles["score"], score, settings.threshold)
    elif settings.top:
        decision = ranked(cells, settings.top, roles["score"], columns[-1] if settings.ranking else "")
    elif settings.selected:
        cells, decision = halved(cells, roles["selected"], cells.number(roles["count"], whole=True))
    elif settings.stage or settings.classes:
        decision, steps = stages(cells, by_column) if settings.stage else cuts(cells, roles["prediction"])
    person = people.identity(cells, roles["person"]) if "person" in roles else people.NOBODY_KNOWN
    factors = tuple(_grouping(cells, each, individuals.WITHIN, person) for each in settings.within)
    found = Roles(
        cells=cells,
        roles=roles,
        protected=tuple(protected),
        groupings=tuple(_grouping(cells, each, individuals.PROTECTED, person) for each in settings.protected),
        label=by_column.get(roles.get("label", ""), Outcome()),
        decision=decision,
        score=score,
        target=target,
        stratum=_stratum(cells, factors, person) if factors else None,
        period=periods(cells, roles["period"], settings.period.unit) if settings.period else None,
        factors=factors,
        decisions={column: by_column[column] for column in (roles["prediction"], *later)} if later else {},
        columns=tuple(counted),
        steps=steps,
        person=person,
        weight=_weight(cells, roles["weight"]) if "weight" in roles else "1::DOUBLE",
    )
    results = (
        found.label,
        decision,
        *by_column.values(),
        *(o for s in steps.values() for o in (s.decision, s.withdrew)),
    )
    listed_strata = found.stratum if found.stratum and len(found.stratum.groups) - 1 <= MAX_GROUPS else None
    told = (*found.groupings, listed_strata, found.period, *results)
    return replace(found, distinctions=", ".join(dict.fromkeys(each.sql for each in told if each)))


def _grouping(cells: Cells, by: GroupBy, option: str, person: str) -> Grouping:
    try:
        return grouping(cells, by, MAX_POOLS if option == individuals.WITHIN else MAX_GROUPS)
    except TooManyGroups:
        if not by.cuts:
            value = f"nullif(trim({cells.table.local(column_of(cells.table, by))}), '')"
            individuals.refuse_values(cells, by.column, value, option, person)
        raise


def _stratum(cells: Cells, factors: tuple[Grouping, ...], person: str) -> Grouping:
    try:
        return crossed(cells, factors)
    except TooManyGroups:
        name, value = joined([each.name for each in factors]), f"[{', '.join(each.sql for each in factors)}]"
        individuals.refuse_values(cells, name, value, individuals.WITHIN, person)
        raise


def _weight(cells: Cells, column: str) -> str:
    """SQL for a row's weight, and NULL where it is blank or 0."""
    number = cells.number(column)
    [(least, most)] = cells.rows(f"min({number}), max({number})", f"WHERE {cells.weight} > 0")
    if not most or least < 0:
        lowest = cells.table.cited(column, f"{least or 0:g}", "a negative number")
        raise InputError(
            f"Column '{column}' has {f'{lowest}, which is no sampling weight' if least else 'no weight above 0'}.",
            remedy="--weight takes numbers from 0 up. Name a code for 'not known' with --missing.",
        )
    return f"nullif({number}, 0)"


def _counted(cells: Cells, column: str, others: list[str]) -> Cells:
    number = cells.number(column, whole=True)
    if bad := cells.rows(number, f"WHERE {number} NOT BETWEEN 0 AND {MAX_PEOPLE} OR {number} % 1 != 0 LIMIT 1"):
        raise InputError(
            f"Column '{column}' has {bad[0][0]:g}, which is not a count of people.",
            remedy="--count takes whole numbers from 0 up; give survey weights to --weight.",
        )
    weighted = replace(cells, weight=f"(n::HUGEINT * {number}::BIGINT)")
    texts = ", ".join([*map(cells.table.local, others), "''"])
    [(everyone, nameless)] = weighted.rows(f"sum({weighted.weight}), max({number}) FILTER (trim(concat({texts})) = '')")
    if nameless and nameless * 2 == everyone and len(others) > 1:
        raise InputError(
            f"One row has nothing but the sum of all other counts, {nameless:,.0f}, which would count people twice.",
            remedy="Remove that row.",
        )
    if not everyone:
        raise InputError(f"The counts in '{column}' add up to nobody.", remedy="Check that it is the right column.")
    return weighted
