"""The answer is on the first screen, and its evidence is one key away."""

from dataclasses import replace

import pytest
from driving import drive

from audit_core import History
from support import command, counted_audit


def test_the_first_screen_has_the_scores_the_change_and_the_first_problems(history):
    async def scenario(user):
        screen = user.sees()
        for name in ("age", "sex", "ethnicity", "Dataset transparency", "System transparency", "Trustworthiness"):
            assert any(line[2:].startswith(name) and "━" in line for line in screen.splitlines())
        age = next(line for line in screen.splitlines() if line.startswith("  age"))
        assert [word for word in age.split() if word.isascii()][:6] == ["age", "0.62", "0.47", "<25", *["flagged"] * 2]
        assert "▲ better" in age and "Since the audit of 1 October 2026: 1 better; warnings: 2 new" in screen
        assert "› FLAGGED  Age under 25: approved 0.47 times as often as 25 and over" in screen
        assert "WARNING  Occupation reveals sex" in screen and "Wrongly approved" not in screen
        await user.press("enter")
        assert "wrongly refused 56.1% 13.1% 4.28" in user.reads()

    drive(scenario, history, demo="credit")


@pytest.mark.parametrize("size", [(120, 40), (160, 50)])
def test_a_wide_terminal_charts_the_selected_line(history, ready, size):
    async def scenario(user):
        await user.press("2", "r")
        side = " ".join(line[81:] for line in user.sees().splitlines()).split()
        assert side.index("Approved") < side.index("60.0%") < side.index("30.0%")
        assert "Share of the people" not in user.sees()
        await user.press("up")
        assert "Share of the people" in user.sees()

    drive(scenario, history, ready, size=size)


@pytest.fixture
def two_problems(history, folder):
    cells = {"best": (800, 1000), "low": (400, 1000), "lower": (100, 500)}
    return History(history).add(counted_audit(folder / "q1.csv", cells))


def test_a_problem_takes_a_note_a_plan_and_a_place_on_the_first_page(history, two_problems):
    async def scenario(user):
        await user.press("n")
        await user.type("Seen")
        await user.press("down", "enter", "a", "enter", "enter", "down", "enter")
        await user.type("Credit risk\r")
        await user.press("escape", "f", "down", "space", "up", "space", "enter")
        assert "accepted" in user.sees() and "Note: Seen" in user.sees()

    drive(scenario, history, resume=True)
    saved = History(history).latest()
    first, second = map(saved.review_of, saved.problems)
    assert first[1:] == ("accepted", "Seen", saved.problems[0].next_step, "Credit risk", "", "", 2)
    assert second.rank == 1


def test_a_fixed_problem_opens_as_it_was_and_a_pin_changes_the_baseline(history, folder, two_problems):
    store = History(history)
    for quarter, low in ((2, 790), (3, 795)):
        cells = {"best": (800, 1000), "low": (low, 1000), "lower": (100, 500)}
        store.add(replace(counted_audit(folder / f"q{quarter}.csv", cells), created=f"2099-0{quarter}-01T00:00:00Z"))

    async def scenario(user):
        assert "1 February 2099: 1 still open" in user.sees()
        await user.press("6", "end", "p")
        assert "[baseline]" in user.sees()
        await user.press("3")
        assert "1 fixed, 1 still open" in user.sees()
        await user.press("home", "down", "enter")
        assert "This was found in the audit of" in user.sees() and "40.0%" in user.sees()
        assert "surely inside the band" in user.sees()
        await user.press("escape", "question_mark")
        assert "these data show to have gone" in user.sees() and "In the earlier audit:" in user.sees()

    drive(scenario, history, resume=True)


def test_the_charts_of_a_fixed_problem_say_which_are_of_now(history, folder):
    for month, low in ((1, 400), (2, 790)):
        result = counted_audit(folder / f"q{month}.csv", {"best": (800, 1000), "low": (low, 1000)})
        History(history).add(replace(result, created=f"2099-0{month}-01T00:00:00Z"))

    async def scenario(user):
        screen = user.sees()
        assert screen.index(", now") < screen.index("79.0%") < screen.index(", on 1") < screen.index("40.0%")

    drive(scenario, history, resume=True, size=(120, 40))


def test_intersections_are_shown_on_request(history, folder):
    cells = {"A,M": (80, 100), "A,F": (70, 100), "B,M": (40, 100), "B,F": (30, 100)}
    History(history).add(counted_audit(folder / "d.csv", cells, "race,sex"))

    async def scenario(user):
        await user.press("right", "right", "end")
        assert "Gaps across sex" in user.sees() and "&" not in user.sees()
        await user.press("i")
        assert "Decisions by race & sex" in user.sees()

    drive(scenario, history, resume=True)


def test_with_many_attributes_the_worst_are_listed_and_a_problem_is_in_sight(history, folder):
    cells = {",".join("xy"[n >> bit & 1] for bit in range(8)): (2 if n >> 7 else 8, 10) for n in range(256)}
    History(history).add(counted_audit(folder / "d.csv", cells, "a,b,c,d,e,f,g,h"))

    async def scenario(user):
        lines = user.sees().splitlines()
        assert next(line for line in lines if "━" in line).split()[0] == "h"
        assert "4 more attributes, at worst clear." in user.sees() and "FLAGGED  H y" in user.sees()

    drive(scenario, history, resume=True)


def test_run_prints_the_overview_in_sixty_lines_and_the_rest_on_request(folder):
    counted_audit(folder / "d.csv", {"best": (900, 1000)} | {f"group {n}": (100 + n, 1000) for n in range(35)})
    options = ["run", "d.csv", "--protected", "g", "--prediction", "p", "--favourable", "1", "--count", "n"]
    short = command(*options).stdout
    left_out = 35 - short.count("FLAGGED")
    assert 50 < len(short.splitlines()) <= 60 and f"And {left_out} more, {left_out} flagged." in short
    assert "35 problems flagged" in short and "Decisions by g" not in short
    assert "Decisions by g" in command(*options, "--full").stdout


def test_a_reaudit_opens_at_the_top_however_long_its_first_problem(history, folder):
    for name, hits in (("q1.csv", 400), ("q2.csv", 410)):
        result = counted_audit(folder / name, {"men": (800, 1000), "women": (hits, 1000)}, impact_band=0.9)
        result = History(history).add(result.reviewed(result.problems[0], note="A long note. " * 60))

    async def scenario(user):
        top = "people in q2.csv: 1 problem flagged. Judged with a stricter impact band (0.9, usually 0.8)"
        assert top in " ".join(word for word in user.reads().split() if word.isascii())
        await user.press("right", "left")
        assert "people in q2.csv" in user.reads()

    drive(scenario, history, resume=True)


def test_a_conclusion_is_in_sight_while_it_is_written(history, ready):
    said = "We cannot give assurance until the threshold has been reviewed, and the vendor has explained [the] gap."

    async def scenario(user):
        await user.press("2", "r", "e", "end", "enter")
        await user.type(said)
        assert said in user.reads()
        await user.press("escape", "enter", "enter")

    drive(scenario, history, ready)
    assert History(history).latest().fact("statement", "conclusion") == said


def test_a_table_that_would_fall_apart_beside_the_list_waits_for_enter(ready, history):
    async def scenario(user):
        await user.press("2", "r", "slash")
        await user.type("alone\r")
        assert "A sensible next step" in user.sees() and "Enter shows the rest." in user.sees()
        assert "would gain" not in user.sees()
        await user.press("enter")
        assert "would gain" in user.sees()

    options = {"prediction": "", "label": "approved", "exclude": ("repaid", "rating", "years"), "checks": "flips"}
    drive(scenario, history, ready.updated(options), size=(120, 40))
