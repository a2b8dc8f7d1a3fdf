"""How often the imbalance study warns of an effect: on random groups, and where groups follow different rules."""

import numpy as np
import pandas as pd
from harness import print_table

from audit_core import audit_study

CASES = (
    # Different rules, people, model, seeds, studies
    (False, (900, 90, 20), "logistic", 2, 40),
    (False, (900, 90, 20), "tree", 10, 20),
    (False, (900, 90, 20), "logistic", 100, 10),
    (False, (950, 50), "logistic", 100, 10),
    (False, (500, 500), "tree", 30, 20),
    (False, (900, 90, 20), "forest", 2, 10),
    (True, (1000, 1000), "logistic", 20, 10),
    (True, (1800, 200), "logistic", 20, 10),
)


def applicants(sizes, rules, seed):
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(len(sizes)), sizes)
    numbers = random.normal(size=(len(group), 3))
    signal = numbers[np.arange(len(group)), group % 2 if rules else 0]
    label = 1.5 * signal + random.logistic(size=len(group)) > 0
    return pd.DataFrame(numbers, columns=["a", "b", "c"]).assign(group=[f"g{n}" for n in group], label=label * 1)


def rows():
    for rules, sizes, model, seeds, studies in CASES:
        options = {"protected": "group", "label": "label", "favourable": 1, "model": model, "seeds": seeds}
        found = (audit_study(applicants(sizes, rules, n), **options, seed=n) for n in range(100, 100 + studies))
        warned = sum(bool(each.select(metric="imbalance_effect", verdict="warning")) for each in found)
        yield "Different rules" if rules else "Random", sizes, model, seeds, f"{warned} of {studies}"


if __name__ == "__main__":
    print_table(("groups", "people", "model", "seeds", "warned"), rows())
