"""Findings are gathered by their subject, and nothing is lost on the way."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from audit_core import History, InputError, audit
from audit_core.disclosure.cells import cell_of
from audit_core.disclosure.withholding import withhold
from audit_core.result import SERIOUS, Audit, Measurement, Review
from audit_core.result.problems.kinds import KINDS
from audit_core.runner import run
from audit_core.settings import Settings
from audit_core.stats.interaction import interaction
from audit_core.stats.rates import Rate
from audit_core.views import evidence
from audit_core.views.scorecard import scorecard
from audit_core.views.sections import section
from audit_core.views.types import Note, Table
from support import ROOT, counted_audit, printed, public

COMPAS = {"protected": ["race", "sex", "age_cat"], "label": "label_value", "prediction": "score", "adverse": 1}


def subjects(result):
    return [(problem.verdict, problem.group) for problem in result.problems]


def assert_nothing_is_lost(result):
    placed = sorted(at for problem in result.problems for at in problem.findings)
    assert len(placed) == len(set(placed))
    serious = [at for at, f in enumerate(result.findings) if f.verdict in SERIOUS and f.dimension != "balance"]
    assert [at for at in placed if result.findings[at].dimension != "balance"] == serious
    for problem in result.problems:
        verdicts = [result.findings[at].verdict for at in problem.findings]
        assert problem.verdict == verdicts[0] == min(verdicts, key=SERIOUS.index)
        views = list(evidence.of_problem(result, problem, result.review_of(problem)))
        sentences = [view for view in views if isinstance(view, Note) and view.finding]
        gaps = [view for view in views if isinstance(view, Table) and view.title.startswith(("The gaps", "Subgroups"))]
        assert len(sentences) + sum(len(table.rows) for table in gaps) == len(problem.findings)
    assert [p.verdict for p in result.problems] == sorted((p.verdict for p in result.problems), key=SERIOUS.index)


def test_compas_comes_to_a_few_problems_led_by_the_famous_one():
    words = {"outcome_name": "rated high risk", "label_name": "reoffended", "reference": "race=Caucasian"}
    result = audit(public("compas_for_aequitas.csv"), **COMPAS, **words)
    assert_nothing_is_lost(result)
    assert len(result.problems) <= 8
    famous = next(problem for problem in result.problems[:2] if problem.group == "African-American")
    # ProPublica's tables: 2,174 of 3,696 against 854 of 2,454, and false positives 805 of 1,795 against 349 of 1,488.
    assert famous.headline == "African-American: rated high risk 1.69 times as often as Caucasian"
    assert famous.people == pytest.approx(2174 - 3696 * 854 / 2454)
    assert "Wrongly rated high risk: 45% against 23%." in famous.detail
    assert "(reoffended: 51% against 39%)" in famous.caveat and "(63% against 59%)" in famous.caveat


@pytest.mark.parametrize("seed", range(12))
def test_every_flag_and_warning_is_in_exactly_one_problem(seed, tmp_path):
    chance = random.Random(seed)
    effects = {name: chance.choice((1, 1, 0.8, 0.5)) for name in "ABCFM"}
    rows = ["race,sex,dept,y,d,s"]
    for _ in range(2500):
        race, sex = chance.choices(("A", "B", "C", "Unknown"), (9, 6, 3, 1))[0], chance.choice("FM")
        able = chance.random() < 0.6
        score = chance.random() * effects.get(race, 1) * effects[sex] + 0.3 * able
        rows.append(f"{race},{sex},{chance.choice('xy')},{int(able)},{int(score > 0.5)},{score:.2f}")
    (path := tmp_path / "rows.csv").write_text("\n".join(rows))
    outcome = {chance.choice(("favourable", "adverse")): 1}
    result = audit(path, protected=["race", "sex"], label="y", prediction="d", score="s", within="dept", **outcome)
    assert_nothing_is_lost(result)
    assert_nothing_is_lost(withhold(result, 80).audit)
    History(tmp_path / "h.csv").save(result)
    assert History(tmp_path / "h.csv").latest().problems == result.problems


def crossed(path, women_of_b, size=2000):
    """Group B is approved half as often, and women nine tenths as often."""
    rates = {"A,M": 0.8, "A,F": 0.72, "B,M": 0.4, "B,F": women_of_b}
    return counted_audit(path, {cell: (round(rate * size), size) for cell, rate in rates.items()}, "race,sex")


@pytest.mark.parametrize("size", [500, 1_000_000])
@pytest.mark.parametrize("explained", [0.36, 0.32, 0.3], ids=["multiplied", "added", "odds multiplied"])
def test_an_intersection_that_its_parts_explain_joins_one_of_them(tmp_path, explained, size):
    result = crossed(tmp_path / "d.csv", explained, size)
    assert result.problems[0].group == "B" and all("B & " not in problem.group for problem in result.problems)
    assert {"B & F", "B & M"} <= {result.findings[at].group for at in result.problems[0].findings}


def test_an_intersection_that_is_worse_than_both_parts_explain_stands_alone(tmp_path):
    assert ("flagged", "B & F") in subjects(crossed(tmp_path / "d.csv", 0.1))


def test_an_intersection_stands_alone_where_neither_part_has_a_problem(tmp_path):
    cells = {"A,M": (300, 1000), "A,F": (600, 1000), "B,M": (600, 1000), "B,F": (300, 1000)}
    found = subjects(counted_audit(tmp_path / "d.csv", cells, "race,sex"))
    assert sorted(found) == [("flagged", "A & M"), ("flagged", "B & F")]


@pytest.mark.filterwarnings("ignore")  # The model is saturated, and two of the links can leave the unit interval.
def test_the_test_of_an_interaction_is_that_of_a_saturated_model():
    hits, sizes = np.array([30, 400, 720, 800]), np.array([300, 1000, 1000, 1000])
    design = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]])
    counts, links = np.c_[hits + 0.5, sizes - hits + 0.5], sm.families.links
    fits = [
        sm.GLM(counts, design, sm.families.Binomial(link())).fit() for link in (links.Identity, links.Log, links.Logit)
    ]
    totals = [Rate.counted(int(hits[at].sum()), int(sizes[at].sum())) for at in ([0], [0, 1], [0, 2], [0, 1, 2, 3])]
    assert interaction(*totals).z == pytest.approx(max(fit.tvalues[3] for fit in fits), rel=0.005)


def test_problems_are_ordered_by_the_people_affected(tmp_path):
    result = counted_audit(tmp_path / "d.csv", {"best": (8000, 10_000), "few": (10, 100), "many": (3000, 5000)})
    assert [(problem.group, round(problem.people)) for problem in result.problems] == [("many", 1000), ("few", 70)]


def test_uneven_groups_are_a_problem_only_if_one_cannot_be_audited(tmp_path):
    uneven = counted_audit(tmp_path / "d.csv", {"big": (5000, 10_000), "small": (150, 300)})
    assert "imbalance" in [finding.code for finding in uneven.findings] and not uneven.problems
    [problem] = counted_audit(tmp_path / "d.csv", {"big": (5000, 10_000), "tiny": (6, 12)}).problems
    assert (problem.verdict, problem.headline) == ("warning", "Tiny: too few to audit")


def test_a_gap_in_one_stratum_and_one_among_people_who_are_alike_are_one_problem(tmp_path):
    cells = {"women,easy": (540, 900), "men,easy": (90, 100), "women,hard": (10, 100), "men,hard": (270, 900)}
    result = counted_audit(tmp_path / "d.csv", cells, "sex,dept", within="dept", outcome_name="hired")
    women = next(problem for problem in result.problems if problem.group == "women")
    # Mantel and Haenszel: (54 + 9) / (81 + 27).
    assert women.headline == "Women: hired 0.58 times as often as men, like with like"
    assert {"easy", "hard"} <= {result.findings[at].item for at in women.findings}


def test_a_report_that_withholds_a_figure_does_not_quote_it_in_a_problem(tmp_path):
    result = counted_audit(tmp_path / "d.csv", {"big": (800, 1000), "low": (37, 100), "tiny": (1, 3)})
    assert "37%" in result.problems[0].message
    low = next(figure for figure in result.select(group="low", metric="selection_rate"))
    [kept] = (problem for problem in withhold(result, 5, [cell_of(low)]).audit.problems if problem.verdict == "flagged")
    assert kept.group == "low" and "37" not in kept.message and not kept.people


def test_json_gives_problems_by_the_positions_of_their_findings(tmp_path):
    crossed(path := tmp_path / "d.csv", 0.36)
    options = ["--protected", "race", "--protected", "sex", "--prediction", "p", "--favourable", "1", "--count", "n"]
    record = printed("run", path, *options)
    first = record["problems"][0]
    assert (first["verdict"], first["attribute"], first["group"], first["status"]) == ("flagged", "race", "B", "open")
    assert "0.50 times as often" in first["message"]
    assert {record["findings"][at]["group"] for at in first["findings"]} == {"B", "B & F", "B & M"}


def test_a_review_and_its_plan_are_saved_and_carried_to_the_next_audit(tmp_path):
    history, first = History(tmp_path / "h.csv"), crossed(tmp_path / "q1.csv", 0.1)
    pair = next(problem for problem in first.problems if problem.group == "B & F")
    plan = {"recommendation": "=Retrain", "owner": "Credit risk", "due": "2027-03-01", "response": "Agreed.\nTwice."}
    history.add(first.reviewed(pair, status="fixed", note="New rule", rank=2, **plan))
    assert History(history.path).latest().review_of(pair) == Review(pair.key, "fixed", "New rule", rank=2, **plan)

    cells = {"m,a": (800, 1000), "f,a": (720, 1000), "m,b": (400, 1000), "f,b": (100, 1000)}
    second = history.add(counted_audit(tmp_path / "q2.csv", cells, "Sex,Race"))
    review = second.review_of(next(problem for problem in second.problems if problem.group == "f & b"))
    assert review[1:] == ("open", "Marked fixed earlier, but found again. New rule", *plan.values(), 0)
    with pytest.raises(InputError, match="status cannot be"):
        first.reviewed(pair, status="done")


def test_notes_on_findings_become_those_of_their_problem(tmp_path):
    result = crossed(tmp_path / "d.csv", 0.36)
    problem = result.problems[0]
    lead, other = (result.findings[at].key for at in problem.findings[:2])
    partly = replace(result, reviews=(Review(other, "accepted", "Small sample"),))
    assert partly.review_of(problem)[1:3] == ("open", "Part marked accepted. Small sample")
    wholly = partly.with_review(Review(lead, "accepted", "Justified"))
    assert wholly.review_of(problem)[1:3] == ("accepted", "Justified | Small sample")
    left_open = wholly.with_review(Review(other, "open", "Ask the vendor"))
    assert left_open.review_of(problem)[1:3] == ("open", "Part marked accepted. Justified | Ask the vendor")
    assert wholly.reviewed(problem, note="Mine").review_of(problem)[1:3] == ("accepted", "Mine")


def test_the_problems_of_a_format_1_history_have_its_notes():
    for saved in History(ROOT / "tests/history/format-1.csv").audits():
        assert_nothing_is_lost(saved)
        if saved.reviews:
            [review] = saved.reviews
            assert [saved.review_of(problem)[1:3] for problem in saved.problems] == [review[1:3]]
            return
    pytest.fail("The fixture has no review.")


def test_every_kind_of_problem_is_the_code_of_a_finding():
    source = "".join(p.read_text(encoding="utf-8") for p in (ROOT / "audit_core").rglob("*.py") if p.name != "kinds.py")
    assert [code for code in KINDS if f'"{code}"' not in source] == []


def test_that_a_model_rests_on_an_attribute_joins_the_problem_of_changing_only_that():
    used = [
        Measurement("explanations", "m", item=name).finding("protected_feature_used", "warning", name, 1)
        for name in ("sex", "age")
    ]
    flipped = Measurement("flips", "m", attribute="sex").finding("group_decides", "warning", "sex", 0.5)
    result = Audit.of(Settings(), [*used, flipped])
    assert [[result.findings[at] for at in each.findings] for each in result.problems] == [
        [used[1]],
        [flipped, used[0]],
    ]


def test_the_scorecard_names_a_variant_and_quotes_a_finding_that_has_no_figure():
    figure = Measurement("mitigation", "tree", "threshold_optimizer", "sex").of(
        "bias_reduction", -0.1, verdict="warning"
    )
    told = Measurement("explanations", "tree").finding("main_features", "", "It rests most on income. So on.")
    cells = dict(row.cells for row in scorecard(Audit.of(Settings(), [figure, told])).rows)
    assert cells["Mitigation"] == "bias reduction -0.100 (tree, Threshold optimizer, sex)"
    assert cells["Explanations"] == "It rests most on income"


def test_a_gap_in_errors_that_leads_still_gives_the_gap_in_decisions():
    cells = {"A": (550, 50, 50, 350), "B": (400, 110, 200, 290)}
    rows = [
        (g, y, d, n)
        for g, own in cells.items()
        for (y, d), n in zip(((1, 1), (0, 1), (1, 0), (0, 0)), own, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["g", "y", "d", "n"])
    result = audit(frame, protected="g", label="y", prediction="d", favourable=1, count="n", outcome_name="approved")
    [problem] = [each for each in result.problems if each.group == "B"]
    assert result.findings[problem.findings[0]].code == "error_gap"
    assert "Also approved 0.85 times as often as g A (51% against 60%)." in problem.detail


def test_labels_beside_a_models_gap_are_not_called_decisions():
    places = (
        Measurement("fairness", "credit.txt", attribute="g", group="B"),
        Measurement("bias", attribute="g", group="B"),
    )
    found = (
        place.finding(code, "flagged", "") for place, code in zip(places, ("impact_gap", "label_gap"), strict=True)
    )
    result = Audit.of(Settings(), found)
    assert result.problems[0].detail[-1] == "Also in recorded outcomes."
    assert [result.words.decider(each) for each in ("tree", "credit.txt")] == ["the tree model", "credit.txt"]


def test_a_problem_says_where_else_its_gap_is():
    here = Measurement("fairness", attribute="g", group="B", item="Sales")
    places = {"stratum_gap": (here.at(variant="offer"), here), "score_gap": (here.at(model="tree", item=""),)}
    found = (place.finding(code, "flagged", "") for code, own in places.items() for place in own)
    [problem] = Audit.of(Settings(stage=("screen", "offer"), within="job"), found).problems
    assert problem.detail[-1] == "Also in the overall rate in Sales and the scores of the tree model."


def test_a_table_says_that_its_reference_was_kept(tmp_path):
    def notes(first, second):
        frame = pd.DataFrame({"g": [*"AABB"], "d": [1, 0, 1, 0], "n": [first, 50, second, 50]})
        options = {"protected": "g", "prediction": "d", "favourable": 1, "count": "n"}
        frame.to_csv(path := tmp_path / "decisions.csv", index=False)
        history = History(tmp_path / "history.csv")
        result = history.add(run(history.continuing(Settings(data=(str(path),), **options))))
        return section(result, "fairness").views[0].note

    assert [notes(90, 60), notes(60, 90)] == ["Reference: A.", "Reference: A, kept from the earlier audit."]
