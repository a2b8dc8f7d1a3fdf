"""Local Law 144 and the AI Act map publish nothing untrue."""

from dataclasses import replace

import pandas as pd
import pytest
import skops.io
from sklearn.tree import DecisionTreeClassifier

from audit_core import assess, audit, settle
from audit_core.checklists import load, with_answers
from audit_core.errors import InputError
from audit_core.export import ai_act, pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.export.statements import with_statements
from audit_core.result import Answer, Audit, Measurement

STATED = dict.fromkeys(("organisation", "system", "auditor", "independence", "data_source", "first_use"), "Stated.")
OPTIONS = {"protected": ["sex", "race"], "favourable": 1, "ll144": True}
HIRED = {("F", "x"): 10, ("F", "y"): 30, ("M", "x"): 20, ("M", "y"): 24}


@pytest.fixture
def people():
    """Of 40 in each race, HIRED says how many. Half of every group is able."""
    rows = [
        (sex, race, job, "NS"[n % 2], int(n < hired), n % 2)
        for (sex, job), hired in HIRED.items()
        for race in ("Black", "White")
        for n in range(40)
    ]
    return pd.DataFrame(rows, columns=["sex", "race", "job", "region", "hired", "able"])


@pytest.fixture
def model(people, tmp_path):
    """Decides as the column `hired` does."""
    skops.io.dump(DecisionTreeClassifier().fit(people[["hired"]], people.hired), tmp_path / "tool.skops")
    return tmp_path / "tool.skops"


def page(result, template="ll144", smallest=5, **stated):
    return pages.markdown(document(Selection(with_statements(result, STATED | stated)), template, smallest))


def tables(result):
    return {figure.key[3:]: figure.value for figure in result.select(variant="ll144")}


def test_the_rates_are_the_models_and_never_the_labels(people, model):
    result = audit(people, label="able", model=model, within="job", **OPTIONS)
    assert tables(result) == tables(audit(people, prediction="hired", within="job", **OPTIONS))
    text = page(result)
    assert "| F | 160 | 80 | 50.0% | 0.91 |" in text
    assert "Not ready" not in text
    assert "tool.skops" not in text


def test_a_sample_of_the_people_is_not_ready(people, model):
    assert "a sample of 100 of 320 people" in page(audit(people, model=model, model_rows=100, **OPTIONS))


def test_a_models_tables_say_nothing_of_a_small_group(people, model):
    def reported(hired):
        few = people.head(2).assign(sex="X", hired=hired)
        result = audit(pd.concat([people, few]), model=model, **OPTIONS | {"protected": "sex"})
        return page(replace(result, id="a1", created="2026-01-01T00:00:00Z"), "audit").split("## Provenance")[0]

    assert reported(0) == reported(1)


@pytest.mark.parametrize("more", [{}, {"model": "tree"}])
def test_labels_alone_give_no_tables(people, more):
    result = audit(people, label="able", **OPTIONS, **more)
    assert not tables(result)
    assert any("the tool's rates" in finding.message for finding in result.findings)
    with pytest.raises(InputError, match="the tool's rates"):
        page(result)


def test_the_labels_rates_in_an_older_audit_are_not_published(people):
    result = audit(people, prediction="able", **OPTIONS)
    older = replace(result, settings=result.settings.updated({"prediction": None, "label": "able"}))
    with pytest.raises(InputError, match="the tool's rates"):
        page(older)


@pytest.mark.parametrize(
    ("protected", "lacking"),
    [
        ({"sex": "sex", "region": "region"}, "no race or ethnicity"),
        ({"sex": "sex", "region": "origin"}, "no race or ethnicity"),
        ({"race": "race", "region": "region"}, "no sex"),
        ({"sex": "q1", "race": "q2", "region": "region"}, ""),
    ],
)
def test_both_categories_are_recognised_by_name_or_values(people, protected, lacking):
    result = audit(people.rename(columns=protected), prediction="hired", **OPTIONS | {"protected": protected.values()})
    text = page(result)
    assert ("Not ready" in text) == bool(lacking) == any(f.code == "ll144_incomplete" for f in result.findings)
    assert lacking in text
    assert text.count("Selection rates by") == 3


def test_each_level_has_the_three_tables_and_its_own_highest_rate(people):
    extra = people.head(2).assign(race=None, job="y")
    result = audit(pd.concat([people, extra]), prediction="hired", within="job", **OPTIONS)
    found = tables(result)
    assert (found["sex", "F", "x", "impact_ratio"], found["sex", "F", "y", "impact_ratio"]) == (0.5, 1)
    assert (found["race", "", "x", "unknown"], found["race", "", "y", "unknown"]) == (0, 2)
    assert page(result).count("Selection rates by") == 9
    assert "sex 'F' in y of unknown race" in " ".join(document(Selection(result), "ll144", 5).notices)
    assert [page(result, "audit", smallest).count("Selection rates by sex & race") for smallest in (0, 5)] == [3, 1]


def test_test_data_needs_its_reason(people):
    result = audit(people, prediction="hired", **OPTIONS)
    assert "still missing: reason for test data" in page(result, data_source="Synthetic applicants.")
    text = page(result, data_source="Synthetic applicants.", test_data_reason="Not yet in use.")
    assert "Not yet in use." in text
    assert "Not ready" not in text


def mapped(result):
    return {item.reference: item for article in ai_act.evidence_map(result) for item in article.items}


def statuses(result):
    return {reference: item.status for reference, item in mapped(result).items()}


def test_the_map_tells_apart_why_an_item_is_not_attested():
    flagged = Audit(measurements=(Measurement("fairness", metric="impact_ratio", value=0.5, verdict="flagged"),))
    words = {"bias": "yes", "stop": "no", "over-reliance": "partly", "work": "yes", "traceability": "yes"}
    found = statuses(assess("agqc", words | {"more-data": "n/a", "human-in-the-loop": "yes"}, flagged))
    expected = {
        "10(2)(g)": "contradicted",
        "14(4)(e)": "answered no",
        "14(4)(b)": "answered partly",
        "10(2)(e)": "not applicable",
        "14(4)(d)": "attested",
        "26(7)": "related only",
        "12(1)": "related only",
        "26(11)": "unanswered",
        "26(6)": "not covered",
        "27(1)(d)": "measured",
    }
    assert {reference: found[reference] for reference in expected} == expected
    assert statuses(assess("agqc", {"rights-impact": "no"}, flagged))["27(1)(d)"] == "answered no"


def test_only_items_that_nothing_bears_on_are_not_covered():
    items = (each for article in ai_act.mapping().values() for each in article.items())
    unlinked = {key for key, item in items if item.keys() <= {"subject", "related", "metrics"}}
    assert {key for key, status in statuses(Audit()).items() if status == "not covered"} == unlinked


def test_a_disagreement_shows_in_the_map_until_it_is_settled():
    result = assess("agqc", {"disclosure": {"answer": "yes", "document": "Notice <b>7</b>"}}, by="Ann")
    result = assess("agqc", {"disclosure": "no"}, result, by="Bo")
    assert statuses(result)["26(11)"] == "disputed"
    assert "(Ann: yes; Bo: no) Cited: Notice <b>7</b>." in mapped(result)["26(11)"].evidence[0].text
    apart = pages.html(document(Selection(Audit(), (result,)), "ai-act", 5))
    assert "Ann and Bo disagree on 1 question" in apart and "<b>7</b>" not in apart
    settled = mapped(settle("agqc", {"disclosure": "yes"}, result, by="Cy"))["26(11)"]
    assert settled.status == "attested" and "Bo: no; settled by Cy: yes" in settled.evidence[0].text


@pytest.mark.parametrize("word", ["yes", "n/a"])
def test_one_carried_answer_leaves_an_item_unconfirmed(word):
    everything = Audit()
    for name in ("dataset", "system", "agqc"):
        everything = with_answers(everything, load(name), {question.id: "yes" for question in load(name).questions})
    items = {key: item for article in ai_act.mapping().values() for key, item in article.items()}
    attested = [key for key, status in statuses(everything).items() if status == "attested"]
    shared = [key for key in attested if len(items[key]["questions"]) > 1]
    assert shared
    for key in shared:
        name, question = items[key]["questions"][0].split("/")
        carried = with_answers(everything, load(name), [Answer(name, question, word, carried=True)])
        assert statuses(carried)[key] == "unconfirmed"


@pytest.mark.parametrize(
    ("figure", "contradicted"),
    [
        (Measurement("balance", metric="imbalance_ratio", verdict="warning"), []),
        (Measurement("robustness", "own.onnx", metric="flip_rate", verdict="warning"), []),
        (Measurement("bias", metric="disparate_impact", verdict="flagged"), []),
        (Measurement("fairness", "tree", metric="impact_ratio", verdict="flagged"), []),
        (Measurement("fairness", "own.onnx", metric="impact_ratio", verdict="flagged"), ["bias"]),
        (Measurement("fairness", item="impact_ratio", metric="widest_ratio", verdict="flagged"), ["bias"]),
    ],
)
def test_an_answer_is_contradicted_only_by_what_refutes_it(figure, contradicted):
    answers = {question.id: "yes" for question in load("agqc").questions}
    result = assess("agqc", answers, Audit(measurements=(figure.at(value=0.1),)))
    assert [finding.item for finding in result.findings if finding.code == "answer_contradicted"] == contradicted


def test_nothing_is_attested_while_one_of_its_questions_is_open():
    item = mapped(assess("agqc", {"rights-impact": "yes"}))["9(2)(a)"]
    assert item.status == "unanswered"
    assert (item.evidence[-1].label, item.evidence[-1].text) == ("Not answered", "Are the system's risks documented?")


def test_an_answer_that_falls_short_of_an_item_counts_only_against_it():
    found = [statuses(assess("system", {"support": word}))["13(3)(a)"] for word in ("yes", "no")]
    assert found == ["related only", "answered no"]
    item = mapped(assess("agqc", {"work": "no"}))["26(7)"]
    assert (item.status, item.evidence[0].label) == ("related only", "Related, answered no")
