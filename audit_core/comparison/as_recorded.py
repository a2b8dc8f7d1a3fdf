"""The settings that repeat a saved audit, whatever the defaults have become since."""

from dataclasses import replace

from ..counting.unknown import says_unknown
from ..result import MISSING, Audit
from ..settings import Settings
from ..settings.auditing import NOBODY
from ..settings.specs import CODES, GroupBy, Headcount, MissingValue


def settings_as_recorded(audit: Audit) -> Settings:
    """Release 0.1 took every row for a person, every value for a group and any count for people."""
    settings = audit.settings
    if not audit.version.startswith("0.1.") or audit.kind not in ("audit", "study"):
        return settings
    cuts = audit.facts_named("cuts")
    columns = [*cuts, *(each.name for each in audit.attributes), *(layer.column for layer in audit.layers)]

    def pinned(typed: GroupBy) -> GroupBy:
        by = typed.among(columns)
        if by.cuts:
            return by
        edges = cuts.get(by.column)
        return GroupBy(by.column, tuple(map(float, edges.split(",")))) if edges else GroupBy(by.column, kind=CODES)

    groups = dict.fromkeys(group for each in audit.attributes for group in each.groups if group != MISSING)
    return replace(
        settings,
        protected=tuple(map(pinned, settings.protected)),
        within=tuple(map(pinned, settings.within)),
        known=tuple(MissingValue("", group) for group in groups if says_unknown(group)),
        person=NOBODY,
        count=settings.count and Headcount(str(settings.count), confirmed=True),
    )
