"""Synthetic applications, for the tests of stages."""

import numpy as np
import pandas as pd

STAGES = ["screened", "interviewed", "offered"]
OPTIONS = {"protected": "sex", "stage": STAGES, "favourable": "Y", "withdrew": "status=withdrew", "within": "family"}


def applications(size=6000, seed=0, kept=0.5, withdrawing=0.05):
    """Women in Sales pass the interview `kept` times as often as everyone else."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "sex": rng.choice(["F", "M"], size),
            "race": rng.choice(["Amber", "Blue", "Coral"], size, p=[0.6, 0.3, 0.1]),
            "family": rng.choice(["Sales", "Stores", "Tech"], size),
        }
    )
    still_in, status = np.ones(size, bool), np.full(size, "offered", object)
    for stage in STAGES:
        harmed = (frame.sex == "F") & (frame.family == "Sales") & (stage == "interviewed")
        leaves, fails = rng.random(size) < withdrawing, rng.random(size) >= np.where(harmed, 0.6 * kept, 0.6)
        status[still_in & fails] = f"not {stage}"
        status[still_in & leaves] = "withdrew"
        still_in &= ~(leaves | fails)
        frame[stage] = np.where(still_in, "Y", "N")
    return frame.assign(status=status)
