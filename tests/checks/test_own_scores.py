"""No figure is a planted salary."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from audit_core import audit, verify
from audit_core.counting.thresholds import cuts
from audit_core.disclosure.withholding import withhold
from audit_core.export import pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.readers import reading
from audit_core.result import Measurement

OPTIONS = {"protected": ["sex", "race"], "score": "pay", "label": "y", "favourable": 1}


@pytest.fixture
def staff():
    random, sex = np.random.default_rng(1), ["F"] * 100 + ["M"] * 103 + ["N"] * 5 + ["X"]
    pay = random.integers(20_000, 90_000, len(sex)) + 0.37
    return pd.DataFrame({"sex": sex, "race": random.choice(["a", "b"], len(sex)), "pay": pay, "y": pay.astype(int) % 2})


@pytest.fixture
def path(staff, tmp_path):
    staff.to_csv(tmp_path / "staff.csv", index=False)
    return tmp_path / "staff.csv"


def found(salaries, text):
    return [pay for pay in salaries if str(pay) in text or f"{pay:,.0f}" in text or f"{pay:.0f} to" in text]


def test_no_extreme_and_no_score_of_a_small_group_is_recorded(staff, path):
    result = audit(path, ll144=True, within="pay", **OPTIONS)
    ends = [*staff.groupby("sex").pay.min(), *staff.groupby("sex").pay.max(), *staff.pay[staff.sex == "N"]]
    assert found(ends, json.dumps(result.to_dict())) == []
    assert found(staff.pay, repr((result.provenance, result.layers))) == []
    alone = result.get("mean_score", attribute="sex", group="X")
    assert (alone.value, alone.n) == (None, 1)
    assert result.get("mean_score", attribute="sex", group="N").value == pytest.approx(staff.pay[203:208].mean())
    sizes = [result.get("count", attribute="sex", group=group).value for group in "FMNX"]
    assert sizes == [100, 103, 5, 1]


def test_a_mean_that_is_not_given_does_not_follow_by_subtraction(path):
    kept = withhold(audit(path, protected=["sex", "race"], score="pay", favourable="high"), 5).audit
    assert [f.group for f in kept.select(metric="mean_score") if f.withheld and f.n >= 5]


@pytest.mark.parametrize("lower", [False, True])
def test_the_explorer_cuts_beside_people_and_divides_them_alike(staff, lower):
    rows = staff[:60]
    settings = audit(rows, lower_scores=lower, **OPTIONS).settings
    with reading(settings, rows, lambda *_: None, "") as (table, _):
        tried = cuts(table, settings)
    assert not {cut.threshold for cut in tried} & set(rows.pay)
    assert sorted(cut.everyone.rate("selection_rate").cases for cut in tried) == list(range(1, 61))


def test_an_older_audit_verifies_and_its_report_shows_nobodys_score(staff, path):
    new = audit(path, **OPTIONS)
    figures = [f for f in new.measurements if f.metric not in ("score_quantile", "calibration") and f.group != "X"]
    figures += [f for f in new.measurements if f.group == "X" and f.metric != "mean_score"]
    band = f"{staff.pay.min():.0f} to 30000"
    for (attribute, group), pay in {(a, g): rows.pay for a in ("sex", "race") for g, rows in staff.groupby(a)}.items():
        place = Measurement("fairness", attribute=attribute, group=group)
        for item, value in zip(("min", "q1", "median", "q3", "max"), pay.quantile(np.arange(5) / 4), strict=True):
            figures.append(place.at(item=item).of("score_quantile", value, n=len(pay)))
        figures.append(place.at(item=band).of("calibration", 0.5, n=len(pay)))
        if group == "X":
            figures += [place.of("mean_score", pay.mean(), n=1), place.of("auc", None, n=1)]
    old = replace(new, measurements=tuple(figures), layers=(new.layers[0]._replace(levels=(band,)),))
    assert verify(old).agrees
    text = pages.markdown(document(Selection(old, earlier=old), "audit", 0))
    assert found([staff.pay.min(), staff.pay.max(), *staff.pay[203:]], text) == []
    assert found([staff.pay[staff.sex == "M"].median()], text)
