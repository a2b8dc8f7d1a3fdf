"""Which audits are picked from a history, and which hand their answers on."""

from dataclasses import replace

import pytest
from histories import saved

from audit_core import checklists
from audit_core.errors import InputError
from audit_core.history import History
from audit_core.history.choosing import choose, combined, last_pair
from audit_core.result import (
    Answer,
    Audit,
)
from audit_core.settings import Settings


def test_the_next_audit_takes_answers_from_the_same_system_only(path):
    credit = Settings(protected=["age:25"], label="repaid")
    saved(
        path,
        checklists.assess("dataset", {"origin": "yes"}, Audit(credit)),
        checklists.assess("dataset", {"origin": "no"}, Audit(Settings(protected=["age"], label="hired"))),
    )
    again = History(path).add(Audit(replace(credit, data=("q2.csv",), protected=["Age:30"])))
    assert again.answers == (Answer("dataset", "origin", "yes", carried=True),)
    assert History(path).add(Audit(Settings(protected=["race"], label="arrested"))).answers == ()


def test_audits_are_chosen_across_files_by_number_id_or_date(path):
    old, study, new = (
        Audit(id=f"a{n}f", kind=kind, created=f"202{n}-01-01T00:00:00Z")
        for n, kind in enumerate(["audit", "study", "audit"])
    )
    saved(path, new, old)
    saved(path.with_name("other.csv"), study, old)
    listing = combined([History(path), History(path.with_name("other.csv"))])
    assert [choose(listing, typed).id for typed in ("1", "-1", "a1", "2022")] == ["a0f", "a2f", "a1f", "a2f"]
    assert [each.id for each in last_pair(listing)] == ["a0f", "a2f"]
    assert (History(path).latest(), History(path).last_saved()) == (new, old)
    with pytest.raises(InputError, match="3 audits match"):
        choose(listing, "a")
