"""The fits themselves, for what an audit does not record: every coefficient, and the whole covariance."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lending import loans, near

from audit_core.stats import model_matrix
from audit_core.stats.model_matrix import ModelMatrix, Sampling, Term
from audit_core.stats.quantiles import log_medians
from audit_core.stats.regression import least_squares, logistic

BLOCK = 8192


@pytest.fixture(scope="module")
def frame():
    """Of more than one block, with each person's rows together."""
    return loans(BLOCK + 900).sort_values("who", ignore_index=True)


def factor(values):
    positions, levels = pd.factorize(values, sort=True)
    return Term(positions.astype(np.int32), len(levels))


@pytest.mark.parametrize("errors", ["HC0", "HC3", "cluster", "logistic"])
def test_predictions_and_their_covariance_equal_statsmodels(frame, errors, monkeypatch):
    monkeypatch.setattr(model_matrix, "BLOCK", BLOCK)
    person, weight = pd.factorize(frame.who)[0], frame.w.to_numpy()
    terms = [factor(frame.g), factor(frame.branch), Term.standardised(frame.x.to_numpy()), factor(frame.trade)]
    matrix = ModelMatrix(terms, Sampling(np.ones(len(frame)), weight, person if errors == "cluster" else None))
    assert [len(block.bundles) for block in matrix.blocks] == [2, 2]
    x = sm.add_constant(pd.get_dummies(frame[["g", "branch", "x", "trade"]], drop_first=True, dtype=float)).to_numpy()
    if errors == "logistic":
        ours = logistic(matrix, frame.d.to_numpy(float), np.ones(len(frame), bool))
        theirs = sm.GLM(frame.d, x, sm.families.Binomial(), var_weights=weight).fit(tol=1e-11, cov_type="HC0")
    else:
        ours = least_squares(matrix, frame.price.to_numpy(), leveraged=errors == "HC3")
        more = {"cov_kwds": {"groups": person}} if errors == "cluster" else {}
        theirs = sm.WLS(frame.price, x, weight).fit(cov_type=errors, **more)
    assert np.allclose(matrix.times(ours.coefficients), x @ theirs.params, rtol=0, atol=1e-7)
    some = np.arange(0, len(frame), 50)
    gradients = matrix.take(some).times(np.eye(matrix.width)).T
    assert ours.covariance(gradients) == near(x[some] @ theirs.cov_params().to_numpy() @ x[some].T)


def test_a_heavy_tailed_control_is_not_taken_for_separation():
    """Its largest values are all but certain of their outcome, and yet the likelihood has a maximum."""
    rng, frame = np.random.default_rng(0), loans(model_matrix.BLOCK + 900)
    wealth = rng.lognormal(0, 3, len(frame))
    outcome = (rng.logistic(size=len(frame)) < wealth - 1) * 1.0
    ones = np.ones(len(frame))
    fit = logistic(ModelMatrix([factor(frame.g), Term.standardised(wealth)], Sampling(ones, ones)), outcome, ones > 0)
    with np.errstate(over="ignore"):
        theirs = sm.Logit(outcome, np.c_[ones, frame.g == "B", frame.g == "C", wealth]).fit(disp=0, cov_type="HC0")
    assert fit.groups.difference(1, 0) == near((theirs.params[1], theirs.bse[1]))
    assert not fit.separating


def test_the_error_of_a_median_is_near_its_true_spread():
    """That of the median of n normal values is the root of pi / 2n."""
    groups, size = 24, 4000
    amounts, ones = np.random.default_rng(0).lognormal(size=groups * size), np.ones(groups * size)
    matrix = ModelMatrix([factor(np.arange(groups * size) % groups)], Sampling(ones, ones))
    found = log_medians(matrix, amounts, np.argsort(amounts))
    assert 0.97 < np.mean([found.error(each) for each in range(groups)]) / np.sqrt(np.pi / 2 / size) < 1.15
