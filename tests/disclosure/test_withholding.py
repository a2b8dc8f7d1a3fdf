"""Attempts to recover small groups' outcomes from what a report shows."""

import itertools
import random
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import reporting
from scipy.optimize import Bounds, LinearConstraint, milp

from audit_core import audit
from audit_core.checklists import assess
from audit_core.disclosure.withholding import comparable, withhold
from audit_core.export import pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.text import csv_text

COLUMNS = ("sex", "race", "job", "day")
LEVELS = ("FMX", "ABC", ("clerk", "driver"), ("2025-01-15", "2025-02-15"))


def audited(tmp_path, cells, protected=("sex", "race"), **options):
    """`cells` gives, for some of sex, race, job and day, how many were hired and how many applied."""
    header, rows = (*COLUMNS[: len(next(iter(cells)))], "hired", "able"), []
    for key, (hired, people) in cells.items():
        rows += [(*key, "yes" if at < hired else "no", "yes" if at <= hired * 0.8 else "no") for at in range(people)]
    options.setdefault("prediction", "hired")
    result = reporting.audited(tmp_path / "hiring.csv", header, rows, protected=protected, favourable="yes", **options)
    return replace(result, id="a1", created="2026-01-01T00:00:00Z")


def page(result, earlier=None, smallest=5, template="audit"):
    made = document(Selection(result, earlier=earlier), template, smallest)
    return re.sub(r"\b[0-9a-f]{8,}\b", "", pages.html(made) + pages.markdown(made))


def differences(reports):
    """The lines that are not in every report."""
    lines = [set(report.splitlines()) for report in reports]
    return sorted(set.union(*lines) - set.intersection(*lines))


def shown(result, metric="selection_rate", **fields):
    found = result.select("fairness", metric=metric, variant="", item="", **fields)
    return {figure.group for figure in found if not figure.withheld}


def members(figure, cells):
    """Which cells of the full table a figure is about, read from its names alone."""
    wanted = dict(zip(figure.attribute.split(" & "), figure.group.split(" & "), strict=True))
    if figure.item:
        wanted["day" if figure.dimension == "periods" else "job"] = figure.item
    places = [(COLUMNS.index(name), value) for name, value in wanted.items() if name]
    return [all(key[at].startswith(value) for at, value in places) for key in cells]


def rates(result):
    return [figure for figure in result.measurements if figure.metric == "selection_rate" and figure.n]


def recovered(result, cells):
    """The small groups whose number hired is fixed by the visible rates, to someone who knows every size."""
    sizes = np.array([people for _, people in cells.values()])
    visible = [figure for figure in rates(result) if not figure.withheld]
    totals = [round(figure.value * figure.n) for figure in visible]
    known = [LinearConstraint([members(f, cells) for f in visible], totals, totals)] if visible else []
    # Where a group of five or more all had one outcome, so had each part of it; that is no subtraction.
    alike = np.any([members(f, cells) for f in visible if f.n >= 5 and f.value in (0, 1)], axis=0)
    found = []
    for figure in rates(result):
        inside = np.array(members(figure, cells), dtype=float)
        if figure.n < 5 and (inside * ~alike).any():
            low, high = (sign * milp(sign * inside, constraints=known, bounds=Bounds(0, sizes)).fun for sign in (1, -1))
            found += [figure] * (high - low < 0.99)
    return found


def recovered_from_print(result):
    """The same for someone who knows only the sizes in the report, and that people come in whole numbers."""
    keys, figures = list(itertools.product(*LEVELS)), rates(result)
    visible = [figure for figure in figures if not figure.withheld]
    # The unknowns are how many were hired in each cell of the full table, and then how many were not.
    rows = [members(f, keys) * 2 for f in figures] + [members(f, keys) + [0] * len(keys) for f in visible]
    totals = [f.n for f in figures] + [round(f.value * f.n) for f in visible]
    solve = partial(milp, constraints=LinearConstraint(rows, totals, totals), integrality=1)
    alike = np.any([members(f, keys) for f in visible if f.value in (0, 1)], axis=0)
    found = []
    for figure in figures:
        inside = np.array(members(figure, keys), dtype=float)
        if figure.n < 5 and (inside * ~alike).any():
            low, high = (sign * solve(sign * np.append(inside, 0 * inside)).fun for sign in (1, -1))
            found += [figure] * (high - low < 0.99)
    return found


def sparse_table(seed):
    chance, cells = random.Random(seed), {}
    for key in itertools.product(*LEVELS):
        rare = "X" in key or key[:2] == ("F", "C")
        if people := chance.choice([0, 0, 0, 1, 2] if rare else [8, 15, 40]):
            cells[key] = (chance.randint(0, people) if rare else chance.randint(2, people - 2), people)
    return cells


def hiring(small=1, other=4):
    """Three people of sex X, all of race C."""
    return {
        ("F", "A"): (60, 200),
        ("M", "A"): (120, 200),
        ("F", "B"): (50, 150),
        ("M", "B"): (90, 150),
        ("F", "C"): (other, 9),
        ("M", "C"): (6, 12),
        ("X", "C"): (small, 3),
    }


def test_hiding_only_the_small_cells_would_not_be_enough(tmp_path):
    result = audited(tmp_path, hiring())
    naive = [f._replace(value=None, withheld=True) if f.n and f.n < 5 else f for f in result.measurements]
    assert {f.group for f in recovered(replace(result, measurements=tuple(naive)), hiring())} == {"X", "X & C"}
    assert recovered(withhold(result, 5).audit, hiring()) == []


@pytest.mark.parametrize("options", [{"ll144": True}, {"prediction": "", "label": "hired"}, {"label": "able"}])
@pytest.mark.parametrize("template", ["audit", "ai-act"])
def test_the_report_is_the_same_whatever_happened_to_the_small_group(tmp_path, options, template):
    twins = [audited(tmp_path, hiring(small), **options) for small in range(4)]
    twins = [assess("agqc", {"bias": "yes"}, each) for each in twins]
    assert differences(page(each, template=template) for each in twins) == []
    assert len({page(each, smallest=0, template=template) for each in twins}) == 4


def test_the_main_finding_survives_a_small_group(tmp_path):
    kept = withhold(audited(tmp_path, hiring()), 5).audit
    assert shown(kept, "impact_ratio", attribute="sex") == {"F", "M"}
    assert "0.53 times as often" in kept.findings[0].message


def test_a_flag_on_a_large_group_stays_when_its_figures_must_go(tmp_path):
    cells = {("F", "A"): (30, 200), ("M", "A"): (150, 300), ("F", "B"): (5, 100), ("M", "B"): (20, 100)}
    kept = withhold(audited(tmp_path, cells | {("X", "B"): (1, 2)}), 5).audit
    flagged = {f.group: f.message for f in kept.findings if f.verdict == "flagged"}
    assert {"F", "B"} <= set(flagged)
    assert any("withheld" in flagged[group] and "%" not in flagged[group] for group in ("F", "B"))


def test_two_small_groups_do_not_add_up_to_a_small_one(tmp_path):
    cells = {("F",): (40, 100), ("M",): (50, 100), ("X",): (1, 1), ("Y",): (0, 2)}
    twins = [audited(tmp_path, cells | {("Y",): (hired, 2)}, ["sex"]) for hired in (0, 2)]
    assert differences(map(page, twins)) == []


def test_a_group_that_all_had_one_outcome_is_not_hidden_for_a_part_of_it(tmp_path):
    cells = {("F", "A"): (0, 40), ("F", "B"): (0, 3), ("M", "A"): (30, 50), ("M", "B"): (20, 40)}
    kept = withhold(audited(tmp_path, cells), 5).audit
    assert shown(kept, attribute="sex") == {"F", "M"}
    assert "F & B" not in shown(kept)


def test_nothing_is_withheld_without_a_small_group(tmp_path):
    result = audited(tmp_path, hiring() | {("X", "C"): (2, 5)})
    assert withhold(result, 5).audit is result


# At seed 55 a group all had one outcome, which must not pass for cover of a cell outside it.
@pytest.mark.parametrize("seed", [*range(8), 55])
def test_no_small_cell_can_be_worked_out_across_pairs_strata_and_periods(tmp_path, seed):
    cells = sparse_table(seed)
    result = audited(tmp_path, cells, within="job", period="day:month")
    assert recovered(result, cells)
    assert recovered(withhold(result, 5).audit, cells) == []


@pytest.mark.parametrize("seed", [60, 90, 143])
def test_tables_that_sizes_from_elsewhere_would_solve_stay_safe_as_printed(tmp_path, seed):
    result = audited(tmp_path, cells := sparse_table(seed), within="job", period="day:month")
    kept = withhold(result, 5).audit
    assert recovered(kept, cells)
    assert recovered_from_print(kept) == []


def test_the_comparison_gives_nothing_away(tmp_path):
    later = audited(tmp_path, {key: (hired * 2, people * 2) for key, (hired, people) in hiring().items()})
    assert differences(page(later, earlier=audited(tmp_path, hiring(small))) for small in range(4)) == []


def test_a_few_rows_added_to_a_log_cannot_be_found_by_subtraction(tmp_path):
    cells = {("F",): (40, 100), ("M",): (50, 100), ("X",): (10, 30)}
    earlier = audited(tmp_path, cells, ["sex"])
    later = audited(tmp_path, {("F",): (60, 150), ("M",): (80, 150), ("X",): (11, 31)}, ["sex"])
    before, _ = comparable(earlier, later, withhold(later, 5), 5)
    assert shown(before) == {"F", "M"}


def test_scores_and_their_bands_are_withheld_too(tmp_path):
    def scored(score):
        chance = random.Random(0)
        rows = [(sex, round(chance.random(), 2), chance.choice("01")) for sex in "FM" * 300]
        path = tmp_path / "scores.csv"
        path.write_text(csv_text([("sex", "s", "y"), *rows, ("X", score, "1")]), encoding="utf-8")
        result = audit(path, protected="sex", score="s", label="y", threshold=0.5, favourable="1")
        return replace(result, id="a1", created="2026-01-01T00:00:00Z")

    assert differences(page(scored(score)) for score in (0.12, 0.93)) == []


def test_periods_say_nothing_of_a_small_group(tmp_path):
    def logged(hired):
        cells = {(sex, "A", "clerk", f"2025-0{month}-15"): (20, 50) for sex in "FM" for month in (1, 2, 3)}
        cells |= {("X", "A", "clerk", f"2025-0{month}-15"): (hired, 2) for month in (1, 3)}
        return audited(tmp_path, cells, ["sex"], label="able", period="day:month")

    assert differences(page(logged(hired)) for hired in range(3)) == []


def test_a_group_that_is_small_only_in_a_models_rows_is_withheld_only_there(tmp_path):
    cells = hiring() | {("X", "C"): (9, 18)}
    kept = withhold(audited(tmp_path, cells, ["sex"], label="able", model="tree"), 5).audit
    assert shown(kept, model="", attribute="sex") == {"F", "M", "X"}
    assert shown(kept, model="tree") in ({"F"}, {"M"})
    assert kept.get("independence", model="tree", attribute="sex").withheld
    assert kept.get("accuracy", model="tree").value > 0
