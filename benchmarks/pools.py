"""False alarms and power over many pools, on seeded synthetic data: python benchmarks/pools.py"""

import numpy as np
import pandas as pd
from statsmodels.stats.contingency_tables import StratifiedTable

from audit_core import audit
from audit_core.stats.pools import Members, matched

OPTIONS = {"protected": "sex", "prediction": "hired", "favourable": 1, "within": "requisition", "reference": "sex=M"}


def applicants(seed, people, pools, ratio=1.0, bad=None, repeats=False):
    """A person who applies again is as likely to be hired. `bad` is the ratio in one further pool, of 400."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(people), random.geometric(0.4 if repeats else 1, people))
    pool = np.where((who < 400) & (bad is not None), pools, random.integers(pools, size=len(who)))
    woman = (random.random(people) < 0.5)[who]
    rate = np.append(random.uniform(0.2, 0.6, pools), 0.6)[pool]
    rate *= np.where(woman, np.where(pool == pools, bad or 0, ratio), 1)
    hired = (random.random(people)[who] < rate).astype(int)
    return pd.DataFrame({"who": who, "requisition": pool, "sex": np.where(woman, "F", "M"), "hired": hired})


def audits(name, runs, code="", person="none", **shape):
    found = beyond = 0
    for seed in range(runs):
        result = audit(applicants(seed, **shape), **OPTIONS, person=person)
        serious = (each for each in result.findings if each.verdict in ("flagged", "warning"))
        found += any(each.metric.startswith(code) or each.code == code for each in serious)
        beyond += abs(result.get("pooled_z", attribute="sex", group="F").value) > 1.96
    print(f"{name}: a flag or warning in {found} of {runs}; pooled_z beyond 1.96 in {beyond}", flush=True)


def agreement(pools, size, runs=1000):
    random, textbook, ours = np.random.default_rng(0), [], []
    for _ in range(runs):
        n1, n0 = 1 + random.poisson(size / 2 - 1, (2, pools))
        a, c = random.binomial([n1, n0], random.uniform(0.2, 0.4, pools))
        tables = np.array([[a, n1 - a], [c, n0 - c]], float)[:, :, (a + c > 0) & (a + c < n1 + n0)]
        textbook.append(StratifiedTable(tables).test_equal_odds(adjust=True).pvalue < 0.05)
        each = np.arange(pools)
        if found := matched(Members.counted(each, a, n1), Members.counted(each, c, n0), True).homogeneity:
            ours.append(found.p_value < 0.05)
    given = f"{np.mean(ours):.1%} of {len(ours)}" if ours else "never given"
    print(f"{pools} pools of {size} that agree: textbook {np.mean(textbook):.1%}, ours {given}", flush=True)


if __name__ == "__main__":
    for pools, size in ((2000, 3), (2000, 20), (150, 100), (10, 30), (6, 500)):
        agreement(pools, size)
    audits("Fair, 2,000 pools of 3", 200, people=6000, pools=2000)
    audits("Fair, 600 pools of 100", 200, people=60_000, pools=600)
    audits("Fair, repeated people", 200, person="who", people=3000, pools=1500, repeats=True)
    audits("The same, rows taken for people", 200, people=3000, pools=1500, repeats=True)
    audits("0.8 in 5,000 pools of 3", 50, "adjusted", people=15_000, pools=5000, ratio=0.8)
    audits("0.5 in one pool of 400, among 3,000 of 20", 50, "stratum_gap", people=60_400, pools=3000, bad=0.5)
