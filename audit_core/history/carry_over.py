"""How a new result joins the audits that a history already holds."""

from datetime import UTC, datetime, timedelta

from ..checklists import answers_to, carry_over
from ..result import Audit
from ..settings import Settings
from ..text import fold
from .store import History, with_results

OPEN_DAYS = 30


def following(history: History, audit: Audit) -> Audit:
    """A new audit with the answers and reviews of the last audit of the same system, ready to save."""
    for saved in reversed(history.listing()):
        kinds = {saved.kind, audit.kind}
        if len(kinds) > 1 and kinds != {"audit", "checklist"}:
            continue
        earlier = saved.settings
        # Answers given without data name no system, and go with any.
        nameless = saved.kind == "checklist" and not earlier.protected
        if nameless or audit.kind == "checklist" or same_system(earlier, audit.settings):
            audit = carry_over(saved.audit, audit)
            if not nameless or audit.kind == "checklist":
                break
    return audit


def same_system(earlier: Settings, later: Settings) -> bool:
    """Judged by the columns, since each quarter's file has another name. One history may hold several."""

    def outcomes(settings: Settings) -> set[str]:
        return {fold(name) for name in (settings.label, settings.prediction, settings.score, settings.outlet)} - {""}

    def attributes(settings: Settings) -> set[str]:
        return {fold(typed.partition(":")[0]) for typed in settings.protected}

    return all(of(earlier) == of(later) or of(earlier) & of(later) for of in (outcomes, attributes))


def awaiting(history: History, checklist: str) -> Audit | None:
    """The newest audit, if it is recent and nobody has answered this checklist for it yet."""
    listing = with_results(history.listing())
    since = (datetime.now(UTC) - timedelta(days=OPEN_DAYS)).isoformat()
    if not listing or listing[-1].kind not in ("audit", "checklist") or listing[-1].created < since:
        return None
    audit = history.open(listing[-1])
    confirmed = any(answer.answer and not answer.carried for answer in answers_to(audit, checklist).values())
    return None if confirmed else audit
