"""Which measurements go in which view. Each module here has `views(audit)`, empty if it has nothing to show."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec

from ... import registry
from ...result import Audit
from ..types import Section, View

TITLES = {"overview": "Overview"} | {name: check.section for name, check in registry.sections().items()}


def _views(audit: Audit, name: str) -> Iterator[View]:
    if find_spec(f".{name}", __name__):
        return iter(import_module(f".{name}", __name__).views(audit))
    return import_module(".plain", __name__).views(audit, registry.sections()[name].dimension.name)


def section(audit: Audit, name: str) -> Section:
    return Section(name, TITLES[name], tuple(_views(audit, name)))


def filled_titles(audit: Audit) -> dict[str, str]:
    """Of the sections that have something to show. Each is built only as far as its first view."""
    return {name: title for name, title in TITLES.items() if audit.measurements and any(_views(audit, name))}


def sections(audit: Audit) -> list[Section]:
    """Every section that has something to show, in reading order."""
    return [found for name in TITLES if (found := section(audit, name)).views]
