"""The pooled tests against statsmodels and SciPy, and their false alarms where no formula is exact."""

import numpy as np
import pytest
from scipy.stats import chi2
from statsmodels.stats.contingency_tables import StratifiedTable

from audit_core.stats.homogeneity import chi_square_tail
from audit_core.stats.pools import Members, Units, matched
from audit_core.stats.rates import Rate
from audit_core.stats.stratified import cochran_mantel_haenszel, mantel_haenszel, pooled_tests


def drawn(random, pools, size, odds=1.0):
    """Hits and sizes of two groups, with the same odds ratio in every pool."""
    n1, n0 = 1 + random.poisson(size / 2 - 1, (2, pools))
    rate = random.uniform(0.25, 0.5, pools)
    return random.binomial(n1, odds * rate / (1 - rate + odds * rate)), n1, random.binomial(n0, rate), n0


def as_pairs(*table):
    return [(Rate.counted(a, n1), Rate.counted(c, n0)) for a, n1, c, n0 in np.transpose(table).tolist()]


def as_arrays(a, n1, c, n0):
    pool = np.arange(len(a))
    return matched(Members.counted(pool, a, n1), Members.counted(pool, c, n0), homogeneity=True)


@pytest.mark.parametrize(("pools", "odds"), [(2, 1), (7, 0.4), (30, 2)])
def test_lists_and_arrays_agree_with_statsmodels(pools, odds):
    a, n1, c, n0 = table = drawn(np.random.default_rng(pools), pools, 200, odds)
    oracle, pairs, arrays = (
        StratifiedTable(np.array([[a, n1 - a], [c, n0 - c]], float)),
        as_pairs(*table),
        as_arrays(*table),
    )
    for tests in (pooled_tests(pairs), arrays.tests):
        assert tests.parity.z**2 == pytest.approx(oracle.test_null_odds().statistic)
        assert tests.parity.shortfall == pytest.approx((n1 * (a + c) / (n1 + n0) - a).sum())
        assert tests.parity.z * tests.parity.shortfall < 0
        equal = oracle.test_equal_odds(adjust=True)
        assert tests.homogeneity == pytest.approx((equal.statistic, equal.pvalue, pools))
    assert arrays.ratio(True, 0.95).value == pytest.approx(oracle.riskratio_pooled)
    assert arrays.ratio(True, 0.95) == pytest.approx(mantel_haenszel(pairs, 0.95))
    assert arrays.excess.test == pytest.approx(cochran_mantel_haenszel(pairs))
    back = as_arrays(c, n0, a, n1)
    assert arrays.turned.ratio(False, 0.95) == pytest.approx(back.ratio(False, 0.95))
    assert arrays.turned.tests.parity == pytest.approx(back.tests.parity)


@pytest.mark.parametrize("freedom", [1, 2, 5, 48, 4001])
def test_the_tail_of_chi_square(freedom):
    for chance in (0.999, 0.5, 0.01, 1e-12):
        assert chi_square_tail(chi2.isf(chance, freedom), freedom) == pytest.approx(chance, rel=1e-6)


@pytest.mark.parametrize("size", [3, 20])
def test_thousands_of_tiny_pools_get_no_test_of_agreement(size):
    a, n1, c, n0 = table = drawn(np.random.default_rng(0), 5000, size)
    mixed = (a + c > 0) & (a + c < n1 + n0)
    textbook = StratifiedTable(np.array([[a, n1 - a], [c, n0 - c]], float)[:, :, mixed]).test_equal_odds(adjust=True)
    assert textbook.pvalue < 0.05
    assert as_arrays(*table).homogeneity is None
    assert pooled_tests(as_pairs(*table)).homogeneity is None


def test_the_test_of_agreement_keeps_its_level_where_it_is_given():
    random = np.random.default_rng(0)
    found = [as_arrays(*drawn(random, 30, 60, 0.6)).homogeneity.p_value for _ in range(600)]
    assert 0.025 < np.mean(np.array(found) < 0.05) < 0.075


def members(pool, person, won, weight):
    keys, at = np.unique(np.column_stack([person, pool]), axis=0, return_inverse=True)
    sums = (np.bincount(at.ravel(), each) for each in (None, weight * won, weight))
    return Members.of(Units(keys[:, 1], keys[:, 0], np.ones(len(keys)), *sums))


def test_single_rows_of_equal_weight_give_the_textbook_figures():
    random = np.random.default_rng(1)
    pool, ours, won = random.integers(300, size=900), random.random(900) < 0.3, random.random(900) < 0.4
    sides = [(pool[side], np.flatnonzero(side), won[side], np.full(side.sum(), 0.25)) for side in (ours, ~ours)]
    found = matched(*(members(*side) for side in sides), homogeneity=False)
    plain = matched(*(Members.counted(side[0], side[2], np.ones(len(side[0]))) for side in sides), homogeneity=False)
    assert found.tests.parity == pytest.approx(plain.tests.parity)
    assert found.excess.test == pytest.approx(plain.excess.test)


def test_copies_of_a_person_are_people_of_their_own():
    pool, person, hits = np.array([0, 1, 0, 1, 1]), np.array([0, 0, 1, 1, 2]), np.array([1.0, 1, 0, 0, 1])
    ones = np.ones(5)
    theirs = Members.of(
        Units(np.array([0, 0, 1, 1]), np.arange(4), np.full(4, 9), ones[:4], np.array([0.0, 1, 0, 1]), ones[:4])
    )
    copied = Members.of(Units(pool, person, 3 * ones, ones, hits, ones))
    spelt = members(
        np.tile(pool, 3), np.concatenate([person + 3 * at for at in range(3)]), np.tile(hits, 3), np.ones(15)
    )
    one, other = (matched(each, theirs, homogeneity=False) for each in (copied, spelt))
    assert one.excess == pytest.approx(other.excess)
    assert one.tests.people == other.tests.people == (9, 36)


@pytest.mark.parametrize(("pools", "rows", "weighted"), [(1, 5, False), (800, 5, False), (8, 1, True), (400, 3, True)])
def test_standard_deviations_are_standard_with_repeats_and_weights(pools, rows, weighted):
    random, person, found = np.random.default_rng(pools), np.repeat(np.arange(400), rows), []
    for _ in range(250):
        pool, ours = random.integers(pools, size=len(person)), (random.random(400) < 0.4)[person]
        won = random.random(400)[person] < random.uniform(0.2, 0.5, pools)[pool]
        weight = np.exp(0.7 * weighted * random.normal(size=400))[person]
        sides = (members(pool[side], person[side], won[side], weight[side]) for side in (ours, ~ours))
        found.append(matched(*sides, homogeneity=False).excess.z)
    assert 0.82 < np.std(found) < 1.1
