"""The auditor's note and status for one finding."""

from textual.app import ComposeResult

from audit_core.result import Audit, Finding, Review

from ..widgets.dialogs import Dialog
from ..widgets.field import SteeringField
from ..widgets.menu import Choice, Menu

STATUSES = {
    "open": "still to be dealt with",
    "accepted": "looked into and justified",
    "fixed": "the system has been changed",
}


class ReviewDialog(Dialog):
    def __init__(self, finding: Finding, audit: Audit) -> None:
        super().__init__("Your word on this finding", finding.message)
        self.before = next((r for r in audit.reviews if r.key == finding.key), Review(finding.key, "open"))
        self.menu = Menu(map(Choice, STATUSES, STATUSES, STATUSES.values()), self.before.status)
        self.field = SteeringField(self.menu, self.before.note, "A note, which goes in the report")

    def body(self) -> ComposeResult:
        yield self.field
        yield self.menu

    def on_input_submitted(self) -> None:
        self.action_back()

    def written(self) -> Review | None:
        review = self.before._replace(status=self.menu.value, note=self.field.value.strip())
        return None if review == self.before else review
