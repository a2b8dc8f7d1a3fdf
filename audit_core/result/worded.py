"""An audit under the auditor's names for its columns and groups. Only views use it: what is saved keeps the data's."""

from dataclasses import replace
from typing import TypeVar

from ..metrics.metric import STRATA
from ..settings.wording import WITHOUT_WORDS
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

    findings = tuple(map(renamed, audit.findings))
    keys = {old.key: new.key for old, new in zip(audit.findings, findings, strict=True)}
    return replace(
        audit,
        settings=replace(audit.settings, column_name=(), group_name=()),
        measurements=tuple(map(renamed, audit.measurements)),
        findings=findings,
        reviews=tuple(review._replace(key=keys.get(review.key, review.key)) for review in audit.reviews),
        attributes=tuple(map(attribute, audit.attributes)),
        layers=tuple(
            layer._replace(column=words.column(layer.column), levels=tuple(levels.get(v, v) for v in layer.levels))
            for layer in audit.layers
        ),
    )


def in_words_of(later: Audit, audit: Audit) -> Audit:
    """An earlier audit under a later one's names, so that their groups still match."""
    names = {name: getattr(later.settings, name) for name in WITHOUT_WORDS}
    return worded(replace(audit, settings=replace(audit.settings, **names))) if later.words.renames else audit


def as_saved(audit: Audit, shown: Placed) -> Placed:
    """The audit's own measurement or finding, from what a view showed of it."""
    field = "findings" if isinstance(shown, Finding) else "measurements"
    pairs = zip(getattr(audit, field), getattr(worded(audit), field), strict=True)
    return next((own for own, renamed in pairs if renamed.key == shown.key), shown)
