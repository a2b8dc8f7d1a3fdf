"""Which measurements go in which view. Each module here has `views(audit)`, empty if it has nothing to show."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

from ... import registry
from ...result import Audit
from ...result.worded import worded
from ..types import Note, Section, View

_OF_CHECKS = {name: check.section for name, check in registry.sections().items()}
TITLES = {"overview": "Overview", **_OF_CHECKS, "findings": "Findings"}


_PAIRS_APART = ("balance", "labels", "fairness", "scores", "strata", "models", "stages", "cuts")
"""The sections that show intersections on request. Local Law 144 requires its own."""
_PER_DECISION = {name for name, check in registry.sections().items() if check.per_decision}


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


def _without_pairs(audit: Audit) -> Audit:
    pairs = {each.name for each in audit.attributes if each.parts}
    return replace(
        audit,
        measurements=tuple(figure for figure in audit.measurements if figure.attribute not in pairs),
        findings=tuple(finding for finding in audit.findings if finding.attribute not in pairs),
    )


def section(audit: Audit, name: str) -> Section:
    """What it says of single attributes. Most readers need no more."""
    if name == "overview":
        return Section(name, TITLES[name], tuple(_views(audit, name)))
    shown = worded(audit)
    return Section(
        name, TITLES[name], tuple(_views(shown.derived(_without_pairs) if name in _PAIRS_APART else shown, name))
    )


def has_intersections(audit: Audit, name: str) -> bool:
    return name in _PAIRS_APART and any(each.parts for each in audit.attributes)


def intersections(audit: Audit, singles: Section) -> tuple[View, ...]:
    """What a section says of pairs of attributes."""
    if not has_intersections(audit, singles.name):
        return ()
    return tuple(view for view in _views(worded(audit), singles.name) if view not in singles.views)


def filled_titles(audit: Audit) -> dict[str, str]:
    """Of the sections that have something to show. Each is built only as far as its first view."""
    # A section that has nothing on single attributes has nothing on their pairs.
    singles = audit.derived(_without_pairs)
    filled = (
        name for name in TITLES if audit.measurements and any(_views(audit if name == "overview" else singles, name))
    )
    return {name: TITLES[name] for name in filled}


def sections(audit: Audit) -> list[Section]:
    """Every section that has something to show, in reading order, each with its intersections last."""
    found = (section(audit, name) for name in TITLES)
    whole = (replace(each, views=(*each.views, *intersections(audit, each))) for each in found)
    return [each for each in whole if each.views]
