"""Several people answer one checklist."""

import json
from dataclasses import replace
from itertools import permutations

import pytest

from audit_core import History, InputError, assess, blank_checklist, follow_up, settle
from audit_core.checklists import carry_over, keep_answers, signed, standings
from audit_core.result import Audit, Measurement
from audit_core.views.scoreboard import trust_scores
from audit_core.views.sections import section
from support import command, counted_audit, printed

MEASURED = Audit(measurements=(Measurement("fairness", metric="impact_ratio", value=0.9),))


@pytest.fixture
def sheet(tmp_path):
    def write(*rows, name="a.csv", header="id,answer,note,by,document"):
        (path := tmp_path / name).write_text("\n".join((header, *rows)), encoding="utf-8")
        return path

    return write


@pytest.fixture
def path(tmp_path):
    History(tmp_path / "h.csv").save(MEASURED)
    return tmp_path / "h.csv"


def answered(audit=None, **people):
    """Each person's answer to `origin`, in turn."""
    for name, word in people.items():
        audit = assess("dataset", {"origin": word}, audit, by=name)
    return audit


def score(audit):
    return audit.get("score", variant="dataset").value


def said(audit):
    return standings(audit, "dataset")["origin"].said


def is_disputed(audit):
    return any(finding.code == "answers_disputed" for finding in audit.findings)


def test_each_person_answers_a_part_and_replaces_only_their_own(sheet):
    audit = assess("dataset", sheet("origin,yes,,,Datasheet p. 3", "licence,no,,Cy"), by="Ann  Lee")
    audit = assess("dataset", sheet("origin,", "licence,", "risks,partly"), audit, by="Bo")
    audit = assess("dataset", {"origin": "", "risks": "yes"}, audit, by=" BO")
    audit = assess("dataset", sheet("origin,,Seen", "scope,no"), audit, by="Ann Lee")
    assert {(a.question, a.answer, a.by, a.note, a.document) for a in audit.answers} == {
        ("origin", "yes", "Ann Lee", "Seen", "Datasheet p. 3"),
        ("licence", "no", "Cy", "", ""),
        ("risks", "yes", "BO", "", ""),
        ("scope", "no", "Ann Lee", "", ""),
    }
    assert (score(audit), is_disputed(audit)) == (0.5, False)


@pytest.mark.parametrize(
    ("words", "points", "applicable"),
    [(("yes", "partly"), 0.5, 0.5), (("yes", "no", "partly"), 0, 0), (("yes", "n/a"), 0, None), (("n/a", "no"), 0, 0)],
)
def test_a_disagreement_scores_the_least_favourable_answer_in_any_order(words, points, applicable):
    for order in permutations(words):
        audit = answered(**dict(zip("ABC", order, strict=False)))
        assert (score(audit), audit.get("score_applicable", variant="dataset").value) == (points, applicable)
        assert is_disputed(audit)
    assert not is_disputed(answered(A=words[0], B=words[0]))


def test_a_checklists_disagreements_are_one_problem_and_a_caveat():
    audit = assess("dataset", {"origin": "yes", "licence": "yes"}, by="Ann")
    audit = assess("dataset", {"origin": "no", "licence": {"answer": "no", "document": "Terms"}}, audit, by="Bo")
    [problem] = audit.problems
    assert problem.verdict == "warning" and "Ann and Bo disagree on 2 questions" in problem.message
    assert trust_scores(audit).rows[0].scores[0].whose == "2 disputed"
    rows = section(audit, "checklists").views[-1].rows
    assert ("no (disputed)", "Ann: yes; Bo: no, [see Terms]") in [row.cells[1:] for row in rows]
    assert keep_answers(audit, MEASURED).answers == audit.answers


def test_unnamed_sheets_may_be_different_peoples(sheet):
    first = assess("dataset", sheet("origin,no", name="legal.csv"))
    both = assess("dataset", sheet("origin,yes", name="vendor.csv"), first)
    assert (score(both), said(both)) == (0, "unnamed (legal.csv): no; unnamed (vendor.csv): yes")
    assert is_disputed(assess("dataset", {"origin": "yes"}, both))
    for corrected in (sheet("origin,yes", name="legal.csv"), {"origin": "yes"}):
        assert score(assess("dataset", corrected, first)) == 1


def test_one_sheet_may_hold_two_peoples_answers_but_not_one_persons_twice(sheet):
    assert said(assess("dataset", sheet("origin,yes,,Ann", "origin,no,,Bo", "origin,"))) == "Ann: yes; Bo: no"
    with pytest.raises(InputError, match="line 3: 'origin' is answered twice"):
        assess("dataset", sheet("origin,yes,,Ann", "origin,no,,ann"))


def test_a_name_in_a_blank_sheet_is_no_formula_and_comes_back(sheet):
    header, first, *rest = blank_checklist("dataset", by="=Ann").splitlines()
    assert first.endswith(",,,'=Ann,")
    filled = sheet(first.replace(",,,", ",yes,,"), *rest, header=header)
    assert [(answer.answer, answer.by) for answer in assess("dataset", filled).answers] == [("yes", "=Ann")]


def test_a_ruling_stands_until_someone_says_something_new():
    audit = settle("dataset", {"origin": "partly"}, answered(Ann="yes", Bo="no"), by="Cy")
    for unchanged in (audit, answered(audit, Bo="no"), answered(audit, Di="partly")):
        assert (score(unchanged), is_disputed(unchanged)) == (0.5, False)
        assert said(unchanged).startswith("Ann: yes; Bo: no; settled by Cy: partly")
    reopened = answered(audit, Ann="no")
    assert (score(reopened), is_disputed(reopened)) == (0, True)
    again = settle("dataset", {"origin": "yes"}, reopened, by="Cy")
    assert (score(again), said(again)) == (1, "Ann: yes; Bo: no; Ann: no; settled by Cy: yes")


@pytest.mark.parametrize(
    ("ruling", "message"),
    [
        ({"licence": "no"}, "Nobody disagrees on 'licence'"),
        ({"origni": "no"}, "Did you mean 'origin'"),
        ({"origin": ""}, "with a blank"),
        ({"origin": {"anwser": "no"}}, "no field 'anwser'"),
    ],
)
def test_a_mistaken_ruling_is_refused(ruling, message):
    with pytest.raises(InputError, match=message):
        settle("dataset", ruling, answered(Ann="yes", Bo="no"))


def test_a_disagreement_is_carried_over_and_a_fresh_answer_ends_it():
    earlier = answered(MEASURED, Ann={"answer": "yes", "document": "Datasheet"}, Bo="no")
    later = carry_over(earlier, Audit())
    assert [answer._replace(carried=False) for answer in later.answers] == list(earlier.answers)
    assert is_disputed(later) and later.get("unconfirmed", variant="dataset").value == 1
    assert said(answered(later, Di="yes")) == "Di: yes"
    settled = settle("dataset", {"origin": "yes"}, later)
    assert said(settled) == "Ann: yes; Bo: no; settled by the auditor: yes"
    assert settled.get("unconfirmed", variant="dataset").value == 0
    assert [each.fate for each in follow_up(earlier, settled)] == ["fixed"]
    assert [each.fate for each in follow_up(earlier, Audit())] == ["still open"]


def test_signing_takes_only_answers_that_were_given_here(sheet):
    audit = assess(
        "dataset", {"scope": "yes", "risks": {"answer": "no", "by": "Bo"}}, assess("dataset", sheet("origin,no"))
    )
    assert {a.question: a.by for a in signed(audit, "Ann").answers} == {"origin": "", "scope": "Ann", "risks": "Bo"}


def test_answers_join_an_old_audit_past_a_study_and_a_draft(tmp_path):
    history = History(tmp_path / "h.csv")
    for audit in (replace(MEASURED, created="2020-01-01T00:00:00Z"), Audit(kind="study"), Audit(kind="draft")):
        history.save(audit)
    assert {history.add(answered(**{name: "yes"})).id for name in ("Ann", "Bo")} == {MEASURED.id}
    joined, *others = History(history.path).audits()
    assert (said(joined), joined.get("impact_ratio").value, len(others)) == ("Ann: yes; Bo: yes", 0.9, 2)
    another = history.add(answered(Cy="no"), new=True)
    assert history.add(answered(Di="no")).id == another.id != MEASURED.id


def test_answers_for_an_audit_that_was_begun_leave_the_last_one_alone(path):
    history = History(path)
    last = history.add(answered(Ann="yes"))
    history.save(begun := carry_over(last, Audit(kind="draft")))
    history.add(answered(Bo="no"))
    assert [(each.id, said(each)) for each in History(path).audits()] == [(last.id, "Ann: yes"), (begun.id, "Bo: no")]


def test_a_shortened_checklist_loses_no_answers(path, tmp_path):
    own = tmp_path / "own.yaml"
    own.write_text("categories: [{name: A, questions: [{id: a, text: A}]}]", encoding="utf-8")
    History(path).add(assess(own, {"a": "no"}))
    own.write_text("categories: [{name: A, questions: [{id: b, text: B}]}]", encoding="utf-8")
    with pytest.raises(InputError, match="lacks questions that the audit has answered: a"):
        History(path).add(assess(own, {"b": "yes"}))


def test_two_processes_that_answer_differently_disagree(path):
    one, other = History(path), History(path)
    mine, theirs = one.latest(), other.latest()
    other.save(answered(theirs, Bo="no"))
    one.save(answered(mine, Ann="yes"))
    assert (score(latest := History(path).latest()), is_disputed(latest)) == (0, True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_ruling_does_not_cover_an_answer_that_was_changed_meanwhile(path, order):
    History(path).add(answered(Ann="yes", Bo="partly"))
    one, other = History(path), History(path)
    saves = [(one, settle("dataset", {"origin": "yes"}, one.latest())), (other, answered(other.latest(), Bo="no"))]
    for history, audit in saves[::order]:
        history.save(audit)
    assert (score(latest := History(path).latest()), is_disputed(latest)) == (0, True)


def test_the_command_joins_shows_and_settles(path, sheet):
    on = ("checklist", "dataset", "--history", path)
    assert command("checklist", "dataset", "--blank").stdout.startswith(
        "id,category,question,answer,note,by,document\n"
    )
    command(*on, "--answers", sheet("origin,partly,,,Datasheet"), "--by", "Ann")
    told = command(*on, "--answers", sheet("origin,yes,,,Datasheet"), "--by", "Ann").stderr
    assert "1 answer by Ann. That changes 1 of their earlier answers." in told
    result = printed(*on, "--answers", sheet("origin,no"), "--by", "Bo")
    assert [(a["by"], a["answer"], a["document"], a["scored_as"], a["disputed"]) for a in result["answers"]] == [
        ("Ann", "yes", "Datasheet", "no", True),
        ("Bo", "no", "", "no", True),
    ]
    shown = command(*on, "--fail-on", "warning")
    assert shown.returncode == 1 and "Ann: yes; Bo: no" in shown.stdout
    settled = command(*on, "--settle", "origin=y", "--by", "Cy", "--note", "Seen.", "--format", "json")
    assert json.loads(settled.stdout)["problems"] == []
    [audit] = History(path).audits()
    assert (audit.id, said(audit), audit.answers[-1].note) == (
        MEASURED.id,
        "Ann: yes; Bo: no; settled by Cy: yes",
        "Seen.",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Give one of"),
        (("--settle", "origin=no"), "none is named"),
        (("--blank", "--note", "x"), "go with --settle"),
    ],
)
def test_the_command_ignores_no_option(options, message):
    result = command("checklist", "dataset", *options)
    assert result.returncode == 2 and message in result.stderr


def test_a_contradiction_is_in_the_auditors_words(tmp_path):
    words = {"column_name": ["g=gender"], "group_name": ["g:2=Female"]}
    result = assess("agqc", {"bias": "yes"}, counted_audit(tmp_path / "d.csv", {1: (80, 100), 2: (30, 100)}, **words))
    [told] = (each.message for each in result.findings if each.code == "answer_contradicted")
    assert "impact ratio for gender Female" in told
