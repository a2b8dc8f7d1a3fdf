"""The audits of a history as a table."""

from collections.abc import Sequence

from ..history import SavedAudit
from ..history.baseline import PINNED, fold_trials
from ..history.choosing import when
from ..text import counted
from .types import Row, Table


def audits_table(listing: Sequence[SavedAudit], with_trials: bool) -> Table:
    numbers, rows = {saved.id: str(number) for number, saved in enumerate(listing, 1)}, []

    def row(saved: SavedAudit, kind: str, more: str = "") -> Row:
        kind = f"{kind}, baseline" if PINNED in saved.facts else kind
        return Row((numbers[saved.id], when(saved.created), saved.id, kind, saved.description + more))

    for each in fold_trials(listing):
        folded = f", and {counted(len(each.trials), 'trial run')}" if each.trials and not with_trials else ""
        rows.append(row(each.audit, each.audit.kind, folded))
        rows += (row(run, "  trial") for run in each.trials if with_trials)
    note = "Trial runs, on the same data as their audit, are folded away." if len(rows) < len(listing) else ""
    return Table("Audits, oldest first", ("#", "made (UTC)", "id", "kind", "summary"), tuple(rows), note=note)
