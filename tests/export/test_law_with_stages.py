"""Local Law 144 tables of a process in which people apply more than once, against pandas."""

import numpy as np
import pandas as pd
import pytest

from audit_core import audit, compare
from audit_core.export import pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.views.sections import filled_titles

OPTIONS = {"protected": ["sex", "race"], "stage": ["screen", "offer"], "favourable": 1, "ll144": True}


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(2)
    sexes, races = rng.choice(["F", "M", "", "Declined"], 300), rng.choice(["Black", "White"], 300)
    who, screen = rng.integers(0, 300, 700), rng.integers(0, 2, 700)
    left = rng.random(700) < 0.2
    offer = screen * rng.integers(0, 2, 700) * ~left
    found = {"who": who, "sex": sexes[who], "race": races[who], "screen": screen, "offer": offer}
    return pd.DataFrame(found | {"left": left.astype(int), "job": rng.choice(["x", "y"], 700), "s": rng.random(700)})


def test_assessments_and_people_are_counted_apart(rows):
    result = audit(rows, **OPTIONS, person="who", withdrew="left=1", within="job", score="s")
    text = pages.markdown(document(Selection(result), "ll144", 5))
    stayed = rows[rows.left == 0]
    for some in (stayed, stayed[stayed.job == "y"], stayed[stayed.screen == 1], rows):
        unknown = some[some.sex.isin(["", "Declined"])]
        assert f"Assessments of unknown category: {len(unknown)}. People behind those: {unknown.who.nunique()}." in text
    assert f"People assessed:** {stayed.who.nunique()}" in text
    assert f"Withdrawn applications besides:** {rows.left.sum()}" in text
    assert "| applicants |" not in text
    assert "Assessments of unknown" in pages.markdown(document(Selection(result), "audit", 5))


def test_a_stage_is_no_model(rows):
    result = audit(rows, **OPTIONS, person="none")
    assert "models" not in filled_titles(result)
    assert "Features:" not in pages.markdown(document(Selection(result), "audit", 0))
    assert "People of unknown category" in pages.markdown(document(Selection(result), "ll144", 5))


def test_a_stage_that_others_reach_is_not_compared(rows, saved):
    path = saved(rows.to_csv(index=False))
    both, last = audit(path, **OPTIONS), audit(path, **OPTIONS | {"stage": "offer", "seed": 9})
    matching = compare(both, last).matching
    figure = last.get("selection_rate", model="offer", variant="ll144", attribute="sex", group="F")
    assert "stages" in matching.match(figure).obstacle
    assert matching.is_exact(figure)
