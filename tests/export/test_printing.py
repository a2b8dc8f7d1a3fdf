"""How many pages of A4 a report takes in a real browser."""

import random
import re

import pytest
from reporting import answered, audited, chapters, loans, made, risk

from audit_core import audit
from audit_core.export import pages
from audit_core.export.statements import STATEMENTS, with_statements
from support import public

FIRST_PAGE, BODY = "nav, nav ~ section", ".appendix"
STATED = {
    "auditor": "Internal Audit",
    "system": "Risk score 4.2",
    "organisation": "The county's pretrial service",
    "purpose": "Rates each defendant's risk of reoffending, to inform decisions on bail.",
    "period": "2013 to 2014",
    "data_source": "The court's own records.",
    "conclusion": "The score places a heavier burden of error on some groups, and should be reviewed. " * 4,
}


def printed(report, browser, without="none"):
    pdf = browser.pdf(pages.html(report) + f"<style>{without} {{ display: none }}</style>")
    return len(re.findall(rb"/Type /Page\b", pdf))


@pytest.fixture(scope="module")
def compas():
    options = {"protected": ["race", "sex", "age_cat"], "label": "label_value", "prediction": "score", "adverse": 1}
    return audit(public("compas_for_aequitas.csv"), **options)


def test_the_false_positives_of_compas_are_on_the_first_page(compas):
    first = chapters(made(with_statements(answered(compas), STATED)))["Summary"]
    # 805 of 1,795 and 349 of 1,488, as ProPublica published.
    assert "| African-American | 3,696 | 58.8% flagged | 44.8% flagged |" in first
    assert "| Caucasian | 2,454 | 34.8% | 23.5% |" in first
    assert "opposite directions" in first


@pytest.mark.parametrize("complete", [False, True])
def test_compas_has_one_first_page_and_a_body_of_eight_at_most(compas, browser, complete):
    report = made(with_statements(answered(compas), STATED) if complete else compas)
    assert printed(report, browser, without=FIRST_PAGE) == 1
    assert 3 < printed(report, browser, without=BODY) <= 8


def test_a_reaudit_with_many_problems_has_one_first_page(tmp_path, browser):
    groups = {f"Region {letter}": (60 + 5 * at, 300) for at, letter in enumerate("ABCDEFGHIJKLMN")}
    earlier, later = (answered(loans(tmp_path, str(top), Capital=(top, 300), **groups)) for top in (250, 280))
    for problem in later.problems:
        later = later.reviewed(problem, note="The branch has been asked to explain. " * 3)
    assert printed(made(with_statements(later, STATED), earlier=earlier), browser, without=FIRST_PAGE) == 1


@pytest.mark.parametrize("filler", ["a rather long name ", "WM" * 10, "女性" * 10])
def test_the_summary_takes_two_pages_at_most_whatever_the_audit(tmp_path, browser, filler):
    chance, columns = random.Random(0), [f"{filler * 4}{at}" for at in range(6)]
    people = [[chance.randrange(8 if at == 0 else 2) for at in range(6)] for _ in range(3000)]
    rows = [
        (
            *(f"{filler * 4}{each}" for each in own),
            *(int(chance.random() < rate - 0.08 * sum(own)) for rate in (1.1, 1)),
        )
        for own in people
    ]
    options = {"protected": columns, "prediction": "ok", "label": "able", "favourable": "1", "outcome_name": filler * 4}
    result = answered(audited(tmp_path / "d.csv", (*columns, "ok", "able"), rows, **options))
    assert printed(made(result, "summary"), browser) <= 2
    texts = dict.fromkeys(("note", "recommendation", "owner", "due", "response"), f"{filler}\n" * 200)
    for rank, problem in enumerate(result.problems, 1):
        result = result.reviewed(problem, rank=rank, **texts)
    report = made(with_statements(result, dict.fromkeys(STATEMENTS, texts["note"])), "summary")
    assert printed(report, browser) <= 2
    assert any("problems that you chose" in notice for notice in report.notices)


def test_an_ordinary_audit_has_one_first_page(tmp_path, browser):
    report = made(with_statements(answered(risk(tmp_path)), STATED))
    assert printed(report, browser, without=FIRST_PAGE) == 1
