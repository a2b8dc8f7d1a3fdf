"""Trial runs are folded under their audit, and never become the baseline."""

from dataclasses import replace
from itertools import count

import pandas as pd
import pytest
from reporting import counted_audit

from audit_core import History, InputError, assess, audit, write_report
from audit_core.export.statements import with_statements
from audit_core.history.baseline import fold_trials
from audit_core.history.choosing import last_pair, series
from support import command, printed


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "h.csv")


@pytest.fixture
def add(history, tmp_path):
    days = count(1)

    def added(quarter, **options):
        cells = {"men": (400, 1000), "women": (200 + quarter, 1000)}
        result = options.pop("result", None) or counted_audit(tmp_path / f"q{quarter}.csv", cells, **options)
        return history.add(replace(result, created=f"2026-01-{next(days):02}T09:00:00Z"))

    return added


def test_the_baseline_is_the_last_audit_of_other_data(history, add):
    first, trial, second = add(1), add(2, confidence=0.9), add(2)
    assert [history.baseline(each) for each in (first, trial, second)] == [None, first, first]
    listing = history.listing()
    assert [saved.id for saved in last_pair(listing)] == [saved.id for saved in series(listing, listing[-1])]
    assert last_pair(listing)[0].id == first.id
    assert [(each.audit.id, [run.id for run in each.trials]) for each in fold_trials(listing)] == [
        (first.id, []),
        (second.id, [trial.id]),
    ]


def test_going_back_to_old_data_does_not_make_it_the_last_audit(history, add):
    _, second, again = add(1), add(2), add(1, confidence=0.9)
    assert history.baseline(again) is None
    assert history.baseline(add(3)) == second


def test_of_several_runs_the_baseline_is_the_concluded_one_or_else_the_most_alike(history, add):
    plain, trial = add(1), add(1, confidence=0.9)
    add(1, impact_band=0.7)
    later = add(2)
    assert history.baseline(later) == plain
    history.save(with_statements(trial, {"conclusion": "Signed."}))
    assert history.baseline(later).id == trial.id


def test_runs_on_one_set_of_data_are_still_compared_with_each_other(history, add):
    runs = [add(1).id, add(1, confidence=0.9).id]
    assert [saved.id for saved in last_pair(history.listing())] == runs


def test_a_dataframe_is_other_data_if_the_same_question_gets_other_counts(history, add):
    def run(hits, **options):
        frame = pd.DataFrame({"g": ["F"] * 50 + ["M"] * 50, "p": [n < hits for n in range(50)] + [True, False] * 25})
        return add(0, result=audit(frame, protected="g", prediction="p", favourable="true", **options))

    first, second, trial = run(10), run(20), run(20, confidence=0.9)
    assert history.baseline(second) == history.baseline(trial) == first


def test_a_pin_lasts_until_it_is_taken_off(history, add):
    first, second, third = add(1), add(2), add(3)
    assert command("history", history.path, "--pin", "2").returncode == 0
    listed = printed("history", history.path, "--pin", "1")["audits"]
    assert [each["pinned"] for each in listed] == [True, False, False]
    assert history.baseline(third).id == history.baseline(add(4)).id == first.id
    assert command("verify", history.path, "--audit", "1").returncode == 0
    command("history", history.path, "--pin", "none")
    assert history.baseline(third).id == second.id
    with pytest.raises(InputError, match="can be a baseline"):
        history.pin("no such audit")


def test_the_list_folds_trials_unless_asked(history, add):
    trial, _ = add(1, confidence=0.9), add(1)
    folded = command("history", history.path).stdout
    assert "and 1 trial run" in " ".join(folded.split()) and trial.id not in folded
    assert trial.id in command("history", history.path, "--all").stdout


def test_a_trial_keeps_confirmed_answers_and_new_data_has_them_confirmed_again(add, tmp_path):
    first = counted_audit(tmp_path / "q1.csv", {"men": (400, 1000), "women": (201, 1000)})
    add(1, result=assess("dataset", {"origin": "yes"}, first))
    assert [answer.carried for answer in add(1, confidence=0.9).answers] == [False]
    assert [answer.carried for answer in add(2).answers] == [True]


def test_a_trial_does_not_displace_a_run_whose_reviewed_problem_it_lacks(history, add, tmp_path):
    def standing():
        return fold_trials(history.listing())[0].audit.id

    first, told = add(1), []
    trial = add(1, impact_band=0.3)
    assert standing() == trial.id
    history.save(first.reviewed(first.problems[0], note="Rule 7"))
    assert standing() == first.id
    for statements in ({}, {"conclusion": "Not fit"}):
        add(1, impact_band=0.4)
        text = write_report(history.path, tmp_path / "r.md", tell=told.append, **statements).read_text()
        assert "This audit flags 1 problem" in text and "Rule 7" in text
    assert "problems that you reviewed" in told[0]


def test_the_reviewed_run_is_the_baseline_and_hands_on_what_was_written_after_its_trial(history, add):
    first, _ = add(1), add(1, impact_band=0.3)
    history.save(first.reviewed(first.problems[0], note="Rule 7"))
    second = add(2, impact_band=0.3)
    assert history.baseline(second).id == first.id and [each.note for each in second.reviews] == ["Rule 7"]


def test_a_later_run_that_has_the_reviewed_problem_stands_for_the_audit(history, add):
    first = add(1)
    history.save(first.reviewed(first.problems[0], note="Rule 7"))
    add(1, impact_band=0.3)
    again = add(1, confidence=0.9)
    assert fold_trials(history.listing())[0].audit.id == again.id
