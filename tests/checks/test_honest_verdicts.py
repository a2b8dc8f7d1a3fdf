"""Small runs of the simulation whose full figures are in the docs."""

import runpy

import pytest

from support import ROOT

simulation = runpy.run_path(str(ROOT / "benchmarks" / "verdicts.py"))


@pytest.mark.parametrize(("groups", "people", "audits"), [(2, 500, 300), (5, 2000, 150), (20, 2000, 60)])
def test_fair_data_is_rarely_flagged(groups, people, audits):
    flagged, _ = simulation["false_alarms"](groups, people, 0.3, audits)
    assert flagged <= 0.05


@pytest.mark.parametrize("size", [30, 500])
def test_intervals_cover(size):
    assert all(0.935 < share < 0.975 for share in simulation["coverage"](size, 0.5, 3000))


def test_a_real_gap_is_caught_with_enough_people_and_seldom_cleared_with_few():
    assert simulation["power"](500, 0.5, 300)[0] > 0.9
    assert simulation["power"](30, 0.5, 300)[1] < 0.03
