"""How a new result joins the audits that a history already holds."""

from datetime import UTC, datetime, timedelta

from ..checklists import answers_to, carry_over
from ..result import Audit
from ..settings import Settings
from ..text import fold
from .store import History

OPEN_DAYS = 30


def following(history: History, audit: Audit) -> Audit:
    """A new audit with the answers and reviews of the last audit of the same system, ready to save."""
    for saved in reversed(history.listing()):
        if saved.kind == "checklist" and audit.kind in ("audit", "checklist"):
            # Answers given without data name no system. They were carried forward when they were saved.
            audit = carry_over(saved.audit, audit)
            if audit.kind == "checklist":
                break
        elif (saved.kind, audit.kind) == ("audit", "checklist") or (
            saved.kind == audit.kind and _same_system(saved.settings, audit.settings)
        ):
            return carry_over(saved.audit, audit)
    return audit


def _same_system(earlier: Settings, later: Settings) -> bool:
    """Judged by the columns, since each quarter's file has another name. One history may hold several."""

    def outcomes(settings: Settings) -> set[str]:
        return {
            fold(name) for name in (settings.label, settings.prediction, settings.score, settings.outlet)
        } - {""}

    def attributes(settings: Settings) -> set[str]:
        return {fold(typed.partition(":")[0]) for typed in settings.protected}

    return all(of(earlier) == of(later) or of(earlier) & of(later) for of in (outcomes, attributes))


def awaiting(history: History, checklist: str) -> Audit | None:
    """The newest audit, if it is recent and nobody has answered this checklist for it yet."""
    listing = history.listing()
    since = (datetime.now(UTC) - timedelta(days=OPEN_DAYS)).isoformat()
    if not listing or listing[-1].kind not in ("audit", "checklist") or listing[-1].created < since:
        return None
    audit = history.open(listing[-1])
    confirmed = any(answer.answer and not answer.carried for answer in answers_to(audit, checklist).values())
    return None if confirmed else audit
