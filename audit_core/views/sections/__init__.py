"""Which measurements go in which view. Each module here has `views(audit)`, empty if it has nothing to show."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

from ... import registry
from ...result import Audit
from ..types import Note, Section, View

TITLES = {"overview": "Overview"} | {name: check.section for name, check in registry.sections().items()}


_PER_DECISION = {"fairness"} | {name for name, check in registry.sections().items() if check.per_decision}


def _of_each_decision(audit: Audit, name: str) -> Iterator[View]:
    """Each is drawn as if it were the only one. What is said of the labels comes with the first."""
    provenance = tuple(fact for fact in audit.provenance if fact.name != "decision")
    for column in audit.decisions:
        shown = (column, "") if column == audit.decisions[0] else (column,)
        alone = replace(
            audit,
            measurements=tuple(figure.at(model="") for figure in audit.measurements if figure.model in shown),
            findings=tuple(finding for finding in audit.findings if finding.model in shown),
            provenance=provenance,
        )
        for view in _views(alone, name):
            yield view if isinstance(view, Note) else replace(view, title=f"{view.title} ({column})")


def _views(audit: Audit, name: str) -> Iterator[View]:
    if audit.decisions and name in _PER_DECISION:
        return _of_each_decision(audit, name)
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
