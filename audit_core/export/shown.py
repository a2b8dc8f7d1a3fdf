"""A selection of audits as a report may show it: without small groups, in its figures, notes and comparison."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..comparison.own_scores import without_own_scores
from ..comparison.reaudit import Reaudit
from ..disclosure.withholding import Withheld, comparable, withhold
from ..result import SERIOUS, Audit, worst_first
from ..text import counted, listed
from ..views import comparison
from .blocks import Block, Notice
from .ll144 import without_levels
from .notes import Discretion
from .selection import Selection


class Shown(NamedTuple):
    own: Audit
    audit: Audit
    """With the findings and reviews of the studies and news-source audits that go with it."""
    since: Reaudit | None
    changes: tuple[Block, ...]
    withholds: bool
    discretion: Discretion
    notices: tuple[str, ...]


def as_shown(selection: Selection, smallest: int) -> Shown:
    whole, notices = without_own_scores(selection.with_checklists), []
    earlier = selection.earlier and without_own_scores(selection.earlier)
    if smallest:
        earlier = earlier and without_levels(earlier)
        if (overall := without_levels(whole)) is not whole:
            whole = overall
            notices.append("The Local Law 144 tables for each level are left out; the ll144 template has them.")
    withheld = withhold(whole, smallest)
    discretion, since, changes = Discretion((whole, withheld.audit)), None, list[Block]()
    if earlier:
        before, after = comparable(earlier, whole, withheld, smallest)
        discretion = Discretion((earlier, before), (whole, withheld.audit))
        if whole.kind == "audit":
            since = Reaudit(discretion.applied(before), discretion.applied(after))
        changes += comparison.views(before, after)
        if sum(not figure.withheld for figure in after.measurements) < len(whole.measurements):
            changes.append(
                Notice("Not everything is compared.", "A figure that either audit must withhold is left out.")
            )
    own = discretion.applied(withheld.audit)
    findings = worst_first(finding for each in (own, *selection.apart) for finding in each.findings)
    reviews = tuple(review for each in (*selection.apart, own) for review in each.reviews)
    audit = replace(own, findings=findings, reviews=reviews)
    notices += _told(withheld, smallest)
    return Shown(own, audit, since, tuple(changes), withheld.audit is not whole, discretion, tuple(notices))


def _told(withheld: Withheld, smallest: int) -> Iterator[str]:
    if withheld.small:
        yield f"Withheld, as fewer than {smallest} people: {listed(withheld.small, 4)}."
    if withheld.protecting:
        yield f"Withheld so that those cannot be worked out: {listed(withheld.protecting, 4)}."
    if serious := sum(finding.verdict in SERIOUS for finding in withheld.unreported):
        left_out = counted(serious, "flag or warning", "flags or warnings")
        yield f"The report leaves out {left_out} about small groups; the app shows them."
