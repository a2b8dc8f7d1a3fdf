"""Histories that release 0.1.0 wrote. Both fixtures hold synthetic data, and must never be written again."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from audit_core import History, assess, audit, checklists, compare, verify
from audit_core.result import Answer, Link, Review
from support import AWKWARD_OPTIONS, awkward_csv


@pytest.fixture
def released(tmp_path):
    """The data beside a history of it, with answers, a review, a statement and a change not yet run."""
    (tmp_path / "awkward.csv").write_text(awkward_csv(16), encoding="utf-8")
    return Path(shutil.copy(Path(__file__).with_name("format-1-awkward.csv"), tmp_path / "history.csv"))


def test_the_format_1_fixture_stays_readable():
    first, second = History(Path(__file__).with_name("format-1.csv")).audits()
    assert (first.id, first.created, first.place) == ("a0000000001", "2025-01-02T03:04:05Z", "checklists")
    assert [first.settings.options()[name] for name in ("protected", "favourable")] == [["age:25", "sex"], ["01"]]
    assert first.get("impact_ratio", attribute="age", group="<25").row()[7:] == (0.71, 0.66, 0.76, 745, "flagged")
    assert first.get("count", attribute="sex", group="007").value == 12
    assert first.answers == (Answer("own", "1.10", "partly", "=planned\nfor May"),)
    assert first.reviews == (Review(first.findings[0].key, "accepted", "Männlich"),)
    assert checklists.recorded(first)["own"].questions[0].text == "Is it logged?"
    assert "edited" not in first.facts
    assert (second.kind, second.measurements) == ("study", ())


def test_the_migration_finds_the_structure_that_a_new_audit_records(released):
    old = History(released).latest()
    new = assess(
        "dataset",
        {"origin": "yes"},
        audit(released.with_name("awkward.csv"), **AWKWARD_OPTIONS, score="rating", period="day"),
    )
    # A history keeps the checklist as it was asked, and release 0.1.0 had one more link.
    [asked], then = new.checklists, {"anonymisation": (Link(("proxy_auc",), ()),)}
    asked = replace(asked, questions=tuple(q._replace(evidence=then.get(q.id, q.evidence)) for q in asked.questions))
    assert (old.attributes, set(old.layers), old.checklists) == (new.attributes, set(new.layers), (asked,))
    assert {(figure.key, figure.rate) for figure in old.measurements if figure.rate} == {
        (f.key, f.rate) for f in new.measurements if f.rate
    }
    assert old.levels("strata") == ("<25", "25 to <45", ">=45")
    assert (old.place, old.draft.options()["reference"]) == ("results/fairness", ["Q3: gender=M"])
    assert old.facts_named("statement") == {"purpose": "Hiring: first round"}
    assert [review.note for review in old.reviews] == ["known"]
    assert compare(old, new).trends() <= {"same", "new", "not comparable"}
    assert {change.trend for change in compare(old, new).changes if change.is_main and change.previous} == {"same"}


def test_a_released_audit_is_verified(released):
    assert verify(History(released).latest(), released.parent).agrees


@pytest.mark.parametrize("resaved", [False, True])
def test_going_on_appends_format_2_and_leaves_the_old_rows_alone(released, resaved):
    before, history = released.read_bytes(), History(released)
    changed = replace(history.latest(), place="history")
    history.save(changed)
    answered = assess("dataset", {"licence": "no"}, changed)
    history.save(answered)
    added = released.read_bytes().removeprefix(before).splitlines()
    assert {line[:2] for line in added} == {b"2,"}
    if resaved:
        released.write_bytes(released.read_bytes().replace(b"\n", b"\r\n"))
    assert History(released).audits() == [answered]


def test_reading_changes_nothing(released):
    before = released.read_bytes()
    history = History(released)
    history.save(history.latest())
    assert released.read_bytes() == before
