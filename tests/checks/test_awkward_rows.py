import math

import numpy as np
import pandas as pd
import pytest

from audit_core import audit
from audit_core.views.sections import sections


def columns(chance, size):
    return {
        "constant": np.ones(size),
        "blank": np.full(size, np.nan),
        "nearly constant": np.arange(size) == 0,
        "one stray": np.r_[1e300, chance.normal(size=size - 1)],
        "tiny": chance.normal(size=size) * 1e-200,
        "mostly zero": chance.exponential(size=size) * (chance.random(size) < 0.1),
        "half blank": np.where(chance.random(size) < 0.5, np.nan, chance.normal(size=size)),
        "text [b]": chance.choice(["a & b", "it's", "", "(missing)"], size),
        "text [b]_it's": chance.integers(0, 3, size),
        "id": np.arange(size),
    }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(20))
def test_awkward_columns_give_finite_figures_or_a_reason(seed):
    chance = np.random.default_rng(seed)
    size = int(chance.choice([2, 7, 45, 130, 400, 900]))
    frame = pd.DataFrame({name: values for name, values in columns(chance, size).items() if chance.random() < 0.5})
    shares = [(0.5, 0.5, 0), (1, 0, 0), (0.98, 0.02, 0), (0.2, 0.2, 0.6), (0, 0, 1)]
    for name in ("g", "y", "p"):
        frame[name] = ["1", *chance.choice(["1", "0", ""], size - 1, p=shares[chance.choice(5, p=[0.6] + [0.1] * 4)])]
    options = {"protected": "g", "label": "y", "prediction": "p", "favourable": "1", "missing": "blank"}
    result = audit(frame, **options, checks="proxies,slices,consistency")
    assert len({figure.key for figure in result.measurements}) == len(result.measurements)
    assert all(math.isfinite(value) for figure in result.measurements for value in figure[7:10] if value is not None)
    assert {"proxies", "slices"} <= {section.name for section in sections(result)}
