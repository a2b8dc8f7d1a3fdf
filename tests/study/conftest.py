import string

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def applicants():
    """Makes synthetic applicants. With `rules`, each group's outcome follows a different feature."""

    def make(sizes, rules=False, seed=0):
        dice = np.random.default_rng(seed)
        group = np.repeat(np.arange(len(sizes)), sizes)
        numbers = dice.normal(size=(len(group), 2))
        signal = numbers[np.arange(len(group)), group % 2 if rules else 0]
        return pd.DataFrame(
            {
                "group": np.array(list(string.ascii_uppercase))[group],
                "income": numbers[:, 0],
                "savings": numbers[:, 1],
                "housing": dice.choice(["own", "rent", "free"], len(group)),
                "repaid": np.where(3 * signal + dice.logistic(size=len(group)) > 0, "yes", "no"),
            }
        )

    return make
