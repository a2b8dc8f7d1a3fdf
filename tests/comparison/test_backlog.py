"""A flagged problem is followed from audit to audit until it is shown to be fixed."""

from dataclasses import replace
from itertools import count

import pytest
from driving import drive
from reporting import counted_audit

from audit_core import History, follow_up, write_report
from audit_core.comparison.backlog import past
from support import command, printed

GAP = {"men": (800, 1000), "women": (400, 1000)}
CURED = {"men": (800, 1000), "women": (790, 1000)}
FEW, OTHER_FEW = {"men": (8, 10), "women": (5, 10)}, {"men": (8, 10), "women": (6, 10)}
ABSENT = {"men": (800, 1000), "others": (800, 1000)}


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "h.csv")


@pytest.fixture
def add(history, tmp_path):
    days = count(1)

    def added(cells, review=None, **options):
        day = next(days)
        rest = {"rest": (cells["men"][0] * 980 // cells["men"][1], 1000 + day)}
        result = counted_audit(tmp_path / f"{day}.csv", cells | rest, **options)
        result = result.reviewed(result.problems[0], **review) if review else result
        return history.add(replace(result, created=f"2026-01-{day:02}T09:00:00Z"))

    return added


def women(history, audit):
    return next((f for f in follow_up(history.baseline(audit), audit, history) if f.problem.group == "women"), None)


@pytest.mark.parametrize("between", [FEW, ABSENT])
def test_it_is_carried_until_its_cure_is_reported_once(history, add, between):
    add(GAP, {"note": "Rule 7"})
    for _ in range(3):
        found = women(history, add(between))
        assert (found.fate, found.review.note) == ("still open", "Rule 7")
    cure = women(history, add(CURED))
    assert (cure.fate, cure.review.note) == ("fixed", "Rule 7") and "1 January 2026" in cure.evidence
    assert women(history, add(FEW)) is None
    assert women(history, add(GAP)).fate == "new"


def test_it_is_judged_against_the_last_audit_that_measured_it(history, add):
    add(GAP), add({"men": (80, 100), "women": (72, 100)}, reference="g=men"), add(ABSENT)
    found = women(history, add(GAP))
    assert found.fate == "worse" and "to 0.50" in found.evidence and "from 0.50" not in found.evidence


def test_a_small_sample_in_between_makes_it_neither_new_nor_hides_that_it_is_worse(history, add):
    add(GAP), add(FEW)
    assert women(history, add(GAP)).fate == "still open"
    add(FEW)
    assert women(history, add({"men": (800, 1000), "women": (280, 1000)})).fate == "worse"


@pytest.mark.parametrize("status", ["accepted", "fixed"])
def test_the_auditor_can_close_one_that_is_not_found(history, add, status):
    first, _, third = add(GAP), add(FEW), add(OTHER_FEW)
    history.save(third.with_review(first.review_of(first.problems[0]).changed(status=status)))
    assert women(history, add(FEW)) is None
    assert women(history, add(GAP)).fate == "still open"


def test_one_that_arose_after_the_pinned_audit_is_carried_too(history, add):
    history.pin(add(CURED).id)
    add(GAP)
    assert women(history, add(FEW)).fate == "still open"


def test_laxer_limits_do_not_end_it(history, add):
    gap = {"men": (400, 1000), "women": (200, 1000)}
    add(gap), add(gap, impact_band=0.3), add(gap, impact_band=0.3)
    found = women(history, add(gap, impact_band=0.3))
    assert (found.fate, found.later) == ("still open", None)


def test_only_the_audits_that_decide_are_parsed(history, add):
    for cells in (GAP, GAP, GAP, *[FEW] * 10):
        add(cells)
    listing = History(history.path).listing()
    assert [each.found.day for each in past(listing, listing[-1].audit)[1]] == ["2026-01-03"]
    assert [at for at, saved in enumerate(listing, 1) if "records" in vars(saved)] == [3, 12, 13]


def test_the_commands_reports_and_the_app_carry_it(history, add, tmp_path):
    add(GAP, {"note": "Rule 7", "owner": "Credit risk"}), add(FEW)
    counted_audit(tmp_path / "last.csv", OTHER_FEW)
    options = ["--protected", "g", "--prediction", "p", "--favourable", "1", "--count", "n", "--history", history.path]
    texts = [command("run", tmp_path / "last.csv", *options).stdout, command("compare", history.path).stdout]
    for template in ("audit", "summary"):
        texts.append(write_report(history.path, tmp_path / f"{template}.md", template, tell=str).read_text())
        assert "Credit risk" in texts[-1]
    assert all("Was: Women" in text and "Rule 7" in text for text in texts)
    assert "1 earlier flag open" in " ".join(texts[0].split())
    assert all("1 problem that was flagged earlier is not shown to be fixed" in text for text in texts[2:])
    assert printed("compare", history.path)["problems"][0]["note"] == "Rule 7"

    async def scenario(user):
        assert "› UNCLEAR Was: Women" in user.reads()
        await user.press("enter")
        assert "This was found in the audit of 1 January 2026" in user.reads()
        await user.press("escape", "n", "!", "enter")
        assert "Note: Rule 7!" in user.reads()

    drive(scenario, history.path, resume=True)


def test_a_report_withholds_a_carried_problem_as_its_own_audit_would(history, add, tmp_path):
    add({"men": (800, 1000), "women": (3, 40)}, {"note": "Only 3 of them"}), add(ABSENT), add(ABSENT)
    shown, withheld = (
        write_report(history.path, tmp_path / f"{least}.md", smallest_group=least, tell=str).read_text()
        for least in (5, 50)
    )
    assert "Only 3 of them" in shown and "Was: Women" in shown
    assert "Only 3 of them" not in withheld and "Was: Women" not in withheld
