import numpy as np
import pytest
from scipy.spatial.distance import cdist

from audit_core.stats import neighbours

SHAPES = {
    "few columns": lambda random: random.normal(size=(700, 3)),
    "a grid": lambda random: random.integers(9, size=(700, 3)),
    "many columns": lambda random: random.normal(size=(1300, 20)),
    "many ties": lambda random: random.integers(2, size=(1300, 14)),
    "fewer blocks than neighbours": lambda random: random.normal(size=(100, 20)),
    "codes for not known": lambda random: np.where(random.random((900, 12)) < 0.03, 9999, random.random((900, 12))),
    "beyond single precision": lambda random: random.normal(size=(700, 12)) * 1e40,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_point_gets_its_five_nearest_and_all_that_tie_with_the_last(shape, monkeypatch):
    monkeypatch.setattr(neighbours, "BATCH_POINTS", 500)
    points = np.unique(SHAPES[shape](np.random.default_rng(0)).astype(float), axis=0)
    points -= np.median(points, axis=0)
    exact = cdist(points, points, "sqeuclidean")
    found, seen = np.zeros(exact.shape, bool), []
    for batch, slack, place, other, squared in neighbours.nearest(points, 5, lambda _: None):
        assert (np.abs(squared - exact[batch[place], other]) <= slack[place] + 1e-13 * squared).all()
        assert (np.lexsort((squared, place)) == np.arange(len(place))).all()
        found[batch[place], other] = True
        seen += batch.tolist()
    assert sorted(seen) == list(range(len(points)))
    assert found[exact <= np.sort(exact)[:, [4]]].all()
