"""Python does what the commands do, through the same code."""

import json
from dataclasses import replace

import pytest

from audit_core import (
    History,
    InputError,
    assess,
    audit,
    audit_study,
    blank_checklist,
    compare,
    verify,
    write_figures,
    write_report,
)
from audit_core.checklists import load
from audit_core.result import Answer, Review
from support import AWKWARD_OPTIONS, awkward_csv, command, rates_csv

COUNTED = {"protected": "g", "prediction": "p", "favourable": "1", "count": "n"}


@pytest.fixture
def result(saved):
    return audit(saved(rates_csv(A=(12, 40), B=(48, 80))), **COUNTED)


@pytest.mark.parametrize(("chosen", "carried", "status"), [(13, True, "open"), (12, False, "fixed")])
def test_adding_carries_answers_and_reviews_over_as_run_does(result, saved, tmp_path, chosen, carried, status):
    """On the same data it is the same audit, so nothing is to be confirmed or reopened."""
    ours, theirs = History(tmp_path / "ours.csv"), History(tmp_path / "theirs.csv")
    first = replace(assess("dataset", {"origin": "yes"}, result), reviews=(Review(result.findings[0].key, "fixed"),))
    for history in (ours, theirs):
        history.save(first)
    later = audit(saved(rates_csv(A=(chosen, 40), B=(48, 80))), **COUNTED)
    added = ours.add(later)
    command(*later.settings.command().split()[1:], "--history", theirs.path)
    assert added == ours.latest()
    assert added.answers == theirs.latest().answers == (Answer("dataset", "origin", "yes", carried=carried),)
    assert (
        [review.status for review in added.reviews] == [review.status for review in theirs.latest().reviews] == [status]
    )


def test_answers_join_the_current_audit(result, tmp_path):
    history = History(tmp_path / "history.csv")
    history.add(replace(result, reviews=(Review(result.findings[0].key, "accepted"),)))
    joined = history.add(assess("dataset", {"origin": "yes"}))
    assert (joined.id, len(joined.reviews), len(joined.answers)) == (result.id, 1, 1)
    assert history.add(assess("dataset", {"origin": "no"})).id == result.id
    assert history.add(assess("agqc", {load("agqc").questions[0].id: "no"}), new=True) == history.audits()[1]


@pytest.mark.parametrize("ending", ["json", "csv"])
def test_written_figures_are_what_the_commands_print(result, saved, tmp_path, ending):
    history = History(tmp_path / "history.csv")
    later = audit(saved(rates_csv(A=(30, 40), B=(48, 80)), "later.csv"), **COUNTED)
    for each in (result, later):
        history.add(each)
    for name, made in (("compare", compare(*History(history.path).audits())), ("verify", verify(later))):
        written = write_figures(made, tmp_path / f"{name}.{ending}").read_text(encoding="utf-8")
        printed = command(name, history.path, "--format", ending).stdout
        assert json.loads(written) == json.loads(printed) if ending == "json" else written == printed


def test_the_blank_checklist_is_the_commands():
    assert blank_checklist("system") == command("checklist", "system", "--blank").stdout


def test_nothing_replaces_data_a_history_or_someone_elses_table(result, saved, tmp_path):
    history = History(tmp_path / "history.md")
    history.add(result)
    History(other := tmp_path / "other.csv").add(result)
    files = [tmp_path / "data.csv", history.path, other, saved(awkward_csv(), "people.csv")]
    before = [path.read_bytes() for path in files]
    study = {"protected": "Q3: gender", "label": AWKWARD_OPTIONS["label"], "favourable": "yes", "seeds": 1}
    for target in files[:1] + files[2:]:
        with pytest.raises(InputError, match=r"inputs|not an earlier export"):
            write_figures(result, target)
        with pytest.raises(InputError, match=r"inputs|not an earlier export"):
            audit_study(files[-1], runs=target, **study)
    with pytest.raises(InputError, match="history"):
        write_report(history.path, history.path)
    assert [path.read_bytes() for path in files] == before
    for _ in range(2):
        write_figures(result, tmp_path / "figures.csv")
        audit_study(files[-1], runs=tmp_path / "runs.csv", **study)
    assert (tmp_path / "runs.csv").read_text().startswith("attribute,model,shape")


def test_a_list_of_outcomes_in_one_option_is_told_how_to_be_given(saved):
    with pytest.raises(InputError, match="Give each value by itself"):
        audit(saved("g,p\n" + "a,1\nb,2\na,3\n" * 10), protected="g", prediction="p", favourable="1,2")
