"""Seeded simulations on synthetic counts: false alarms, power, coverage, and what must not change a finding."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

from audit_core import audit
from audit_core.checks.fairness.treatment import treatment
from audit_core.counting.tally import Count, attribute_of
from audit_core.result import Finding
from audit_core.settings import Settings
from audit_core.stats.rates import Rate, difference, ratio, wilson
from audit_core.stats.stratified import mantel_haenszel

REAL = ("flagged", "warning")


def findings(chance, people, shares, rate=lambda groups, label: 0.3 + 0.4 * label, strata=0):
    """Of one audit of attributes with these shares, whose decisions follow `rate`."""
    cells = list(itertools.product(*map(range, map(len, shares)), range(strata or 1), (0, 1), (0, 1)))
    odds = [
        math.prod(each[at] for each, at in zip(shares, groups, strict=True)) * abs(1 - decision - rate(groups, label))
        for *groups, _, label, decision in cells
    ]
    drawn = list(zip(cells, chance.multinomial(people, np.divide(odds, sum(odds))).tolist(), strict=True))
    attributes = [
        attribute_of(
            ["abc"[at] for at in chosen],
            [[f"g{group}" for group in range(len(shares[at]))] for at in chosen],
            [
                Count(tuple(groups[at] for at in chosen), label, decision, n, stratum)
                for (*groups, level, label, decision), n in drawn
                for stratum in ["", f"s{level}"][: 1 + bool(strata)]
            ],
            [f"s{level}" for level in range(strata)],
        )
        for size in (1, 2)
        for chosen in itertools.combinations(range(len(shares)), size)
    ]
    return [each for each in treatment(attributes, Settings(favourable=("1",))) if isinstance(each, Finding)]


@pytest.mark.parametrize(
    ("shares", "people", "strata", "audits"),
    [([(1, 1)], 400, 0, 600), ([(9, 5, 3, 2, 1), (2, 1)], 2000, 3, 120), ([range(1, 21)], 4000, 0, 120)],
)
def test_fair_data_rarely_gets_a_flag_or_a_warning(shares, people, strata, audits):
    chance = np.random.default_rng(people)
    alarms = [any(f.verdict in REAL for f in findings(chance, people, shares, strata=strata)) for _ in range(audits)]
    assert np.mean(alarms) <= 0.05


def test_the_main_question_keeps_its_power_beside_other_attributes():
    chance, shares = np.random.default_rng(0), [(1, 1), [1] * 7, [1] * 4]
    caught = [
        any(
            (f.verdict, f.metric, f.attribute, f.group) == ("flagged", "impact_ratio", "a", "g0")
            for f in findings(chance, 600, shares, lambda groups, _: (0.35, 0.5)[groups[0]])
        )
        for _ in range(100)
    ]
    assert np.mean(caught) >= 0.8


def test_a_real_gap_among_few_people_is_seldom_cleared():
    chance = np.random.default_rng(1)
    audits = [findings(chance, 60, [(1, 1)], lambda groups, _: (0.35, 0.5)[groups[0]]) for _ in range(300)]
    assert np.mean([any((f.verdict, f.dimension) == ("clear", "fairness") for f in each) for each in audits]) < 0.03


@pytest.mark.parametrize("size", [30, 500])
def test_intervals_cover(size):
    held = []
    for hits in np.random.default_rng(size).binomial(
        [size, 4 * size] * 3, [0.35, 0.5, 0.28, 0.4, 0.42, 0.6], (3000, 6)
    ):
        a, b, *rest = (Rate.counted(int(k), n) for k, n in zip(hits, [size, 4 * size] * 3, strict=True))
        estimates = (
            wilson(a, 0.95),
            difference(a, b, 0.95),
            ratio(a, b, 0.95),
            mantel_haenszel([rest[:2], rest[2:]], 0.95),
        )
        held.append([e.low <= truth <= e.high for e, truth in zip(estimates, (0.35, -0.15, 0.7, 0.7), strict=True)])
    assert all(0.935 < share < 0.975 for share in np.mean(held, axis=0))


def uneven(seed):
    """Counts of 3 to 14 comparators, a catch-all and a small group, whose rates differ at random."""
    chance = np.random.default_rng(seed)
    sizes = {f"g{at}": int(chance.integers(120, 900)) for at in range(chance.integers(3, 15))} | {
        "Other": 300,
        "few": 12,
    }
    rows = []
    for (group, size), job, label in itertools.product(sizes.items(), "xy", (0, 1)):
        people = size // 4
        chosen = chance.binomial(people, chance.uniform(0.1, 0.5) + 0.45 * label)
        rows += [(group, job, label, 1, chosen), (group, job, label, 0, people - chosen)]
    return pd.DataFrame(rows, columns=["g", "job", "y", "d", "n"])


def harmed(frame, names=None, **options):
    result = audit(frame, protected="g", label="y", prediction="d", count="n", within="job", **options)
    return {
        (f.dimension, (names or {}).get(f.group, f.group), f.item, f.metric, f.verdict)
        for f in result.findings
        if f.verdict in REAL and f.group and f.dimension in ("bias", "fairness")
    }


@pytest.mark.parametrize("seed", range(8))
def test_names_order_and_the_reference_change_no_flag(seed):
    frame, outcome = uneven(seed), {("favourable", "adverse")[seed % 2]: 1}
    expected = harmed(frame, **outcome)
    assert any(verdict == "flagged" for *_, verdict in expected)
    groups = [group for group in frame.g.unique() if group.startswith("g")]
    names = dict(zip(groups, (f"h{99 - at}" for at in range(len(groups))), strict=True))
    shuffled = frame.sample(frac=1, random_state=seed).replace({"g": names})
    assert harmed(shuffled, {new: old for old, new in names.items()}, **outcome) == expected
    for group in groups[:4]:
        assert harmed(frame, reference=f"g={group}", **outcome) == expected


def test_a_named_group_that_was_no_comparator_becomes_one():
    rows = [("A", 200, 400), ("B", 200, 400), ("Other", 360, 400)]
    frame = pd.DataFrame([(g, d, k if d else n - k) for g, k, n in rows for d in (0, 1)], columns=["g", "d", "n"])
    options = {"protected": "g", "prediction": "d", "favourable": 1, "count": "n"}
    assert "flagged" not in audit(frame, **options).verdicts()
    assert {f.group for f in audit(frame, reference="g=Other", **options).findings if f.verdict == "flagged"} == {*"AB"}
