from collections.abc import Iterator

from ...result import Audit
from ...text import listed
from ..types import Note, View
from . import steps


def views(audit: Audit) -> Iterator[View]:
    if audit.settings.lower_cuts:
        best, *rest = audit.settings.classes
        yield Note(
            f"From best to worst: {best}, then {listed(rest, 12)}. Fairness judges {best}; here is each lower cut."
        )
        yield from steps.tables(audit)
