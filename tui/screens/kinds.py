"""Choosing the kind of audit."""

from collections.abc import Callable

from audit_core.settings.kinds import AUDIT_KINDS, AuditKind, as_kind, foreign
from audit_core.settings.specs import said

from ..widgets.dialogs import Choose, Confirm
from ..widgets.menu import Choice
from .base import BaseApp
from .settings import SETTINGS

KIND_HELP = (
    "It decides which settings are shown here: a decision, hiring stages, a table, a ranking, lending, pay or a model."
)
LONGEST = 66


def ask_kind(app: BaseApp, current: AuditKind, then: Callable[[AuditKind], object]) -> None:
    def take(kind: AuditKind) -> None:
        app.revise(as_kind(app.session.settings, kind))
        then(kind)

    def chosen(kind: AuditKind) -> None:
        settings = app.session.settings
        dropped = [f"  {SETTINGS[name].label}: {said(getattr(settings, name))}" for name in foreign(settings, kind)]
        if kind is current:
            then(kind)
        elif dropped:
            lines = (line if len(line) <= LONGEST else f"{line[:LONGEST]}…" for line in dropped)
            text = "\n".join(["That kind of audit has no use for these, so they are dropped:", *lines])
            app.ask(Confirm(f"Change to: {kind.title}?", text, "Yes, drop them"), lambda _: take(kind))
        else:
            take(kind)

    app.ask(
        Choose("What kind of audit?", (Choice(each, each.title, each.about) for each in AUDIT_KINDS), current), chosen
    )
