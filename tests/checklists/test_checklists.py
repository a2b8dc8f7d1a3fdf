import csv
import random
from collections import Counter
from dataclasses import replace

import pytest

from audit_core import checklists
from audit_core.errors import InputError
from audit_core.history import History
from audit_core.registry import METRICS
from audit_core.result import Answer, Audit, Finding, Measurement, Review
from audit_core.views.sections import section
from audit_core.views.sections.checklists import radar

OWN = """\
name: vendor
title: Vendor review
version: 1.10
categories:
  - name: Contract
    questions:
      - {id: 1.1, text: "May we audit?", help: See the contract.}
      - id: 1.10
        text: Are outcomes even?
        evidence:
          - {metrics: impact_ratio, contradicted_by: flagged}
"""


def sheet(path, name, answers, **dialect):
    rows = [list(row) for row in checklists.blank(checklists.load(name))]
    for row, answer in zip(rows[1:], answers, strict=False):
        row[3] = answer
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def measured(verdict="flagged", **fields):
    figure = Measurement("fairness", "", "", "age", "<25", "", "impact_ratio", 0.71, 0.66, 0.76, 745, verdict)
    return Audit(measurements=(figure._replace(**fields),))


def codes(audit):
    return {finding.code for finding in audit.findings}


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("dataset", [2, 2, 1, 2, 3, 1, 1, 1]),
        ("system", [3, 4, 3, 3, 3, 3, 3, 2]),
        ("agqc", [1, 1, 2, 1, 4, 2, 3, 3, 4, 4, 2, 2, 4, 2, 1]),
    ],
)
def test_the_built_in_checklists_have_their_published_structure(name, sizes):
    checklist = checklists.load(name)
    assert list(Counter(question.category for question in checklist.questions).values()) == sizes
    assert "Teixeira" in checklist.credit
    for question in checklist.questions:
        assert question.text.endswith("?") and "full yes" in question.help
        assert {metric for link in question.evidence for metric in link.metrics} <= METRICS.keys()


def test_scores_worked_by_hand():
    words = ["yes", "partly", "no", "n/a", "n/a", "yes", "yes", "yes", "no", "partly", "no", "yes", "partly"]
    ids = [question.id for question in checklists.load("dataset").questions]
    audit = checklists.assess("dataset", dict(zip(ids, words, strict=True)))
    assert [m.value for m in audit.select(metric="score")] == [3.75 / 8, 0.75, 0, 0, 1, 0.5, 0, 1, 0.5]
    assert audit.get("score_applicable", variant="dataset", item="Metadata").value is None
    assert audit.get("score_applicable", variant="dataset").value == pytest.approx(3.75 / 7)
    assert (audit.get("partial", variant="dataset").value, audit.findings) == (0, ())


def test_unanswered_is_not_no():
    audit = checklists.assess("dataset", {"origin": "yes", "licence": "Planned", "risks": ""})
    figures = {m.metric: m.value for m in audit.select(item="")}
    assert (figures["score"], figures["answered"], figures["partial"]) == (0.75, 2, 1)
    assert codes(audit) == {"checklist_partial"}


def test_the_order_of_answering_does_not_matter():
    rng = random.Random(1)
    answers = [(q.id, rng.choice(("yes", "partly", "no", "n/a"))) for q in checklists.load("agqc").questions]
    audit = None
    for question, answer in rng.sample(answers, len(answers)):
        audit = checklists.assess("agqc", {question: answer}, audit)
    assert audit.measurements == checklists.assess("agqc", dict(answers)).measurements


def test_only_a_yes_against_a_flagged_figure_of_the_real_system_is_contradicted():
    audit = checklists.assess("agqc", {"bias": "yes"}, measured())
    assert "impact ratio for age <25 of 0.71" in audit.findings[0].message
    assert audit.get("score", variant="agqc").value == 1
    for unopposed in (
        checklists.assess("agqc", {"bias": "partly"}, audit),
        checklists.assess("agqc", {"bias": "yes"}, measured("inconclusive")),
        checklists.assess("agqc", {"bias": "yes"}, measured(variant="reweighing")),
        checklists.keep_answers(audit, measured("clear")),
    ):
        assert "answer_contradicted" not in codes(unopposed)


def test_answers_and_reviews_carry_over_for_review():
    back, gone = Finding("gap", "flagged", "", group="a"), Finding("gap", "flagged", "", group="b")
    earlier = replace(
        checklists.assess("agqc", {"bias": "yes", "stop": "no"}),
        reviews=(Review(back.key, "fixed", "Retrained."), Review(gone.key, "accepted", "Lawful.")),
    )
    later = checklists.assess("agqc", {"stop": "yes"}, replace(measured(), findings=(back,)))
    later = checklists.carry_over(earlier, later)
    assert set(later.answers) == {Answer("agqc", "stop", "yes"), Answer("agqc", "bias", "yes", carried=True)}
    assert {"answers_unconfirmed", "answer_contradicted"} <= codes(later)
    assert [review.status for review in later.reviews] == ["open", "accepted"]
    assert "Retrained." in later.reviews[0].note
    assert "answers_unconfirmed" not in codes(checklists.assess("agqc", {"bias": "no"}, later))


def test_a_users_checklist_is_drawn_after_its_file_is_gone(tmp_path):
    (path := tmp_path / "own.yaml").write_text(OWN, encoding="utf-8")
    checklist = checklists.load(path)
    History(tmp_path / "h.csv").save(checklists.assess(path, {"1.10": "yes"}, measured()))
    path.unlink()
    audit = History(tmp_path / "h.csv").latest()
    assert checklists.recorded(audit) == {"vendor": checklist}
    assert checklist.version == "1.10" and "answer_contradicted" in codes(audit)
    rows = section(audit, "checklists").views[-1].rows
    assert [row.cells[:2] for row in rows] == [("May we audit?", "unanswered"), ("Are outcomes even?", "yes")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id: 1.10", "id: 1.1", "two questions have the id"),
        ("impact_ratio", "impact_rato", "Did you mean 'impact_ratio'"),
        ("help:", "hlep:", "Did you mean 'help'"),
        ("text: Are outcomes even?", "text:", "question '1.10' has no text"),
        (OWN, "- a list", "not a set of"),
        ("    questions:\n", "    questions:\n" + "      - {id: x, text: y}\n" * 1000, "more than 1,000"),
    ],
    ids=range(6),
)
def test_a_broken_checklist_names_the_cause(tmp_path, old, new, message):
    (path := tmp_path / "own.yaml").write_text(OWN.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        checklists.load(path)


def test_a_sheet_as_people_fill_it_in(tmp_path):
    path = sheet(tmp_path / "a.csv", "dataset", [" Yes", "N", "N.A.", "planned", ""], delimiter=";")
    answers = checklists.assess("dataset", path).answers
    assert [answer.answer for answer in answers] == ["yes", "no", "n/a", "partly"]
    with pytest.raises(InputError, match="line 3: 'maybe' is not an answer"):
        checklists.assess("dataset", sheet(path, "dataset", ["yes", "maybe"]))
    with pytest.raises(InputError, match="has no question 'origin'"):
        checklists.assess("system", path)


def test_an_id_that_a_spreadsheet_changed_never_answers_another_question(tmp_path):
    (own := tmp_path / "own.yaml").write_text(OWN, encoding="utf-8")
    (path := tmp_path / "a.csv").write_text("id,question,answer\n1.1,Are outcomes even?,no\n", encoding="utf-8")
    assert checklists.assess(own, path).answers == (Answer("vendor", "1.10", "no", sheet="a.csv"),)


def test_the_radar_overlays_earlier_audits():
    earlier = replace(checklists.assess("dataset", {"origin": "no"}), created="2024-01-01T00:00:00Z")
    now, then = radar(checklists.assess("dataset", {"origin": "yes"}), "dataset", [earlier, Audit()]).series
    assert (now.values[:2], then.values[:2], then.name) == ((1, None), (0, None), "2024-01-01")
