"""Synthetic loans and pay, and what statsmodels makes of them, for the tests of regressions."""

import json
import math
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit
from scipy.stats import norm
from statsmodels.tools.sm_exceptions import SpecificationWarning

Z = norm.ppf(0.975)
COMPARED = {"protected": "g", "reference": "g=A"}
DECIDED = COMPARED | {"prediction": "d", "favourable": 1}
EVERYTHING = DECIDED | {"price": "price", "pay": "pay"}


def loans(size=3000, seed=0):
    """B has a lower x, and among like people it is refused more, charged more and paid less."""
    rng = np.random.default_rng(seed)
    pa, pb, pc = rng.dirichlet((0.6, 0.4, 0.3), size).T
    drawn = rng.random(size)
    g = np.where(drawn < pa, "A", np.where(drawn < pa + pb, "B", "C"))
    b, x, debt = g == "B", rng.normal(size=size) - 0.5 * (g == "B"), rng.gamma(4, 9, size) + 4 * (g == "C")
    kind, branch, trade = rng.binomial(2, 0.4 + 0.15 * b), rng.integers(0, 30, size), rng.integers(0, 26, size)
    merit = 0.8 * x - debt / 50 + 0.3 * kind + np.sin(branch) / 3 + np.cos(trade) / 4 - 0.6 * b
    return pd.DataFrame(
        {
            **{"g": g, "pa": pa, "pb": pb, "pc": pc, "x": x, "debt": debt, "grade": kind * 5 + 1},
            "kind": np.array(["car", "home", "boat"])[kind],
            "branch": [f"b{each}" for each in branch],
            "trade": [f"t{each}" for each in trade],
            **{name: (rng.random(size) < expit(merit + lift)).astype(int) for name, lift in (("d", 1), ("y", 0.4))},
            "price": 6 - merit / 3 + rng.normal(size=size) * (0.3 + 0.3 * b),
            "pay": np.exp(3 + merit / 5 + rng.normal(0, 0.3, size)).round(2),
            "who": [f"{group}{each}" for group, each in zip(g, rng.integers(0, size // 8 + 1, size), strict=True)],
            "w": rng.lognormal(3, 0.7, size).round(1),
            "n": rng.integers(1, 4, size),
        }
    )


def near(expected):
    return approx(expected, rel=1e-6, abs=1e-9)


def interval(value, error, shown=float):
    return shown(value), *sorted((shown(value - Z * error), shown(value + Z * error)))


class Oracle:
    """A fit with an intercept and the first group as its base, which is not how the product lays it out."""

    def __init__(self, frame, outcome, controls, groups=None, weight=None, person=None):
        self.groups = pd.get_dummies(frame.g, dtype=float) if groups is None else groups
        self.terms = {name: pd.get_dummies(frame[[name]], drop_first=True, dtype=float) for name in controls}
        self.x = sm.add_constant(pd.concat([self.groups.iloc[:, 1:], *self.terms.values()], axis=1))
        self.weights = frame[weight].to_numpy() if weight else np.ones(len(frame))
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(frame[person])[0]}} if person else {}
        if set(outcome) <= {0, 1}:
            model = sm.GLM(outcome, self.x, sm.families.Binomial(), var_weights=self.weights)
            with warnings.catch_warnings(action="ignore", category=SpecificationWarning):
                self.fit = model.fit(tol=1e-11, **(errors or {"cov_type": "HC0"}))
        else:
            self.fit = sm.WLS(outcome, self.x, self.weights).fit(**(errors or {"cov_type": "HC3"}))

    def gap(self, group, shown=float):
        return interval(self.fit.params[group], self.fit.bse[group], shown)

    def odds(self, group):
        return self.gap(group, lambda log_odds: math.exp(-log_odds))

    def pay_gap(self, group):
        return self.gap(group, lambda apart: 1 - math.exp(apart))

    def rate(self, coefficients, group):
        x = self.x.assign(**{name: float(name == group) for name in self.groups.columns[1:]})
        return np.average(1 / (1 + np.exp(-x.to_numpy() @ coefficients)), weights=self.weights)

    def delta(self, function, shown=float):
        """The gradient is numerical, by a complex step."""
        at = self.fit.params.to_numpy()
        gradient = np.array([function(at + 1e-20j * step).imag / 1e-20 for step in np.eye(len(at))])
        return interval(function(at), math.sqrt(gradient @ self.fit.cov_params() @ gradient), shown)

    def explained(self, control, group):
        """Oaxaca and Blinder's part: the gap in the control's means, times its pooled coefficients."""
        columns, base = self.terms[control], self.groups.columns[0]
        ours, theirs = (np.average(columns, 0, self.weights * self.groups[each]) for each in (group, base))
        return (ours - theirs) @ self.fit.params[columns.columns]


def figure(result, metric, group="B", **place):
    return result.get(metric, **{"attribute": "g", "group": group} | place)


def figures(result, *dimensions):
    """As one flat mapping, for `near`."""
    chosen = (each for dimension in dimensions or ("controlled", "pay") for each in result.select(dimension))
    found = {(*each.key, field): getattr(each, field) for each in chosen for field in ("value", "low", "high", "n")}
    assert found
    return {key: value for key, value in found.items() if value is not None}


def said(result, code):
    return " ".join(each.message for each in result.findings if each.code.rstrip("0123456789") == code)


def assert_sane(result):
    for each in result.measurements:
        assert all(value is None or math.isfinite(value) for value in each.estimate), each
        if each.dimension in ("controlled", "pay") and None not in each.estimate:
            assert each.low - 1e-9 <= each.value <= each.high + 1e-9, each
    json.dumps(result.to_dict(), allow_nan=False)
    assert not [each.message for each in result.findings if {"nan", "inf"} & set(each.message.split())]


def pay_oracle(frame, *terms, **design):
    """Of the logarithm of pay, in which each person counts once."""
    if "person" in design:
        rows = frame.groupby(design["person"]).pay.transform("size")
        frame = frame.assign(once=(frame[design["weight"]] if "weight" in design else 1) / rows)
        design = design | {"weight": "once"}
    return Oracle(frame, np.log(frame.pay), *terms, **design)


def assert_decisions(result, oracle, helps=True, **place):
    for group in "BC":

        def pair(at, group=group):
            return oracle.rate(at, group), oracle.rate(at, "A")

        expected = {
            "odds_ratio": oracle.odds(group),
            "controlled_rate": oracle.delta(lambda at: pair(at)[0], lambda rate: rate if helps else 1 - rate),
            "marginal_effect": oracle.delta(lambda at: np.subtract(*pair(at))),
            "controlled_impact_ratio": oracle.delta(lambda at: np.log(np.divide(*pair(at))), math.exp),
        }
        for metric, estimate in expected.items():
            assert figure(result, metric, group, **place).estimate == near(estimate), metric


def assert_amounts(result, frame, controls, **design):
    prices, pay = Oracle(frame, frame.price, controls, **design), pay_oracle(frame, controls, **design)
    for group in "BC":
        assert figure(result, "controlled_difference", group, model="price").estimate == near(prices.gap(group))
        assert figure(result, "controlled_pay_gap", group).estimate == near(pay.pay_gap(group))
        for name in controls:
            part = figure(result, "explained_difference", group, model="price", item=name)
            assert part.value == near(prices.explained(name, group))
    raw = Oracle(frame, frame.price, [], **design).gap("B")
    assert figure(result, "amount_difference", model="price").estimate == near(raw)
