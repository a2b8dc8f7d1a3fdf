import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from audit_core.errors import InputError
from audit_core.settings.specs import Permutations
from audit_core.stats.balance import LEVELS, indexes
from audit_core.study import statistics
from audit_core.study.needed import people_needed
from audit_core.study.resampling import prepare, resample
from audit_core.study.runs import Run
from audit_core.study.shapes import SHAPES, Arrangement, plan, sizes, weights
from audit_core.study.trial import gaps, model_maker, parts


def population(frame):
    features = frame[["income", "savings", "housing"]].astype({"housing": "category"})
    return prepare(features, (frame.repaid == "yes").to_numpy(), pd.factorize(frame.group)[0], True)


def test_six_groups_make_the_papers_25_arrangements():
    arrangements = plan(6, 6, 100, 0)
    assert [sum(each.shape == shape for each in arrangements) for shape in SHAPES] == [6, 6, 6, 6, 1]
    assert len({each.weights for each in arrangements}) == 25


def test_all_permutations_are_every_distinct_one():
    dealt = plan(4, math.inf, 1, 0)
    for shape in SHAPES:
        own = [each.weights for each in dealt if each.shape == shape]
        assert sorted(own) == sorted(set(itertools.permutations(weights(shape, 4))))


def test_two_groups_skip_one_off_and_an_odd_number_has_the_smaller_half_high():
    assert [each.shape for each in plan(2, 6, 1, 0)].count("Power2") == 2
    assert "OneOff" not in {each.shape for each in plan(2, 6, 1, 0)}
    assert weights("HalfHigh", 5) == (9, 9, 1, 1, 1)


@pytest.mark.parametrize("permutations", ["all", "0", "some", "-1"])
def test_impossible_permutations_are_refused(permutations):
    with pytest.raises(InputError, match="permutations"):
        plan(12, Permutations.parse(permutations).most, 100, 0)


def test_sizes_keep_the_total_and_the_proportions():
    for shape, classes, total in itertools.product(SHAPES, (3, 6, 7), (20, 1001, 30_000)):
        shares = np.array(weights(shape, classes))
        found = sizes(weights(shape, classes), total)
        assert sum(found) == total
        assert np.abs(found - total * shares / shares.sum()).max() < 1


def test_shrinking_repeats_nobody_and_growing_stays_between_near_neighbours(applicants):
    everyone = population(applicants([60, 20]))
    real = everyone.people.features
    made = resample(everyone, np.arange(80), [30, 220], np.random.default_rng(0))
    assert np.bincount(made.group).tolist() == [30, 220]
    assert len(np.unique(made.features[made.group == 0], axis=0)) == 30
    assert (cdist(made.features[:50], real).min(axis=1) == 0).all()

    own = real[60:]
    near = np.argsort(cdist(own, own), axis=1)[:, 1:6]
    first, second = np.repeat(np.arange(20), 5), near.ravel()
    lengths = np.linalg.norm(own[first, :2] - own[second, :2], axis=1)
    for row, label in zip(made.features[50:], made.label[50:], strict=True):
        detour = sum(np.linalg.norm(own[end, :2] - row[:2], axis=1) for end in (first, second)) - lengths
        parents = np.concatenate([first[detour < 1e-5], second[detour < 1e-5]])
        assert (own[parents, 2:] == row[2:]).all(axis=1).any()
        assert label in everyone.people.label[60 + parents]
    assert len(np.unique(made.features[50:], axis=0)) == 200


def test_a_group_of_one_is_copied(applicants):
    everyone = population(applicants([30, 1, 2]))
    made = resample(everyone, np.arange(33), [11, 11, 11], np.random.default_rng(0))
    assert (made.features[made.group == 1] == everyone.people.features[30]).all()
    assert len(np.unique(made.features[made.group == 2], axis=0)) == 11


def test_splitting_first_keeps_the_people_tested_out_of_training(applicants):
    frame = applicants([100, 100])
    everyone = population(frame)
    arrangement = Arrangement("HalfHigh", 1, (9, 1))
    training, test = parts(everyone, arrangement, True, np.random.default_rng(1))
    assert np.bincount(training.group).tolist() == [126, 14]
    assert np.bincount(test.group).tolist() == [30, 30]

    # If those tested are someone else altogether, the training part must not notice.
    distances = cdist(test.features, everyone.people.features)
    assert (distances.min(axis=1) == 0).all()
    everyone.people.features[distances.argmin(axis=1)] = 1000
    again, _ = parts(everyone, arrangement, True, np.random.default_rng(1))
    assert (again.features == training.features).all()


def test_the_quick_logistic_fit_reaches_scikit_learns_optimum(applicants):
    everyone = population(applicants([600, 60], rules=True))
    training, _ = parts(everyone, Arrangement("HalfHigh", 1, (1, 9)), False, np.random.default_rng(0))
    quick = model_maker("logistic", everyone.people, 5)(0, 0).fit(training.features, training.label)
    exact = LogisticRegression(tol=1e-10, max_iter=5000).fit(training.features.astype(float), training.label)
    assert quick.coef_ == pytest.approx(exact.coef_, abs=0.01)


def test_gaps_are_the_mean_over_pairs_of_fairlearns_rates():
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate

    group, label, decision = np.random.default_rng(0).integers((4, 2, 2), size=(400, 3)).T
    metrics = {"s": selection_rate, "t": true_positive_rate, "f": false_positive_rate}
    rates = MetricFrame(metrics=metrics, y_true=label, y_pred=decision, sensitive_features=group).by_group
    expected = [np.mean([abs(a - b) for a, b in itertools.combinations(rates[name], 2)]) for name in metrics]
    assert gaps(group, label, decision) == pytest.approx(expected)


def test_the_expected_worst_case_is_the_mean_maximum_of_every_subset():
    values = np.random.default_rng(0).random(9)
    for runs in (1, 3, 9):
        expected = np.mean([max(subset) for subset in itertools.combinations(values, runs)])
        assert statistics.expected_worst(values, runs) == pytest.approx(expected)


def test_correlation_intervals_hold_where_permutations_differ_and_seeds_agree():
    covered = naive = 0
    for trial in range(30):
        dice = np.random.default_rng(trial)
        runs = []
        for each in plan(6, 6, 20, 0):
            own = dice.normal() * (each.shape != "Balance")
            for repeat in range(20):
                balance = (SHAPES.index(each.shape) + dice.random(),)
                runs.append(Run(each, repeat, (), balance, (own + 0.2 * dice.normal(),), (), False))
        found = statistics.spearman(runs, 0, 0, 0.95)
        plain = stats.spearmanr([run.balance[0] for run in runs], [run.gaps[0] for run in runs])
        assert found.value == pytest.approx(plain.statistic)
        covered += found.low <= 0 <= found.high
        naive += plain.pvalue > 0.05
    assert covered >= 26
    assert naive < 20


def test_an_effect_drowned_in_noise_keeps_a_wide_interval():
    dice = np.random.default_rng(0)
    runs = [
        Run(each, repeat, (1, 1), (), (0.02,), (dice.exponential(0.1),), False)
        for each in plan(2, 6, 20, 0)
        for repeat in range(20)
    ]
    found = statistics.effect(runs, 0, 0.95)
    assert found.low < -0.01 < 0.01 < found.high


def test_people_needed_is_the_least_that_clears_every_level():
    def clears(counts):
        return all(indexes(counts)[index] >= level for index, level in LEVELS.items())

    for counts in ([95, 5], [40, 3, 0], [30, 30, 2]):
        more = list(people_needed(dict(enumerate(counts))).values())
        assert clears(np.add(counts, more).tolist())
        additions = itertools.product(range(sum(more)), repeat=len(counts))
        fewer = [each for each in additions if sum(each) <= sum(more) - len(counts) + 1 and sum(each) < sum(more)]
        assert not any(clears(np.add(counts, each).tolist()) for each in fewer)
    # With two groups Simpson's index decides: p² + q² <= 1/1.3 needs a minority of 13.3%.
    share = (1 - math.sqrt(2 / 1.3 - 1)) / 2
    assert people_needed({"a": 950, "b": 50}) == {"a": 0, "b": math.ceil(950 * share / (1 - share)) - 50}
