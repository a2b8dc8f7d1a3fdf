"""Synthetic applicants in many requisitions."""

import numpy as np
import pandas as pd

POOLED = {"protected": "sex", "prediction": "hired", "favourable": 1, "within": "requisition"}


def applicants(pools=2000, size=3, ratio=1.0, bad=None, seed=0):
    """Women are hired `ratio` times as often as men everywhere, and `bad` times in one more pool, of 400."""
    random = np.random.default_rng(seed)
    pool = np.repeat(np.arange(pools), 1 + random.poisson(size - 1, pools))
    names = np.array([*(f"R-{at:05}" for at in range(pools)), "R-large"])
    pool = pool if bad is None else np.append(pool, np.full(400, pools))
    woman, rate = random.random(len(pool)) < 0.5, np.append(random.uniform(0.2, 0.6, pools), 0.6)[pool]
    rate *= np.where(woman, np.where(pool == pools, bad or 0, ratio), 1)
    columns = {
        "requisition": names[pool],
        "sex": np.where(woman, "F", "M"),
        "race": random.choice(["a", "b", "c"], len(pool), p=[0.6, 0.39, 0.01]),
        "hired": (random.random(len(pool)) < rate).astype(int),
    }
    return pd.DataFrame(columns)
