"""An audit under the auditor's names for its columns and groups. Only views use it: what is saved keeps the data's."""

from dataclasses import replace
from typing import TypeVar

from ..metrics.metric import STRATA
from .audit import Audit
from .groups import Attribute
from .measurement import Finding, Measurement

Placed = TypeVar("Placed", Measurement, Finding)


def worded(audit: Audit) -> Audit:
    """Its measurements and findings keep their positions."""
    words = audit.words
    if not words.renames:
        return audit
    strata = [layer for layer in audit.layers if layer.kind == STRATA]
    levels = {level: words.group(layer.column, level) for layer in strata for level in layer.levels}

    def renamed(each: Placed) -> Placed:
        names_a_column = each.dimension in ("proxies", "explanations")
        return each._replace(
            attribute=words.column(each.attribute),
            group=words.group(each.attribute, each.group),
            against=words.group(each.attribute, each.against),
            item=words.column(each.item) if names_a_column else levels.get(each.item, each.item),
        )

    def attribute(each: Attribute) -> Attribute:
        groups, unknown = (tuple(words.group(each.name, g) for g in some) for some in (each.groups, each.unknown))
        return Attribute(words.column(each.name), groups, tuple(map(words.column, each.parts)), unknown)

    return replace(
        audit,
        settings=replace(audit.settings, column_name=(), group_name=()),
        measurements=tuple(map(renamed, audit.measurements)),
        findings=tuple(map(renamed, audit.findings)),
        attributes=tuple(map(attribute, audit.attributes)),
        layers=tuple(
            layer._replace(column=words.column(layer.column), levels=tuple(levels.get(v, v) for v in layer.levels))
            for layer in audit.layers
        ),
    )
