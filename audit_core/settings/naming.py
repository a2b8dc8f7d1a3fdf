"""Giving, checking and handing on the auditor's own words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ..errors import InputError, suggest
from ..text import MISSING, fold, fold_name, same_names
from . import Settings
from .specs import ColumnName, GroupName
from .wording import WITHOUT_WORDS

Name = TypeVar("Name", bound=ColumnName | GroupName)
Groups = Mapping[str, Sequence[str]]
"""Of each protected attribute and like-with-like factor."""


def has_words(settings: Settings) -> bool:
    return any(getattr(settings, field) for field in WITHOUT_WORDS)


def group_names(settings: Settings, column: str) -> list[GroupName]:
    return [each for each in settings.group_name if fold_name(each.column) == fold_name(column)]


def _subject(name: ColumnName | GroupName) -> tuple[str, str]:
    return fold_name(name.column), fold(name.group) if isinstance(name, GroupName) else ""


def _with(names: Iterable[Name], name: Name) -> tuple[Name, ...]:
    others = tuple(each for each in names if _subject(each) != _subject(name))
    return (*others, name) if name.words else others


def with_column_name(settings: Settings, columns: Sequence[str], column: str, words: str) -> Settings:
    """With no words it has the data's name again."""
    names = _with(settings.column_name, ColumnName(column, words.strip()))
    _check_columns([each for each in names if same_names(each.column, columns)], columns)
    return replace(settings, column_name=names)


def with_group_name(settings: Settings, column: str, groups: Sequence[str], group: str, words: str) -> Settings:
    """With no words it has the data's name again."""
    if "=" in words:
        raise InputError("A group's name cannot hold '='.", "Write it in words, such as '25 and over'.")
    named = replace(settings, group_name=_with(settings.group_name, GroupName(column, group, words.strip())))
    present = set(map(fold, groups))
    _check_groups([each for each in group_names(named, column) if fold(each.group) in present], {column: groups})
    return named


def _called(names: Sequence[Name], name: Name, what: str) -> None:
    if len(given := {each.words for each in names if _subject(each) == _subject(name)}) > 1:
        raise InputError(f"{what} is given two names, '{min(given)}' and '{max(given)}'.", "Keep one of them.")


def _twins(names: Mapping[str, str], named: str) -> list[str]:
    """Those that would be called as this one is."""
    return [own for own, words in names.items() if fold_name(words) == fold_name(names[named])]


def _check_columns(names: Sequence[ColumnName], columns: Sequence[str]) -> None:
    called, named = {column: column for column in columns}, []
    for name in names:
        if not (found := same_names(name.column, columns)):
            raise InputError(
                f"There is no column '{name.column}' to call '{name.words}'.", suggest(name.column, columns)
            )
        _called(names, name, f"Column '{found[0]}'")
        called[found[0]] = name.words
        named.append(found[0])
    for column in named:
        if len(twins := _twins(called, column)) > 1:
            cause = f"Columns '{twins[0]}' and '{twins[1]}' would both be called '{called[column]}'."
            raise InputError(cause, "Give each a name of its own.")


def _check_groups(names: Sequence[GroupName], groups: Groups) -> None:
    called = {column: {group: group for group in (*own, MISSING)} for column, own in groups.items()}
    named = []
    for name in names:
        if not (found := same_names(name.column, list(groups))):
            cause = f"'{name.column}' is no protected attribute or like-with-like factor, so it has no groups to name."
            raise InputError(cause, suggest(name.column, groups))
        column = found[0]
        group = next((each for each in groups[column] if fold(each) == fold(name.group) != MISSING), None)
        if group is None:
            remedy = "Write the group as an audit without names shows it."
            raise InputError(f"'{column}' has no group '{name.group}' to call '{name.words}'.", remedy)
        _called(names, name, f"Group '{group}' of '{column}'")
        called[column][group] = name.words
        named.append((column, group))
    for column, group in named:
        if len(twins := _twins(called[column], group)) > 1:
            raise InputError(
                f"Groups '{twins[0]}' and '{twins[1]}' of '{column}' would both be called '{called[column][group]}'.",
                "Give each a name of its own. To count them as one group, join them (`--group COL:NAME=V1,V2`).",
            )


def _fitting(
    names: Sequence[Name], kept: frozenset[object], check: Callable[[Sequence[Name]], None]
) -> tuple[Name, ...]:
    def fit(some: Sequence[Name]) -> bool:
        try:
            check(some)
        except InputError:
            return False
        return True

    # First all together, as two names that swap fit only so.
    if fit(names):
        return tuple(names)
    fitting: list[Name] = [each for each in names if each not in kept]
    check(fitting)
    for name in (each for each in names if each in kept):
        fitting += [name] if fit([*fitting, name]) else []
    return tuple(fitting)


def checked(settings: Settings, columns: Sequence[str], groups: Groups) -> Settings:
    """Refuses a name for nothing, or one that makes two things look alike. One that was handed on lapses instead."""
    kept = frozenset(each.among(columns) for each in settings.kept.names)
    return replace(
        settings,
        column_name=_fitting(settings.column_name, kept, lambda some: _check_columns(some, columns)),
        group_name=_fitting(settings.group_name, kept, lambda some: _check_groups(some, groups)),
    )


def outdated(earlier: Settings, later: Settings) -> set[str]:
    """The names of outcomes that would now say something else, or even the opposite."""

    def shares(old: Iterable[str], new: Iterable[str]) -> bool:
        before = set(map(fold, old)) - {""}
        return not before or not before.isdisjoint(map(fold, new))

    turned = (earlier.outcome and earlier.helps != later.helps) or not shares(earlier.outcome, later.outcome)
    names = set()
    if turned or not shares((*earlier.prediction, earlier.score), (*later.prediction, later.score)):
        names |= {"outcome_name", "opposite_name"}
    if turned or not shares([earlier.label], [later.label]):
        names.add("label_name")
    return names


def handed_on(settings: Settings, earlier: Settings) -> Settings:
    """With an earlier audit's words for whatever has none of its own."""

    def more(old: Sequence[Name], own: Sequence[Name]) -> tuple[Name, ...]:
        return tuple(each for each in old if _subject(each) not in set(map(_subject, own)))

    fields = {"outcome_name", "opposite_name", "label_name"} - outdated(earlier, settings)
    outcomes = {field: getattr(settings, field) or getattr(earlier, field) for field in fields}
    columns, groups = more(earlier.column_name, settings.column_name), more(earlier.group_name, settings.group_name)
    return replace(
        settings.updated(outcomes),
        column_name=(*settings.column_name, *columns),
        group_name=(*settings.group_name, *groups),
        kept=settings.kept._replace(names=frozenset((*settings.kept.names, *columns, *groups))),
    )


def without_outdated(earlier: Settings, later: Settings) -> Settings:
    stale = (field for field in outdated(earlier, later) if getattr(earlier, field) == getattr(later, field))
    return later.updated(dict.fromkeys(stale, ""))


def lenient(settings: Settings) -> Settings:
    """For names that were checked as they were given: one whose group has gone since then lapses."""
    return replace(
        settings, kept=settings.kept._replace(names=frozenset((*settings.column_name, *settings.group_name)))
    )
