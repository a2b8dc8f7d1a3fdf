"""What choosing stages, an order of outcomes or a number of places does to the settings."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..errors import InputError
from ..text import fold
from . import Settings
from .conditions import ANY_DATE, Stage, Top
from .editing import column_of, without_outcome
from .scope_editing import listing_of, values_of

Reach = Mapping[str, int]
"""For each value of a status column, how many stages it has passed."""


def helped_by(settings: Settings, favourable: Sequence[str]) -> Settings:
    """A score's direction is kept relative to the named outcome, so it turns with it."""
    lower_helps = bool(settings.score) and settings.lower_scores == settings.helps
    return replace(settings, favourable=tuple(favourable), adverse=(), other=(), lower_scores=lower_helps)


def with_stages(
    settings: Settings, chosen: Sequence[str], columns: Sequence[str], dated: Collection[str] = ()
) -> Settings:
    """Columns of yes and no, or of dates, in order. What passes is kept as long as a column that it was said of is."""
    before = {column_of(each, columns): each for each in settings.stage if not each.is_status}
    if before.keys().isdisjoint(chosen) and not settings.label:
        settings = without_outcome(settings)
    stages = tuple(before.get(column) or Stage(column, "", ANY_DATE * (column in dated)) for column in chosen)
    return replace(settings, stage=stages, withdrew=settings.withdrew if stages else ())


def stage_names(typed: str) -> list[str]:
    names = [name.strip() for name in typed.split(",") if name.strip()]
    if not names or len(set(map(fold, names))) < len(names) or "=" in typed:
        raise InputError("Each stage needs a name of its own, without '='.", "Separate the names by commas.")
    return names


def with_stage_name(settings: Settings, stage: Stage, name: str) -> Settings:
    others = [each.name for each in settings.stage if each != stage]
    stage_names(",".join(each.replace(",", " ") for each in (*others, name.strip() or stage.name)))
    named = Stage(stage.column, name.strip() or stage.name, stage.listing)
    return replace(settings, stage=tuple(named if each == stage else each for each in settings.stage))


def with_statuses(settings: Settings, column: str, names: Sequence[str], reach: Reach) -> Settings:
    """Stages from one status column. `reach` has all its values."""
    passing = [[value for value, passed in reach.items() if passed > at] for at in range(len(names))]
    if unreached := [name for name, values in zip(names, passing, strict=True) if not values]:
        raise InputError(f"No status gets as far as {unreached[0]}.", "Say which does, or take that stage out.")
    stages = tuple(Stage(column, name, listing_of(values, reach)) for name, values in zip(names, passing, strict=True))
    return _self_evident(replace(settings, stage=stages))


def reach_of(stages: Sequence[Stage], present: Sequence[str]) -> dict[str, int]:
    passed = {value: at for at, stage in enumerate(stages, 1) for value in values_of(stage.listing, present)}
    return {value: passed.get(value, 0) for value in present}


def restaged(reach: Reach, before: Sequence[str], after: Sequence[str]) -> dict[str, int]:
    """As many names as before are new names for the same stages. Otherwise stages are known by their names."""
    if len(before) == len(after) and set(before) != set(after):
        return dict(reach)
    places = {name: place for place, name in enumerate(after, 1)}
    if not places.keys() & set(before):
        return {value: 0 for value, passed in reach.items() if not passed}
    return {value: max((places.get(name, 0) for name in before[:passed]), default=0) for value, passed in reach.items()}


def with_classes(settings: Settings, values: Sequence[str]) -> Settings:
    """The decision's values, best first, or none. What helps in a label is then said anew."""
    if tuple(values) == settings.classes:
        return settings
    ordered = replace(settings, classes=tuple(values))
    return _self_evident(ordered) if values and not settings.label else without_outcome(ordered)


def with_top(settings: Settings, top: Top | None) -> Settings:
    if top is None:
        return replace(settings, top=None, ranking="")
    placed = replace(settings, top=top, threshold=None)
    return placed if settings.top else _self_evident(placed)


def _self_evident(settings: Settings) -> Settings:
    """The decision's shape says what helps. Only a score whose direction has been said needs a name for that."""
    if settings.label:
        return settings
    bare = without_outcome(settings)
    return helped_by(settings, bare.implied().favourable) if settings.score and settings.outcome else bare
