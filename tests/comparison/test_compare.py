import json
import sys
from dataclasses import replace

import pytest
from driving import drive
from statsmodels.stats.proportion import confint_proportions_2indep

import audit_core
from audit_core import checklists
from audit_core.comparison.changes import compare
from audit_core.comparison.summary import findings
from audit_core.history import History
from audit_core.result import Audit, Fact, Measurement
from audit_core.settings import Settings
from audit_core.stats.changes import REAL
from audit_core.views.comparison import comparison_views, trend_views, views
from audit_core.views.types import Note, Table
from support import ROOT, command

EVEN = {"a": (700, 1000), "b": (690, 1000), "c": (350, 500)}
SKEWED = {"a": (705, 1000), "b": (480, 1000), "c": (340, 500)}


def change(comparison, metric, group="", item=""):
    (found,) = (c for c in comparison.changes if c.figure[4:7] == (group, item, metric))
    return found


def test_a_real_fall_is_worsened_and_a_wobble_is_noise(audit):
    before, after = audit(EVEN), audit(SKEWED)
    comparison = compare(before, after)
    assert change(comparison, "impact_ratio", "b").trend == "worsened"
    assert change(comparison, "impact_ratio", "c").trend == "within noise"
    assert change(comparison, "demographic_parity_difference").trend == "worsened"
    assert change(compare(after, before), "impact_ratio", "b").trend == "improved"
    assert next(findings(comparison)).message.startswith(
        "Worse: impact ratio for g b went from 0.99 to 0.68, and is flagged."
    )
    rate = change(comparison, "selection_rate", "b")
    assert rate.change[1:] == pytest.approx(confint_proportions_2indep(480, 1000, 690, 1000, method="newcomb"))


@pytest.mark.parametrize("outcome", [{"favourable": "1"}, {"adverse": "1"}])
def test_the_earlier_audit_is_redone_against_the_later_reference(audit, outcome):
    options = outcome | {"label": "y", "within": "level"}
    comparison = compare(audit(SKEWED, reference="g=a", **options), audit(EVEN, reference="g=b", **options))
    direct = {m.key: m.value for m in audit(SKEWED, reference="g=b", **options).measurements}
    redone = [c for c in comparison.changes if c.previous and c.trend not in ("not comparable", "gone")]
    assert {"impact_ratio", "fpr_ratio", "adjusted_impact_ratio", "z"} <= {c.figure.metric for c in redone}
    assert [c.previous.value for c in redone] == pytest.approx([direct[c.figure.key] for c in redone])
    assert not {"new", "gone"} & comparison.trends()
    assert ("g reference, decisions", "a", "b, used for both") in comparison.other_changes


def test_the_same_rows_have_no_noise(tmp_path):
    (path := tmp_path / "s.csv").write_text("g,s\n" + "a,0.9\n" * 5 + "b,0.9\nb,0.6\n", encoding="utf-8")
    lenient, strict = (
        audit_core.audit(path, protected="g", score="s", threshold=cut, favourable="hired", reference="g=a")
        for cut in (0.5, 0.7)
    )
    comparison = compare(lenient, strict)
    assert change(comparison, "impact_ratio", "b")[2:4] == ("worsened", (-0.5, -0.5, -0.5))
    assert ("Threshold", "0.5", "0.7") in comparison.other_changes
    assert compare(strict, strict).trends() == {"same"}


def test_another_seed_on_the_same_rows_is_noise_for_a_model():
    def fitted(seed, hits):
        figure = Measurement("fairness", "tree", metric="accuracy", value=hits / 150, low=0.6, high=0.8, n=150)
        return Audit(Settings(seed=seed), (figure,), provenance=(Fact("sha256", "same"),))

    assert compare(fitted(0, 105), fitted(1, 100)).trends() == {"within noise"}
    assert compare(fitted(0, 105), fitted(0, 100)).trends() == {"worsened"}


def test_a_study_that_was_only_redrawn_has_no_trend_even_if_the_intervals_lie_apart():
    def studied(effect, rows="same", **options):
        figure = Measurement("study", "logistic", attribute="sex").of(
            "imbalance_effect", effect, effect - 0.01, effect + 0.01
        )
        return Audit(Settings(**options), (figure,), provenance=(Fact("sha256", rows),), kind="study")

    assert compare(studied(0), studied(0.1, seed=1, seeds=5)).trends() == {"within noise"}
    assert compare(studied(0), studied(0.1, seed=1, split_first=True)).trends() == {"worsened"}
    assert compare(studied(0), studied(0.1, "other", seed=1)).trends() == {"worsened"}


@pytest.mark.parametrize(
    ("before", "after", "metric", "group", "reason"),
    [
        ({}, {"adverse": "1"}, "selection_rate", "b", "named outcome"),
        ({"group": "g:z=b"}, {"group": "g:z=b,c"}, "impact_ratio", "z", "defined differently"),
        ({}, {"group": "g:z=b,c"}, "gini", "", "groups differ"),
        ({"reference": "g=a"}, {"group": "g:z=b,c", "reference": "g=z"}, "impact_ratio", "a", "reference"),
        ({"label": "y", "prediction": ""}, {"label": "p", "prediction": ""}, "base_rate", "a", "label column"),
    ],
)
def test_figures_that_mean_different_things_are_not_subtracted(audit, before, after, metric, group, reason):
    found = change(compare(audit(EVEN, **before), audit(SKEWED, **after)), metric, group)
    assert (found.trend, found.change.value) == ("not comparable", None)
    assert reason in found.reason


def test_groups_come_go_and_shift_but_spelling_does_not_matter(audit):
    comparison = compare(audit(EVEN), audit({"A": (1400, 2000), "B": (350, 500), "d": (100, 500)}))
    trends = [change(comparison, "selection_rate", group).trend for group in ("A", "c", "d")]
    assert trends == ["same", "gone", "new"]
    assert ("group mix: g A", "40.0%", "66.7%") in comparison.other_changes
    assert {"new", "not_comparable"} <= {finding.code for finding in findings(comparison)}


def test_trading_one_error_for_another_is_not_a_decline(audit):
    comparison = compare(audit(SKEWED, label="y"), audit(EVEN, label="y"))
    assert change(comparison, "fpr", "b").trend == "changed"
    assert "worsened" not in comparison.trends()


def test_a_gap_that_swaps_sides_is_neither_better_nor_worse(audit):
    over, under = (audit({"a": (600, 1000), "b": (b, 1000)}, reference="g=a") for b in (750, 480))
    assert change(compare(over, under), "impact_ratio", "b").trend == "changed"


def test_two_samples_of_one_population_rarely_show_a_change(monkeypatch):
    import numpy as np

    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import changes

    chance = np.random.default_rng(5)
    pairs = ([changes.audit(changes.sample(chance, 400, 3, 0.8)) for _ in range(2)] for _ in range(100))
    assert sum(bool(compare(*pair).trends() & set(REAL)) for pair in pairs) <= 5
    del sys.modules["changes"]


def test_checklist_scores_change_for_real_unless_other_questions_were_answered():
    before = checklists.assess("dataset", {"origin": "yes", "licence": "no", "risks": "yes"})
    after = checklists.assess("dataset", {"origin": "partly", "licence": "yes", "scope": "no"})
    comparison = compare(before, after)
    items = ("Provenance and Collection", "License", "Scope and Purpose", "Restrictions and Risks", "")
    trends = [change(comparison, "score", item=item).trend for item in items]
    assert trends == ["worsened", "improved", "new", "gone", "not comparable"]
    assert views(before, after)[-1].rows[0].cells[1:3] == ("yes", "partly")


def test_imported_scores_are_compared_only_with_each_other():
    def imported(score):
        figure = Measurement("checklist", variant="agqc", metric="score", value=score)
        return Audit(measurements=(figure,), kind="imported")

    assert compare(imported(0.5), imported(0.6)).trends() == {"improved"}
    ours = checklists.assess("agqc", {question.id: "yes" for question in checklists.load("agqc").questions})
    assert change(compare(imported(0.5), ours), "score").trend == "not comparable"


@pytest.mark.parametrize(
    ("people", "ratios", "trend"),
    [
        (600, (0.86, 1.06), "improved"),
        (600, (1.06, 0.86), "worsened"),
        (600, (0.86, 1.12), "changed"),
        (20_000, (0.86, 1.12), "improved"),
    ],
)
def test_a_ratio_that_crosses_parity_is_better_unless_the_new_gap_could_be_as_wide(audit, people, ratios, trend):
    before, after = (
        audit({"a": (people * 7 // 10, people), "b": (round(people * 0.7 * ratio), people)}, reference="g=a")
        for ratio in ratios
    )
    assert change(compare(before, after), "impact_ratio", "b").trend == trend


def test_of_many_main_figures_those_with_nothing_to_see_are_counted(audit):
    many = {f"g{number}": (700, 1000) for number in range(15)}
    before, after = (audit(many | each, label="y", reference="g=a") for each in (EVEN, SKEWED))
    comparison = compare(before, after)
    brief, whole = ([v for v in comparison_views(comparison, each) if isinstance(v, Table)] for each in (False, True))
    ratios, errors = ([t for t in brief if t.title == title] for title in ("Impact ratio", "False negative rate ratio"))
    assert len(ratios[0].rows) == 17 and [row.cells[0] for row in errors[0].rows] == ["g b"]
    assert any("main figures have no real change and no flag" in table.note for table in brief)
    assert [len(t.rows) for t in whole if t.title == "False negative rate ratio"] == [17]


def test_a_fixed_problem_is_told_once_and_what_got_worse_always(audit):
    def said(earlier, later):
        shown = comparison_views(compare(audit(earlier), audit(later)))
        return [view.text.partition(":")[0] for view in shown if isinstance(view, Note)][1:]

    assert said(SKEWED, EVEN) == []
    assert "Worse" in said(SKEWED, EVEN | {"c": (200, 500)})


def test_trends_follow_one_reference_and_skip_what_is_not_comparable(audit):
    audits = [audit(EVEN, reference="g=c"), audit(EVEN, adverse="1"), audit(SKEWED, reference="g=a")]
    row = next(view for view in trend_views(audits) if isinstance(view, Table)).rows[0]
    assert (row.cells[0], row.cells[-1]) == ("impact ratio for g b", "worsened")
    assert row.spark == pytest.approx(
        (69 / 70, None, 0.48 / audits[2].get("selection_rate", attribute="g", group="a").value)
    )


@pytest.mark.parametrize("options", [{}, {"label": "y", "within": "level"}, {"protected": ["g", "level"]}])
def test_trends_over_a_listing_are_those_over_whole_audits(audit, tmp_path, options):
    """References move, a name is quoted in the file, and later saves replace and cut the scores."""
    history, questions = History(tmp_path / "history.csv"), checklists.load("agqc").questions
    for at, (groups, reference) in enumerate([(EVEN, "a"), (SKEWED, "c"), (EVEN, "a"), (SKEWED, "a")]):
        result = audit(groups | {'"d, ""e"""': (300 + 10 * at, 500)}, reference=f"g={reference}", **options)
        for count, word in ((len(questions), "no"), (2, ("yes", "partly")[at % 2])):
            history.save(checklists.assess("agqc", {each.id: word for each in questions[:count]}, result))
    listing = History(history.path).listing()
    found = audit_core.trends(listing)
    assert found == audit_core.trends(history.audits())
    by_place = {(each.figure.metric, each.figure.group): each.values for each in found}
    assert by_place["score", ""] == (1, 0.5, 1, 0.5)
    assert by_place["impact_ratio", 'd, "e"'] == pytest.approx((6 / 7, 0.62 / 0.704, 64 / 70, 0.66 / 0.704), abs=0.02)
    assert not any("audit" in vars(saved) for saved in listing[1:-1])


def test_withheld_figures_stay_withheld(audit):
    def withheld(each):
        hidden = (m._replace(value=None, rate=None, withheld=True) if m.group == "b" else m for m in each.measurements)
        return replace(each, measurements=tuple(hidden))

    audits = [withheld(audit(EVEN, reference="g=c")), withheld(audit(SKEWED, reference="g=a"))]
    assert change(compare(*audits), "impact_ratio", "b").change.value is None
    assert "0.68" not in str([row.cells for v in views(*audits) if isinstance(v, Table) for row in v.rows])
    assert trend_views(audits)


def test_the_command_gates_on_a_decline(audit, tmp_path):
    history = History(path := tmp_path / "h.csv")
    history.save(audit(EVEN))
    assert "no earlier audit" in command("compare", path).stderr
    history.save(audit(SKEWED))
    done = command("compare", path, "--fail-on", "worsened", "--format", "json")
    (row,) = (m for m in json.loads(done.stdout)["measurements"] if (m["group"], m["metric"]) == ("b", "impact_ratio"))
    assert (done.returncode, row["trend"]) == (1, "worsened")
    assert row["change_low"] < row["change"] == row["value"] - row["previous"] < row["change_high"] < 0
    assert command("compare", path, "--earlier", 2, "--later", 1, "--fail-on", "worsened").returncode == 0
    history.save(checklists.assess("dataset", {"origin": "yes"}))
    assert command("compare", path, "--fail-on", "worsened").returncode == 2


def test_the_history_screen_lists_compares_and_follows(audit, tmp_path):
    history = History(tmp_path / "h.csv")
    for day, groups in enumerate((EVEN, SKEWED, SKEWED), 1):
        history.save(replace(audit(groups), created=f"2025-01-0{day}T00:00:00Z"))

    async def scenario(user):
        await user.press("6")
        assert "3 2025-01-03 00:00 [1 trial run]" in user.reads()
        await user.press("right")
        assert "From 2025-01-01" in user.reads() and "Worse: impact ratio for g b" in user.reads()
        await user.press("escape", "t", "c", "up", "enter")
        assert "Every comparable figure is the same" in user.reads()
        await user.press("right")
        assert "2 audits from 2025-01-01" in user.reads()

    drive(scenario, history=history.path, resume=True)
