"""Foreseen decisions against scikit-learn's own fits."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.reductions import ExponentiatedGradient
from sklearn.base import clone

from audit_core.models.mitigation.methods import MOMENTS, mitigate
from audit_core.models.mitigation.oracle import Oracle
from audit_core.models.mitigation.splits import Splits
from audit_core.models.training.kinds import estimator

COLUMNS = {
    "numbers": lambda random, size: random.normal(size=(size, 12)),
    "tied": lambda random, size: random.integers(5, size=(size, 6)) / 3,
    "indicators": lambda random, size: (random.random((size, 10)) < 0.3) * 1.0,
    "few patterns": lambda random, size: random.integers(3, size=(size, 2)) * 1.0,
    "mixed": lambda random, size: np.hstack([random.random((size, 3)).round(), random.normal(size=(size, 3)).round(1)]),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_certain_answer_is_the_trees_and_no_tie_breaks_better_than_foreseen(kind):
    random, certain = np.random.default_rng(0), []
    for seed in range(30):
        rows = COLUMNS[kind](random, 400)
        cells = 2 * random.integers(3, size=400) + (rows[:, 0] + random.logistic(size=400) > 0)
        # As in a reduction, some cells have the other label.
        label = (np.arange(6) % 2 ^ (random.random(6) < 0.2))[cells]
        weights = (random.lognormal(size=6) if seed % 3 else np.ones(6))[cells]
        tree = estimator("tree", seed, depth=2 + seed % 4)
        if found := Splits(tree, rows, cells).foresee(label, weights):
            theirs = tree.fit(rows, label, sample_weight=weights).predict(rows)
            assert not found.certain or (found.decisions == theirs).all()
            assert weights @ (found.decisions != label) <= weights @ (theirs != label) + 1e-9
            certain.append(found.certain)
    assert sum(certain) >= 15


def test_it_gives_no_answer_where_scikit_learn_overlooks_rows_or_differences():
    label, tree = np.repeat([0, 1], 10), estimator("tree", 0)
    apart, close = (np.arange(20.0)[:, None] * step for step in (1, 1e-8))
    assert (Splits(tree, apart, label).foresee(label, np.ones(20)).decisions == label).all()
    assert Splits(tree, close, label).foresee(label, np.ones(20)) is None
    assert Splits(tree, apart, label).foresee(label, label * 1.0) is None


def test_a_reduction_on_many_columns_is_fairlearns_to_the_last_bit_with_few_fits(opened, monkeypatch):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(700, 25)).round(2)).add_prefix("x")
    frame["sex"] = random.choice(["F", "M"], 700)
    frame["y"] = (frame.x0 + frame.x1 - (frame.sex == "F") + random.logistic(size=700) > 0) * 1
    model, fits, fitted = opened(frame, label="y", favourable=1).model(), [], Oracle.fitted
    monkeypatch.setattr(Oracle, "fitted", lambda *given: fits.append(1) or fitted(*given))
    ours, rows, training = mitigate(model, "sex", "equalized_odds"), model.encode(model.rows), model.split.training
    plain = ExponentiatedGradient(clone(model.classifier), MOMENTS["equalized_odds"]())
    plain.fit(rows[training], frame.y.values[training], sensitive_features=frame.sex.values[training])
    assert ours.classifier.weights == plain.weights_[plain.weights_ > 0].tolist()
    assert ours.outputs(model.rows).chance == pytest.approx(plain._pmf_predict(rows)[:, 1], abs=1e-11)
    assert len(fits) < ours.fits / 2
