"""Changes from period to period within one audit."""

import random

import pytest

import audit_core
from audit_core.views.sections import section


def monthly(tmp_path, rates, **options):
    chance = random.Random(3)
    rows = [
        f"2025-{month:02}-15,{group},{int(chance.random() < (rate if group == 'b' else 0.7))}\n"
        for month, rate in enumerate(rates, 1)
        for group in "ab" * 400
    ]
    (path := tmp_path / "log.csv").write_text("day,g,p\n" + "".join(rows), encoding="utf-8")
    return audit_core.audit(path, **{"protected": "g", "prediction": "p", "favourable": "1", "period": "day"} | options)


def test_periods_find_a_step_and_a_slow_drift_but_not_noise(tmp_path):
    def found(rates):
        return {(f.code, f.item) for f in monthly(tmp_path, rates).findings if f.dimension == "periods"}

    assert found([0.65] * 6) == set()
    assert found([0.7] * 3 + [0.4] * 3) == {("period_worsened", "2025-04"), ("period_worsened", "overall")}
    assert found([0.7 - 0.03 * month for month in range(9)]) == {("period_worsened", "overall")}


def test_periods_add_up_and_are_drawn(tmp_path):
    result = monthly(tmp_path, [0.7] * 3 + [0.4] * 3, period="day:quarter")
    quarters = result.select("periods", group="b", metric="selection_rate")
    assert [(m.item, m.n) for m in quarters] == [("2025-Q1", 1200), ("2025-Q2", 1200)]
    assert sum(m.value * m.n for m in quarters) == pytest.approx(result.get("selected", attribute="g", group="b").value)
    assert len({m.key for m in result.measurements}) == len(result.measurements)
    assert section(result, "periods").views[1].rows[0].cells[-1] == "worsened"
    assert "skipped" in {finding.code for finding in monthly(tmp_path, [0.7]).findings}
