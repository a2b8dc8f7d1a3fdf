"""Whose rates and which categories Local Law 144 asks for. Reports ask too, so nothing heavy is imported."""

from collections.abc import Iterable

from ..counting.suggestions import ground_of
from ..result import Attribute
from ..settings import Settings

SAMPLED = "ll144_sampled"
NO_TOOL = (
    "they give the tool's rates, which neither a label nor a model trained here can stand in for; "
    "name its decision, its score or its model file"
)
_CATEGORIES = {"sex": "sex", "race": "race or ethnicity", "ethnic origin": "race or ethnicity"}


def category_of(attribute: Attribute) -> str:
    """Which of the law's two categories it is. A name that only may mean one, such as `origin`, needs the values."""
    named = ground_of(attribute.name)
    ground = named if named and named.likely and named.name in _CATEGORIES else ground_of("", attribute.groups)
    return _CATEGORIES.get(ground.name, "") if ground else ""


def lacking(attributes: Iterable[Attribute]) -> list[str]:
    found = {category_of(attribute) for attribute in attributes if not attribute.parts}
    return [category for category in dict.fromkeys(_CATEGORIES.values()) if category not in found]


def is_decided(settings: Settings) -> bool:
    return settings.decides and not (settings.threshold and settings.threshold.cut is None)
