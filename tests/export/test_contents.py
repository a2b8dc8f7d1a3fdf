"""What the audit report and the board's summary say, and where."""

import re
from dataclasses import replace

import pytest
from reporting import answered, audited, chapters, counted_audit, loans, made, problem_of, risk
from scipy.stats import chi2_contingency

from audit_core import History, audit, write_report
from audit_core.disclosure.withholding import withhold
from audit_core.export import pages
from audit_core.export.blocks import Chapter, Document
from audit_core.export.statements import with_statements
from audit_core.history.baseline import with_pin
from audit_core.result import Fact, Review
from audit_core.views.types import Lines, Series

WORDS = {"outcome_name": "rated high risk", "opposite_name": "rated low risk", "label_name": "reoffended"}
FOUR = {"North": (800, 1000), "South": (300, 1000), "East": (400, 1000), "West": (500, 1000)}


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    return risk(tmp_path_factory.mktemp("risk"), **WORDS)


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    return loans(tmp_path_factory.mktemp("four"), **FOUR)


def test_the_first_page_draws_the_harmful_error_and_explains_base_rates_once(scored):
    report = made(scored)
    first = chapters(report)["Summary"]
    assert "| Group | People | Rated high risk | Wrongly rated high risk |" in first
    assert "| East | 1,000 | 64.0% flagged | 40.0% flagged |\n| West | 1,000 | 22.0% | 10.0% |" in first
    assert "**Decision:** Rated high risk, which is adverse for the person\n" in first
    assert "opposite directions" in first
    assert pages.markdown(report).count("opposite directions") == 1


def test_tables_speak_in_the_auditors_words_and_no_option_is_shown(scored):
    found = chapters(made(scored))
    assert "| side | people | rated high risk | rated low risk | impact ratio |" in found["Fairness"]
    assert "| side | people | reoffended | had not reoffended | label ratio |" in found["Labels"]
    del found["Provenance"]
    assert not re.findall(r" --\w+|\w = \d|Positive is", "".join(found.values()))


def test_impact_and_error_tables_give_standard_deviations_and_p_values(tmp_path, scored):
    test = chi2_contingency([[45, 55], [60, 40]], correction=False)
    table = chapters(made(loans(tmp_path, North=(60, 100), South=(45, 100))))["Fairness"]
    assert re.search(rf"\| South \| 100 \| 45.0% \|.*\| -{test.statistic**0.5:.2f} \| {test.pvalue:.3f} \|", table)
    errors = chi2_contingency([[160, 240], [70, 630]], correction=False)
    assert re.search(rf"\| 40.0% \| 4.00 \|.*\| {errors.statistic**0.5:.2f} \|", chapters(made(scored))["Fairness"])


@pytest.mark.parametrize("template", ["audit", "summary", "ai-act"])
def test_choosing_problems_orders_them_and_cannot_hide_a_flag(four, template):
    assert in_order(chapters(made(four, template))["Summary"], "South:", "East:", "West:")
    chosen = four.reviewed(problem_of(four, "West"), rank=1).reviewed(problem_of(four, "East"), rank=2)
    first = chapters(made(chosen, template))["Summary"]
    assert in_order(first, "West:", "East:", "1 more problem, flagged, is in")
    assert "South:" not in first
    one = four.reviewed(problem_of(four, "West"), rank=1)
    assert "2 more problems, 2 of them flagged" in chapters(made(one, template))["Summary"]


def test_the_action_plan_marks_suggestions_and_keeps_what_was_written(four):
    plan = {"recommendation": "Drop the postcode.", "owner": "Credit Risk", "due": "1 May", "response": "Agreed."}
    rows = chapters(made(four.reviewed(problem_of(four, "East"), **plan)))["Action plan"].splitlines()
    south, east, _ = (row for row in rows if re.match(r"\| \d", row))
    assert east.endswith("| Drop the postcode. | Credit Risk | 1 May | Agreed. |")
    assert south.endswith(f"| Suggested: {problem_of(four, 'South').next_step} |  |  |  |")


def test_the_body_ends_with_the_signature_and_the_detail_follows(tmp_path):
    rows = [(s, r, "yes" if at < 20 + 20 * (s == "M") else "no") for s in "FM" for r in "AB" for at in range(60)]
    options = {"protected": ["sex", "race"], "prediction": "hired", "favourable": "yes"}
    report = made(answered(audited(tmp_path / "h.csv", ("sex", "race", "hired"), rows, **options)))
    body, appendix = pages.markdown(report).split("\n# Appendices\n")
    assert body.split()[-2:] == ["Signed:", "Date:"]
    for part in ("Decisions by sex & race", "Gini index", "## Findings", "What the figures mean", "SHA-256"):
        assert (part in body, part in appendix) == (False, True)
    assert in_order(body, "Scores, measured", "Trust scores, self-declared", "## Problems")


def test_the_period_is_stated_or_measured_and_never_invented(tmp_path, four):
    assert "**Period:** Not stated" in chapters(made(four))["Summary"]
    rows = [(g, day, yes) for g in "AB" for day in ("2025-02-03", "2025-11-20", "") for yes in ["yes", "no"] * 20]
    options = {"protected": ["g"], "prediction": "ok", "favourable": "yes", "period": "day:quarter"}
    dated = audited(tmp_path / "d.csv", ("g", "day", "ok"), rows, **options)
    assert "**Period:** 2025-Q1 to 2025-Q4\n" in chapters(made(dated))["Summary"]
    assert (
        "**Period:** The 2025 intake\n"
        in chapters(made(with_statements(dated, {"period": "The 2025 intake"})))["Summary"]
    )


def test_rows_left_out_come_with_their_cause_and_the_auditors_reason(tmp_path):
    rows = [(g, each) for g in "AB" for each in ["yes", "no"] * 50 + [""] * 7]
    result = audited(tmp_path / "d.csv", ("g", "ok"), rows, protected=["g"], prediction="ok", favourable="yes")
    found = chapters(made(result))
    assert "214 rows, 14 left out" in found["Summary"]
    assert in_order(found["Rows used and left out"], "| with no decision | 14 |", "left out:** Not stated")
    explained = with_statements(result, {"rows_reason": "Still pending."})
    assert "left out:** Still pending." in chapters(made(explained))["Rows used and left out"]


@pytest.mark.parametrize("template", ["audit", "summary"])
def test_a_reaudit_opens_with_what_became_of_each_problem(tmp_path, four, template):
    earlier = four.reviewed(problem_of(four, "South"), note="Raised in May.")
    later = loans(tmp_path, North=(800, 1000), South=(800, 1000), East=(400, 1000), West=(200, 1000), Isles=(10, 1000))
    first = chapters(made(later, template, earlier))["Summary"]
    parts = (
        "**Fixed.** 1. Was: South",
        "Raised in May.",
        "still open.** 2. East",
        "worse.** 3. West",
        "new.** 4. Isles",
    )
    assert in_order(first, *parts)
    assert template == "summary" or in_order(first, "Isles", "Scores, measured")
    assert "South" not in chapters(made(later, template, earlier))["Action plan"]


def test_the_summary_for_a_board_has_no_jargon(tmp_path, scored):
    later = answered(scored)
    text = pages.markdown(made(later, "summary", risk(tmp_path, **WORDS)))
    assert "Wrongly rated high risk: 40% against 10%" in text
    assert "Which matters more is a judgement." in text
    assert not re.findall(r"(?i)\b(ratio|interval|shannon|p-value|precision|base rate|FPR|significan\w+)s?\b", text)


def test_the_summary_says_what_it_cuts(four):
    wordy = with_statements(four.reviewed(four.problems[0], response="We agree. " * 400), {"conclusion": "So. " * 1200})
    assert [each.split(" cut")[0] for each in made(wordy, "summary").notices] == [
        "The conclusion is",
        "Long notes and actions are",
    ]
    assert made(with_statements(four, {"conclusion": "Sound.\nMostly."}), "summary").notices == ()


SECRETS = {"note": "SECRET note", "recommendation": "SECRET step", "response": "SECRET reply"}


@pytest.mark.parametrize("template", ["audit", "summary", "ai-act"])
def test_notes_on_a_withheld_problem_stay_out_and_the_auditor_is_told(tmp_path, template):
    def noted(name):
        result = loans(tmp_path, name, North=(990, 1000), South=(980, 1000), East=(985, 1000), Isles=(0, 4))
        return result, result.reviewed(problem_of(result, "Isles"), rank=1, **SECRETS)

    plain, result = noted("one")
    assert "SECRET note" in pages.markdown(made(result, template, smallest=0))
    report = made(result, template)
    assert pages.markdown(report) == pages.markdown(made(plain, template))
    assert "Your notes on Isles are left out, as they are about figures that are withheld." in report.notices
    grown = loans(tmp_path, "two", North=(990, 1000), South=(980, 1000), East=(985, 1000), Isles=(0, 100))
    assert "SECRET" not in pages.markdown(made(replace(grown, reviews=result.reviews), template, result))
    anew = grown.reviewed(problem_of(grown, "Isles"), recommendation="Open a branch.")
    assert "Open a branch." in pages.markdown(made(anew, template, result))


def test_a_flag_that_stays_without_its_figures_loses_the_notes_that_could_quote_them(tmp_path):
    cells = {
        ("F", "A"): (30, 200),
        ("M", "A"): (150, 300),
        ("F", "B"): (5, 100),
        ("M", "B"): (20, 100),
        ("X", "B"): (1, 2),
    }
    rows = [(*who, "yes" if at < yes else "no") for who, (yes, people) in cells.items() for at in range(people)]
    options = {"protected": ["sex", "race"], "prediction": "hired", "favourable": "yes"}
    result = audited(tmp_path / "h.csv", ("sex", "race", "hired"), rows, **options)
    for group in "FB":
        result = result.reviewed(problem_of(result, group), owner=f"Owner {group}", recommendation=f"Raise {group}.")
    plan = chapters(made(result))["Action plan"]
    hidden = {group for group in "FB" if f"| Withheld with the figures. | Owner {group} |" in plan}
    assert hidden
    assert hidden == {group for group in "FB" if f"Raise {group}." not in plan}
    assert hidden == {f.group for f in withhold(result, 5).audit.findings if "withheld" in f.message} & set("FB")


def test_a_note_that_has_no_place_is_not_dropped_in_silence(four):
    stray = Review((*problem_of(four, "East").key[:5], "Moors", "", ""), note="Ask about this.")
    assert made(four.with_review(stray)).notices == (
        "Your notes on Moors are left out, as the report has no such problem or finding.",
    )
    assert made(four.reviewed(problem_of(four, "East"), note="Ask about this.")).notices == ()


class Runs:
    def __init__(self, folder):
        self.folder, self.history = folder, History(folder / "history.csv")

    def add(self, result):
        self.history.add(replace(result, created=f"2026-03-{len(self.history.listing()) + 1:02}T09:00:00Z"))
        return result.id

    def report(self, **options):
        told = []
        text = write_report(self.history.path, self.folder / "r.md", tell=told.append, **options).read_text("utf-8")
        return re.search(r"is on record (\w+)", text)[1], "".join(re.findall(r"Since the audit of (\d+)", text)), told


def trial(result, band):
    return audit(
        result.settings.data[0], protected=["region"], prediction="approved", favourable="yes", impact_band=band
    )


def test_a_trial_run_is_never_the_earlier_audit(tmp_path, four):
    runs = Runs(tmp_path)
    runs.add(four)
    assert (runs.add(trial(four, 0.7)), "", []) == runs.report()
    later = loans(tmp_path, **FOUR | {"South": (700, 1000)})
    runs.add(with_pin(later, pinned=True))
    assert (runs.add(trial(later, 0.8)), "1", []) == runs.report(audits=-1)


def test_the_concluded_run_is_reported_among_its_trials_but_never_in_silence(tmp_path, four):
    runs = Runs(tmp_path)
    first = runs.add(four)
    runs.report(conclusion="Unsound.")
    second = runs.add(trial(four, 0.7))
    record, _, [told] = runs.report()
    assert record == first
    assert told.startswith("This report is on audit 1, which has your conclusion, and not on the later run")
    assert runs.report(audits=2) == (second, "", [])
    assert runs.report(conclusion="Still unsound.") == runs.report() == (second, "", [])
    assert (runs.add(loans(tmp_path, **FOUR | {"South": (700, 1000)})), "2", []) == runs.report()


@pytest.mark.parametrize("template", ["audit", "summary"])
def test_limits_that_are_not_the_usual_ones_are_on_the_first_page(tmp_path, scored, template):
    first = chapters(made(risk(tmp_path, impact_band=0.3, confidence=0.99), template))["Summary"]
    assert "A laxer impact band (0.3, usually 0.8) and 99% confidence (usually 95%)" in first
    assert "Judged with" not in chapters(made(scored, template))["Summary"]


def test_a_second_ratio_of_a_group_is_named_and_read_out(tmp_path):
    cells = {"East": (100, 2000), "West": (300, 2000)}
    result = counted_audit(tmp_path / "d.csv", cells, adverse=1, outcome_name="stopped")
    text = chapters(made(result))["Fairness"]
    assert "| West | 2,000 | 15.0% | 85.0% | 0.89 |" in text
    assert "| stopped vs " in text and "West: stopped 3.00 times as often as" in text


def test_a_count_that_withholding_lowers_says_so(tmp_path):
    result = loans(tmp_path, North=(800, 1000), Vale=(13, 22), South=(790, 1000), Isle=(2, 4), Cape=(5, 8))
    report = made(result)
    assert "2 findings are inconclusive, not counting groups that are withheld" in chapters(report)["Summary"]
    assert sum(each.verdict == "inconclusive" for each in result.findings) == 3
    assert any("1 more inconclusive finding" in notice for notice in report.notices)


def test_a_scatter_chart_as_a_table_names_its_points():
    named = Series("frontier", (0.81, None, 0.79), (0.7, 0.8, 0.9), ("3: without zip", "4: none", "5: shallower"))
    chart = Lines("Frontier", (Series("baseline", (0.8,), (0.6,)), named), "auc", "ratio", joined=False)
    text = pages.markdown(Document("Report", "Title", "", (Chapter("first", "First", (chart,)),)))
    assert "| baseline | 0.6 | 0.800 |\n| 3: without zip | 0.7 | 0.810 |\n| 5: shallower | 0.9 | 0.790 |" in text


def test_the_first_pages_chart_names_the_group_that_fares_worst(tmp_path):
    large = {f"Large {at}": (700 + at, 1000 + at) for at in range(7)}
    first = chapters(made(loans(tmp_path, Flagged=(550, 1000), Few=(3, 8), **large)))["Summary"]
    assert "3 more groups not drawn. The lowest rate is that of Few: 37.5% of 8." in first


def test_rows_outside_the_scope_are_counted_apart_from_those_left_out(tmp_path):
    rows = [(g, kind, hired) for g in "FM" for kind in ("home", "car") for hired in ("yes", "no", "no", "")] * 10
    options = {"protected": "sex", "prediction": "ok", "favourable": "yes", "where": "kind=home"}
    first = chapters(made(audited(tmp_path / "d.csv", ("sex", "kind", "ok"), rows, **options)))["Summary"]
    assert "160 rows, 80 outside the scope, 20 left out of some figures" in first


def test_the_first_page_gives_a_models_cut_off(tmp_path):
    result, rule = loans(tmp_path, A=(50, 100), B=(50, 100)), "It gives '1' at a chance of 0.45 or more."
    result = replace(result, provenance=(*result.provenance, Fact("rule", rule, "lgb.txt")))
    assert f"**Model:** lgb.txt. {rule}" in chapters(made(result))["Summary"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"protected": "g"}, [False, False]),
        ({"protected": "g", "weight": "a"}, [True, False]),
        ({"probabilities": "race=a,b"}, [False, True]),
    ],
)
def test_the_method_says_where_rates_are_not_plain_counts(saved, tmp_path, options, expected):
    rows = "".join(f"{'xy'[at % 2]},{(at % 9 + 1) / 10},{(9 - at % 9) / 10},{at % 7 % 2}\n" for at in range(400))
    History(tmp_path / "h.csv").add(audit(saved("g,a,b,p\n" + rows), prediction="p", favourable=1, **options))
    text = write_report(tmp_path / "h.csv", tmp_path / "report.md").read_text(encoding="utf-8")
    assert [words in text for words in ("variance between people", "nobody is put in a group")] == expected
