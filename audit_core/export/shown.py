"""A selection of audits as a report may show it: without small groups, in its figures, notes and comparison."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..comparison.own_scores import without_own_scores
from ..comparison.reaudit import Carried, Reaudit
from ..disclosure.withholding import Withheld, comparable, withhold
from ..result import INCONCLUSIVE, SERIOUS, Audit, worst_first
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
    if smallest and (overall := without_levels(whole)) is not whole:
        whole = overall
        notices.append("The Local Law 144 tables for each level are left out; the ll144 template has them.")
    withheld = withhold(whole, smallest)
    discretion, since, changes = Discretion((whole, withheld.audit)), None, list[Block]()
    if earlier := selection.earlier:
        older = (audit for each in selection.carried for audit in (each.found, each.measured))
        past = {each.id: _as_reportable(each, smallest) for each in (earlier, *older)}
        pairs = {key: comparable(each, whole, withheld, smallest) for key, each in past.items()}
        discretion = Discretion(*((past[key], pair[0]) for key, pair in pairs.items()), (whole, withheld.audit))
        before, after = pairs[earlier.id]
        if whole.kind == "audit":
            shown = {key: discretion.applied(pair[0]) for key, pair in pairs.items()}
            carried = [
                Carried(each.subject, shown[each.found.id], shown[each.measured.id]) for each in selection.carried
            ]
            since = Reaudit(shown[earlier.id], discretion.applied(after), carried)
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


def _as_reportable(audit: Audit, smallest: int) -> Audit:
    audit = without_own_scores(audit)
    return without_levels(audit) if smallest else audit


def _told(withheld: Withheld, smallest: int) -> Iterator[str]:
    if withheld.small:
        yield f"Withheld, as fewer than {smallest} people: {listed(withheld.small, 4)}."
    if withheld.protecting:
        yield f"Withheld so that those cannot be worked out: {listed(withheld.protecting, 4)}."
    if serious := sum(finding.verdict in SERIOUS for finding in withheld.unreported):
        left_out = counted(serious, "flag or warning", "flags or warnings")
        yield f"The report leaves out {left_out} about small groups; the app shows them."
    if unsure := sum(finding.verdict == INCONCLUSIVE for finding in withheld.unreported):
        yield f"The app counts {counted(unsure, 'more inconclusive finding')} than the report, about withheld groups."
