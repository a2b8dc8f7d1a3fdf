from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from audit_core import Settings, audit
from audit_core.checks import consistency
from audit_core.checks.consistency import of_training, standardised, unscaled
from audit_core.counting.sample import sample
from audit_core.readers import open_table
from support import GERMAN_COLUMNS, codes, public

OPTIONS = {"protected": "g", "label": "y", "favourable": "1"}


def by_ball_tree(points, label):
    """The definition that AIF360 uses."""
    _, nearest = NearestNeighbors(n_neighbors=5, algorithm="ball_tree").fit(points).kneighbors(points)
    return 1 - np.abs(label - label[nearest].mean(axis=1)).mean()


def people(size=300):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"g": chance.integers(0, 2, size), "big": chance.normal(0, 1e4, size), "x": chance.random(size)}
    )
    return frame.assign(y=(frame.x > 0.5).astype(int))


def figures(frame, **options):
    result = audit(frame, checks="consistency", **OPTIONS | options)
    return {figure.variant: figure.value for figure in result.select("bias", metric="consistency")}


@pytest.mark.parametrize("columns", [1, 3, 20])
@pytest.mark.parametrize("values", [2, 6, 10**6])
def test_unscaled_equals_the_ball_tree_with_and_without_ties(columns, values):
    chance = np.random.default_rng(columns)
    points, label = chance.integers(0, values, (500, columns)) / 10 + 1e3, chance.integers(0, 2, 500).astype(float)
    assert unscaled(points, label) == pytest.approx(by_ball_tree(points, label), abs=1e-12)


def test_unscaled_equals_aif360_on_german_credit():
    """The value is from AIF360 0.6.1's StandardDataset, with its own one-hot encoding and age as a number."""
    options = {"columns": GERMAN_COLUMNS, "protected": "age:25", "label": "credit"}
    assert figures(public("german.data"), **options)["unscaled"] == pytest.approx(0.681, abs=1e-12)


def test_the_default_standardises_so_that_units_do_not_matter():
    frame = people()
    found = figures(frame)
    points = StandardScaler().fit_transform(frame.drop(columns="y"))
    assert found[""] == pytest.approx(by_ball_tree(points, frame.y.to_numpy()))
    assert found[""] > 0.9 > 0.7 > found["unscaled"]
    assert figures(frame.assign(big=frame.big / 1e6))[""] == pytest.approx(found[""])


def test_ties_give_the_mean_over_every_way_of_breaking_them():
    points, label = np.array([[0.0]] * 6 + [[1.0], [2.0]]), np.array([1.0, 0, 0, 1, 1, 1, 0, 1])
    distances = cdist(points, points) - np.eye(8)
    orders = np.array(list(permutations(range(8)))) / 100
    nearest = (np.argsort(row + orders)[:, :5] for row in distances)
    expected = 1 - np.mean([np.abs(own - label[found].mean(axis=1)) for own, found in zip(label, nearest, strict=True)])
    assert standardised(points, label) == pytest.approx(expected)


@pytest.mark.parametrize("categories", [4, 40])
def test_row_order_has_no_say_however_many_tie(categories):
    chance = np.random.default_rng(0)
    points, label = np.eye(categories)[np.arange(80) % categories], chance.integers(0, 2, 80).astype(float)
    order = chance.permutation(80)
    sharing = [
        (label[same].sum() + 3 * label[~same].mean()) / 5
        if categories == 40
        else (own + 4 * (label[same].sum() - own) / 19) / 5
        for own, same in zip(label, cdist(points, points) == 0, strict=True)
    ]
    assert standardised(points[order], label[order]) == pytest.approx(1 - np.abs(label - sharing).mean())


def test_random_labels_score_the_consistency_by_chance():
    frame = people(4000).assign(y=(np.random.default_rng(1).random(4000) < 0.2).astype(int))
    result = audit(frame, checks="consistency", **OPTIONS)
    assert result.get("consistency").value == pytest.approx(result.get("consistency_by_chance").value, abs=0.01)


def test_identifiers_decisions_and_unlabelled_rows_stay_out():
    frame = people()
    more = pd.concat([frame.astype({"y": str}), frame.head(20).assign(y="")], ignore_index=True)
    more = more.assign(id=range(len(more)), p=np.arange(len(more)) % 2, blank=np.nan)
    assert figures(more, prediction="p") == pytest.approx(figures(frame))


def test_a_training_part_is_measured_like_a_file_of_its_own():
    frame, settings = people(), Settings().updated(OPTIONS)
    with open_table(settings, frame) as table:
        [figure] = of_training(sample(table, settings, 1000), np.arange(200)[::-1], 0)
    assert (figure.variant, figure.n) == ("training", 200)
    assert figure.value == pytest.approx(figures(frame.head(200))[""])


def test_a_sample_is_stated(monkeypatch):
    monkeypatch.setattr(consistency, "SAMPLE", 100)
    result = audit(people(), checks="consistency", **OPTIONS)
    assert result.get("consistency").n == 100 and "sample of 100 of the 300" in result.facts["sample:consistency"]


@pytest.mark.parametrize(
    ("frame", "options"),
    [(people(5), {}), (people()[["g", "y"]].assign(g=1), {}), (people(), {"label": "", "prediction": "y"})],
)
def test_skipped_and_never_passed(frame, options):
    result = audit(frame, checks="consistency", **OPTIONS | options)
    assert "skipped" in codes(result) and not result.select(metric="consistency")
