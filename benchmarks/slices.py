"""How often the slice search raises a false alarm, and how often it finds a planted slice, on synthetic data.

Every run is seeded. `python benchmarks/slices.py 1000` makes 1,000 runs of each fair case.
"""

import sys

import numpy as np
import pandas as pd
from harness import print_table

from audit_core import audit
from audit_core.stats.rates import Rate, wilson

OPTIONS = {"protected": ["sex", "origin"], "label": "repaid", "prediction": "approved", "favourable": "1"}


def applicants(size, seed, rule=True):
    """Sex and origin have no bearing on anything. With a rule, income and debt drive labels and decisions."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "sex": chance.choice(["F", "M"], size),
            "origin": chance.choice(list("ABCDE"), size, p=[0.5, 0.25, 0.15, 0.07, 0.03]),
            "region": chance.choice(["north", "south", "east", "west"], size),
            "channel": chance.choice(["web", "branch", "phone"], size),
            "income": chance.lognormal(10.5, 0.4, size).round(),
            "debt": chance.random(size).round(2),
            "years": chance.integers(0, 30, size),
        }
    )
    if rule:
        merit = 2.2 + 2 * (np.log(frame.income) - 10.5) - 3 * frame.debt
        repaid = chance.logistic(size=size) < merit
        approved = merit + chance.normal(0, 0.5, size) > 0
    else:
        repaid = chance.random(size) < 0.7
        approved = repaid ^ (chance.random(size) < 0.15)
    return frame.assign(repaid=repaid.astype(int), approved=approved.astype(int))


def slices(frame):
    return [figure.group for figure in audit(frame, checks="slices", **OPTIONS).select(metric="slice_ratio")]


def is_found(size, seed, where):
    """Half of the approvals in the slice are taken back; a slice must name two of its conditions, or all."""
    frame = applicants(size, seed)
    inside = (frame[list(where)] == pd.Series(where)).all(axis=1)
    frame.loc[inside & (np.random.default_rng([seed, 1]).random(size) < 0.5), "approved"] = 0
    return any(sum(f"{name} is '{value}'" in words for name, value in where.items()) >= 2 for words in slices(frame))


def row(case, size, results):
    rate = Rate.counted(sum(results), len(results))
    value, low, high = wilson(rate, 0.95)
    return case, f"{size:,}", f"{rate.hits} of {rate.people}", f"{value:.1%} ({low:.1%} to {high:.1%})"


def cases(runs):
    for case, rule in (("No rule", False), ("A rule on income and debt", True)):
        for size, share in ((1_000, 1), (5_000, 1), (50_000, 0.1)):
            seeds = range(round(runs * share))
            yield row(f"{case}, nothing planted", size, [bool(slices(applicants(size, s, rule))) for s in seeds])
    for case, where in (
        ("sex, region and channel (4% of people)", {"sex": "F", "region": "north", "channel": "web"}),
        ("region and channel (8% of people)", {"region": "north", "channel": "web"}),
    ):
        for size in (2_000, 5_000, 20_000):
            yield row(f"Planted in {case}", size, [is_found(size, seed, where) for seed in range(runs // 5)])


if __name__ == "__main__":
    columns = ("Case", "People", "Runs with a slice (if planted, that slice)", "Share (95% interval)")
    print_table(columns, cases(int(sys.argv[1]) if sys.argv[1:] else 100))
