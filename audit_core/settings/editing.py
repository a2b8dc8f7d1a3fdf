"""What the user's choices under Columns do to the settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace

from ..errors import InputError
from ..text import BLANK, NOT_KNOWN, fold, fold_name
from . import Settings
from .reading import ReadingOptions

FAVOURABLE, ADVERSE, UNKNOWN = "favourable", "adverse", "not known"
Values = Mapping[str, Sequence[tuple[str, int]]]
"""For each outcome column, its values with their rows."""


def reading_of(settings: Settings) -> dict[str, object]:
    """The settings that a table depends on. While they stay the same, it need not be opened again."""
    return {each.name: getattr(settings, each.name) for each in fields(ReadingOptions) if each.name != "missing"}


def column_of(typed: str, columns: Sequence[str]) -> str:
    """The column that `age` or `Age:25,45` is about, or nothing."""
    for name in (typed, typed.rpartition(":")[0]):
        if name in columns:
            return name
        if same := [column for column in columns if fold_name(column) == fold_name(name)]:
            return same[0]
    return ""


def absent_columns(settings: Settings, columns: Sequence[str]) -> list[str]:
    roles = (settings.label, settings.prediction, settings.score, settings.target, settings.count)
    named = (*settings.protected, *roles, settings.within, settings.period, *settings.exclude)
    return [typed for typed in named if typed and not column_of(typed, columns)]


def protected_by_column(settings: Settings, columns: Sequence[str]) -> dict[str, str]:
    return {column_of(typed, columns) or typed: typed for typed in settings.protected}


def _about(entry: str, column: str, separator: str) -> bool:
    parts = entry.split(separator)
    return any(fold_name(separator.join(parts[:end])) == fold_name(column) for end in range(1, len(parts)))


def after(entries: Iterable[str], column: str, separator: str) -> list[str]:
    """What follows the column's name in those of `COL=GROUP` or `COL:NAME=V` that are about it."""
    return [e.split(separator, column.count(separator) + 1)[-1] for e in entries if _about(e, column, separator)]


def _cleared(settings: Settings, column: str, joins: bool = True) -> Settings:
    """Without the reference, whose group may no longer exist."""
    return replace(
        settings,
        reference=tuple(entry for entry in settings.reference if not _about(entry, column, "=")),
        group=tuple(entry for entry in settings.group if not (joins and _about(entry, column, ":"))),
    )


def toggled(settings: Settings, columns: Sequence[str], column: str) -> Settings:
    typed = protected_by_column(settings, columns).get(column)
    if typed is None:
        return replace(settings, protected=(*settings.protected, column))
    return replace(_cleared(settings, column), protected=tuple(p for p in settings.protected if p != typed))


def with_role(settings: Settings, role: str, column: str, columns: Sequence[str]) -> Settings:
    """Give a column a role, or with "" take it away. What only made sense with the old column goes too."""
    if column == getattr(settings, role):
        return settings
    if column in protected_by_column(settings, columns):
        settings = toggled(settings, columns, column)
    settings = settings.updated({role: column})
    if role == "score":
        settings = replace(settings, threshold="", lower_scores=False, target=settings.target if column else "")
    if role == "prediction" and column:
        settings = replace(settings, threshold="")
    outcomes = {name for name in ("label", "prediction") if getattr(settings, name)}
    if role in ("label", "prediction", "score") and outcomes <= {role}:
        settings = replace(settings, favourable=(), adverse=(), other=())
    return settings


def with_bands(settings: Settings, columns: Sequence[str], column: str, cuts: str) -> Settings:
    from ..text import parse_number

    edges = cuts.replace(";", " ").replace(",", " ").split()
    if any(parse_number(edge) is None for edge in edges):
        raise InputError(f"'{cuts}' is not a list of numbers.", remedy="Write the cuts as in 25, 45.")
    typed = protected_by_column(settings, columns)[column]
    name = typed if fold_name(typed) == fold_name(column) else typed.rpartition(":")[0]
    banded = f"{name}:{','.join(edges)}" if edges else name
    protected = tuple(banded if each == typed else each for each in settings.protected)
    return replace(_cleared(settings, column), protected=protected)


def without_join(settings: Settings, column: str, name: str) -> Settings:
    kept = (e for e in settings.group if not any(a.startswith(f"{name}=") for a in after([e], column, ":")))
    return replace(_cleared(settings, column, joins=False), group=tuple(kept))


def with_join(settings: Settings, column: str, name: str, groups: Sequence[str]) -> Settings:
    """Join groups, each a value or an earlier join, under one name."""
    name = name.strip()
    if not name or "=" in name.replace(">=", "").replace("<=", ""):
        raise InputError("A group needs a name without '='.", remedy="Type a short name, such as female.")
    earlier = after(settings.group, column, ":")
    values: list[str] = []
    for group in groups:
        values += [e.removeprefix(f"{group}=") for e in earlier if e.startswith(f"{group}=")] or [group]
        settings = without_join(settings, column, group)
    # A value with a comma in it needs an option of its own.
    lists = values if any("," in value for value in values) else [",".join(values)]
    return replace(settings, group=(*settings.group, *(f"{column}:{name}={each}" for each in lists)))


def with_reference(settings: Settings, column: str, group: str) -> Settings:
    """With "" the reference is chosen from the data again."""
    cleared = _cleared(settings, column, joins=False)
    return replace(cleared, reference=(*cleared.reference, f"{column}={group}")) if group else cleared


def _is_unknown(settings: Settings, column: str, value: str) -> bool:
    declared = (*settings.missing, *after(settings.missing, column, "="))
    return fold(value) in (*NOT_KNOWN, *map(fold, declared))


def _tick(settings: Settings, column: str, found: Sequence[tuple[str, int]]) -> str:
    """The only known value of a column that is otherwise blank. There a blank may mean no."""
    known = [value for value, _ in found if not _is_unknown(settings, column, value)]
    return known[0] if len(known) == 1 and any(not value for value, _ in found) else ""


def meanings(settings: Settings, column: str, found: Sequence[tuple[str, int]]) -> dict[str, str]:
    """What each value of an outcome column means for the person; "" where the user has yet to say."""
    named, opposite = (FAVOURABLE, ADVERSE) if settings.helps else (ADVERSE, FAVOURABLE)
    said = dict.fromkeys(map(fold, settings.other), opposite) | dict.fromkeys(map(fold, settings.outcome), named)
    result = {v: said.get(fold(v)) or (UNKNOWN if _is_unknown(settings, column, v) else "") for v, _ in found}
    open_values = [value for value, meaning in result.items() if not meaning]
    if len(open_values) == 1 and named in result.values() and opposite not in result.values():
        result[open_values[0]] = opposite
    if _tick(settings, column, found) and BLANK in map(fold, settings.other):
        result[""] = opposite
    elif _tick(settings, column, found) and not _is_unknown(settings, column, BLANK):
        result[""] = ""
    return result


def _open_question(settings: Settings, column: str, found: Sequence[tuple[str, int]]) -> str:
    said = list(meanings(settings, column, found).values())
    named, opposite = (FAVOURABLE, ADVERSE) if settings.helps else (ADVERSE, FAVOURABLE)
    if not all(said):
        return "say what each value means" if settings.outcome else "say which value helps or harms"
    return f"say which value is {opposite}" * (said.count(named) > 1 and opposite not in said)


def is_settled(settings: Settings, values: Values) -> bool:
    present = {fold(value) for found in values.values() for value, _ in found}
    complete = not any(_open_question(settings, column, found) for column, found in values.items())
    return complete and bool(settings.outcome) and set(map(fold, settings.outcome)) <= present


def outcome_preview(settings: Settings, column: str, found: Sequence[tuple[str, int]]) -> str:
    """'700 of 1,000 favourable'."""
    if question := _open_question(settings, column, found):
        return question
    meaning = meanings(settings, column, found)
    rows = {kind: sum(n for value, n in found if meaning[value] == kind) for kind in (FAVOURABLE, ADVERSE, UNKNOWN)}
    known = f"{rows[FAVOURABLE] + rows[ADVERSE]:,}{' rows' if settings.count else ''}"
    return f"{rows[FAVOURABLE]:,} of {known} favourable" + f", {rows[UNKNOWN]:,} not known" * bool(rows[UNKNOWN])


def _with_blank(settings: Settings, values: Values, column: str, meaning: str) -> Settings:
    """A blank cannot be the named outcome, so the value beside it is named, the other way round."""
    tick = _tick(settings, column, values[column])
    if not tick:
        return settings
    settings = with_meaning(settings, values, column, BLANK, UNKNOWN)
    if meaning == UNKNOWN:
        return settings
    settings = replace(settings, missing=settings.missing[:-1])
    settings = with_meaning(settings, values, column, tick, ADVERSE if meaning == FAVOURABLE else FAVOURABLE)
    return replace(settings, other=(*settings.other, BLANK)) if tick in settings.outcome else settings


def with_meaning(settings: Settings, values: Values, column: str, value: str, meaning: str) -> Settings:
    """Say what one value means. In a column of two values, that settles the other and names the outcome."""
    if not value:
        return _with_blank(settings, values, column, meaning)
    present = {fold(each) or BLANK for found in values.values() for each, _ in found}
    missing = tuple(entry for entry in settings.missing if entry != f"{column}={value}")
    settings = replace(settings, missing=(*missing, f"{column}={value}") if meaning == UNKNOWN else missing)
    known = {fold(each) for each, _ in values[column] if not _is_unknown(settings, column, each)}
    two = len(known) == 2 and fold(value) in known
    reset = known if two else {fold(value)}
    named = [each for each in settings.outcome if fold(each) in present - reset]
    other = [each for each in settings.other if fold(each) in present - reset]
    helps = settings.helps
    if meaning != UNKNOWN:
        if not named:
            other, helps = other if helps == (meaning == FAVOURABLE) else [], meaning == FAVOURABLE
        if helps == (meaning == FAVOURABLE):
            named.append(value)
        elif two:
            named += [each for each, _ in values[column] if fold(each) in known - {fold(value)}]
        else:
            other.append(value)
    outcome = tuple(named)
    return replace(settings, favourable=outcome * helps, adverse=outcome * (not helps), other=tuple(other))
