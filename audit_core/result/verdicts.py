"""The verdicts, and their order."""

from collections.abc import Iterable

FLAGGED, WARNING, INCONCLUSIVE, UNDEFINED, CLEAR = "flagged", "warning", "inconclusive", "undefined", "clear"
VERDICTS = (FLAGGED, WARNING, INCONCLUSIVE, UNDEFINED, CLEAR)
"""From worst to best. The empty verdict means that nothing was judged."""
SERIOUS = (FLAGGED, WARNING)
"""Those that say that something was found."""


def severity(verdict: str) -> int:
    """A sort key that puts the worst verdict first."""
    return VERDICTS.index(verdict) if verdict else len(VERDICTS)


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=severity, default="")
